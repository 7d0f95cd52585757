#include "picture/rotation.h"

#include "engine/looks/look.h"

/* The cosine of 60 degrees. */
#define LEAST_LIKENESS 0.5f

static bool has_births_within(const mote_view *view, double ticks) {
    if (!view->chunk_count)
        return false;
    mote_chunk chunk;
    view->read_chunk(view, view->chunk_count - 1, &chunk);
    return chunk.count && chunk.channel[MOTE_AGE][chunk.count - 1].number <= ticks;
}

mote_rotation mote_rotation_follow(const mote_view *view, const mote_rotation *last, double ticks) {
    bool is_assembled = mote_look_is_fragments(view->look);
    if (!is_assembled && !(view->local && mote_look_has_axis(view->look)))
        return MOTE_NO_ROTATION;
    return view->local || !last || ticks < 0 || has_births_within(view, ticks) ? mote_rotation_of(&view->frame) : *last;
}

mote_rotation mote_rotation_between(mote_rotation from, mote_rotation to, float share) {
    if (share >= 1 || mote_same_rotation(from, to))
        return to;
    mote_rotation rotation;
    for (int i = 0; i < 3; i++) {
        if (!(mote_dot(from.axis[i], to.axis[i]) > LEAST_LIKENESS))
            return to;
        rotation.axis[i] = mote_normalize(mote_add(mote_scale(from.axis[i], 1 - share), mote_scale(to.axis[i], share)));
    }
    return rotation;
}
