/* A system's particles, in birth order, in blocks of up to MOTE_CHUNK_SIZE. Each block is a struct of arrays.
 * The dead stay in place until a block is worth closing up, so where they lie is each copy's own affair.
 * So is when they move: a block that only coasts owes its ticks until it is read, and then takes them all in one pass
 * over its memory, with the same arithmetic. */
#ifndef MOTE_POOL_H
#define MOTE_POOL_H

#include "engine/step/kernels.h"

typedef struct {
    mote_word *words;
    uint32_t count;
    uint16_t skipped_slots; /* the first this many slots are `skipped_ticks` ticks behind */
    uint8_t skipped_ticks;
    uint8_t flush_phase; /* counts ticks, so that blocks take turns at catching up */
    mote_life_counts lives;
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
    mote_coasting coasting; /* of the ticks that are owed */
    mote_coast_kernel *coast;
    bool coasting_changed; /* `coasting` changed in this tick */
} mote_particle_pool;

void mote_particles_init(mote_particle_pool *pool);
/* Removes every particle and frees everything. The pool stays usable. */
void mote_particles_clear(mote_particle_pool *pool);
/* Brings the block up to date, so one thread at a time may ask for it. */
void mote_particles_flush_block(mote_particle_pool *pool, uint32_t block, mote_chunk *chunk);
size_t mote_particles_bytes(const mote_particle_pool *pool);

/* A bit for each residual channel that a particle may have. */
static inline uint32_t mote_particles_residuals(const mote_particle_pool *pool) {
    uint32_t channels = pool->stored & 7U << MOTE_RESIDUAL_X;
    for (mote_channel channel = MOTE_RESIDUAL_X; channel <= MOTE_RESIDUAL_Z; channel++)
        channels |= (uint32_t)(pool->uniform[channel].bits != 0) << channel;
    return channels;
}

/* Both are false when out of memory. `channels` has a bit for each that must be stored from now on. */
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
