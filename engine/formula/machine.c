/* A register machine whose every instruction loops over a tile of particles, so decoding is paid once a tile, and the
 * registers stay in the nearest cache.
 *
 * A loop takes a group of vectors at a time. A value that all particles share is one group of copies, past which its
 * pointer does not move, so one loop serves every mix of shared and varying operands. */
#include "engine/formula/machine.h"

#include "engine/bytecode/instructions.h"
#include "engine/formula/functions.h"
#include "engine/formula/noise.h"

#define GROUP 4
#define TILE (256 / MOTE_LANES)

typedef struct {
    const floatw *at;
    size_t stride; /* vectors from one group to the next: GROUP, or 0 */
} operand;

typedef struct {
    operand operands[MOTE_OPERANDS];
    floatw shared[MOTE_FORMULA_UNIFORMS + MOTE_PARTICLE_INPUTS][GROUP];
    floatw registers[MOTE_VARYING_REGISTERS][TILE];
    /* The inputs of the last few vectors, padded to a group. */
    floatw tail[MOTE_PARTICLE_INPUTS][GROUP];
} machine;

#define EACH_GROUP for (; to < end; to += GROUP, a += first.stride, b += second.stride, c += third.stride)
/* A loop's own work would be much of a short operation's, so that is unrolled. A long one is kept small instead. */
#define SHORT(result)                                                                                                  \
    EACH_GROUP {                                                                                                       \
        _Pragma("GCC unroll 4") for (size_t i = 0; i < GROUP; i++) to[i] = (result);                                   \
    }                                                                                                                  \
    break
#define LONG(result)                                                                                                   \
    EACH_GROUP {                                                                                                       \
        _Pragma("GCC unroll 1") for (size_t i = 0; i < GROUP; i++) to[i] = (result);                                   \
    }                                                                                                                  \
    break

/* Writes the other two components a register and two registers on, and returns the first. */
MOTE_INLINE floatw curl_into(floatw *first, vec3w place) {
    MOTE_WIDE(mote_formula_curl)(&place);
    first[TILE] = place.y;
    first[2 * TILE] = place.z;
    return place.x;
}

MOTE_INLINE void execute(machine *state, const mote_instruction *instruction, size_t vectors, const uintw *ids,
                         uint32_t key) {
    floatw *to = state->registers[instruction->to - MOTE_FIRST_VARYING], *end = to + vectors;
    if (instruction->operation == MOTE_OP_RANDOM) {
        for (size_t i = 0; i < vectors; i++)
            to[i] = floatw_random(ids ? ids[i] : uintw_splat(0), key, instruction->from[0]);
        for (size_t i = vectors; i % GROUP; i++)
            to[i] = floatw_splat(0);
        return;
    }
    operand first = state->operands[instruction->from[0]], second = state->operands[instruction->from[1]],
            third = state->operands[instruction->from[2]];
    const floatw *a = first.at, *b = second.at, *c = third.at;
    switch (instruction->operation) {
    case MOTE_OP_ADD:
        SHORT(a[i] + b[i]);
    case MOTE_OP_SUBTRACT:
        SHORT(a[i] - b[i]);
    case MOTE_OP_MULTIPLY:
        SHORT(a[i] * b[i]);
    case MOTE_OP_DIVIDE:
        SHORT(a[i] / b[i]);
    case MOTE_OP_ADD_PRODUCT:
        SHORT(a[i] * b[i] + c[i]);
    case MOTE_OP_PRODUCT_LESS:
        SHORT(a[i] * b[i] - c[i]);
    case MOTE_OP_SQUARES:
        SHORT(a[i] * a[i] + b[i] * b[i] + c[i] * c[i]);
    case MOTE_OP_MIN:
        SHORT(floatw_min(b[i], a[i]));
    case MOTE_OP_MAX:
        SHORT(floatw_max(b[i], a[i]));
    case MOTE_OP_LESS:
        LONG(one_where(a[i] < b[i]));
    case MOTE_OP_AT_MOST:
        LONG(one_where(a[i] <= b[i]));
    case MOTE_OP_EQUAL:
        LONG(one_where(a[i] == b[i]));
    case MOTE_OP_SELECT:
        LONG(floatw_select(floatw_abs(a[i]) > 0, b[i], c[i]));
    case MOTE_OP_ABS:
        SHORT(floatw_abs(a[i]));
    case MOTE_OP_FLOOR:
        LONG(any_floor(a[i]));
    case MOTE_OP_FRACT:
        SHORT(a[i] - any_floor(a[i]));
    case MOTE_OP_MOD:
        LONG(any_mod(a[i], b[i]));
    case MOTE_OP_SQRT:
        LONG(floatw_sqrt(a[i]));
    case MOTE_OP_SIN_TURNS:
        LONG(any_sin_turns(a[i]));
    case MOTE_OP_ATAN2:
        LONG(any_atan2(a[i], b[i]));
    case MOTE_OP_EXP2:
        LONG(any_exp2(a[i]));
    case MOTE_OP_LOG2:
        LONG(any_log2(a[i]));
    case MOTE_OP_POW:
        LONG(any_pow(a[i], b[i]));
    case MOTE_OP_NOISE:
        LONG(MOTE_WIDE(mote_formula_noise)(&(vec3w){a[i], b[i], c[i]}));
    default:
        MOTE_ASSERT(instruction->operation == MOTE_OP_CURL);
        LONG(curl_into(&to[i], (vec3w){a[i], b[i], c[i]}));
    }
}

