/* Shorthand for the one-system effects that tests of operators and rules are made of. */
#ifndef TEST_EFFECTS_H
#define TEST_EFFECTS_H

#include "tests/support/particles.h"

/* The start of an emitter's fields: a burst at the first tick that outlives the test. */
#define BURST(count) "'bursts': {'b': {'count': " #count "}}, 'life': 1000, "
#define AT(x, y, z) "'shape': {'type': 'point', 'center': [" #x "," #y "," #z "]}, "
#define GRAVITY "'gravity': {'type': 'force', 'acceleration': [0, -10, 0]}"

/* An effect whose system "s" has these emitter fields and these entries of `operators`. */
static inline const char *test_effect(const char *emitter, const char *operators) {
    return test_format("{'systems': {'s': {'emitters': {'e': {%s}}, 'operators': {%s}}}}", emitter, operators);
}

static inline test_particles test_many_after(uint32_t ticks, const char *emitter, const char *operators) {
    return test_particles_after(test_effect(emitter, operators), ticks, NULL);
}

static inline test_particle test_one_after(uint32_t ticks, const char *emitter, const char *operators) {
    test_particles all = test_many_after(ticks, emitter, operators);
    assert_int_equal(all.count, 1);
    return all.at[0];
}

#endif
