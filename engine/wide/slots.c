/* Counting, closing up and hashing the living in a chunk. */
#include "engine/wide/step.h"

mote_census MOTE_WIDE(mote_take_census)(const mote_chunk *chunk) {
    const floatw *age = chunk_array(chunk, MOTE_AGE), *life = chunk_array(chunk, MOTE_LIFE);
    const float far = 1e6f;
    intw living = {0};
    floatw least = floatw_splat(far);
    for (uint32_t i = 0, vectors = vectors_for(chunk->count); i < vectors; i++) {
        intw alive = age[i] < life[i];
        living -= alive;
        least = floatw_min(least, floatw_select(alive, life[i] - age[i], floatw_splat(far)));
    }
    mote_census census = {0};
    float soonest = far;
    for (int lane = 0; lane < MOTE_LANES; lane++) {
        census.live += (uint32_t)living[lane];
        soonest = mote_min(soonest, least[lane]);
    }
    /* Two ticks of margin cover the rounding of ages as they grow. */
    census.safe_ticks = (uint32_t)mote_max(soonest - 2, 0);
    return census;
}

uint32_t MOTE_WIDE(mote_compact)(const mote_chunk *chunk) {
    uint32_t survivors[MOTE_CHUNK_SIZE], count = 0;
    for (uint32_t i = 0, vectors = vectors_for(chunk->count); i < vectors; i++) {
        uint32_t alive = mask_bits(chunk_alive(chunk, i));
#pragma GCC unroll 8
        for (uint32_t lane = 0; lane < MOTE_LANES; lane++) {
            survivors[count] = i * MOTE_LANES + lane;
            count += alive >> lane & 1;
        }
    }
    for (mote_channel channel = 0; channel < MOTE_CHANNELS; channel++) {
        mote_word *array = chunk->channel[channel];
        if (!array)
            continue;
#pragma GCC unroll 4
        for (uint32_t i = 0; i < count; i++)
            array[i].bits = array[survivors[i]].bits;
    }
    return count;
}

void MOTE_WIDE(mote_hash)(const mote_chunk *chunk, uint32_t sums[2]) {
    uint32_t vectors = vectors_for(chunk->count);
    uintw mixed[MOTE_VECTORS];
    mote_zero(mixed, vectors * sizeof(uintw));
    for (mote_channel channel = 0; channel < MOTE_CHANNELS; channel++) {
        /* A default adds nothing, so the hash does not show which channels take memory. */
        uint32_t usual = mote_channel_defaults[channel].bits, weight = mote_mix(channel, 0) | 1;
        if (!chunk->channel[channel] && chunk->uniform[channel].bits == usual)
            continue;
        for (uint32_t i = 0; i < vectors; i++) {
            uintw bits = chunk_bits(chunk, channel, i) ^ usual;
            mixed[i] += (bits ^ (bits >> 15)) * weight;
        }
    }
    uintw first = {0}, second = {0};
    for (uint32_t i = 0; i < vectors; i++) {
        uintw alive = (uintw)chunk_alive(chunk, i), particle = uintw_scramble(mixed[i]) & alive;
        first += particle;
        second += (particle ^ (particle >> 13)) * (particle | 1);
    }
    for (int lane = 0; lane < MOTE_LANES; lane++) {
        sums[0] += first[lane];
        sums[1] += second[lane];
    }
}
