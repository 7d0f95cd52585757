/* A runner that plays a recording: its takes in turn, and then again. Edits from the API apply on top. */
#include "server/live/runner.h"

static bool apply_edits_due(mote_runner *runner) {
    mote_reader edit;
    for (uint8_t type; mote_next_due(&runner->recorded, mote_world_tick(runner->world), &type, &edit);)
        if (type == MOTE_FRAME_EDIT && !mote_runner_edit(runner, edit.at, mote_remaining(&edit)))
            return false;
    return true;
}

bool mote_replay_begin(mote_runner *runner, const mote_world_options *options) {
    const mote_take *take = &runner->reel->takes[runner->take];
    runner->recorded = take->frames;
    return (runner->world = mote_take_open(take, options)) &&
           (runner->history = mote_history_create_midway(runner->world)) && apply_edits_due(runner);
}

bool mote_replay_note_step(mote_runner *runner) {
    return !runner->reel || apply_edits_due(runner);
}

/* Viewers are the scene's delay behind, and should see a take to its end. */
static bool is_over(const mote_runner *runner) {
    const mote_take *take = &runner->reel->takes[runner->take];
    uint64_t length = take->length + (uint64_t)(runner->clock.delay * MOTE_TICK_RATE) + 1;
    return mote_world_tick(runner->world) - take->first_tick >= (length > MOTE_TICK_RATE ? length : MOTE_TICK_RATE);
}

void mote_replay_cut_if_over(mote_runner *runner) {
    if (!runner->reel || !runner->world || runner->clock.speed == 0 || !is_over(runner))
        return;
    mote_runner_drop_world(runner);
    runner->take = (runner->take + 1) % runner->reel->take_count;
    runner->epoch_number++;
    runner->made.cut = true;
    for (uint32_t index = 0; index < MOTE_STREAMS; index++)
        runner->wanted.fresh_start[index] = runner->wanted.stream[index];
}
