/* Mote on one thread: stepping a scene, stepping it and making its sprites, or coding its snapshots. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/wide/kernels.h"
#include "tests/bench/engine/rounds.h"
#include "tests/support/snapshots.h"

/* A round is long enough to hold the engine's periodic work, such as closing up dead slots. */
#define ROUND_TICKS 96
/* Reading the clock is a system call, which would show in a small scene's tick. */
#define TIMED_TICKS 8
#define ROUND_SNAPSHOTS 16
/* A round of slow ticks ends early, after this long. */
#define ROUND_NANOSECONDS 3e8

static unsigned allocations;

/* These two stand in for host/native.c, so as to count. */
void *mote_allocate(size_t size) {
    void *memory = NULL;
    allocations++;
    return posix_memalign(&memory, MOTE_ALIGNMENT, size ? size : 1) == 0 ? memory : NULL;
}

void mote_release(void *memory) {
    free(memory);
}

typedef enum { STEP, READ, SHADE, DRAW, SNAPSHOT, TASKS } task;
static const char *const task_names[TASKS] = {"step", "read", "shade", "draw", "snapshot"};

static void look_at(const mote_world *world, task what, mote_sprite *sprites) {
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

static void time_ticks(test_world *source, task what, mote_sprite *sprites) {
    double start = thread_nanoseconds(), elapsed = 0, particles = 0, worst_bytes = 0;
    int ticks = 0;
    for (allocations = 0; ticks < ROUND_TICKS && elapsed < ROUND_NANOSECONDS;) {
        test_world_run(source, 1);
        if (what != STEP)
            look_at(source->world, what, sprites);
        mote_world_stats stats = mote_world_read_stats(source->world);
        particles += stats.particles;
        worst_bytes = fmax(worst_bytes, (double)stats.particle_bytes / stats.particles);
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
    while (what < TASKS && (argc != 3 || strcmp(argv[1], task_names[what]) != 0))
        what++;
    bool draws = what == DRAW, streams = what == SNAPSHOT;
    FILE *file = what < TASKS ? fopen(argv[2], "r") : NULL;
    char *json = NULL;
    if (!file || getdelim(&json, &(size_t){0}, '\0', file) < 0 || fclose(file)) {
        fputs("usage: native step|read|shade|draw|snapshot FILE\n", stderr);
        return 2;
    }
    test_stream stream = test_stream_create(json);
    free(json);
    test_world_run(&stream.source, WARM_UP_TICKS);
    for (int i = 0; streams && i < ROUND_SNAPSHOTS; i++)
        test_stream_send(&stream, MOTE_SNAPSHOT_TICKS);
    size_t room = 2 * (size_t)mote_world_read_stats(stream.source.world).particles + MOTE_CHUNK_SIZE;
    mote_sprite *sprites = draws ? mote_allocate_zeroed(room * sizeof *sprites) : NULL;
    bool working = sprites || !draws;
    while (working && another_round()) {
        if (streams)
            working = time_snapshots(&stream);
        else
            time_ticks(&stream.source, what, sprites);
    }
    mote_release(sprites);
    test_stream_destroy(&stream);
    return !working;
}
