/* Compiles the text of a formula to bytecode. docs/formulas.md describes the language. */
#ifndef MOTE_LANGUAGE_H
#define MOTE_LANGUAGE_H

#include "engine/bytecode/bytecode.h"
#include "protocol/document/error.h"

#define MOTE_FORMULA_MAX_LENGTH 4096
#define MOTE_FORMULA_MAX_NESTING 64

/* When a formula is worked out, which decides the built-in names that it may read. */
typedef enum {
    MOTE_EACH_TICK,     /* time */
    MOTE_AT_BIRTH,      /* that, index, count and random() */
    MOTE_AFTER_BIRTH,   /* those, position and velocity: a system's attributes */
    MOTE_EACH_PARTICLE, /* time, position, velocity, speed, age, life, progress, heat and energy */
} mote_formula_stage;

/* As a result, any type will do. As a name's type, it has no number: a text or an image. */
#define MOTE_FORMULA_UNTYPED ((mote_formula_type)0)

typedef struct {
    mote_formula_stage stage;
    /* Params and attributes. Where two have one name, the first is meant. Only MOTE_EACH_PARTICLE may read attributes.
     */
    const mote_formula_name *names;
    uint32_t name_count;
} mote_formula_scope;

/* `text` starts with "=". Replaces what `code` holds with checked bytecode that gives a `result`; a vector serves as an
 * opaque colour. A mistake is MOTE_INVALID at `pointer`, with a `column` in which the "=" is 1, and no `line`. */
bool mote_formula_compile(const char *text, const mote_formula_scope *scope, mote_formula_type result,
                          const char *pointer, mote_buffer *code, mote_error *error);

/* Whether `name` is an identifier, and whether the language has taken it, so that no param or attribute may. */
bool mote_formula_is_identifier(const char *name);
bool mote_formula_is_built_in(const char *name);

#endif
