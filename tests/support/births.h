/* Particles as an emitter's shape places them. */
#ifndef TEST_BIRTHS_H
#define TEST_BIRTHS_H

#include "tests/support/particles.h"

#define assert_all(particles, condition) assert_near(test_mean(particles, condition), 1, 0)

/* Each particle where it was born, with its direction as its velocity. `shape` starts with the value of its type, and
 * `aim` is more of the emitter's fields. */
test_particles test_born_with(const char *shape, const char *aim, uint32_t count);

#endif
