#include "engine/pool/pool.h"

#define CHANNEL_BYTES (MOTE_CHUNK_SIZE * sizeof(mote_word))
/* A block in which lives end is read when its forecast runs out, so waiting longer would save little. */
#define MAX_SKIPPED_TICKS (MOTE_FORECAST_TICKS + 1)

void mote_particles_init(mote_particle_pool *pool) {
    *pool = (mote_particle_pool){.stored = (1U << MOTE_FIRST_LAZY) - 1, .width = MOTE_FIRST_LAZY};
    for (uint32_t channel = 0; channel < MOTE_FIRST_LAZY; channel++)
        pool->order[channel] = (uint8_t)channel;
    mote_copy(pool->uniform, mote_channel_defaults, sizeof pool->uniform);
}

static mote_word *take_spare(mote_particle_pool *pool) {
    MOTE_ASSERT(pool->spare && pool->spare_count);
    void **words = pool->spare;
    pool->spare = *words;
    pool->spare_count--;
    return (mote_word *)words;
}

static void give_spare(mote_particle_pool *pool, mote_word *words) {
    *(void **)words = pool->spare;
    pool->spare = words;
    pool->spare_count++;
}

/* A steady flow still sets a new record now and then, so a large pool grows by more than it needs. */
static bool add_spares(mote_particle_pool *pool) {
    for (uint32_t i = 0; i <= pool->block_count / 32; i++) {
        mote_word *words = mote_allocate_zeroed(mote_particles_arrays(pool) * CHANNEL_BYTES);
        if (!words)
            break;
        give_spare(pool, words);
    }
    return pool->spare != NULL;
}

static void trim_spares(mote_particle_pool *pool, uint32_t keep) {
    while (pool->spare_count > keep)
        mote_release(take_spare(pool));
}

void mote_particles_clear(mote_particle_pool *pool) {
    for (uint32_t i = 0; i < pool->block_count; i++)
        mote_release(pool->blocks[i].words);
    trim_spares(pool, 0);
    mote_release(pool->blocks);
    uint32_t next_serial = pool->next_serial;
    const mote_attribute_layout attributes = pool->attributes;
    mote_particles_init(pool);
    pool->next_serial = next_serial;
    pool->attributes = attributes;
}

static mote_word *array_of(const mote_block *block, size_t position) {
    return block->words + position * MOTE_CHUNK_SIZE;
}

static void flush(const mote_particle_pool *pool, mote_block *block, const mote_word *following) {
    MOTE_ASSERT(!block->skipped_ticks ||
                (block->skipped_ticks <= MAX_SKIPPED_TICKS && block->skipped_slots <= block->count));
    if (block->skipped_ticks)
        pool->coast(&pool->coasting, block->words, block->skipped_slots, block->skipped_ticks, following);
    block->skipped_ticks = 0;
}

void mote_particles_peek(const mote_particle_pool *pool, uint32_t block, mote_chunk *chunk) {
    MOTE_ASSERT(block < pool->block_count);
    /* Unrolled, since the string instructions that would clear it are slow to start. */
#pragma GCC unroll 64
    for (mote_channel channel = MOTE_FIRST_LAZY; channel < MOTE_CHANNELS; channel++)
        chunk->channel[channel] = NULL;
    chunk->count = pool->blocks[block].count;
    chunk->uniform = pool->uniform;
    chunk->following = block + 1 < pool->block_count ? pool->blocks[block + 1].words : NULL;
    for (uint32_t i = 0; i < pool->width; i++)
        chunk->channel[pool->order[i]] = array_of(&pool->blocks[block], i);
    chunk->attributes = array_of(&pool->blocks[block], pool->width);
    chunk->attribute_count = pool->attributes.count;
}

void mote_particles_catch_up(const mote_particle_pool *pool, uint32_t block, uint32_t slot, const mote_chunk *copy,
                             uint32_t at) {
    const mote_coasting *by = &pool->coasting;
    for (uint32_t ticks = mote_block_ticks_behind(&pool->blocks[block], slot); ticks; ticks--) {
        for (int axis = 0; axis < 3; axis++) {
            float *velocity = &copy->channel[MOTE_VX + axis][at].number;
            copy->channel[MOTE_X + axis][at].number += *velocity * by->reach + (&by->fall.x)[axis];
            *velocity = *velocity * by->keep + (&by->gain.x)[axis];
        }
        copy->channel[MOTE_AGE][at].number += 1;
    }
}

