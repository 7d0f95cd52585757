/* The operator `field`: pushes or carries particles by an uploaded box of vectors. */
#include "engine/operators/vector_field.h"

#include "engine/models/vector_box.h"
#include "engine/operators/axis.h"
#include "engine/simd/vector_grid.h"

enum { AS_ACCELERATION, AS_VELOCITY };
enum { Y_IS_UP, Z_IS_UP };

static const mote_field fields[] = {
    MOTE_FIELD(TEXT, mote_vector_field, file, "", "The hash of an uploaded .fga file.",
               .flags = MOTE_OPTIONAL | MOTE_ASSET),
    MOTE_FIELD(BYTES, mote_vector_field, baked, "", "The compiled vectors.", .flags = MOTE_OPTIONAL | MOTE_SHARED),
    MOTE_FIELD_AS("as", WORD, mote_vector_field, meaning, "",
                  "Whether its vectors push particles, or are a flow that carries them.",
                  MOTE_WORDS("acceleration", "velocity")),
    MOTE_FIELD(NUMBER, mote_vector_field, strength, "", "Multiplies its vectors, to give m/s² or m/s.", .initial = {1},
               .min = -1e6, .max = 1e6),
    MOTE_FIELD(NUMBER, mote_vector_field, rate, "1/s", "How quickly a particle takes on the flow's velocity.",
               .initial = {10}, .max = 1e4),
    MOTE_FIELD(VECTOR, mote_vector_field, size, "m",
               "The edges of its box, which is then centred. Absent: the file's own bounds, as metres.", .min = 1e-3,
               .max = MOTE_MAX_METERS, .flags = MOTE_OPTIONAL),
    MOTE_FIELD(VECTOR, mote_vector_field, center, "m", "Where its origin is.", MOTE_ANY_PLACE),
    MOTE_FIELD(VECTOR, mote_vector_field, rotation, "°", "Euler XYZ, about its origin.", .min = -1e6, .max = 1e6,
               .flags = MOTE_WRAPS),
    MOTE_FIELD(WORD, mote_vector_field, up, "",
               "The file's axis that is up. `z` swaps Y and Z, as Unreal's files need.", MOTE_WORDS("y", "z")),
    MOTE_OPERATOR_FIELDS,
};

/* From the file's axes into the system's space. */
static mote_frame frame_of(const mote_binding *binding) {
    const mote_vector_field *flow = binding->parameters;
    mote_frame own = mote_frame_from(flow->center, flow->rotation, 1),
               frame = mote_frame_compose(&binding->frame, &own);
    if (flow->up == Z_IS_UP) {
        mote_vec3 up = frame.axis[1];
        frame.axis[1] = frame.axis[2];
        frame.axis[2] = up;
    }
    return frame;
}

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    const mote_vector_field *flow = binding->parameters;
    mote_vector_box box;
    if (!mote_open_vector_box(flow->baked.data, flow->baked.size, &box))
        return;
    const mote_frame frame = frame_of(binding);
    const grid_reader grid = grid_reader_of(&(mote_vector_grid){(mote_record4 *)(flow->baked.data + sizeof box),
                                                                {box.cells[0], box.cells[1], box.cells[2]},
                                                                box.cells[0],
                                                                box.cells[0] * box.cells[1]});
    /* Along each of the file's axes, a place's count of cells is its product with `per_meter`, less `first`. */
    vec3w per_meter[3];
    float first[3];
    for (int axis = 0; axis < 3; axis++) {
        bool is_sized = mote_is_set(flow->size.x);
        float side = is_sized ? mote_on_axis(flow->size, axis && flow->up == Z_IS_UP ? 3 - axis : axis)
                              : mote_max(box.high[axis] - box.low[axis], 1e-6f);
        float cells = (float)box.cells[axis] / side;
        per_meter[axis] = vec3w_splat(mote_scale(frame.axis[axis], cells / frame.scale));
        first[axis] = (is_sized ? -side / 2 : box.low[axis]) * cells;
    }
    for (uint32_t i = 0; i < step->vectors; i++) {
        vec3w offset = vec3w_sub(step_midpoint(step, i), vec3w_splat(frame.origin));
        floatw along[3];
        intw inside = ~(intw){0};
        for (int axis = 0; axis < 3; axis++) {
            along[axis] = vec3w_dot(offset, per_meter[axis]) - first[axis];
            inside &= (along[axis] >= 0) & (along[axis] <= (float)box.cells[axis]);
        }
        grid_cell cell = grid_locate(&grid, (vec3w){along[0] - 0.5f, along[1] - 0.5f, along[2] - 0.5f}, false);
        vec3w vector = vec3w_scale(grid_read(&grid, &cell, false), floatw_splat(flow->strength));
        vector = vec3w_select(inside, vec3w_clamp(frame_vector(&frame, vector), MOTE_STATE_LIMIT), (vec3w){0});
        if (flow->meaning == AS_VELOCITY)
            step_carry(step, i, vector, floatw_select(inside, floatw_splat(flow->rate), floatw_splat(0)));
        else
            step_accelerate(step, i, vector);
    }
}

MOTE_OPERATOR(vector_field) = {
    MOTE_TYPE("field", mote_vector_field, fields, "An uploaded vector field. It does nothing outside its box."),
    MOTE_PHASE_FORCE, .cost = 7, .apply = apply};
