/* Keeps bodies whole through a jump. Bonds would take a pin's jump as a yank, so each piece is moved with its pins. A
 * piece is a set of points that bonds still join. */
#include "engine/bodies/bodies.h"

/* In the effect's metres. A pin that is no further than this from its point pulls it there as usual. */
#define SLACK 1e-3f
/* The most pinned points of a piece that the rest of it follows. */
#define MOST_GUIDES 32
#define NONE UINT32_MAX

typedef struct {
    mote_particle_pool *pool;
    float slack;
    bool has_jumped;
} checking;

static void check_pin(void *context, const mote_pin *pin, uint32_t i, mote_vec3 place) {
    checking *check = context;
    if (pin->still || check->has_jumped)
        return;
    mote_chunk chunk = mote_particles_flush_block(check->pool, i / MOTE_CHUNK_SIZE);
    check->has_jumped =
        mote_length(mote_sub(place, mote_vector_in(&chunk, MOTE_X, i % MOTE_CHUNK_SIZE))) > check->slack;
}

bool mote_pins_have_jumped(const mote_step_plan *plan, const mote_solver_buffers *buffers, mote_particle_pool *pool) {
    checking check = {pool, SLACK * plan->solver.frame.scale, false};
    mote_visit_pinned(plan, buffers, check_pin, &check);
    return check.has_jumped;
}

static uint32_t piece_of(mote_carried *points, uint32_t i) {
    while (points[i].piece != i)
        i = points[i].piece = points[points[i].piece].piece;
    return i;
}

/* Names each piece by its first point. */
static void find_pieces(const mote_bodies *bodies, mote_carried *points) {
    for (uint32_t i = 0; i < bodies->count; i++)
        points[i].piece = i;
    for (uint32_t i = 0; i < bodies->count; i++)
        for (uint32_t axis = 0; axis < 3; axis++) {
            if (bodies->next[i][axis] == MOTE_UNBONDED)
                continue;
            uint32_t a = piece_of(points, i), b = piece_of(points, bodies->next[i][axis]);
            points[a].piece = points[b].piece = a < b ? a : b;
        }
    for (uint32_t i = 0; i < bodies->count; i++)
        points[i].piece = piece_of(points, i);
}

/* `end` holds a pinned point's place for now. */
static void note_pin(void *context, const mote_pin *pin, uint32_t i, mote_vec3 place) {
    mote_carried *point = (mote_carried *)context + i;
    point->is_pinned = true;
    point->follows_effect = !pin->still && !pin->effect;
    point->end = pin->still ? point->to : place;
}

/* Lists each piece's pinned points from its first point, which also learns whether they all follow the effect. */
static void list_pins(uint32_t count, mote_carried *points) {
    for (uint32_t i = 0; i < count; i++) {
        mote_carried *piece = &points[points[i].piece];
        if (piece == &points[i]) {
            piece->first_pin = NONE;
            piece->all_follow_effect = true;
        }
        if (!points[i].is_pinned)
            continue;
        points[i].next_pin = piece->first_pin;
        piece->first_pin = i;
        piece->all_follow_effect &= points[i].follows_effect;
    }
}

/* Shortens a piece's list of pins to an even sample. */
static void thin_pins(mote_carried *points, uint32_t first) {
    uint32_t count = 0;
    for (uint32_t pin = first; pin != NONE; pin = points[pin].next_pin)
        count++;
    for (uint32_t pin = first; pin != NONE; pin = points[pin].next_pin)
        for (uint32_t skips = (count - 1) / MOST_GUIDES; skips && points[pin].next_pin != NONE; skips--)
            points[pin].next_pin = points[points[pin].next_pin].next_pin;
}

static float bonds_between(uint32_t a, uint32_t b) {
    uint32_t bonds = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t x = mote_site_along(a, axis), y = mote_site_along(b, axis);
        bonds += x > y ? x - y : y - x;
    }
    return (float)bonds;
}

/* The pins' moves, weighted by nearness. Along a rope between two pins that is a straight blend. */
static mote_vec3 blended_move(const mote_bodies *bodies, const mote_carried *points, uint32_t i) {
    mote_vec3 sum = {0};
    float weights = 0;
    for (uint32_t pin = points[points[i].piece].first_pin; pin != NONE; pin = points[pin].next_pin) {
        float weight = 1 / mote_max(bonds_between(bodies->site[i], bodies->site[pin]), 1);
        sum = mote_add(sum, mote_scale(mote_sub(points[pin].end, points[pin].to), weight));
        weights += weight;
    }
    return mote_scale(sum, 1 / weights);
}

void mote_carry_by_pins(const mote_step_plan *plan, const mote_solver_buffers *buffers, const mote_frame *effect_jump,
                        mote_carried *points) {
    const mote_bodies *bodies = buffers->state;
    find_pieces(bodies, points);
    mote_visit_pinned(plan, buffers, note_pin, points);
    list_pins(bodies->count, points);
    for (uint32_t i = 0; i < bodies->count; i++) {
        const mote_carried *piece = &points[points[i].piece];
        if (piece == &points[i])
            thin_pins(points, piece->first_pin);
        if (effect_jump && piece->first_pin != NONE && piece->all_follow_effect) {
            points[i].to = mote_frame_point(effect_jump, points[i].from);
            points[i].is_placed = points[i].turns = true;
        }
    }
    for (uint32_t i = 0; i < bodies->count; i++) {
        if (points[i].is_pinned || points[points[i].piece].first_pin == NONE)
            continue;
        mote_vec3 move = blended_move(bodies, points, i);
        if (mote_length(move) > SLACK * plan->solver.frame.scale) {
            points[i].to = mote_add(points[i].to, move);
            points[i].is_placed = true;
        }
    }
    for (uint32_t i = 0; i < bodies->count; i++)
        if (points[i].is_pinned)
            points[i].to = points[i].end;
}

bool mote_carry_by_pushes(const mote_bodies *bodies, mote_carried *points) {
    bool is_moved = false;
    for (uint32_t i = 0; i < bodies->count; i++) {
        mote_carried *piece = &points[points[i].piece];
        mote_vec3 push = mote_sub(points[i].end, points[i].to);
        if (piece->first_pin == NONE && mote_dot(push, push) > mote_dot(piece->push, piece->push)) {
            piece->push = push;
            is_moved = true;
        }
    }
    for (uint32_t i = 0; i < bodies->count; i++) {
        mote_vec3 push = points[points[i].piece].push;
        points[i].to = mote_add(points[i].to, push);
        points[i].is_placed |= mote_dot(push, push) > 0;
    }
    return is_moved;
}
