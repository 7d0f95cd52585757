#include "engine/world/swarm.h"

#include "engine/solvers/solver.h"

/* Acceleration, wind, drag and touched. */
#define EXTRA_ARRAYS 8

void mote_swarm_free(mote_swarm *swarm) {
    if (swarm->state && mote_solver_list[swarm->kind]->free_state)
        mote_solver_list[swarm->kind]->free_state(swarm->state);
    mote_release(swarm->state);
    mote_release(swarm->memory);
    *swarm = (mote_swarm){0};
}

bool mote_swarm_follow(mote_swarm *swarm, const mote_variant *solver) {
    if (swarm->state && (!solver->value || solver->kind != swarm->kind))
        mote_swarm_free(swarm);
    if (swarm->state || !solver->value)
        return true;
    swarm->kind = solver->kind;
    swarm->state = mote_allocate_zeroed(mote_solver_list[solver->kind]->state_size);
    return swarm->state != NULL;
}

mote_chunk mote_swarm_chunk(const mote_swarm *swarm, uint32_t index) {
    mote_chunk chunk = swarm->particles;
    uint32_t first = index * MOTE_CHUNK_SIZE;
    chunk.count = chunk.count - first < MOTE_CHUNK_SIZE ? chunk.count - first : MOTE_CHUNK_SIZE;
    for (mote_channel channel = 0; channel < MOTE_CHANNELS; channel++)
        chunk.channel[channel] = chunk.channel[channel] ? chunk.channel[channel] + first : NULL;
    return chunk;
}

static bool tell_solver(mote_swarm *swarm, const mote_pool *pool, uint32_t slots) {
    const mote_solver *solver = mote_solver_list[swarm->kind];
    if (!solver->renumber)
        return true;
    if (!mote_reserve(&swarm->memory, &swarm->capacity, slots, sizeof(mote_word)))
        return false;
    uint32_t *now_at = (uint32_t *)swarm->memory, slot = 0, living = 0;
    for (uint32_t block = 0; block < pool->block_count; block++) {
        mote_chunk chunk;
        mote_pool_chunk(pool, block, &chunk);
        for (uint32_t i = 0; i < chunk.count; i++)
            now_at[slot++] =
                chunk.channel[MOTE_AGE][i].number < chunk.channel[MOTE_LIFE][i].number ? living++ : MOTE_GONE;
    }
    return solver->renumber(swarm->state, now_at, slots);
}

bool mote_swarm_pack(mote_swarm *swarm, mote_pool *pool, const mote_kernels *kernels) {
    uint32_t slots = 0;
    for (uint32_t block = 0; block < pool->block_count; block++)
        slots += pool->blocks[block].count;
    if (slots != pool->live && !tell_solver(swarm, pool, slots))
        return false;
    mote_pool_pack(pool, kernels);
    return true;
}

static bool lay_out(mote_swarm *swarm, const mote_pool *pool) {
    /* The extra cache line keeps the arrays from all falling in the same cache sets. */
    size_t length = (size_t)pool->block_count * MOTE_CHUNK_SIZE + 16;
    if (!mote_reserve(&swarm->memory, &swarm->capacity, (pool->width + EXTRA_ARRAYS) * length, sizeof(mote_word)))
        return false;
    swarm->particles = (mote_chunk){.count = pool->live, .uniform = pool->uniform};
    mote_word *next = swarm->memory;
    for (uint32_t i = 0; i < pool->width; i++, next += length)
        swarm->particles.channel[pool->order[i]] = next;
    for (int axis = 0; axis < 3; axis++, next += length)
        swarm->acceleration[axis] = (float *)next;
    for (int axis = 0; axis < 3; axis++, next += length)
        swarm->wind[axis] = (float *)next;
    swarm->drag = (float *)next;
    swarm->touched = (int32_t *)(next + length);
    mote_zero(swarm->touched, length * sizeof(int32_t));
    return true;
}

bool mote_swarm_step(mote_swarm *swarm, mote_pool *pool, const mote_kernels *kernels, const mote_plan *plan,
                     mote_events *events) {
    if (!mote_swarm_pack(swarm, pool, kernels) || !lay_out(swarm, pool))
        return false;
    mote_chunk chunk;
    for (uint32_t block = 0; block < pool->block_count; block++) {
        mote_pool_chunk(pool, block, &chunk);
        kernels->gather(plan, &chunk, swarm, block);
    }
    if (pool->live && !kernels->solve(plan, swarm))
        return false;
    pool->live = 0;
    for (uint32_t block = 0; block < pool->block_count; block++) {
        mote_pool_chunk(pool, block, &chunk);
        kernels->scatter(plan, &chunk, swarm, block, events);
        pool->blocks[block].census = kernels->take_census(&chunk);
        pool->live += pool->blocks[block].census.live;
    }
    return true;
}
