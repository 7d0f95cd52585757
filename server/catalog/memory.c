/* A scene's part of the server's memory budget (server/base/memory_budget.h).
 *
 * An awake scene is charged, before it grows, for the most that its document and its usage imply. After its tasks the
 * world is measured, and whatever it holds beyond that is charged too: particles may outlive the emitter that made
 * them. A sleeping scene is charged for its compressed world instead, and wakes only when there is room. */
#include "server/catalog/catalog.h"

#include <math.h>

#define MEBIBYTE (1024.0 * 1024)
/* Its runner, and a world with nothing in it. */
#define AWAKE_BYTES 16384
#define TICKS_BETWEEN_MEASUREMENTS 15
/* A smaller scene is not the reason that memory ran out, so it always starts again. */
#define LARGE_BYTES (16 << 20)
/* A large one is stopped when it runs out twice in this time, and stays stopped for as long unless something changes.
 */
#define FAILURE_SECONDS 600

static double bytes_of(const mote_scene_version *version) {
    return version ? version->peak.bytes : 0;
}

static double expected_bytes(mote_scene_entry *scene) {
    return AWAKE_BYTES + fmax(bytes_of(scene->committed), bytes_of(scene->pending)) +
           mote_usage_total(mote_scene_entry_usage(scene), 0).all.load.bytes;
}

static size_t whole_bytes(double bytes) {
    return (size_t)fmin(bytes, (double)(SIZE_MAX / 4));
}

static bool refuse(mote_error *error, const char *subject, double bytes) {
    return mote_fail(
        error, 507, NULL,
        "%s needs %.1f MiB of memory, and the server's budget of %.0f MiB has room for %.1f MiB; delete or "
        "shrink a scene, wait for one to sleep, or raise --max-memory",
        subject, ceil(bytes / MEBIBYTE * 10) / 10, (double)mote_memory_limit() / MEBIBYTE,
        floor((double)mote_memory_room(MOTE_MEMORY_WORLDS) / MEBIBYTE * 10) / 10);
}

bool mote_scene_entry_reserve_memory(mote_scene_entry *scene, double more, bool for_owner, const char *subject,
                                     mote_error *error) {
    mote_memory_charge *charge = &scene->memory.awake;
    size_t bytes = whole_bytes(expected_bytes(scene) + scene->memory.excess + more);
    return (for_owner ? mote_memory_reserve_for_owner : mote_memory_reserve)(charge, bytes) ||
           refuse(error, subject, (double)(bytes - charge->bytes));
}

static bool is_stopped(const mote_scene_entry *scene) {
    const mote_scene_memory *memory = &scene->memory;
    return memory->stopped_revision == scene->committed->revision &&
           mote_server_time() < memory->failed_at + FAILURE_SECONDS &&
           mote_memory_total() + LARGE_BYTES > memory->total_when_stopped;
}

bool mote_scene_entry_prepare_to_run(mote_scene_entry *scene, bool for_owner, mote_error *error) {
    if (scene->memory.awake.bytes)
        return true;
    if (is_stopped(scene))
        return mote_fail(
            error, 507, NULL,
            "the scene was stopped because the machine ran out of memory for it twice; shrink it or delete "
            "others, and set --max-memory to what the machine can spare");
    if (!bytes_of(scene->committed) && !mote_scene_version_open(scene->committed, error))
        return false;
    size_t sleeping = scene->memory.sleeping.bytes;
    mote_memory_release(&scene->memory.sleeping);
    if (mote_scene_entry_reserve_memory(scene, 0, for_owner, "waking the scene", error))
        return true;
    mote_memory_record(&scene->memory.sleeping, sleeping);
    return false;
}

void mote_scene_entry_settle_memory(mote_scene_entry *scene) {
    mote_scene_memory *memory = &scene->memory;
    const mote_instance *instance = scene->instance;
    bool runs_here = instance && mote_instance_is_awake(instance) && !mote_instance_is_relayed(instance);
    bool is_about_to_begin = !instance && scene->pending;
    bool is_charged = memory->awake.bytes && (runs_here || is_about_to_begin);
    size_t sleeping = instance ? mote_instance_sleeping_bytes(instance) : 0;
    memory->excess = is_charged || sleeping ? memory->excess : 0;
    mote_memory_record(&memory->awake, is_charged ? whole_bytes(expected_bytes(scene) + memory->excess) : 0);
    mote_memory_record(&memory->sleeping, sleeping);
}

void mote_scene_entry_measure(mote_scene_entry *scene, const mote_world *world, uint64_t edits) {
    mote_scene_memory *memory = &scene->memory;
    mote_instance_stats running = mote_instance_read_stats(scene->instance);
    uint64_t tick = mote_world_tick(world);
    if (mote_world_revision(world) == memory->measured_revision && running.speed > 0 &&
        tick - memory->measured_tick < TICKS_BETWEEN_MEASUREMENTS)
        return;
    memory->measured_revision = mote_world_revision(world);
    memory->measured_tick = tick;
    mote_usage *usage = mote_scene_entry_usage(scene);
    usage->lag = 1 - running.pace;
    mote_usage_follow_world(usage, world, edits);
    memory->excess = fmax((double)mote_world_read_stats(world).particle_bytes - expected_bytes(scene), 0);
    mote_scene_entry_settle_memory(scene);
}

bool mote_scene_entry_may_restart(mote_scene_entry *scene) {
    mote_scene_memory *memory = &scene->memory;
    if (memory->awake.bytes < LARGE_BYTES)
        return true;
    double now = mote_server_time();
    bool failed_before = now < memory->failed_at + FAILURE_SECONDS;
    memory->failed_at = now;
    if (failed_before) {
        memory->stopped_revision = scene->committed->revision;
        memory->total_when_stopped = mote_memory_total() - memory->awake.bytes;
        scene->usage.count = 0;
    }
    return !failed_before;
}
