/* The processor time that all of a server's snapshot encoders share. Each has a demand: the cores that it would take
 * at its tier's full rate. While the demands add up to more than the budget, the largest are cut to one level, so a
 * cheap encoder is never slowed by a dear one. An encoder keeps within its share by stretching the time between its
 * snapshots. Loop thread only. */
#ifndef MOTE_LIVE_ENCODER_BUDGET_H
#define MOTE_LIVE_ENCODER_BUDGET_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/queue.h>

typedef struct mote_encoder_demand {
    double cores;
    LIST_ENTRY(mote_encoder_demand) link;
} mote_encoder_demand;

typedef struct {
    double cores;
    LIST_HEAD(, mote_encoder_demand) demands;
    double share;          /* the most that one encoder may take */
    double newcomer_share; /* what that would be with one more */
    double divided_at;
} mote_encoder_budget;

/* For a server whose scenes have `threads` threads. */
mote_encoder_budget mote_encoder_budget_for(uint32_t threads);
/* Brings the shares up to date, unless they are recent. */
void mote_encoder_budget_divide(mote_encoder_budget *budget, double now);
/* How many times further apart snapshots must be, where they are `stretch` times now and would take `load` times what
 * is allowed at the full rate. Each change moves viewers' clocks, so it falls only with room to spare. */
uint32_t mote_encoder_stretch(uint32_t stretch, double load);

#endif
