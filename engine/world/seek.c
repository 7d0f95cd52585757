/* Seeking: how a viewer that joins late gets the server's particles, bit for bit, without being sent them.
 *
 * The control state (parameters, clocks and emission counters) never depends on particles, and each particle follows
 * from it. So the viewer restores an old checkpoint and steps to the present, applying the edits on the way. An
 * effect's particles are simulated only from the birth of the oldest that is still alive; before that, births are
 * only counted. Where births were dropped, admissions (admissions.h) say which. An effect whose particles act on each
 * other, or that would take longer to replay than to download, is not simulated during the seek. It gets its particles
 * at the end from a lossless key frame.
 *
 * The server makes these choices (seek_plan.c) and writes them as a seek plan. For each effect it holds whether it is a
 * one-shot, its name, and a block. That has either 0 and the key frame; or the tick to replay from, plus one, and for
 * each system that dropped births its name and a block of admissions. */
#include "engine/pool/key_frame.h"
#include "engine/solvers/solver.h"
#include "engine/world/waking.h"

static bool get_system(mote_reader *in, mote_system_state *system, const mote_kernels *kernels) {
    const mote_solver_buffers *buffers = &system->buffers;
    return mote_get_key_frame(in, &system->pool, kernels) &&
           (!system->pool.live || mote_surroundings_load(&system->surroundings, in)) &&
           (!buffers->state || !mote_solver_list[buffers->kind]->load ||
            mote_solver_list[buffers->kind]->load(buffers->state, in, system->pool.live));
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

bool mote_take_planned_admissions(const mote_world *world, const mote_effect_state *effect, mote_system_state *system) {
    mote_reader seek_plan = entry_for(world, effect);
    for (bool is_replayed = mote_get_varint(&seek_plan); is_replayed && mote_remaining(&seek_plan);) {
        char name[MOTE_NAME_SIZE];
        if (!mote_get_text(&seek_plan, name, sizeof name))
            return false;
        mote_reader admissions = mote_get_block(&seek_plan);
        if (seek_plan.failed || mote_text_compare(name, system->name) == 0)
            return !seek_plan.failed && mote_admissions_load(&system->admissions, admissions);
    }
    return true;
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
    for (uint32_t i = 0; i < world->system_count; i++)
        if (!mote_take_planned_admissions(world, world->systems[i].effect, world->systems[i].system))
            return false;
    return true;
}

static bool take_key_frame(const mote_world *world, mote_effect_state *effect, mote_reader *in) {
    bool has_prewarmed = false;
    for (uint32_t s = 0; s < effect->system_count; s++) {
        mote_system_state *system = &effect->systems[s];
        if (!get_system(in, system, world->options.kernels))
            return false;
        has_prewarmed |= mote_admissions_have_step_in(&system->admissions, world->tick);
    }
    /* This copy may be joined in its turn, and has no record of how the effect came to be as it is. */
    effect->replay.is_occupied = mote_effect_particles(effect) > 0;
    if (effect->replay.is_occupied || has_prewarmed)
        effect->unreplayable_until = world->tick + 1;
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
        if (mote_get_varint(&seek_plan) == 0 && !take_key_frame(world, effect, &seek_plan))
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
