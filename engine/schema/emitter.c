/* The field tables of an emitter. */
#include "engine/schema/formulas.h"
#include "engine/schema/scene.h"

static const mote_field burst_fields[] = {
    MOTE_TITLE,
    MOTE_FIELD(COUNT, mote_burst, count, "", "Particles made at once.", .initial = {1}, .max = 1e8,
               .flags = MOTE_COMPUTED),
    MOTE_FIELD(NUMBER, mote_burst, at, "s", "When, counted from the effect's start.", .max = MOTE_MAX_SECONDS,
               .flags = MOTE_JUMPS),
    MOTE_FIELD(NUMBER, mote_burst, every, "s", "Repeats this often. Absent: once.", .min = 0.001,
               .max = MOTE_MAX_SECONDS, .flags = MOTE_OPTIONAL | MOTE_JUMPS),
};

const mote_type mote_burst_type = MOTE_TYPE("burst", mote_burst, burst_fields, "Many births at one moment.");

static const mote_field cycle_fields[] = {
    MOTE_FIELD(NUMBER, mote_cycle, on, "s", "How long it emits.", .initial = {1}, .max = MOTE_MAX_SECONDS,
               .flags = MOTE_JUMPS),
    MOTE_FIELD(NUMBER, mote_cycle, off, "s", "How long it then rests; 0 never rests.", .max = MOTE_MAX_SECONDS,
               .flags = MOTE_JUMPS),
    MOTE_FIELD(NUMBER, mote_cycle, offset, "s", "Shifts the pattern later.", .max = MOTE_MAX_SECONDS,
               .flags = MOTE_JUMPS),
};

static const mote_type cycle_type =
    MOTE_TYPE("cycle", mote_cycle, cycle_fields, "Switches `rate` and `per_meter` on and off.");

