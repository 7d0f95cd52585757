/* What a jump does to living particles. A jump is a change of place that takes no time: a write with no ease, or a
 * break in a path. Colliders that jump push and carry particles without giving them speed, and particles that act on
 * each other go along whole with what holds them. A change of the system's origin is the same pass, as if everything
 * had jumped. */
#include "engine/world/lift.h"
#include "engine/world/state.h"

/* In the effect's metres. What is carried further than this does not meet the things that stand on the way. */
#define LONGEST_SWEEP 1.0f
/* As a collider's `turn`: 23°, whose chord stays within 2% of the arc. */
#define WIDEST_TURN 0.4f
#define MOST_PARTS 16

typedef struct {
    mote_world *world;
    const mote_effect_state *effect;
    mote_system_state *system;
    bool effect_jumped;
    mote_frame carry; /* the effect's jump, from the system's old space into its new one */
    mote_jump chunk;
} jumping;

static void set_place(mote_word *const *axes, uint32_t i, mote_vec3 place) {
    axes[0][i].number = place.x;
    axes[1][i].number = place.y;
    axes[2][i].number = place.z;
}

/* A system counts as having jumped when enough of it has to show as a streak. */
static void count_jump(mote_system_state *system, uint32_t carried) {
    system->jumps += carried && carried >= system->pool.live / 4;
}

static uint32_t residuals_needed(const jumping *j) {
    mote_particle_pool *pool = &j->system->pool;
    float far = mote_far_distance(j->effect->to.scale);
    uint32_t channels = 0;
    for (uint32_t block = 0; block < pool->block_count; block++) {
        mote_chunk chunk = mote_particles_flush_block(pool, block);
        for (int axis = 0; axis < 3; axis++) {
            bool is_far = pool->uniform[MOTE_RESIDUAL_X + axis].bits != 0;
            for (uint32_t i = 0; i < chunk.count; i++)
                is_far |= __builtin_fabsf(chunk.channel[MOTE_X + axis][i].number + (&j->chunk.shift.x)[axis]) > far;
            channels |= (uint32_t)is_far << (MOTE_RESIDUAL_X + axis);
        }
    }
    return channels;
}

static void shift_axis(jumping *j, const mote_chunk *chunk, int axis) {
    const mote_word *place = chunk->channel[MOTE_X + axis];
    mote_word *residual = chunk->channel[MOTE_RESIDUAL_X + axis], *to = j->chunk.to[axis];
    float shift = (&j->chunk.shift.x)[axis], far = mote_far_distance(j->effect->to.scale);
    mote_copy(to, place, sizeof j->chunk.to[axis]);
    for (uint32_t i = 0; shift != 0 && i < chunk->count; i++) {
        double exact = (double)place[i].number + shift + (residual ? residual[i].number : 0);
        float rest = (float)(exact - (to[i].number = (float)exact));
        if (residual)
            residual[i].number = __builtin_fabsf(place[i].number + shift) <= far ? 0 : rest == 0 ? -0.0f : rest;
    }
}

static bool jump_loose(jumping *j) {
    mote_particle_pool *pool = &j->system->pool;
    const mote_step_plan *plan = &j->system->plan;
    if (mote_dot(j->chunk.shift, j->chunk.shift) > 0 && !mote_particles_store(pool, residuals_needed(j)))
        return false;
    mote_zero(j->chunk.placed, sizeof j->chunk.placed);
    uint32_t carried = 0;
    for (uint32_t block = 0; block < pool->block_count; block++) {
        mote_chunk chunk = mote_particles_flush_block(pool, block);
        for (int axis = 0; axis < 3; axis++)
            shift_axis(j, &chunk, axis);
        if (plan->has_moving_colliders)
            carried += j->world->options.kernels->push(plan, &chunk, &j->chunk);
        for (int axis = 0; axis < 3; axis++)
            mote_copy(chunk.channel[MOTE_X + axis], j->chunk.to[axis], chunk.count * sizeof(mote_word));
    }
    count_jump(j->system, carried);
    return true;
}

/* Gives each point its `end`, from its `to` and the colliders. */
static uint32_t push_points(jumping *j, mote_carried *points) {
    mote_particle_pool *pool = &j->system->pool;
    mote_word *const to[3] = {j->chunk.to[0], j->chunk.to[1], j->chunk.to[2]};
    uint32_t carried = 0;
    for (uint32_t block = 0; block < pool->block_count; block++, points += MOTE_CHUNK_SIZE) {
        mote_chunk chunk = mote_particles_flush_block(pool, block);
        for (uint32_t i = 0; i < MOTE_CHUNK_SIZE; i++) {
            set_place(to, i, i < chunk.count ? points[i].to : (mote_vec3){0});
            j->chunk.placed[i] = i < chunk.count && points[i].is_placed ? -1 : 0;
        }
        carried += j->world->options.kernels->push(&j->system->plan, &chunk, &j->chunk);
        for (uint32_t i = 0; i < chunk.count; i++) {
            points[i].end = (mote_vec3){to[0][i].number, to[1][i].number, to[2][i].number};
            points[i].is_lying = j->chunk.lying[i] && !points[i].is_placed;
        }
    }
    return carried;
}

