/* Detects a device that cannot keep up with a stream, as against one that was held up for a moment. While the device
 * is behind, it is judged every few seconds. It is overloaded when the backlog has not been lower since the last time,
 * or has lasted too long. Going by lows keeps one costly picture or hash from undoing what the simulation has gained.
 */
#ifndef MOTE_REPLICA_OVERLOAD_H
#define MOTE_REPLICA_OVERLOAD_H

#include <stdbool.h>

/* Zeroed, it is ready. */
typedef struct {
    bool working;
    double began, last_seen;
    double judged_at;
    double least_behind; /* in ticks, since it was last judged */
    bool has_gained;
} mote_overload;

/* Call after each slice of work, with how far it left the device behind. True when the device is too slow. */
bool mote_overload_note(mote_overload *overload, double ticks_behind, double now);
/* Whether the device has been catching up for long enough that the cause is its speed, and not a pause. */
bool mote_overload_is_lasting(const mote_overload *overload, double now);

#endif
