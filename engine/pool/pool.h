/* A system's particles, in birth order, in blocks of up to MOTE_CHUNK_SIZE. Each block is a struct of arrays. A dead
 * particle keeps its slot until the block is worth compacting, so two copies of a world may lay out the same
 * particles differently.
 *
 * Lazy coasting. A block whose particles feel only the system's shared acceleration and drag is not moved each tick.
 * It counts the ticks that it has skipped, and a flush applies them all in one pass over its memory, with the same
 * arithmetic and so the same bits. Deaths are forecast meanwhile, so the count of the living is always right. A
 * block is flushed when it is read, when the shared motion changes, and at least every 16 ticks. The way to its
 * particles is through a flush, so a reader finds them in the cache where the flush has just put them.
 *
 * A viewer keeps copies of blocks on its GPU (picture/gpu_store.h), so each block counts the changes that a copy could
 * not foresee. The counts are no part of the world's state. */
#ifndef MOTE_POOL_H
#define MOTE_POOL_H

#include "engine/step/kernels.h"

typedef struct {
    mote_word *words;
    uint32_t count;
    uint16_t skipped_slots; /* the first this many slots are `skipped_ticks` ticks behind */
    uint8_t skipped_ticks;
    uint8_t flush_phase; /* counts ticks, and differs between blocks so that they flush in different ticks */
    mote_life_counts lives;
    uint32_t serial; /* rises from block to block */
    uint32_t steps;  /* ticks in which it did other than go on coasting */
    uint32_t edits;  /* changes to its slots, or to a channel that is neither unseen nor in MOTE_STEPPED_CHANNELS */
} mote_block;

/* What an ordinary step may change in a particle's looks, apart from adding 1 to its age. */
#define MOTE_STEPPED_CHANNELS (((1U << MOTE_AGE) - 1) | 1U << MOTE_HEAT | 1U << MOTE_ENERGY)

typedef struct {
    mote_block *blocks;
    uint32_t block_count, block_capacity;
    uint32_t live;
    uint32_t stored, width;       /* a bit for each channel that blocks hold, and how many they are */
    uint8_t order[MOTE_CHANNELS]; /* those channels, as they lie in a block */
    mote_word uniform[MOTE_CHANNELS];
    mote_attribute_layout attributes; /* their arrays follow those of the channels */
    void *spare;                      /* a list of empty blocks, so that a steady tick allocates nothing */
    uint32_t spare_count;
    mote_coasting coasting; /* of the skipped ticks */
    mote_coast_kernel *coast;
    bool coasting_changed; /* `coasting` changed in this tick */
    uint32_t ticks, next_serial;
} mote_particle_pool;

void mote_particles_init(mote_particle_pool *pool);
/* Removes every particle and frees everything. The pool stays usable, with the same attributes. */
void mote_particles_clear(mote_particle_pool *pool);
/* Applies the block's skipped ticks, and returns its particles to be changed. Different blocks may be flushed at once.
 */
mote_chunk mote_particles_flush_block(mote_particle_pool *pool, uint32_t block);
/* The same for a caller that only reads them, which is not counted as an edit. */
void mote_particles_flush_into(mote_particle_pool *pool, uint32_t block, mote_chunk *chunk);
/* For a reader of a few slots, which a flush of the whole block would cost far more. It peeks at the block as it lies,
 * copies a slot to `at` in a chunk of its own, and has that copy catch up on the ticks that the slot is behind. */
void mote_particles_peek(const mote_particle_pool *pool, uint32_t block, mote_chunk *chunk);
void mote_particles_catch_up(const mote_particle_pool *pool, uint32_t block, uint32_t slot, const mote_chunk *copy,
                             uint32_t at);

static inline uint32_t mote_block_ticks_behind(const mote_block *block, uint32_t slot) {
    return slot < block->skipped_slots ? block->skipped_ticks : 0;
}

size_t mote_particles_bytes(const mote_particle_pool *pool);

/* A bit for each residual channel that a particle may have. */
static inline uint32_t mote_particles_residuals(const mote_particle_pool *pool) {
    uint32_t channels = pool->stored & 7U << MOTE_RESIDUAL_X;
    for (mote_channel channel = MOTE_RESIDUAL_X; channel <= MOTE_RESIDUAL_Z; channel++)
        channels |= (uint32_t)(pool->uniform[channel].bits != 0) << channel;
    return channels;
}

/* The arrays in a block. */
static inline uint32_t mote_particles_arrays(const mote_particle_pool *pool) {
    return pool->width + pool->attributes.count;
}

/* These three are false when out of memory. The living keep the attributes that stay, and have 0 in new ones. */
bool mote_particles_set_attributes(mote_particle_pool *pool, const mote_attribute_layout *attributes);
/* `channels` has a bit for each that must be stored from now on. */
bool mote_particles_store(mote_particle_pool *pool, uint32_t channels);
bool mote_particles_append(mote_particle_pool *pool, const mote_kernels *kernels, const mote_chunk *births);

/* Says how a tick's particles will coast, before any block takes that tick. */
void mote_particles_set_coasting(mote_particle_pool *pool, const mote_kernels *kernels, const mote_coasting *coasting);
/* Steps one block. Different blocks may be stepped at once; then call mote_particles_merge. */
void mote_particles_advance(mote_particle_pool *pool, uint32_t block, const mote_kernels *kernels,
                            const mote_step_plan *plan, mote_events *events);
/* Drops empty blocks, joins sparse ones and counts the living. */
void mote_particles_merge(mote_particle_pool *pool);

/* Leaves no dead slot, and every block but the last full. */
void mote_particles_pack(mote_particle_pool *pool, const mote_kernels *kernels);

/* Marks the slots from `count` to the end of the widest vector as dead. */
void mote_chunk_seal(const mote_chunk *chunk);

#endif
