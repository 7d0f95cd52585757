#include "engine/base/bytes.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Numbers and particle arrays go on the wire as they lie in memory."
#endif

#define LONGEST_VARINT 10
#define SMALLEST_BUFFER 64

void mote_buffer_free(mote_buffer *buffer) {
    mote_release(buffer->data);
    *buffer = (mote_buffer){0};
}

void mote_buffer_clear(mote_buffer *buffer) {
    buffer->size = 0;
    buffer->failed = false;
}

uint8_t *mote_put_space(mote_buffer *buffer, size_t size) {
    size_t needed = buffer->size + size;
    if (buffer->failed || size > INT32_MAX ||
        !mote_reserve(&buffer->data, &buffer->capacity, needed < SMALLEST_BUFFER ? SMALLEST_BUFFER : needed, 1)) {
        buffer->failed = true;
        return NULL;
    }
    buffer->size = (uint32_t)needed;
    return buffer->data + needed - size;
}

void mote_put_bytes(mote_buffer *buffer, const void *bytes, size_t size) {
    uint8_t *space = mote_put_space(buffer, size);
    if (space)
        mote_copy(space, bytes, size);
}

void mote_put_u8(mote_buffer *buffer, uint8_t value) {
    mote_put_bytes(buffer, &value, sizeof value);
}

void mote_put_u32(mote_buffer *buffer, uint32_t value) {
    mote_put_bytes(buffer, &value, sizeof value);
}

void mote_put_u64(mote_buffer *buffer, uint64_t value) {
    mote_put_bytes(buffer, &value, sizeof value);
}

void mote_put_f32(mote_buffer *buffer, float value) {
    mote_put_bytes(buffer, &value, sizeof value);
}

void mote_put_f64(mote_buffer *buffer, double value) {
    mote_put_bytes(buffer, &value, sizeof value);
}

static size_t spell_varint(uint8_t bytes[LONGEST_VARINT], uint64_t value) {
    size_t length = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[length++] = (uint8_t)(value | 0x80);
    bytes[length++] = (uint8_t)value;
    return length;
}

void mote_put_varint(mote_buffer *buffer, uint64_t value) {
    uint8_t bytes[LONGEST_VARINT];
    mote_put_bytes(buffer, bytes, spell_varint(bytes, value));
}

void mote_put_block(mote_buffer *buffer, const void *bytes, size_t size) {
    mote_put_varint(buffer, size);
    mote_put_bytes(buffer, bytes, size);
}

void mote_put_text(mote_buffer *buffer, const char *text) {
    mote_put_block(buffer, text, mote_text_length(text));
}

void mote_close_block(mote_buffer *buffer, uint32_t start) {
    uint8_t prefix[LONGEST_VARINT];
    uint32_t size = buffer->size - start;
    size_t length = spell_varint(prefix, size);
    if (!mote_put_space(buffer, length))
        return;
    mote_copy(buffer->data + start + length, buffer->data + start, size);
    mote_copy(buffer->data + start, prefix, length);
}

mote_reader mote_read(const void *bytes, size_t size) {
    const uint8_t *start = bytes ? bytes : (const void *)"";
    return (mote_reader){start, start + (bytes ? size : 0), false};
}

size_t mote_remaining(const mote_reader *reader) {
    return (size_t)(reader->end - reader->at);
}

bool mote_reject(mote_reader *reader) {
    reader->failed = true;
    reader->at = reader->end;
    return false;
}

const uint8_t *mote_get_bytes(mote_reader *reader, uint64_t size) {
    if (reader->failed || size > mote_remaining(reader)) {
        mote_reject(reader);
        return NULL;
    }
    reader->at += size;
    return reader->at - size;
}

/* Fills the `size` bytes at `value`, unless too few remain, and returns `value`. */
static void *get_fixed(mote_reader *reader, void *value, size_t size) {
    const uint8_t *bytes = mote_get_bytes(reader, size);
    if (bytes)
        mote_copy(value, bytes, size);
    return value;
}

#define GET(reader, type) (*(type *)get_fixed(reader, &(type){0}, sizeof(type)))

uint8_t mote_get_u8(mote_reader *reader) {
    return GET(reader, uint8_t);
}

uint32_t mote_get_u32(mote_reader *reader) {
    return GET(reader, uint32_t);
}

uint64_t mote_get_u64(mote_reader *reader) {
    return GET(reader, uint64_t);
}

static double finite_or_rejected(mote_reader *reader, double value) {
    if (__builtin_isfinite(value))
        return value;
    mote_reject(reader);
    return 0;
}

float mote_get_f32(mote_reader *reader) {
    return (float)finite_or_rejected(reader, GET(reader, float));
}

double mote_get_f64(mote_reader *reader) {
    return finite_or_rejected(reader, GET(reader, double));
}

uint64_t mote_get_varint(mote_reader *reader) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && reader->at < reader->end; shift += 7) {
        uint8_t byte = *reader->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    mote_reject(reader);
    return 0;
}

mote_reader mote_get_block(mote_reader *reader) {
    uint64_t size = mote_get_varint(reader);
    mote_reader block = mote_read(mote_get_bytes(reader, size), (size_t)size);
    block.failed = reader->failed;
    return block;
}

bool mote_get_text(mote_reader *reader, char *text, size_t capacity) {
    mote_reader block = mote_get_block(reader);
    size_t length = mote_remaining(&block);
    text[0] = 0;
    if (block.failed || length >= capacity)
        return mote_reject(reader);
    mote_copy(text, block.at, length);
    text[length] = 0;
    return true;
}
