/* Names a collider. wide/collide.c sweeps each particle against all of a system's colliders together. */
#include "engine/operators/operator.h"

typedef struct {
    mote_placement placement;
    mote_variant shape;
    float bounce, friction, stick, pass, energy_loss;
} collide;

static const mote_field fields[] = {
    MOTE_FIELD(VARIANT, collide, shape, "",
               "The surface. A particle stays on the side where it is, so a closed shape is also a container.",
               .family = &mote_shapes, .role = MOTE_SHAPE_COLLIDES),
    MOTE_FIELD(NUMBER, collide, bounce, "", "The share of the speed toward the surface that comes back.",
               .initial = {0.5f}, .max = 2),
    MOTE_FIELD(NUMBER, collide, friction, "", "Coulomb's coefficient: 0 slides freely, 1 holds on a 45° slope.",
               .max = 100),
    MOTE_FIELD(NUMBER, collide, stick, "", "The chance that a collision holds the particle there for life.", .max = 1),
    MOTE_FIELD(NUMBER, collide, pass, "", "The share of particles that go through as if it were not there.", .max = 1),
    MOTE_FIELD(NUMBER, collide, energy_loss, "",
               "The share of its energy, which is its alpha, that a particle loses in each collision.", .max = 1),
    MOTE_OPERATOR_FIELDS,
};

static bool fold(const mote_binding *binding, mote_plan *plan) {
    const collide *surface = binding->parameters;
    mote_collider collider = {
        .shape = mote_place_shape(&surface->shape, &binding->frame),
        .region = binding->region,
        .key = binding->key,
        .bounce = surface->bounce,
        .friction = surface->friction,
        .stick = surface->stick,
        .pass = surface->pass,
        .energy_loss = surface->energy_loss,
    };
    mote_plan_add_collider(plan, &collider);
    return true;
}

MOTE_OPERATOR(collide) = {MOTE_TYPE("collide", collide, fields, "A surface that no speed carries a particle through."),
                          MOTE_PHASE_COLLIDE, .cost = 2, .fold = fold};
