#include "engine/wide/ties.h"

#define SHORTEST 1e-9f

/* The points of one vector of ties. Only a bend has `c`. */
typedef struct {
    record4w a, b, c;
    vec3w span;
    floatw weight; /* the inverse mass that the span feels */
} ends;

MOTE_INLINE ends fetch_ends(const mote_record4 *all, const mote_ties *batch, uint32_t lane, bool bends) {
    record4w a = gather_records(all, batch->offset[0] + lane), b = gather_records(all, batch->offset[1] + lane);
    if (!bends)
        return (ends){a, b, b, vec3w_sub(b.vector, a.vector), a.extra + b.extra};
    record4w c = gather_records(all, batch->offset[2] + lane);
    return (ends){a, b, c, vec3w_sub(vec3w_sub(c.vector, b.vector), vec3w_sub(b.vector, a.vector)),
                  a.extra + 4 * b.extra + c.extra};
}

/* Shortens the span by `impulse` times its weight. */
MOTE_INLINE void draw_in(mote_record4 *all, const mote_ties *batch, uint32_t lane, bool bends, const ends *tie,
                         vec3w impulse) {
    const record4w *a = &tie->a, *b = &tie->b, *c = &tie->c;
    scatter_records(all, batch->offset[0] + lane, vec3w_along(a->vector, impulse, bends ? -a->extra : a->extra),
                    a->extra);
    scatter_records(all, batch->offset[1] + lane, vec3w_along(b->vector, impulse, bends ? 2 * b->extra : -b->extra),
                    b->extra);
    if (bends)
        scatter_records(all, batch->offset[2] + lane, vec3w_along(c->vector, impulse, -c->extra), c->extra);
}

#define COLUMN(array) (*(floatw *)((array) + lane))

MOTE_INLINE void open_set(const mote_tie_set *set, const mote_record4 *place, mote_record4 *velocity, float damping,
                          bool bends) {
    for (uint32_t t = 0, count = set->count; t < count; t += MOTE_LANES) {
        mote_ties *batch = &set->batches[t / MOTE_TIE_BATCH];
        uint32_t lane = t % MOTE_TIE_BATCH;
        vec3w span = fetch_ends(place, batch, lane, bends).span;
        COLUMN(batch->span[0]) = span.x;
        COLUMN(batch->span[1]) = span.y;
        COLUMN(batch->span[2]) = span.z;
        COLUMN(batch->pull) = floatw_splat(0);
        if (damping == 0)
            continue;
        /* Only what changes the span's length is damped, so a body spins and swings freely. */
        ends moving = fetch_ends(velocity, batch, lane, bends);
        vec3w along = vec3w_scale(span, 1 / floatw_at_least(vec3w_length(span), SHORTEST));
        floatw impulse = damping * vec3w_dot(moving.span, along) / floatw_at_least(moving.weight, SHORTEST);
        draw_in(velocity, batch, lane, bends, &moving, vec3w_scale(along, impulse));
    }
}

MOTE_INLINE void solve_set(const mote_tie_set *set, mote_record4 *moved, float compliance, float scale, bool bends) {
    mote_ties *batches = set->batches;
    for (uint32_t t = 0, count = set->count; t < count; t += MOTE_LANES) {
        mote_ties *batch = &batches[t / MOTE_TIE_BATCH];
        uint32_t lane = t % MOTE_TIE_BATCH;
        ends tie = fetch_ends(moved, batch, lane, bends);
        vec3w span =
            vec3w_add(tie.span, (vec3w){COLUMN(batch->span[0]), COLUMN(batch->span[1]), COLUMN(batch->span[2])});
        floatw length = floatw_at_least(vec3w_length(span), SHORTEST);
        floatw share = (length - COLUMN(batch->rest) * scale) / (length * (tie.weight + compliance));
        if (!bends)
            COLUMN(batch->pull) += share * length;
        draw_in(moved, batch, lane, bends, &tie, vec3w_scale(span, share));
    }
}

void MOTE_WIDE(mote_open_ties)(const mote_tie_set *set, const mote_record4 *place, mote_record4 *velocity,
                               float damping) {
    if (set->kind == MOTE_TIE_BEND)
        open_set(set, place, velocity, damping, true);
    else
        open_set(set, place, velocity, damping, false);
}

void MOTE_WIDE(mote_solve_ties)(const mote_tie_set *set, mote_record4 *moved, float compliance, float scale) {
    if (set->kind == MOTE_TIE_BEND)
        solve_set(set, moved, compliance, scale, true);
    else
        solve_set(set, moved, compliance, scale, false);
}