void mote_particles_flush_into(mote_particle_pool *pool, uint32_t block, mote_chunk *chunk) {
    mote_particles_peek(pool, block, chunk);
    flush(pool, &pool->blocks[block], chunk->following);
}

mote_chunk mote_particles_flush_block(mote_particle_pool *pool, uint32_t block) {
    mote_chunk chunk;
    mote_particles_flush_into(pool, block, &chunk);
    pool->blocks[block].edits++;
    return chunk;
}

size_t mote_particles_bytes(const mote_particle_pool *pool) {
    return (size_t)(pool->block_count + pool->spare_count) * mote_particles_arrays(pool) * CHANNEL_BYTES +
           pool->block_capacity * sizeof(mote_block);
}

static void seal(mote_word *age, mote_word *life, uint32_t count) {
    for (; count % MOTE_WIDEST_VECTOR; count++)
        age[count].number = life[count].number = 0;
}

void mote_chunk_seal(const mote_chunk *chunk) {
    seal(chunk->channel[MOTE_AGE], chunk->channel[MOTE_LIFE], chunk->count);
}

static void set_count(mote_block *block, uint32_t count) {
    MOTE_ASSERT(count <= MOTE_CHUNK_SIZE);
    block->count = count;
    block->edits++;
    seal(array_of(block, MOTE_AGE), array_of(block, MOTE_LIFE), count);
}

static void fill(mote_word *array, mote_word value, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        array[i] = value;
}

static void copy_attributes(mote_word *to, const mote_attribute_layout *layout, const mote_word *from,
                            const mote_attribute_layout *before) {
    for (uint32_t slot = 0; slot < layout->count; slot++, to += MOTE_CHUNK_SIZE) {
        int source = mote_slot_of_key(before, layout->keys[slot]);
        if (source < 0)
            mote_zero(to, CHANNEL_BYTES);
        else
            mote_copy(to, from + (size_t)source * MOTE_CHUNK_SIZE, CHANNEL_BYTES);
    }
}

static bool lay_out_blocks(mote_particle_pool *pool, uint32_t channels, const mote_attribute_layout *attributes) {
    uint32_t width = pool->width;
    for (uint32_t rest = channels & ~pool->stored; rest; rest &= rest - 1)
        pool->order[width++] = (uint8_t)__builtin_ctz(rest);
    trim_spares(pool, 0);
    for (uint32_t b = 0; b < pool->block_count; b++) {
        mote_block *block = &pool->blocks[b];
        mote_word *words = mote_allocate((width + attributes->count) * CHANNEL_BYTES);
        if (!words)
            return false;
        mote_copy(words, block->words, pool->width * CHANNEL_BYTES);
        copy_attributes(words + (size_t)width * MOTE_CHUNK_SIZE, attributes, array_of(block, pool->width),
                        &pool->attributes);
        mote_release(block->words);
        block->words = words;
        block->edits++;
        for (uint32_t i = pool->width; i < width; i++)
            fill(array_of(block, i), pool->uniform[pool->order[i]], MOTE_CHUNK_SIZE);
    }
    pool->stored |= channels;
    pool->width = width;
    pool->attributes = *attributes;
    return true;
}

bool mote_particles_store(mote_particle_pool *pool, uint32_t channels) {
    return !(channels & ~pool->stored) || lay_out_blocks(pool, channels, &pool->attributes);
}

bool mote_particles_set_attributes(mote_particle_pool *pool, const mote_attribute_layout *attributes) {
    return mote_same_words(attributes, &pool->attributes, sizeof *attributes) || lay_out_blocks(pool, 0, attributes);
}

static bool any_differs(const mote_word *values, uint32_t count, mote_word from) {
    for (uint32_t i = 0; i < count; i++)
        if (values[i].bits != from.bits)
            return true;
    return false;
}

/* The channels in which the births differ among themselves, or from the particles already here. */
static uint32_t varying_channels(mote_particle_pool *pool, const mote_chunk *births) {
    uint32_t varying = 0;
    for (mote_channel channel = MOTE_FIRST_LAZY; pool->block_count == 0 && channel < MOTE_CHANNELS; channel++)
        if (!(pool->stored & 1U << channel))
            pool->uniform[channel] = births->channel[channel] ? births->channel[channel][0] : births->uniform[channel];
#pragma GCC unroll 32
    for (mote_channel channel = MOTE_FIRST_LAZY; channel < MOTE_CHANNELS; channel++) {
        const mote_word *values = births->channel[channel];
        if (values ? !(pool->stored & 1U << channel) && any_differs(values, births->count, pool->uniform[channel])
                   : births->uniform[channel].bits != pool->uniform[channel].bits)
            varying |= 1U << channel;
    }
    return varying;
}

