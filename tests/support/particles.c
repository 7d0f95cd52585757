#include "tests/support/particles.h"

#include "engine/world/look_scope.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KEPT = 8, LONGEST_TEXT = 16384 };

static test_particle describe(const mote_sprite *sprite, const mote_chunk *chunk, uint32_t slot) {
    test_particle p = {sprite->x, sprite->y, sprite->z, sprite->vx, sprite->vy, sprite->vz, .id = sprite->id};
    for (int c = 0; c < MOTE_CHANNELS; c++)
        p.channel[c] = chunk->channel[c] ? chunk->channel[c][slot] : chunk->uniform[c];
    p.speed = sqrt(p.vx * p.vx + p.vy * p.vy + p.vz * p.vz);
    p.age = (double)p.channel[MOTE_AGE].number / MOTE_TICK_RATE;
    p.life = (double)p.channel[MOTE_LIFE].number / MOTE_TICK_RATE;
    p.size = sprite->size;
    p.aspect = sprite->aspect / 256.0;
    p.angle = sprite->angle;
    p.r = (sprite->color & 255) / 255.0;
    p.g = (sprite->color >> 8 & 255) / 255.0;
    p.b = (sprite->color >> 16 & 255) / 255.0;
    p.a = (sprite->color >> 24) / 255.0;
    return p;
}

/* Far from the world's origin a sprite's floats hold less of a position than the simulation does. */
static test_particle unrounded(test_particle p, const mote_view *view) {
    double *place[] = {&p.x, &p.y, &p.z};
    for (int axis = 0; !view->local && axis < 3; axis++) {
        double exact = (double)(&view->origin.x)[axis] + p.channel[MOTE_X + axis].number;
        assert_true((float)exact == (float)*place[axis]);
        *place[axis] = exact + p.channel[MOTE_RESIDUAL_X + axis].number;
    }
    return p;
}

test_particles test_particles_of(const test_world *world, const char *system) {
    static test_particle *results[KEPT];
    static uint32_t turn;
    test_particle **all = &results[turn++ % KEPT];
    free(*all);
    *all = calloc((size_t)mote_world_read_stats(world->world).particles + 1, sizeof **all);
    assert_non_null(*all);
    uint32_t count = 0;
    for (uint32_t s = 0; s < mote_world_system_count(world->world); s++) {
        mote_view view = mote_world_view_to_draw(world->world, s);
        for (uint32_t c = 0; (!system || strcmp(view.system, system) == 0) && c < view.chunk_count; c++) {
            mote_chunk chunk;
            mote_sprite sprites[MOTE_CHUNK_SIZE];
            view.read_chunk(&view, c, &chunk);
            uint32_t drawn = mote_draw_chunk(mote_kernels_best(), &view, &chunk, sprites), next = 0;
            for (uint32_t i = 0; i < chunk.count; i++)
                if (chunk.channel[MOTE_AGE][i].number < chunk.channel[MOTE_LIFE][i].number)
                    (*all)[count++] = unrounded(describe(&sprites[next++], &chunk, i), &view);
            assert_int_equal(next, drawn);
        }
    }
    return (test_particles){*all, count};
}

test_particle test_only_particle(const test_world *world, const char *system) {
    test_particles particles = test_particles_of(world, system);
    assert_int_equal(particles.count, 1);
    return particles.at[0];
}

test_particles test_particles_after(const char *json, uint32_t ticks, const char *system) {
    test_world world = test_world_create(json, NULL, NULL);
    assert_true(mote_world_prewarm(world.world));
    test_world_run(&world, ticks);
    test_particles particles = test_particles_of(&world, system);
    test_world_destroy(&world);
    return particles;
}

const char *test_format(const char *format, ...) {
    static char texts[KEPT][LONGEST_TEXT];
    static uint32_t turn;
    char *text = texts[turn++ % KEPT];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, LONGEST_TEXT, format, arguments);
    va_end(arguments);
    assert_in_range(length, 0, LONGEST_TEXT - 1);
    return text;
}

void test_assert_near(double actual, double expected, double tolerance, const char *what, const char *file, int line) {
    if (fabs(actual - expected) <= tolerance)
        return;
    print_error("%s is %.9g, not %.9g within %g\n", what, actual, expected, tolerance);
    _fail(file, line);
}
