/* Keeps a state beside each effect, system and emitter of the definitions. */
#include "engine/operators/morph.h"
#include "engine/world/formulas.h"

/* Births fall halfway between whole counts, so that a rate just under a round number still makes that many. */
#define FIRST_FRACTION 0.5

static void free_system(void *state) {
    mote_system_state *system = state;
    mote_particles_clear(&system->pool);
    mote_solver_free(&system->buffers);
    mote_step_plan_free(&system->plan);
    mote_release(system->surroundings.colliders);
    mote_admissions_free(&system->admissions);
    mote_release(system->emitters);
}

static void free_effect(void *state) {
    mote_effect_state *effect = state;
    for (uint32_t i = 0; i < effect->system_count; i++)
        free_system(&effect->systems[i]);
    mote_release(effect->systems);
    mote_release(effect->player);
    mote_release(effect->motion);
    mote_free_formula_list(&effect->formulas);
}

static bool has_names_of(const char *states, uint32_t count, size_t size, const mote_map *map) {
    for (uint32_t i = 0; count == map->count && i < count; i++)
        if (mote_text_compare(states + i * size, map->entries[i].name) != 0)
            return false;
    return count == map->count;
}

/* Gives `*array`, whose items start with their name, an item for each entry of `map`. New ones are otherwise zero. */
static bool follow_names(void *array, uint32_t *count, size_t size, const mote_map *map, void (*free_state)(void *)) {
    char *old = *(char **)array;
    if (has_names_of(old, *count, size, map))
        return true;
    char *new = mote_allocate_zeroed(map->count * size);
    if (!new)
        return false;
    for (uint32_t i = 0; i < map->count; i++)
        mote_copy(new + i *size, map->entries[i].name, MOTE_NAME_SIZE);
    for (uint32_t i = 0; i < *count; i++) {
        const mote_entry *entry = mote_map_find(map, old + i * size);
        if (entry)
            mote_copy(new + (size_t)(entry - map->entries) * size, old + i * size, size);
        else if (free_state)
            free_state(old + i * size);
    }
    mote_release(old);
    *(char **)array = new;
    *count = map->count;
    return true;
}

/* Carries the living into the other space, so that they stay where they are seen. */
static bool change_space(mote_system_state *system, const mote_frame *effect_frame) {
    mote_frame frame = *effect_frame;
    system->local = !system->local;
    if (!system->local)
        system->surroundings.origin = mote_origin_near(frame.origin);
    frame.origin = mote_sub(frame.origin, system->surroundings.origin);
    if (system->local) {
        frame = mote_frame_inverse(&frame);
        system->surroundings.origin = (mote_vec3){0};
    }
    system->surroundings.collider_count = 0;
    if (system->pool.block_count && !mote_particles_store(&system->pool, 1U << MOTE_SIZE))
        return false;
    for (uint32_t block = 0; block < system->pool.block_count; block++) {
        mote_chunk chunk = mote_particles_flush_block(&system->pool, block);
        for (uint32_t i = 0; i < chunk.count; i++) {
            mote_word particle[MOTE_SIZE + 1];
            for (int c = 0; c <= MOTE_SIZE; c++)
                particle[c] = chunk.channel[c][i];
            mote_transform_particle(&frame, particle);
            for (int c = 0; c <= MOTE_SIZE; c++)
                chunk.channel[c][i] = particle[c];
        }
    }
    return true;
}

static void find_color_slots(const mote_map *operators, const mote_attribute_layout *attributes) {
    for (uint32_t i = 0; i < operators->count; i++) {
        mote_morph *morph = mote_morph_of(&operators->entries[i].item);
        int slot = -1;
        for (uint32_t width = 3; morph && morph->color_into && slot < 0 && width <= 4; width++)
            slot = mote_slot_of_attribute(attributes, morph->color_into, width);
        if (morph)
            morph->color_slot = (uint32_t)(slot + 1);
    }
}

static bool follow_system(mote_world *world, const mote_effect_state *effect, mote_system_state *system,
                          const mote_system *definition) {
    bool rekey = !system->definition || world->keyed_seed != world->scene->seed;
    if (!system->definition) {
        mote_particles_init(&system->pool);
        system->serial = ++world->last_serial;
        if (mote_follows_seek_plan(world) && !mote_take_planned_admissions(world, effect, system))
            return false;
    }
    system->definition = definition;
    if (rekey)
        system->key = mote_mix_text(mote_mix_text(world->scene->seed, effect->name), system->name);
    if (system->local != (definition->space == MOTE_SPACE_LOCAL) && !change_space(system, &effect->to))
        return false;
    const mote_attribute_layout attributes = mote_lay_out_attributes(&definition->attributes);
    find_color_slots(&definition->operators, &attributes);
    if (!mote_particles_set_attributes(&system->pool, &attributes) ||
        !mote_solver_select(&system->buffers, &definition->interaction))
        return false;
    if (!follow_names(&system->emitters, &system->emitter_count, sizeof *system->emitters, &definition->emitters, NULL))
        return false;
    for (uint32_t i = 0; i < system->emitter_count; i++) {
        mote_emitter_state *emitter = &system->emitters[i];
        if (!emitter->definition)
            emitter->fraction = emitter->distance_fraction = FIRST_FRACTION;
        if (rekey || !emitter->definition)
            emitter->key = mote_mix_text(system->key, emitter->name);
        emitter->definition = definition->emitters.entries[i].item.value;
    }
    return true;
}

