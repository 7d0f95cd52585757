/* The solver of ropes, cloth and soft solids: extended position-based dynamics (XPBD) with small substeps.
 *
 * A tick begins by gathering the forces, and by giving pinned and stuck points an inverse mass of 0 and the velocity
 * that takes them to their place. Each island then takes all its substeps. A substep predicts positions by Verlet
 * integration, makes one Gauss-Seidel pass over the constraints, colour by colour (xpbd.c), and sweeps the move
 * against the colliders. Velocities are the last substep's move. Finally, overstretched constraints yield and
 * overloaded bonds break. */
#include "engine/bodies/xpbd.h"
#include "engine/collision/drift.h"

typedef int32_t record_mask __attribute__((vector_size(16)));

typedef struct {
    const mote_step_plan *plan;
    const mote_body *body;
    mote_solver_buffers *buffers;
    mote_bodies *bodies;
    uint32_t count;
    float substep;
    const mote_island *island;
    float longest_bond; /* known once `swept` */
    uint32_t first;     /* Every array below starts at this particle, and has `count` of them. */
    float *position[3], *velocity[3];
    /* `before` is first the velocity, then `moved` a substep ago. `push` is what forces add to a substep's move, and
     * the share of the last move that drag leaves. */
    mote_record4 *place, *moved, *before, *push;
    float *from[3], *to[3];
    bool swept;             /* `to` holds where the last substep ended */
    mote_record4 low, high; /* a box round all the places that this tick has seen */
} body_step;

static bool lay_out(body_step *t) {
    size_t length = ((size_t)t->count + 8) / 8 * 8 + 16;
    mote_bodies *bodies = t->bodies;
    if (!mote_reserve(&bodies->scratch, &bodies->scratch_capacity, (4 * 4 + 6) * length, sizeof(float)))
        return false;
    t->place = (mote_record4 *)bodies->scratch;
    t->moved = t->place + length;
    t->before = t->moved + length;
    t->push = t->before + length;
    t->place[t->count] = t->moved[t->count] = t->before[t->count] = (mote_record4){0};
    for (size_t axis = 0; axis < 3; axis++) {
        t->position[axis] = &t->buffers->particles.channel[MOTE_X + axis]->number;
        t->velocity[axis] = &t->buffers->particles.channel[MOTE_VX + axis]->number;
        t->from[axis] = (float *)(t->push + length) + axis * length;
        t->to[axis] = t->from[axis] + 3 * length;
        mote_zero(t->from[axis] + t->count, 8 * sizeof(float));
        mote_zero(t->to[axis] + t->count, 8 * sizeof(float));
    }
    return true;
}

MOTE_INLINE mote_vec3 vector_at(float *const arrays[3], uint32_t i) {
    return (mote_vec3){arrays[0][i], arrays[1][i], arrays[2][i]};
}

MOTE_INLINE void set_vector(float *const arrays[3], uint32_t i, mote_vec3 value) {
    arrays[0][i] = value.x;
    arrays[1][i] = value.y;
    arrays[2][i] = value.z;
}

MOTE_INLINE mote_record4 record_of(mote_vec3 a, float last) {
    return (mote_record4){a.x, a.y, a.z, last};
}

MOTE_INLINE mote_vec3 vector_of(mote_record4 a) {
    return (mote_vec3){a[0], a[1], a[2]};
}

MOTE_INLINE float channel_at(const body_step *t, mote_channel channel, uint32_t i) {
    const mote_chunk *particles = &t->buffers->particles;
    return (particles->channel[channel] ? particles->channel[channel][i] : particles->uniform[channel]).number;
}

static float left_after(const body_step *t, uint32_t substeps) {
    return (float)(t->body->substeps - substeps) / (float)t->body->substeps;
}

static void sweep(const body_step *t, uint32_t substep) {
    mote_moves moves = {t->count,
                        left_after(t, substep),
                        left_after(t, substep + 1),
                        {t->from[0], t->from[1], t->from[2]},
                        {t->to[0], t->to[1], t->to[2]},
                        &t->buffers->particles.channel[MOTE_ID][t->first].bits,
                        t->buffers->touched + t->first,
                        {t->position[0], t->position[1], t->position[2]}};
    MOTE_WIDE(mote_confine)(t->plan, &moves);
}

