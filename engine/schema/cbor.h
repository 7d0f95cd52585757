/* The part of CBOR (RFC 8949) that Mote writes: definite lengths, and floats of 32 bits. */
#ifndef MOTE_CBOR_H
#define MOTE_CBOR_H

#include "engine/base/bytes.h"

typedef enum {
    MOTE_CBOR_UNSIGNED = 0,
    MOTE_CBOR_BYTES = 2,
    MOTE_CBOR_TEXT = 3,
    MOTE_CBOR_ARRAY = 4,
    MOTE_CBOR_MAP = 5,
    MOTE_CBOR_TAG = 6,
    MOTE_CBOR_SIMPLE = 7,
} mote_cbor_major;

enum { MOTE_CBOR_FALSE = 20, MOTE_CBOR_TRUE = 21, MOTE_CBOR_NULL = 22 };

/* `value` is the number, the length, the count of items or pairs, or the simple value. */
void mote_cbor_put(mote_buffer *out, mote_cbor_major major, uint32_t value);
/* Fills in the count of a map or array that was put at `start` with a count of 0. */
void mote_cbor_set_count(mote_buffer *out, uint32_t start, uint32_t count);
void mote_cbor_put_text(mote_buffer *out, const char *text);
void mote_cbor_put_float(mote_buffer *out, float value);

bool mote_cbor_next_is(const mote_reader *in, mote_cbor_major major);
/* Reads a null if one is next. */
bool mote_cbor_take_null(mote_reader *in);
/* Any other major type is malformed, and so is a length or count beyond what remains. */
uint32_t mote_cbor_get(mote_reader *in, mote_cbor_major major);
bool mote_cbor_get_text(mote_reader *in, char *text, size_t capacity);
float mote_cbor_get_float(mote_reader *in);
void mote_cbor_skip(mote_reader *in, uint64_t items);

#endif
