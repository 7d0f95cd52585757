/* Moves particles, and changes their attributes, by the user's formulas.
 *
 * An acceleration or a velocity is taken at the middle of the step, which makes the move accurate to second order.
 * Where the middle itself depends on the result, a first evaluation estimates it: the midpoint method. */
#include "engine/operators/formula.h"

#include "engine/step/inputs.h"
#include "engine/step/move.h"

#define MOTION_FIELD(name, unit, help)                                                                                 \
    MOTE_FIELD(VECTOR, mote_motion_formulas, name, unit, help, MOTE_ANY_PLACE,                                         \
               .flags = MOTE_OPTIONAL | MOTE_VARIES_IN_LIFE)

static const mote_field fields[] = {
    MOTION_FIELD(acceleration, "m/s²", "Adds to the other forces."),
    MOTION_FIELD(velocity, "m/s", "Replaces the velocity, so that particles follow a flow."),
    MOTION_FIELD(position, "m", "Puts each particle there, after its move."),
    MOTE_FIELD(MAP, mote_motion_formulas, set, "", "New values for attributes, which all read the old ones.",
               .type = &mote_assignment_type),
    MOTE_OPERATOR_FIELDS,
};

static uint32_t phases(const void *parameters) {
    const mote_motion_formulas *motion = parameters;
    uint32_t all = motion->set.count ? 1U << MOTE_PHASE_ATTRIBUTE : 0;
    for (mote_phase phase = MOTE_PHASE_STEER; phase <= MOTE_PHASE_LIMIT; phase++)
        all |= (uint32_t)mote_is_set(mote_motion_in(motion, phase)->x) << phase;
    return all;
}

/* An acceleration that is the same for all, all through a tick, lets blocks coast. */
static bool fold(const mote_binding *binding, mote_step_plan *plan) {
    const mote_motion_formulas *motion = binding->parameters;
    const mote_formula *formula = mote_motion_formula(motion, MOTE_PHASE_FORCE);
    if (binding->phase != MOTE_PHASE_FORCE || binding->region.parameters ||
        (formula && (formula->varies || formula->inputs & 1U << MOTE_INPUT_TIME)))
        return false;
    plan->acceleration = mote_add(plan->acceleration, mote_frame_vector(&binding->frame, motion->acceleration));
    return true;
}

typedef struct {
    const mote_binding *binding;
    const mote_chunk *chunk;
    /* A lone force has only the plan, and takes a whole tick. */
    mote_chunk_step *step;
    const mote_step_plan *plan;
    uint32_t vectors, reads;
    mote_chunk_inputs inputs;
    mote_vector_arrays result, middle, middle_velocity;
    floatw middle_age[MOTE_VECTORS];
} evaluation;

static void begin(evaluation *run, const mote_binding *binding, const mote_chunk *chunk, mote_chunk_step *step,
                  const mote_step_plan *plan) {
    run->binding = binding, run->chunk = chunk, run->step = step, run->plan = plan;
    run->vectors = vectors_for(chunk->count);
    run->reads = binding->formula_count ? binding->formulas->prepared.inputs : 0;
    MOTE_WIDE(mote_open_inputs)(&run->inputs, chunk, &binding->frame);
}

MOTE_INLINE floatw half_ticks(const mote_chunk_step *step, uint32_t i) {
    return step ? 0.5f * step->ticks[i] : floatw_splat(0.5f);
}

/* In the formula's own coordinates. */
static void evaluate(evaluation *run) {
    const mote_binding *binding = run->binding;
    if (binding->formula_count) {
        MOTE_WIDE(mote_formula_run)
        (&binding->formulas->prepared, &run->inputs.particles, -MOTE_MAX_METERS, MOTE_MAX_METERS,
         (floatw *[]){run->result[0], run->result[1], run->result[2]});
        return;
    }
    for (uint32_t i = 0; i < run->vectors; i++)
        arrays_set_vector(run->result, i, vec3w_splat(*mote_motion_in(binding->parameters, binding->phase)));
}

static void convert_result(evaluation *run, bool is_point) {
    mote_frame frame = run->binding->frame;
    frame.origin = is_point ? frame.origin : (mote_vec3){0};
    for (uint32_t i = 0; run->inputs.is_converted && i < run->vectors; i++)
        arrays_set_vector(run->result, i,
                          vec3w_clamp(frame_point(&frame, arrays_vector(run->result, i)), MOTE_STATE_LIMIT));
}

