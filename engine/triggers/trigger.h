/* A trigger, the `when` of a rule, is one file here and one line in MOTE_TRIGGERS. */
#ifndef MOTE_TRIGGER_H
#define MOTE_TRIGGER_H

#include "engine/shapes/shape.h"

/* The first is the default, and is special: a kill fires it too. */
#define MOTE_TRIGGERS(X)                                                                                               \
    X(death)                                                                                                           \
    X(birth) X(age) X(every) X(collision) X(speed) X(enter) X(leave) X(distance) X(rest) X(fade) X(wind) X(formula)
#define MOTE_TRIGGER_SLOT(name) MOTE_TRIGGER_SLOT_##name,
enum { MOTE_TRIGGERS(MOTE_TRIGGER_SLOT) MOTE_TRIGGER_KINDS, MOTE_TRIGGER_DEATH = 0 };

/* Times are shares of the step. It fires at `first`, unless that is MOTE_NEVER, then `repeats` more times, or as
 * many of those as the trigger's `most_repeats` allows. */
typedef struct {
    floatw first, repeats, period;
} mote_trigger_times;

/* A state that a particle may be in, such as inside a region. Its rule fires each time that the state begins. */
typedef struct {
    intw at_start, at_end;
    floatw onset; /* when it begins, if not `at_start`, though it may end again within the step; or MOTE_NEVER */
} mote_condition;

/* How many of a system's rules may have a `test`: each has a bit of MOTE_LATCHES. */
#define MOTE_MAX_CONDITIONS 32

typedef struct {
    mote_type type;
    /* Looks at vector `i` after the move. It may be called more than once, so it changes nothing. */
    mote_trigger_times (*detect)(const mote_binding *binding, const mote_chunk_step *step, uint32_t i);
    /* The same, instead of `detect`, for a trigger that is a state. */
    mote_condition (*test)(const mote_binding *binding, const mote_chunk_step *step, uint32_t i);
    /* Optional. Updates the channels in `writes`, once a step, after every rule's `detect`. */
    void (*track)(const mote_binding *binding, mote_chunk_step *step);
    uint32_t writes;
    /* If rules cannot share that channel: how many lie in a row from it, one for each binding's `ordinal`. */
    uint32_t own_channels;
    bool placed; /* its struct starts with a mote_placement */
    /* Optional, for estimates. When it first fires in a life, and how often after that (0: never), in seconds. */
    void (*schedule)(const void *parameters, double *first, double *period);
    /* Optional, for estimates of one that goes by distance. Seconds between firings, or 0 if it fires once. */
    double (*period_at_speed)(const void *parameters, double speed);
    float most_repeats; /* in a step; 0 for no limit */
} mote_trigger;

#define MOTE_TRIGGER(name) const mote_trigger MOTE_WIDE(mote_##name##_trigger)
extern const mote_trigger *const MOTE_WIDE(mote_trigger_list)[];

#define MOTE_BARE_TRIGGER(name_, help_)                                                                                \
    { .name = (name_), .help = MOTE_HELP(help_), .size = 1 }

MOTE_INLINE mote_trigger_times fire_once(intw fires, floatw share) {
    return (mote_trigger_times){.first = floatw_select(fires, floatw_clamp(share, 0, 1), floatw_splat(MOTE_NEVER))};
}

/* A state that is known only at the end of the step. */
MOTE_INLINE mote_condition holds_from(intw holds, floatw share) {
    return (mote_condition){.at_end = holds, .onset = fire_once(holds, share).first};
}

/* Fires as a particle's age passes `ticks`. */
MOTE_INLINE mote_trigger_times fire_at_age(const mote_chunk_step *step, uint32_t i, floatw ticks) {
    floatw before = step->from_age[i], after = chunk_array(&step->chunk, MOTE_AGE)[i];
    return fire_once((before < ticks) & (after >= ticks), (ticks - before) / step->ticks[i]);
}

#endif
