/* How many particles each emitter makes in a tick, and when inside it. This is all control state. */
#include "engine/estimate/estimate.h"
#include "engine/world/formulas.h"
#include "engine/world/shared.h"

/* A stretch of the effect's time. */
typedef struct {
    int64_t start, end;
} span;

typedef struct {
    mote_births births;
    const mote_emitter_state *emitter;
    bool is_ready; /* the births have that emitter */
    bool simulated;
    int64_t tick_start;
    float intensity;
    /* Only in the shared effect: the player at which the emitter is running, and where its births go. */
    mote_effect_state *player;
    mote_shared_births *shared;
} emission;

/* Left until the first birth, since a small effect has none in most ticks. */
static void make_ready(emission *run) {
    mote_births *births = &run->births;
    births->source.from = mote_frame_in_space(births->system, births->effect->from);
    births->source.to = mote_frame_in_space(births->system, births->effect->to);
    mote_births_take_emitter(births, run->emitter->definition, run->emitter->key);
    run->is_ready = true;
}

/* Makes `count` particles, the first at `first` ticks into this one and the rest `gap` ticks apart. They are a burst,
 * unless `flowed` counts them. */
static void emit(emission *run, uint64_t count, double first, double gap, uint32_t *flowed) {
    mote_births *births = &run->births;
    uint32_t index = flowed ? *flowed : 0;
    if (flowed)
        *flowed += (uint32_t)count;
    double burst_size = flowed ? 1 : (double)count;
    uint32_t id = births->system->key + births->system->births;
    births->system->births += (uint32_t)count;
    if (count)
        births->effect->born_until = births->world->tick + 1;
    if (run->player) {
        if (run->simulated)
            mote_shared_births_add(run->shared, run->player, count, first, gap, index, burst_size);
        run->player->shared.births += (uint32_t)count;
        return;
    }
    births->burst_size = burst_size;
    for (uint64_t made = 0; run->simulated && made < count;) {
        uint32_t batch = mote_births_room(births);
        if (batch == 0) {
            mote_births_drop(births, count - made);
            return;
        }
        if (!run->is_ready)
            make_ready(run);
        batch = batch < count - made ? batch : (uint32_t)(count - made);
        /* Moments are reckoned from the start of a whole chunk, so that they are the same wherever a lack of room
         * split it. A replay does not split it there. */
        uint32_t done = births->system->buffers.state ? 0 : (uint32_t)(made % MOTE_CHUNK_SIZE);
        batch = batch < MOTE_CHUNK_SIZE - done ? batch : MOTE_CHUNK_SIZE - done;
        float left = (float)(1 - first - (double)(made - done) * gap), step = (float)gap;
        mote_births_add(births, id + (uint32_t)made - done, done + batch, left, step);
        if (done)
            mote_births_remove_first(births, done);
        births->first_index = (double)(index + made - done);
        mote_births_number(births, 0, batch, done);
        made += batch;
        mote_births_draw(births);
        mote_births_deliver(births);
    }
}

/* Parts of a particle are whole multiples of 2^-32, so their sums are exact and many ticks can be added at once. */
static uint64_t fixed_fraction(double amount) {
    return (uint64_t)((amount - mote_floor(amount)) * 0x1p32 + 0.5);
}

uint32_t mote_accumulate_births(double *fraction, double amount, uint64_t times) {
    uint64_t whole = (uint64_t)(int64_t)mote_floor(amount < 1e15 ? amount : 1e15);
    uint64_t sum = ((whole << 32) + fixed_fraction(amount)) * times + (uint64_t)(*fraction * 0x1p32);
    *fraction = (uint32_t)sum * 0x1p-32;
    return (uint32_t)(sum >> 32);
}

static void emit_evenly(emission *run, uint32_t *flowed, double *fraction, double amount, span when) {
    MOTE_ASSERT(*fraction >= 0 && *fraction < 1);
    double before = *fraction, whole = mote_floor(amount), part = (double)fixed_fraction(amount) * 0x1p-32;
    double carried = mote_floor(before + part), count = whole + carried;
    *fraction = before + part - carried;
    amount = whole + part;
    if (count < 1)
        return;
    double gap = (double)(when.end - when.start) / MOTE_UNITS_A_TICK / amount;
    emit(run, (uint64_t)(count < 1e15 ? count : 1e15),
         (double)(when.start - run->tick_start) / MOTE_UNITS_A_TICK + (1 - before) * gap, gap, flowed);
}

