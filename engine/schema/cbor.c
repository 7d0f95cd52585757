#include "engine/schema/cbor.h"

enum { FOLLOWS_1 = 24, FOLLOWS_2, FOLLOWS_4, FOLLOWS_8 };
#define FLOAT32 (MOTE_CBOR_SIMPLE << 5 | FOLLOWS_4)

static size_t spell_head(uint8_t head[5], uint32_t major, uint32_t value) {
    uint32_t info = value < FOLLOWS_1 ? value : value <= 0xff ? FOLLOWS_1 : value <= 0xffff ? FOLLOWS_2 : FOLLOWS_4;
    size_t follows = info < FOLLOWS_1 ? 0 : (size_t)1 << (info - FOLLOWS_1);
    head[0] = (uint8_t)(major << 5 | info);
    for (size_t i = follows; i > 0; i--, value >>= 8)
        head[i] = (uint8_t)value;
    return 1 + follows;
}

void mote_cbor_put(mote_buffer *out, mote_cbor_major major, uint32_t value) {
    uint8_t head[5];
    mote_put_bytes(out, head, spell_head(head, major, value));
}

void mote_cbor_set_count(mote_buffer *out, uint32_t start, uint32_t count) {
    if (out->failed)
        return;
    uint8_t head[5];
    size_t length = spell_head(head, out->data[start] >> 5, count), body = out->size - start - 1;
    if (length > 1 && !mote_put_space(out, length - 1))
        return;
    if (length > 1)
        mote_copy(out->data + start + length, out->data + start + 1, body);
    mote_copy(out->data + start, head, length);
}

void mote_cbor_put_text(mote_buffer *out, const char *text) {
    size_t length = mote_text_length(text);
    mote_cbor_put(out, MOTE_CBOR_TEXT, (uint32_t)length);
    mote_put_bytes(out, text, length);
}

void mote_cbor_put_float(mote_buffer *out, float value) {
    uint32_t bits;
    mote_copy(&bits, &value, sizeof bits);
    mote_put_u8(out, FLOAT32);
    mote_put_u32(out, __builtin_bswap32(bits));
}

static uint64_t get_head(mote_reader *in, uint32_t *major) {
    uint8_t first = mote_get_u8(in), info = first & 31;
    *major = first >> 5;
    if (info < FOLLOWS_1)
        return info;
    if (info > FOLLOWS_8)
        return mote_reject(in);
    uint64_t value = 0;
    for (int i = 1 << (info - FOLLOWS_1); i > 0; i--)
        value = value << 8 | mote_get_u8(in);
    return value;
}

bool mote_cbor_next_is(const mote_reader *in, mote_cbor_major major) {
    return in->at < in->end && (uint32_t)(*in->at >> 5) == major;
}

bool mote_cbor_take_null(mote_reader *in) {
    bool is_null = in->at < in->end && *in->at == (MOTE_CBOR_SIMPLE << 5 | MOTE_CBOR_NULL);
    in->at += is_null;
    return is_null;
}

uint32_t mote_cbor_get(mote_reader *in, mote_cbor_major major) {
    uint32_t found;
    uint64_t value = get_head(in, &found);
    bool is_length = major >= MOTE_CBOR_BYTES && major <= MOTE_CBOR_MAP;
    if (in->failed || found != major || value > (is_length ? mote_remaining(in) : UINT32_MAX))
        return mote_reject(in);
    return (uint32_t)value;
}

bool mote_cbor_get_text(mote_reader *in, char *text, size_t capacity) {
    uint32_t length = mote_cbor_get(in, MOTE_CBOR_TEXT);
    text[0] = 0;
    if (in->failed || length >= capacity)
        return mote_reject(in);
    mote_copy(text, mote_get_bytes(in, length), length);
    text[length] = 0;
    return true;
}

float mote_cbor_get_float(mote_reader *in) {
    bool is_float = mote_get_u8(in) == FLOAT32;
    uint32_t bits = __builtin_bswap32(mote_get_u32(in));
    float value;
    mote_copy(&value, &bits, sizeof value);
    return is_float && __builtin_isfinite(value) ? value : (float)mote_reject(in);
}

void mote_cbor_skip(mote_reader *in, uint64_t items) {
    for (; items > 0 && !in->failed; items--) {
        uint32_t major;
        uint64_t value = get_head(in, &major);
        if (major == MOTE_CBOR_BYTES || major == MOTE_CBOR_TEXT)
            mote_get_bytes(in, value);
        else if (major == MOTE_CBOR_TAG)
            items++;
        else if ((major == MOTE_CBOR_ARRAY || major == MOTE_CBOR_MAP) && value > mote_remaining(in))
            mote_reject(in);
        else if (major == MOTE_CBOR_ARRAY || major == MOTE_CBOR_MAP)
            items += major == MOTE_CBOR_MAP ? 2 * value : value;
    }
}
