/* Looking into a replica from JavaScript: its past, and single particles. Ticks cross as doubles. */
#include "protocol/wire/probe.h"
#include "protocol/wire/replica.h"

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
    const mote_world *world = mote_replica_world_on_show(replica);
    return world && mote_probe_particle(world, system, id, &probe) ? &probe : NULL;
}
