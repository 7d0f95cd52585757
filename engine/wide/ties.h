/* The kernels that solve ties, by XPBD with one pass a substep (Macklin and others, 2019).
 * Points are kept as their displacement since the tick began, so small substeps lose no digits far from the origin.
 * A record's fourth float is the inverse mass, which is 0 for a point that is held. */
#ifndef MOTE_TIES_H
#define MOTE_TIES_H

#include "engine/bodies/bodies.h"
#include "engine/wide/gather.h"

/* Notes each tie's span from `place`, and takes `damping`, a share, of the rate at which it changes out of `velocity`.
 */
void MOTE_WIDE(mote_open_ties)(const mote_tie_set *set, const mote_record4 *place, mote_record4 *velocity,
                               float damping);
/* One pass. `compliance` is 1 / (stiffness × substep²), and `scale` multiplies rest lengths. */
void MOTE_WIDE(mote_solve_ties)(const mote_tie_set *set, mote_record4 *moved, float compliance, float scale);

#endif
