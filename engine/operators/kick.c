/* Sudden pushes at random moments, in random directions. */
#include "engine/operators/operator.h"

typedef struct {
    mote_placement placement;
    float rate;
    mote_random speed;
    mote_vec3 axes;
} kick;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, kick, rate, "1/s", "Kicks a second for each particle, on average.", .initial = {1},
               .max = MOTE_TICK_RATE),
    MOTE_FIELD(RANDOM, kick, speed, "m/s", "The velocity that a kick adds.", .initial = {1}, .max = 1e6),
    MOTE_FIELD(VECTOR, kick, axes, "", "Multiplies a kick on each axis; [1, 0, 1] keeps it level.",
               .initial = {1, 1, 1}, .max = 1),
    MOTE_OPERATOR_FIELDS,
};

enum { STREAM_CHANCE, STREAM_SPEED, STREAM_DIRECTION };

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    const kick *kicks = binding->parameters;
    uint32_t key = mote_mix(binding->key, (uint32_t)binding->tick);
    for (uint32_t i = 0; i < step->vectors; i++) {
        uintw id = chunk_id(&step->chunk, i);
        intw kicked = floatw_random(id, key, STREAM_CHANCE) < kicks->rate * step_seconds(step, i);
        if (!mask_any(kicked))
            continue;
        vec3w way = vec3w_random_direction(id, key, STREAM_DIRECTION), velocity = step_velocity(step, i);
        way =
            frame_vector(&binding->frame, (vec3w){way.x * kicks->axes.x, way.y * kicks->axes.y, way.z * kicks->axes.z});
        vec3w after = vec3w_along(velocity, way, floatw_draw(kicks->speed, id, key, STREAM_SPEED));
        chunk_set_vector(&step->chunk, MOTE_VX, i, vec3w_select(kicked, after, velocity));
    }
}

MOTE_OPERATOR(kick) = {MOTE_TYPE("kick", kick, fields, "Random kicks, as of sparks, gnats or dust in a sunbeam."),
                       MOTE_PHASE_STEER, .cost = 2, .apply = apply};
