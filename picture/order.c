#include "picture/order.h"

#include "engine/step/step.h"
#include "picture/thinning.h"

#define MOST_BUCKETS 16384
/* A long list takes far longer to write to many buckets than to few. Its buckets may be as deep as its largest sprite
 * is high, since flat sprites that near each other have no right order. */
#define LONG_LIST 65536
#define FEWEST_BUCKETS 256
/* The cosine of 0.8 degrees. */
#define SAME_WAY 0.9999f

typedef uint16_t shortw __attribute__((vector_size(2 * MOTE_LANES)));

bool mote_order_holds(const mote_order *order, const mote_pages *pages, mote_vec3 forward, uint32_t limit) {
    if (pages->has_new_slots || order->limit != limit)
        return false;
    if (mote_dot(forward, forward) == 0)
        return mote_dot(order->forward, order->forward) == 0 && pages->tick == order->tick;
    float travel = pages->speed * (float)(pages->tick - order->tick) * MOTE_TICK_SECONDS;
    return mote_dot(order->forward, forward) > SAME_WAY && travel <= (pages->live > LONG_LIST ? pages->size / 2 : 0);
}

bool mote_sorter_begin(mote_sorter *sorter, const mote_pages *pages, mote_vec3 forward, uint32_t limit) {
    mote_vec3 size = mote_sub(pages->box.high, pages->box.low);
    float depth =
        __builtin_fabsf(size.x * forward.x) + __builtin_fabsf(size.y * forward.y) + __builtin_fabsf(size.z * forward.z);
    float wanted = pages->live > LONG_LIST ? depth / pages->size : mote_min(64.0f * (float)pages->live, MOST_BUCKETS);
    sorter->bucket_count = depth > 0 ? (uint32_t)mote_clamp(wanted, FEWEST_BUCKETS, MOST_BUCKETS) : 1;
    sorter->forward = forward;
    sorter->limit = limit;
    sorter->leaves_out = pages->live <= LONG_LIST || limit != UINT32_MAX || mote_dot(forward, forward) == 0;
    sorter->far = mote_dot(mote_box_center(pages->box), forward) + depth / 2;
    sorter->per_metre = (float)sorter->bucket_count / mote_max(depth, 1e-9f);
    sorter->count = 0;
    /* One more bucket takes those that are not drawn. */
    if (!mote_reserve(&sorter->starts, &sorter->start_capacity, sorter->bucket_count + 1, sizeof *sorter->starts) ||
        !mote_reserve(&sorter->buckets, &sorter->capacity, (size_t)pages->count * MOTE_CHUNK_SIZE, sizeof(uint16_t)))
        return false;
    mote_zero(sorter->starts, (sorter->bucket_count + 1) * sizeof *sorter->starts);
    return true;
}

void mote_sorter_add(mote_sorter *sorter, const mote_chunk *chunk, const uint16_t *slots, uint32_t count) {
    const mote_sorter by = *sorter;
    const vec3w forward = vec3w_splat(mote_scale(by.forward, by.per_metre));
    const floatw *x = chunk_array(chunk, MOTE_X), *y = chunk_array(chunk, MOTE_Y), *z = chunk_array(chunk, MOTE_Z);
    const floatw far = floatw_splat(by.far * by.per_metre - 0.5f), last = floatw_splat((float)by.bucket_count - 1);
    uint32_t vectors = vectors_for(chunk->count);
    intw found[MOTE_VECTORS];
    /* Adding 2^23 leaves the nearest whole number in a float's low bits, which in wasm is quicker than a conversion. */
    for (uint32_t i = 0; i < vectors; i++) {
        floatw bucket = floatw_min(floatw_at_least(far - vec3w_dot((vec3w){x[i], y[i], z[i]}, forward), 0), last);
        found[i] = (intw)(bucket + 0x1p23f) & 0xffff;
    }
    for (uint32_t i = 0; by.leaves_out && i < vectors; i++) {
        intw shows = chunk_alive(chunk, i) & (chunk_id(chunk, i) * MOTE_THINNING_FACTOR <= by.limit);
        found[i] = (found[i] & shows) | ((int32_t)by.bucket_count & ~shows);
    }
    size_t unpicked = slots ? 0 : count;
    const int32_t *of_slot = (const int32_t *)found;
    uint16_t *buckets = by.buckets + by.count;
    /* NOLINTBEGIN(clang-analyzer-core.uninitialized.*): every slot is below the chunk's count. */
    for (uint32_t i = 0; slots && i < count; i++)
        by.starts[buckets[i] = (uint16_t)of_slot[slots[i]]]++;
    for (size_t i = 0; i < unpicked; i += MOTE_LANES) {
        shortw narrow = __builtin_convertvector(found[i / MOTE_LANES], shortw);
        __builtin_memcpy(buckets + i, &narrow, sizeof narrow);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < unpicked; i++)
        by.starts[of_slot[i]]++;
    /* NOLINTEND(clang-analyzer-core.uninitialized.*) */
    sorter->count += count;
}

bool mote_sorter_end(mote_sorter *sorter, const mote_pages *pages, mote_order *order) {
    if (!mote_reserve(&order->entries, &order->capacity, (size_t)sorter->count + 4, sizeof *order->entries))
        return false;
    uint32_t *starts = sorter->starts, *entries = order->entries;
    for (uint32_t bucket = 0, before = 0; bucket <= sorter->bucket_count; bucket++) {
        uint32_t count = starts[bucket];
        starts[bucket] = before;
        before += count;
    }
    *order = (mote_order){entries,        starts[sorter->bucket_count], order->capacity, pages->tick, sorter->limit,
                          sorter->forward};
    const uint16_t *buckets = sorter->buckets;
    for (uint32_t page = 0; page < pages->count; page++) {
        uint32_t count = pages->items[page].count;
#pragma GCC unroll 8
        for (uint32_t slot = 0; slot < count; slot++) {
            uint32_t *start = &starts[buckets[slot]], at = *start;
            *start = at + 1;
            entries[at] = page * MOTE_CHUNK_SIZE + slot;
        }
        buckets += count;
    }
    mote_zero(entries + sorter->count, 4 * sizeof *entries);
    return true;
}

void mote_sorter_free(mote_sorter *sorter) {
    mote_release(sorter->buckets);
    mote_release(sorter->starts);
}
