/* A step plan: what the kernels need to step one system for one tick. world/plan.c works it out from the definitions
 * whenever a parameter changes. */
#ifndef MOTE_PLAN_H
#define MOTE_PLAN_H

#include "engine/formula/formula.h"
#include "engine/particles/view.h"

typedef enum {
    MOTE_PHASE_STEER,     /* changes velocity before the move */
    MOTE_PHASE_FORCE,     /* adds to the step's acceleration and drag */
    MOTE_PHASE_LIMIT,     /* corrects velocity and position after the move */
    MOTE_PHASE_COLLIDE,   /* gives the plan colliders */
    MOTE_PHASE_ATTRIBUTE, /* changes other channels, last */
    MOTE_PHASES,
} mote_phase;

/* A shape where it stands in the system's space. No `parameters`: there is none. */
typedef struct {
    const void *parameters;
    uint32_t kind;
    mote_frame frame, inverse;
} mote_placed_shape;

typedef struct mote_collider mote_collider;

/* A formula of an operator or a trigger, made ready for this tick. */
typedef struct {
    mote_prepared_formula prepared;
    uint32_t width;
    uint32_t slot;          /* of an assignment: the attribute's */
    uint32_t dictated_axes; /* of a position: a bit for each that does not depend on the particle's own coordinate */
} mote_step_formula;

/* An operator or a trigger, as it acts on one system. */
typedef struct {
    const void *parameters;
    uint32_t kind;
    uint32_t key;     /* for its random numbers */
    int64_t tick;     /* the scene's, at the start of the step; earlier while prewarming */
    mote_frame frame; /* from the coordinates of its parameters into the system's space */
    mote_placed_shape region;
    uint32_t ordinal; /* of a trigger, among its system's of the same type */
    uint8_t phase;    /* of an operator */
    bool is_scenes;   /* the operator is the scene's, not the system's */
    uint16_t formula_count;
    const mote_step_formula *formulas;
    const char *name;                           /* of an operator */
    const struct mote_effect_state *influencer; /* the effect whose influence it is, or NULL */
} mote_binding;

typedef struct {
    mote_binding trigger;
    const mote_rule *rule;
    uint32_t latch; /* its bit of MOTE_LATCHES, or 0 when it needs none */
} mote_rule_binding;

static inline bool mote_rule_ends_life(const mote_rule *rule) {
    return rule->action == MOTE_DO_KILL || rule->action == MOTE_DO_MOVE || rule->action == MOTE_DO_SPLIT;
}

/* A whole tick of the motion that a system's particles share. Position gains velocity * `reach` + `fall`, and velocity
 * becomes velocity * `keep` + `gain`. */
typedef struct {
    float keep, reach;
    mote_vec3 fall, gain;
} mote_coasting;

/* A grid of vectors (simd/vector_grid.h) where it stands in the system's space. */
typedef struct {
    const struct mote_vector_grid *grid;
    mote_frame frame, inverse;
} mote_placed_grid;

/* What a plan holds before other effects' influences are added to it. */
typedef struct {
    mote_vec3 acceleration;
    float drag;
    uint32_t operator_count, collider_count, writes;
    bool has_forces, wanders, acts_after_move, has_formulas;
} mote_plan_base;

typedef struct {
    const mote_scene *scene;
    /* Into the system's space: from the world, and from the world as it has grown about a scaled effect. */
    mote_frame from_world, from_scaled_world;
    /* What every particle feels alike. */
    mote_vec3 acceleration;
    float drag;
    mote_coasting coasting;
    float sweep;             /* what a tick adds to position for each m/s² */
    mote_binding solver;     /* no parameters when there is none; its frame is the effect's */
    mote_binding *operators; /* in the order they run */
    mote_collider *colliders;
    mote_rule_binding *rules;
    mote_step_formula *formulas; /* the bindings' */
    uint32_t operator_count, collider_count, rule_count;
    uint32_t operator_capacity, collider_capacity, rule_capacity, formula_capacity;
    uint32_t writes; /* a bit for each lazy channel that the step changes */
    bool has_forces, only_death_rules, has_moving_colliders;
    bool acts_after_move; /* an operator has a phase after MOTE_PHASE_FORCE */
    bool tells_hits;      /* a rule notifies, so collisions note what they meet */
    bool reads_wind;      /* a rule does, so the forces must be worked out in full */
    mote_plan_base base;
    mote_placed_grid air;
    bool has_formulas, has_conditions; /* a formula operator or trigger; such a trigger */
    bool wanders;                      /* operators push particles off the shared motion */
    bool failed;                       /* out of memory */
} mote_step_plan;

/* Whether a rule could fire in a tick. `may_die` is false when no life can run out in it. */
static inline bool mote_step_plan_may_fire(const mote_step_plan *plan, bool may_die) {
    return plan->rule_count && (may_die || !plan->only_death_rules);
}

/* Whether particles feel nothing but the shared motion in that tick. */
static inline bool mote_step_plan_coasts(const mote_step_plan *plan, bool may_die) {
    return !plan->operator_count && !plan->collider_count && !mote_step_plan_may_fire(plan, may_die);
}

#endif
