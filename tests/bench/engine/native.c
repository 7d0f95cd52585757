/* Mote on one thread: stepping copies of a scene in turn and reading, shading, drawing or viewing them,
 * or coding snapshots. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/step/kernels.h"
#include "picture/builder.h"
#include "tests/bench/engine/rounds.h"
#include "tests/support/counting_allocator.h"
#include "tests/support/snapshots.h"

/* A round is long enough to hold the engine's periodic work, such as closing up dead slots. */
#define ROUND_TICKS 96
/* It is also as many particle steps as the memory pass's and Chromium's, or a quiet spell would favour it. */
#define ROUND_STEPS 5e7
/* Reading the clock is a system call, which would show in a small scene's tick. */
#define TIMED_TICKS 8
#define ROUND_SNAPSHOTS 16
#define MOST_COPIES 10
/* A round of slow ticks ends early, after this long. */
#define ROUND_NANOSECONDS 3e8

typedef enum { STEP, READ, SHADE, DRAW, VIEW, SNAPSHOT, TASKS } task;
static const char *const task_names[TASKS] = {"step", "read", "shade", "draw", "view", "snapshot"};

static void look_at(mote_world *world, task what, mote_sprite *sprites) {
    mote_shades shades;
    for (uint32_t system = 0; system < mote_world_system_count(world); system++) {
        mote_view view = mote_world_view(world, system);
        for (uint32_t index = 0; index < view.chunk_count; index++) {
            mote_chunk chunk;
            view.read_chunk(&view, index, &chunk);
            if (what == SHADE)
                mote_kernels_best()->shade(&view, &chunk, &shades);
            if (what == DRAW)
                sprites += mote_draw_chunk(mote_kernels_best(), &view, &chunk, sprites);
        }
    }
}

/* Makes a renderer's picture, and copies its upload once, as a driver would. There is one viewer, so one copy of a
 * scene. */
static void view(mote_world *world) {
    static mote_picture_builder builder;
    static uint8_t *volatile uploaded;
    static uint32_t capacity;
    mote_picture_input input = mote_world_picture_input(world);
    const mote_picture *picture = mote_build_picture(
        &builder, &input, &(mote_detail_limit){.store = {1, 16384, .view_count = 1, .forwards = {{0, 0, -1}}}});
    const mote_upload *upload = picture ? picture->upload : NULL;
    if (!upload || !mote_reserve((void *)&uploaded, &capacity, upload->rows, sizeof(uint32_t[MOTE_STORE_ROW_WORDS])))
        abort();
    for (uint32_t i = 0; i < upload->piece_count; i++)
        memcpy(uploaded + upload->pieces[i].offset, upload->pieces[i].data, upload->pieces[i].size);
}

static void time_ticks(test_stream *copies, int count, task what, mote_sprite *sprites) {
    double start = thread_nanoseconds(), elapsed = 0, particles = 0, worst_bytes = 0;
    int ticks = 0;
    for (allocations = 0; (ticks % ROUND_TICKS || particles < ROUND_STEPS) && elapsed < ROUND_NANOSECONDS;) {
        for (test_stream *copy = copies; copy < copies + count; copy++) {
            test_world_run(&copy->source, 1);
            if (what == VIEW)
                view(copy->source.world);
            else if (what != STEP)
                look_at(copy->source.world, what, sprites);
            mote_world_stats stats = mote_world_read_stats(copy->source.world);
            particles += stats.particles;
            worst_bytes = fmax(worst_bytes, (double)stats.particle_bytes / stats.particles);
        }
        if (++ticks % TIMED_TICKS == 0)
            elapsed = thread_nanoseconds() - start;
    }
    printf("{\"ns\": %g, \"live\": %g, \"bytes\": %g, \"allocations\": %g}\n", elapsed / particles, particles / ticks,
           worst_bytes, (double)allocations / ticks);
}

static bool time_snapshots(test_stream *stream) {
    double encoding = 0, decoding = 0, bytes = 0, particles = 0;
    for (int i = 0; i < ROUND_SNAPSHOTS; i++) {
        test_world_run(&stream->source, MOTE_SNAPSHOT_TICKS);
        /* Moving the particles is the simulation's work, though their first reader would do it. */
        look_at(stream->source.world, READ, NULL);
        mote_buffer_clear(&stream->frame);
        double start = thread_nanoseconds();
        mote_snapshot_encode(stream->encoder, stream->source.world, &stream->frame);
        bytes += (double)test_bytes_on_the_wire(&stream->frame);
        double sent = thread_nanoseconds();
        if (!mote_snapshot_read(stream->decoder, test_frame_payload(&stream->frame)))
            return false;
        decoding += thread_nanoseconds() - sent;
        encoding += sent - start;
        particles += mote_snapshot_particles(stream->decoder);
    }
    test_stream_check(stream);
    mote_buffer_clear(&stream->frame);
    mote_snapshot_put_key(stream->encoder, &stream->frame);
    printf("{\"ns\": %g, \"decodeNs\": %g, \"live\": %g, \"bytes\": %g, \"keyBytes\": %g}\n", encoding / particles,
           decoding / particles, particles / ROUND_SNAPSHOTS, bytes / particles,
           (double)test_bytes_on_the_wire(&stream->frame) / mote_snapshot_particles(stream->decoder));
    return true;
}

int main(int argc, char **argv) {
    task what = STEP;
    while (what < TASKS && (argc < 3 || strcmp(argv[1], task_names[what]) != 0))
        what++;
    int count = argc > 3 ? (int)strtol(argv[3], NULL, 10) : 1;
    FILE *file = what < TASKS && count >= 1 && count <= MOST_COPIES ? fopen(argv[2], "r") : NULL;
    char *json = NULL;
    if (!file || getdelim(&json, &(size_t){0}, '\0', file) < 0 || fclose(file)) {
        fputs("usage: native step|read|shade|draw|view|snapshot FILE [COPIES]\n", stderr);
        return 2;
    }
    test_stream copies[MOST_COPIES];
    for (int i = 0; i < count; i++) {
        copies[i] = test_stream_create(json);
        test_world_run(&copies[i].source, WARM_UP_TICKS);
    }
    free(json);
    for (int i = 0; what == SNAPSHOT && i < ROUND_SNAPSHOTS; i++)
        test_stream_send(copies, MOTE_SNAPSHOT_TICKS);
    size_t room = 2 * (size_t)mote_world_read_stats(copies->source.world).particles + MOTE_CHUNK_SIZE;
    mote_sprite *sprites = what == DRAW ? mote_allocate_zeroed(room * sizeof *sprites) : NULL;
    bool working = sprites || what != DRAW;
    while (working && another_round()) {
        if (what == SNAPSHOT)
            working = time_snapshots(copies);
        else
            time_ticks(copies, count, what, sprites);
    }
    mote_release(sprites);
    for (int i = 0; i < count; i++)
        test_stream_destroy(&copies[i]);
    return !working;
}
