/* Finds how long particles can live and what the show costs, by trying each cue on a copy of the control state. */
#include "engine/estimate/estimate.h"
#include "engine/world/edit.h"
#include "engine/world/influences.h"
#include "engine/world/waking.h"

/* The work of visiting one effect, system or emitter; of decoding a byte of an edit; and of any edit. */
#define STATE_WORK 60
#define BYTE_WORK 4
#define EDIT_WORK 200

mote_world *mote_copy_control(const mote_world *world) {
    mote_buffer checkpoint = {0};
    mote_world_save_checkpoint(world, &checkpoint);
    mote_world *copy = checkpoint.failed ? NULL : mote_world_restore(checkpoint.data, checkpoint.size, NULL);
    mote_buffer_free(&checkpoint);
    if (copy && mote_world_begin_seek(copy, NULL, 0))
        return copy;
    mote_world_destroy(copy);
    return NULL;
}

static mote_peak_cost peak_from(mote_estimate estimate) {
    return (mote_peak_cost){mote_ticks_in(estimate.lifetime) + 2, estimate.work};
}

mote_peak_cost mote_peak_cost_of(const mote_world *world, const char *name) {
    const mote_entry *entry = mote_map_find(&world->waking->peaks, name);
    if (entry)
        return *(const mote_peak_cost *)entry->item.value;
    return peak_from(mote_estimate_effect(world->scene, mote_definition_of(world, name)));
}

static bool raise_peak(mote_waking *waking, const char *name, mote_peak_cost least) {
    const mote_entry *entry = mote_map_find(&waking->peaks, name);
    mote_peak_cost *peak = entry ? entry->item.value : mote_allocate_zeroed(sizeof *peak);
    if (!peak || (!entry && !mote_map_insert(&waking->peaks, name, (mote_variant){peak, 0}))) {
        mote_release(peak);
        return false;
    }
    peak->lifetime = least.lifetime > peak->lifetime ? least.lifetime : peak->lifetime;
    peak->work = least.work > peak->work ? least.work : peak->work;
    return true;
}

static uint64_t longest_life_left(mote_effect_state *effect) {
    float longest = 0;
    for (uint32_t s = 0; s < effect->system_count; s++)
        for (uint32_t block = 0; block < effect->systems[s].pool.block_count; block++) {
            mote_chunk chunk = mote_particles_flush_block(&effect->systems[s].pool, block);
            for (uint32_t i = 0; i < chunk.count; i++)
                longest = mote_max(longest, chunk.channel[MOTE_LIFE][i].number - chunk.channel[MOTE_AGE][i].number);
        }
    return (uint64_t)(longest < 1e15f ? longest : 1e15f);
}

static bool note_effects(const mote_world *world, mote_waking *waking) {
    uint32_t states = 1;
    double influence = mote_influence_work(world);
    float paths = world->formulas.work;
    for (uint32_t i = 0; i < mote_effect_count(world); i++) {
        mote_effect_state *effect = mote_effect_at(world, i);
        mote_estimate estimate = mote_estimate_effect(world->scene, effect->definition);
        mote_peak_cost peak = peak_from(estimate);
        peak.work += influence * estimate.exposure;
        /* The living may come from a burst, or from an emitter that has since been changed. */
        uint64_t life_left = longest_life_left(effect);
        peak.lifetime += life_left > peak.lifetime ? life_left : 0;
        peak.work += mote_effect_particles(effect);
        if (!raise_peak(waking, effect->name, peak))
            return false;
        waking->varies |= mote_emission_varies(world, effect);
        paths += (float)mote_path_work(&effect->definition->path) + effect->formulas.work;
        states += 1 + effect->system_count;
        for (uint32_t s = 0; s < effect->system_count; s++)
            states += effect->systems[s].emitter_count;
    }
    waking->tick_work = mote_max((float)waking->tick_work, (float)states * STATE_WORK + paths);
    return true;
}

static bool finish_eases_and_note(mote_world *copy, mote_waking *waking) {
    waking->varies |= copy->ease_count > 0;
    mote_advance_eases(copy, MOTE_NO_TICK);
    return note_effects(copy, waking);
}