/* Air pushes on a sheet along its normal, by the square of their relative speed. */
static void add_air_pressure(const body_step *t) {
    const uint32_t(*next)[3] = (const uint32_t(*)[3])t->bodies->next;
    mote_record4 *normal = t->push;
    mote_zero(normal, (t->count + MOTE_WIDEST_VECTOR) * sizeof *normal);
    for (uint32_t i = 0; i < t->count; i++) {
        uint32_t right = next[i][0], up = next[i][1];
        if (right == MOTE_UNBONDED || up == MOTE_UNBONDED || next[right][1] == MOTE_UNBONDED)
            continue;
        uint32_t far = next[right][1];
        mote_vec3 rising = vector_of(t->place[far] - t->place[i]);
        mote_record4 face = record_of(mote_cross(rising, vector_of(t->place[up] - t->place[right])), 0);
        normal[i] += face;
        normal[right] += face;
        normal[up] += face;
        normal[far] += face;
    }
    const mote_chunk *particles = &t->buffers->particles;
    floatw **acceleration = (floatw **)t->buffers->acceleration, **wind = (floatw **)t->buffers->wind;
    const uint32_t in_order[] = {0, 16, 32, 48, 64, 80, 96, 112};
    float sail = t->body->sail / t->plan->solver.frame.scale;
    for (uint32_t i = 0; i < vectors_for(t->count); i++) {
        vec3w across = gather_records(normal + (size_t)i * MOTE_LANES, in_order).vector;
        across = vec3w_scale(across, 1 / floatw_at_least(vec3w_length(across), 1e-18f));
        vec3w air = vec3w_sub((vec3w){wind[0][i], wind[1][i], wind[2][i]}, chunk_vector(particles, MOTE_VX, i));
        floatw rate = sail * vec3w_length(air) * chunk_read(particles, MOTE_WIND_RESPONSE, i) *
                      chunk_read(particles, MOTE_INVERSE_MASS, i);
        /* However light it is, a tick can do no more than bring it to the air's speed. */
        vec3w push = vec3w_scale(across, vec3w_dot(air, across) * (rate / (1 + rate * MOTE_TICK_SECONDS)));
        acceleration[0][i] += push.x;
        acceleration[1][i] += push.y;
        acceleration[2][i] += push.z;
    }
}

static void hold(const body_step *t, uint32_t i, mote_vec3 place) {
    mote_vec3 way = mote_sub(place, vector_of(t->place[i]));
    way = (mote_vec3){mote_clamp(way.x, -MOTE_STATE_LIMIT, MOTE_STATE_LIMIT),
                      mote_clamp(way.y, -MOTE_STATE_LIMIT, MOTE_STATE_LIMIT),
                      mote_clamp(way.z, -MOTE_STATE_LIMIT, MOTE_STATE_LIMIT)};
    t->before[i] = record_of(mote_scale(way, MOTE_TICK_RATE), 0);
    t->push[i] = (mote_record4){0, 0, 0, 1};
}

static void hold_by_pin(void *context, const mote_pin *pin, uint32_t i, mote_vec3 place) {
    const body_step *t = context;
    hold(t, i, pin->still ? vector_of(t->place[i]) : place);
}

static void hold_stuck_points(const body_step *t) {
    const mote_chunk *particles = &t->buffers->particles;
    for (uint32_t i = 0; particles->channel[MOTE_STUCK] && i < vectors_for(t->count); i++) {
        uintw stuck = chunk_bits(particles, MOTE_STUCK, i);
        vec3w place = chunk_vector(particles, MOTE_X, i);
        place = vec3w_add(place, drift_of_stuck(t->plan, stuck, place));
        for (uint32_t lane = 0; lane < MOTE_LANES && i * MOTE_LANES + lane < t->count; lane++)
            if (stuck[lane])
                hold(t, i * MOTE_LANES + lane, (mote_vec3){place.x[lane], place.y[lane], place.z[lane]});
    }
}

static float stiffness_of(const mote_body *body, const mote_graph_color *color) {
    return color->kind == MOTE_BENDING ? body->bending
                                       : body->stiffness * (color->kind == MOTE_STRETCH ? 1 : body->shear);
}

