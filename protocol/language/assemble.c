/* Turns a graph into instructions, in the order of its nodes. A register is free again after its value's last use. */
#include "protocol/language/assemble.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    mote_graph *graph;
    uint16_t uses[MOTE_MAX_NODES]; /* that are still to come */
    uint8_t operand[MOTE_MAX_NODES];
    bool taken[MOTE_FIRST_INPUT];
    /* For each of the graph's names that is used: its number in the code, and an attribute's first input. */
    uint8_t name_number[MOTE_FORMULA_MAX_NAMES], first_input[MOTE_FORMULA_MAX_NAMES];
    mote_code_header header;
    mote_buffer instructions, constants, names;
} assembler;

static void count_uses(assembler *state, mote_value result) {
    memset(state->uses, 0, sizeof state->uses);
    for (uint32_t i = 0; i < result.type; i++)
        state->uses[result.part[i]]++;
    for (uint32_t term = state->graph->count; term-- > 0;) {
        const mote_node *node = &state->graph->nodes[term];
        for (uint32_t i = 0; state->uses[term] && i < mote_node_operands(node); i++)
            state->uses[node->from[i]]++;
    }
}

/* A product that only one sum reads joins it, which saves a pass over the particles. */
static void fuse_products(assembler *state) {
    mote_node *nodes = state->graph->nodes;
    for (uint32_t term = 0; term < state->graph->count; term++) {
        mote_node *sum = &nodes[term];
        int sides = sum->operation == MOTE_OP_ADD ? 2 : sum->operation == MOTE_OP_SUBTRACT;
        for (int side = 0; side < sides; side++) {
            const mote_node *product = &nodes[sum->from[side]];
            if (product->operation != MOTE_OP_MULTIPLY || !product->varies || state->uses[sum->from[side]] != 1)
                continue;
            *sum = (mote_node){sides == 2 ? MOTE_OP_ADD_PRODUCT : MOTE_OP_PRODUCT_LESS, .varies = true,
                               .from = {product->from[0], product->from[1], sum->from[!side]}};
            break;
        }
    }
}

static bool write_names(assembler *state) {
    const mote_graph *graph = state->graph;
    bool is_used[MOTE_FORMULA_MAX_NAMES] = {0};
    for (uint32_t term = 0; term < graph->count; term++) {
        const mote_node *node = &graph->nodes[term];
        if (state->uses[term] && (node->operation == MOTE_OP_PARAM || node->operation == MOTE_NODE_ATTRIBUTE))
            is_used[node->from[0]] = true;
    }
    uint32_t input = MOTE_INPUT_ATTRIBUTE;
    for (uint32_t i = 0; i < graph->name_count; i++) {
        const mote_formula_name *name = &graph->names[i];
        if (!is_used[i])
            continue;
        state->name_number[i] = state->header.name_count++;
        state->first_input[i] = (uint8_t)input;
        input += name->is_attribute ? name->type : 0;
        mote_put_u8(&state->names, name->type | (name->is_attribute ? MOTE_NAMES_ATTRIBUTE : 0));
        mote_put_bytes(&state->names, name->name, strlen(name->name) + 1);
    }
    return input <= MOTE_PARTICLE_INPUTS;
}

/* The first of `count` free registers in a row, or -1. */
static int take_registers(assembler *state, bool varying, int count) {
    int end = varying ? MOTE_FIRST_INPUT : MOTE_FIRST_VARYING;
    for (int next = varying ? MOTE_FIRST_VARYING : 0, run = 0; next < end; next++) {
        run = state->taken[next] ? 0 : run + 1;
        if (run < count)
            continue;
        memset(&state->taken[next + 1 - count], true, (size_t)count);
        if (!varying && next >= state->header.uniform_count)
            state->header.uniform_count = (uint8_t)(next + 1);
        return next + 1 - count;
    }
    return -1;
}

static uint8_t use(assembler *state, mote_term term) {
    uint8_t operand = state->operand[term];
    if (!--state->uses[term] && operand < MOTE_FIRST_INPUT)
        state->taken[operand] = false;
    return operand;
}

/* A curl's three results are nodes of their own, just after it. */
static void place_parts(assembler *state, mote_term curl) {
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t part = curl + 1 + i;
        MOTE_ASSERT(state->graph->nodes[part].operation == MOTE_NODE_PART);
        state->operand[part] = (uint8_t)(state->operand[curl] + i);
        state->taken[state->operand[part]] = state->uses[part] > 0;
    }
}

static bool write_instruction(assembler *state, mote_term term) {
    const mote_node *node = &state->graph->nodes[term];
    mote_instruction made = {node->operation, .from = {(uint8_t)node->from[0], (uint8_t)node->from[1]}};
    if (node->operation == MOTE_OP_CONSTANT) {
        if (state->header.constant_count == UINT8_MAX)
            return false;
        made.from[0] = state->header.constant_count++;
        mote_put_f64(&state->constants, node->constant);
    } else if (node->operation == MOTE_OP_PARAM) {
        made.from[0] = state->name_number[node->from[0]];
    }
    for (uint32_t i = 0; i < mote_node_operands(node); i++)
        made.from[i] = use(state, node->from[i]);
    int to = take_registers(state, node->varies, (int)mote_result_count(node->operation));
    if (to < 0)
        return false;
    state->operand[term] = made.to = (uint8_t)to;
    if (node->operation == MOTE_OP_CURL)
        place_parts(state, term);
    mote_put_bytes(&state->instructions, &made, sizeof made);
    return true;
}

static bool write_run(assembler *state, bool varying, uint8_t count[2]) {
    uint32_t written = 0;
    for (uint32_t term = 0; term < state->graph->count; term++) {
        const mote_node *node = &state->graph->nodes[term];
        if (!state->uses[term] || node->varies != varying || node->operation == MOTE_NODE_PART)
            continue;
        if (node->operation == MOTE_NODE_READ)
            state->operand[term] = (uint8_t)(MOTE_FIRST_INPUT + node->from[0]);
        else if (node->operation == MOTE_NODE_ATTRIBUTE)
            state->operand[term] = (uint8_t)(MOTE_FIRST_INPUT + state->first_input[node->from[0]] + node->from[1]);
        else if (write_instruction(state, (mote_term)term))
            written++;
        else
            return false;
    }
    count[0] = (uint8_t)written;
    count[1] = (uint8_t)(written >> 8);
    return true;
}

static void move_to_end(mote_buffer *code, mote_buffer *section) {
    mote_put_bytes(code, section->data, section->size);
    code->failed |= section->failed;
    mote_buffer_free(section);
}

bool mote_assemble(mote_graph *graph, mote_value result, mote_buffer *code) {
    MOTE_ASSERT(!graph->is_full);
    assembler state = {.graph = graph, .header.type = result.type};
    count_uses(&state, result);
    fuse_products(&state);
    count_uses(&state, result);
    bool fits = write_names(&state) && write_run(&state, false, state.header.shared_count) &&
                write_run(&state, true, state.header.particle_count);
    for (uint32_t i = 0; i < result.type; i++)
        state.header.results[i] = state.operand[result.part[i]];
    mote_put_bytes(code, &state.header, sizeof state.header);
    move_to_end(code, &state.instructions);
    move_to_end(code, &state.constants);
    move_to_end(code, &state.names);
    return fits;
}