/* The children of a system that is about to go may outlive it, but its admissions do not. */
static bool loses_admissions(const mote_world *world, const mote_effect_state *effect) {
    for (uint32_t s = 0; s < effect->system_count; s++) {
        const mote_system_state *system = &effect->systems[s];
        bool has_prewarmed = mote_admissions_have_step_in(&system->admissions, world->tick);
        if (system->has_fed && (system->admissions.count > system->admissions.first || has_prewarmed) &&
            !mote_map_find(&effect->definition->systems, system->name))
            return true;
    }
    return false;
}

static bool follow_effects(mote_world *world, mote_effect_list *list, const mote_map *definitions) {
    if (!follow_names(&list->items, &list->count, sizeof *list->items, definitions, free_effect))
        return false;
    for (uint32_t i = 0; i < list->count; i++) {
        mote_effect_state *effect = &list->items[i];
        if (!effect->definition) {
            effect->one_shot = list == &world->one_shots;
            effect->finished = !effect->one_shot;
            effect->simulate_from = mote_first_simulated_tick(world, effect);
            effect->to = mote_frame_identity();
        }
        mote_effect *definition = definitions->entries[i].item.value;
        bool had_parent = effect->one_shot && effect->parent && definition->parent;
        effect->definition = definition;
        const mote_entry *parent =
            definition->parent ? mote_map_find(&world->scene->effects, definition->parent) : NULL;
        if (had_parent && !parent) {
            mote_detach_one_shot(effect, definition);
            effect->formulas.is_current = false;
        }
        effect->parent = parent ? &world->effects.items[parent - world->scene->effects.entries] : NULL;
        if (loses_admissions(world, effect))
            effect->unreplayable_until = world->tick + 1;
        if (!follow_names(&effect->systems, &effect->system_count, sizeof *effect->systems, &definition->systems,
                          free_system))
            return false;
        for (uint32_t s = 0; s < effect->system_count; s++) {
            if (!follow_system(world, effect, &effect->systems[s], definition->systems.entries[s].item.value) ||
                !mote_reserve(&world->systems, &world->system_capacity, world->system_count + 1,
                              sizeof *world->systems))
                return false;
            world->systems[world->system_count++] = (mote_system_place){effect, &effect->systems[s]};
        }
    }
    return true;
}

/* Also cuts a chain of parents that is too long, as a loop is, so that no other walk up one needs a bound. */
static bool is_playing(mote_effect_state *effect) {
    bool playing = true;
    uint32_t depth = 0;
    for (const mote_effect_state *link = effect; link; link = link->parent) {
        if (depth++ > MOTE_MAX_PARENTS) {
            effect->parent = NULL;
            return effect->definition->playing;
        }
        playing &= link->definition->playing;
    }
    return playing;
}

bool mote_follow_definitions(mote_world *world) {
    world->system_count = 0;
    world->revision++;
    if (!follow_effects(world, &world->effects, &world->scene->effects) ||
        !follow_effects(world, &world->one_shots, &world->one_shot_definitions) || !mote_list_formulas(world))
        return false;
    world->keyed_seed = world->scene->seed;
    for (uint32_t i = 0; i < mote_effect_count(world); i++) {
        mote_effect_state *effect = mote_effect_at(world, i);
        bool playing = is_playing(effect);
        if (playing && !effect->playing)
            mote_start_effect(effect);
        effect->playing = playing;
    }
    mote_refresh_formulas(world, MOTE_ALL_PARAMS);
    return true;
}

void mote_free_states(mote_world *world) {
    for (uint32_t i = 0; i < mote_effect_count(world); i++)
        free_effect(mote_effect_at(world, i));
    mote_release(world->effects.items);
    mote_release(world->one_shots.items);
    mote_release(world->systems);
    mote_free_formula_list(&world->formulas);
    mote_release(world->targets);
}

mote_effect_state *mote_find_effect(const mote_world *world, const char *name) {
    const mote_entry *entry = mote_map_find(&world->scene->effects, name);
    if (entry)
        return &world->effects.items[entry - world->scene->effects.entries];
    entry = mote_map_find(&world->one_shot_definitions, name);
    return entry ? &world->one_shots.items[entry - world->one_shot_definitions.entries] : NULL;
}

void mote_start_effect(mote_effect_state *effect) {
    effect->clock = 0;
    effect->warm = mote_ticks_in(effect->definition->prewarm);
    effect->finished = false;
    for (uint32_t s = 0; s < effect->system_count; s++)
        for (uint32_t e = 0; e < effect->systems[s].emitter_count; e++) {
            mote_emitter_state *emitter = &effect->systems[s].emitters[e];
            emitter->fraction = emitter->distance_fraction = FIRST_FRACTION;
            emitter->flowed = 0;
        }
}

bool mote_clear_effect(mote_effect_state *effect) {
    bool done = true;
    effect->replay.is_occupied = false;
    for (uint32_t s = 0; s < effect->system_count; s++) {
        mote_system_state *system = &effect->systems[s];
        mote_particles_clear(&system->pool);
        mote_solver_free(&system->buffers);
        done &= mote_solver_select(&system->buffers, &system->definition->interaction);
    }
    return done;
}