static operand share(floatw *copies, float value) {
    for (size_t i = 0; i < GROUP; i++)
        copies[i] = floatw_splat(value);
    return (operand){copies, 0};
}

/* Points operands at the inputs that the code reads. Returns a bit for each of those that is an array. */
static uint32_t open_inputs(machine *state, const mote_prepared_formula *formula,
                            const mote_formula_particles *particles, const floatw **arrays) {
    uint32_t varying = 0;
    for (uint32_t rest = formula->inputs; rest; rest &= rest - 1) {
        int input = __builtin_ctz(rest), source = input;
        if (input >= MOTE_INPUT_ATTRIBUTE) {
            int slot = (int)formula->attribute_slots[input - MOTE_INPUT_ATTRIBUTE];
            source = slot < 0 ? -1 : MOTE_INPUT_ATTRIBUTE + slot;
        }
        arrays[input] = source < 0 ? NULL : particles->arrays[source];
        if (arrays[input])
            varying |= 1U << input;
        else
            state->operands[MOTE_FIRST_INPUT + input] =
                share(state->shared[MOTE_FORMULA_UNIFORMS + input], source < 0 ? 0 : particles->uniform[source]);
    }
    return varying;
}

static void keep_in_range(operand from, size_t vectors, float least, float most, floatw *to) {
    const floatw *value = from.at;
    for (floatw *end = to + vectors; to < end; to += GROUP, value += from.stride) {
#pragma GCC unroll 4
        for (size_t i = 0; i < GROUP; i++)
            to[i] = (floatw)((intw)floatw_clamp(value[i], least, most) & (floatw_abs(value[i]) < __builtin_inff()));
    }
}

void MOTE_WIDE(mote_formula_run)(const mote_prepared_formula *formula, const mote_formula_particles *particles,
                                 float least, float most, floatw *const *results) {
    mote_code_parts parts = mote_code_parts_of(formula->code);
    machine state;
    /* Operands that an operation does not have are 0, so that one must be somewhere. */
    state.operands[0] = (operand){state.shared[0], 0};
    for (uint32_t i = 0; i < parts.header->uniform_count; i++)
        state.operands[i] = share(state.shared[i], formula->uniforms[i]);
    for (uint32_t i = 0; i < formula->registers; i++)
        state.operands[MOTE_FIRST_VARYING + i] = (operand){state.registers[i], GROUP};
    const floatw *arrays[MOTE_PARTICLE_INPUTS];
    uint32_t varying = open_inputs(&state, formula, particles, arrays);

    for (size_t done = 0, vectors; done < particles->vectors; done += vectors) {
        size_t left = particles->vectors - done;
        bool is_tail = left < GROUP;
        vectors = is_tail ? left : left < TILE ? left - left % GROUP : TILE;
        for (uint32_t rest = varying; rest; rest &= rest - 1) {
            int input = __builtin_ctz(rest);
            const floatw *from = arrays[input] + done;
            for (size_t i = 0; is_tail && i < GROUP; i++)
                state.tail[input][i] = from[i < left ? i : 0];
            state.operands[MOTE_FIRST_INPUT + input] = (operand){is_tail ? state.tail[input] : from, GROUP};
        }
        for (const mote_instruction *next = parts.particle; next < parts.end; next++)
            execute(&state, next, vectors, particles->ids ? particles->ids + done : NULL, particles->key);
        for (uint32_t part = 0; part < parts.header->type; part++) {
            floatw last[GROUP], *to = results[part] + done;
            keep_in_range(state.operands[parts.header->results[part]], vectors, least, most, is_tail ? last : to);
            for (size_t i = 0; is_tail && i < left; i++)
                to[i] = last[i];
        }
    }
}
