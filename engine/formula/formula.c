/* The shared run of a formula. */
#include "engine/formula/formula.h"

#include "engine/formula/operations.h"

static double read_source(const mote_code_parts *parts, const mote_instruction *instruction,
                          const mote_formula_context *context) {
    uint32_t number = instruction->from[0];
    if (instruction->operation == MOTE_OP_CONSTANT)
        return mote_code_constant(parts, number);
    if (instruction->operation == MOTE_OP_INPUT)
        return number == MOTE_INPUT_TIME    ? context->time
               : number == MOTE_INPUT_COUNT ? context->count
                                            : context->first_index;
    double value[4] = {0};
    if (context->read_param)
        context->read_param(context->source, mote_code_name(parts, number).name, value);
    return value[instruction->from[1]];
}

static void run_shared(const mote_code_parts *parts, const mote_formula_context *context, double *registers) {
    for (uint32_t i = 0; i < parts->header->uniform_count; i++)
        registers[i] = 0;
    for (const mote_instruction *next = parts->shared; next < parts->particle; next++) {
        if (!mote_operand_counts[next->operation]) {
            registers[next->to] = read_source(parts, next, context);
            continue;
        }
        double operands[] = {registers[next->from[0]], registers[next->from[1]], registers[next->from[2]]};
        mote_operate(next->operation, operands, &registers[next->to]);
    }
}

void mote_formula_evaluate(const mote_buffer *code, const mote_formula_context *context, double least, double most,
                           double value[4]) {
    mote_code_parts parts = mote_code_parts_of(code->data);
    double registers[MOTE_FORMULA_UNIFORMS];
    run_shared(&parts, context, registers);
    for (uint32_t i = 0; i < parts.header->type; i++) {
        uint32_t from = parts.header->results[i];
        double result = from < MOTE_FIRST_VARYING ? registers[from] : 0;
        value[i] = !mote_is_finite(result) ? 0 : result < least ? least : result > most ? most : result;
    }
}

static void note_use(mote_prepared_formula *prepared, uint32_t operand) {
    if (operand >= MOTE_FIRST_INPUT)
        prepared->inputs |= 1U << (operand - MOTE_FIRST_INPUT);
    else if (operand >= MOTE_FIRST_VARYING + prepared->registers)
        prepared->registers = operand - MOTE_FIRST_VARYING + 1;
}

void mote_formula_prepare(const mote_buffer *code, const mote_formula_context *context,
                          mote_prepared_formula *prepared) {
    mote_code_parts parts = mote_code_parts_of(code->data);
    double registers[MOTE_FORMULA_UNIFORMS];
    run_shared(&parts, context, registers);
    prepared->code = code->data;
    prepared->inputs = prepared->registers = 0;
    for (const mote_instruction *next = parts.particle; next < parts.end; next++)
        for (uint32_t i = 0; i < mote_operand_counts[next->operation]; i++)
            note_use(prepared, next->from[i]);
    for (uint32_t i = 0; i < parts.header->type; i++)
        note_use(prepared, parts.header->results[i]);
    for (uint32_t i = 0; i < parts.header->uniform_count; i++)
        prepared->uniforms[i] = (float)registers[i];
    __builtin_memset(prepared->attribute_slots, -1, sizeof prepared->attribute_slots);
    int8_t *slot = prepared->attribute_slots;
    for (uint32_t i = 0; context->find_attribute && i < parts.header->name_count; i++) {
        mote_formula_name name = mote_code_name(&parts, i);
        if (!name.is_attribute)
            continue;
        int first = context->find_attribute(context->source, name.name, name.type);
        MOTE_ASSERT(first + (int)name.type <= MOTE_MAX_ATTRIBUTES);
        for (int part = 0; part < (int)name.type; part++)
            *slot++ = (int8_t)(first < 0 ? -1 : first + part);
    }
}

void mote_formula_trace(const mote_buffer *code, uint32_t inputs[4]) {
    mote_code_parts parts = mote_code_parts_of(code->data);
    uint32_t sources[MOTE_OPERANDS] = {0};
    for (uint32_t i = 0; i < MOTE_PARTICLE_INPUTS; i++)
        sources[MOTE_FIRST_INPUT + i] = 1U << i;
    for (const mote_instruction *next = parts.particle; next < parts.end; next++) {
        uint32_t all = 0;
        for (uint32_t i = 0; i < mote_operand_counts[next->operation]; i++)
            all |= sources[next->from[i]];
        for (uint32_t i = 0; i < mote_result_count(next->operation); i++)
            sources[next->to + i] = all;
    }
    for (uint32_t i = 0; i < parts.header->type; i++)
        inputs[i] = sources[parts.header->results[i]];
}
