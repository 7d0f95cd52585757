#include "protocol/replica/probe.h"

#include "engine/world/look_scope.h"

static float value_of(const mote_chunk *chunk, mote_channel channel, uint32_t slot) {
    return (chunk->channel[channel] ? chunk->channel[channel][slot] : chunk->uniform[channel]).number;
}

static bool find_in(const mote_view *view, const mote_chunk *chunk, uint32_t id, mote_probe *probe) {
    for (uint32_t slot = 0, living = 0; slot < chunk->count; slot++) {
        if (!(value_of(chunk, MOTE_AGE, slot) < value_of(chunk, MOTE_LIFE, slot)))
            continue;
        if (chunk->channel[MOTE_ID][slot].bits != id) {
            living++;
            continue;
        }
        _Alignas(MOTE_ALIGNMENT) mote_sprite sprites[MOTE_CHUNK_SIZE + 1];
        mote_draw_chunk(mote_kernels_best(), view, chunk, sprites);
        *probe = (mote_probe){sprites[living], value_of(chunk, MOTE_LIFE, slot) / MOTE_TICK_RATE,
                              value_of(chunk, MOTE_HEAT, slot), value_of(chunk, MOTE_ENERGY, slot),
                              1 / value_of(chunk, MOTE_INVERSE_MASS, slot)};
        return true;
    }
    return false;
}

bool mote_probe_particle(mote_world *world, uint32_t system, uint32_t id, mote_probe *probe) {
    if (system >= mote_world_system_count(world))
        return false;
    mote_view view = mote_world_view_to_draw(world, system);
    for (uint32_t i = 0; i < view.chunk_count; i++) {
        mote_chunk chunk;
        view.read_chunk(&view, i, &chunk);
        if (find_in(&view, &chunk, id, probe))
            return true;
    }
    return false;
}