/* Whether the effect has taken a tank or a floor along, which it would otherwise drive through what they hold. */
static bool takes_colliders(const jumping *j) {
    const mote_step_plan *plan = &j->system->plan;
    for (uint32_t c = 0; c < plan->collider_count; c++)
        if (plan->colliders[c].is_in_effect && plan->colliders[c].moves)
            return true;
    return false;
}

static void read_points(const jumping *j, mote_carried *points) {
    mote_particle_pool *pool = &j->system->pool;
    bool goes_along = j->effect_jumped && (j->system->local || takes_colliders(j));
    for (uint32_t block = 0; block < pool->block_count; block++) {
        mote_chunk chunk = mote_particles_flush_block(pool, block);
        for (uint32_t i = 0; i < chunk.count; i++, points++) {
            mote_vec3 from = mote_vector_in(&chunk, MOTE_X, i);
            *points = (mote_carried){from, .is_placed = goes_along, .turns = goes_along};
            points->to = goes_along ? mote_frame_point(&j->carry, from) : mote_add(from, j->chunk.shift);
        }
    }
}

static void write_points(const jumping *j, const mote_carried *points) {
    mote_particle_pool *pool = &j->system->pool;
    for (uint32_t block = 0; block < pool->block_count; block++) {
        mote_chunk chunk = mote_particles_flush_block(pool, block);
        for (uint32_t i = 0; i < chunk.count; i++, points++) {
            set_place(chunk.channel + MOTE_X, i, points->is_pinned ? points->to : points->end);
            if (points->turns)
                set_place(chunk.channel + MOTE_VX, i,
                          mote_frame_direction(&j->carry, mote_vector_in(&chunk, MOTE_VX, i)));
        }
    }
}

static bool is_any_lying(const mote_carried *points, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (points[i].is_lying)
            return true;
    return false;
}

static bool jump_linked(jumping *j, bool has_bodies) {
    mote_system_state *system = j->system;
    mote_solver_buffers *buffers = &system->buffers;
    uint32_t count = system->pool.live;
    mote_carried *points = mote_allocate(count * sizeof *points);
    bool done = points && (!has_bodies ||
                           (mote_bodies_grow(buffers->state, count) && mote_bodies_build_constraints(buffers->state)));
    if (done) {
        read_points(j, points);
        if (has_bodies)
            mote_carry_by_pins(&system->plan, buffers, j->effect_jumped ? &j->carry : NULL, points);
        uint32_t carried = push_points(j, points);
        bool lifts = is_any_lying(points, count);
        done = !lifts || mote_lift_liquid(&system->plan, points, count);
        if (lifts || (has_bodies && mote_carry_by_pushes(buffers->state, points))) {
            j->chunk.longest_sweep = j->effect_jumped ? j->chunk.longest_sweep : MOTE_ENDLESS;
            carried = push_points(j, points);
        }
        write_points(j, points);
        /* A newborn body is brought to its pins too, and that is no streak. */
        if (j->effect_jumped || system->plan.has_moving_colliders)
            count_jump(system, carried);
    }
    mote_release(points);
    return done;
}

static uint32_t halvings_of_turn(const mote_step_plan *plan) {
    float turn = 0;
    for (uint32_t c = 0; c < plan->collider_count; c++)
        turn = plan->colliders[c].moves ? mote_max(plan->colliders[c].turn, turn) : turn;
    return (turn > WIDEST_TURN) + (turn > 1.95f * WIDEST_TURN) + (turn > 3.6f * WIDEST_TURN);
}

/* Takes the collider only a part of its way, in the old space. Colliders that jump as one rigid group stay one. */
static void cut_short(mote_collider *collider, uint32_t halvings, mote_vec3 shift) {
    mote_collider_pose before = collider->before;
    mote_frame end = collider->pose.frame;
    end.origin = mote_sub(end.origin, shift);
    mote_frame part = mote_frame_compose(&end, &collider->before_inverse);
    for (; halvings; halvings--)
        part = mote_frame_half(&part);
    part = mote_frame_compose(&part, &before.frame);
    before.normal = collider->pose.normal;
    mote_collider_place(collider, &part);
    mote_collider_move_from(collider, &before);
}

