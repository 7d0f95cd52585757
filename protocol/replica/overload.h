/* Tells a device that cannot keep up with a stream from one that was merely held up for a moment. */
#ifndef MOTE_REPLICA_OVERLOAD_H
#define MOTE_REPLICA_OVERLOAD_H

#include <stdbool.h>

/* Zeroed, it is at ease. */
typedef struct {
    bool working;
    double began, last_seen;
    double judged_at, ticks_behind; /* then */
} mote_overload;

/* Call after each spell of work, with how far it left the device behind. True when the device is too slow. */
bool mote_overload_note(mote_overload *overload, double ticks_behind, double now);
/* Whether it has been at work for so long that a backlog is of its own making. */
bool mote_overload_is_lasting(const mote_overload *overload, double now);

#endif
