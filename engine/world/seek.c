/* Seeking: how a viewer that joins late gets the server's particles, bit for bit, without being sent them.
 *
 * The control state (parameters, clocks and emission counters) never depends on particles, and each particle follows
 * from it. So the viewer restores an old checkpoint and steps to the present, applying the edits on the way. An
 * effect's particles are simulated only from the birth of the oldest that is still alive; before that, births are
 * only counted. That fails for an effect whose particles are too old, act on each other, or had births dropped. Such
 * an effect is not simulated during the seek, and gets its particles at the end from a lossless key frame.
 *
 * The server makes these choices and writes them as a seek plan. For each effect it holds whether it is a one-shot,
 * its name, and a block with either the tick to replay from, plus one, or 0 and the key frame. */
#include "engine/pool/key_frame.h"
#include "engine/solvers/solver.h"
#include "engine/world/waking.h"

/* Ticks since the oldest birth, by an emitter, that a living particle descends from. */
static uint64_t replay_length(mote_effect_state *effect) {
    float oldest = -1;
    for (uint32_t s = 0; s < effect->system_count; s++) {
        mote_particle_pool *pool = &effect->systems[s].pool;
        for (uint32_t block = 0; block < pool->block_count; block++) {
            mote_chunk chunk = mote_particles_flush_block(pool, block);
            const mote_word *age = chunk.channel[MOTE_AGE], *ancestry = chunk.channel[MOTE_ANCESTRY];
            for (uint32_t i = 0; i < chunk.count; i++)
                if (age[i].number < chunk.channel[MOTE_LIFE][i].number)
                    oldest = mote_max(oldest,
                                      age[i].number + (ancestry ? ancestry[i] : chunk.uniform[MOTE_ANCESTRY]).number);
        }
    }
    /* A damaged key frame may hold any ages, and NaN too. */
    return oldest < 0 ? 0 : oldest < 1e15f ? (uint64_t)(oldest + 1.01f) : MOTE_NO_TICK;
}

/* MOTE_NO_TICK when it cannot be replayed. */
static uint64_t replay_start(const mote_world *world, mote_effect_state *effect, uint64_t oldest,
                             bool oldest_is_first) {
    uint64_t length = replay_length(effect), history = world->tick - oldest;
    if (length > MOTE_REPLAY_TICKS + 1 || (length > history && !oldest_is_first))
        return MOTE_NO_TICK;
    uint64_t start = length < history ? world->tick - length : oldest;
    /* A replay lacks the older particles, which decide what is dropped and push their neighbours. */
    return length && effect->unreplayable_until <= start ? start : MOTE_NO_TICK;
}

static void put_system(mote_buffer *out, mote_system_state *system) {
    const mote_solver_buffers *buffers = &system->buffers;
    mote_put_key_frame(out, &system->pool);
    if (system->pool.live)
        mote_surroundings_save(&system->surroundings, out);
    if (buffers->state && mote_solver_list[buffers->kind]->save)
        mote_solver_list[buffers->kind]->save(buffers->state, out);
}

static bool get_system(mote_reader *in, mote_system_state *system, const mote_kernels *kernels) {
    const mote_solver_buffers *buffers = &system->buffers;
    return mote_get_key_frame(in, &system->pool, kernels) &&
           (!system->pool.live || mote_surroundings_load(&system->surroundings, in)) &&
           (!buffers->state || !mote_solver_list[buffers->kind]->load ||
            mote_solver_list[buffers->kind]->load(buffers->state, in, system->pool.live));
}

uint64_t mote_world_plan_seek(mote_world *world, uint64_t oldest, bool oldest_is_first, mote_buffer *seek_plan) {
    uint64_t earliest = world->tick;
    for (uint32_t i = 0; i < mote_effect_count(world); i++) {
        mote_effect_state *effect = mote_effect_at(world, i);
        uint64_t start = replay_start(world, effect, oldest, oldest_is_first);
        earliest = start < earliest ? start : earliest;
        mote_put_u8(seek_plan, effect->one_shot);
        mote_put_text(seek_plan, effect->name);
        uint32_t block = seek_plan->size;
        mote_put_varint(seek_plan, start == MOTE_NO_TICK ? 0 : start + 1);
        for (uint32_t s = 0; start == MOTE_NO_TICK && s < effect->system_count; s++)
            put_system(seek_plan, &effect->systems[s]);
        mote_close_block(seek_plan, block);
    }
    return earliest;
}

/* A failed reader for an effect that the plan does not list. */
static mote_reader entry_for(const mote_world *world, const mote_effect_state *effect) {
    const mote_entry *entry = mote_map_find(&world->seek_index[effect->one_shot], effect->name);
    uint32_t offset = entry ? entry->item.kind : 0;
    mote_reader rest = mote_read(entry ? world->seek_plan.data + offset : NULL, world->seek_plan.size - offset);
    return mote_get_block(&rest);
}

uint64_t mote_first_simulated_tick(const mote_world *world, const mote_effect_state *effect) {
    if (world->waking)
        return mote_first_replayed_tick(world, effect->name);
    if (!world->seeking)
        return 0;
    mote_reader seek_plan = entry_for(world, effect);
    uint64_t start = mote_get_varint(&seek_plan);
    return start ? start - 1 : MOTE_NO_TICK;
}

bool mote_world_begin_seek(mote_world *world, const uint8_t *seek_plan, size_t size) {
    mote_put_bytes(&world->seek_plan, seek_plan, size);
    if (world->seek_plan.failed)
        return false;
    world->seeking = true;
    for (mote_reader in = mote_read(world->seek_plan.data, size); mote_remaining(&in);) {
        char name[MOTE_NAME_SIZE];
        mote_map *index = &world->seek_index[mote_get_u8(&in) != 0];
        if (!mote_get_text(&in, name, sizeof name) ||
            (index->count && mote_text_compare(index->entries[index->count - 1].name, name) >= 0) ||
            !mote_map_insert(index, name, (mote_variant){.kind = (uint32_t)(in.at - world->seek_plan.data)}) ||
            mote_get_block(&in).failed)
            return false;
    }
    for (uint32_t i = 0; i < mote_effect_count(world); i++)
        mote_effect_at(world, i)->simulate_from = mote_first_simulated_tick(world, mote_effect_at(world, i));
    return true;
}

bool mote_world_finish_seek(mote_world *world) {
    MOTE_ASSERT(world->seeking && !world->waking);
    if (!mote_world_prewarm(world))
        return false;
    for (uint32_t i = 0; i < mote_effect_count(world); i++) {
        mote_effect_state *effect = mote_effect_at(world, i);
        mote_reader seek_plan = entry_for(world, effect);
        effect->simulate_from = 0;
        if (seek_plan.failed && effect->one_shot) {
            mote_map_remove(mote_effects_field(), &world->one_shot_definitions, effect->name);
            continue;
        }
        bool has_key_frame = mote_get_varint(&seek_plan) == 0;
        for (uint32_t s = 0; has_key_frame && s < effect->system_count; s++)
            if (!get_system(&seek_plan, &effect->systems[s], world->options.kernels))
                return false;
    }
    mote_forget_seek(world);
    return mote_follow_definitions(world);
}

void mote_forget_seek(mote_world *world) {
    mote_buffer_free(&world->seek_plan);
    mote_release(world->seek_index[0].entries);
    mote_release(world->seek_index[1].entries);
    mote_zero(world->seek_index, sizeof world->seek_index);
    world->seeking = false;
}
