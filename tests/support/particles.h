/* A world's living particles as plain structs, for tests. */
#ifndef TEST_PARTICLES_H
#define TEST_PARTICLES_H

#include "tests/support/scenes.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* As drawn, in world space. Times are seconds, the angle is radians, and colour is 0 to 1. */
typedef struct {
    double x, y, z, vx, vy, vz, speed;
    double age, life, size, aspect, angle;
    double r, g, b, a;
    uint32_t id;
    mote_word channel[MOTE_CHANNELS]; /* as simulated */
} test_particle;

typedef struct {
    const test_particle *at; /* oldest first */
    uint32_t count;
} test_particles;

/* Those of the system called `system`, or of all with NULL. The last 8 results stay valid. */
test_particles test_particles_of(const test_world *world, const char *system);
/* Fails unless there is exactly one. */
test_particle test_only_particle(const test_world *world, const char *system);
/* Runs a scene for `ticks` and gives its particles. */
test_particles test_particles_after(const char *json, uint32_t ticks, const char *system);

/* printf into one of 8 buffers that take turns. */
const char *test_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define assert_near(actual, expected, tolerance)                                                                       \
    test_assert_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)
void test_assert_near(double actual, double expected, double tolerance, const char *what, const char *file, int line);

/* The mean of `expression`, in which `p` is each particle. A condition gives the share for which it holds. */
#define test_mean(particles, expression)                                                                               \
    __extension__({                                                                                                    \
        double sum_ = 0;                                                                                               \
        for (uint32_t i_ = 0; i_ < (particles).count; i_++) {                                                          \
            const test_particle p = (particles).at[i_];                                                                \
            sum_ += (double)(expression);                                                                              \
        }                                                                                                              \
        sum_ / (particles).count;                                                                                      \
    })

#endif
