/* Where a particle sits in its body's lattice, and which of its bonds hold. This is all that a viewer knows of a body.
 */
#ifndef MOTE_TOPOLOGY_H
#define MOTE_TOPOLOGY_H

#include "engine/particles/view.h"

#define MOTE_MAX_LATTICE 256
#define MOTE_SITE_BITS 0xffffffU
/* In a site: the bond to the next point along `axis` holds. */
#define MOTE_BOND(axis) (1U << (24 + (axis)))
#define MOTE_UNBONDED UINT32_MAX

static inline uint32_t mote_site_along(uint32_t site, uint32_t axis) {
    return site >> 8 * axis & 255;
}

/* Gives each slot the slot at the far end of its bond along each axis, or MOTE_UNBONDED. Any input is safe. */
void mote_follow_bonds(const mote_topology *topology, uint32_t (*next)[3]);

#endif
