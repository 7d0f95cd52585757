/* Entropy coding for runs of integers. The reader is told the count, which is 1 to MOTE_MAX_LIST.
 * Signed values are held as two's complement, and all arithmetic on them wraps. */
#ifndef MOTE_SNAPSHOT_LISTS_H
#define MOTE_SNAPSHOT_LISTS_H

#include "engine/base/assert.h"
#include "engine/base/bytes.h"

#define MOTE_MAX_LIST 4096

static inline uint32_t mote_zigzag(uint32_t value) {
    return value << 1 ^ (0 - (value >> 31));
}

static inline uint32_t mote_unzigzag(uint32_t number) {
    return number >> 1 ^ (0 - (number & 1));
}

/* Numbers that are cheaper the nearer they are to 0. */
void mote_put_list(mote_buffer *out, const uint32_t *numbers, uint32_t count);
bool mote_get_list(mote_reader *in, uint32_t *numbers, uint32_t count);

/* Signed values that are cheaper the nearer they are to each other, or to an even progression. */
void mote_put_column(mote_buffer *out, const uint32_t *values, uint32_t count);
bool mote_get_column(mote_reader *in, uint32_t *values, uint32_t count);

/* A count, then that many rising slots. Reading returns the count, or 0 unless every slot is below `limit`. */
void mote_put_slots(mote_buffer *out, const uint32_t *slots, uint32_t count);
uint32_t mote_get_slots(mote_reader *in, uint32_t *slots, uint32_t limit);

/* 1 to MOTE_MAX_LIST, or 0 when malformed. */
uint32_t mote_get_list_length(mote_reader *in);

#endif
