/* Takes masks and meshes from what was baked at upload. The walk is at the field that names the asset. */
#ifndef MOTE_DOCUMENT_BAKED_ASSETS_H
#define MOTE_DOCUMENT_BAKED_ASSETS_H

#include "engine/models/models.h"
#include "engine/shapes/mask.h"
#include "protocol/document/walk.h"

/* A whole upload is only read, and its uses share it, so it is charged for this share of its bytes. */
#define MOTE_UPLOAD_DIVISOR 16

bool mote_bake_image(mote_walk *walk, mote_image_figure *shape);
/* Gives the empty `vectors` those of an uploaded vector field. */
bool mote_bake_vectors(mote_walk *walk, const char *hash, mote_buffer *vectors);
bool mote_check_font(mote_walk *walk, const char *hash);
/* The mesh or, for more than one piece, the pieces' places. `handled` is a measure of the work, in bytes. */
bool mote_bake_model(mote_walk *walk, mote_model_use *use, uint32_t pieces, size_t *handled);
/* False, with the cause in `fault`, when the asset is known to be damaged or no image. `context` may be NULL. */
bool mote_texture_can_be_drawn(const mote_context *context, const char *hash, mote_error *fault);

#endif
