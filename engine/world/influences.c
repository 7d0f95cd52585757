/* An effect acts on others for as long as it is active, which its clock decides and its particles do not. So every copy
 * of a world agrees, whichever effects it simulates and whenever it drops a finished one-shot.
 *
 * A system's plan has its own part, and after that the influences of the other effects. When one of those moves, starts
 * or stops, the world's `influence_revision` rises, and only that last part of each plan is laid again. */
#include "engine/world/influences.h"

#include "engine/estimate/estimate.h"
#include "engine/world/waking.h"

bool mote_acts_on_others(const mote_effect_state *effect) {
    return mote_reaches_others(effect->definition) && !effect->is_spent && mote_is_active(effect);
}

static mote_stroke stroke_of(const mote_effect_state *effect, const mote_frame *grid, const mote_frame *into_grid) {
    const mote_stir *stir = &effect->definition->stir;
    mote_vec3 from = mote_frame_vector(into_grid, mote_sub(effect->from.origin, grid->origin));
    mote_vec3 way = mote_frame_vector(into_grid, mote_sub(effect->to.origin, effect->from.origin));
    mote_vec3 jet = mote_frame_vector(into_grid, mote_frame_vector(&effect->to, stir->velocity));
    return (mote_stroke){from, mote_add(from, way), mote_add(way, mote_scale(jet, MOTE_TICK_SECONDS)),
                         stir->radius * effect->to.scale * into_grid->scale, stir->strength};
}

void mote_move_air(mote_world *world) {
    /* The air has no closed form, so it waits through the part of a sleep that is skipped. */
    const mote_waking *waking = world->waking;
    bool flows = world->air.count && !(waking && world->tick + waking->window < waking->end);
    const mote_air *air = &world->scene->air;
    const mote_frame grid = flows ? mote_air_frame(air) : mote_frame_identity(), into_grid = mote_frame_inverse(&grid);
    for (uint32_t i = 0; i < mote_effect_count(world); i++) {
        mote_effect_state *effect = mote_effect_at(world, i);
        if (!mote_reaches_others(effect->definition))
            continue;
        /* From now on some copies of the world may have dropped it, so nothing may start it acting again. */
        effect->is_spent |= effect->one_shot && !effect->player && !mote_is_active(effect);
        if (flows && mote_is_set(effect->definition->stir.radius) && mote_acts_on_others(effect)) {
            const mote_stroke stroke = stroke_of(effect, &grid, &into_grid);
            world->options.kernels->air_stir(&world->air, air, &stroke);
        }
    }
    if (flows)
        mote_air_step(&world->air, air);
}

bool mote_list_influencers(mote_world *world) {
    uint32_t count = 0;
    bool has_changed = false;
    const mote_world *outer = mote_outer_world(world);
    for (uint32_t i = 0; i < mote_effect_count(outer); i++) {
        const mote_effect_state *effect = mote_effect_at(outer, i);
        if (!effect->definition->influences.count || !mote_acts_on_others(effect))
            continue;
        if (!mote_reserve(&world->influencers, &world->influencer_capacity, count + 1, sizeof *world->influencers))
            return false;
        mote_influencer *listed = &world->influencers[count++];
        has_changed |= count > world->influencer_count || listed->effect != effect ||
                       !mote_same_words(&listed->frame, &effect->to, sizeof effect->to);
        *listed = (mote_influencer){effect, effect->to};
    }
    /* A world with an outer one lays its plans again in each tick anyway. */
    world->influence_revision += !world->outer && (has_changed || count != world->influencer_count);
    world->influencer_count = count;
    return true;
}

double mote_influence_work(const mote_world *world) {
    double work = 0;
    for (uint32_t i = 0; i < mote_effect_count(world); i++)
        if (mote_acts_on_others(mote_effect_at(world, i)))
            work += mote_influence_cost(world->scene, mote_effect_at(world, i)->definition);
    return work;
}
