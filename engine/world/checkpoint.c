/* The control state as bytes: the definitions, then the counters of each state in their order, the players, the
 * motions, the eases, the edit that undoes the cues, and the air. */
#include "engine/schema/binary.h"
#include "engine/world/formulas.h"
#include "engine/world/motion.h"
#include "engine/world/seek.h"

/* Keeps clocks small enough that no sum or product of them overflows: 557 years. */
#define MAX_TICK ((uint64_t)1 << 40)

void mote_save_counters(const mote_effect_state *effect, mote_buffer *out) {
    mote_put_varint(out, effect->clock);
    mote_put_varint(out, effect->warm);
    mote_put_varint(out, effect->burst);
    if (effect->one_shot && mote_reaches_others(effect->definition))
        mote_put_u8(out, effect->is_spent);
    for (uint32_t s = 0; s < effect->system_count; s++) {
        const mote_system_state *system = &effect->systems[s];
        mote_put_varint(out, system->births);
        for (uint32_t e = 0; e < system->emitter_count; e++) {
            mote_put_f64(out, system->emitters[e].fraction);
            mote_put_f64(out, system->emitters[e].distance_fraction);
            mote_put_varint(out, system->emitters[e].flowed);
        }
    }
}

void mote_world_save_checkpoint(const mote_world *world, mote_buffer *out) {
    MOTE_ASSERT(!world->prewarming && world->effects.count == world->scene->effects.count);
    mote_put_varint(out, MOTE_ENGINE_VERSION);
    mote_put_varint(out, world->tick);
    mote_put_varint(out, world->show_clock);
    mote_put_varint(out, world->budget);
    mote_put_varint(out, world->cue_shots);
    mote_encode_record(out, &mote_scene_type, world->scene, MOTE_OMIT_DEFAULTS);
    mote_encode_field(out, mote_effects_field(), &world->one_shot_definitions, MOTE_OMIT_DEFAULTS);
    for (uint32_t i = 0; i < mote_effect_count(world); i++)
        mote_save_counters(mote_effect_at(world, i), out);
    mote_save_players(world, out);
    mote_save_motions(world, out);
    mote_save_eases(world, out);
    mote_put_block(out, world->undo.data, world->undo.size);
    mote_air_save(&world->air, out);
}

static uint64_t get_ticks(mote_reader *in) {
    uint64_t ticks = mote_get_varint(in);
    return ticks < MAX_TICK ? ticks : mote_reject(in);
}

uint64_t mote_checkpoint_tick(mote_reader checkpoint) {
    mote_get_varint(&checkpoint);
    return get_ticks(&checkpoint);
}

static double get_fraction(mote_reader *in) {
    double fraction = mote_get_f64(in);
    return fraction >= 0 && fraction < 1 ? fraction : mote_reject(in);
}

void mote_restore_counters(mote_effect_state *effect, mote_reader *in) {
    effect->clock = get_ticks(in);
    effect->warm = get_ticks(in);
    effect->burst = (uint32_t)mote_get_varint(in);
    effect->is_spent = effect->one_shot && mote_reaches_others(effect->definition) && mote_get_u8(in);
    for (uint32_t s = 0; s < effect->system_count; s++) {
        mote_system_state *system = &effect->systems[s];
        system->births = (uint32_t)mote_get_varint(in);
        for (uint32_t e = 0; e < system->emitter_count; e++) {
            system->emitters[e].fraction = get_fraction(in);
            system->emitters[e].distance_fraction = get_fraction(in);
            system->emitters[e].flowed = (uint32_t)mote_get_varint(in);
        }
    }
}

static bool restore(mote_world *world, mote_reader *in) {
    if (mote_get_varint(in) != MOTE_ENGINE_VERSION)
        return false;
    world->tick = get_ticks(in);
    world->show_clock = get_ticks(in);
    world->budget = (uint32_t)mote_get_varint(in);
    world->cue_shots = (uint32_t)mote_get_varint(in);
    world->scene = mote_decode_new_record(in, &mote_scene_type);
    if (!world->scene || !mote_decode_field(in, mote_effects_field(), &world->one_shot_definitions) ||
        !mote_follow_definitions(world))
        return false;
    for (uint32_t i = 0; i < mote_effect_count(world); i++)
        mote_restore_counters(mote_effect_at(world, i), in);
    mote_refresh_formulas(world, MOTE_ALL_PARAMS);
    if (!mote_restore_players(world, in) || !mote_restore_motions(world, in) || !mote_restore_eases(world, in))
        return false;
    mote_reader undo = mote_get_block(in);
    mote_put_bytes(&world->undo, undo.at, mote_remaining(&undo));
    return !world->undo.failed && mote_air_fit(&world->air, &world->scene->air) && mote_air_load(&world->air, in);
}

mote_world *mote_world_restore(const uint8_t *checkpoint, size_t size, const mote_world_options *options) {
    mote_reader in = mote_read(checkpoint, size);
    mote_world *world = mote_world_allocate(options);
    if (world && restore(world, &in))
        return world;
    mote_world_destroy(world);
    return NULL;
}
