#include "engine/bodies/topology.h"

void mote_follow_bonds(const mote_topology *topology, uint32_t (*next)[3]) {
    /* The far ends rise as the near ends do, so one walk an axis finds them all. */
    for (uint32_t axis = 0; axis < 3; axis++)
        for (uint32_t i = 0, far = 0; i < topology->count; i++) {
            next[i][axis] = MOTE_UNBONDED;
            if (!(topology->site[i] & MOTE_BOND(axis)))
                continue;
            uint32_t wanted = (topology->site[i] & MOTE_SITE_BITS) + (1U << 8 * axis);
            far = far > i ? far : i;
            while (far < topology->count && (topology->site[far] & MOTE_SITE_BITS) != wanted)
                far++;
            if (far < topology->count)
                next[i][axis] = far;
        }
}