static mote_block *block_with_room(mote_particle_pool *pool) {
    if (pool->block_count && pool->blocks[pool->block_count - 1].count < MOTE_CHUNK_SIZE)
        return &pool->blocks[pool->block_count - 1];
    if (!mote_reserve(&pool->blocks, &pool->block_capacity, pool->block_count + 1, sizeof(mote_block)))
        return NULL;
    if (!pool->spare && !add_spares(pool))
        return NULL;
    pool->blocks[pool->block_count] = (mote_block){
        .words = take_spare(pool), .flush_phase = (uint8_t)pool->block_count, .serial = pool->next_serial++};
    return &pool->blocks[pool->block_count++];
}

/* Counts in `live` more particles, which are sure to outlast `safe_ticks`. */
static void add_lives(mote_life_counts *lives, uint32_t live, uint32_t safe_ticks) {
    if (!lives->live || safe_ticks < lives->safe_ticks)
        lives->safe_ticks = safe_ticks;
    if (!lives->live || safe_ticks < lives->forecast_ticks)
        lives->forecast_ticks = 0;
    lives->live += live;
}

bool mote_particles_append(mote_particle_pool *pool, const mote_kernels *kernels, const mote_chunk *births) {
    if (births->count && !mote_particles_store(pool, varying_channels(pool, births)))
        return false;
    mote_life_counts born = kernels->count_lives(births);
    for (uint32_t done = 0, count; done < births->count; done += count) {
        mote_block *block = block_with_room(pool);
        if (!block)
            return false;
        if (block->skipped_slots % MOTE_WIDEST_VECTOR)
            flush(pool, block, NULL);
        count = MOTE_CHUNK_SIZE - block->count;
        count = count < births->count - done ? count : births->count - done;
        for (uint32_t i = 0; i < pool->width; i++) {
            const mote_word *values = births->channel[pool->order[i]];
            if (values)
                mote_copy(array_of(block, i) + block->count, values + done, count * sizeof(mote_word));
            else
                fill(array_of(block, i) + block->count, births->uniform[pool->order[i]], count);
        }
        for (uint32_t slot = 0; slot < pool->attributes.count; slot++) {
            mote_word *to = array_of(block, pool->width + slot) + block->count;
            if (slot < births->attribute_count)
                mote_copy(to, mote_attribute_array(births, slot) + done, count * sizeof(mote_word));
            else
                mote_zero(to, count * sizeof(mote_word));
        }
        set_count(block, block->count + count);
        pool->live -= block->lives.live;
        if (born.live == births->count) {
            add_lives(&block->lives, count, born.safe_ticks);
        } else {
            mote_chunk chunk = mote_particles_flush_block(pool, pool->block_count - 1);
            block->lives = kernels->count_lives(&chunk);
        }
        pool->live += block->lives.live;
    }
    return true;
}

void mote_particles_set_coasting(mote_particle_pool *pool, const mote_kernels *kernels, const mote_coasting *coasting) {
    pool->coasting_changed = !mote_same_words(&pool->coasting, coasting, sizeof *coasting);
    for (uint32_t i = 0; pool->coasting_changed && i < pool->block_count; i++)
        flush(pool, &pool->blocks[i], NULL);
    pool->coasting = *coasting;
    pool->coast = kernels->coast;
    pool->ticks++;
}

static void skip_tick(const mote_particle_pool *pool, mote_block *block) {
    /* Births will join the last block's final vector, so that vector is moved every tick. */
    bool is_last = block == &pool->blocks[pool->block_count - 1];
    if (!block->skipped_ticks++)
        block->skipped_slots = (uint16_t)(block->count - (is_last ? block->count % MOTE_WIDEST_VECTOR : 0));
    if (block->count > block->skipped_slots)
        pool->coast(&pool->coasting, block->words + block->skipped_slots, block->count - block->skipped_slots, 1, NULL);
    /* A motion that changed will likely change again. Flushing here is parallel, and flushing at that change is not. */
    if (pool->coasting_changed) {
        flush(pool, block, is_last ? NULL : block[1].words);
        block->steps++;
    }
    if (++block->flush_phase % MAX_SKIPPED_TICKS == 0)
        flush(pool, block, NULL);
}

