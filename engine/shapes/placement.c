#include "engine/shapes/shape.h"

mote_placed_shape mote_place_shape(const mote_variant *shape, const mote_frame *frame) {
    if (!shape->value)
        return (mote_placed_shape){0};
    const mote_pose *pose = shape->value;
    mote_frame own = mote_frame_from(pose->center, pose->rotation, 1);
    mote_placed_shape placed = {
        .parameters = shape->value, .kind = shape->kind, .frame = mote_frame_compose(frame, &own)};
    placed.inverse = mote_frame_inverse(&placed.frame);
    return placed;
}
