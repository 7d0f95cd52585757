/* From which tick an effect can be replayed. A replay makes only the particles that descend from births after its
 * start, so it must start no later than the oldest birth that a living particle descends from.
 *
 * Admissions (admissions.h) tell it which births to drop. For the children of rules they are right only when every
 * parent is there, since they count the children of the older parents too. Until then a replay admits some wrong
 * children. So where children were dropped it starts a whole lineage back: the longest sum of lives along a chain of
 * rules. The first system of a chain is complete after one of its lives, the next is right after one of its own, and
 * so on. A replay from a tick at which the effect was empty lacks nothing, and needs no such care. */
#include "engine/estimate/estimate.h"
#include "engine/world/seek.h"
#include "engine/world/state.h"

/* The lineage of a cycle of rules, and any other that is too long to replay. */
#define TOO_LONG (MOTE_LONGEST_REPLAY + 1)

static uint64_t later(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static uint32_t longest_life(const mote_world *world, const mote_effect_state *effect,
                             const mote_system_state *system) {
    float seconds = 0;
    for (uint32_t e = 0; e < system->emitter_count || e == 0; e++) {
        const mote_emitter *emitter = system->emitter_count ? system->emitters[e].definition : world->default_emitter;
        seconds = mote_max(seconds, mote_longest_life(world->scene, effect->definition, emitter));
    }
    return (uint32_t)mote_ticks_in(seconds) + 2;
}

/* Of the chains that start at system `s`. Also mixes the rules' targets into `*links`. */
static uint32_t lineage_from(mote_effect_state *effect, uint32_t s, uint32_t *links) {
    mote_system_state *system = &effect->systems[s];
    if (system->lineage)
        return system->lineage;
    system->lineage = TOO_LONG;
    uint64_t rest = 0;
    for (uint32_t r = 0; r < system->definition->rules.count; r++) {
        int64_t target = mote_rule_target(effect->definition, s, system->definition->rules.entries[r].item.value);
        if (target < 0)
            continue;
        system->has_fed = true;
        *links += mote_mix(system->serial, effect->systems[target].serial);
        rest = later(rest, lineage_from(effect, (uint32_t)target, links));
    }
    return system->lineage = system->life + rest < TOO_LONG ? system->life + (uint32_t)rest : TOO_LONG;
}

static void measure_lineage(const mote_world *world, mote_effect_state *effect) {
    mote_replay_bounds *bounds = &effect->replay;
    uint64_t holds_from = 0;
    for (uint32_t s = 0; s < effect->system_count; s++) {
        mote_system_state *system = &effect->systems[s];
        uint32_t life = longest_life(world, effect, system);
        holds_from = life < system->life ? later(holds_from, world->tick + system->life) : holds_from;
        system->life = life;
        system->lineage = 0;
    }
    uint32_t links = 0;
    bounds->lineage = 0;
    for (uint32_t s = 0; s < effect->system_count; s++)
        bounds->lineage = (uint32_t)later(bounds->lineage, lineage_from(effect, s, &links));
    if (bounds->revision)
        bounds->lineage_holds_from =
            later(bounds->lineage_holds_from, later(holds_from, links != bounds->links ? world->tick + 1 : 0));
    bounds->links = links;
    bounds->revision = world->revision;
}

static uint64_t reach_of(const mote_world *world, const mote_replay_bounds *bounds) {
    bool is_unknown = bounds->lineage == TOO_LONG ||
                      (bounds->lineage_holds_from && world->tick < bounds->lineage_holds_from + bounds->lineage);
    return is_unknown ? MOTE_LONGEST_REPLAY : later(bounds->lineage, MOTE_REPLAY_TICKS);
}

uint64_t mote_world_replay_reach(const mote_world *world) {
    uint64_t reach = MOTE_REPLAY_TICKS;
    for (uint32_t i = 0; i < mote_effect_count(world); i++)
        reach = later(reach, reach_of(world, &mote_effect_at(world, i)->replay));
    return reach;
}

void mote_note_effect_step(mote_world *world, mote_effect_state *effect) {
    mote_replay_bounds *bounds = &effect->replay;
    if (!mote_is_simulated(world, effect))
        return;
    if (bounds->revision != world->revision)
        measure_lineage(world, effect);
    uint32_t particles = mote_effect_particles(effect);
    bounds->most_particles = (uint32_t)later(bounds->most_particles, particles);
    if (!particles && !world->prewarming)
        bounds->is_occupied = false;
    uint64_t reach = reach_of(world, bounds), oldest = world->tick > reach ? world->tick - reach : 0;
    for (uint32_t s = 0; !mote_follows_seek_plan(world) && s < effect->system_count; s++)
        effect->unreplayable_until =
            later(effect->unreplayable_until, mote_admissions_forget(&effect->systems[s].admissions, oldest));
}

/* Ticks since the oldest birth, by an emitter, that a living particle descends from. */
static uint64_t oldest_ancestry(mote_effect_state *effect) {
    float oldest = -1;
    for (uint32_t s = 0; s < effect->system_count; s++) {
        mote_particle_pool *pool = &effect->systems[s].pool;
        for (uint32_t block = 0; block < pool->block_count; block++) {
            mote_chunk chunk;
            mote_particles_flush_into(pool, block, &chunk);
            const mote_word *age = chunk.channel[MOTE_AGE], *ancestry = chunk.channel[MOTE_ANCESTRY];
            for (uint32_t i = 0; i < chunk.count; i++)
                if (age[i].number < chunk.channel[MOTE_LIFE][i].number)
                    oldest = mote_max(oldest,
                                      age[i].number + (ancestry ? ancestry[i] : chunk.uniform[MOTE_ANCESTRY]).number);
        }
    }
    /* An age is a sum of floats, whose error grows with it. */
    return (uint64_t)(oldest * 1.0001 + 1.01);
}

/* `ticks` before the present, or the tick of the first birth since the effect was empty if that is later. */
static uint64_t back_by(const mote_world *world, const mote_replay_bounds *bounds, uint64_t ticks) {
    return later(world->tick > ticks ? world->tick - ticks : 0, bounds->occupied_since);
}

uint64_t mote_replay_start(const mote_world *world, mote_effect_state *effect) {
    const mote_replay_bounds *bounds = &effect->replay;
    if (!mote_effect_particles(effect) || effect->unreplayable_until > world->tick)
        return MOTE_NO_TICK;
    uint64_t ancestry = oldest_ancestry(effect), start = back_by(world, bounds, ancestry);
    if (bounds->dropped_children_until > start) {
        start = back_by(world, bounds, later(ancestry, bounds->lineage));
        if (bounds->lineage == TOO_LONG || start < bounds->lineage_holds_from)
            start = bounds->occupied_since;
    }
    return effect->unreplayable_until <= start && world->tick - start <= MOTE_LONGEST_REPLAY ? start : MOTE_NO_TICK;
}
