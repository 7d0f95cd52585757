/* A formula as a graph of operations on single numbers. Making a node that exists returns the one that is there, so
 * repeated terms are shared. Making one also folds constants, and gathers what all particles share into terms of its
 * own. */
#ifndef MOTE_GRAPH_H
#define MOTE_GRAPH_H

#include "engine/bytecode/instructions.h"

#define MOTE_MAX_NODES 4096

/* An index into a graph's nodes. A node's operands come before it. */
typedef uint16_t mote_term;

/* Nodes that are not instructions. */
enum {
    MOTE_NODE_READ = MOTE_OPERATION_COUNT, /* the particle's input `from[0]` */
    MOTE_NODE_ATTRIBUTE,                   /* component `from[1]` of name number `from[0]` */
    MOTE_NODE_PART,                        /* result `from[1]` of the curl `from[0]` */
};

typedef struct {
    uint8_t operation;
    bool varies;   /* between particles */
    uint8_t grows; /* with `time` or `index`, which outgrow a float: a bit for each */
    mote_term from[3];
    double constant;
} mote_node;

/* Zeroed, it is empty. Once it is full, every new term is 0. */
typedef struct {
    mote_node nodes[MOTE_MAX_NODES];
    uint32_t count, draws;
    bool is_full;
    bool is_at_birth; /* so each particle has a time of its own */
    mote_formula_name names[MOTE_FORMULA_MAX_NAMES];
    uint32_t name_count;
    uint16_t table[2 * MOTE_MAX_NODES]; /* open addressing; 1 + a term */
} mote_graph;

/* A number, a vector or a colour. */
typedef struct {
    mote_formula_type type;
    mote_term part[4];
} mote_value;

/* How many of a node's `from` are terms. */
uint32_t mote_node_operands(const mote_node *node);

mote_term mote_term_constant(mote_graph *graph, double value);
mote_term mote_term_input(mote_graph *graph, mote_formula_input input);
/* Each call is another draw. */
mote_term mote_term_random(mote_graph *graph);
/* A param or an attribute. The name must outlive the graph. */
mote_value mote_value_named(mote_graph *graph, const mote_formula_name *name);
/* Operands that the operation does not have are ignored. */
mote_term mote_term_of(mote_graph *graph, mote_operation operation, mote_term a, mote_term b, mote_term c);
mote_value mote_value_curl(mote_graph *graph, const mote_term place[3]);

/* An argument for a function that repeats after `period`, made from `term` by taking whole periods from a part of it
 * that grows. That part is shared, so this happens in doubles, and sin(position.x - time) stays smooth for months.
 * `is_smooth` says that the function has no jumps, so that it does not matter on which side of one a rounding falls. */
mote_term mote_term_within_period(mote_graph *graph, mote_term term, mote_term period, bool is_smooth);

#endif
