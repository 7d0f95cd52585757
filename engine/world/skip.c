/* Moves the control state over any number of ticks with bounded work. There are three ways, from the best down:
 *
 *   Running steps the ticks that have a cue, and leaps over those between, where eases and emission have closed forms.
 *   Repeating measures one period of a show that has one, and adds what it counted once for each period skipped.
 *   Thinning fires only the first and the last repeats of each cue. Cues assign, so those decide the values.
 *
 * The last stretch is always run. */
#include "engine/world/formulas.h"
#include "engine/world/influences.h"
#include "engine/world/waking.h"

/* For one stretch; there are a few. */
#define STRETCH_WORK 1.5e8
/* Each link in a chain of effects that follow each other lags a tick, so the last few before a cue are stepped. */
#define FOLLOWING_TICKS 4

static uint64_t lesser(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t affordable_ticks(double work_a_tick) {
    return (uint64_t)(STRETCH_WORK / (work_a_tick + 1e-6)) + 1;
}

bool mote_expire_one_shots(mote_world *world) {
    for (uint32_t i = 0; i < world->one_shots.count; i++) {
        mote_effect_state *effect = &world->one_shots.items[i];
        effect->finished = !effect->player && !effect->burst && !mote_emits_again(effect) &&
                           !mote_is_followed(world, effect) && !mote_acts_on_others(effect) &&
                           (!mote_ticks_left_to_linger(effect) ||
                            effect->born_until + mote_peak_cost_of(world, effect->name).lifetime < world->tick);
    }
    return mote_drop_finished_one_shots(world);
}

static bool move_clocks(mote_world *world, uint64_t ticks) {
    world->tick += ticks;
    world->show_clock += ticks;
    mote_refresh_targets(world, mote_advance_eases(world, ticks));
    return mote_expire_one_shots(world);
}

static bool leap(mote_world *world, uint64_t ticks) {
    for (uint32_t i = 0; i < mote_effect_count(world); i++) {
        mote_effect_state *effect = mote_effect_at(world, i);
        MOTE_ASSERT(effect->simulate_from >= world->tick + ticks && !effect->warm);
        mote_skip_emitters(world, effect, ticks);
        effect->clock += mote_clock_runs(effect) ? ticks : 0;
    }
    return move_clocks(world, ticks);
}

static bool must_step(const mote_world *world) {
    bool can_afford = world->waking->spare_work > 0;
    for (uint32_t i = 0; i < mote_effect_count(world); i++) {
        const mote_effect_state *effect = mote_effect_at(world, i);
        if (effect->burst || effect->warm || effect->motion || (can_afford && mote_emission_varies(world, effect)))
            return true;
    }
    return can_afford && world->ease_count;
}

/* How many of the `quiet` ticks can be leapt, with targets left as steps would leave them. */
static uint64_t leapable(const mote_world *world, uint64_t quiet) {
    uint64_t first_end, last_end;
    if (!mote_ticks_left_to_follow(world, &first_end, &last_end))
        return quiet;
    quiet = lesser(quiet, first_end);
    return quiet > FOLLOWING_TICKS ? quiet - FOLLOWING_TICKS : 0;
}

static bool run(mote_world *world, uint64_t ticks) {
    mote_waking *waking = world->waking;
    for (uint64_t end = world->tick + ticks; world->tick < end;) {
        uint64_t quiet = lesser(end - world->tick, mote_ticks_to_next_cue(world));
        uint64_t length = quiet && !must_step(world) ? leapable(world, quiet) : 0;
        if (length) {
            if (!leap(world, length))
                return false;
            continue;
        }
        waking->spare_work -= quiet ? waking->tick_work : 0;
        if (!mote_world_step(world) || (world->tick % MOTE_TICK_RATE == 0 && !mote_expire_one_shots(world)))
            return false;
    }
    return true;
}

/* The round tick just after the earliest of the cues' last firings before `end`. */
static uint64_t next_split(const mote_world *world, uint64_t round_tick, uint64_t end) {
    uint64_t split = end;
    for (uint32_t i = 0; i < world->scene->cues.count; i++) {
        const mote_cue *cue = world->scene->cues.entries[i].item.value;
        uint64_t firings = mote_firings_before(cue, end), last = firings ? mote_tick_of_firing(cue, firings - 1) : end;
        split = last >= round_tick ? lesser(split, last + 1) : split;
    }
    return split;
}

/* It starts afresh after each cue's last firing, so that the others answer that one on time: a cue that starts an
 * effect every second does so within a second of the cue that stopped it. */
static bool thin(mote_world *world, uint64_t ticks) {
    mote_waking *waking = world->waking;
    double pass_work = 1;
    for (uint32_t i = 0; i < world->scene->cues.count; i++)
        pass_work += waking->cues[i].work + waking->tick_work;
    uint64_t splits = affordable_ticks(pass_work);
    waking->spare_work = 0;
    for (uint64_t end = world->tick + ticks; world->tick<end; splits -= splits> 0) {
        uint64_t round_tick = mote_round_tick(world);
        uint64_t stop = round_tick + lesser(end - world->tick, mote_round_length(world->scene) - round_tick);
        waking->thin_until = splits ? next_split(world, round_tick, stop) : stop;
        if (!run(world, waking->thin_until - round_tick))
            return false;
    }
    waking->thin_until = 0;
    return true;
}

static bool advance(mote_world *world, uint64_t ticks) {
    uint64_t last = lesser(ticks, affordable_ticks(world->waking->cue_work));
    if (!thin(world, ticks - last))
        return false;
    world->waking->spare_work = 2 * STRETCH_WORK; /* whole periods make a stretch longer */
    return run(world, last);
}

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b) {
    return b ? greatest_common_divisor(b, a % b) : a;
}

