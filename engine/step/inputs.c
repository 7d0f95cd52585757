#include "engine/step/inputs.h"

_Static_assert((int)MOTE_INPUT_X == MOTE_X && (int)MOTE_INPUT_LIFE == MOTE_LIFE,
               "the first inputs are the first channels");

static void use_channel(mote_formula_particles *particles, mote_formula_input input, const mote_chunk *chunk,
                        mote_channel channel) {
    particles->arrays[input] = chunk_array(chunk, channel);
    particles->uniform[input] = chunk->uniform[channel].number;
}

void MOTE_WIDE(mote_open_inputs)(mote_chunk_inputs *inputs, const mote_chunk *chunk, const mote_frame *frame) {
    static const mote_frame identity = {.axis = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .scale = 1};
    mote_formula_particles *particles = &inputs->particles;
    *particles = (mote_formula_particles){vectors_for(chunk->count), .ids = (const uintw *)chunk->channel[MOTE_ID]};
    for (uint32_t input = MOTE_INPUT_X; input <= MOTE_INPUT_LIFE; input++)
        particles->arrays[input] = chunk_array(chunk, input);
    use_channel(particles, MOTE_INPUT_HEAT, chunk, MOTE_HEAT);
    use_channel(particles, MOTE_INPUT_ENERGY, chunk, MOTE_ENERGY);
    for (uint32_t slot = 0; slot < chunk->attribute_count; slot++)
        particles->arrays[MOTE_INPUT_ATTRIBUTE + slot] = (const floatw *)mote_attribute_array(chunk, slot);
    inputs->is_converted = !mote_same_words(frame, &identity, sizeof identity);
    if (!inputs->is_converted)
        return;
    const mote_frame inverse = mote_frame_inverse(frame);
    for (uint32_t i = 0; i < particles->vectors; i++) {
        /* Subtracting the origin first keeps precision near a frame that stands far out. */
        vec3w offset = vec3w_sub(chunk_vector(chunk, MOTE_X, i), vec3w_splat(frame->origin));
        arrays_set_vector(inputs->position, i, frame_vector(&inverse, offset));
        arrays_set_vector(inputs->velocity, i, frame_vector(&inverse, chunk_vector(chunk, MOTE_VX, i)));
    }
    inputs_use(inputs, MOTE_INPUT_X, inputs->position);
    inputs_use(inputs, MOTE_INPUT_VX, inputs->velocity);
}
