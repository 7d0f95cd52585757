#include "engine/shapes/shape.h"

typedef struct {
    mote_pose pose;
    float length;
} line;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, line, length, "m", "From end to end.", .initial = {1}, .max = MOTE_MAX_METERS),
    MOTE_SHAPE_FIELDS,
};

static mote_shape_sample sample(const void *parameters, uintw id, uint32_t key) {
    vec3w circle = vec3w_around(floatw_random(id, key, 1));
    return (mote_shape_sample){.position.x = (floatw_random(id, key, 0) - 0.5f) * ((const line *)parameters)->length,
                               .outward = {.y = circle.x, .z = circle.z}};
}

MOTE_SHAPE(line) = {MOTE_TYPE("line", line, fields,
                              "A line along X round its middle. Outward is at right angles to it.",
                              .roles = MOTE_SHAPE_EMITS),
                    .sample = sample};
