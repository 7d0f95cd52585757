/* The count; if any, a bit for each stored channel, the attributes' keys, and the value of each other channel; then
 * runs, each a count, its stored channels and its attributes. A channel is four planes of bytes, of each value less the
 * one before, which zstd packs well. */
#include "engine/pool/key_frame.h"

/* The count of attributes lies above the channels' bits. */
#define ATTRIBUTES_SHIFT 32

static void put_array(mote_buffer *out, const mote_chunk *chunk, const mote_word *array, uint32_t live) {
    uint8_t *planes = array ? mote_put_space(out, (size_t)live * 4) : NULL;
    for (uint32_t i = 0, previous = 0; planes && i < chunk->count; i++) {
        if (!(chunk->channel[MOTE_AGE][i].number < chunk->channel[MOTE_LIFE][i].number))
            continue;
        uint32_t change = array[i].bits - previous;
        previous += change;
        for (size_t plane = 0; plane < 4; plane++)
            planes[plane * live] = (uint8_t)(change >> 8 * plane);
        planes++;
    }
}

static void put_run(mote_buffer *out, const mote_chunk *chunk, uint32_t live) {
    mote_put_varint(out, live);
    for (mote_channel channel = 0; channel < MOTE_CHANNELS; channel++)
        put_array(out, chunk, chunk->channel[channel], live);
    for (uint32_t slot = 0; slot < chunk->attribute_count; slot++)
        put_array(out, chunk, mote_attribute_array(chunk, slot), live);
}

void mote_put_key_frame(mote_buffer *out, mote_particle_pool *pool) {
    mote_put_varint(out, pool->live);
    if (!pool->live)
        return;
    mote_put_varint(out, pool->stored | (uint64_t)pool->attributes.count << ATTRIBUTES_SHIFT);
    for (uint32_t slot = 0; slot < pool->attributes.count; slot++)
        mote_put_u32(out, pool->attributes.keys[slot]);
    for (mote_channel channel = 0; channel < MOTE_CHANNELS; channel++)
        if (!(pool->stored & 1U << channel))
            mote_put_u32(out, pool->uniform[channel].bits);
    for (uint32_t block = 0; block < pool->block_count; block++) {
        mote_chunk chunk;
        mote_particles_flush_into(pool, block, &chunk);
        if (pool->blocks[block].lives.live)
            put_run(out, &chunk, pool->blocks[block].lives.live);
    }
}

static void get_array(mote_reader *in, mote_word *array, uint32_t count) {
    const uint8_t *planes = array ? mote_get_bytes(in, (uint64_t)count * 4) : NULL;
    for (uint32_t i = 0, value = 0; planes && i < count; i++) {
        for (size_t plane = 0; plane < 4; plane++)
            value += (uint32_t)planes[plane * count + i] << 8 * plane;
        array[i].bits = value;
    }
}

static bool get_run(mote_reader *in, const mote_chunk *chunk) {
    for (mote_channel channel = 0; channel < MOTE_CHANNELS; channel++)
        get_array(in, chunk->channel[channel], chunk->count);
    for (uint32_t slot = 0; slot < chunk->attribute_count; slot++)
        get_array(in, mote_attribute_array(chunk, slot), chunk->count);
    for (mote_channel channel = MOTE_AGE; channel <= MOTE_LIFE && !in->failed; channel++)
        for (uint32_t i = 0; i < chunk->count; i++)
            if (!(chunk->channel[channel][i].number >= 0 && chunk->channel[channel][i].number < 0x1p24f))
                return mote_reject(in);
    return !in->failed;
}

static bool get_runs(mote_reader *in, mote_particle_pool *pool, const mote_kernels *kernels, uint64_t stored,
                     uint64_t left) {
    mote_spawn_batch run;
    run.chunk = (mote_chunk){
        .uniform = run.uniform, .attributes = run.attributes[0], .attribute_count = pool->attributes.count};
    for (mote_channel channel = 0; channel < MOTE_CHANNELS; channel++) {
        run.chunk.channel[channel] = stored >> channel & 1 ? run.storage[channel] : NULL;
        run.uniform[channel].bits = run.chunk.channel[channel] ? 0 : mote_get_u32(in);
    }
    for (; left; left -= run.chunk.count) {
        uint64_t count = mote_get_varint(in);
        run.chunk.count = (uint32_t)count;
        if (count == 0 || count > left || count > MOTE_CHUNK_SIZE || !get_run(in, &run.chunk))
            return false;
        mote_chunk_seal(&run.chunk);
        if (!mote_particles_append(pool, kernels, &run.chunk))
            return false;
    }
    return true;
}

bool mote_get_key_frame(mote_reader *in, mote_particle_pool *pool, const mote_kernels *kernels) {
    uint64_t left = mote_get_varint(in);
    if (!left)
        return !in->failed;
    uint64_t stored = mote_get_varint(in) | ((1U << MOTE_FIRST_LAZY) - 1);
    if (stored >> ATTRIBUTES_SHIFT > MOTE_MAX_ATTRIBUTES)
        return mote_reject(in);
    /* Its system may have been edited since, so the pool takes the attributes as they were, and then its own again. */
    mote_attribute_layout own = pool->attributes, saved = {.count = (uint32_t)(stored >> ATTRIBUTES_SHIFT)};
    for (uint32_t slot = 0; slot < saved.count; slot++)
        saved.keys[slot] = mote_get_u32(in);
    return mote_particles_set_attributes(pool, &saved) && get_runs(in, pool, kernels, stored, left) &&
           mote_particles_set_attributes(pool, &own);
}
