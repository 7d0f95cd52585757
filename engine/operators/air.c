/* Carries particles with the scene's air (engine/air/air.h). */
#include "engine/operators/wind.h"
#include "engine/simd/vector_grid.h"
#include "engine/step/move.h"

typedef struct {
    mote_placement placement;
    float rate;
} air;

static const mote_field fields[] = {
    MOTE_WIND_RATE_FIELD(air, 10),
    MOTE_OPERATOR_FIELDS,
};

/* Scaled axes, so that a change of frame takes one product for each coordinate. */
typedef struct {
    vec3w axis[3];
} linear_map;

MOTE_INLINE linear_map map_of(const mote_frame *frame, float factor) {
    linear_map map;
    for (int axis = 0; axis < 3; axis++)
        map.axis[axis] = vec3w_splat(mote_scale(frame->axis[axis], frame->scale * factor));
    return map;
}

MOTE_INLINE vec3w map_vector(const linear_map *map, vec3w a, bool has_no_z) {
    vec3w sum = vec3w_along(vec3w_scale(map->axis[0], a.x), map->axis[1], a.y);
    return has_no_z ? sum : vec3w_along(sum, map->axis[2], a.z);
}

/* The air's velocity at the middle of each particle's step, which is a whole tick when there are no `ticks`. Every
 * place is found before any is read, so that the reads do not wait on the arithmetic before them. */
MOTE_INLINE void read_flows(const mote_placed_grid *placed, const mote_chunk *chunk, const floatw *ticks, bool is_flat,
                            vec3w *flows) {
    const grid_reader grid = grid_reader_of(placed->grid);
    const linear_map into_grid = map_of(&placed->inverse, 1), from_grid = map_of(&placed->frame, MOTE_TICK_RATE);
    const vec3w origin = vec3w_splat(placed->frame.origin);
    const uint32_t vectors = vectors_for(chunk->count);
    const mote_word *following = chunk->following;
    grid_cell cells[MOTE_VECTORS];
    for (uint32_t i = 0; i < vectors; i++) {
        floatw half = (ticks ? ticks[i] : floatw_splat(1)) * (0.5f * MOTE_TICK_SECONDS);
        vec3w middle = vec3w_along(chunk_vector(chunk, MOTE_X, i), chunk_vector(chunk, MOTE_VX, i), half);
        cells[i] = grid_locate(&grid, map_vector(&into_grid, vec3w_sub(middle, origin), false), is_flat);
    }
    for (uint32_t i = 0; i < vectors; i++) {
        prefetch_following(following, (size_t)i * MOTE_LIFE, MOTE_LIFE);
        vec3w flow = vec3w_select(cells[i].inside, grid_read(&grid, &cells[i], is_flat), (vec3w){0});
        flows[i] = map_vector(&from_grid, flow, is_flat);
    }
}

static void find_flows(const mote_placed_grid *placed, const mote_chunk *chunk, const floatw *ticks, vec3w *flows) {
    if (!placed->grid->records)
        mote_zero(flows, vectors_for(chunk->count) * sizeof *flows);
    else if (mote_grid_is_flat(placed->grid))
        read_flows(placed, chunk, ticks, true, flows);
    else
        read_flows(placed, chunk, ticks, false, flows);
}

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    vec3w flows[MOTE_VECTORS];
    find_flows(step->air, &step->chunk, step->ticks, flows);
    for (uint32_t i = 0; i < step->vectors; i++)
        blow(binding, step, i, flows[i], ((const air *)binding->parameters)->rate);
    step->has_wind = true;
}

static void move(const mote_step_plan *plan, const mote_chunk *chunk) {
    vec3w flows[MOTE_VECTORS];
    find_flows(&plan->air, chunk, NULL, flows);
    const float rate = ((const air *)plan->operators->parameters)->rate, drag = plan->drag;
    const bool varies = chunk->channel[MOTE_WIND_RESPONSE] || chunk->channel[MOTE_INVERSE_MASS];
    const vec3w shared = vec3w_splat(plan->acceleration);
    floatw *x = chunk_array(chunk, MOTE_X), coupling = {0};
    move_factors by = {0};
    for (uint32_t i = 0, vectors = vectors_for(chunk->count); i < vectors; i++) {
        if (varies || i == 0) {
            coupling = coupling_of(chunk, i, rate);
            by = factors_for(drag + coupling, floatw_splat(1));
        }
        move_vector(x + i, vec3w_along(shared, flows[i], coupling), by);
    }
}

MOTE_OPERATOR(air) = {
    MOTE_TYPE("air", air, fields, "Carries particles with the scene's `air`, which is still outside its box."),
    MOTE_PHASE_FORCE, .cost = 4, .apply = apply, .move = move};
