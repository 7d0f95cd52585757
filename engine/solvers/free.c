/* The smallest solver, as a pattern. The first real one replaces it. */
#include "engine/solvers/solver.h"

static double cost(const void *parameters) {
    (void)parameters;
    return 1;
}

static bool solve(const mote_binding *binding, const mote_plan *plan, mote_swarm *swarm) {
    (void)binding;
    float *to[3] = {swarm->acceleration[0], swarm->acceleration[1], swarm->acceleration[2]};
    float **now = (float **)swarm->particles.channel;
    for (int a = 0; a < 3; a++)
        for (uint32_t i = 0; i < (swarm->particles.count + 7) / 8 * 8; i++)
            to[a][i] = now[a][i] + (now[3 + a][i] + to[a][i] * MOTE_TICK_SECONDS) * MOTE_TICK_SECONDS;
    MOTE_WIDE(mote_confine)
    (plan, &(mote_moves){swarm->particles.count,
                         MOTE_TICK_SECONDS,
                         {now[0], now[1], now[2]},
                         {to[0], to[1], to[2]},
                         (uint32_t *)now[MOTE_ID],
                         swarm->touched});
    for (int a = 0; a < 3; a++)
        for (uint32_t i = 0; i < swarm->particles.count; i++) {
            now[3 + a][i] = (to[a][i] - now[a][i]) * MOTE_TICK_RATE;
            now[a][i] = to[a][i];
        }
    return true;
}

MOTE_SOLVER(free) = {{.name = "free", .help = MOTE_HELP("No interaction."), .size = 1}, cost, .solve = solve};
