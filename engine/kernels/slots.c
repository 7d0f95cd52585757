/* Counting, closing up and hashing the living in a chunk. */
#include "engine/simd/gather.h"
#include "engine/step/step.h"

mote_life_counts MOTE_WIDE(mote_count_lives)(const mote_chunk *chunk) {
    const floatw *age = chunk_array(chunk, MOTE_AGE), *life = chunk_array(chunk, MOTE_LIFE);
    const float far = 1e6f;
    intw living = {0};
    floatw least = floatw_splat(far);
    for (uint32_t i = 0, vectors = vectors_for(chunk->count); i < vectors; i++) {
        intw alive = age[i] < life[i];
        living -= alive;
        least = floatw_min(least, floatw_select(alive, life[i] - age[i], floatw_splat(far)));
    }
    float soonest = far;
#pragma GCC unroll 8
    for (int lane = 0; lane < MOTE_LANES; lane++)
        soonest = mote_min(soonest, least[lane]);
    /* Two ticks of margin cover the rounding of ages as they grow. */
    return (mote_life_counts){.live = uintw_sum((uintw)living), .safe_ticks = (uint32_t)mote_max(soonest - 2, 0)};
}

void MOTE_WIDE(mote_forecast)(const mote_chunk *chunk, mote_life_counts *lives) {
    const floatw *ages = chunk_array(chunk, MOTE_AGE), *life = chunk_array(chunk, MOTE_LIFE);
    intw living[MOTE_FORECAST_TICKS] = {0};
    for (uint32_t i = 0, vectors = vectors_for(chunk->count); i < vectors; i++) {
        /* Ages grow by one at a time, as they will, so that they round the same. */
        floatw age = ages[i];
#pragma GCC unroll 16
        for (int tick = 0; tick < MOTE_FORECAST_TICKS; tick++) {
            age += 1;
            living[tick] -= age < life[i];
        }
    }
    uint32_t before = lives->live;
#pragma GCC unroll 16
    for (int tick = 0; tick < MOTE_FORECAST_TICKS; tick++) {
        uint32_t after = uintw_sum((uintw)living[tick]);
        lives->deaths[MOTE_FORECAST_TICKS - 1 - tick] = (uint16_t)(before - after);
        before = after;
    }
    lives->forecast_ticks = MOTE_FORECAST_TICKS;
}

uint32_t MOTE_WIDE(mote_compact)(const mote_chunk *chunk) {
    uint8_t alive[MOTE_CHUNK_SIZE / 8] = {0};
    for (uint32_t i = 0, vectors = vectors_for(chunk->count); i < vectors; i++)
        alive[i * MOTE_LANES / 8] |= (uint8_t)(mask_bits(chunk_alive(chunk, i)) << i * MOTE_LANES % 8);
    uint32_t count = 0;
    for (uint32_t n = 0; n < MOTE_CHANNELS + chunk->attribute_count; n++) {
        uint32_t *array =
            (uint32_t *)(n < MOTE_CHANNELS ? chunk->channel[n] : mote_attribute_array(chunk, n - MOTE_CHANNELS));
        if (!array)
            continue;
        count = 0;
        for (size_t i = 0, eights = (chunk->count + 7) / 8; i < eights; i++) {
            uint32_t mask = alive[i];
            count += keep_of_four(array + count, array + 8 * i, mask & 15);
            count += keep_of_four(array + count, array + 8 * i + 4, mask >> 4);
        }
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
    for (uint32_t slot = 0; slot < chunk->attribute_count; slot++) {
        const uintw *bits = (const uintw *)mote_attribute_array(chunk, slot);
        for (uint32_t i = 0, weight = mote_mix(slot, 1) | 1; i < vectors; i++)
            mixed[i] += (bits[i] ^ (bits[i] >> 15)) * weight;
    }
    uintw first = {0}, second = {0};
    for (uint32_t i = 0; i < vectors; i++) {
        uintw alive = (uintw)chunk_alive(chunk, i), particle = uintw_scramble(mixed[i]) & alive;
        first += particle;
        second += (particle ^ (particle >> 13)) * (particle | 1);
    }
    sums[0] += uintw_sum(first);
    sums[1] += uintw_sum(second);
}
