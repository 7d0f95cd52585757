/* Code is safe when it lies within its bytes and never reads a register that it has not written. */
#include "engine/bytecode/instructions.h"

#define OPERANDS(name, operands, cost) operands,
#define COST(name, operands, cost) cost,

const uint8_t mote_operand_counts[] = {MOTE_OPERATIONS(OPERANDS)};
static const uint8_t costs[] = {MOTE_OPERATIONS(COST)};

/* In steps of a plain particle. A shared instruction is a call and a branch, and works on one number, not a vector. */
#define SHARED_COST(sixteenths) (8 + 2 * (float)(sixteenths))
#define COST_OF_A_RESULT 0.25f

double mote_code_constant(const mote_code_parts *parts, uint32_t index) {
    mote_reader reader = mote_read(parts->constants + index * sizeof(double), sizeof(double));
    return mote_get_f64(&reader);
}

static mote_formula_name name_at(const uint8_t *entry) {
    return (mote_formula_name){(const char *)entry + 1, *entry & ~MOTE_NAMES_ATTRIBUTE, *entry & MOTE_NAMES_ATTRIBUTE};
}

mote_formula_name mote_code_name(const mote_code_parts *parts, uint32_t index) {
    const uint8_t *entry = parts->names;
    for (; index > 0; index--)
        entry += mote_text_length((const char *)entry) + 1;
    return name_at(entry);
}

_Static_assert(MOTE_INPUTS <= 32, "each has a bit of a word");

typedef struct {
    mote_code_parts parts;
    mote_formula_facts *facts;
    bool written[UINT8_MAX + 1];
} checker;

static bool check_names(checker *check, mote_reader *reader) {
    mote_formula_facts *facts = check->facts;
    uint32_t inputs = MOTE_INPUT_ATTRIBUTE;
    for (uint32_t i = 0; i < facts->name_count; i++) {
        const uint8_t *entry = mote_get_bytes(reader, 1);
        while (mote_get_u8(reader)) {
        }
        if (reader->failed)
            return false;
        mote_formula_name name = facts->names[i] = name_at(entry);
        if (name.type < MOTE_FORMULA_NUMBER || name.type > MOTE_FORMULA_COLOR)
            return false;
        inputs += name.is_attribute ? name.type : 0;
    }
    for (uint32_t i = 0; i < inputs && i < MOTE_PARTICLE_INPUTS; i++)
        check->written[MOTE_FIRST_INPUT + i] = true;
    return inputs <= MOTE_PARTICLE_INPUTS && !mote_remaining(reader);
}

static bool check_read(checker *check, uint32_t operand, bool is_shared) {
    if (!check->written[operand] || (is_shared && operand >= MOTE_FIRST_VARYING))
        return false;
    if (operand >= MOTE_FIRST_INPUT)
        check->facts->inputs |= 1U << (operand - MOTE_FIRST_INPUT);
    return true;
}

static bool check_source(checker *check, const mote_instruction *instruction, bool is_shared) {
    mote_formula_facts *facts = check->facts;
    uint32_t number = instruction->from[0];
    switch (instruction->operation) {
    case MOTE_OP_CONSTANT:
        return is_shared && number < check->parts.header->constant_count;
    case MOTE_OP_PARAM:
        return is_shared && number < facts->name_count && !facts->names[number].is_attribute &&
               instruction->from[1] < facts->names[number].type;
    case MOTE_OP_INPUT:
        if (!is_shared || number < MOTE_INPUT_TIME || number >= MOTE_INPUTS)
            return false;
        facts->inputs |= 1U << number;
        return true;
    default:
        facts->inputs |= 1U << MOTE_INPUT_RANDOM;
        return !is_shared;
    }
}

static bool check_instruction(checker *check, const mote_instruction *instruction, bool is_shared) {
    uint32_t operation = instruction->operation;
    if (operation >= MOTE_OPERATION_COUNT)
        return false;
    uint32_t operands = mote_operand_counts[operation];
    if (!operands && !check_source(check, instruction, is_shared))
        return false;
    for (uint32_t i = 0; operands && i < 3; i++)
        if (i < operands ? !check_read(check, instruction->from[i], is_shared) : instruction->from[i])
            return false;
    uint32_t first = instruction->to, end = first + mote_result_count(operation);
    if (is_shared ? end > check->parts.header->uniform_count : first < MOTE_FIRST_VARYING || end > MOTE_FIRST_INPUT)
        return false;
    for (uint32_t i = first; i < end; i++)
        check->written[i] = true;
    if (is_shared)
        check->facts->once_cost += SHARED_COST(costs[operation]);
    else
        check->facts->particle_cost += (float)costs[operation] / 16;
    return true;
}

bool mote_formula_check(const mote_buffer *code, mote_formula_facts *facts) {
    mote_formula_facts unwanted;
    mote_reader reader = mote_read(code->data, code->size);
    const mote_code_header *header = (const mote_code_header *)mote_get_bytes(&reader, sizeof *header);
    if (!header || header->type < MOTE_FORMULA_NUMBER || header->type > MOTE_FORMULA_COLOR ||
        header->uniform_count > MOTE_FORMULA_UNIFORMS || header->name_count > MOTE_FORMULA_MAX_NAMES)
        return false;
    uint32_t count = header->shared_count[0] + header->particle_count[0] +
                     ((header->shared_count[1] + header->particle_count[1]) << 8);
    mote_get_bytes(&reader, count * sizeof(mote_instruction));
    for (uint32_t i = 0; i < header->constant_count; i++)
        mote_get_f64(&reader);
    if (reader.failed)
        return false;

    facts = facts ? facts : &unwanted;
    *facts = (mote_formula_facts){.type = header->type, .name_count = header->name_count};
    checker check = {.parts = mote_code_parts_of(code->data), .facts = facts};
    if (!check_names(&check, &reader))
        return false;
    for (const mote_instruction *next = check.parts.shared; next < check.parts.end; next++)
        if (!check_instruction(&check, next, next < check.parts.particle))
            return false;
    for (uint32_t i = 0; i < header->type; i++) {
        if (!check_read(&check, header->results[i], false))
            return false;
        facts->varies |= header->results[i] >= MOTE_FIRST_VARYING;
        facts->particle_cost += COST_OF_A_RESULT;
    }
    /* These differ between bursts, so no one value serves a whole tick. */
    facts->varies |= (facts->inputs & (1U << MOTE_INPUT_COUNT | 1U << MOTE_INPUT_FIRST_INDEX)) != 0;
    return true;
}
