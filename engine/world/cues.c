/* The scene's show. Each cue fires at the start of the tick nearest its time; those of one tick go by time, then name.
 */
#include "engine/world/state.h"

static bool is_due(const mote_cue *cue, uint64_t clock) {
    if (!mote_is_set(cue->every))
        return clock == mote_ticks_in(cue->at);
    double since = ((double)clock + 0.5) / MOTE_TICK_RATE - cue->at;
    double firings = since > 0 ? mote_floor(since / cue->every) : -1;
    return firings >= 0 && clock == mote_ticks_in(cue->at + firings * cue->every);
}

bool mote_run_cues(mote_world *world) {
    const mote_map *cues = &world->scene->cues;
    uint64_t clock = world->show_clock++;
    if (mote_is_set(world->scene->loop))
        clock %= mote_ticks_in(world->scene->loop);
    for (float done = -1;;) {
        float next = 2 * MOTE_MAX_SECONDS;
        for (uint32_t i = 0; i < cues->count; i++) {
            const mote_cue *cue = cues->entries[i].item.value;
            if (cue->at > done && cue->at < next && is_due(cue, clock))
                next = cue->at;
        }
        if (next > MOTE_MAX_SECONDS)
            return true;
        for (uint32_t i = 0; i < cues->count; i++) {
            const mote_cue *cue = cues->entries[i].item.value;
            if (cue->at == next && is_due(cue, clock) &&
                !mote_apply_edit(world, mote_read(cue->edit.data, cue->edit.size), true))
                return false;
        }
        done = next;
    }
}
