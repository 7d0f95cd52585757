/* Looking into a replica from JavaScript: its past, its poses and single particles. Ticks cross as doubles. */
#include "engine/world/path.h"
#include "engine/world/state.h"
#include "protocol/replica/probe.h"
#include "protocol/replica/replica.h"

#define EXPORT __attribute__((visibility("default")))

_Static_assert(offsetof(mote_probe, life) == 48, "web/worker/inspection.ts reads this struct by offset");

EXPORT mote_rewind *mote_js_keep_past(mote_replica *replica, size_t budget) {
    return mote_replica_keep_past(replica, budget);
}

EXPORT const mote_rewind_reach *mote_js_rewind_reach(mote_rewind *rewind) {
    return mote_rewind_read_reach(rewind);
}

EXPORT bool mote_js_rewind_seek(mote_rewind *rewind, double tick, uint32_t max_ticks) {
    return mote_rewind_seek(rewind, (uint64_t)tick, max_ticks);
}

EXPORT void mote_js_rewind_leave(mote_rewind *rewind) {
    mote_rewind_leave(rewind);
}

EXPORT const mote_probe *mote_js_probe(const mote_replica *replica, uint32_t system, uint32_t id) {
    static mote_probe probe;
    mote_world *world = mote_replica_world_on_show(replica);
    return world && mote_probe_particle(world, system, id, &probe) ? &probe : NULL;
}

/* An effect's own fields as cues and eases have left them, and what its path adds just now. */
typedef struct {
    mote_vec3 position, rotation;
    float scale;
    mote_frame travel;
    uint32_t has_path;
    char name[MOTE_NAME_SIZE], parent[MOTE_NAME_SIZE];
} pose;

_Static_assert(offsetof(pose, name) == 84 && offsetof(pose, parent) == 149,
               "web/worker/inspection.ts reads this struct by offset");

/* NULL past the last effect, and for a snapshot stream. */
EXPORT const pose *mote_js_pose(const mote_replica *replica, uint32_t index) {
    static pose now;
    mote_world *world = mote_replica_world_on_show(replica);
    if (!world || index >= world->effects.count)
        return NULL;
    const mote_effect_state *effect = &world->effects.items[index];
    const mote_effect *own = effect->definition;
    now = (pose){own->position, own->rotation, own->scale, .has_path = own->path.keys.count > 0};
    if (now.has_path)
        now.travel = mote_path_frame(&own->path, (double)(effect->clock + effect->warm) / MOTE_TICK_RATE);
    mote_copy(now.name, effect->name, sizeof now.name);
    if (effect->parent)
        mote_copy(now.parent, effect->parent->name, sizeof now.parent);
    return &now;
}
