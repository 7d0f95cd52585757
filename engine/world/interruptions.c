/* Works out from a system's definition what can cut its particles' flight short. */
#include "engine/operators/operator.h"
#include "engine/world/state.h"

/* The plan will not do, since a system has none before its first step. */
static bool has_collider(const mote_map *operators) {
    for (uint32_t i = 0; i < operators->count; i++)
        if (mote_operator_list[operators->entries[i].item.kind]->phase == MOTE_PHASE_COLLIDE)
            return true;
    return false;
}

mote_interruptions mote_world_interruptions(const mote_world *world, uint32_t index) {
    const mote_system_state *system = world->systems[index].system;
    const mote_map *rules = &system->definition->rules;
    mote_interruptions found = {.collides = has_collider(&system->definition->operators) ||
                                            has_collider(&mote_world_scene(world)->operators)};
    /* Only the plan has the colliders of other effects' influences. */
    found.collides |= system->plan.collider_count > 0;
    for (uint32_t i = 0; i < rules->count; i++)
        found.ends_early |= mote_rule_ends_life(rules->entries[i].item.value);
    return found;
}
