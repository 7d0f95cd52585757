#include "protocol/language/graph.h"

#include "engine/base/math.h"
#include "engine/formula/operations.h"

#include <math.h>
#include <string.h>

enum { WITH_TIME = 1, WITH_INDEX = 2 };

uint32_t mote_node_operands(const mote_node *node) {
    return node->operation < MOTE_OPERATION_COUNT ? mote_operand_counts[node->operation]
                                                  : node->operation == MOTE_NODE_PART;
}

static uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static mote_term intern(mote_graph *graph, mote_node node) {
    uint64_t bits = bits_of(node.constant);
    uint32_t hash = mote_mix(node.operation | (uint32_t)node.from[0] << 8, node.from[1] | (uint32_t)node.from[2] << 16);
    for (hash = mote_mix(hash ^ (uint32_t)bits, (uint32_t)(bits >> 32));; hash++) {
        uint16_t *entry = &graph->table[hash % MOTE_COUNT_OF(graph->table)];
        if (!*entry && graph->count == MOTE_MAX_NODES) {
            graph->is_full = true;
            return 0;
        }
        if (!*entry) {
            for (uint32_t i = 0; i < mote_node_operands(&node); i++) {
                node.varies |= graph->nodes[node.from[i]].varies;
                node.grows |= graph->nodes[node.from[i]].grows;
            }
            graph->nodes[graph->count++] = node;
            *entry = (uint16_t)graph->count;
        }
        const mote_node *known = &graph->nodes[*entry - 1];
        if (known->operation == node.operation && memcmp(known->from, node.from, sizeof node.from) == 0 &&
            bits_of(known->constant) == bits)
            return *entry - 1;
    }
}

mote_term mote_term_constant(mote_graph *graph, double value) {
    MOTE_ASSERT(isfinite(value));
    return intern(graph, (mote_node){MOTE_OP_CONSTANT, .constant = value});
}

mote_term mote_term_input(mote_graph *graph, mote_formula_input input) {
    bool varies = input < MOTE_PARTICLE_INPUTS;
    return intern(graph, (mote_node){varies ? MOTE_NODE_READ : MOTE_OP_INPUT, varies, .from = {input},
                                     .grows = input == MOTE_INPUT_TIME          ? WITH_TIME
                                              : input == MOTE_INPUT_FIRST_INDEX ? WITH_INDEX
                                                                                : 0});
}

mote_term mote_term_random(mote_graph *graph) {
    graph->is_full |= graph->draws > UINT8_MAX;
    return intern(graph, (mote_node){MOTE_OP_RANDOM, .varies = true, .from = {(uint8_t)graph->draws++}});
}

mote_value mote_value_named(mote_graph *graph, const mote_formula_name *name) {
    mote_value value = {.type = name->type};
    mote_term index = 0;
    while (index < graph->name_count && strcmp(graph->names[index].name, name->name) != 0)
        index++;
    if (index == MOTE_FORMULA_MAX_NAMES) {
        graph->is_full = true;
        return value;
    }
    graph->names[index] = *name;
    graph->name_count += index == graph->name_count;
    for (mote_term i = 0; i < name->type; i++)
        value.part[i] = intern(graph, (mote_node){name->is_attribute ? MOTE_NODE_ATTRIBUTE : MOTE_OP_PARAM,
                                                  name->is_attribute, .from = {index, i}});
    return value;
}

static bool is_constant(const mote_graph *graph, mote_term term, double value) {
    return graph->nodes[term].operation == MOTE_OP_CONSTANT && graph->nodes[term].constant == value;
}

static bool is_negation(const mote_graph *graph, const mote_node *node) {
    return node->operation == MOTE_OP_MULTIPLY && is_constant(graph, node->from[1], -1);
}

static mote_term plain(mote_graph *graph, mote_operation operation, mote_term a, mote_term b, mote_term c) {
    return intern(graph, (mote_node){operation, .from = {a, b, c}});
}

/* Sums and products keep a varying operand before a shared one, and that before a constant. */
static int rank(const mote_node *node) {
    return node->varies ? 0 : node->operation == MOTE_OP_CONSTANT ? 2 : 1;
}

