/* The end of a waking, for the effects that no replay reaches. They go on with the particles that they had. One that
 * has none, and should, is filled by a prewarming. */
#include "engine/pool/key_frame.h"
#include "engine/world/formulas.h"
#include "engine/world/waking.h"

/* For all the effects that need filling, and the least for a tick of one. */
#define FILLING_WORK 2e9
#define LEAST_FILLING_WORK 2e5
#define RESTING_TICKS MOTE_REPLAY_TICKS

static bool has_died_out(const mote_world *world, const mote_effect_state *effect) {
    return !effect->born_until || !mote_ticks_left_to_linger(effect) ||
           effect->born_until + mote_peak_cost_of(world, effect->name).lifetime < world->tick;
}

static bool needs_filling(const mote_world *world, const mote_effect_state *effect) {
    return effect->simulate_from == MOTE_NO_TICK && !mote_effect_particles(effect) && !has_died_out(world, effect);
}

static bool has_flow(const mote_system_state *system) {
    for (uint32_t e = 0; e < system->emitter_count; e++)
        if (mote_emitter_flows(system->emitters[e].definition))
            return true;
    return false;
}

/* The ticks between the bursts of a system that only bursts, again and again; or 0. */
static double renewal_period(const mote_system_state *system) {
    double period = 0;
    for (uint32_t e = 0; e < system->emitter_count; e++) {
        const mote_emitter *emitter = system->emitters[e].definition;
        for (uint32_t b = 0; b < emitter->bursts.count; b++) {
            const mote_burst *burst = emitter->bursts.entries[b].item.value;
            period = mote_is_set(burst->every) ? (double)mote_units_in(burst->every) / MOTE_UNITS_A_TICK : period;
        }
    }
    return has_flow(system) ? 0 : period;
}

/* A particle that would have died stands in for the one that a later burst would have made. */
static void age_chunk(const mote_chunk *chunk, uint64_t ticks, double period) {
    for (uint32_t i = 0; i < chunk->count; i++) {
        float *age = &chunk->channel[MOTE_AGE][i].number, life = chunk->channel[MOTE_LIFE][i].number;
        double aged = *age + (double)ticks;
        aged -= aged < life ? 0 : (mote_floor((aged - life) / period) + 1) * period;
        if (*age < life)
            *age = aged >= 0 && (float)aged < life ? (float)aged : mote_max(life - 1, 0);
    }
}

/* A flag or a shoal is often replaced by a repeating burst just as its life ends. The bursts keep time with the
 * effect's clock, so its age must too, or it would later be there twice or not at all. */
static bool keep_in_time_with_bursts(mote_world *world, mote_effect_state *effect, uint64_t ticks) {
    bool done = true;
    for (uint32_t s = 0; done && mote_emits_again(effect) && s < effect->system_count; s++) {
        mote_particle_pool *pool = &effect->systems[s].pool;
        double period = renewal_period(&effect->systems[s]);
        if (period == 0)
            continue;
        for (uint32_t block = 0; block < pool->block_count; block++) {
            mote_chunk chunk = mote_particles_flush_block(pool, block);
            age_chunk(&chunk, ticks, period);
        }
        /* A pool counts its deaths ahead, so it is filled afresh. */
        mote_buffer aged = {0};
        mote_put_key_frame(&aged, pool);
        mote_particles_clear(pool);
        mote_reader in = mote_read(aged.data, aged.size);
        done = !aged.failed && mote_get_key_frame(&in, pool, world->options.kernels);
        mote_buffer_free(&aged);
    }
    return done;
}

/* Plays the effect from its start for as much of its age as `work` allows, and leaves its control state as it was. */
static bool fill(mote_world *world, mote_effect_state *effect, double work) {
    mote_peak_cost peak = mote_peak_cost_of(world, effect->name);
    mote_buffer counters = {0};
    mote_save_counters(effect, &counters);
    uint64_t age = effect->clock, affordable = (uint64_t)(work / (peak.work + LEAST_FILLING_WORK)) + 1;
    bool playing = effect->playing;
    mote_start_effect(effect);
    /* Steady emission takes a lifetime to fill. A burst needs only the time to come to rest. */
    uint64_t useful = peak.lifetime / 2 < RESTING_TICKS ? peak.lifetime / 2 : RESTING_TICKS;
    for (uint32_t s = 0; s < effect->system_count; s++)
        useful = has_flow(&effect->systems[s]) ? peak.lifetime : useful;
    affordable = affordable < useful ? affordable : useful;
    affordable = affordable > effect->warm ? affordable : effect->warm;
    effect->warm = age < affordable ? age : affordable;
    effect->playing = true;
    effect->simulate_from = 0;
    for (uint32_t s = 0; s < effect->system_count; s++)
        effect->systems[s].births = 0;
    bool done = !counters.failed && mote_world_prewarm(world);
    uint64_t unplayed = age - effect->clock;
    mote_reader in = mote_read(counters.data, counters.size);
    mote_restore_counters(effect, &in);
    effect->playing = playing;
    mote_prewarm_formulas(world, effect, 0, false);
    mote_buffer_free(&counters);
    return done && keep_in_time_with_bursts(world, effect, unplayed);
}

static bool resume_unreplayed(mote_world *world, mote_effect_state *effect, uint32_t fillings) {
    bool done = needs_filling(world, effect)  ? fill(world, effect, FILLING_WORK / fillings)
                : has_died_out(world, effect) ? mote_clear_effect(effect)
                                              : keep_in_time_with_bursts(world, effect, world->waking->slept);
    /* No replay would give a viewer these particles. */
    effect->unreplayable_until = world->tick + 1;
    return done;
}

bool mote_finish_waking(mote_world *world) {
    uint32_t fillings = 0;
    for (uint32_t i = 0; i < mote_effect_count(world); i++)
        fillings += needs_filling(world, mote_effect_at(world, i));
    for (uint32_t i = 0; i < mote_effect_count(world); i++) {
        mote_effect_state *effect = mote_effect_at(world, i);
        if (effect->simulate_from == MOTE_NO_TICK && !resume_unreplayed(world, effect, fillings))
            return false;
        effect->simulate_from = 0;
    }
    return true;
}
