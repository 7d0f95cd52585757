/* Params of the type `target` that name an effect. Such a param keeps the effect's place, which is control state: an
 * effect is followed until it stops or reaches its duration, whatever its particles do. */
#include "engine/world/formulas.h"

static bool list_in(mote_world *world, const mote_map *params) {
    for (uint32_t i = 0; i < params->count; i++) {
        const mote_entry *entry = &params->entries[i];
        if (entry->item.kind != MOTE_PARAM_TARGET)
            continue;
        if (!mote_reserve(&world->targets, &world->target_capacity, world->target_count + 1, sizeof(mote_target *)))
            return false;
        world->targets[world->target_count++] = &((mote_param *)entry->item.value)->target;
        world->target_params |= mote_name_bit(entry->name);
    }
    return true;
}

bool mote_list_targets(mote_world *world) {
    world->target_count = 0;
    world->target_params = 0;
    bool done = list_in(world, &world->scene->params);
    for (uint32_t i = 0; done && i < mote_effect_count(world); i++)
        done = list_in(world, &mote_effect_at(world, i)->definition->params);
    return done;
}

/* The effect that gives `target` its place now, or NULL. A one-shot with no more to emit is gone from some copies of
 * the world and not yet from others, unless it is followed already, so it can no longer be found. */
static const mote_effect_state *followed_by(const mote_world *world, const mote_target *target) {
    const mote_effect_state *effect = target->name[0] ? mote_find_effect(mote_outer_world(world), target->name) : NULL;
    if (!effect ||
        (target->is_found ? !mote_is_active(effect) : effect->one_shot && !effect->player && !mote_emits_again(effect)))
        return NULL;
    return effect;
}

void mote_age_targets(mote_world *world) {
    for (uint32_t i = 0; i < world->target_count; i++)
        if (world->targets[i]->is_found)
            world->targets[i]->earlier = world->targets[i]->point;
}

bool mote_follow_targets(mote_world *world) {
    bool has_found = false;
    for (uint32_t i = 0; i < world->target_count; i++) {
        mote_target *target = world->targets[i];
        const mote_effect_state *effect = followed_by(world, target);
        if (!effect)
            continue;
        target->point = mote_within_world(effect->to.origin);
        if (!target->is_found)
            target->earlier = target->point;
        has_found |= !target->is_found;
        target->is_found = true;
    }
    return has_found;
}

bool mote_is_followed(const mote_world *world, const mote_effect_state *effect) {
    for (uint32_t i = 0; i < world->target_count && mote_is_active(effect); i++)
        if (world->targets[i]->is_found && mote_text_compare(world->targets[i]->name, effect->name) == 0)
            return true;
    return false;
}

bool mote_ticks_left_to_follow(const mote_world *world, uint64_t *first, uint64_t *last) {
    bool follows = false;
    *first = MOTE_NO_TICK;
    *last = 0;
    for (uint32_t i = 0; i < world->target_count; i++) {
        const mote_effect_state *effect = followed_by(world, world->targets[i]);
        follows |= effect != NULL;
        if (!effect || !mote_is_active(effect) || mote_last_active_tick(effect) == MOTE_NO_TICK)
            continue;
        uint64_t left = mote_last_active_tick(effect) - effect->clock;
        *first = left < *first ? left : *first;
        *last = left > *last ? left : *last;
    }
    return follows;
}
