#include "protocol/replica/overload.h"

#define KEEPING_UP_TICKS 15
/* A longer silence is a frozen tab or a suspended machine, which says nothing of its speed. */
#define LONGEST_SILENCE 2.0
/* Ticks come due and are taken in runs, so a backlog wavers by this much with no gain. */
#define WAVERING_TICKS 2
#define TRIAL_SECONDS 3.0
/* A device that gains, but takes longer than this to catch up, has nothing to spare. */
#define LONGEST_CATCH_UP 20.0

bool mote_overload_note(mote_overload *overload, double ticks_behind, double now) {
    bool working = ticks_behind > KEEPING_UP_TICKS;
    if (!working || !overload->working || now - overload->last_seen > LONGEST_SILENCE)
        *overload = (mote_overload){.working = working, .began = now, .judged_at = now, .least_behind = ticks_behind};
    overload->last_seen = now;
    if (ticks_behind < overload->least_behind - WAVERING_TICKS) {
        overload->least_behind = ticks_behind;
        overload->has_gained = true;
    }
    if (now - overload->judged_at < TRIAL_SECONDS)
        return false;
    bool gained = overload->has_gained;
    overload->judged_at = now;
    overload->has_gained = false;
    overload->least_behind = ticks_behind;
    return !gained || now - overload->began > LONGEST_CATCH_UP;
}

bool mote_overload_is_lasting(const mote_overload *overload, double now) {
    return overload->working && now - overload->last_seen <= LONGEST_SILENCE && now - overload->began >= TRIAL_SECONDS;
}
