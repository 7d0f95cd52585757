/* Heat passes between neighbours, and between the surface and its surroundings. */
#include "engine/solvers/liquid/flow.h"

/* The share of its cover that a particle lacks on a flat surface, and that it may lack by chance in the depths. */
#define FLAT_BARENESS 0.25f
#define CHANCE_BARENESS 0.08f

void MOTE_WIDE(mote_flow_conduct)(mote_flow *flow, float conduction, float exposure, float ambient) {
    for (uint32_t i = 0; i < flow->vectors; i++)
        put_records(flow->places, i, flow->position[i], flow->heat[i]);
    for (uint32_t i = 0; i < flow->vectors; i++) {
        floatw heat = flow->heat[i], gained = {0}, contact = {0}, cover = {0};
        for (const uint32_t *row = flow_rows(flow, i), *end = flow_rows(flow, i + 1); row < end; row += MOTE_LANES) {
            record4w other = gather_records(flow->places, row);
            vec3w apart = vec3w_sub(flow->position[i], other.vector);
            floatw r2 = floatw_min(vec3w_dot(apart, apart), floatw_splat(1)), t = 1 - floatw_sqrt(r2);
            gained += (other.extra - heat) * (t * t);
            contact += t * t;
            cover += (1 - r2) * (1 - r2);
        }
        heat += gained * conduction / floatw_at_least(conduction * contact, 1);
        floatw bareness = floatw_at_least(1 - CHANCE_BARENESS - cover * (1 / flow->packing->cover), 0);
        floatw exchange = bareness * (exposure / (FLAT_BARENESS - CHANCE_BARENESS));
        flow->heat[i] = floatw_clamp(heat + (ambient - heat) * exchange / (1 + exchange), 0, 1);
    }
}
