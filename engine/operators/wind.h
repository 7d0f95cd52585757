/* What the operators that carry particles along with moving air have in common. */
#ifndef MOTE_WIND_H
#define MOTE_WIND_H

#include "engine/operators/operator.h"

/* Any faster, and a particle has the air's velocity within a tick all the same. */
#define MOTE_MAX_COUPLING 1e4f

#define MOTE_WIND_RATE_FIELD(owner, usual)                                                                             \
    MOTE_FIELD(NUMBER, owner, rate, "1/s",                                                                             \
               "How fast a particle takes up the air's velocity, times wind_response / mass.", .initial = {usual},     \
               .max = 1000)

MOTE_INLINE floatw coupling_of(const mote_chunk *chunk, uint32_t i, float rate) {
    floatw coupling = rate * chunk_read(chunk, MOTE_WIND_RESPONSE, i) * chunk_read(chunk, MOTE_INVERSE_MASS, i);
    return floatw_min(coupling, floatw_splat(MOTE_MAX_COUPLING));
}

/* Draws vector `i` toward `flow`, and adds that to the wind which cloth and rules feel. Set `has_wind` after the last.
 */
MOTE_INLINE void blow(const mote_binding *binding, mote_chunk_step *step, uint32_t i, vec3w flow, float rate) {
    step_carry(step, i, flow, coupling_of(&step->chunk, i, rate));
    if (binding->region.parameters)
        flow = vec3w_select(shape_contains(&binding->region, step_position(step, i)), flow, (vec3w){0});
    step->wind[i] = step->has_wind ? vec3w_add(step->wind[i], flow) : flow;
}

#endif
