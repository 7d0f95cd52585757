/* Builds constraints from the bonds that hold, and lets them yield and break.
 *
 * The constraint graph is coloured by a fixed rule, not by a search: a constraint's colour depends only on its kind
 * and its site in the lattice. A viewer that builds them afresh from a key frame therefore solves in the server's
 * order. */
#include "engine/bodies/bodies.h"

enum { FIRST_SHEAR = 3, FIRST_BEND = 9 };

/* An island ends as soon after this many points as it can. */
#define ISLAND_POINTS 4096

typedef struct {
    uint32_t point[3];
} constraint;

/* Stretch and shear take two colours, by the parity of their first axis, and bending three. Stretch is solved last. */
static uint32_t color_of(uint32_t which, uint32_t along) {
    return which >= FIRST_BEND ? (which - FIRST_BEND) * 3 + along % 3 : 9 + (FIRST_BEND - 1 - which) * 2 + along % 2;
}

static mote_vec3 span_of(mote_constraint_kind kind, mote_vec3 a, mote_vec3 b, mote_vec3 c) {
    return kind == MOTE_BENDING ? mote_sub(mote_sub(c, b), mote_sub(b, a)) : mote_sub(b, a);
}

static float length_at_birth(const mote_bodies *bodies, mote_constraint_kind kind, constraint ends) {
    const mote_point *points = bodies->points;
    return mote_length(
        span_of(kind, points[ends.point[0]].home, points[ends.point[1]].home, points[ends.point[2]].home));
}

static inline void add_constraint(const mote_bodies *bodies, mote_island *island, bool counting, uint32_t owner,
                                  uint32_t which, uint32_t axis, constraint ends) {
    MOTE_ASSERT(ends.point[0] < island->end && ends.point[1] < island->end && ends.point[2] < island->end);
    mote_graph_color *color = &island->colors[color_of(which, mote_site_along(bodies->site[owner], axis))];
    uint32_t at = color->count++;
    color->which = which;
    color->kind = which < FIRST_SHEAR ? MOTE_STRETCH : which < FIRST_BEND ? MOTE_SHEAR : MOTE_BENDING;
    if (counting)
        return;
    mote_constraint_batch *batch = &color->batches[at / MOTE_BATCH_SIZE];
    for (int end = 0; end < 3; end++)
        batch->offset[end][at % MOTE_BATCH_SIZE] = ends.point[end] * MOTE_POINT_BYTES;
    batch->rest[at % MOTE_BATCH_SIZE] = length_at_birth(bodies, color->kind, ends) + bodies->points[owner].set[which];
}

/* A stretch or shear constraint keeps its owner in the place of a third point. */
static void add_constraints(const mote_bodies *bodies, mote_island *island, bool counting) {
    uint32_t(*next)[3] = bodies->next;
    for (uint32_t i = island->first; i < island->end; i++)
        for (uint32_t axis = 0; axis < 3; axis++) {
            uint32_t other = (axis + 1) % 3, ahead = next[i][axis], beside = next[i][other];
            if (ahead == MOTE_UNBONDED)
                continue;
            add_constraint(bodies, island, counting, i, axis, axis, (constraint){{i, ahead, i}});
            if (next[ahead][axis] != MOTE_UNBONDED)
                add_constraint(bodies, island, counting, i, FIRST_BEND + axis, axis,
                               (constraint){{i, ahead, next[ahead][axis]}});
            if (beside == MOTE_UNBONDED || next[ahead][other] == MOTE_UNBONDED || next[beside][axis] == MOTE_UNBONDED)
                continue;
            add_constraint(bodies, island, counting, i, FIRST_SHEAR + 2 * axis, axis,
                           (constraint){{i, next[ahead][other], i}});
            add_constraint(bodies, island, counting, i, FIRST_SHEAR + 2 * axis + 1, axis,
                           (constraint){{ahead, beside, i}});
        }
}

static uint32_t batches_in(const mote_graph_color *color) {
    return (color->count + MOTE_BATCH_SIZE - 1) / MOTE_BATCH_SIZE;
}

static bool form_islands(mote_bodies *bodies) {
    bodies->island_count = 0;
    for (uint32_t first = 0, end = 1, furthest = 0; end <= bodies->count; end++) {
        for (uint32_t axis = 0; axis < 3; axis++) {
            uint32_t far = bodies->next[end - 1][axis];
            furthest = far != MOTE_UNBONDED && far > furthest ? far : furthest;
        }
        if (end < bodies->count && (furthest >= end || end - first < ISLAND_POINTS || end % MOTE_BATCH_SIZE))
            continue;
        if (!mote_reserve(&bodies->islands, &bodies->island_capacity, bodies->island_count + 1, sizeof(mote_island)))
            return false;
        bodies->islands[bodies->island_count++] = (mote_island){.first = first, .end = end};
        first = end;
    }
    return true;
}