static mote_term commuting(mote_graph *graph, mote_operation operation, mote_term a, mote_term b) {
    int order = rank(&graph->nodes[a]) - rank(&graph->nodes[b]);
    if (order > 0 || (order == 0 && a > b))
        return commuting(graph, operation, b, a);
    const mote_node first = graph->nodes[a], second = graph->nodes[b];
    bool is_sum = operation == MOTE_OP_ADD;
    if (is_constant(graph, b, is_sum ? 0 : 1))
        return a;
    /* Only what is read is known to be finite. Zeros are common in crosses and dots with an axis. */
    if (!is_sum && is_constant(graph, b, 0) && !mote_node_operands(&first))
        return b;
    /* (x * a) * b becomes x * (a * b), which is one instruction for each particle instead of two. */
    if (first.varies && !second.varies && first.operation == operation && !graph->nodes[first.from[1]].varies)
        return mote_term_of(graph, operation, first.from[0], mote_term_of(graph, operation, first.from[1], b, 0), 0);
    if (is_sum && second.varies && is_negation(graph, &second))
        return plain(graph, MOTE_OP_SUBTRACT, a, second.from[0], 0);
    if (is_sum && first.varies && is_negation(graph, &first))
        return plain(graph, MOTE_OP_SUBTRACT, b, first.from[0], 0);
    return plain(graph, operation, a, b, 0);
}

static mote_term whole_power(mote_graph *graph, mote_term base, uint32_t exponent) {
    if (exponent < 2)
        return exponent ? base : mote_term_constant(graph, 1);
    mote_term root = whole_power(graph, base, exponent / 2);
    mote_term square = mote_term_of(graph, MOTE_OP_MULTIPLY, root, root, 0);
    return exponent % 2 ? mote_term_of(graph, MOTE_OP_MULTIPLY, square, base, 0) : square;
}

/* Small whole and half exponents are products, which are quicker and more exact than the series. */
static mote_term power(mote_graph *graph, mote_term base, mote_term exponent) {
    double value = graph->nodes[exponent].constant, size = fabs(value);
    if (graph->nodes[exponent].operation != MOTE_OP_CONSTANT || size > 32 || floor(2 * size) != 2 * size)
        return plain(graph, MOTE_OP_POW, base, exponent, 0);
    mote_term result = whole_power(graph, base, (uint32_t)size);
    if (floor(size) != size)
        result = mote_term_of(graph, MOTE_OP_MULTIPLY, result, mote_term_of(graph, MOTE_OP_SQRT, base, 0, 0), 0);
    return value < 0 ? mote_term_of(graph, MOTE_OP_DIVIDE, mote_term_constant(graph, 1), result, 0) : result;
}

static mote_term quotient(mote_graph *graph, mote_term a, mote_term b) {
    int exponent;
    double divisor = graph->nodes[b].constant;
    /* Only the inverse of a power of two is exact, and floor(index / 10) must be. */
    if (graph->nodes[b].operation == MOTE_OP_CONSTANT && fabs(frexp(divisor, &exponent)) == 0.5 && exponent > -64 &&
        exponent < 64)
        return mote_term_of(graph, MOTE_OP_MULTIPLY, a, mote_term_constant(graph, 1 / divisor), 0);
    return plain(graph, MOTE_OP_DIVIDE, a, b, 0);
}

