#include "engine/wide/ties.h"

#define SHORTEST 1e-9f

/* A tie's gather, root, division and scatter are one long chain. Taken a stage at a time over a run, they overlap. */
#define RUN (64 / MOTE_LANES)

/* One vector of ties, and their points. Only a bend has `c`. */
typedef struct {
    mote_ties *batch;
    uint32_t lane;
    record4w a, b, c;
    vec3w span;
    floatw weight; /* the inverse mass that the span feels */
} ends;

#define COLUMN(tie, member) (*(floatw *)((tie)->batch->member + (tie)->lane))
#define POINTS(tie, end) ((tie)->batch->offset[end] + (tie)->lane)

MOTE_INLINE void fetch(ends *tie, const mote_record4 *all, bool bends) {
    record4w a = gather_records(all, POINTS(tie, 0)), b = gather_records(all, POINTS(tie, 1));
    record4w c = bends ? gather_records(all, POINTS(tie, 2)) : b;
    tie->a = a;
    tie->b = b;
    if (bends)
        tie->c = c;
    vec3w first = vec3w_sub(b.vector, a.vector);
    tie->span = bends ? vec3w_sub(vec3w_sub(c.vector, b.vector), first) : first;
    tie->weight = bends ? a.extra + 4 * b.extra + c.extra : a.extra + b.extra;
}

/* Fetches up to RUN vectors, from tie number `first` on, and returns the end of them. */
MOTE_INLINE ends *fetch_run(ends *run, const mote_tie_set *set, uint32_t first, const mote_record4 *all, bool bends) {
    uint32_t end = set->count - first < RUN * MOTE_LANES ? set->count : first + RUN * MOTE_LANES;
    for (uint32_t t = first; t < end; t += MOTE_LANES, run++) {
        run->batch = &set->batches[t / MOTE_TIE_BATCH];
        run->lane = t % MOTE_TIE_BATCH;
        /* A large body's ties come from beyond the nearest caches in every pass. */
        const char *ahead = (const char *)run->batch + MOTE_TIES_AHEAD * sizeof(mote_ties);
#pragma GCC unroll 4
        for (size_t line = 0; line < sizeof(mote_ties); line += 64)
            __builtin_prefetch(ahead + line);
        fetch(run, all, bends);
    }
    return run;
}

/* Each tie's `span` is now an impulse. It draws the points together. */
MOTE_INLINE void draw_in(mote_record4 *all, const ends *tie, const ends *end, bool bends) {
    for (; tie < end; tie++) {
        const uint32_t *at[] = {POINTS(tie, 0), POINTS(tie, 1), POINTS(tie, 2)};
        vec3w impulse = tie->span;
        floatw a = tie->a.extra, b = tie->b.extra;
        scatter_records(all, at[0], vec3w_along(tie->a.vector, impulse, bends ? -a : a), a);
        scatter_records(all, at[1], vec3w_along(tie->b.vector, impulse, bends ? 2 * b : -b), b);
        if (bends)
            scatter_records(all, at[2], vec3w_along(tie->c.vector, impulse, -tie->c.extra), tie->c.extra);
    }
}

MOTE_INLINE vec3w opening_span(const ends *tie) {
    return (vec3w){COLUMN(tie, span[0]), COLUMN(tie, span[1]), COLUMN(tie, span[2])};
}

MOTE_INLINE void open_run(const mote_tie_set *set, uint32_t first, const mote_record4 *place, mote_record4 *velocity,
                          float damping, bool bends) {
    ends run[RUN], *end = fetch_run(run, set, first, velocity, bends);
    for (ends *tie = run; tie < end; tie++) {
        ends now;
        now.batch = tie->batch;
        now.lane = tie->lane;
        fetch(&now, place, bends);
        COLUMN(tie, span[0]) = now.span.x;
        COLUMN(tie, span[1]) = now.span.y;
        COLUMN(tie, span[2]) = now.span.z;
        COLUMN(tie, pull) = floatw_splat(0);
    }
    /* Only what changes the span's length is damped, so a body spins and swings freely. */
    for (ends *tie = run; tie < end; tie++) {
        vec3w span = opening_span(tie);
        floatw inertia =
            floatw_at_least(vec3w_dot(span, span), SHORTEST * SHORTEST) * floatw_at_least(tie->weight, 1e-12f);
        tie->span = vec3w_scale(span, damping * vec3w_dot(tie->span, span) / inertia);
    }
    draw_in(velocity, run, end, bends);
}

MOTE_INLINE void solve_run(const mote_tie_set *set, uint32_t first, mote_record4 *moved, float compliance, float scale,
                           bool bends) {
    ends run[RUN], *end = fetch_run(run, set, first, moved, bends);
    for (ends *tie = run; tie < end; tie++) {
        vec3w span = vec3w_add(tie->span, opening_span(tie));
        floatw length = floatw_at_least(vec3w_length(span), SHORTEST);
        floatw share = (length - COLUMN(tie, rest) * scale) / (length * (tie->weight + compliance));
        if (set->kind == MOTE_TIE_BOND)
            COLUMN(tie, pull) += share * length;
        tie->span = vec3w_scale(span, share);
    }
    draw_in(moved, run, end, bends);
}

void MOTE_WIDE(mote_open_ties)(const mote_tie_set *set, const mote_record4 *place, mote_record4 *velocity,
                               float damping) {
    for (uint32_t first = 0; first < set->count; first += RUN * MOTE_LANES)
        open_run(set, first, place, velocity, damping, set->kind == MOTE_TIE_BEND);
}

void MOTE_WIDE(mote_solve_ties)(const mote_tie_set *set, mote_record4 *moved, float compliance, float scale) {
    for (uint32_t first = 0; first < set->count; first += RUN * MOTE_LANES)
        if (set->kind == MOTE_TIE_BEND)
            solve_run(set, first, moved, compliance, scale, true);
        else
            solve_run(set, first, moved, compliance, scale, false);
}
