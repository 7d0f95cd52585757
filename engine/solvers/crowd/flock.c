/* Separation, alignment and cohesion. Each lane adds up its own member's neighbours in the grid's order, so the sums
 * do not depend on the lane width. */
#include "engine/solvers/crowd/crowd.h"

/* What others see of a member. */
typedef struct mote_neighbour {
    mote_record4 position, heading;
} neighbour;

/* For each lane, padded with the member itself, which counts for nothing. */
typedef struct {
    uint32_t slot[MOTE_CROWD_NEIGHBOURS][MOTE_LANES], longest;
} neighbour_lists;

typedef struct {
    float per_sight, per_spacing, view_cosine;
} senses;

/* A member that stands still faces a way of its own, which also parts those born at one point. */
static void find_headings(mote_flock *flock, const mote_binding *binding, const mote_chunk *all) {
    const mote_crowd *crowd = binding->parameters;
    for (uint32_t i = 0; i < vectors_for(all->count); i++) {
        vec3w velocity = crowd_flatten(crowd, binding, chunk_vector(all, MOTE_VX, i)), own = {0};
        intw still = vec3w_length(velocity) < crowd_length(binding, 1e-5f);
        if (mask_any(still))
            own = frame_direction(&binding->frame, crowd->ground
                                                       ? vec3w_around(floatw_random(chunk_id(all, i), binding->key, 0))
                                                       : vec3w_random_direction(chunk_id(all, i), binding->key, 0));
        vec3w heading = vec3w_select(still, own, vec3w_normalize(velocity, (vec3w){0}));
        for (int lane = 0; lane < MOTE_LANES; lane++)
            flock->stances[i * MOTE_LANES + lane] =
                (struct mote_stance){.heading = {heading.x[lane], heading.y[lane], heading.z[lane]}};
    }
}

static void list_neighbours(const mote_grid *grid, mote_grid_search *search, const uint32_t own[MOTE_LANES],
                            neighbour_lists *lists) {
    for (uint32_t n = 0; n < MOTE_CROWD_NEIGHBOURS; n++)
        __builtin_memcpy(lists->slot[n], own, sizeof lists->slot[n]);
    lists->longest = 0;
    for (int lane = 0; lane < MOTE_LANES; lane++) {
        uint32_t count = MOTE_WIDE(mote_grid_find)(grid, search, own[lane], MOTE_CROWD_NEIGHBOURS);
        for (uint32_t n = 0; n < count; n++)
            lists->slot[n][lane] = search->found[n];
        lists->longest = count > lists->longest ? count : lists->longest;
    }
}

MOTE_INLINE void gather(const neighbour *all, const uint32_t slots[MOTE_LANES], vec3w *position, vec3w *heading) {
    uint32_t offsets[MOTE_LANES];
    for (int lane = 0; lane < MOTE_LANES; lane++)
        offsets[lane] = slots[lane] * (uint32_t)sizeof *all;
    *position = gather_records(&all->position, offsets).vector;
    *heading = gather_records(&all->heading, offsets).vector;
}

static vec3w urge_of(const mote_crowd *crowd, const senses *sense, const neighbour *all, const uint32_t own[MOTE_LANES],
                     const neighbour_lists *lists) {
    vec3w here, heading, away = {0}, toward = {0}, along = {0};
    floatw seen = {0};
    gather(all, own, &here, &heading);
    for (uint32_t n = 0; n < lists->longest; n++) {
        vec3w there, theirs;
        gather(all, lists->slot[n], &there, &theirs);
        vec3w offset = vec3w_sub(there, here);
        floatw distance = vec3w_length(offset), closeness = floatw_at_least(1 - distance * sense->per_spacing, 0);
        away = vec3w_along(away, offset, -closeness / floatw_at_least(distance, 1e-12f));
        /* Neighbours fade toward the edge of sight, so none jolts a member by coming into it. */
        floatw weight = floatw_select(vec3w_dot(offset, heading) > sense->view_cosine * distance,
                                      floatw_at_least(1 - distance * sense->per_sight, 0), floatw_splat(0));
        toward = vec3w_along(toward, offset, weight);
        along = vec3w_along(along, theirs, weight);
        seen += weight;
    }
    floatw per_seen = 1 / floatw_at_least(seen, 0.05f);
    along = vec3w_along(along, heading, -vec3w_dot(along, heading));
    vec3w flocking =
        vec3w_along(vec3w_scale(away, floatw_splat(crowd->separation)), along, crowd->alignment * per_seen);
    return vec3w_along(flocking, toward, crowd->cohesion * sense->per_sight * per_seen);
}

bool MOTE_WIDE(mote_flock_look)(mote_flock *flock, const mote_binding *binding, const mote_solver_buffers *buffers) {
    const mote_crowd *crowd = binding->parameters;
    const mote_chunk *all = &buffers->particles;
    if (!mote_reserve(&flock->stances, &flock->stance_capacity, (size_t)all->count + MOTE_LANES,
                      sizeof *flock->stances) ||
        !mote_reserve(&flock->by_slot, &flock->by_slot_capacity, all->count, sizeof *flock->by_slot))
        return false;
    find_headings(flock, binding, all);
    if (crowd->separation + crowd->alignment + crowd->cohesion == 0)
        return true;

    const float *const *position = (const float *const *)all->channel;
    const senses sense = {1 / crowd_length(binding, crowd->sight), 1 / crowd_length(binding, crowd->spacing),
                          (float)mote_cos_turns(crowd->view / 360.0)};
    mote_grid *grid = &flock->grid;
    if (!MOTE_WIDE(mote_grid_build)(grid, position, all->count,
                                    crowd_length(binding, mote_max(crowd->sight, crowd->spacing))))
        return false;
    for (uint32_t slot = 0; slot < all->count; slot++)
        flock->by_slot[slot] = (neighbour){{grid->position[0][slot], grid->position[1][slot], grid->position[2][slot]},
                                           flock->stances[grid->particle[slot]].heading};

    mote_grid_search search;
    mote_grid_begin(&search);
    for (uint32_t first = 0; first < all->count; first += MOTE_LANES) {
        if (first % MOTE_CHUNK_SIZE == 0)
            mote_solver_yield(buffers);
        uint32_t own[MOTE_LANES];
        for (uint32_t lane = 0; lane < MOTE_LANES; lane++)
            own[lane] = first + lane < all->count ? first + lane : all->count - 1;
        neighbour_lists lists;
        list_neighbours(grid, &search, own, &lists);
        vec3w flocking = crowd_flatten(crowd, binding, urge_of(crowd, &sense, flock->by_slot, own, &lists));
        for (int lane = 0; lane < MOTE_LANES; lane++)
            flock->stances[grid->particle[own[lane]]].flocking =
                (mote_record4){flocking.x[lane], flocking.y[lane], flocking.z[lane]};
    }
    return true;
}