static bool is_solved(const mote_body *body, const mote_graph_color *color) {
    return color->count && stiffness_of(body, color) > 1e-9f;
}

static mote_record4 pick(record_mask mask, mote_record4 yes, mote_record4 no) {
    return (mote_record4)((mask & (record_mask)yes) | (~mask & (record_mask)no));
}

static void widen_box(body_step *t) {
    mote_record4 low = t->low, high = t->high;
    /* In pairs, which halves the chain of comparisons. */
    for (uint32_t i = 0, last = t->count - 1; i <= last / 2; i++) {
        mote_record4 a = t->place[i] + t->moved[i], b = t->place[last - i] + t->moved[last - i];
        mote_record4 least = pick(a < b, a, b), most = pick(a < b, b, a);
        low = pick(least < low, least, low);
        high = pick(most > high, most, high);
    }
    t->low = low;
    t->high = high;
}

static void apply_forces(body_step *t) {
    float h = t->substep;
    for (uint32_t i = 0; i < t->count; i++)
        t->place[i] = record_of(vector_at(t->position, i), 0);
    if (t->body->sail > 0)
        add_air_pressure(t);
    for (uint32_t i = 0; i < t->count; i++) {
        /* Drag slows the constraints' pull as it does the forces, or it would shift where they balance. */
        float keep = 1 / (1 + t->buffers->drag[i] * h);
        t->before[i] = record_of(vector_at(t->velocity, i), channel_at(t, MOTE_INVERSE_MASS, i) * keep);
        t->push[i] = record_of(mote_scale(vector_at(t->buffers->acceleration, i), h * h * keep), keep);
    }
    hold_stuck_points(t);
    mote_visit_pinned(t->plan, t->buffers, hold_by_pin, t);
}

static body_step part_of(const body_step *whole, const mote_island *island) {
    body_step t = *whole;
    t.island = island;
    t.first = island->first;
    t.count = island->end - island->first;
    t.place += t.first;
    t.moved += t.first;
    t.before += t.first;
    t.push += t.first;
    for (size_t axis = 0; axis < 3; axis++) {
        t.position[axis] += t.first;
        t.velocity[axis] += t.first;
        t.from[axis] += t.first;
        t.to[axis] += t.first;
    }
    return t;
}

static void begin(body_step *t) {
    float h = t->substep;
    for (uint32_t i = 0; i < t->count; i++) {
        t->moved[i] = t->before[i] * (mote_record4){0, 0, 0, 1};
        t->before[i] *= (mote_record4){-h, -h, -h, 1};
    }
    t->low = t->high = t->place[0];
    if (t->plan->collider_count)
        widen_box(t);
}

static void coast(const body_step *t) {
    mote_record4 *moved = t->moved, *before = t->before;
    const mote_record4 *push = t->push;
    for (uint32_t i = 0, count = t->count; i < count; i++) {
        mote_record4 now = moved[i], force = (mote_record4)((record_mask)push[i] & (record_mask){-1, -1, -1, 0});
        moved[i] = now + ((now - before[i]) * push[i][3] + force);
        before[i] = now;
    }
}

static void note_ends(const body_step *t, const mote_record4 *moved) {
    float *const to[3] = {t->to[0], t->to[1], t->to[2]};
    const mote_record4 *place = t->place;
    for (uint32_t i = 0, count = t->count; i < count; i++)
        set_vector(to, i, vector_of(place[i] + moved[i]));
}

static bool is_near(const body_step *t, const mote_collider *c) {
    return t->low[0] <= c->high.x && t->low[1] <= c->high.y && t->low[2] <= c->high.z && t->high[0] >= c->low.x &&
           t->high[1] >= c->low.y && t->high[2] >= c->low.z;
}

static bool is_near_collider(const body_step *t) {
    for (uint32_t c = 0; c < t->plan->collider_count; c++)
        if (is_near(t, &t->plan->colliders[c]))
            return true;
    return false;
}

static float longest_bond(const body_step *t) {
    float longest = 0;
    for (const mote_graph_color *color = t->island->colors; color < t->island->colors + MOTE_GRAPH_COLORS; color++)
        for (uint32_t i = 0; color->kind == MOTE_STRETCH && i < color->count; i++)
            longest = mote_max(color->batches[i / MOTE_BATCH_SIZE].rest[i % MOTE_BATCH_SIZE], longest);
    return longest * t->plan->solver.frame.scale;
}

