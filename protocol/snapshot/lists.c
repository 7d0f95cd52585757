#include "protocol/snapshot/lists.h"

#include "protocol/snapshot/bits.h"
#include "protocol/snapshot/huffman.h"

/* A list's first byte: one of these, or else the width of its packed numbers. */
enum { WIDEST = 32, CODED, SPARSE };
/* Fewer numbers than this cannot pay for a code table, or for the two lists of the sparse form. */
#define WORTH_CODING 24

/* mote_reject, with a result that the static analyser can see. */
static bool refuse(mote_reader *in) {
    mote_reject(in);
    return false;
}

static void put_dense(mote_buffer *out, const uint32_t *numbers, uint32_t count) {
    uint32_t any = 0;
    for (uint32_t i = 0; i < count; i++)
        any |= numbers[i];
    uint32_t width = mote_bit_width(any);
    mote_huffman code;
    if (width > 1 && count >= WORTH_CODING && mote_huffman_plan(&code, numbers, count) < count * width / 8) {
        mote_put_u8(out, CODED);
        mote_huffman_put(out, &code, numbers, count);
        return;
    }
    mote_put_u8(out, (uint8_t)width);
    mote_bit_writer writer = mote_bits_begin(out, count * width);
    for (uint32_t i = 0; writer.at && width && i < count; i++)
        mote_bits_put(&writer, numbers[i], width);
}

static bool get_dense(mote_reader *in, uint32_t form, uint32_t *numbers, uint32_t count) {
    if (form == CODED)
        return mote_huffman_get(in, numbers, count);
    if (form > WIDEST)
        return refuse(in);
    size_t size = (count * form + 7) / 8;
    const uint8_t *bytes = mote_get_bytes(in, size);
    if (in->failed)
        return false;
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = form ? mote_low_bits(mote_bits_peek(bytes, size, i * form), form) : 0;
    return true;
}

uint32_t mote_get_list_length(mote_reader *in) {
    uint64_t count = mote_get_varint(in);
    return count >= 1 && count <= MOTE_MAX_LIST ? (uint32_t)count : refuse(in);
}

void mote_put_slots(mote_buffer *out, const uint32_t *slots, uint32_t count) {
    MOTE_ASSERT(count >= 1 && count <= MOTE_MAX_LIST);
    uint32_t gaps[MOTE_MAX_LIST];
    mote_put_varint(out, count);
    mote_put_varint(out, slots[0]);
    for (uint32_t i = 1; i < count; i++)
        gaps[i - 1] = slots[i] - slots[i - 1] - 1;
    if (count > 1)
        put_dense(out, gaps, count - 1);
}

uint32_t mote_get_slots(mote_reader *in, uint32_t *slots, uint32_t limit) {
    uint32_t count = mote_get_list_length(in);
    uint64_t slot = mote_get_varint(in);
    if (in->failed || slot >= limit || (count > 1 && !get_dense(in, mote_get_u8(in), slots + 1, count - 1)))
        return refuse(in);
    slots[0] = (uint32_t)slot;
    for (uint32_t i = 1; i < count; i++) {
        slot += (uint64_t)slots[i] + 1;
        slots[i] = (uint32_t)slot;
    }
    return slot < limit ? count : refuse(in);
}

void mote_put_list(mote_buffer *out, const uint32_t *numbers, uint32_t count) {
    MOTE_ASSERT(count >= 1 && count <= MOTE_MAX_LIST);
    uint32_t nonzero = 0;
    for (uint32_t i = 0; i < count; i++)
        nonzero += numbers[i] != 0;
    /* A prefix code spends a whole bit on a zero, which is too much once most numbers are. */
    if (count < WORTH_CODING || !nonzero || nonzero * 5 > count * 2) {
        put_dense(out, numbers, count);
        return;
    }
    uint32_t slots[MOTE_MAX_LIST / 2], rest[MOTE_MAX_LIST / 2], found = 0;
    for (uint32_t i = 0; i < count; i++) {
        slots[found] = i;
        rest[found] = numbers[i] - 1;
        found += numbers[i] != 0;
    }
    mote_put_u8(out, SPARSE);
    mote_put_slots(out, slots, found);
    put_dense(out, rest, found);
}

bool mote_get_list(mote_reader *in, uint32_t *numbers, uint32_t count) {
    uint8_t form = mote_get_u8(in);
    if (form != SPARSE)
        return get_dense(in, form, numbers, count);
    uint32_t slots[MOTE_MAX_LIST], rest[MOTE_MAX_LIST];
    uint32_t found = mote_get_slots(in, slots, count);
    if (!found || !get_dense(in, mote_get_u8(in), rest, found))
        return false;
    mote_zero(numbers, count * sizeof *numbers);
    for (uint32_t i = 0; i < found; i++)
        numbers[slots[i]] = rest[i] + 1;
    return true;
}

/* The median of a few evenly spread values. */
static uint32_t typical(const uint32_t *values, uint32_t count) {
    enum { SAMPLES = 15 };
    int32_t sorted[SAMPLES];
    for (uint32_t i = 0; i < SAMPLES; i++) {
        int32_t value = (int32_t)values[(2 * i + 1) * count / (2 * SAMPLES)];
        uint32_t at = i;
        for (; at > 0 && sorted[at - 1] > value; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = value;
    }
    return (uint32_t)sorted[SAMPLES / 2];
}

/* Roughly the bits that some of the values take as offsets from `center`. */
static uint32_t cost_around(const uint32_t *values, uint32_t count, uint32_t center) {
    uint32_t bits = 0, stride = count / 256 * 2 + 1;
    for (uint32_t i = 0; i < count; i += stride)
        bits += mote_bit_width(mote_zigzag(values[i] - center));
    return bits;
}

void mote_put_column(mote_buffer *out, const uint32_t *values, uint32_t count) {
    MOTE_ASSERT(count >= 1 && count <= MOTE_MAX_LIST);
    uint32_t numbers[MOTE_MAX_LIST], center = typical(values, count);
    bool chained = false;
    if (count > 2) {
        for (uint32_t i = 1; i < count; i++)
            numbers[i] = values[i] - values[i - 1];
        uint32_t stride = numbers[0] = typical(numbers + 1, count - 1);
        chained = cost_around(numbers, count, stride) + 16 < cost_around(values, count, center);
        center = chained ? stride : center;
    }
    mote_put_varint(out, (uint64_t)mote_zigzag(center) << 1 | chained);
    if (chained)
        mote_put_varint(out, mote_zigzag(values[0] - center));
    const uint32_t *source = chained ? numbers : values;
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = mote_zigzag(source[i] - center);
    mote_put_list(out, numbers, count);
}

bool mote_get_column(mote_reader *in, uint32_t *values, uint32_t count) {
    uint64_t head = mote_get_varint(in);
    uint32_t center = mote_unzigzag((uint32_t)(head >> 1)), chained = 0 - (uint32_t)(head & 1);
    uint32_t previous = chained ? mote_unzigzag((uint32_t)mote_get_varint(in)) : 0;
    if (!mote_get_list(in, values, count))
        return false;
    for (uint32_t i = 0; i < count; i++)
        values[i] = previous = (previous & chained) + center + mote_unzigzag(values[i]);
    return true;
}
