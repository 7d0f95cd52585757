/* What an instance tells its owner, who keeps the accounts of its memory and its one-shots. */
#include "server/live/instance_state.h"

#include <math.h>

static uint64_t count_edits(const mote_commands *commands) {
    uint64_t count = 0;
    for (const mote_command *command = commands->first; command; command = command->next)
        count += command->kind == MOTE_COMMAND_EDIT;
    return count;
}

void mote_instance_report_world(mote_instance *instance) {
    const mote_runner *runner = instance->runner;
    /* A write that is still on its way may be the one that lets them in. */
    if (instance->movers.players.count && runner && runner->world && !mote_world_scene(runner->world)->play.preset &&
        !count_edits(&instance->commands) && !count_edits(&runner->commands))
        mote_players_remove_all(instance);
    if (!instance->hooks.report || !runner || !runner->world)
        return;
    uint64_t waiting = count_edits(&instance->commands) + count_edits(&runner->commands);
    instance->hooks.report(instance->hooks.owner, runner->world, instance->edits_queued - waiting);
}

void mote_instance_recover_or_stop(mote_instance *instance) {
    const mote_instance_hooks *hooks = &instance->hooks;
    if (!hooks->may_restart || hooks->may_restart(hooks->owner)) {
        mote_instance_recover(instance);
        return;
    }
    if (hooks->say)
        hooks->say(hooks->owner, "ran out of memory again, and is stopped until it changes or other scenes free some");
    mote_instance_end_epoch(instance, MOTE_INSTANCE_BETWEEN_EPOCHS);
    mote_instance_answer_inspections(instance, UINT32_MAX, false);
    if (instance->state == MOTE_INSTANCE_DESTROYED)
        return;
    MOTE_EACH_AUDIENCE_VIEWER (viewer, &instance->audience)
        mote_viewer_close(viewer, MOTE_CLOSE_SERVER_ERROR, "the server has too little memory for the scene");
    mote_relay_drop_downstream(instance, INFINITY);
    mote_instance_fall_asleep(instance);
}
