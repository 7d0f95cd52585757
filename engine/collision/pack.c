#include "engine/collision/pack.h"

#define MOTION ((1U << MOTE_AGE) - 1)
#define WRITTEN (MOTION | 1U << MOTE_STUCK | 1U << MOTE_ENERGY)
#define READ (WRITTEN | 1U << MOTE_LIFE | 1U << MOTE_ID | 1U << MOTE_TOUCHING)

MOTE_INLINE void copy_number(void *to, uint32_t to_slot, const void *from, uint32_t from_slot) {
    ((uint32_t *)to)[to_slot] = ((const uint32_t *)from)[from_slot];
}

MOTE_INLINE void copy_vector(vec3w *to, uint32_t to_slot, const vec3w *from, uint32_t from_slot) {
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++)
        copy_number(&to[to_slot / MOTE_LANES].x + axis, to_slot % MOTE_LANES, &from[from_slot / MOTE_LANES].x + axis,
                    from_slot % MOTE_LANES);
}

void MOTE_WIDE(mote_pack_lanes)(const mote_chunk_step *step, bool has_motion, mote_packed *packed) {
    mote_chunk_step *to = &packed->step;
    _Static_assert(__builtin_popcount(READ) == MOTE_COUNT_OF(packed->channels), "a copy for each channel that is read");
    MOTE_ASSERT(packed->count);
    step_open_sweep(to, packed->count);
    to->chunk.uniform = step->chunk.uniform;
    to->only_slides = step->only_slides;
    to->tells_hits = step->tells_hits;
    to->ticks_after = step->ticks_after;
    to->tick_start = packed->tick_start;
    /* The last vector is filled up with copies, which are not copied back. */
    uint32_t count = to->vectors * MOTE_LANES;
    for (uint32_t k = packed->count; k < count; k++)
        packed->slots[k] = packed->slots[k - 1];
    for (uint32_t k = 0; k < count; k++) {
        uint32_t slot = packed->slots[k];
        copy_vector(to->from, k, step->from, slot);
        copy_vector(to->from_velocity, k, step->from_velocity, slot);
        copy_number(to->from_age, k, step->from_age, slot);
        copy_number(to->ticks, k, step->ticks, slot);
        if (has_motion)
            copy_vector(packed->tick_start, k, step->tick_start, slot);
    }
    for (uint32_t rest = READ, used = 0; rest; rest &= rest - 1) {
        const mote_word *values = step->chunk.channel[__builtin_ctz(rest)];
        if (!values)
            continue;
        mote_word *copies = to->chunk.channel[__builtin_ctz(rest)] = (mote_word *)packed->channels[used++];
        for (uint32_t k = 0; k < count; k++)
            copies[k] = values[packed->slots[k]];
    }
}

void MOTE_WIDE(mote_unpack_lanes)(const mote_packed *packed, mote_chunk_step *step) {
    const mote_chunk_step *from = &packed->step;
    for (uint32_t k = 0; k < packed->count; k++) {
        uint32_t slot = packed->slots[k];
        if (((const float *)from->touch)[k] > 1)
            continue;
        copy_number(step->touch, slot, from->touch, k);
        copy_number(step->impact, slot, from->impact, k);
        copy_vector(step->touch_position, slot, from->touch_position, k);
        copy_vector(step->touch_velocity, slot, from->touch_velocity, k);
        if (!step->tells_hits)
            continue;
        copy_vector(step->touch_normal, slot, from->touch_normal, k);
        copy_number(step->touch_collider, slot, from->touch_collider, k);
    }
    for (uint32_t rest = WRITTEN; rest; rest &= rest - 1) {
        mote_word *values = step->chunk.channel[__builtin_ctz(rest)];
        const mote_word *copies = from->chunk.channel[__builtin_ctz(rest)];
        for (uint32_t k = 0, count = values ? packed->count : 0; k < count; k++)
            values[packed->slots[k]] = copies[k];
    }
}
