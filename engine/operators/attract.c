/* Pulls particles toward a point. */
#include "engine/operators/axis.h"

enum { INVERSE_SQUARE, CONSTANT, SPRING };

typedef struct {
    mote_placement placement;
    mote_vec3 center;
    float strength, softness;
    uint32_t falloff;
} attract;

static const mote_field fields[] = {
    MOTE_FIELD(VECTOR, attract, center, "m", "The point that pulls.", MOTE_ANY_PLACE),
    MOTE_FIELD(NUMBER, attract, strength, "m/s²", "The pull at a distance of 1 m. Negative repels.", .initial = {1},
               .min = -1e6, .max = 1e6),
    MOTE_FIELD(WORD, attract, falloff, "", "Whether the pull weakens as gravity does, stays, or grows with distance.",
               MOTE_WORDS("inverse_square", "constant", "spring")),
    MOTE_FIELD(NUMBER, attract, softness, "m", "Within about this distance the pull dies away to nothing.",
               .initial = {0.1f}, .min = 1e-3, .max = 1e6),
    MOTE_OPERATOR_FIELDS,
};

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    const attract *point = binding->parameters;
    vec3w center = bound_center(binding, point->center);
    float per_area = 1 / (binding->frame.scale * binding->frame.scale);
    for (uint32_t i = 0; i < step->vectors; i++) {
        vec3w toward = vec3w_sub(center, step_midpoint(step, i));
        floatw pull = floatw_splat(point->strength);
        if (point->falloff != SPRING) {
            floatw square = vec3w_dot(toward, toward) * per_area + point->softness * point->softness;
            pull /= point->falloff == CONSTANT ? floatw_sqrt(square) : square * floatw_sqrt(square);
        }
        step_accelerate(step, i, vec3w_scale(toward, pull));
    }
}

MOTE_OPERATOR(attract) = {MOTE_TYPE("attract", attract, fields, "Pulls particles toward a point, or pushes them away."),
                          MOTE_PHASE_FORCE, .cost = 2, .apply = apply};
