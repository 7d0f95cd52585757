/* An operator is one file here and one line in MOTE_OPERATORS. */
#ifndef MOTE_OPERATOR_H
#define MOTE_OPERATOR_H

#include "engine/shapes/shape.h"

// clang-format off
#define MOTE_OPERATORS(X) \
    X(force) X(drag) X(turbulence) X(collide) X(wind) X(buoyancy) X(attract) X(vortex) X(orbit) X(turn) \
    X(curl_noise) X(wobble) X(kick) X(speed_limit) X(terminal_velocity) X(heat) X(fade) X(swirl) X(formula) \
    X(homing) X(morph) X(vector_field) \
    X(air)
// clang-format on

typedef struct {
    mote_type type;
    mote_phase phase;
    float cost; /* in plain particles */
    /* Optional. Adds to the plan what is the same for every particle, and returns whether that is all it does. */
    bool (*fold)(const mote_binding *binding, mote_step_plan *plan);
    /* Need not mind the region: what it does outside is undone. */
    void (*apply)(const mote_binding *binding, mote_chunk_step *step);
    uint32_t writes; /* a bit for each lazy channel that `apply` changes */
    /* Optional, for a bounded force that takes any position, however far out. Where it is the plan's only operator,
     * this does the work of `apply` and of a whole tick's move in one pass, and gives the same bits. */
    void (*move)(const mote_step_plan *plan, const mote_chunk *chunk);
    /* Optional. What it costs beyond `cost` because of its fields, or what else the scene holds. */
    float (*scene_cost)(const void *parameters, const mote_scene *scene);
    /* Optional, instead of `phase`: a bit for each in which it acts. It then comes after the other operators there. */
    uint32_t (*phases)(const void *parameters);
} mote_operator;

#define MOTE_OPERATOR(name) const mote_operator MOTE_WIDE(mote_##name##_operator)
extern const mote_operator *const MOTE_WIDE(mote_operator_list)[];

/* Every operator's struct starts with a mote_placement. */
#define MOTE_OPERATOR_FIELDS                                                                                           \
    MOTE_TITLE, MOTE_PLACEMENT_FIELDS("It acts only on particles inside this shape.", MOTE_OPTIONAL)

#endif
