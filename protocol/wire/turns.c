#include "protocol/wire/turns.h"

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

mote_turn mote_turn_follow(const mote_view *view, const mote_turn *last, double ticks) {
    bool is_assembled = mote_look_is_fragments(view->look);
    if (!is_assembled && !(view->local && mote_look_has_axis(view->look)))
        return MOTE_NO_TURN;
    return view->local || !last || ticks < 0 || has_births_within(view, ticks) ? mote_turn_of(&view->frame) : *last;
}

mote_turn mote_turn_between(mote_turn from, mote_turn to, float share) {
    if (share >= 1 || mote_same_turn(from, to))
        return to;
    mote_turn turn;
    for (int i = 0; i < 3; i++) {
        if (!(mote_dot(from.axis[i], to.axis[i]) > LEAST_LIKENESS))
            return to;
        turn.axis[i] = mote_normalize(mote_add(mote_scale(from.axis[i], 1 - share), mote_scale(to.axis[i], share)));
    }
    return turn;
}
