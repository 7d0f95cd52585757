/* A prefix code over the magnitudes of numbers, made afresh for each list. */
#ifndef MOTE_SNAPSHOT_HUFFMAN_H
#define MOTE_SNAPSHOT_HUFFMAN_H

#include "engine/base/bytes.h"

#define MOTE_TOKENS 128

typedef struct {
    uint8_t length[MOTE_TOKENS];
    uint32_t first, end; /* the range of tokens in use */
    uint32_t bits;       /* of the coded numbers */
} mote_huffman;

/* Returns the bytes that writing `numbers` with this code would take. `count` is at least 1. */
uint32_t mote_huffman_plan(mote_huffman *code, const uint32_t *numbers, uint32_t count);
void mote_huffman_put(mote_buffer *out, const mote_huffman *code, const uint32_t *numbers, uint32_t count);
bool mote_huffman_get(mote_reader *in, uint32_t *numbers, uint32_t count);

#endif
