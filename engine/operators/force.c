/* A constant acceleration. */
#include "engine/operators/operator.h"

typedef struct {
    mote_placement placement;
    mote_vec3 acceleration;
} force;

static const mote_field fields[] = {
    MOTE_FIELD(VECTOR, force, acceleration, "m/s²", "The same for every particle, whatever its mass.",
               .initial = {0, -9.81f, 0}, MOTE_ANY_PLACE),
    MOTE_OPERATOR_FIELDS,
};

static mote_vec3 acceleration_of(const mote_binding *binding) {
    return mote_frame_vector(&binding->frame, ((const force *)binding->parameters)->acceleration);
}

static bool fold(const mote_binding *binding, mote_step_plan *plan) {
    if (binding->region.parameters)
        return false;
    plan->acceleration = mote_add(plan->acceleration, acceleration_of(binding));
    return true;
}

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    vec3w acceleration = vec3w_splat(acceleration_of(binding));
    for (uint32_t i = 0; i < step->vectors; i++)
        step_accelerate(step, i, acceleration);
}

MOTE_OPERATOR(force) = {MOTE_TYPE("force", force, fields, "A constant acceleration, such as gravity."),
                        MOTE_PHASE_FORCE, .fold = fold, .apply = apply};
