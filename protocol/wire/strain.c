#include "protocol/wire/strain.h"

#define KEEPING_UP_TICKS 15
/* A longer silence is a frozen tab or a suspended machine, which says nothing of its speed. */
#define LONGEST_SPELL 2.0
#define TRIAL_SECONDS 3.0
/* A device that gains, but takes longer than this to catch up, has nothing to spare. */
#define PATIENCE_SECONDS 20.0

bool mote_strain_note(mote_strain *strain, double ticks_behind, double now) {
    bool working = ticks_behind > KEEPING_UP_TICKS;
    if (!working || !strain->working || now - strain->last_seen > LONGEST_SPELL)
        *strain = (mote_strain){.working = working, .began = now, .judged_at = now, .ticks_behind = ticks_behind};
    strain->last_seen = now;
    if (now - strain->judged_at < TRIAL_SECONDS)
        return false;
    bool gained = ticks_behind < strain->ticks_behind;
    strain->judged_at = now;
    strain->ticks_behind = ticks_behind;
    return !gained || now - strain->began > PATIENCE_SECONDS;
}

bool mote_strain_is_lasting(const mote_strain *strain, double now) {
    return strain->working && now - strain->last_seen <= LONGEST_SPELL && now - strain->began >= TRIAL_SECONDS;
}
