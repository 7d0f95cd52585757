#include "convert/base/triangles.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_TRIANGLES 500000
#define MOST_IMAGE_BYTES (192 << 20)
/* More than quantising moves a texture coordinate. */
#define SEAM_WIDTH 0.002f

void mote_place_corner(const mote_frame *transform, mote_loose_vertex *corner) {
    const mote_vec3 *axes = transform->axis;
    mote_frame normals = {
        .axis = {mote_cross(axes[1], axes[2]), mote_cross(axes[2], axes[0]), mote_cross(axes[0], axes[1])}};
    normals.scale = (mote_is_mirrored(transform) ? -1 : 1) / fmaxf(mote_length(normals.axis[0]), 1e-30f);
    corner->position = mote_frame_point(transform, corner->position);
    corner->normal = mote_frame_vector(&normals, corner->normal);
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

static size_t cell_at(mote_wrap wrap, float at, float middle, int cells) {
    float share = wrap == MOTE_REPEAT ? repeat(at, middle) : wrap == MOTE_MIRROR ? fabsf(remainderf(at, 2)) : at;
    return (size_t)fminf(fmaxf(share * (float)cells, 0), (float)cells - 1);
}

mote_vec3 mote_texel_at(const mote_mapped_triangle *triangle, const float uv[2]) {
    const mote_sampler *sampler = &triangle->sampler;
    const float(*all)[2] = triangle->uv;
    size_t x = cell_at(sampler->wrap[0], uv[0], (all[0][0] + all[1][0] + all[2][0]) / 3, sampler->image->width);
    size_t y = cell_at(sampler->wrap[1], uv[1], (all[0][1] + all[1][1] + all[2][1]) / 3, sampler->image->height);
    const uint8_t *pixel = sampler->image->pixels[y * (size_t)sampler->image->width + x];
    if (!pixel[3] && !sampler->is_opaque)
        return (mote_vec3){1, 1, 1};
    return (mote_vec3){(float)pixel[0] / 255, (float)pixel[1] / 255, (float)pixel[2] / 255};
}

void mote_put_colored(mote_buffer *corners, const mote_mapped_triangle *triangle) {
    for (int c = 0; c < 3; c++) {
        mote_loose_vertex corner = triangle->corners[c];
        mote_vec3 texel = triangle->sampler.image ? mote_texel_at(triangle, triangle->uv[c]) : (mote_vec3){1, 1, 1};
        corner.color = (mote_vec3){corner.color.x * texel.x, corner.color.y * texel.y, corner.color.z * texel.z};
        mote_put_bytes(corners, &corner, sizeof corner);
    }
}

static float encode_srgb(float linear) {
    return linear < 0.0031308f ? linear * 12.92f : 1.055f * powf(linear, 1 / 2.4f) - 0.055f;
}

mote_vec3 mote_encode_srgb(mote_vec3 linear) {
    return (mote_vec3){encode_srgb(linear.x), encode_srgb(linear.y), encode_srgb(linear.z)};
}

const char *mote_add_triangle(mote_triangles *triangles, mote_mapped_triangle triangle, bool is_mirrored) {
    size_t count = triangles->corners.size / sizeof triangle.corners;
    if (count == MOST_TRIANGLES)
        return "it has more than the most allowed, 500,000 triangles";
    const mote_mapped_triangle given = triangle;
    for (int c = 0; c < 3; c++) {
        int from = is_mirrored ? 2 - c : c;
        if (!isfinite(mote_length(given.corners[from].position)))
            return "a vertex is not a number, or is impossibly far out";
        triangle.corners[c] = given.corners[from];
        memcpy(triangle.uv[c], given.uv[from], sizeof *given.uv);
    }
    mote_put_colored(&triangles->corners, &triangle);
    if (count < MOTE_REFINED_TRIANGLES)
        mote_put_bytes(&triangles->mapped, &triangle, sizeof triangle);
    return triangles->corners.failed ? "it needs too much memory" : NULL;
}

bool mote_reserve_images(mote_triangles *triangles, size_t count) {
    triangles->images = calloc(count + 1, sizeof *triangles->images);
    triangles->image_count = triangles->images ? count : 0;
    return triangles->images != NULL;
}

const mote_image *mote_model_image(mote_triangles *triangles, size_t index, const mote_buffer *file) {
    mote_image *image = &triangles->images[index];
    if (!image->width) {
        if (triangles->image_bytes > MOST_IMAGE_BYTES)
            mote_drop_images(triangles);
        /* A width with no pixels remembers the failure. */
        if (mote_decode_stored_image(file, image))
            *image = (mote_image){.width = 1};
        triangles->image_bytes += (size_t)image->width * (size_t)image->height * sizeof *image->pixels;
    }
    return image->pixels ? image : NULL;
}

void mote_drop_images(mote_triangles *triangles) {
    for (size_t i = 0; i < triangles->image_count; i++) {
        free(triangles->images[i].pixels);
        triangles->images[i] = (mote_image){0};
    }
    triangles->image_bytes = 0;
    triangles->has_dropped_images = true;
}
