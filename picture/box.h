/* Boxes whose sides lie along the axes. */
#ifndef MOTE_PICTURE_BOX_H
#define MOTE_PICTURE_BOX_H

#include "engine/base/math.h"

typedef struct {
    mote_vec3 low, high;
} mote_box;

#define MOTE_NO_BOX ((mote_box){{3e38f, 3e38f, 3e38f}, {-3e38f, -3e38f, -3e38f}})

static inline mote_box mote_box_join(mote_box a, mote_box b) {
    return (mote_box){{mote_min(a.low.x, b.low.x), mote_min(a.low.y, b.low.y), mote_min(a.low.z, b.low.z)},
                      {mote_max(a.high.x, b.high.x), mote_max(a.high.y, b.high.y), mote_max(a.high.z, b.high.z)}};
}

static inline mote_vec3 mote_box_center(mote_box box) {
    return mote_scale(mote_add(box.low, box.high), 0.5f);
}

#endif