static void recount(mote_particle_pool *pool, uint32_t index, const mote_kernels *kernels, const mote_step_plan *plan) {
    mote_block *block = &pool->blocks[index];
    mote_chunk chunk;
    mote_particles_flush_into(pool, index, &chunk);
    block->lives = kernels->count_lives(&chunk);
    /* A rule would spoil the forecast with the first life that it ends. */
    if (!plan->rule_count && !block->lives.safe_ticks)
        kernels->forecast(&chunk, &block->lives);
    block->flush_phase = 0;
    /* At this share, moving the survivors costs about what stepping the dead would. Operators and colliders make a
     * dead slot dearer, but rules ask for a count in every tick. */
    bool is_costly = (plan->operator_count || plan->collider_count) && !plan->rule_count;
    if (block->lives.live * 8 <= block->count * (is_costly ? 7 : 5))
        set_count(block, block->lives.live ? kernels->compact(&chunk) : 0);
}

void mote_particles_advance(mote_particle_pool *pool, uint32_t index, const mote_kernels *kernels,
                            const mote_step_plan *plan, mote_events *events) {
    MOTE_ASSERT(!(plan->writes & ~pool->stored));
    mote_life_counts *lives = &pool->blocks[index].lives;
    bool may_die = lives->safe_ticks == 0, ended_early = false;
    bool may_be_stuck = pool->stored & 1U << MOTE_STUCK || pool->uniform[MOTE_STUCK].bits;
    if (mote_step_plan_coasts(plan, may_die) && !may_be_stuck && !mote_particles_residuals(pool)) {
        skip_tick(pool, &pool->blocks[index]);
    } else {
        mote_chunk chunk;
        mote_particles_flush_into(pool, index, &chunk);
        ended_early = kernels->advance(plan, &chunk, NULL, may_die, events);
        pool->blocks[index].steps++;
        pool->blocks[index].edits +=
            ended_early || plan->writes & ((1U << MOTE_FIRST_UNSEEN) - 1) & ~MOTE_STEPPED_CHANNELS;
    }
    if (ended_early || (may_die && !lives->forecast_ticks))
        recount(pool, index, kernels, plan);
    else if (may_die)
        lives->live -= lives->deaths[--lives->forecast_ticks];
    else
        lives->safe_ticks--;
}

static void join(const mote_particle_pool *pool, mote_block *into, mote_block *next) {
    flush(pool, into, NULL);
    flush(pool, next, NULL);
    for (uint32_t i = 0; i < mote_particles_arrays(pool); i++)
        mote_copy(array_of(into, i) + into->count, array_of(next, i), next->count * sizeof(mote_word));
    set_count(into, into->count + next->count);
    add_lives(&into->lives, next->lives.live, next->lives.safe_ticks);
}

void mote_particles_merge(mote_particle_pool *pool) {
    uint32_t kept = 0;
    pool->live = 0;
    for (uint32_t i = 0; i < pool->block_count; i++) {
        mote_block block = pool->blocks[i];
        MOTE_ASSERT(block.lives.live <= block.count);
        pool->live += block.lives.live;
        if (block.lives.live && !(kept && pool->blocks[kept - 1].count + block.count <= MOTE_CHUNK_SIZE)) {
            pool->blocks[kept++] = block;
            continue;
        }
        if (block.lives.live)
            join(pool, &pool->blocks[kept - 1], &block);
        give_spare(pool, block.words);
    }
    pool->block_count = kept;
    trim_spares(pool, kept ? 4 + kept / 16 : 1);
}

void mote_particles_pack(mote_particle_pool *pool, const mote_kernels *kernels) {
    for (uint32_t i = 0, filling = 0; i < pool->block_count; i++) {
        mote_block *block = &pool->blocks[i];
        mote_chunk chunk = mote_particles_flush_block(pool, i);
        if (block->lives.live < block->count)
            set_count(block, kernels->compact(&chunk));
        for (; filling < i && block->count; filling += pool->blocks[filling].count == MOTE_CHUNK_SIZE) {
            uint32_t room = MOTE_CHUNK_SIZE - pool->blocks[filling].count;
            mote_block front = *block;
            front.lives.live = front.count = room < block->count ? room : block->count;
            join(pool, &pool->blocks[filling], &front);
            block->lives.live = block->count - front.count;
            for (uint32_t c = 0; front.count && c < mote_particles_arrays(pool); c++)
                mote_copy(array_of(block, c), array_of(block, c) + front.count, block->lives.live * sizeof(mote_word));
            set_count(block, block->lives.live);
        }
    }
    mote_particles_merge(pool);
}
