/* One particle's values, for a person to read. */
#ifndef MOTE_REPLICA_PROBE_H
#define MOTE_REPLICA_PROBE_H

#include "engine/world/world.h"

typedef struct {
    mote_sprite drawn;
    float life; /* seconds */
    float heat, energy, mass;
} mote_probe;

/* False unless a particle of that `id` is alive in the world's `system`th system. */
bool mote_probe_particle(mote_world *world, uint32_t system, uint32_t id, mote_probe *probe);

#endif
