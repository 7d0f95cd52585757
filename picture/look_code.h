/* Translates a look's formulas from bytecode into GLSL, so that the vertex shader works them out. A look is no part of
 * the simulation, so its bits need not be the engine's.
 *
 * The text is the body of applyFormulas in shaders/lib/formulas.glsl: one line, with a statement for each instruction.
 * What all particles share is still worked out on the CPU. Those numbers fill uBatch from its end, where a look with
 * formulas has keys to spare, so the text and its program stay the same while params and time change. */
#ifndef MOTE_PICTURE_LOOK_CODE_H
#define MOTE_PICTURE_LOOK_CODE_H

#include "engine/particles/look_formulas.h"
#include "picture/batch_uniforms.h"

/* The numbers of attributes that the code can read. Each is sent as a channel, from MOTE_FIRST_UNSEEN on. */
#define MOTE_LOOK_CODE_ATTRIBUTES 4

/* Zeroed, it is empty. Free its `text`. */
typedef struct {
    mote_buffer text; /* empty, or ended by a zero */
    uint32_t number_count, attribute_count;
    uint8_t slots[MOTE_LOOK_CODE_ATTRIBUTES]; /* of those attributes, among the system's */
    float numbers[MOTE_BATCH_KEYS * 8];
} mote_look_code;

void mote_look_code_clear(mote_look_code *code);
/* False, with the code as it was, for a formula that is left to the CPU: one with noise, or that is too large. */
bool mote_look_code_add(mote_look_code *code, const mote_view *view, const mote_look_formula *formula);
/* Call after mote_batch_uniforms_set. Returns the text, or NULL when there is none. */
const char *mote_look_code_finish(const mote_look_code *code, mote_batch_uniforms *uniforms);

#endif
