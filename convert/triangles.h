/* What the readers of every model format share: placing a triangle, and colouring its corners from a texture. */
#ifndef MOTE_CONVERT_TRIANGLES_H
#define MOTE_CONVERT_TRIANGLES_H

#include "convert/image.h"
#include "engine/models/mesh.h"

/* An affine transform: where it takes the three axes and the origin. */
typedef struct {
    mote_vec3 axes[3], origin;
} mote_affine;

#define MOTE_IDENTITY ((mote_affine){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {0, 0, 0}})

mote_affine mote_compose_affine(const mote_affine *outer, const mote_affine *inner);
bool mote_is_mirror(const mote_affine *transform);
void mote_place_corner(const mote_affine *transform, mote_loose_vertex *corner);

/* Appends a placed triangle to `corners`, turning it right side out if it `is_mirrored`. Returns NULL, or why not. */
const char *mote_put_triangle(mote_buffer *corners, const mote_loose_vertex triangle[3], bool is_mirrored);

typedef enum { MOTE_REPEAT, MOTE_CLAMP, MOTE_MIRROR } mote_wrap;

typedef struct {
    const mote_image *image; /* not premultiplied */
    mote_wrap wrap[2];
    bool is_opaque; /* its alpha means nothing */
} mote_sampler;

/* Multiplies each corner's colour by the texel at its `uv`, whose origin is the image's top left. */
void mote_texture_triangle(const mote_sampler *sampler, float uv[3][2], mote_loose_vertex triangle[3]);

/* From linear light, which glTF's colours are in, to a colour as it looks. */
mote_vec3 mote_encode_srgb(mote_vec3 linear);

/* A model's images, decoded as they are needed. Start with `images` zeroed. */
typedef struct {
    mote_image *images;
    size_t count, bytes;
} mote_image_cache;

/* Image number `index`, which is in `file`, or NULL if that cannot be decoded. It lasts until the next call. Texture
 * coordinates refer to the pixels as they are stored, so its EXIF orientation is ignored. */
const mote_image *mote_cached_image(mote_image_cache *cache, size_t index, const mote_buffer *file);
void mote_empty_image_cache(mote_image_cache *cache);

#endif
