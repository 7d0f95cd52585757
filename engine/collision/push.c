/* Moves particles for colliders that have jumped. A jump takes no time, so it gives them no speed. */
#include "engine/collision/contact.h"
#include "engine/collision/drift.h"

/* In metres: a particle this near above a surface lies on it. */
#define LYING 0.005f

static intw meets(const mote_collider *collider, vec3w from, vec3w way, mote_crossing *crossing) {
    vec3w to = vec3w_add(from, way);
    MOTE_WIDE(mote_cross_collider)(collider, &from, &to, crossing);
    return crossing->share <= 1;
}

/* Whether it has walls on all four sides of `local`, as a tank or a basin has. */
static intw surrounds(const mote_collider *collider, vec3w local) {
    mote_vec3 extent = collider->pose.extent;
    intw inside =
        (floatw_abs(local.x) < extent.x) & (floatw_abs(local.y) < extent.y) & (floatw_abs(local.z) < extent.z);
    const mote_vec3 ways[] = {{3 * extent.x, 0, 0}, {-3 * extent.x, 0, 0}, {0, 0, 3 * extent.z}, {0, 0, -3 * extent.z}};
    mote_crossing crossing;
    for (size_t w = 0; w < MOTE_COUNT_OF(ways) && mask_any(inside); w++)
        inside &= meets(collider, local, vec3w_splat(ways[w]), &crossing);
    return inside;
}

/* The particles that go along with a collider: those that it holds, and those that friction keeps on it. A plane that
 * jumps along itself is the same plane, so it takes none. */
static intw riders_of(const mote_step_plan *plan, const mote_collider *collider, vec3w local, uintw id) {
    if (mote_collider_is_endless(collider) || collider->region.parameters)
        return (intw){0};
    intw riders = collider->one_sided ? (intw){0} : surrounds(collider, local);
    if (collider->friction > 0 && mote_dot(plan->acceleration, plan->acceleration) > 0) {
        mote_vec3 down = mote_frame_direction(&collider->before_inverse, mote_normalize(plan->acceleration));
        mote_crossing crossing;
        riders |= meets(collider, local, vec3w_splat(mote_scale(down, LYING)), &crossing);
    }
    return riders & ~passes_through(collider, id);
}

/* Liquid lies a little above its floor, and keeps that height as the floor comes up. Friction takes it any way. */
static intw lift_liquid(const mote_step_plan *plan, const mote_collider *collider, float height, vec3w local,
                        vec3w stays, vec3w *carried) {
    mote_vec3 down = mote_frame_direction(&collider->before_inverse, mote_normalize(plan->acceleration));
    mote_crossing crossing;
    intw lies = meets(collider, local, vec3w_splat(mote_scale(down, height / collider->before.frame.scale)), &crossing);
    if (collider->one_sided)
        lies &= ~crossing.from_behind;
    if (collider->region.parameters)
        lies &= shape_contains(&collider->region, *carried);
    if (collider->friction > 0 && !mote_collider_is_endless(collider) && !collider->region.parameters)
        return lies;
    vec3w normal = frame_direction(&collider->shape.frame, crossing.normal);
    floatw rise = vec3w_dot(vec3w_sub(*carried, stays), normal);
    *carried = vec3w_along(stays, normal, rise);
    return lies & (rise > 0);
}

