#include "tests/support/snapshots.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <zstd.h>

#include <cmocka.h>

#include "protocol/wire/frames.h"

test_stream test_stream_create(const char *json) {
    return (test_stream){.source = test_world_create(json, NULL, NULL),
                         .encoder = mote_snapshot_encoder_create(),
                         .decoder = mote_snapshot_decoder_create()};
}

void test_stream_destroy(test_stream *stream) {
    test_world_destroy(&stream->source);
    mote_snapshot_encoder_destroy(stream->encoder);
    mote_snapshot_decoder_destroy(stream->decoder);
    mote_buffer_free(&stream->frame);
}

mote_reader test_frame_payload(const mote_buffer *frame) {
    mote_reader message = mote_read(frame->data, frame->size), payload;
    uint8_t type;
    assert_false(frame->failed);
    assert_true(mote_frame_next(&message, &type, &payload));
    assert_int_equal(mote_remaining(&message), 0);
    return payload;
}

void test_stream_run(test_stream *stream, uint32_t ticks) {
    for (uint32_t i = 0; i < ticks; i++) {
        mote_snapshot_observe(stream->encoder, stream->source.world);
        test_world_run(&stream->source, 1);
    }
}

void test_stream_send(test_stream *stream, uint32_t ticks) {
    test_stream_run(stream, ticks);
    mote_buffer_clear(&stream->frame);
    mote_snapshot_encode(stream->encoder, stream->source.world, &stream->frame);
    assert_true(mote_snapshot_read(stream->decoder, test_frame_payload(&stream->frame)));
}

size_t test_bytes_on_the_wire(const mote_buffer *frames) {
    static uint8_t squeezed[ZSTD_COMPRESSBOUND(MOTE_MAX_MESSAGE)];
    mote_buffer message = {0};
    size_t total = 0;
    for (size_t offset = 0; offset < frames->size;) {
        mote_buffer_clear(&message);
        mote_put_message(&message, frames->data, frames->size, &offset);
        size_t size = ZSTD_compress(squeezed, sizeof squeezed, message.data, message.size, 1);
        assert_false(ZSTD_isError(size));
        size = size < message.size ? size : message.size;
        total += size + (size < 126 ? 2 : size < 65536 ? 4 : 10);
    }
    mote_buffer_free(&message);
    return total;
}

static void transform(mote_word *xyz, const mote_frame *frame, mote_vec3 (*how)(const mote_frame *, mote_vec3)) {
    mote_vec3 result = how(frame, (mote_vec3){xyz[0].number, xyz[1].number, xyz[2].number});
    xyz[0].number = result.x;
    xyz[1].number = result.y;
    xyz[2].number = result.z;
}

test_channels *test_view_channels(const mote_view *view, uint32_t *count) {
    test_channels *all = malloc((view->live + 1) * sizeof *all);
    assert_non_null(all);
    *count = 0;
    for (uint32_t index = 0; index < view->chunk_count; index++) {
        mote_chunk chunk;
        view->read_chunk(view, index, &chunk);
        for (uint32_t i = 0; i < chunk.count; i++) {
            if (!(chunk.channel[MOTE_AGE][i].number < chunk.channel[MOTE_LIFE][i].number))
                continue;
            if (*count == view->live)
                fail_msg("more particles than the view's %u", view->live);
            mote_word *channel = all[(*count)++].channel;
            for (uint32_t c = 0; c < MOTE_FIRST_UNSEEN; c++)
                channel[c] = chunk.channel[c] ? chunk.channel[c][i] : chunk.uniform[c];
            if (view->local) {
                transform(channel + MOTE_X, &view->frame, mote_frame_point);
                transform(channel + MOTE_VX, &view->frame, mote_frame_vector);
                channel[MOTE_SIZE].number *= view->frame.scale;
            }
            for (int axis = 0; axis < 3; axis++)
                channel[MOTE_X + axis].number += (&view->origin.x)[axis];
        }
    }
    return all;
}

/* The limits are those that docs/snapshots.md promises. */
static void check_particle(const mote_word *real, const mote_word *seen, double precision) {
    const double limit[MOTE_FIRST_UNSEEN] = {
        [MOTE_X] = precision,
        [MOTE_Y] = precision,
        [MOTE_Z] = precision,
        [MOTE_AGE] = 1 / 256.0 + 1e-4 + real[MOTE_AGE].number * 1e-6,
        [MOTE_LIFE] = 0.25 + 1e-3 + real[MOTE_LIFE].number * 1e-6,
        [MOTE_SIZE] = real[MOTE_SIZE].number * 0.002,
        [MOTE_ASPECT] = real[MOTE_ASPECT].number * 0.002,
        [MOTE_ANGLE] = 1 / 2047.0,
        [MOTE_SPIN] = 1 / 262000.0,
        [MOTE_HEAT] = 1 / 511.0,
        [MOTE_ENERGY] = 1 / 511.0,
    };
    for (uint32_t c = 0; c < MOTE_FIRST_UNSEEN; c++) {
        bool derived = c >= MOTE_VX && c <= MOTE_VZ, exact = c == MOTE_ID || c == MOTE_COLOR;
        if (!derived && real[c].bits != seen[c].bits &&
            (exact || !(fabs((double)real[c].number - seen[c].number) <= limit[c])))
            fail_msg("particle %u, channel %u: %.9g is seen as %.9g", real[MOTE_ID].bits, c, real[c].number,
                     seen[c].number);
    }
}

/* A system that the world lacks is listed only for the sake of particles that died since the last snapshot. */
static void assert_just_left(test_stream *stream, uint32_t index) {
    mote_view view = mote_snapshot_view(stream->decoder, index, (double)mote_snapshot_tick(stream->decoder));
    uint32_t living;
    free(test_view_channels(&view, &living));
    assert_int_equal(living, 0);
    assert_true(view.live > 0);
}

void test_stream_check(test_stream *stream) {
    mote_world *world = stream->source.world;
    assert_int_equal(mote_snapshot_tick(stream->decoder), mote_world_tick(world));
    assert_int_equal(mote_snapshot_particles(stream->decoder), mote_world_read_stats(world).particles);
    uint32_t index = 0;
    for (uint32_t listed = 0; listed < mote_snapshot_system_count(stream->decoder); listed++) {
        mote_view copy = mote_snapshot_view(stream->decoder, listed, (double)mote_world_tick(world));
        if (index == mote_world_system_count(world) || mote_world_view(world, index).serial != copy.serial) {
            assert_just_left(stream, listed);
            continue;
        }
        mote_view source = mote_world_view(world, index++);
        assert_string_equal(source.effect, copy.effect);
        assert_string_equal(source.system, copy.system);
        assert_memory_equal(&source.tint, &copy.tint, sizeof source.tint);
        uint32_t count, seen_count;
        test_channels *real = test_view_channels(&source, &count), *seen = test_view_channels(&copy, &seen_count);
        assert_int_equal(seen_count, count);
        for (uint32_t i = 0; i < count; i++)
            check_particle(real[i].channel, seen[i].channel, mote_world_scene(world)->precision);
        free(real);
        free(seen);
    }
    assert_int_equal(index, mote_world_system_count(world));
}

void test_stream_follow(test_stream *stream, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        test_stream_send(stream, MOTE_SNAPSHOT_TICKS);
        test_stream_check(stream);
    }
}