static double rate_now(const mote_emitter_state *state, span when) {
    const mote_emitter *emitter = state->definition;
    double rate = emitter->rate.mean;
    if (emitter->rate.var > 0)
        rate += emitter->rate.var * (2 * mote_unit_random(state->key, (uint32_t)(when.start / MOTE_UNITS_A_TICK)) - 1);
    const mote_keys *curve = &emitter->rate_curve;
    if (curve->count) {
        double seconds = (double)(when.start + when.end) / (2.0 * MOTE_UNITS_A_TICK * MOTE_TICK_RATE);
        float length = curve->rows[2 * curve->count - 2], factor;
        if (emitter->rate_loop && length > 0)
            seconds -= length * mote_floor(seconds / length);
        mote_keys_at(curve, 2, (float)seconds, &factor);
        rate *= factor;
    }
    return rate > 0 ? rate : 0;
}

static double intense_ticks(float intensity, span when) {
    return (double)(when.end - when.start) / MOTE_UNITS_A_TICK * intensity;
}

static double part_of(double births) {
    return (uint32_t)fixed_fraction(births + 0.5) * 0x1p-32;
}

/* An emitter keeps no fractions for each player. They are what its present rates would have left after that player's
 * time and distance, which spaces the births as evenly. */
static void emit_flow_at_player(emission *run, mote_emitter_state *state, span when) {
    const mote_player_counters *counters = &run->player->shared;
    double rate = rate_now(state, when) / MOTE_TICK_RATE, ticks = intense_ticks(run->intensity, when);
    double fraction = part_of(rate * intense_ticks(run->intensity, (span){0, when.start}));
    emit_evenly(run, &state->flowed, &fraction, rate * ticks, when);
    double per_meter = state->definition->per_meter;
    fraction = part_of(per_meter * run->intensity * (counters->meters - counters->step));
    emit_evenly(run, &state->flowed, &fraction, per_meter * counters->step * ticks, when);
}

static void emit_flow(emission *run, mote_emitter_state *state, span when) {
    if (run->player) {
        emit_flow_at_player(run, state, when);
        return;
    }
    const mote_effect_state *effect = run->births.effect;
    double ticks = intense_ticks(run->intensity, when);
    emit_evenly(run, &state->flowed, &state->fraction, rate_now(state, when) * ticks / MOTE_TICK_RATE, when);
    if (state->definition->per_meter > 0) {
        mote_vec3 center = *(const mote_vec3 *)state->definition->shape.value;
        double meters =
            mote_length(mote_sub(mote_frame_point(&effect->to, center), mote_frame_point(&effect->from, center)));
        emit_evenly(run, &state->flowed, &state->distance_fraction, state->definition->per_meter * meters * ticks,
                    when);
    }
}

static void emit_in_cycle(emission *run, mote_emitter_state *state, span when) {
    const mote_cycle *cycle = &state->definition->cycle;
    if (cycle->off == 0) {
        emit_flow(run, state, when);
        return;
    }
    int64_t on = mote_units_in(cycle->on), period = on + mote_units_in(cycle->off);
    period = period > MOTE_UNITS_A_TICK / 16 ? period : MOTE_UNITS_A_TICK / 16;
    int64_t phase = ((when.start - mote_units_in(cycle->offset)) % period + period) % period;
    for (int64_t start = when.start - phase; start < when.end; start += period) {
        span lit = {start > when.start ? start : when.start, start + on < when.end ? start + on : when.end};
        if (lit.start < lit.end)
            emit_flow(run, state, lit);
    }
}

static uint64_t size_of(const mote_burst *burst, float intensity) {
    return (uint64_t)(burst->count * (double)intensity + 0.5);
}

static void emit_burst(emission *run, const mote_burst *burst, span when) {
    int64_t at = mote_units_in(burst->at), every = mote_is_set(burst->every) ? mote_units_in(burst->every) : 0;
    if (every && at < when.start)
        at += (when.start - at + every - 1) / every * every;
    for (; at >= when.start && at < when.end; at = every ? at + every : -1)
        emit(run, size_of(burst, run->intensity), (double)(at - run->tick_start) / MOTE_UNITS_A_TICK, 0, NULL);
}