static void age_to_middle(evaluation *run) {
    if (!(run->reads & 1U << MOTE_INPUT_AGE))
        return;
    for (uint32_t i = 0; i < run->vectors; i++)
        run->middle_age[i] = chunk_array(run->chunk, MOTE_AGE)[i] + half_ticks(run->step, i);
    run->inputs.particles.arrays[MOTE_INPUT_AGE] = run->middle_age;
}

static void move_to_middle(evaluation *run, const floatw *const *velocity) {
    const floatw *const *position = &run->inputs.particles.arrays[MOTE_INPUT_X];
    const mote_chunk_step *step = run->step;
    const floatw *x = position[0], *y = position[1], *z = position[2], *vx = velocity[0], *vy = velocity[1],
                 *vz = velocity[2];
    for (uint32_t i = 0, vectors = run->vectors; i < vectors; i++)
        arrays_set_vector(run->middle, i,
                          vec3w_along((vec3w){x[i], y[i], z[i]}, (vec3w){vx[i], vy[i], vz[i]},
                                      half_ticks(step, i) * MOTE_TICK_SECONDS));
    inputs_use(&run->inputs, MOTE_INPUT_X, run->middle);
}

static void steer(evaluation *run) {
    age_to_middle(run);
    evaluate(run);
    if (run->reads & MOTE_READS_POSITION) {
        move_to_middle(run, (const floatw *[]){run->result[0], run->result[1], run->result[2]});
        evaluate(run);
    }
    convert_result(run, false);
    for (uint32_t axis = 0; axis < 3; axis++)
        mote_copy(run->step->chunk.channel[MOTE_VX + axis], run->result[axis], run->vectors * sizeof(floatw));
}

/* By the first result and all the other forces, which the plan puts before this one. */
static void accelerate_to_middle(evaluation *run) {
    const mote_chunk_step *step = run->step;
    const mote_frame inverse = mote_frame_inverse(&run->binding->frame);
    for (uint32_t i = 0; i < run->vectors; i++) {
        floatw half = half_ticks(step, i) * MOTE_TICK_SECONDS,
               drag = step ? step->drag[i] : floatw_splat(run->plan->drag);
        vec3w others = step ? step->acceleration[i] : vec3w_splat(run->plan->acceleration);
        vec3w gained =
            vec3w_along(chunk_vector(run->chunk, MOTE_VX, i), vec3w_add(others, arrays_vector(run->result, i)), half);
        /* Dividing, where subtracting would do, keeps any drag from overshooting. */
        vec3w middle = vec3w_scale(gained, 1 / (1 + drag * half));
        arrays_set_vector(run->middle_velocity, i, run->inputs.is_converted ? frame_vector(&inverse, middle) : middle);
    }
    inputs_use(&run->inputs, MOTE_INPUT_VX, run->middle_velocity);
}

static void find_acceleration(evaluation *run) {
    age_to_middle(run);
    if (run->reads & MOTE_READS_POSITION)
        move_to_middle(run, &run->inputs.particles.arrays[MOTE_INPUT_VX]);
    evaluate(run);
    convert_result(run, false);
    if (run->reads & MOTE_READS_VELOCITY) {
        accelerate_to_middle(run);
        evaluate(run);
        convert_result(run, false);
    }
}

static void accelerate(evaluation *run) {
    find_acceleration(run);
    mote_chunk_step *step = run->step;
    for (uint32_t i = 0, vectors = step->vectors; i < vectors; i++)
        step_accelerate(step, i, arrays_vector(run->result, i));
}

static void move(const mote_step_plan *plan, const mote_chunk *chunk) {
    evaluation run;
    begin(&run, plan->operators, chunk, NULL, plan);
    find_acceleration(&run);
    const vec3w shared = vec3w_splat(plan->acceleration);
    const move_factors by = move_factors_of(plan);
    const mote_word *following = chunk->following;
    floatw *x = chunk_array(chunk, MOTE_X);
    for (uint32_t i = 0, vectors = run.vectors; i < vectors; i++) {
        prefetch_following(following, (size_t)i * MOTE_LIFE, MOTE_LIFE);
        move_vector(x + i, vec3w_add(shared, arrays_vector(run.result, i)), by);
    }
}

/* Along an axis where the formula dictates the place, velocity becomes that of the motion, for looks and rules to read.
 * Where it only corrects the particle's own coordinate, as in wrapping round a box, velocity is left alone. */
