/* An effect's `linger`: its particles fade out, and are gone that long after its duration. This depends on its clock
 * alone, so a replay or a waking gives the same. */
#include "engine/world/state.h"

#define FADE_SECONDS 2

uint64_t mote_ticks_left_to_linger(const mote_effect_state *effect) {
    if (!mote_lingers(effect->definition))
        return MOTE_NO_TICK;
    uint64_t end = mote_ticks_in((double)effect->definition->duration + effect->definition->linger);
    return end > effect->clock ? end - effect->clock : 0;
}

static bool dim(mote_particle_pool *pool, float factor) {
    if (pool->block_count && !mote_particles_store(pool, 1U << MOTE_ENERGY))
        return false;
    for (uint32_t block = 0; block < pool->block_count; block++) {
        mote_chunk chunk = mote_particles_flush_block(pool, block);
        for (uint32_t i = 0; i < chunk.count; i++)
            chunk.channel[MOTE_ENERGY][i].number *= factor;
    }
    return true;
}

bool mote_fade_lingering(mote_effect_state *effect) {
    uint64_t left = mote_ticks_left_to_linger(effect);
    if (left == MOTE_NO_TICK || left >= mote_ticks_in(mote_min(effect->definition->linger, FADE_SECONDS)) + !left)
        return true;
    if (!left)
        return !mote_effect_particles(effect) || mote_clear_effect(effect);
    /* The product of these factors falls in a straight line. */
    for (uint32_t s = 0; s < effect->system_count; s++)
        if (!dim(&effect->systems[s].pool, (float)left / (float)(left + 1)))
            return false;
    return true;
}
