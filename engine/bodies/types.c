/* The fields and costs of the three kinds of body. They share one solver, in solve.c. */
#include "engine/bodies/xpbd.h"

/* In plain particles: a constraint in one pass, and the rest of a point's substep. */
#define CONSTRAINT_COST 2
#define POINT_COST 4
/* Beginning the constraints, deforming them, and building them afresh after a break. */
#define EXTRA_PASSES 6

static const mote_field pin_fields[] = {
    MOTE_TITLE,
    MOTE_FIELD(VECTOR, mote_pin, from, "", "A point, as a share of the way along each of the body's axes.", .max = 1,
               .flags = MOTE_JUMPS),
    MOTE_FIELD(VECTOR, mote_pin, to, "", "Holds the whole row, sheet or block up to this point too.", .max = 1,
               .flags = MOTE_OPTIONAL | MOTE_JUMPS),
    MOTE_FIELD(COUNT, mote_pin, every, "", "Holds only one point in this many, like curtain rings.", .initial = {1},
               .min = 1, .max = MOTE_MAX_LATTICE),
    MOTE_FIELD(VECTOR, mote_pin, offset, "m", "Holds them this far from where they were born.", MOTE_ANY_PLACE),
    MOTE_FIELD(BOOL, mote_pin, still, "", "Holds them wherever they are, and follows no effect.", .initial = {0}),
    MOTE_FIELD(TEXT, mote_pin, effect, "",
               "Another effect, at whose origin they are held. Absent: they follow their own.",
               .flags = MOTE_OPTIONAL | MOTE_REFERENCE),
};

static const mote_type pin_type = MOTE_TYPE("pin", mote_pin, pin_fields, "Holds points of each body to an effect.");

#define POINTS(name, axis, count, help)                                                                                \
    MOTE_FIELD_AS(name, COUNT, mote_body, points[axis], "", help, .initial = {count}, .min = 2, .max = MOTE_MAX_LATTICE)
#define SIZE(name, axis, help)                                                                                         \
    MOTE_FIELD_AS(name, NUMBER, mote_body, size[axis], "m", help, .initial = {1}, .min = 1e-3, .max = 1e4)
#define SHEET(count, shear_share)                                                                                      \
    SIZE("width", 0, "Along X."), SIZE("height", 1, "Along Y."), POINTS("columns", 0, count, "Points along X."),       \
        POINTS("rows", 1, count, "Points along Y."),                                                                   \
        MOTE_FIELD(VECTOR, mote_body, rotation, "°", "Euler XYZ at birth, about its middle.", .min = -1e6, .max = 1e6, \
                   .flags = MOTE_WRAPS),                                                                               \
        MOTE_FIELD(NUMBER, mote_body, shear, "", "The stiffness of diagonals, as a share of `stiffness`.",             \
                   .initial = {shear_share}, .max = 1)
#define MATERIAL(stiff, bend)                                                                                          \
    MOTE_FIELD(NUMBER, mote_body, stiffness, "N/m", "Of each bond. Each point has the emitter's `mass`.",              \
               .initial = {stiff}, .min = 1e-3, .max = 1e12),                                                          \
        MOTE_FIELD(NUMBER, mote_body, bending, "N/m", "Resists the kink between two bonds in line.",                   \
                   .initial = {bend}, .max = 1e12),                                                                    \
        MOTE_FIELD(NUMBER, mote_body, damping, "1/s", "Stills stretching and bending, but not flight or spin.",        \
                   .initial = {10}, .max = 1e4),                                                                       \
        MOTE_FIELD(NUMBER, mote_body, yield, "", "Stretched or squashed by more than this share, a bond stays so.",    \
                   .flags = MOTE_OPTIONAL, .max = 10),                                                                 \
        MOTE_FIELD(NUMBER, mote_body, bend_yield, "°", "Bent by more than this at one point, it stays bent.",          \
                   .flags = MOTE_OPTIONAL, .max = 180),                                                                \
        MOTE_FIELD(RANDOM, mote_body, strength, "N", "The pull that breaks a bond. Absent: none does.",                \
                   .flags = MOTE_OPTIONAL, .max = 1e12),                                                               \
        MOTE_FIELD(COUNT, mote_body, substeps, "", "Steps a tick. Twice as many can be four times as stiff.",          \
                   .initial = {8}, .min = 1, .max = 64),                                                               \
        MOTE_FIELD(MAP, mote_body, pins, "", "Points that are held.", .type = &pin_type)

static const mote_field rope_fields[] = {
    MOTE_FIELD(RANDOM, mote_body, length, "m", "From the place of birth, along the emitter's direction.",
               .initial = {1}, .min = 1e-3, .max = 1e4),
    POINTS("points", 0, 16, "Particles along it."),
    MATERIAL(1e6f, 0),
};

static const mote_field cloth_fields[] = {
    SHEET(24, 0.01f),
    MOTE_FIELD(NUMBER, mote_body, sail, "1/m", "How hard air pushes across it, times wind_response / mass.",
               .initial = {2}, .max = 1000),
    MATERIAL(1e6f, 100),
};

static const mote_field soft_fields[] = {
    SHEET(6, 1),
    SIZE("depth", 2, "Along Z."),
    POINTS("layers", 2, 6, "Points along Z."),
    MOTE_FIELD(NUMBER, mote_body, rounding, "", "0 is a block; 1 is a cylinder round Y.", .max = 1),
    MOTE_FIELD(NUMBER, mote_body, taper, "", "The share of its width that the top lacks.", .max = 0.9),
    MATERIAL(3000, 1000),
};

static double cost(const void *parameters) {
    const mote_body *body = parameters;
    double constraints = body->points[2] ? MOTE_CONSTRAINTS_A_POINT : body->points[1] ? 6 : 2;
    return (body->substeps + EXTRA_PASSES) * (constraints * CONSTRAINT_COST + POINT_COST) +
           body->pins.count * POINT_COST;
}

#define BODY(name, help)                                                                                               \
    MOTE_SOLVER(name) = {MOTE_TYPE(#name, mote_body, name##_fields, help),                                             \
                         .cost = cost,                                                                                 \
                         .makes_bodies = true,                                                                         \
                         .state_size = sizeof(mote_bodies),                                                            \
                         .solve = MOTE_WIDE(mote_solve_bodies),                                                        \
                         .free_state = mote_bodies_free,                                                               \
                         .renumber = mote_bodies_renumber,                                                             \
                         .save = mote_bodies_save,                                                                     \
                         .load = mote_bodies_load,                                                                     \
                         .hash = mote_bodies_hash}

BODY(rope, "Each birth makes a chain of bonded particles: a rope, a wire or a hair.");
BODY(cloth, "Each birth makes a sheet of bonded particles, centred on it.");
BODY(soft, "Each birth makes a block of bonded particles, centred on it.");
