/* The rotation that an effect gives its look. A sprite's `axis` rotates with a system in local space. So do
 * fragments, and in world space they keep the rotation that the effect had at their latest birth, as their positions
 * do. */
#ifndef MOTE_PICTURE_ROTATION_H
#define MOTE_PICTURE_ROTATION_H

#include "engine/particles/view.h"

typedef struct {
    mote_vec3 axis[3];
} mote_rotation;

#define MOTE_NO_ROTATION ((mote_rotation){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}})

static inline mote_rotation mote_rotation_of(const mote_frame *frame) {
    return (mote_rotation){{frame->axis[0], frame->axis[1], frame->axis[2]}};
}

static inline bool mote_same_rotation(mote_rotation a, mote_rotation b) {
    for (int i = 0; i < 3; i++)
        if (a.axis[i].x != b.axis[i].x || a.axis[i].y != b.axis[i].y || a.axis[i].z != b.axis[i].z)
            return false;
    return true;
}

/* The rotation of a world's `view`. `last` is its rotation `ticks` ago, or NULL when it was not seen then. */
mote_rotation mote_rotation_follow(const mote_view *view, const mote_rotation *last, double ticks);
/* `share` of the way from one rotation to another, or the second when they are too far apart to be one motion. */
mote_rotation mote_rotation_between(mote_rotation from, mote_rotation to, float share);

#endif
