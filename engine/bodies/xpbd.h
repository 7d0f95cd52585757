/* The kernels that solve constraints, by XPBD with one pass a substep (Macklin and others, 2019).
 * Points are kept as their displacement since the tick began, so small substeps lose no digits far from the origin.
 * A record's fourth float is the inverse mass, which is 0 for a point that is held. */
#ifndef MOTE_XPBD_H
#define MOTE_XPBD_H

#include "engine/bodies/bodies.h"
#include "engine/simd/gather.h"
#include "engine/solvers/solver.h"

/* Notes each constraint's span from `place`, and takes `damping`, a share, of the rate at which it changes out of
 * `velocity`.
 */
void MOTE_WIDE(mote_begin_constraints)(const mote_graph_color *color, const mote_record4 *place, mote_record4 *velocity,
                                       float damping);
/* One pass. `compliance` is 1 / (stiffness × substep²), and `scale` multiplies rest lengths. */
void MOTE_WIDE(mote_solve_constraints)(const mote_graph_color *color, mote_record4 *moved, float compliance,
                                       float scale);

bool MOTE_WIDE(mote_solve_bodies)(const mote_binding *binding, const mote_step_plan *plan,
                                  mote_solver_buffers *buffers);

#endif
