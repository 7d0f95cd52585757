/* Coarser forms of a model, for a system with too many of it. They use the model's own vertices. */
#ifndef MOTE_PICTURE_LEVELS_OF_DETAIL_H
#define MOTE_PICTURE_LEVELS_OF_DETAIL_H

#include "engine/models/mesh.h"
#include "picture/picture.h"

/* Appends the indices of each level of detail, the whole model first, and gives the count of indices at each level's
 * end. A level that would save little is left empty. */
void mote_put_levels_of_detail(const mote_mesh *mesh, mote_buffer *indices, uint32_t ends[MOTE_MESH_LEVELS]);

#endif
