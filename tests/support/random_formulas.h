/* Seeded random formulas, and their values by libm. This shares nothing with the compiler or the machine. */
#ifndef TEST_RANDOM_FORMULAS_H
#define TEST_RANDOM_FORMULAS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What they read: `time`, the param `power`, and for each particle `position` and `age`. */
typedef struct {
    double time, power, position[3], age;
} test_formula_inputs;

typedef struct {
    uint32_t seed;
    bool is_vector;
    bool for_particles; /* it may read `position` and `age` */
    bool is_wild;       /* it may have huge constants, and noise, for which there is no reference */
} test_formula;

/* With as few brackets as its meaning allows. */
void test_formula_text(const test_formula *formula, char *text, size_t capacity);
/* With each intermediate result moved at random by up to `error`, both relatively and absolutely. The spread of several
 * `trial`s shows how far rounding can take the value. */
void test_formula_value(const test_formula *formula, const test_formula_inputs *inputs, double error, uint32_t trial,
                        double value[3]);

#endif
