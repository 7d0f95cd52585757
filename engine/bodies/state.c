/* What bodies keep from tick to tick, and its part of a key frame. */
#include "engine/bodies/bodies.h"
#include "engine/solvers/solver.h"

#define POINT_WORDS (sizeof(mote_point) / sizeof(mote_word))

bool mote_bodies_grow(mote_bodies *bodies, uint32_t count) {
    if (count <= bodies->count)
        return true;
    if (!mote_reserve(&bodies->site, &bodies->site_capacity, count, sizeof *bodies->site) ||
        !mote_reserve(&bodies->corner, &bodies->corner_capacity, count, sizeof *bodies->corner) ||
        !mote_reserve(&bodies->points, &bodies->point_capacity, count, sizeof *bodies->points) ||
        !mote_reserve(&bodies->next, &bodies->next_capacity, count, sizeof *bodies->next))
        return false;
    for (uint32_t i = bodies->count; i < count; i++) {
        bodies->site[i] = bodies->corner[i] = 0;
        bodies->points[i] = (mote_point){0};
    }
    bodies->count = count;
    bodies->has_constraints = false;
    return true;
}

void mote_bodies_free(void *state) {
    mote_bodies *bodies = state;
    void *arrays[] = {bodies->site,    bodies->corner,  bodies->points, bodies->next,
                      bodies->islands, bodies->batches, bodies->scratch};
    for (size_t i = 0; i < MOTE_COUNT_OF(arrays); i++)
        mote_release(arrays[i]);
}

bool mote_bodies_renumber(void *state, const uint32_t *now_at, uint32_t count) {
    mote_bodies *bodies = state;
    if (!mote_bodies_grow(bodies, count))
        return false;
    mote_topology topology = mote_bodies_topology(bodies);
    mote_follow_bonds(&topology, bodies->next);
    bodies->count = 0;
    bodies->has_constraints = false;
    for (uint32_t i = 0; i < count; i++) {
        if (now_at[i] == MOTE_GONE)
            continue;
        uint32_t site = bodies->site[i], to = bodies->count++;
        for (uint32_t axis = 0; axis < 3; axis++)
            if (bodies->next[i][axis] == MOTE_UNBONDED || now_at[bodies->next[i][axis]] == MOTE_GONE)
                site &= ~MOTE_BOND(axis);
        bodies->site[to] = site;
        bodies->corner[to] = bodies->corner[i];
        bodies->points[to] = bodies->points[i];
    }
    return true;
}

/* Word by word across the items, which puts like beside like for zstd. */
static void put_words(mote_buffer *out, const void *items, size_t count, size_t width) {
    for (size_t word = 0; word < width; word++)
        for (size_t i = 0; i < count; i++)
            mote_put_u32(out, ((const uint32_t *)items)[i * width + word]);
}

static void get_words(mote_reader *in, void *items, size_t count, size_t width) {
    for (size_t word = 0; word < width; word++)
        for (size_t i = 0; i < count; i++)
            ((uint32_t *)items)[i * width + word] = mote_get_u32(in);
}

void mote_bodies_save(const void *state, mote_buffer *out) {
    const mote_bodies *bodies = state;
    mote_put_varint(out, bodies->count);
    put_words(out, bodies->site, bodies->count, 1);
    put_words(out, bodies->corner, bodies->count, 1);
    put_words(out, bodies->points, bodies->count, POINT_WORDS);
}

bool mote_bodies_load(void *state, mote_reader *in, uint32_t particles) {
    mote_bodies *bodies = state;
    uint64_t count = mote_get_varint(in);
    if (count > particles)
        return mote_reject(in);
    if (!mote_bodies_grow(bodies, (uint32_t)count))
        return false;
    get_words(in, bodies->site, count, 1);
    get_words(in, bodies->corner, count, 1);
    get_words(in, bodies->points, count, POINT_WORDS);
    return !in->failed;
}

uint32_t mote_bodies_hash(const void *state) {
    const mote_bodies *bodies = state;
    uint32_t sum = 0;
    for (uint32_t i = 0; i < bodies->count; i++) {
        uint32_t folded = bodies->site[i] * 31 + bodies->corner[i];
        for (size_t word = 0; word < POINT_WORDS; word++)
            folded = folded * 31 + ((const uint32_t *)&bodies->points[i])[word];
        sum += mote_mix(i, folded);
    }
    return sum;
}
