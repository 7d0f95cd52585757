/* A formula as bytecode, which protocol/language/ makes from text and engine/formula/ runs.
 *
 * The code is plain bytes that need no loading, so a field keeps it in a mote_buffer. It names the params and
 * attributes that it reads, so it stays valid when others come and go. Check it once, where it enters the engine:
 * everything else trusts it. */
#ifndef MOTE_BYTECODE_H
#define MOTE_BYTECODE_H

#include "engine/base/bytes.h"

/* Params and attributes that one formula may read. */
#define MOTE_FORMULA_MAX_NAMES 64
/* Numbers in the attributes of one system. */
#define MOTE_MAX_ATTRIBUTES 16
/* Values that its particles may share. */
#define MOTE_FORMULA_UNIFORMS 128

/* Each is also how many numbers it has. A colour is a vector with an alpha. */
typedef enum {
    MOTE_FORMULA_NUMBER = 1,
    MOTE_FORMULA_PAIR,
    MOTE_FORMULA_VECTOR,
    MOTE_FORMULA_COLOR,
} mote_formula_type;

/* What a formula can read besides params. */
typedef enum {
    MOTE_INPUT_X,
    MOTE_INPUT_Y,
    MOTE_INPUT_Z,
    MOTE_INPUT_VX,
    MOTE_INPUT_VY,
    MOTE_INPUT_VZ,
    MOTE_INPUT_AGE,  /* ticks */
    MOTE_INPUT_LIFE, /* ticks */
    MOTE_INPUT_HEAT,
    MOTE_INPUT_ENERGY,
    MOTE_INPUT_INDEX,     /* counted from MOTE_INPUT_FIRST_INDEX, since a float cannot count far */
    MOTE_INPUT_MOMENT,    /* of its birth, in seconds after MOTE_INPUT_TIME */
    MOTE_INPUT_ATTRIBUTE, /* the first of MOTE_MAX_ATTRIBUTES */
    MOTE_PARTICLE_INPUTS = MOTE_INPUT_ATTRIBUTE + MOTE_MAX_ATTRIBUTES,
    MOTE_INPUT_RANDOM = MOTE_PARTICLE_INPUTS,
    /* These are the same for all particles. */
    MOTE_INPUT_TIME,
    MOTE_INPUT_COUNT,
    MOTE_INPUT_FIRST_INDEX,
    MOTE_INPUTS,
} mote_formula_input;

typedef struct {
    const char *name; /* points into the code */
    mote_formula_type type;
    bool is_attribute; /* or else a param */
} mote_formula_name;

typedef struct {
    mote_formula_type type;
    uint32_t inputs; /* a bit for each mote_formula_input that it reads; attributes in the order of `names` */
    bool varies;     /* between particles. If not, mote_formula_evaluate gives its value. */
    /* In steps of a plain particle: for each evaluation or preparation, and then for each particle. */
    float once_cost, particle_cost;
    uint32_t name_count;
    mote_formula_name names[MOTE_FORMULA_MAX_NAMES];
} mote_formula_facts;

/* Whether `code`, which may be any bytes, is safe to run. If so it fills in `facts`, which may be NULL. */
bool mote_formula_check(const mote_buffer *code, mote_formula_facts *facts);

#endif
