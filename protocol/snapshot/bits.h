/* Bit streams, least significant bit first. */
#ifndef MOTE_SNAPSHOT_BITS_H
#define MOTE_SNAPSHOT_BITS_H

#include "engine/base/assert.h"
#include "engine/base/bytes.h"

/* Writing stores whole words, so it needs this much room beyond the last byte. */
#define MOTE_BITS_SLACK 8
#define MOTE_BITS_PEEKED 57

typedef struct {
    uint8_t *at;
    uint64_t pending;
    uint32_t held;
} mote_bit_writer;

/* Makes room for exactly `bits` bits, rounded up to a byte. `at` is NULL when out of memory. */
static inline mote_bit_writer mote_bits_begin(mote_buffer *out, uint32_t bits) {
    uint8_t *at = mote_put_space(out, (bits + 7) / 8 + MOTE_BITS_SLACK);
    if (at)
        out->size -= MOTE_BITS_SLACK;
    return (mote_bit_writer){at, 0, 0};
}

/* `width` is at most 56, and `value` fits it. */
static inline void mote_bits_put(mote_bit_writer *writer, uint64_t value, uint32_t width) {
    MOTE_ASSERT(width <= 56 && value >> width == 0);
    writer->pending |= value << writer->held;
    writer->held += width;
    __builtin_memcpy(writer->at, &writer->pending, sizeof writer->pending);
    writer->at += writer->held / 8;
    writer->pending >>= writer->held & ~7u;
    writer->held &= 7;
}

/* At least MOTE_BITS_PEEKED bits from bit `position` of the reader's bytes, with zeros beyond their end. */
static inline uint64_t mote_bits_peek(const uint8_t *bytes, size_t size, uint32_t position) {
    uint64_t word = 0;
    size_t first = position / 8;
    if (first + sizeof word <= size)
        __builtin_memcpy(&word, bytes + first, sizeof word);
    else
        for (size_t i = first; i < size; i++)
            word |= (uint64_t)bytes[i] << 8 * (i - first);
    return word >> position % 8;
}

static inline uint32_t mote_low_bits(uint64_t word, uint32_t width) {
    return (uint32_t)(word & ((UINT64_C(1) << width) - 1));
}

static inline uint32_t mote_bit_width(uint32_t value) {
    return 63 - (uint32_t)__builtin_clzll((uint64_t)value * 2 + 1);
}

#endif
