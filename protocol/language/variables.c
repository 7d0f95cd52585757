/* The built-in names. */
#include "engine/base/math.h"
#include "protocol/language/built_ins.h"

#include <string.h>

static mote_term in_seconds(mote_graph *graph, mote_formula_input input) {
    return mote_term_of(graph, MOTE_OP_DIVIDE, mote_term_input(graph, input), mote_term_constant(graph, MOTE_TICK_RATE),
                        0);
}

static mote_term whole_index(mote_graph *graph, mote_formula_input input) {
    return mote_term_of(graph, MOTE_OP_ADD, mote_term_input(graph, input),
                        mote_term_input(graph, MOTE_INPUT_FIRST_INDEX), 0);
}

static mote_term exact_time(mote_graph *graph, mote_formula_input input) {
    mote_term shared = mote_term_input(graph, input);
    return graph->is_at_birth ? mote_term_of(graph, MOTE_OP_ADD, shared, mote_term_input(graph, MOTE_INPUT_MOMENT), 0)
                              : shared;
}

static mote_term magnitude(mote_graph *graph, mote_formula_input input) {
    mote_term x = mote_term_input(graph, input), y = mote_term_input(graph, input + 1),
              z = mote_term_input(graph, input + 2);
    return mote_term_of(graph, MOTE_OP_SQRT, mote_term_of(graph, MOTE_OP_SQUARES, x, y, z), 0, 0);
}

static mote_term share_of_life(mote_graph *graph, mote_formula_input input) {
    mote_term part = mote_term_input(graph, input);
    return mote_term_of(graph, MOTE_OP_DIVIDE, part, mote_term_input(graph, MOTE_INPUT_LIFE), 0);
}

#define NUMBER MOTE_FORMULA_NUMBER
#define VECTOR MOTE_FORMULA_VECTOR

const mote_variable mote_variables[] = {
    {"pi", NUMBER, "Half a turn, in radians.", MOTE_ALWAYS, .constant = 3.14159265358979323846},
    {"true", NUMBER, "1.", MOTE_ALWAYS, .constant = 1},
    {"false", NUMBER, "0.", MOTE_ALWAYS, .constant = 0},
    {"time", NUMBER, "Seconds since the effect's start.", MOTE_ALWAYS, exact_time, .input = MOTE_INPUT_TIME},
    {"index", NUMBER, "The particle's place in its burst, from 0. Other births count from the effect's start.",
     MOTE_IN_BIRTHS, whole_index, .input = MOTE_INPUT_INDEX},
    {"count", NUMBER, "How many particles its burst has; 1 for other births.", MOTE_IN_BIRTHS, mote_term_input,
     .input = MOTE_INPUT_COUNT},
    {"position", VECTOR, "Where the particle is, in metres.", MOTE_WITH_PLACE, mote_term_input, .input = MOTE_INPUT_X},
    {"velocity", VECTOR, "In metres a second.", MOTE_WITH_PLACE, mote_term_input, .input = MOTE_INPUT_VX},
    {"speed", NUMBER, "The length of `velocity`.", MOTE_IN_LIFE, magnitude, .input = MOTE_INPUT_VX},
    {"age", NUMBER, "Seconds since its birth.", MOTE_IN_LIFE, in_seconds, .input = MOTE_INPUT_AGE},
    {"life", NUMBER, "The age at which it dies.", MOTE_IN_LIFE, in_seconds, .input = MOTE_INPUT_LIFE},
    {"progress", NUMBER, "`age` over `life`.", MOTE_IN_LIFE, share_of_life, .input = MOTE_INPUT_AGE},
    {"heat", NUMBER, "Its heat, from 0 to 1.", MOTE_IN_LIFE, mote_term_input, .input = MOTE_INPUT_HEAT},
    {"energy", NUMBER, "1 at birth. It multiplies alpha.", MOTE_IN_LIFE, mote_term_input, .input = MOTE_INPUT_ENERGY},
    {0},
};

const mote_variable *mote_find_variable(const char *name) {
    for (const mote_variable *variable = mote_variables; variable->name; variable++)
        if (strcmp(variable->name, name) == 0)
            return variable;
    return NULL;
}

mote_value mote_read_variable(const mote_variable *variable, mote_graph *graph) {
    mote_value value = {.type = variable->type};
    for (uint32_t i = 0; i < variable->type; i++)
        value.part[i] =
            variable->read ? variable->read(graph, variable->input + i) : mote_term_constant(graph, variable->constant);
    return value;
}

const char *mote_formula_type_phrase(mote_formula_type type) {
    static const char *const phrases[] = {"anything", "a number", "a vec2", "a vec3", "a colour"};
    return phrases[type];
}

const char *mote_stages_phrase(uint32_t stages) {
    return stages == MOTE_IN_BIRTHS    ? "at birth"
           : stages == MOTE_WITH_PLACE ? "in attributes, and for each particle"
           : stages == MOTE_IN_LIFE    ? "for each particle"
                                       : "anywhere";
}