static void place(evaluation *run) {
    mote_chunk_step *step = run->step;
    const mote_frame *frame = &run->binding->frame;
    uint32_t dictated = run->binding->formula_count ? run->binding->formulas->dictated_axes : 7;
    evaluate(run);
    convert_result(run, true);
    for (uint32_t i = 0; i < step->vectors; i++) {
        vec3w target = arrays_vector(run->result, i), velocity = step_velocity(step, i);
        /* A newborn does not travel there from its shape, nor meet what lies between. */
        if (step->newborn)
            step->from[i] = target;
        vec3w change = vec3w_sub(vec3w_scale(vec3w_sub(target, step->from[i]), floatw_splat(MOTE_TICK_RATE)), velocity);
        for (uint32_t axes = dictated; axes; axes &= axes - 1) {
            vec3w axis = vec3w_splat(frame->axis[__builtin_ctz(axes)]);
            velocity = vec3w_along(velocity, axis, vec3w_dot(change, axis));
        }
        chunk_set_vector(&step->chunk, MOTE_X, i, target);
        chunk_set_vector(&step->chunk, MOTE_VX, i, vec3w_clamp(velocity, MOTE_STATE_LIMIT));
    }
}

static void set_attributes(evaluation *run) {
    const mote_binding *binding = run->binding;
    const mote_chunk_step *step = run->step;
    floatw values[MOTE_MAX_ATTRIBUTES][MOTE_VECTORS];
    uint32_t slots = 0;
    for (uint32_t f = 0; f < binding->formula_count; f++) {
        const mote_step_formula *formula = &binding->formulas[f];
        floatw *results[4];
        for (uint32_t part = 0; part < formula->width; part++)
            results[part] = values[formula->slot + part];
        MOTE_WIDE(mote_formula_run)
        (&formula->prepared, &run->inputs.particles, -MOTE_LARGEST_NUMBER, MOTE_LARGEST_NUMBER, results);
        slots |= ((1U << formula->width) - 1) << formula->slot;
    }
    MOTE_ASSERT(slots >> step->chunk.attribute_count == 0);
    for (uint32_t i = 0; i < step->vectors; i++) {
        intw inside =
            binding->region.parameters ? shape_contains(&binding->region, step_position(step, i)) : ~(intw){0};
        for (uint32_t rest = slots; rest; rest &= rest - 1) {
            floatw *array = (floatw *)mote_attribute_array(&step->chunk, __builtin_ctz(rest));
            array[i] = floatw_select(inside, values[__builtin_ctz(rest)][i], array[i]);
        }
    }
}

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    static void (*const by_phase[MOTE_PHASES])(evaluation *) = {[MOTE_PHASE_STEER] = steer,
                                                                [MOTE_PHASE_FORCE] = accelerate,
                                                                [MOTE_PHASE_LIMIT] = place,
                                                                [MOTE_PHASE_ATTRIBUTE] = set_attributes};
    evaluation run;
    begin(&run, binding, &step->chunk, step, NULL);
    by_phase[binding->phase](&run);
}

static float cost(const void *parameters, const mote_scene *scene) {
    (void)scene;
    const mote_motion_formulas *motion = parameters;
    static const uint32_t repeats_for[] = {
        [MOTE_PHASE_STEER] = MOTE_READS_POSITION, [MOTE_PHASE_FORCE] = MOTE_READS_VELOCITY, [MOTE_PHASE_LIMIT] = 0};
    float sum = 0;
    for (mote_phase phase = MOTE_PHASE_STEER; phase <= MOTE_PHASE_LIMIT; phase++) {
        const mote_formula *formula = mote_motion_formula(motion, phase);
        sum += !formula ? 0 : formula->particle_cost * (formula->inputs & repeats_for[phase] ? 2.0f : 1.0f);
    }
    for (uint32_t i = 0; i < motion->set.count; i++) {
        const mote_formula *formula = mote_formula_of_entry(&motion->set.entries[i]);
        sum += formula ? 2 * formula->particle_cost : 0;
    }
    return sum;
}

MOTE_OPERATOR(formula) = {
    MOTE_TYPE("formula", mote_motion_formulas, fields,
              "Your own motion. It takes one of `acceleration`, `velocity` and `position`, and `set`."),
    MOTE_PHASE_FORCE,
    .cost = 1,
    .phases = phases,
    .fold = fold,
    .apply = apply,
    .move = move,
    .scene_cost = cost};
