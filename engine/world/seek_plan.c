/* Writes a seek plan (seek.c), choosing for each effect between a replay and a key frame. Both costs are the joiner's
 * time, in steps of a plain particle, which take about a nanosecond. */
#include "engine/estimate/estimate.h"
#include "engine/pool/key_frame.h"
#include "engine/solvers/solver.h"
#include "engine/world/influences.h"
#include "engine/world/seek.h"
#include "engine/world/state.h"

/* A byte takes 800 ns at 10 Mbit/s, and zstd leaves about three fifths of a key frame. */
#define BYTE_COST 480.0
/* Of a tick of one system with no particles. */
#define SYSTEM_COST 100.0
/* Nobody notices this much replay, and it spares the server's link. It is counted as free. */
#define UNNOTICED_COST 5e7

typedef struct {
    uint64_t start; /* MOTE_NO_TICK when a key frame is the only way, or the cheaper */
    double replay_cost, key_frame_cost;
} effect_costs;

static size_t key_frame_bytes(const mote_effect_state *effect) {
    size_t bytes = 0;
    for (uint32_t s = 0; s < effect->system_count; s++)
        bytes +=
            (size_t)effect->systems[s].pool.live * mote_particles_arrays(&effect->systems[s].pool) * sizeof(mote_word);
    return bytes;
}

static double replay_work(const mote_world *world, const mote_effect_state *effect, uint64_t ticks, double influence) {
    mote_estimate estimate = mote_estimate_effect(world->scene, effect->definition);
    /* The few survivors of a large burst cost as much to replay as the whole of it. */
    double living = mote_effect_particles(effect), most = effect->replay.most_particles;
    most = most < estimate.particles ? most : estimate.particles;
    double work_of_one =
        estimate.particles > 0 && estimate.work > 0 ? influence + estimate.work / estimate.particles : 1;
    /* The replay of a steady flow begins with no particles, and has half of them on average. */
    return (living > most ? living : most) * work_of_one * (double)ticks * (estimate.endless ? 0.5 : 1);
}

static double noticed(double cost, double unnoticed) {
    return cost > unnoticed ? cost - unnoticed : 0;
}

static effect_costs costs_of(const mote_world *world, mote_effect_state *effect, bool may_replay, double influence) {
    effect_costs costs = {may_replay ? mote_replay_start(world, effect) : MOTE_NO_TICK, 0,
                          (double)key_frame_bytes(effect) * BYTE_COST};
    if (costs.start == MOTE_NO_TICK)
        return costs;
    double work = replay_work(world, effect, world->tick - costs.start, influence);
    costs.replay_cost = noticed(work, UNNOTICED_COST / mote_effect_count(world));
    if (work > MOTE_MOST_REPLAY_WORK || costs.replay_cost > costs.key_frame_cost)
        costs.start = MOTE_NO_TICK;
    return costs;
}

static bool reaches(const mote_seek_origin *origin, uint64_t start) {
    return start != MOTE_NO_TICK && start >= origin->tick + !origin->starts_tick;
}

static uint32_t cheapest_origin(const mote_world *world, const effect_costs *costs, const mote_seek_origin *origins,
                                uint32_t count) {
    uint32_t best = 0;
    double least = 0, tick_cost = world->system_count * SYSTEM_COST + mote_air_work(&world->scene->air);
    for (uint32_t o = 0; o < count; o++) {
        double cost = (double)origins[o].bytes * BYTE_COST +
                      noticed((double)(world->tick - origins[o].tick) * tick_cost, UNNOTICED_COST);
        for (uint32_t i = 0; i < mote_effect_count(world); i++)
            cost += reaches(&origins[o], costs[i].start) ? costs[i].replay_cost : costs[i].key_frame_cost;
        if (o == 0 || cost <= least) {
            best = o;
            least = cost;
        }
    }
    return best;
}

static void put_particles(mote_buffer *out, mote_system_state *system) {
    const mote_solver_buffers *buffers = &system->buffers;
    mote_put_key_frame(out, &system->pool);
    if (system->pool.live)
        mote_surroundings_save(&system->surroundings, out);
    if (buffers->state && mote_solver_list[buffers->kind]->save)
        mote_solver_list[buffers->kind]->save(buffers->state, out);
}

static void put_admissions(mote_buffer *out, const mote_system_state *system, uint64_t start) {
    const mote_admissions *admissions = &system->admissions;
    if (admissions->count == admissions->first || admissions->items[admissions->count - 1].tick < start)
        return;
    mote_put_text(out, system->name);
    uint32_t block = out->size;
    mote_admissions_save(admissions, start, out);
    mote_close_block(out, block);
}

static void put_effect(mote_buffer *out, mote_effect_state *effect, uint64_t start, bool with_particles) {
    mote_put_u8(out, effect->one_shot);
    mote_put_text(out, effect->name);
    uint32_t block = out->size;
    mote_put_varint(out, start == MOTE_NO_TICK ? 0 : start + 1);
    for (uint32_t s = 0; s < effect->system_count; s++)
        if (start != MOTE_NO_TICK)
            put_admissions(out, &effect->systems[s], start);
        else if (with_particles || !effect->systems[s].pool.live)
            put_particles(out, &effect->systems[s]);
    mote_close_block(out, block);
}

mote_seek_choice mote_world_plan_cheapest_seek(mote_world *world, const mote_seek_origin *origins, uint32_t count,
                                               bool with_particles, mote_buffer *seek_plan) {
    MOTE_ASSERT(count > 0 && !world->prewarming);
    mote_seek_choice choice = {0};
    effect_costs *costs = mote_allocate((mote_effect_count(world) + 1) * sizeof *costs);
    if (!costs) {
        seek_plan->failed = true;
        return choice;
    }
    bool may_replay = count > 1 || reaches(origins, world->tick);
    double influence = mote_influence_work(world);
    for (uint32_t i = 0; i < mote_effect_count(world); i++)
        costs[i] = costs_of(world, mote_effect_at(world, i), may_replay, influence);
    choice.origin = cheapest_origin(world, costs, origins, count);
    for (uint32_t i = 0; i < mote_effect_count(world); i++) {
        mote_effect_state *effect = mote_effect_at(world, i);
        uint64_t start = reaches(&origins[choice.origin], costs[i].start) ? costs[i].start : MOTE_NO_TICK;
        put_effect(seek_plan, effect, start, with_particles);
        if (start == MOTE_NO_TICK) {
            choice.key_framed += mote_effect_particles(effect);
            choice.key_frame_bytes += key_frame_bytes(effect);
        } else if (world->tick - start > choice.replay_ticks) {
            choice.replay_ticks = world->tick - start;
        }
    }
    mote_release(costs);
    return choice;
}

uint64_t mote_world_plan_seek(mote_world *world, uint64_t oldest, bool oldest_is_first, mote_buffer *seek_plan) {
    mote_seek_origin origin = {oldest, oldest_is_first, 0};
    return world->tick - mote_world_plan_cheapest_seek(world, &origin, 1, true, seek_plan).replay_ticks;
}
