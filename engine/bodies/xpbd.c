#include "engine/bodies/xpbd.h"

#define SHORTEST 1e-9f

/* A constraint's gather, root, division and scatter are one long chain. Taken a stage at a time over a run, they
 * overlap. */
#define RUN (64 / MOTE_LANES)

/* One vector of constraints, and their points. Only a bend has `c`. */
typedef struct {
    mote_constraint_batch *batch;
    uint32_t lane;
    record4w a, b, c;
    vec3w span;
    floatw weight; /* the inverse mass that the span feels */
} ends;

#define COLUMN(constraint, member) (*(floatw *)((constraint)->batch->member + (constraint)->lane))
#define POINTS(constraint, end) ((constraint)->batch->offset[end] + (constraint)->lane)

MOTE_INLINE void fetch(ends *constraint, const mote_record4 *all, bool bends) {
    record4w a = gather_records(all, POINTS(constraint, 0)), b = gather_records(all, POINTS(constraint, 1));
    record4w c = bends ? gather_records(all, POINTS(constraint, 2)) : b;
    constraint->a = a;
    constraint->b = b;
    if (bends)
        constraint->c = c;
    vec3w first = vec3w_sub(b.vector, a.vector);
    constraint->span = bends ? vec3w_sub(vec3w_sub(c.vector, b.vector), first) : first;
    constraint->weight = bends ? a.extra + 4 * b.extra + c.extra : a.extra + b.extra;
}

/* Fetches up to RUN vectors, from constraint number `first` on, and returns the end of them. */
MOTE_INLINE ends *fetch_run(ends *run, const mote_graph_color *color, uint32_t first, const mote_record4 *all,
                            bool bends) {
    uint32_t end = color->count - first < RUN * MOTE_LANES ? color->count : first + RUN * MOTE_LANES;
    for (uint32_t t = first; t < end; t += MOTE_LANES, run++) {
        run->batch = &color->batches[t / MOTE_BATCH_SIZE];
        run->lane = t % MOTE_BATCH_SIZE;
        /* A large body's constraints come from beyond the nearest caches in every pass. */
        const char *ahead = (const char *)run->batch + MOTE_BATCHES_AHEAD * sizeof(mote_constraint_batch);
#pragma GCC unroll 4
        for (size_t line = 0; line < sizeof(mote_constraint_batch); line += 64)
            __builtin_prefetch(ahead + line);
        fetch(run, all, bends);
    }
    return run;
}

/* Each constraint's `span` is now an impulse. It draws the points together. */
MOTE_INLINE void apply_impulses(mote_record4 *all, const ends *constraint, const ends *end, bool bends) {
    for (; constraint < end; constraint++) {
        const uint32_t *at[] = {POINTS(constraint, 0), POINTS(constraint, 1), POINTS(constraint, 2)};
        vec3w impulse = constraint->span;
        floatw a = constraint->a.extra, b = constraint->b.extra;
        scatter_records(all, at[0], vec3w_along(constraint->a.vector, impulse, bends ? -a : a), a);
        scatter_records(all, at[1], vec3w_along(constraint->b.vector, impulse, bends ? 2 * b : -b), b);
        if (bends)
            scatter_records(all, at[2], vec3w_along(constraint->c.vector, impulse, -constraint->c.extra),
                            constraint->c.extra);
    }
}

MOTE_INLINE vec3w initial_span(const ends *constraint) {
    return (vec3w){COLUMN(constraint, span[0]), COLUMN(constraint, span[1]), COLUMN(constraint, span[2])};
}

MOTE_INLINE void begin_run(const mote_graph_color *color, uint32_t first, const mote_record4 *place,
                           mote_record4 *velocity, float damping, bool bends) {
    ends run[RUN], *end = fetch_run(run, color, first, velocity, bends);
    for (ends *constraint = run; constraint < end; constraint++) {
        ends now;
        now.batch = constraint->batch;
        now.lane = constraint->lane;
        fetch(&now, place, bends);
        COLUMN(constraint, span[0]) = now.span.x;
        COLUMN(constraint, span[1]) = now.span.y;
        COLUMN(constraint, span[2]) = now.span.z;
        COLUMN(constraint, pull) = floatw_splat(0);
    }
    /* Only what changes the span's length is damped, so a body spins and swings freely. */
    for (ends *constraint = run; constraint < end; constraint++) {
        vec3w span = initial_span(constraint);
        floatw inertia =
            floatw_at_least(vec3w_dot(span, span), SHORTEST * SHORTEST) * floatw_at_least(constraint->weight, 1e-12f);
        constraint->span = vec3w_scale(span, damping * vec3w_dot(constraint->span, span) / inertia);
    }
    apply_impulses(velocity, run, end, bends);
}

MOTE_INLINE void solve_run(const mote_graph_color *color, uint32_t first, mote_record4 *moved, float compliance,
                           float scale, bool bends) {
    ends run[RUN], *end = fetch_run(run, color, first, moved, bends);
    for (ends *constraint = run; constraint < end; constraint++) {
        vec3w span = vec3w_add(constraint->span, initial_span(constraint));
        floatw length = floatw_at_least(vec3w_length(span), SHORTEST);
        floatw share = (length - COLUMN(constraint, rest) * scale) / (length * (constraint->weight + compliance));
        if (color->kind == MOTE_STRETCH)
            COLUMN(constraint, pull) += share * length;
        constraint->span = vec3w_scale(span, share);
    }
    apply_impulses(moved, run, end, bends);
}

void MOTE_WIDE(mote_begin_constraints)(const mote_graph_color *color, const mote_record4 *place, mote_record4 *velocity,
                                       float damping) {
    for (uint32_t first = 0; first < color->count; first += RUN * MOTE_LANES)
        begin_run(color, first, place, velocity, damping, color->kind == MOTE_BENDING);
}

void MOTE_WIDE(mote_solve_constraints)(const mote_graph_color *color, mote_record4 *moved, float compliance,
                                       float scale) {
    for (uint32_t first = 0; first < color->count; first += RUN * MOTE_LANES)
        if (color->kind == MOTE_BENDING)
            solve_run(color, first, moved, compliance, scale, true);
        else
            solve_run(color, first, moved, compliance, scale, false);
}