/* A sweep takes a turn along its chord, so a wide one is taken in parts, until a narrow one is left. */
static bool take_wide_turns(jumping *j) {
    mote_step_plan *plan = &j->system->plan;
    const mote_vec3 shift = j->chunk.shift;
    j->chunk.shift = (mote_vec3){0};
    for (uint32_t parts = 0, halvings; parts < MOST_PARTS && (halvings = halvings_of_turn(plan)); parts++) {
        for (uint32_t c = 0; c < plan->collider_count; c++)
            if (plan->colliders[c].moves)
                cut_short(&plan->colliders[c], halvings, shift);
        if (!jump_loose(j))
            return false;
        for (uint32_t c = 0; c < plan->collider_count; c++) {
            mote_collider *collider = &plan->colliders[c];
            if (!collider->moves)
                continue;
            mote_collider_pose reached = collider->pose;
            mote_collider_place(collider, &j->system->surroundings.colliders[c].frame);
            mote_collider_move_from(collider, &reached);
        }
    }
    j->chunk.shift = shift;
    return true;
}

static mote_frame carry_between(const mote_frame *before, const mote_frame *now, mote_vec3 old_origin,
                                mote_vec3 new_origin) {
    mote_frame from = *before, to = *now;
    from.origin = mote_sub(from.origin, old_origin);
    to.origin = mote_sub(to.origin, new_origin);
    from = mote_frame_inverse(&from);
    return mote_frame_compose(&to, &from);
}

static bool move_existing(mote_world *world, const mote_effect_state *effect, mote_system_state *system,
                          const mote_surroundings *before) {
    jumping j;
    j.world = world;
    j.effect = effect;
    j.system = system;
    j.effect_jumped = before->effect.scale > 0 && !mote_same_bytes(&before->effect, &effect->to, sizeof effect->to);
    j.carry = j.effect_jumped && !system->local
                  ? carry_between(&before->effect, &effect->to, before->origin, system->surroundings.origin)
                  : mote_frame_identity();
    j.chunk.shift = mote_sub(before->origin, system->surroundings.origin);
    /* When a local space jumps, it is the world's colliders that stay, and nothing stays with them. */
    bool space_jumped = system->local && j.effect_jumped;
    j.chunk.takes_riders = !space_jumped;
    j.chunk.liquid_height = 0;
    j.chunk.longest_sweep = LONGEST_SWEEP * (system->local ? 1 : effect->to.scale);
    if (space_jumped &&
        mote_length(mote_sub(effect->to.origin, before->effect.origin)) > LONGEST_SWEEP * effect->to.scale)
        j.chunk.longest_sweep = -1;
    bool is_pushed = system->plan.has_moving_colliders || mote_dot(j.chunk.shift, j.chunk.shift) > 0;
    if (!system->buffers.state)
        return !is_pushed || (take_wide_turns(&j) && jump_loose(&j));
    if (!mote_solver_pack(&system->buffers, &system->pool, world->options.kernels))
        return false;
    bool has_bodies = mote_body_of(&system->definition->interaction) != NULL;
    system->buffers.effect_frame = mote_effect_frame;
    system->buffers.context = world;
    if (!is_pushed &&
        !(has_bodies && (j.effect_jumped || mote_pins_have_jumped(&system->plan, &system->buffers, &system->pool))))
        return true;
    if (!j.effect_jumped && !take_wide_turns(&j))
        return false;
    if (!space_jumped && mote_dot(system->plan.acceleration, system->plan.acceleration) > 0)
        j.chunk.liquid_height = MOTE_LIQUID_LYING * mote_liquid_spacing(&system->plan);
    return jump_linked(&j, has_bodies);
}

static mote_vec3 origin_for(const mote_effect_state *effect, const mote_system_state *system) {
    if (system->local)
        return (mote_vec3){0};
    const mote_vec3 *center = system->emitter_count ? system->emitters[0].definition->shape.value : NULL;
    return mote_origin_near(center ? mote_frame_point(&effect->to, *center) : effect->to.origin);
}

bool mote_take_jump(mote_world *world, const mote_effect_state *effect, mote_system_state *system, int64_t tick) {
    mote_vec3 origin = origin_for(effect, system);
    if (!mote_same_words(&origin, &system->surroundings.origin, sizeof origin))
        system->plan.scene = NULL;
    if (mote_is_planned(world, effect, system) && !system->buffers.state)
        return true;
    const mote_surroundings before = {system->surroundings.origin, .effect = system->surroundings.effect};
    system->surroundings.origin = origin;
    return mote_update_plan(world, effect, system, tick) &&
           (!system->pool.live || move_existing(world, effect, system, &before));
}
