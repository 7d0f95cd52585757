#include "convert/triangles.h"

#include <math.h>
#include <stdlib.h>

#define MOST_TRIANGLES 500000
#define MOST_CACHED_BYTES (192 << 20)
/* More than quantising moves a texture coordinate. */
#define SEAM_WIDTH 0.002f

static mote_vec3 combine(const mote_vec3 axes[3], mote_vec3 by) {
    return mote_add(mote_add(mote_scale(axes[0], by.x), mote_scale(axes[1], by.y)), mote_scale(axes[2], by.z));
}

mote_affine mote_compose_affine(const mote_affine *outer, const mote_affine *inner) {
    const mote_vec3 *axes = outer->axes;
    return (mote_affine){{combine(axes, inner->axes[0]), combine(axes, inner->axes[1]), combine(axes, inner->axes[2])},
                         mote_add(combine(axes, inner->origin), outer->origin)};
}

bool mote_is_mirror(const mote_affine *transform) {
    return mote_dot(transform->axes[0], mote_cross(transform->axes[1], transform->axes[2])) < 0;
}

void mote_place_corner(const mote_affine *transform, mote_loose_vertex *corner) {
    const mote_vec3 *axes = transform->axes;
    const mote_vec3 normal_axes[] = {mote_cross(axes[1], axes[2]), mote_cross(axes[2], axes[0]),
                                     mote_cross(axes[0], axes[1])};
    float normal_scale = (mote_is_mirror(transform) ? -1 : 1) / fmaxf(mote_length(normal_axes[0]), 1e-30f);
    corner->position = mote_add(combine(axes, corner->position), transform->origin);
    corner->normal = mote_scale(combine(normal_axes, corner->normal), normal_scale);
}

const char *mote_put_triangle(mote_buffer *corners, const mote_loose_vertex triangle[3], bool is_mirrored) {
    if (corners->size == MOST_TRIANGLES * sizeof(mote_loose_vertex[3]))
        return "it has more than the most allowed, 500,000 triangles";
    for (int c = 0; c < 3; c++) {
        if (!isfinite(mote_length(triangle[c].position)))
            return "a vertex is not a number, or is impossibly far out";
        mote_put_bytes(corners, &triangle[is_mirrored ? 2 - c : c], sizeof *triangle);
    }
    return corners->failed ? "it needs too much memory" : NULL;
}

/* Where a texture repeats, a corner on the seam belongs to the side that its triangle's `middle` is on. A triangle
 * that lies along a seam keeps to the first repeat, so that exactly 1 is the far edge. */
static float repeat(float at, float middle) {
    float seam = roundf(at);
    if (fabsf(at - seam) > SEAM_WIDTH)
        return at - floorf(at);
    bool is_before = fabsf(middle - seam) > SEAM_WIDTH ? middle < seam : seam >= 1;
    return at - seam + (is_before ? 1.0f : 0.0f);
}

static size_t texel_at(mote_wrap wrap, float at, float middle, int cells) {
    float share = wrap == MOTE_REPEAT ? repeat(at, middle) : wrap == MOTE_MIRROR ? fabsf(remainderf(at, 2)) : at;
    return (size_t)fminf(fmaxf(share * (float)cells, 0), (float)cells - 1);
}

void mote_texture_triangle(const mote_sampler *sampler, float uv[3][2], mote_loose_vertex triangle[3]) {
    const mote_image *image = sampler->image;
    for (int c = 0; c < 3; c++) {
        size_t x = texel_at(sampler->wrap[0], uv[c][0], (uv[0][0] + uv[1][0] + uv[2][0]) / 3, image->width);
        size_t y = texel_at(sampler->wrap[1], uv[c][1], (uv[0][1] + uv[1][1] + uv[2][1]) / 3, image->height);
        const uint8_t *pixel = image->pixels[y * (size_t)image->width + x];
        mote_vec3 *color = &triangle[c].color;
        if (pixel[3] || sampler->is_opaque)
            *color = mote_scale(
                (mote_vec3){color->x * (float)pixel[0], color->y * (float)pixel[1], color->z * (float)pixel[2]},
                1.0f / 255);
    }
}

static float encode_srgb(float linear) {
    return linear < 0.0031308f ? linear * 12.92f : 1.055f * powf(linear, 1 / 2.4f) - 0.055f;
}

mote_vec3 mote_encode_srgb(mote_vec3 linear) {
    return (mote_vec3){encode_srgb(linear.x), encode_srgb(linear.y), encode_srgb(linear.z)};
}

const mote_image *mote_cached_image(mote_image_cache *cache, size_t index, const mote_buffer *file) {
    mote_image *image = &cache->images[index];
    if (!image->width) {
        if (cache->bytes > MOST_CACHED_BYTES)
            mote_empty_image_cache(cache);
        /* A width with no pixels remembers the failure. */
        if (mote_decode_stored_image(file, image))
            *image = (mote_image){.width = 1};
        cache->bytes += (size_t)image->width * (size_t)image->height * sizeof *image->pixels;
    }
    return image->pixels ? image : NULL;
}

void mote_empty_image_cache(mote_image_cache *cache) {
    for (size_t i = 0; i < cache->count; i++) {
        free(cache->images[i].pixels);
        cache->images[i] = (mote_image){0};
    }
    cache->bytes = 0;
}