bool mote_bodies_build_constraints(mote_bodies *bodies) {
    if (bodies->has_constraints)
        return true;
    mote_topology topology = mote_bodies_topology(bodies);
    mote_follow_bonds(&topology, bodies->next);
    if (!form_islands(bodies))
        return false;
    size_t batches = MOTE_BATCHES_AHEAD + 1;
    for (uint32_t g = 0; g < bodies->island_count; g++) {
        add_constraints(bodies, &bodies->islands[g], true);
        for (uint32_t s = 0; s < MOTE_GRAPH_COLORS; s++)
            batches += batches_in(&bodies->islands[g].colors[s]);
    }
    if (!mote_reserve(&bodies->batches, &bodies->batch_capacity, batches, sizeof(mote_constraint_batch)))
        return false;
    mote_constraint_batch spare = {0}, *unused = bodies->batches;
    for (uint32_t i = 0; i < 3 * MOTE_BATCH_SIZE; i++)
        spare.offset[i / MOTE_BATCH_SIZE][i % MOTE_BATCH_SIZE] = bodies->count * MOTE_POINT_BYTES;
    for (uint32_t g = 0; g < bodies->island_count; g++) {
        mote_island *island = &bodies->islands[g];
        for (mote_graph_color *color = island->colors; color < island->colors + MOTE_GRAPH_COLORS; color++) {
            color->batches = unused;
            unused += batches_in(color);
            if (color->count)
                unused[-1] = spare;
            color->count = 0;
        }
        add_constraints(bodies, island, false);
    }
    MOTE_ASSERT(unused + MOTE_BATCHES_AHEAD < bodies->batches + batches);
    return bodies->has_constraints = true;
}

/* Moves each rest length just far enough that the constraint is within its elastic range. */
static void yield(mote_bodies *bodies, const mote_graph_color *color, const mote_binding *binding,
                  const mote_chunk *particles) {
    const mote_body *body = binding->parameters;
    /* Two bonds at an angle have a span of twice the sine of half of it, times their length. */
    float kink = color->kind == MOTE_BENDING ? 2 * (float)mote_sin_turns(body->bend_yield / 720.0) : 0;
    for (uint32_t t = 0; t < color->count; t++) {
        mote_constraint_batch *batch = &color->batches[t / MOTE_BATCH_SIZE];
        uint32_t lane = t % MOTE_BATCH_SIZE;
        constraint ends;
        for (int end = 0; end < 3; end++)
            ends.point[end] = batch->offset[end][lane] / MOTE_POINT_BYTES;
        mote_vec3 a = mote_vector_in(particles, MOTE_X, ends.point[0]),
                  b = mote_vector_in(particles, MOTE_X, ends.point[1]);
        float length = mote_length(span_of(color->kind, a, b, mote_vector_in(particles, MOTE_X, ends.point[2])));
        float range = color->kind == MOTE_BENDING ? kink * mote_length(mote_sub(b, a)) / binding->frame.scale
                                                  : body->yield * batch->rest[lane];
        length /= binding->frame.scale;
        float rest = mote_clamp(batch->rest[lane], length - range, length + range);
        if (rest == batch->rest[lane])
            continue;
        float at_birth = length_at_birth(bodies, color->kind, ends);
        float *given = &bodies->points[ends.point[color->kind == MOTE_BENDING ? 0 : 2]].set[color->which];
        *given = rest - at_birth;
        batch->rest[lane] = at_birth + *given;
    }
}

/* The pull that the solver summed is momentum passed along the bond, so it is the true load however far it stretched.
 */
static void break_overloaded(mote_bodies *bodies, const mote_graph_color *color, const mote_binding *binding,
                             const mote_chunk *particles) {
    const mote_body *body = binding->parameters;
    float newtons = MOTE_TICK_RATE * MOTE_TICK_RATE * (float)body->substeps / binding->frame.scale;
    for (uint32_t t = 0; t < color->count; t++) {
        const mote_constraint_batch *batch = &color->batches[t / MOTE_BATCH_SIZE];
        float load = batch->pull[t % MOTE_BATCH_SIZE] * newtons;
        if (load <= body->strength.mean - body->strength.var)
            continue;
        uint32_t owner = batch->offset[0][t % MOTE_BATCH_SIZE] / MOTE_POINT_BYTES;
        float luck = 2 * mote_unit_random(binding->key + color->which, particles->channel[MOTE_ID][owner].bits) - 1;
        if (load > mote_max(body->strength.mean + body->strength.var * luck, 0)) {
            bodies->site[owner] &= ~MOTE_BOND(color->which);
            bodies->has_constraints = false;
        }
    }
}

void mote_bodies_deform(mote_bodies *bodies, const mote_island *island, const mote_binding *binding,
                        const mote_chunk *particles) {
    const mote_body *body = binding->parameters;
    for (const mote_graph_color *color = island->colors; color < island->colors + MOTE_GRAPH_COLORS; color++) {
        if (mote_is_set(color->kind == MOTE_BENDING ? body->bend_yield : body->yield))
            yield(bodies, color, binding, particles);
        if (color->kind == MOTE_STRETCH && mote_is_set(body->strength.mean))
            break_overloaded(bodies, color, binding, particles);
    }
}
