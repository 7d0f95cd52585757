/* Draws each particle to its own point of a shape: the one at which that shape would give it birth. The point comes
 * from the particle's id, so nothing is stored, and particles make for a new or a moving shape from wherever they are.
 *
 * The motion is a critically damped spring, solved exactly, so it never overshoots however stiff it is. */
#include "engine/operators/morph.h"

#include "engine/shapes/course.h"

/* From rest, the spring has (1 + x) exp(-x) of the way left after x time constants. This leaves a thousandth. */
#define TIME_CONSTANTS 9.233f

static const mote_field fields[] = {
    MOTE_FIELD(VARIANT, mote_morph, shape, "", "What the particles form.", .family = &mote_shapes,
               .role = MOTE_SHAPE_EMITS),
    MOTE_FIELD(RANDOM, mote_morph, seconds, "s",
               "How long each takes, to within a thousandth of the way. 0 holds it on the shape, however that moves.",
               .initial = {2}, .max = MOTE_MAX_SECONDS),
    MOTE_FIELD(TEXT, mote_morph, color_into, "",
               "An attribute, a colour, that turns to the shape's colour on the way, for the look to show.",
               .flags = MOTE_OPTIONAL),
    MOTE_TITLE,
    MOTE_FIELD(VARIANT, mote_placement, region, "", "It acts only on particles inside this shape.",
               .family = &mote_shapes, .role = MOTE_SHAPE_CONTAINS, .flags = MOTE_OPTIONAL),
    MOTE_FIELD(WORD, mote_placement, frame, "",
               "Whether its shapes stand in the world, or move and turn with the effect as an emitter's do.",
               MOTE_WORDS("world", "effect"), .initial = {MOTE_IN_EFFECT}),
};

static bool fold(const mote_binding *binding, mote_step_plan *plan) {
    const mote_morph *morph = binding->parameters;
    if (shape_is_ordered(&morph->shape))
        plan->writes |= 1U << MOTE_ORDER;
    return false;
}

/* exp(-x) for x >= 0. It is within 1e-4, and falls to 0. */
MOTE_INLINE floatw decay(floatw x) {
    x *= 0.25f;
    floatw root = 1 / (1 + x * (1 + x * (0.5f + x * (1.0f / 6 + x * (1.0f / 24)))));
    root *= root;
    return root * root;
}

static void take_color(const mote_binding *binding, mote_chunk_step *step, uint32_t i, floatw share) {
    const mote_morph *morph = binding->parameters;
    const mote_variant *shape = &morph->shape;
    const mote_shape *kind = MOTE_WIDE(mote_shape_list)[shape->kind];
    colorw color;
    if (!kind->color || !kind->color(shape->value, chunk_id(&step->chunk, i), binding->key, &color))
        color = colorw_unpack(uintw_splat(UINT32_MAX));
    if (binding->region.parameters)
        share = floatw_select(shape_contains(&binding->region, step_position(step, i)), share, floatw_splat(0));
    MOTE_ASSERT(morph->color_slot + 2 <= step->chunk.attribute_count);
    for (uint32_t c = 0; c < 3; c++) {
        floatw *own = (floatw *)mote_attribute_array(&step->chunk, morph->color_slot - 1 + c) + i;
        *own = floatw_lerp(*own, color.channel[c], share);
    }
}

static void apply(const mote_binding *binding, mote_chunk_step *step) {
    const mote_morph *morph = binding->parameters;
    const mote_placed_shape placed = mote_place_shape(&morph->shape, &binding->frame);
    const mote_shape *shape = shape_of(&placed);
    const bool is_ordered = shape_is_ordered(&morph->shape);
    mote_shape_scratch scratch;
    const void *parameters = shape->prepare ? shape->prepare(placed.parameters, &scratch) : placed.parameters;
    for (uint32_t i = 0; i < step->vectors; i++) {
        uintw id = chunk_id(&step->chunk, i);
        mote_shape_sample sample =
            is_ordered ? shape->sample_in_order(parameters, id, binding->key, chunk_bits(&step->chunk, MOTE_ORDER, i))
                       : shape->sample(parameters, id, binding->key);
        vec3w goal = vec3w_clamp(frame_point(&placed.frame, sample.position), MOTE_STATE_LIMIT);
        floatw seconds = floatw_draw(morph->seconds, id, binding->key, MOTE_SHAPE_STREAMS), h = step_seconds(step, i);
        floatw stiffness = TIME_CONSTANTS / floatw_at_least(seconds, 1e-3f), kept = decay(stiffness * h);
        intw is_held = seconds <= 0;
        if (morph->color_slot)
            take_color(binding, step, i, floatw_select(is_held, floatw_splat(1), 1 - decay(0.7f * stiffness * h)));

        /* A newborn that is held does not travel there from its emitter, nor meet what lies between. */
        if (step->newborn) {
            intw inside =
                binding->region.parameters ? shape_contains(&binding->region, step_position(step, i)) : ~(intw){0};
            step->from[i] = vec3w_select(is_held & inside, goal, step->from[i]);
        }
        vec3w offset = vec3w_sub(step->from[i], goal), velocity = step_velocity(step, i);
        vec3w growth = vec3w_scale(vec3w_along(velocity, offset, stiffness), h);
        vec3w position = vec3w_along(goal, vec3w_add(offset, growth), kept);
        velocity = vec3w_scale(vec3w_along(velocity, growth, -stiffness), kept);
        velocity = vec3w_select(is_held, vec3w_scale(offset, floatw_splat(-MOTE_TICK_RATE)), velocity);
        chunk_set_vector(&step->chunk, MOTE_X, i, vec3w_clamp(vec3w_select(is_held, goal, position), MOTE_STATE_LIMIT));
        chunk_set_vector(&step->chunk, MOTE_VX, i, vec3w_clamp(velocity, MOTE_STATE_LIMIT));
    }
}

static float cost(const void *parameters, const mote_scene *scene) {
    (void)scene;
    const mote_morph *morph = parameters;
    const mote_shape *shape = MOTE_WIDE(mote_shape_list)[morph->shape.kind];
    float sample = 40 + (shape->cost ? shape->cost(morph->shape.value, MOTE_SHAPE_EMITS) : 0);
    return morph->color_into ? 2 * sample : sample;
}

MOTE_OPERATOR(morph) = {MOTE_TYPE("morph", mote_morph, fields, "Draws each particle to its own point of a shape."),
                        MOTE_PHASE_LIMIT,
                        .cost = 8,
                        .fold = fold,
                        .apply = apply,
                        .scene_cost = cost};
