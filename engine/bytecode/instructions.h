/* The layout of bytecode, for the code that writes, checks and runs it.
 *
 * A formula is two runs of instructions on single numbers, with no jumps. The shared run works in doubles, on the
 * uniform registers. The particle run works in floats, on the varying registers, and may also read the uniform ones
 * and the particle's inputs. The header is followed by both runs, then the constants, as little-endian doubles, and
 * then the names: each is a byte for its type and kind, its text, and a zero. */
#ifndef MOTE_INSTRUCTIONS_H
#define MOTE_INSTRUCTIONS_H

#include "engine/bytecode/bytecode.h"

/* Each with how many operands it has, and its cost for a particle in sixteenths of a plain particle's step. */
// clang-format off
#define MOTE_OPERATIONS(X) \
    X(CONSTANT, 0, 0)     /* constant number `a` */ \
    X(PARAM, 0, 0)        /* component `b` of name number `a` */ \
    X(INPUT, 0, 0)        /* input `a`, which is the same for all particles */ \
    X(RANDOM, 0, 10)      /* the particle's draw number `a` */ \
    X(ADD, 2, 2) X(SUBTRACT, 2, 2) X(MULTIPLY, 2, 2) X(DIVIDE, 2, 5) \
    X(ADD_PRODUCT, 3, 3)  /* a * b + c, rounded twice */ \
    X(PRODUCT_LESS, 3, 3) /* a * b - c */ \
    X(SQUARES, 3, 3)      /* a * a + b * b + c * c */ \
    X(MIN, 2, 2)          /* b < a ? b : a, as in GLSL */ \
    X(MAX, 2, 2)          /* a < b ? b : a */ \
    X(LESS, 2, 3) X(AT_MOST, 2, 3) X(EQUAL, 2, 3) /* 1 or 0 */ \
    X(SELECT, 3, 4)       /* c when a is 0 or not a number, or else b */ \
    X(ABS, 1, 2) X(FLOOR, 1, 6) X(FRACT, 1, 7) X(MOD, 2, 14) X(SQRT, 1, 6) \
    X(SIN_TURNS, 1, 18) X(ATAN2, 2, 36) X(EXP2, 1, 18) X(LOG2, 1, 26) X(POW, 2, 60) \
    X(NOISE, 3, 160) \
    X(CURL, 3, 240)       /* writes three registers in a row */
// clang-format on

#define MOTE_OPERATION_NAME(name, operands, cost) MOTE_OP_##name,
typedef enum { MOTE_OPERATIONS(MOTE_OPERATION_NAME) MOTE_OPERATION_COUNT } mote_operation;

extern const uint8_t mote_operand_counts[MOTE_OPERATION_COUNT];

static inline uint32_t mote_result_count(uint32_t operation) {
    return operation == MOTE_OP_CURL ? 3 : 1;
}

/* Along each axis, both noises repeat after this. */
#define MOTE_NOISE_PERIOD 3072
/* No component of a curl is larger. */
#define MOTE_LARGEST_CURL 8

/* An operand is one byte: a uniform register, a varying register or a particle's input. */
enum {
    MOTE_VARYING_REGISTERS = 64,
    MOTE_FIRST_VARYING = MOTE_FORMULA_UNIFORMS,
    MOTE_FIRST_INPUT = MOTE_FIRST_VARYING + MOTE_VARYING_REGISTERS,
    MOTE_OPERANDS = MOTE_FIRST_INPUT + MOTE_PARTICLE_INPUTS,
};

/* Operands that an operation does not have are 0, unless they hold a number as listed above. */
typedef struct {
    uint8_t operation, to, from[3];
} mote_instruction;

typedef struct {
    uint8_t type, results[4];
    uint8_t uniform_count, constant_count, name_count;
    uint8_t shared_count[2], particle_count[2]; /* instructions, little-endian */
} mote_code_header;

/* Set in the first byte of an attribute's name. The numbers of attributes are inputs, in the order of their names. */
#define MOTE_NAMES_ATTRIBUTE 0x80

typedef struct {
    const mote_code_header *header;
    const mote_instruction *shared, *particle, *end;
    const uint8_t *constants, *names;
} mote_code_parts;

static inline mote_code_parts mote_code_parts_of(const uint8_t *code) {
    const mote_code_header *header = (const mote_code_header *)code;
    mote_code_parts parts = {.header = header, .shared = (const mote_instruction *)(header + 1)};
    parts.particle = parts.shared + (header->shared_count[0] | header->shared_count[1] << 8);
    parts.end = parts.particle + (header->particle_count[0] | header->particle_count[1] << 8);
    parts.constants = (const uint8_t *)parts.end;
    parts.names = parts.constants + header->constant_count * sizeof(double);
    return parts;
}

/* These two take checked code. */
double mote_code_constant(const mote_code_parts *parts, uint32_t index);
mote_formula_name mote_code_name(const mote_code_parts *parts, uint32_t index);

#endif