mote_term mote_term_of(mote_graph *graph, mote_operation operation, mote_term a, mote_term b, mote_term c) {
    uint32_t count = mote_operand_counts[operation];
    MOTE_ASSERT(count > 0 && mote_result_count(operation) == 1);
    if (graph->is_full)
        return 0;
    const mote_term from[] = {a, count > 1 ? b : 0, count > 2 ? c : 0};
    double operands[3] = {0}, folded;
    bool is_known = true;
    for (uint32_t i = 0; i < count; i++) {
        is_known &= graph->nodes[from[i]].operation == MOTE_OP_CONSTANT;
        operands[i] = graph->nodes[from[i]].constant;
    }
    if (is_known) {
        mote_operate(operation, operands, &folded);
        /* Code holds only finite constants, so that it is the same whatever processor compiled it. */
        return isfinite(folded) ? mote_term_constant(graph, folded) : plain(graph, operation, a, from[1], from[2]);
    }
    if (operation == MOTE_OP_ADD || operation == MOTE_OP_MULTIPLY)
        return commuting(graph, operation, a, b);
    if (operation == MOTE_OP_SUBTRACT && (!graph->nodes[b].varies || is_constant(graph, a, 0)))
        return mote_term_of(graph, MOTE_OP_ADD, a,
                            mote_term_of(graph, MOTE_OP_MULTIPLY, b, mote_term_constant(graph, -1), 0), 0);
    if (operation == MOTE_OP_DIVIDE)
        return quotient(graph, a, b);
    if (operation == MOTE_OP_POW)
        return power(graph, a, b);
    if (operation == MOTE_OP_SELECT && graph->nodes[a].operation == MOTE_OP_CONSTANT)
        return operands[0] != 0 ? b : c;
    return plain(graph, operation, a, from[1], from[2]);
}

mote_value mote_value_curl(mote_graph *graph, const mote_term place[3]) {
    mote_term curl = plain(graph, MOTE_OP_CURL, place[0], place[1], place[2]);
    mote_value value = {.type = MOTE_FORMULA_VECTOR};
    for (mote_term i = 0; i < 3; i++)
        value.part[i] = intern(graph, (mote_node){MOTE_NODE_PART, .from = {curl, i}});
    return value;
}

/* A term as the sum of a shared part that grows, and the rest. */
typedef struct {
    mote_term growing, rest;
} summands;

typedef struct {
    mote_graph *graph;
    mote_term zero;
    bool divides;
    uint32_t visits_left; /* a graph with shared terms can stand for a tree of any size */
} splitter;

static summands split(splitter *state, mote_term term) {
    mote_graph *graph = state->graph;
    const mote_node node = graph->nodes[term];
    const summands whole = {state->zero, term};
    if (!node.grows || !state->visits_left)
        return whole;
    if (!node.varies)
        return (summands){term, state->zero};
    state->visits_left--;
    bool is_sum = node.operation == MOTE_OP_ADD || node.operation == MOTE_OP_SUBTRACT;
    bool scales = node.operation == MOTE_OP_MULTIPLY || (node.operation == MOTE_OP_DIVIDE && state->divides);
    if (!is_sum && !(scales && !graph->nodes[node.from[1]].varies))
        return whole;
    summands a = split(state, node.from[0]);
    summands b = is_sum ? split(state, node.from[1]) : (summands){node.from[1], node.from[1]};
    if (a.growing == state->zero && (!is_sum || b.growing == state->zero))
        return whole;
    return (summands){mote_term_of(graph, node.operation, a.growing, b.growing, 0),
                      mote_term_of(graph, node.operation, a.rest, b.rest, 0)};
}

mote_term mote_term_within_period(mote_graph *graph, mote_term term, mote_term period, bool is_smooth) {
    /* Dividing its parts one by one could take a whole number, such as index / 3, just off a jump. */
    bool divides = is_smooth || !(graph->nodes[term].grows & WITH_INDEX);
    splitter state = {graph, mote_term_constant(graph, 0), divides, 32};
    summands parts = graph->nodes[period].varies ? (summands){state.zero, term} : split(&state, term);
    if (parts.growing == state.zero)
        return term;
    /* To the nearest whole period, so that a part that is still small stays as it is. */
    mote_term periods = mote_term_of(graph, MOTE_OP_DIVIDE, parts.growing, period, 0);
    periods = mote_term_of(graph, MOTE_OP_ADD, periods, mote_term_constant(graph, 0.5), 0);
    periods = mote_term_of(graph, MOTE_OP_MULTIPLY, mote_term_of(graph, MOTE_OP_FLOOR, periods, 0, 0), period, 0);
    return mote_term_of(graph, MOTE_OP_ADD, parts.rest,
                        mote_term_of(graph, MOTE_OP_SUBTRACT, parts.growing, periods, 0), 0);
}