static bool drop_one_shots(mote_world *copy) {
    mote_field_free(mote_effects_field(), &copy->one_shot_definitions);
    return mote_follow_definitions(copy);
}

static bool only_plays_a_one_shot(const mote_cue *cue) {
    mote_reader edit = mote_read(cue->edit.data, cue->edit.size);
    bool plays = mote_get_u8(&edit) == MOTE_EDIT_ONE_SHOT;
    mote_reader operation = mote_get_block(&edit);
    return plays && !mote_remaining(&edit) && mote_get_u8(&operation) == 0;
}

static double prewarming_ticks(const mote_world *world) {
    double ticks = 0;
    for (uint32_t i = 0; i < mote_effect_count(world); i++)
        ticks += (double)mote_ticks_in(mote_effect_at(world, i)->definition->prewarm);
    return ticks;
}

static bool try_cue(mote_world *copy, const mote_cue *cue, mote_cue_cost *found, mote_waking *waking) {
    uint32_t revision = copy->revision;
    if (!mote_apply_edit(copy, mote_read(cue->edit.data, cue->edit.size), MOTE_FROM_REPEAT))
        return false;
    if (only_plays_a_one_shot(cue) && copy->one_shots.count) {
        const mote_effect *effect = copy->one_shots.items[0].definition;
        mote_estimate estimate = mote_estimate_effect(copy->scene, effect);
        found->shot = peak_from(estimate);
        found->span = mote_ticks_in(mote_is_set(effect->duration) ? effect->duration : estimate.last_burst) +
                      found->shot.lifetime;
        found->work = STATE_WORK;
        return drop_one_shots(copy);
    }
    bool may_start_effects = copy->revision - revision > 1;
    found->work = EDIT_WORK + (double)cue->edit.size * BYTE_WORK + (double)mote_effect_count(copy) * STATE_WORK +
                  (may_start_effects ? waking->tick_work * (1 + prewarming_ticks(copy)) : 0);
    return finish_eases_and_note(copy, waking);
}

static void add_up_cues(const mote_scene *scene, mote_waking *waking) {
    double length = (double)mote_round_length(scene), count = scene->cues.count, busy_ticks = 1 / length;
    /* Each round makes its schedule and its undo edit afresh. */
    waking->cue_work = (count * (count * BYTE_WORK + EDIT_WORK) + waking->tick_work) / length;
    for (uint32_t i = 0; i < scene->cues.count; i++) {
        const mote_cue *cue = scene->cues.entries[i].item.value;
        mote_cue_cost *found = &waking->cues[i];
        found->firings = 2 / length + (mote_is_set(cue->every) ? 1 / ((double)cue->every * MOTE_TICK_RATE) : 0);
        waking->cue_work += found->firings * found->work;
        busy_ticks += found->firings;
    }
    /* A tick with a cue is stepped, and then comes a leap. */
    waking->cue_work += (busy_ticks < 1 ? busy_ticks : 1) * 2 * waking->tick_work;
}

bool mote_analyse_show(mote_world *world, mote_waking *waking) {
    const mote_map *cues = &world->scene->cues;
    waking->cues = mote_allocate_zeroed((cues->count + 1) * sizeof *waking->cues);
    mote_world *copy = waking->cues ? mote_copy_control(world) : NULL;
    bool done = copy && note_effects(world, waking) && drop_one_shots(copy) && finish_eases_and_note(copy, waking) &&
                mote_undo_cues(copy) && note_effects(copy, waking);
    /* Twice, since a cue may write into what one with a later name makes. */
    for (uint32_t i = 0; done && i < 2 * cues->count; i++)
        done = try_cue(copy, cues->entries[i % cues->count].item.value, &waking->cues[i % cues->count], waking);
    if (done)
        add_up_cues(world->scene, waking);
    mote_world_destroy(copy);
    return done;
}

void mote_free_show_analysis(mote_waking *waking) {
    for (uint32_t i = 0; i < waking->peaks.count; i++)
        mote_release(waking->peaks.entries[i].item.value);
    mote_release(waking->peaks.entries);
    mote_release(waking->cues);
}
