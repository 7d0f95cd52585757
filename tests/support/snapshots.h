/* A world streamed to one viewer in snapshot mode, for tests. */
#ifndef TEST_SNAPSHOTS_H
#define TEST_SNAPSHOTS_H

#include "protocol/snapshot/snapshot.h"
#include "tests/support/scenes.h"

typedef struct {
    test_world source;
    mote_snapshot_encoder *encoder;
    mote_snapshot_decoder *decoder;
    mote_buffer frame; /* the newest */
} test_stream;

/* Scenes and requests are as in scenes.h. */
test_stream test_stream_create(const char *json);
void test_stream_destroy(test_stream *stream);
/* Runs `ticks` ticks, which the encoder watches. */
void test_stream_run(test_stream *stream, uint32_t ticks);
/* Runs `ticks` ticks and hands the viewer one snapshot. */
void test_stream_send(test_stream *stream, uint32_t ticks);
/* Sends `count` snapshots at the usual rate. After each, every particle must be the world's, within its precision. */
void test_stream_follow(test_stream *stream, uint32_t count);
void test_stream_check(test_stream *stream);

/* Of a buffer that holds one frame. */
mote_reader test_frame_payload(const mote_buffer *frame);
/* The bytes that the server sends for `frames`: in pieces, each through zstd, with WebSocket headers. */
size_t test_bytes_on_the_wire(const mote_buffer *frames);

typedef struct {
    mote_word channel[MOTE_FIRST_UNSEEN];
} test_channels;

/* The living particles of a view, in order and in world space. The caller frees them. */
test_channels *test_view_channels(const mote_view *view, uint32_t *count);

#endif
