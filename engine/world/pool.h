/* A system's particles, in birth order, in blocks of up to MOTE_CHUNK_SIZE. Each block is a struct of arrays.
 * The dead stay in place until a block is worth closing up, so where they lie is each copy's own affair. */
#ifndef MOTE_POOL_H
#define MOTE_POOL_H

#include "engine/wide/kernels.h"

typedef struct {
    mote_word *words;
    uint32_t count;
    mote_census census;
} mote_block;

typedef struct {
    mote_block *blocks;
    uint32_t block_count, block_capacity;
    uint32_t live;
    uint32_t stored, width;       /* a bit for each channel that blocks hold, and how many they are */
    uint8_t order[MOTE_CHANNELS]; /* those channels, as they lie in a block */
    mote_word uniform[MOTE_CHANNELS];
    void *spare; /* a list of empty blocks, so that a steady tick allocates nothing */
    uint32_t spare_count;
} mote_pool;

void mote_pool_init(mote_pool *pool);
/* Removes every particle and frees everything. The pool stays usable. */
void mote_pool_clear(mote_pool *pool);
void mote_pool_chunk(const mote_pool *pool, uint32_t block, mote_chunk *chunk);
size_t mote_pool_bytes(const mote_pool *pool);

/* Both are false when out of memory. `channels` has a bit for each that must be stored from now on. */
bool mote_pool_store(mote_pool *pool, uint32_t channels);
bool mote_pool_append(mote_pool *pool, const mote_kernels *kernels, const mote_chunk *births);

/* Steps one block. Different blocks may be stepped at once; then call mote_pool_settle. */
void mote_pool_advance(mote_pool *pool, uint32_t block, const mote_kernels *kernels, const mote_plan *plan,
                       mote_events *events);
/* Drops empty blocks, joins sparse ones and counts the living. */
void mote_pool_settle(mote_pool *pool);

/* Leaves no dead slot, and every block but the last full. */
void mote_pool_pack(mote_pool *pool, const mote_kernels *kernels);

/* Marks the slots from `count` to the end of the widest vector as dead. */
void mote_chunk_seal(const mote_chunk *chunk);

#endif
