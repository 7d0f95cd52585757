#include "picture/packing.h"

#include "engine/step/step.h"

#define STEPS 65535
#define HEADER_WORDS 8
/* In metres, along the diagonal. A position is off by at most half of it. */
#define LONGEST_STEP 0.0018f

bool mote_box_suits_packing(mote_box box, float speed) {
    float step = mote_length(mote_sub(box.high, box.low)) / STEPS;
    return step <= LONGEST_STEP && step * MOTE_TICK_RATE <= speed / 256;
}

/* The dead are counted too, which is quicker than telling them apart. A NaN is passed over. */
static void find_range(const floatw *values, uint32_t count, float *low, float *high) {
    floatw lows[4], highs[4];
    for (int i = 0; i < 4; i++)
        lows[i] = floatw_splat(3e38f), highs[i] = floatw_splat(-3e38f);
    uint32_t grouped = count - count % (4 * MOTE_LANES);
    for (const floatw *group = values; group < values + grouped / MOTE_LANES; group += 4) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            lows[i] = floatw_min(group[i], lows[i]), highs[i] = floatw_max(group[i], highs[i]);
    }
    floatw least = floatw_min(floatw_min(lows[0], lows[1]), floatw_min(lows[2], lows[3]));
    floatw most = floatw_max(floatw_max(highs[0], highs[1]), floatw_max(highs[2], highs[3]));
    for (uint32_t slot = grouped; slot < count; slot += MOTE_LANES) {
        intw is_past = (intw)uintw_lanes() >= (int32_t)(count - slot);
        floatw value = (floatw)((intw)values[slot / MOTE_LANES] | is_past);
        least = floatw_min(value, least), most = floatw_max(value, most);
    }
    *low = least[0], *high = most[0];
    for (int lane = 1; lane < MOTE_LANES; lane++)
        *low = mote_min(*low, least[lane]), *high = mote_max(*high, most[lane]);
}

/* Adding 2^23 leaves the nearest whole number in a float's low bits. */
static void pack_array(const floatw *values, uint32_t words, float low, float per_metre, uint32_t *to) {
    const floatw *later = values + words / MOTE_LANES, from = floatw_splat(low), scale = floatw_splat(per_metre);
#pragma GCC unroll 2
    for (size_t i = 0; i < words / MOTE_LANES; i++) {
        uintw pair = ((uintw)((values[i] - from) * scale + 0x1p23f) & 0xffff) |
                     (uintw)((later[i] - from) * scale + 0x1p23f) << 16;
        __builtin_memcpy(to + i * MOTE_LANES, &pair, sizeof pair);
    }
}

bool mote_pack_positions(mote_upload_part *part, const mote_chunk *chunk, float speed) {
    mote_box box;
    float *low = &box.low.x, *high = &box.high.x;
    for (int axis = 0; axis < 3; axis++)
        find_range(chunk_array(chunk, MOTE_X + axis), chunk->count, low + axis, high + axis);
    if (!mote_box_suits_packing(box, speed))
        return false;
    uint32_t words = (chunk->count + 15) / 16 * 8, *to = mote_upload_stage(part, HEADER_WORDS + 3 * words);
    for (size_t axis = 0; to && axis < 3; axis++) {
        float step = mote_max((high[axis] - low[axis]) / STEPS, 1e-30f);
        to[axis] = (mote_word){low[axis]}.bits;
        to[4 + axis] = (mote_word){step}.bits;
        pack_array(chunk_array(chunk, MOTE_X + axis), words, low[axis], 1 / step, to + HEADER_WORDS + axis * words);
    }
    return true;
}
