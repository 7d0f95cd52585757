#include "engine/solvers/buffers.h"

#include "engine/solvers/solver.h"

/* Acceleration, wind, drag and touched. */
#define EXTRA_ARRAYS 8

void mote_solver_free(mote_solver_buffers *buffers) {
    if (buffers->state && mote_solver_list[buffers->kind]->free_state)
        mote_solver_list[buffers->kind]->free_state(buffers->state);
    mote_release(buffers->state);
    mote_release(buffers->memory);
    *buffers = (mote_solver_buffers){0};
}

bool mote_solver_select(mote_solver_buffers *buffers, const mote_variant *solver) {
    if (buffers->state && (!solver->value || solver->kind != buffers->kind))
        mote_solver_free(buffers);
    if (buffers->state || !solver->value)
        return true;
    buffers->kind = solver->kind;
    buffers->state = mote_allocate_zeroed(mote_solver_list[solver->kind]->state_size);
    return buffers->state != NULL;
}

mote_chunk mote_solver_chunk(const mote_solver_buffers *buffers, uint32_t index) {
    mote_chunk chunk = buffers->particles;
    uint32_t first = index * MOTE_CHUNK_SIZE;
    chunk.count = chunk.count - first < MOTE_CHUNK_SIZE ? chunk.count - first : MOTE_CHUNK_SIZE;
    for (mote_channel channel = 0; channel < MOTE_CHANNELS; channel++)
        chunk.channel[channel] = chunk.channel[channel] ? chunk.channel[channel] + first : NULL;
    return chunk;
}

static bool tell_solver(mote_solver_buffers *buffers, mote_particle_pool *pool, uint32_t slots) {
    const mote_solver *solver = mote_solver_list[buffers->kind];
    if (!solver->renumber)
        return true;
    if (!mote_reserve(&buffers->memory, &buffers->capacity, slots, sizeof(mote_word)))
        return false;
    uint32_t *now_at = (uint32_t *)buffers->memory, slot = 0, living = 0;
    for (uint32_t block = 0; block < pool->block_count; block++) {
        mote_chunk chunk = mote_particles_flush_block(pool, block);
        for (uint32_t i = 0; i < chunk.count; i++)
            now_at[slot++] =
                chunk.channel[MOTE_AGE][i].number < chunk.channel[MOTE_LIFE][i].number ? living++ : MOTE_GONE;
    }
    MOTE_ASSERT(living == pool->live);
    return solver->renumber(buffers->state, now_at, slots);
}

bool mote_solver_pack(mote_solver_buffers *buffers, mote_particle_pool *pool, const mote_kernels *kernels) {
    uint32_t slots = 0;
    for (uint32_t block = 0; block < pool->block_count; block++)
        slots += pool->blocks[block].count;
    if (slots != pool->live && !tell_solver(buffers, pool, slots))
        return false;
    mote_particles_pack(pool, kernels);
    return true;
}

static bool lay_out(mote_solver_buffers *buffers, const mote_particle_pool *pool) {
    MOTE_ASSERT(pool->block_count == (pool->live + MOTE_CHUNK_SIZE - 1) / MOTE_CHUNK_SIZE);
    /* The extra cache line keeps the arrays from all falling in the same cache sets. */
    size_t length = (size_t)pool->block_count * MOTE_CHUNK_SIZE + 16;
    if (!mote_reserve(&buffers->memory, &buffers->capacity, (pool->width + EXTRA_ARRAYS) * length, sizeof(mote_word)))
        return false;
    buffers->particles = (mote_chunk){.count = pool->live, .uniform = pool->uniform};
    mote_word *next = buffers->memory;
    for (uint32_t i = 0; i < pool->width; i++, next += length)
        buffers->particles.channel[pool->order[i]] = next;
    for (int axis = 0; axis < 3; axis++, next += length)
        buffers->acceleration[axis] = (float *)next;
    for (int axis = 0; axis < 3; axis++, next += length)
        buffers->wind[axis] = (float *)next;
    buffers->drag = (float *)next;
    buffers->touched = (int32_t *)(next + length);
    mote_zero(buffers->touched, length * sizeof(int32_t));
    return true;
}

bool mote_solver_step(mote_solver_buffers *buffers, mote_particle_pool *pool, const mote_kernels *kernels,
                      const mote_step_plan *plan, mote_events *events) {
    if (!mote_solver_pack(buffers, pool, kernels) || !lay_out(buffers, pool))
        return false;
    for (uint32_t block = 0; block < pool->block_count; block++) {
        mote_chunk chunk = mote_particles_flush_block(pool, block);
        kernels->gather(plan, &chunk, buffers, block);
        mote_solver_yield(buffers);
    }
    if (pool->live && !kernels->solve(plan, buffers))
        return false;
    pool->live = 0;
    for (uint32_t block = 0; block < pool->block_count; block++) {
        mote_chunk chunk = mote_particles_flush_block(pool, block);
        kernels->scatter(plan, &chunk, buffers, block, events);
        pool->blocks[block].lives = kernels->count_lives(&chunk);
        pool->live += pool->blocks[block].lives.live;
        mote_solver_yield(buffers);
    }
    return true;
}
