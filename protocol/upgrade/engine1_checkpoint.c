/* Engine 1's checkpoint: its version, the tick, the show's clock, the budget and the count of cues' one-shots; the
 * scene and the one-shots as CBOR; the counters of each effect, then each one-shot, by name; and the eases. It is read
 * into a world, which saves today's checkpoint. Restoring that checks the values. */
#include "engine/schema/binary.h"
#include "engine/world/state.h"
#include "protocol/upgrade/engine1.h"

#define LAST_TICK ((uint64_t)1 << 40)

static uint64_t get_clock(mote_reader *in) {
    uint64_t ticks = mote_get_varint(in);
    return ticks < LAST_TICK ? ticks : mote_reject(in);
}

static bool read_definitions(mote_reader *in, mote_world *world) {
    mote_buffer scene = {0};
    if (mote_engine1_scene(in, &scene)) {
        mote_reader converted = mote_read(scene.data, scene.size);
        world->scene = mote_decode_new_record(&converted, &mote_scene_type);
    }
    mote_buffer_free(&scene);
    return world->scene && mote_engine1_keep_cue_changes(world->scene) &&
           mote_decode_field(in, mote_effects_field(), &world->one_shot_definitions) && mote_follow_definitions(world);
}

static void read_counters(mote_reader *in, mote_effect_state *effect) {
    effect->clock = get_clock(in);
    effect->warm = get_clock(in);
    effect->burst = (uint32_t)mote_get_varint(in);
    for (uint32_t s = 0; s < effect->system_count; s++) {
        mote_system_state *system = &effect->systems[s];
        system->births = (uint32_t)mote_get_varint(in);
        for (uint32_t e = 0; e < system->emitter_count; e++) {
            system->emitters[e].fraction = mote_get_f64(in);
            system->emitters[e].distance_fraction = mote_get_f64(in);
        }
    }
}

static bool read_control(mote_reader *in, mote_world *world) {
    if (mote_get_varint(in) != 1)
        return false;
    world->tick = get_clock(in);
    world->show_clock = get_clock(in);
    world->budget = (uint32_t)mote_get_varint(in);
    world->cue_shots = (uint32_t)mote_get_varint(in);
    mote_reader scene = *in;
    if (!read_definitions(in, world))
        return false;
    for (uint32_t i = 0; i < mote_effect_count(world); i++)
        read_counters(in, mote_effect_at(world, i));
    return mote_engine1_read_eases(in, scene, world);
}

bool mote_engine1_checkpoint(mote_reader in, mote_buffer *out) {
    mote_world *world = mote_world_allocate(NULL);
    bool is_read = world && read_control(&in, world);
    if (is_read)
        mote_world_save_checkpoint(world, out);
    mote_world_destroy(world);
    return is_read && !out->failed;
}
