/* Exponential Golomb codes in a string of bits. Each byte fills from its highest bit, and the last is padded with 0.
 * The code of order k for n is n + 2^k in binary, after one 0 for each of its bits beyond k + 1. */
#ifndef MOTE_GOLOMB_H
#define MOTE_GOLOMB_H

#include "engine/base/bytes.h"

/* Each starts with only `bytes` set. */
typedef struct {
    mote_buffer *bytes;
    uint32_t free_bits; /* in the last byte */
} mote_code_writer;

typedef struct {
    mote_reader *bytes;
    uint32_t byte, unread_bits;
} mote_code_reader;

/* The lowest `count` bits of a value, as they are. */
void mote_put_code(mote_code_writer *out, uint64_t value, uint32_t count);
uint64_t mote_get_code(mote_code_reader *in, uint32_t count);

/* Values are below 2^47. A longer code is malformed. */
void mote_put_golomb(mote_code_writer *out, uint64_t value, uint32_t order);
uint64_t mote_get_golomb(mote_code_reader *in, uint32_t order);

static inline uint32_t mote_golomb_bits(uint64_t value, uint32_t order) {
    return 2 * (63 - (uint32_t)__builtin_clzll(value + ((uint64_t)1 << order))) + 1 - order;
}

/* 0, -1, 1, -2 … as 0, 1, 2, 3 … */
static inline uint64_t mote_fold_sign(int64_t value) {
    return value < 0 ? 2 * ~(uint64_t)value + 1 : 2 * (uint64_t)value;
}

static inline int64_t mote_unfold_sign(uint64_t value) {
    return value & 1 ? -(int64_t)(value / 2) - 1 : (int64_t)(value / 2);
}

#endif