/* The least multiple of `period` ticks that holds a whole number of `units`, or 0 when that is above `most`. */
static uint64_t fit(uint64_t period, int64_t units, uint64_t most) {
    if (!period || units <= 0)
        return period;
    uint64_t ticks = (uint64_t)units / greatest_common_divisor((uint64_t)units, MOTE_UNITS_A_TICK);
    ticks /= greatest_common_divisor(ticks, period);
    return ticks <= most / period ? ticks * period : 0;
}

static uint64_t fit_emitters(const mote_world *world, uint64_t period, uint64_t most) {
    for (uint32_t s = 0; s < world->system_count; s++)
        for (uint32_t e = 0; e < world->systems[s].system->emitter_count; e++) {
            const mote_emitter *emitter = world->systems[s].system->emitters[e].definition;
            if (emitter->cycle.off > 0)
                period = fit(period, mote_units_in(emitter->cycle.on) + mote_units_in(emitter->cycle.off), most);
            for (uint32_t b = 0; b < emitter->bursts.count; b++) {
                const mote_burst *burst = emitter->bursts.entries[b].item.value;
                period = mote_is_set(burst->every) ? fit(period, mote_units_in(burst->every), most) : period;
            }
        }
    return period;
}

/* The ticks after which cues, and if it can be afforded emitters, do the same again; or 0. `lead` receives the ticks
 * until that begins. */
static uint64_t find_period(const mote_world *world, uint64_t most, uint64_t *lead) {
    bool loops = mote_is_set(world->scene->loop);
    uint64_t period = loops ? mote_round_length(world->scene) : 1, round_tick = mote_round_tick(world);
    *lead = loops ? period - round_tick : 0;
    for (uint32_t i = 0; !loops && i < world->scene->cues.count; i++) {
        const mote_cue *cue = world->scene->cues.entries[i].item.value;
        uint64_t begun = mote_tick_of_firing(cue, 0) + 1;
        *lead = begun > round_tick + *lead ? begun - round_tick : *lead;
        period = mote_is_set(cue->every) ? fit(period, mote_units_in(cue->every), most) : period;
    }
    uint64_t with_emitters = fit_emitters(world, period, most);
    return with_emitters || !loops ? with_emitters : period;
}

static void repeat_counts(mote_system_state *system, const mote_system_state *before, uint64_t times) {
    system->births += (system->births - before->births) * (uint32_t)times;
    for (uint32_t e = 0; e < system->emitter_count && e < before->emitter_count; e++) {
        mote_emitter_state *now = &system->emitters[e];
        const mote_emitter_state *then = &before->emitters[e];
        uint32_t carried = mote_accumulate_births(&now->fraction, now->fraction - then->fraction, times);
        carried +=
            mote_accumulate_births(&now->distance_fraction, now->distance_fraction - then->distance_fraction, times);
        system->births += carried;
        now->flowed += (now->flowed - then->flowed) * (uint32_t)times + carried;
    }
}

/* `before` is the world as it was one period ago. */
static bool repeat(mote_world *world, const mote_world *before, uint64_t times) {
    uint64_t period = world->tick - before->tick, ticks = period * times;
    world->cue_shots += (world->cue_shots - before->cue_shots) * (uint32_t)times;
    for (uint32_t i = 0; i < mote_effect_count(world); i++) {
        mote_effect_state *effect = mote_effect_at(world, i);
        const mote_effect_state *earlier = mote_find_effect(before, effect->name);
        for (uint32_t s = 0; earlier && s < effect->system_count && s < earlier->system_count; s++)
            repeat_counts(&effect->systems[s], &earlier->systems[s], times);
        bool runs_on = earlier ? effect->clock == earlier->clock + period : mote_clock_runs(effect);
        uint64_t emitting = runs_on ? lesser(ticks, mote_ticks_left_to_emit(effect)) : ticks;
        effect->born_until += effect->born_until > before->tick ? emitting : 0;
        effect->clock += runs_on ? ticks : 0;
    }
    world->schedule.is_current = false;
    return move_clocks(world, ticks);
}

bool mote_skip_to(mote_world *world, uint64_t tick) {
    const mote_waking *waking = world->waking;
    uint64_t stretch = affordable_ticks(waking->cue_work + (waking->varies ? waking->tick_work : 0)), lead;
    uint64_t period = find_period(world, stretch, &lead);
    /* Followed effects end first, so that their last places are the right ones. */
    uint64_t first_end, last_end;
    mote_ticks_left_to_follow(world, &first_end, &last_end);
    lead += period && last_end > lead ? (last_end - lead + period - 1) / period * period : 0;
    /* One period settles the show, one is measured, and one after the skip begins the cues' eases again. */
    if (period && tick - world->tick > lead + 4 * period + stretch) {
        mote_world *before = advance(world, lead + period) ? mote_copy_control(world) : NULL;
        bool done =
            before && advance(world, period) && repeat(world, before, (tick - world->tick - stretch) / period - 1);
        mote_world_destroy(before);
        if (!done)
            return false;
    }
    return advance(world, tick - world->tick);
}
