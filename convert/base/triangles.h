/* What the readers of every model format share: placing a triangle, and colouring its corners from a texture. */
#ifndef MOTE_BASE_TRIANGLES_H
#define MOTE_BASE_TRIANGLES_H

#include "convert/base/image.h"
#include "engine/models/mesh.h"

/* A file's transforms are frames whose axes may be of any length, askew or mirrored. They can be composed and
 * applied, but not inverted. */
static inline bool mote_is_mirrored(const mote_frame *frame) {
    return mote_dot(frame->axis[0], mote_cross(frame->axis[1], frame->axis[2])) < 0;
}

void mote_place_corner(const mote_frame *transform, mote_loose_vertex *corner);

typedef enum { MOTE_REPEAT, MOTE_CLAMP, MOTE_MIRROR } mote_wrap;

typedef struct {
    const mote_image *image; /* not premultiplied; NULL for no texture */
    mote_wrap wrap[2];
    bool is_opaque; /* its alpha means nothing */
} mote_sampler;

/* A triangle whose texture is yet to multiply its corners' colours. `uv` has its origin at the image's top left. */
typedef struct {
    mote_loose_vertex corners[3];
    float uv[3][2];
    mote_sampler sampler;
} mote_mapped_triangle;

/* The colour of the triangle's texture at `uv`. */
mote_vec3 mote_texel_at(const mote_mapped_triangle *triangle, const float uv[2]);
/* Appends its three corners, with the texture's colours. */
void mote_put_colored(mote_buffer *corners, const mote_mapped_triangle *triangle);

/* From linear light, which glTF's colours are in, to a colour as it looks. */
mote_vec3 mote_encode_srgb(mote_vec3 linear);

/* Splitting for a texture's sake stops here, so that a scene still has room for many uses of a simple model. */
#define MOTE_REFINED_TRIANGLES 2000

/* A model as it is read. Start with it zeroed. */
typedef struct {
    mote_buffer corners; /* three mote_loose_vertex for each triangle */
    mote_buffer mapped;  /* a mote_mapped_triangle for each of the first MOTE_REFINED_TRIANGLES */
    mote_image *images;  /* decoded as they are needed */
    size_t image_count, image_bytes;
    bool has_dropped_images; /* to make room for others, so `mapped` is of no use */
} mote_triangles;

/* Adds a placed triangle, turning it right side out if it `is_mirrored`. Returns NULL, or why not. */
const char *mote_add_triangle(mote_triangles *triangles, mote_mapped_triangle triangle, bool is_mirrored);

/* False when out of memory. */
bool mote_reserve_images(mote_triangles *triangles, size_t count);
/* Image number `index`, which is in `file`, or NULL if that cannot be decoded. It lasts until the next call. Texture
 * coordinates refer to the pixels as they are stored, so its EXIF orientation is ignored. */
const mote_image *mote_model_image(mote_triangles *triangles, size_t index, const mote_buffer *file);
void mote_drop_images(mote_triangles *triangles);

#endif