static intw board(const mote_step_plan *plan, const mote_chunk_step *step, uint32_t i, mote_jump *jump, vec3w *to) {
    intw *lying = (intw *)jump->lying + i;
    *lying = (intw){0};
    uintw stuck = chunk_bits(&step->chunk, MOTE_STUCK, i);
    intw aboard = {0};
    for (uint32_t c = 0; c < plan->collider_count; c++) {
        const mote_collider *collider = &plan->colliders[c];
        if (!collider->moves || !mote_has_jumped(collider, jump->shift))
            continue;
        vec3w local = MOTE_WIDE(mote_carry_local)(collider, &step->from[i]),
              carried = frame_point(&collider->shape.frame, local);
        vec3w lifted = carried;
        intw riders = stuck == collider->pose.id;
        if (mote_collider_is_endless(collider)) {
            vec3w normal = vec3w_splat(mote_frame_direction(&collider->shape.frame, collider->pose.normal));
            carried = vec3w_along(*to, normal, vec3w_dot(vec3w_sub(carried, *to), normal));
        } else if (jump->takes_riders) {
            riders |= riders_of(plan, collider, local, chunk_id(&step->chunk, i)) & (stuck == 0);
        }
        if (jump->liquid_height > 0) {
            intw lies = lift_liquid(plan, collider, jump->liquid_height, local, *to, &lifted) & ~aboard & (stuck == 0) &
                        ~passes_through(collider, chunk_id(&step->chunk, i));
            carried = vec3w_select(lies & ~riders, lifted, carried);
            *lying |= lies & ~riders;
            riders |= lies;
        }
        *to = vec3w_select(riders & ~aboard, carried, *to);
        aboard |= riders;
    }
    return aboard;
}

static void sweep(const mote_step_plan *plan, mote_chunk_step *step, const intw *lanes) {
    mote_step_plan bare = *plan;
    bare.writes = 0;
    for (uint32_t i = 0; i < step->vectors; i++) {
        vec3w way = vec3w_sub(step_position(step, i), step->from[i]);
        step->from_velocity[i] = vec3w_scale(way, floatw_splat(MOTE_TICK_RATE));
        chunk_set_vector(&step->chunk, MOTE_VX, i, step->from_velocity[i]);
        step->from_age[i] = floatw_select(lanes[i], floatw_splat(0), floatw_splat(MOTE_ENDLESS));
    }
    MOTE_WIDE(mote_collide)(&bare, step);
}

uint32_t MOTE_WIDE(mote_push)(const mote_step_plan *plan, const mote_chunk *chunk, mote_jump *jump) {
    floatw velocity[3][MOTE_VECTORS];
    intw swept[MOTE_VECTORS] = {0}, teleported[MOTE_VECTORS] = {0};
    mote_chunk_step step;
    step_open_sweep(&step, chunk->count);
    step.chunk = *chunk;
    step.chunk.channel[MOTE_ENERGY] = NULL;
    for (int axis = 0; axis < 3; axis++) {
        step.chunk.channel[MOTE_X + axis] = jump->to[axis];
        step.chunk.channel[MOTE_VX + axis] = (mote_word *)velocity[axis];
    }
    uint32_t carried = 0;
    bool has_teleported = false;
    for (uint32_t i = 0; i < step.vectors; i++) {
        step.from[i] = chunk_vector(chunk, MOTE_X, i);
        step.ticks[i] = floatw_splat(1);
        vec3w to = step_position(&step, i);
        floatw distance = vec3w_length(vec3w_sub(to, vec3w_add(step.from[i], vec3w_splat(jump->shift))));
        intw alive = chunk_alive(chunk, i), placed = ((const intw *)jump->placed)[i];
        vec3w riding = to;
        intw aboard = board(plan, &step, i, jump, &riding) & ~placed;
        chunk_set_vector(&step.chunk, MOTE_X, i, vec3w_clamp(vec3w_select(aboard, riding, to), MOTE_STATE_LIMIT));
        teleported[i] = alive & placed & (distance > jump->longest_sweep);
        swept[i] = alive & ~teleported[i];
        has_teleported |= mask_any(teleported[i]);
        carried += (uint32_t)__builtin_popcount(mask_bits(alive & (aboard | placed)));
    }
    sweep(plan, &step, swept);
    for (uint32_t c = 0; has_teleported && c < plan->collider_count; c++) {
        mote_step_plan one = *plan;
        one.colliders += c;
        one.collider_count = 1;
        if (mote_collider_is_endless(one.colliders))
            sweep(&one, &step, teleported);
    }
    return carried;
}