static int64_t end_of(const mote_effect *effect) {
    return mote_is_set(effect->duration) ? mote_units_in(effect->duration) : INT64_MAX;
}

/* The part of the tick that has just ended in which the effect emits. */
static span begin_tick(emission *run, const mote_effect_state *effect) {
    run->tick_start = ((int64_t)effect->clock - 1) * MOTE_UNITS_A_TICK;
    int64_t end = run->tick_start + MOTE_UNITS_A_TICK;
    return (span){run->tick_start, end_of(effect->definition) < end ? end_of(effect->definition) : end};
}

static void emit_in(emission *run, mote_emitter_state *state, span when) {
    for (uint32_t b = 0; b < state->definition->bursts.count; b++)
        emit_burst(run, state->definition->bursts.entries[b].item.value, when);
    emit_in_cycle(run, state, when);
}

/* By each player's own clock, so that a burst at 0 greets every one. */
static void emit_at_players(emission *run, mote_emitter_state *state) {
    const mote_world *world = run->births.world;
    if (world->prewarming || !mote_can_share(run->births.system->definition))
        return;
    mote_shared_births shared;
    make_ready(run);
    mote_shared_births_begin(&shared, &run->births);
    run->shared = &shared;
    for (uint32_t i = 0; i < world->one_shots.count; i++) {
        run->player = &world->one_shots.items[i];
        /* Stepping the particles has pushed the players out of the cache. */
        if (i + 8 < world->one_shots.count) {
            __builtin_prefetch(&run->player[8].shared);
            __builtin_prefetch(&run->player[8].clock);
            __builtin_prefetch(&run->player[8].intensity);
            __builtin_prefetch(&run->player[4].definition->duration);
        }
        if (!run->player->player || !run->player->playing)
            continue;
        run->intensity = mote_min(run->births.effect->intensity * run->player->intensity, (float)MOTE_MAX_INTENSITY);
        span when = begin_tick(run, run->player);
        if (when.start < when.end)
            emit_in(run, state, when);
    }
    mote_shared_births_deliver(&shared);
    run->player = NULL;
    run->shared = NULL;
}

void mote_run_emitters(mote_world *world, mote_effect_state *effect, mote_system_state *system) {
    emission run;
    mote_births_begin(&run.births, world, effect, system);
    mote_admissions_begin_step(&system->admissions, world->tick);
    run.simulated = mote_is_simulated(world, effect);
    run.intensity = effect->intensity;
    run.player = NULL;
    span when = begin_tick(&run, effect);
    bool takes_burst = effect->burst && !world->prewarming && !mote_system_is_fed(effect->definition, system->name);
    for (uint32_t i = 0; i < system->emitter_count; i++) {
        mote_emitter_state *state = &system->emitters[i];
        run.emitter = state;
        run.is_ready = false;
        if (takes_burst)
            emit(&run, effect->burst, 0, 0, NULL);
        if (!effect->playing || when.start >= when.end)
            continue;
        if (mote_is_shared(world, effect))
            emit_at_players(&run, state);
        else
            emit_in(&run, state, when);
    }
}

static bool emits_from(const mote_emitter *emitter, int64_t now) {
    for (uint32_t b = 0; b < emitter->bursts.count; b++) {
        const mote_burst *burst = emitter->bursts.entries[b].item.value;
        if (mote_is_set(burst->every) || mote_units_in(burst->at) >= now)
            return true;
    }
    return mote_emitter_flows(emitter);
}

bool mote_emits_again(const mote_effect_state *effect) {
    int64_t now = (int64_t)effect->clock * MOTE_UNITS_A_TICK;
    if (!effect->playing || now >= end_of(effect->definition))
        return false;
    for (uint32_t s = 0; s < effect->system_count; s++)
        for (uint32_t e = 0; e < effect->systems[s].emitter_count; e++)
            if (emits_from(effect->systems[s].emitters[e].definition, now))
                return true;
    return false;
}

uint64_t mote_ticks_left_to_emit(const mote_effect_state *effect) {
    uint64_t end = (uint64_t)end_of(effect->definition) / MOTE_UNITS_A_TICK + 1;
    return mote_emits_again(effect) ? end - effect->clock : 0;
}