static const mote_field fields[] = {
    MOTE_TITLE,
    MOTE_FIELD(VARIANT, mote_emitter, shape, "", "Where particles are born.", .family = &mote_shapes,
               .role = MOTE_SHAPE_EMITS),
    MOTE_FIELD(DIRECTION, mote_emitter, direction, "",
               "The way they are thrown: a vector, or away from or into the shape.", .initial = {0, 1, 0},
               MOTE_ANY_PLACE, .flags = MOTE_VARIES_AT_BIRTH | MOTE_NONZERO, MOTE_WORDS("outward", "inward")),
    MOTE_FIELD(NUMBER, mote_emitter, tilt, "°", "Turns an outward or inward direction toward +Y.", .min = -180,
               .max = 180, .flags = MOTE_VARIES_AT_BIRTH),
    MOTE_FIELD(NUMBER, mote_emitter, spread, "°", "Half angle of the cone round the direction, filled evenly.",
               .max = 180, .flags = MOTE_VARIES_AT_BIRTH),
    MOTE_FIELD(RANDOM, mote_emitter, ejection, "°",
               "Angle from the direction, for a hollow cone. It replaces `spread`.", .max = 180,
               .flags = MOTE_VARIES_AT_BIRTH | MOTE_OPTIONAL),
    MOTE_FIELD(VECTOR, mote_emitter, flat, "",
               "Keeps velocities in the plane with this normal, so the cone becomes a fan.", MOTE_ANY_PLACE,
               .flags = MOTE_VARIES_AT_BIRTH | MOTE_OPTIONAL | MOTE_NONZERO),
    MOTE_FIELD(RANDOM, mote_emitter, rate, "1/s", "Births a second. A variance is drawn anew each tick.", .max = 1e8),
    MOTE_FIELD(CURVE, mote_emitter, rate_curve, "", "Multiplies `rate`; t is seconds since the effect's start.",
               .initial = {1}, .max = 1e4, .flags = MOTE_IN_SECONDS),
    MOTE_FIELD(BOOL, mote_emitter, rate_loop, "", "Repeats `rate_curve` after its last key."),
    MOTE_FIELD(RECORD, mote_emitter, cycle, "", "Switches `rate` and `per_meter` on and off.", .type = &cycle_type),
    MOTE_FIELD(NUMBER, mote_emitter, per_meter, "1/m", "Births for each metre that the effect moves.", .max = 1e6),
    MOTE_FIELD(MAP, mote_emitter, bursts, "", "Many births at one moment.", .type = &mote_burst_type),
    MOTE_FIELD(RANDOM, mote_emitter, speed, "m/s", "Speed at birth.", .initial = {1}, .min = -1e6, .max = 1e6,
               .flags = MOTE_VARIES_AT_BIRTH),
    MOTE_FIELD(NUMBER, mote_emitter, inherit_velocity, "", "The share of the effect's own velocity that is added.",
               .min = -10, .max = 10, .flags = MOTE_VARIES_AT_BIRTH),
    MOTE_FIELD(RANDOM, mote_emitter, life, "s", "How long a particle lives.", .initial = {1}, .min = 0.001,
               .max = MOTE_MAX_SECONDS, .flags = MOTE_VARIES_AT_BIRTH),
    MOTE_FIELD(RANDOM, mote_emitter, size, "m", "Diameter; the height, when `aspect` is not 1.", .initial = {0.1f},
               .max = 1e4, .flags = MOTE_VARIES_AT_BIRTH),
    MOTE_FIELD(RANDOM, mote_emitter, aspect, "", "Width over height.", .initial = {1}, .min = 0.01, .max = 100,
               .flags = MOTE_VARIES_AT_BIRTH),
    MOTE_FIELD(COLOR, mote_emitter, color, "", "The particle's own colour.", .initial = {1, 1, 1, 1}, .max = 1,
               .flags = MOTE_VARIES_AT_BIRTH),
    MOTE_FIELD(COLOR, mote_emitter, color_var, "",
               "Each channel varies by up to this much either way. Alpha varies only when it is given and below ff.",
               .initial = {0, 0, 0, 1}, .max = 1, .flags = MOTE_VARIES_AT_BIRTH),
    MOTE_FIELD(RANDOM, mote_emitter, hue, "°",
               "Turns the colour round the colour wheel. A `var` of 180 gives every hue.", .min = -360, .max = 360,
               .flags = MOTE_VARIES_AT_BIRTH),
    MOTE_FIELD(RANDOM, mote_emitter, angle, "°", "Rotation at birth, anticlockwise on screen.", .min = -360, .max = 360,
               .flags = MOTE_VARIES_AT_BIRTH),
    MOTE_FIELD(RANDOM, mote_emitter, spin, "°/s", "How fast it turns.", .min = -1e5, .max = 1e5,
               .flags = MOTE_VARIES_AT_BIRTH),
    MOTE_FIELD(RANDOM, mote_emitter, mass, "kg", "Divides the push of wind and buoyancy.", .initial = {1}, .min = 0.001,
               .max = 1e6, .flags = MOTE_VARIES_AT_BIRTH),
    MOTE_FIELD(RANDOM, mote_emitter, wind_response, "", "Multiplies the push of wind.", .initial = {1}, .max = 100,
               .flags = MOTE_VARIES_AT_BIRTH),
    MOTE_FIELD(RANDOM, mote_emitter, heat, "", "Heat at birth, 0 to 1.", .max = 1, .flags = MOTE_VARIES_AT_BIRTH),
};

const mote_type mote_emitter_type =
    MOTE_TYPE("emitter", mote_emitter, fields, "Makes particles and gives them their first values.");

bool mote_emitter_flows(const mote_emitter *emitter) {
    return emitter->rate.mean + emitter->rate.var + emitter->per_meter > 0 ||
           mote_formula_within(emitter, &emitter->rate, sizeof emitter->rate) ||
           mote_formula_at(emitter, &emitter->per_meter);
}
