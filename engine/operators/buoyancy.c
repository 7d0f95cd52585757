/* Hot particles rise and cold ones sink. */
#include "engine/operators/operator.h"

typedef struct {
    mote_placement placement;
    mote_vec3 acceleration;
    float ambient;
} buoyancy;

static const mote_field fields[] = {
    MOTE_FIELD(VECTOR, buoyancy, acceleration, "m/s²", "It is multiplied by (heat − ambient) / mass.",
               .initial = {0, 9.81f, 0}, MOTE_ANY_PLACE),
    MOTE_FIELD(NUMBER, buoyancy, ambient, "", "The heat at which a particle neither rises nor sinks.", .min = -1,
               .max = 1),
    MOTE_OPERATOR_FIELDS,
};

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    const buoyancy *lift = binding->parameters;
    vec3w acceleration = vec3w_splat(mote_frame_vector(&binding->frame, lift->acceleration));
    for (uint32_t i = 0; i < step->vectors; i++) {
        floatw excess = chunk_read(&step->chunk, MOTE_HEAT, i) - lift->ambient;
        step_accelerate(step, i, vec3w_scale(acceleration, excess * chunk_read(&step->chunk, MOTE_INVERSE_MASS, i)));
    }
}

MOTE_OPERATOR(buoyancy) = {MOTE_TYPE("buoyancy", buoyancy, fields, "Lifts particles by their heat and lightness."),
                           MOTE_PHASE_FORCE, .cost = 1, .apply = apply};
