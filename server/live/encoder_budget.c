#include "server/live/encoder_budget.h"

#include <math.h>

#define CORES_A_THREAD 0.25
#define LEAST_CORES 0.5
/* An encoder works on one thread, and needs slack there for key frames. */
#define MOST_SHARE 0.8
#define SECONDS_BETWEEN_DIVISIONS 0.1
#define SPARE_TO_FALL 1.3
#define MOST_STRETCH 1024

mote_encoder_budget mote_encoder_budget_for(uint32_t threads) {
    double cores = fmax(threads * CORES_A_THREAD, LEAST_CORES), share = fmin(cores, MOST_SHARE);
    return (mote_encoder_budget){.cores = cores, .share = share, .newcomer_share = share};
}

/* Demands below the level are met whole, and the others and `newcomers` share the rest equally. That may raise the
 * level past more demands, so it is repeated. */
static double find_level(const mote_encoder_budget *budget, uint32_t newcomers) {
    for (double level = 0;;) {
        double left = budget->cores;
        uint32_t cut = newcomers;
        const mote_encoder_demand *demand;
        LIST_FOREACH (demand, &budget->demands, link) {
            cut += demand->cores > level;
            left -= demand->cores > level ? 0 : demand->cores;
        }
        if (!cut || left / cut <= level)
            return fmin(cut ? level : budget->cores, MOST_SHARE);
        level = left / cut;
    }
}

void mote_encoder_budget_divide(mote_encoder_budget *budget, double now) {
    if (now < budget->divided_at + SECONDS_BETWEEN_DIVISIONS)
        return;
    budget->divided_at = now;
    budget->share = find_level(budget, 0);
    budget->newcomer_share = find_level(budget, 1);
}

uint32_t mote_encoder_stretch(uint32_t stretch, double load) {
    double least = ceil(load), most = ceil(load * SPARE_TO_FALL);
    return (uint32_t)fmin(fmax(fmin(fmax(stretch, least), most), 1), MOST_STRETCH);
}
