#include "engine/base/golomb.h"

#define LONGEST_VALUE_BITS 48

void mote_put_code(mote_code_writer *out, uint64_t value, uint32_t count) {
    while (count && !out->bytes->failed) {
        if (!out->free_bits) {
            mote_put_u8(out->bytes, 0);
            out->free_bits = 8;
            continue;
        }
        uint32_t taken = count < out->free_bits ? count : out->free_bits;
        count -= taken;
        out->free_bits -= taken;
        out->bytes->data[out->bytes->size - 1] |= (uint8_t)((value >> count & ((1U << taken) - 1)) << out->free_bits);
    }
}

uint64_t mote_get_code(mote_code_reader *in, uint32_t count) {
    uint64_t value = 0;
    while (count) {
        if (!in->unread_bits) {
            in->byte = mote_get_u8(in->bytes);
            in->unread_bits = 8;
        }
        uint32_t taken = count < in->unread_bits ? count : in->unread_bits;
        count -= taken;
        in->unread_bits -= taken;
        value = value << taken | (in->byte >> in->unread_bits & ((1U << taken) - 1));
    }
    return value;
}

void mote_put_golomb(mote_code_writer *out, uint64_t value, uint32_t order) {
    uint32_t zeros = (mote_golomb_bits(value, order) - order) / 2;
    MOTE_ASSERT(zeros + order < LONGEST_VALUE_BITS);
    mote_put_code(out, 0, zeros);
    mote_put_code(out, value + ((uint64_t)1 << order), zeros + order + 1);
}

uint64_t mote_get_golomb(mote_code_reader *in, uint32_t order) {
    for (uint32_t bits = order; bits < LONGEST_VALUE_BITS; bits++)
        if (mote_get_code(in, 1))
            return ((uint64_t)1 << bits | mote_get_code(in, bits)) - ((uint64_t)1 << order);
    return mote_reject(in->bytes);
}
