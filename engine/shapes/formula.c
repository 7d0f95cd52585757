/* A formula that differs between particles is run for a whole batch (world/birth_formulas.c), and takes the place of
 * these samples. */
#include "engine/shapes/shape.h"

typedef struct {
    mote_pose pose;
    mote_vec3 position;
} formula;

static const mote_field fields[] = {
    MOTE_FIELD(VECTOR, formula, position, "m", "Where a particle is born, measured from the middle.", MOTE_ANY_PLACE,
               .flags = MOTE_VARIES_AT_BIRTH),
    MOTE_SHAPE_FIELDS,
};

static mote_shape_sample sample(const void *parameters, uintw id, uint32_t key) {
    return shape_sample_at(vec3w_splat(((const formula *)parameters)->position), id, key);
}

MOTE_SHAPE(formula) = {MOTE_TYPE("formula", formula, fields,
                                 "Any curve, surface or cloud, by a formula. Outward is away from its middle.",
                                 .roles = MOTE_SHAPE_EMITS),
                       .sample = sample};
