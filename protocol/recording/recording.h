/* A recording: lines of JSON, as docs/recordings.md specifies them. */
#ifndef MOTE_RECORDING_H
#define MOTE_RECORDING_H

#include "engine/base/bytes.h"
#include "protocol/document/error.h"

/* The newest format that this release reads. Every older one must still open: tests/fixtures has one of each. */
#define MOTE_RECORDING_VERSION 1
/* Of a file, and of the particles that one of its openings holds. */
#define MOTE_LARGEST_RECORDING (1U << 30)
#define MOTE_WARNING_SIZE 512

/* Whether the first line of `text` is a recording's. */
bool mote_is_recording(const char *text, size_t size);
/* Writes the compiled form (protocol/playback/compiled.h) to the empty `compiled`. `warning` gets one line, or nothing.
 */
bool mote_recording_compile(const char *text, size_t size, mote_buffer *compiled, char warning[MOTE_WARNING_SIZE],
                            mote_error *error);
/* Says how a recording by `engine` differs from what was recorded; nothing for today's. */
void mote_warn_of_engine(uint64_t engine, char warning[MOTE_WARNING_SIZE]);

/* Turns a seed stream into a recording, without simulating it. No I/O. */
typedef struct mote_recorder mote_recorder;

/* `want_asset` is called once for each asset that the recording needs. NULL when out of memory. */
mote_recorder *mote_recorder_create(void (*want_asset)(void *data, const char *hash), void *data);
void mote_recorder_destroy(mote_recorder *recorder);

/* Takes one binary message, out of its zstd wrapping. Each of these appends whole lines to `out`. */
bool mote_recorder_receive(mote_recorder *recorder, const uint8_t *message, size_t size, mote_buffer *out,
                           mote_error *error);
bool mote_recorder_add_asset(const char *hash, const void *bytes, size_t size, mote_buffer *out);
bool mote_recorder_finish(mote_recorder *recorder, mote_buffer *out);

typedef struct {
    uint64_t ticks, epochs, edits;
} mote_recorder_counts;

mote_recorder_counts mote_recorder_count(const mote_recorder *recorder);

#endif
