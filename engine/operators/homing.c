/* The operator `seek`, which is homing here, since a seek is how a viewer joins.
 *
 * A particle turns toward the target as fast as it may. At a fixed speed that has a tightest circle, and a target
 * inside the circle would be orbited for ever. So the particle also slows until its circle leads to the target. */
#include "engine/operators/axis.h"

typedef struct {
    mote_placement placement;
    mote_vec3 target;
    mote_random speed, turn;
    float acceleration, radius, arrive;
} homing;

enum { STREAM_SPEED, STREAM_TURN, STREAM_SIDE };

static const mote_field fields[] = {
    MOTE_FIELD(VECTOR, homing, target, "m", "Where it goes. `=NAME` follows a `target` param.", MOTE_ANY_PLACE),
    MOTE_FIELD(RANDOM, homing, speed, "m/s", "The speed that each particle makes for.", .initial = {5}, .max = 1e6),
    MOTE_FIELD(NUMBER, homing, acceleration, "m/s²", "How quickly it reaches that speed.", .initial = {20}, .max = 1e6),
    MOTE_FIELD(RANDOM, homing, turn, "°/s", "The fastest that each particle turns.", .initial = {360}, .min = 1,
               .max = 1e4),
    MOTE_FIELD(NUMBER, homing, radius, "m", "It slows for a turn only when it would miss by more than this.",
               .initial = {0.1f}, .max = MOTE_MAX_METERS),
    MOTE_FIELD(NUMBER, homing, arrive, "m", "Within this distance it brakes, to rest on the target. 0 flies through.",
               .max = MOTE_MAX_METERS),
    MOTE_OPERATOR_FIELDS,
};

/* Of the widest circle that touches the heading and passes within `radius` of a target that is `distance` away, and
 * `aside` from the line of flight. */
MOTE_INLINE floatw widest_turn(floatw distance, floatw aside, float radius) {
    floatw needed = (distance * distance - radius * radius) / (2 * floatw_at_least(aside - radius, 1e-9f));
    return floatw_select(aside > radius, needed, floatw_splat(1e20f));
}

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    const homing *pursuit = binding->parameters;
    const float scale = binding->frame.scale, radius = mote_min(pursuit->radius * scale, MOTE_STATE_LIMIT);
    const vec3w target = bound_center(binding, pursuit->target), up = vec3w_splat((mote_vec3){0, 1, 0});
    for (uint32_t i = 0; i < step->vectors; i++) {
        uintw id = chunk_id(&step->chunk, i);
        floatw seconds = step_seconds(step, i);
        vec3w offset = vec3w_sub(target, step_position(step, i)), velocity = step_velocity(step, i);
        vec3w heading = vec3w_normalize(velocity, vec3w_normalize(offset, up));
        vec3w toward = vec3w_normalize(offset, heading);
        floatw distance = vec3w_length(offset), speed = vec3w_length(velocity), ahead = vec3w_dot(heading, toward);

        /* With the target straight behind, each particle picks its own way round. */
        vec3w side = vec3w_flatten(toward, heading);
        intw is_in_line = vec3w_dot(side, side) < 1e-10f;
        if (mask_any(is_in_line & (ahead < 0)))
            side = vec3w_select(is_in_line & (ahead < 0),
                                vec3w_cross(heading, vec3w_random_direction(id, binding->key, STREAM_SIDE)), side);
        side = vec3w_normalize(side, heading);
        floatw rate = floatw_at_least(floatw_draw(pursuit->turn, id, binding->key, STREAM_TURN), 1) * (1.0f / 360);
        floatw turns = floatw_min(rate * seconds, floatw_splat(0.5f)), cosine = floatw_cos_turns(turns);
        vec3w turned = vec3w_along(vec3w_scale(heading, cosine), side, floatw_sin_turns(turns));
        heading = vec3w_select(ahead >= cosine, toward, vec3w_normalize(turned, toward));

        floatw wanted = floatw_at_least(floatw_draw(pursuit->speed, id, binding->key, STREAM_SPEED), 0) * scale;
        floatw change = seconds * (pursuit->acceleration * scale);
        speed += floatw_min(floatw_max(wanted - speed, -change), change);
        floatw aside =
            floatw_select(vec3w_dot(heading, toward) < 0, distance, vec3w_length(vec3w_cross(heading, offset)));
        speed = floatw_min(speed, rate * MOTE_TAU * widest_turn(distance, aside, radius));
        /* Even braking makes speed go as the root of the distance left, and the last step stops on the target. */
        if (pursuit->arrive > 0) {
            floatw left = distance / mote_max(pursuit->arrive * scale, 1e-9f);
            floatw most = floatw_min(wanted * floatw_sqrt(left), distance * MOTE_TICK_RATE);
            speed = floatw_min(speed, floatw_select(left < 1, most, distance * MOTE_TICK_RATE));
        }
        chunk_set_vector(&step->chunk, MOTE_VX, i, vec3w_clamp(vec3w_scale(heading, speed), MOTE_STATE_LIMIT));
    }
}

MOTE_OPERATOR(homing) = {MOTE_TYPE("seek", homing, fields, "Steers particles to a target, with a limit on turning."),
                         MOTE_PHASE_STEER, .cost = 12, .apply = apply};
