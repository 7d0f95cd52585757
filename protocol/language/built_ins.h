/* The language's functions and names. These tables drive the compiler, the reference page and the editor's help. */
#ifndef MOTE_BUILT_INS_H
#define MOTE_BUILT_INS_H

#include "protocol/language/graph.h"
#include "protocol/language/language.h"

#define MOTE_MAX_ARGUMENTS 4

typedef struct {
    mote_graph *graph;
    mote_value arguments[MOTE_MAX_ARGUMENTS];
    uint32_t count;
    const char *complaint; /* why the arguments will not do, to follow the function's name */
} mote_formula_call;

/* A bit for each stage in which something may be used. */
enum {
    MOTE_ALWAYS = (1 << MOTE_EACH_PARTICLE << 1) - 1,
    MOTE_IN_BIRTHS = 1 << MOTE_AT_BIRTH | 1 << MOTE_AFTER_BIRTH,
    MOTE_WITH_PLACE = 1 << MOTE_AFTER_BIRTH | 1 << MOTE_EACH_PARTICLE,
    MOTE_IN_LIFE = 1 << MOTE_EACH_PARTICLE,
};

/* It has either `each`, which is applied to one component at a time, or `whole`, or else it is the `operation`. */
typedef struct {
    const char *name;
    const char *arguments; /* as people read them; optional ones are in square brackets */
    const char *help;
    uint8_t fewest, most;
    mote_operation operation;
    mote_term (*each)(mote_graph *graph, const mote_term *x);
    mote_value (*whole)(mote_formula_call *call);
    bool takes_only_numbers;
    uint32_t barred_stages;
} mote_function;

/* A name is a constant when it has no `read`. */
typedef struct {
    const char *name;
    mote_formula_type type;
    const char *help;
    uint32_t stages;
    mote_term (*read)(mote_graph *graph, mote_formula_input input);
    mote_formula_input input; /* of its first component */
    double constant;
} mote_variable;

/* Each ends with a row that has no name. Operators are named by their signs, and unary minus is "negate". */
extern const mote_function mote_functions[], mote_operator_functions[];
extern const mote_variable mote_variables[];

/* NULL when there is none. */
const mote_function *mote_find_function(const mote_function *table, const char *name);
const mote_variable *mote_find_variable(const char *name);

/* The result means nothing when the call has a complaint afterwards. */
mote_value mote_apply_function(const mote_function *function, mote_formula_call *call);
mote_value mote_read_variable(const mote_variable *variable, mote_graph *graph);

/* "a number", "a vec3" and so on. */
const char *mote_formula_type_phrase(mote_formula_type type);
/* Where something that is barred elsewhere may be used, as "at birth". */
const char *mote_stages_phrase(uint32_t stages);

#endif
