/* A trigger, the `when` of a rule, is one file here and one line in MOTE_TRIGGERS. */
#ifndef MOTE_TRIGGER_H
#define MOTE_TRIGGER_H

#include "engine/shapes/shape.h"

/* The first is the default, and is special: a kill fires it too. */
#define MOTE_TRIGGERS(X) X(death) X(birth) X(age) X(every) X(collision)
enum { MOTE_TRIGGER_DEATH };

/* Times are shares of the step. It fires at `first`, unless that is MOTE_NEVER, then `repeats` more times. */
typedef struct {
    floatw first, repeats, period;
} mote_firing;

typedef struct {
    mote_type type;
    /* Looks at vector `i` after the move. It may be called more than once, so it changes nothing. */
    mote_firing (*detect)(const mote_binding *binding, const mote_step *step, uint32_t i);
    /* Optional. Updates the channels in `writes`, once a step, after every rule's `detect`. */
    void (*track)(const mote_binding *binding, mote_step *step);
    uint32_t writes;
    bool placed; /* its struct starts with a mote_placement */
    /* Optional, for estimates. When it first fires in a life, and how often after that (0: never), in seconds. */
    void (*schedule)(const void *parameters, double *first, double *period);
} mote_trigger;

#define MOTE_TRIGGER(name) const mote_trigger MOTE_WIDE(mote_##name##_trigger)
extern const mote_trigger *const MOTE_WIDE(mote_trigger_list)[];

#define MOTE_BARE_TRIGGER(name_, help_)                                                                                \
    { .name = (name_), .help = MOTE_HELP(help_), .size = 1 }

MOTE_INLINE mote_firing fire_once(intw fires, floatw share) {
    return (mote_firing){.first = floatw_select(fires, floatw_clamp(share, 0, 1), floatw_splat(MOTE_NEVER))};
}

/* Fires as a particle's age passes `ticks`. */
MOTE_INLINE mote_firing fire_at_age(const mote_step *step, uint32_t i, floatw ticks) {
    floatw before = step->from_age[i], after = chunk_array(&step->chunk, MOTE_AGE)[i];
    return fire_once((before < ticks) & (after >= ticks), (ticks - before) / step->ticks[i]);
}

#endif