static bool varies(const mote_emitter *emitter, const mote_effect_state *effect) {
    const mote_keys *curve = &emitter->rate_curve;
    bool on_curve =
        curve->count && (emitter->rate_loop || effect->clock <= mote_ticks_in(curve->rows[2 * curve->count - 2]));
    return emitter->rate.var > 0 || on_curve || emitter->cycle.off != 0 ||
           (emitter->per_meter > 0 &&
            (effect->parent || effect->definition->path.keys.count || effect->formulas.sets_pose));
}

bool mote_emission_varies(const mote_world *world, const mote_effect_state *effect) {
    if (mote_formulas_vary_emission(world, effect))
        return mote_emits_again(effect);
    for (uint32_t s = 0; s < effect->system_count; s++)
        for (uint32_t e = 0; e < effect->systems[s].emitter_count; e++)
            if (varies(effect->systems[s].emitters[e].definition, effect))
                return mote_emits_again(effect);
    return false;
}

static uint32_t count_flow(const mote_effect_state *effect, mote_emitter_state *state, span when) {
    int64_t ticks = (when.end - when.start) / MOTE_UNITS_A_TICK;
    span first = {when.start, when.start + MOTE_UNITS_A_TICK},
         rest = {when.start + ticks * MOTE_UNITS_A_TICK, when.end};
    uint32_t count = mote_accumulate_births(
        &state->fraction, rate_now(state, first) * intense_ticks(effect->intensity, first) / MOTE_TICK_RATE,
        (uint64_t)ticks);
    return count +
           mote_accumulate_births(&state->fraction,
                                  rate_now(state, rest) * intense_ticks(effect->intensity, rest) / MOTE_TICK_RATE, 1);
}

static int64_t bursts_before(const mote_burst *burst, int64_t time) {
    int64_t at = mote_units_in(burst->at), every = mote_is_set(burst->every) ? mote_units_in(burst->every) : 0;
    return time <= at ? 0 : every ? (time - at - 1) / every + 1 : 1;
}

/* Returns the time of the last birth, or -1. */
static int64_t skip_emitter(const mote_effect_state *effect, mote_system_state *system, mote_emitter_state *state,
                            span when) {
    uint32_t flowed = count_flow(effect, state, when);
    int64_t last =
        flowed || varies(state->definition, effect) || (effect->formulas.count && mote_emitter_flows(state->definition))
            ? when.end - 1
            : -1;
    system->births += flowed;
    state->flowed += flowed;
    for (uint32_t b = 0; b < state->definition->bursts.count; b++) {
        const mote_burst *burst = state->definition->bursts.entries[b].item.value;
        int64_t all = bursts_before(burst, when.end), count = all - bursts_before(burst, when.start);
        int64_t at = mote_units_in(burst->at) + (all > 1 ? (all - 1) * mote_units_in(burst->every) : 0);
        system->births += (uint32_t)((uint64_t)count * size_of(burst, effect->intensity));
        last = count && at > last ? at : last;
    }
    return last;
}

static span next_ticks(const mote_effect_state *effect, uint64_t ticks) {
    span when = {(int64_t)effect->clock * MOTE_UNITS_A_TICK, (int64_t)(effect->clock + ticks) * MOTE_UNITS_A_TICK};
    if (end_of(effect->definition) < when.end)
        when.end = end_of(effect->definition);
    return when;
}

void mote_skip_indexes(mote_effect_state *effect, uint64_t ticks) {
    span when = next_ticks(effect, ticks);
    for (uint32_t s = 0; when.start < when.end && s < effect->system_count; s++)
        for (uint32_t e = 0; e < effect->systems[s].emitter_count; e++) {
            mote_emitter_state counted = effect->systems[s].emitters[e];
            effect->systems[s].emitters[e].flowed += count_flow(effect, &counted, when);
        }
}

void mote_skip_emitters(const mote_world *world, mote_effect_state *effect, uint64_t ticks) {
    /* A scene sleeps only when it has no players. */
    if (mote_is_shared(world, effect))
        return;
    span when = next_ticks(effect, ticks);
    for (uint32_t s = 0; effect->playing && when.start < when.end && s < effect->system_count; s++)
        for (uint32_t e = 0; e < effect->systems[s].emitter_count; e++) {
            int64_t last = skip_emitter(effect, &effect->systems[s], &effect->systems[s].emitters[e], when);
            uint64_t until = last < 0 ? 0 : world->tick + (uint64_t)(last - when.start) / MOTE_UNITS_A_TICK + 1;
            effect->born_until = until > effect->born_until ? until : effect->born_until;
        }
}
