#include "engine/world/interruptions.h"

#include "engine/world/state.h"

mote_interruptions mote_world_interruptions(const mote_world *world, uint32_t index) {
    const mote_system_state *system = world->systems[index].system;
    const mote_map *rules = &system->definition->rules;
    mote_interruptions found = {.collides = system->plan.collider_count > 0};
    for (uint32_t i = 0; i < rules->count; i++)
        found.ends_early |= mote_rule_ends_life(rules->entries[i].item.value);
    return found;
}
