/* Little-endian writing and reading. Failure is sticky, so callers check once, at the end. */
#ifndef MOTE_BYTES_H
#define MOTE_BYTES_H

#include "engine/base/memory.h"

/* Zeroed, it is empty and ready. `failed` means out of memory. */
typedef struct {
    uint8_t *data;
    uint32_t size, capacity;
    bool failed;
} mote_buffer;

void mote_buffer_free(mote_buffer *buffer);
/* Empties the buffer and keeps its memory. */
void mote_buffer_clear(mote_buffer *buffer);
/* Appends `size` bytes for the caller to fill. NULL when out of memory. */
uint8_t *mote_put_space(mote_buffer *buffer, size_t size);
void mote_put_bytes(mote_buffer *buffer, const void *bytes, size_t size);
void mote_put_u8(mote_buffer *buffer, uint8_t value);
void mote_put_u32(mote_buffer *buffer, uint32_t value);
void mote_put_u64(mote_buffer *buffer, uint64_t value);
void mote_put_f32(mote_buffer *buffer, float value);
void mote_put_f64(mote_buffer *buffer, double value);
/* Unsigned LEB128. */
void mote_put_varint(mote_buffer *buffer, uint64_t value);
/* A varint length, then the bytes. */
void mote_put_block(mote_buffer *buffer, const void *bytes, size_t size);
void mote_put_text(mote_buffer *buffer, const char *text);
/* Turns everything written since `start` (an earlier `size`) into a block. */
void mote_close_block(mote_buffer *buffer, uint32_t start);

/* Reading past the end yields zeros and sets `failed`. */
typedef struct {
    const uint8_t *at, *end;
    bool failed;
} mote_reader;

mote_reader mote_read(const void *bytes, size_t size);
size_t mote_remaining(const mote_reader *reader);
/* Marks the input malformed and returns false. */
bool mote_reject(mote_reader *reader);
/* NULL when fewer than `size` bytes remain. */
const uint8_t *mote_get_bytes(mote_reader *reader, uint64_t size);
uint8_t mote_get_u8(mote_reader *reader);
uint32_t mote_get_u32(mote_reader *reader);
uint64_t mote_get_u64(mote_reader *reader);
/* Infinities and NaN are malformed. */
float mote_get_f32(mote_reader *reader);
double mote_get_f64(mote_reader *reader);
uint64_t mote_get_varint(mote_reader *reader);
mote_reader mote_get_block(mote_reader *reader);
/* Reads a block into `text`, which holds `capacity` bytes with the terminator. */
bool mote_get_text(mote_reader *reader, char *text, size_t capacity);

#endif