static void hang_on_rails(const body_step *t, uint32_t substep) {
    mote_substep step = {(float(*)[4])(t->place - t->first), (float(*)[4])(t->before - t->first),
                         (float(*)[4])(t->moved - t->first), left_after(t, substep), left_after(t, substep + 1)};
    for (const mote_collider *c = t->plan->colliders; c < t->plan->colliders + t->plan->collider_count; c++)
        if (is_near(t, c))
            mote_hang_on_rail(t->bodies, t->island, c, t->longest_bond, &step);
}

/* Once the box has touched a collider's, every later substep of the tick is swept. */
static void collide(body_step *t, uint32_t substep) {
    if (!t->swept) {
        widen_box(t);
        if (!is_near_collider(t))
            return;
        note_ends(t, t->before);
        t->swept = true;
        t->longest_bond = longest_bond(t);
    }
    hang_on_rails(t, substep);
    for (size_t axis = 0; axis < 3; axis++) {
        float *ended = t->to[axis];
        t->to[axis] = t->from[axis];
        t->from[axis] = ended;
    }
    note_ends(t, t->moved);
    sweep(t, substep);
    for (uint32_t i = 0; i < t->count; i++) {
        if (!t->buffers->touched[t->first + i])
            continue;
        if (t->moved[i][3] > 0)
            t->moved[i] = record_of(vector_at(t->to, i), t->moved[i][3]) - t->place[i];
        else
            set_vector(t->to, i, vector_of(t->place[i] + t->moved[i]));
    }
}

static void finish(const body_step *t) {
    if (!t->swept)
        note_ends(t, t->moved);
    for (size_t axis = 0; axis < 3; axis++)
        mote_copy(t->position[axis], t->to[axis], t->count * sizeof(float));
    for (uint32_t i = 0; i < t->count; i++)
        set_vector(t->velocity, i, vector_of((t->moved[i] - t->before[i]) * (1 / t->substep)));
}

/* Constraints name their points within the whole. */
static void solve_island(const body_step *whole, const mote_island *island) {
    const mote_body *body = whole->body;
    const mote_binding *binding = &whole->plan->solver;
    float damping = (float)(1 - mote_decay(body->damping / (double)MOTE_TICK_RATE));
    for (const mote_graph_color *color = island->colors; color < island->colors + MOTE_GRAPH_COLORS; color++)
        if (is_solved(body, color))
            MOTE_WIDE(mote_begin_constraints)(color, whole->place, whole->before, damping);
    body_step t = part_of(whole, island);
    begin(&t);
    for (uint32_t substep = 0; substep < body->substeps; substep++) {
        mote_solver_yield(t.buffers);
        coast(&t);
        for (const mote_graph_color *color = island->colors; color < island->colors + MOTE_GRAPH_COLORS; color++) {
            float stiffness = stiffness_of(body, color) * t.substep * t.substep;
            if (is_solved(body, color))
                MOTE_WIDE(mote_solve_constraints)(color, whole->moved, 1 / stiffness, binding->frame.scale);
        }
        if (t.plan->collider_count)
            collide(&t, substep);
    }
    finish(&t);
    mote_bodies_deform(t.bodies, island, binding, &t.buffers->particles);
}

bool MOTE_WIDE(mote_solve_bodies)(const mote_binding *binding, const mote_step_plan *plan,
                                  mote_solver_buffers *buffers) {
    const mote_body *body = binding->parameters;
    body_step t = {plan,
                   body,
                   buffers,
                   buffers->state,
                   buffers->particles.count,
                   .substep = MOTE_TICK_SECONDS / (float)body->substeps};
    if (!mote_bodies_grow(t.bodies, t.count) || !mote_bodies_build_constraints(t.bodies) || !lay_out(&t))
        return false;
    MOTE_ASSERT(t.bodies->count == t.count);
    apply_forces(&t);
    for (uint32_t island = 0; island < t.bodies->island_count; island++)
        solve_island(&t, &t.bodies->islands[island]);
    return true;
}
