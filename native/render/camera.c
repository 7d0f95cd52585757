#include "native/render/camera.h"

#include <math.h>

mote_frustum mote_frustum_of(const mote_camera *camera, float aspect) {
    mote_vec3 back = mote_sub(camera->position, camera->target);
    back = mote_length(back) > 1e-9f ? mote_normalize(back) : (mote_vec3){0, 0, 1};
    /* Looking straight up or down, +X stays to the right. */
    mote_vec3 right =
        hypotf(back.x, back.z) > 1e-6f ? mote_normalize((mote_vec3){back.z, 0, -back.x}) : (mote_vec3){1, 0, 0};
    float reach = tanf(MOTE_RADIANS(camera->fov) / 2);
    return (mote_frustum){
        .frame = {camera->position, {right, mote_cross(back, right), back}, 1},
        .forward = mote_scale(back, -1),
        .tan_half_x = reach * aspect,
        .tan_half_y = reach,
        .projection = {{[0] = 1 / (reach * aspect), [5] = 1 / reach, [11] = -1}},
    };
}

bool mote_frustum_intersects(const mote_frustum *frustum, mote_box box) {
    float x = frustum->tan_half_x, y = frustum->tan_half_y;
    const mote_vec3 inward[] = {{1, 0, -x}, {-1, 0, -x}, {0, 1, -y}, {0, -1, -y}, {0, 0, -1}};
    mote_vec3 center = mote_sub(mote_box_center(box), frustum->frame.origin);
    for (size_t i = 0; i < MOTE_COUNT_OF(inward); i++) {
        mote_vec3 normal = mote_frame_direction(&frustum->frame, inward[i]);
        if (mote_dot(center, normal) + mote_box_thickness(box, normal) / 2 < 0)
            return false;
    }
    return true;
}

mote_view_sides mote_frustum_sides(const mote_frustum *frustum) {
    float x = frustum->tan_half_x, y = frustum->tan_half_y;
    const mote_vec3 inward[] = {{1, 0, -x}, {-1, 0, -x}, {0, 1, -y}, {0, -1, -y}};
    mote_view_sides view = {.eye = frustum->frame.origin};
    for (int i = 0; i < 4; i++)
        view.sides[i].normal = mote_normalize(mote_frame_direction(&frustum->frame, inward[i]));
    return view;
}

mote_vec3 mote_frustum_ray(const mote_frustum *frustum, float x, float y) {
    return mote_normalize(
        mote_frame_direction(&frustum->frame, (mote_vec3){x * frustum->tan_half_x, y * frustum->tan_half_y, -1}));
}

mote_matrix mote_matrix_of(const mote_frame *frame) {
    mote_vec3 x = mote_scale(frame->axis[0], frame->scale), y = mote_scale(frame->axis[1], frame->scale),
              z = mote_scale(frame->axis[2], frame->scale), at = frame->origin;
    return (mote_matrix){{x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, at.x, at.y, at.z, 1}};
}

mote_matrix mote_model_view(const mote_frustum *frustum, const mote_frame *model) {
    mote_frame view = mote_frame_inverse(&frustum->frame);
    if (model)
        view = mote_frame_compose(&view, model);
    view.origin = (mote_vec3){0, 0, 0};
    return mote_matrix_of(&view);
}

float mote_box_nearest(mote_box box, mote_vec3 point) {
    mote_vec3 low = mote_sub(box.low, point), high = mote_sub(box.high, point);
    return mote_length(
        (mote_vec3){mote_clamp(0, low.x, high.x), mote_clamp(0, low.y, high.y), mote_clamp(0, low.z, high.z)});
}

float mote_box_furthest(mote_box box, mote_vec3 point) {
    return mote_length(mote_sub(mote_box_center(box), point)) + mote_length(mote_sub(box.high, box.low)) / 2;
}

float mote_box_thickness(mote_box box, mote_vec3 direction) {
    mote_vec3 size = mote_sub(box.high, box.low);
    return fabsf(size.x * direction.x) + fabsf(size.y * direction.y) + fabsf(size.z * direction.z);
}
