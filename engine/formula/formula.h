/* Works out checked bytecode: its value, its bounds, or the part of it that all particles share. machine.h does the
 * rest. Nothing here allocates. */
#ifndef MOTE_FORMULA_H
#define MOTE_FORMULA_H

#include "engine/bytecode/bytecode.h"

/* What is the same for all particles. Either function may be NULL. */
typedef struct {
    double time;               /* seconds since the effect's start */
    double count, first_index; /* at birth */
    /* Writes a param's numbers over zeros. */
    void (*read_param)(const void *source, const char *name, double value[4]);
    /* The place of an attribute's first number among its system's, or -1 when it has none of that name and type. */
    int (*find_attribute)(const void *source, const char *name, mote_formula_type type);
    const void *source;
} mote_formula_context;

/* The value, in doubles, of a formula that does not vary. A component that is not finite is 0, and any other is kept
 * from `least` to `most`. It writes as many as its type has. */
void mote_formula_evaluate(const mote_buffer *code, const mote_formula_context *context, double least, double most,
                           double value[4]);

/* A formula with its shared part worked out, ready to run over particles. It points into the code. */
typedef struct {
    const uint8_t *code;
    uint32_t inputs;                             /* a bit for each input below MOTE_PARTICLE_INPUTS that it reads */
    uint32_t registers;                          /* varying ones that it uses */
    int8_t attribute_slots[MOTE_MAX_ATTRIBUTES]; /* for each that it reads, the place among its system's, or -1 */
    float uniforms[MOTE_FORMULA_UNIFORMS];
} mote_prepared_formula;

/* For each component of the result, a bit for each input below MOTE_PARTICLE_INPUTS on which it depends. */
void mote_formula_trace(const mote_buffer *code, uint32_t inputs[4]);

void mote_formula_prepare(const mote_buffer *code, const mote_formula_context *context,
                          mote_prepared_formula *prepared);

/* An end is infinite where there is no bound. */
typedef struct {
    double low, high;
} mote_interval;

/* `time` and `index` are taken to start at 0. Positions, velocities and attributes have no bounds. */
typedef struct {
    double latest_time, largest_count, largest_index; /* each may be infinite */
    /* Writes the ranges of a param's numbers over zeros. May be NULL. */
    void (*bound_param)(const void *source, const char *name, mote_interval range[4]);
    const void *source;
    bool index_is_below_count; /* as it is but in births by rate */
} mote_formula_ranges;

/* Intervals that hold every value of each component, before it is kept within its field's range. One includes 0 where
 * the component may not be finite. */
void mote_formula_bound(const mote_buffer *code, const mote_formula_ranges *ranges, mote_interval bounds[4]);

#endif
