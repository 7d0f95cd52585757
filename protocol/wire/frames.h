/* The envelope of both streams. A binary message is a list of frames: a type byte, a varint length, a payload.
 * docs/wire.md specifies each payload. */
#ifndef MOTE_FRAMES_H
#define MOTE_FRAMES_H

#include "engine/base/bytes.h"

#define MOTE_PROTOCOL_VERSION 1
/* No message is longer than this, before or after zstd. */
#define MOTE_MAX_MESSAGE 65536
/* Nor are the pieces of one run, put together, longer than this. */
#define MOTE_MAX_PIECED (1u << 30)

/* In seed mode a viewer runs the simulation itself, from a checkpoint and the edits. In snapshot mode it is sent
 * particles. With none, it is sent no binary message at all. */
typedef enum { MOTE_MODE_SEED, MOTE_MODE_SNAPSHOT, MOTE_MODE_NONE } mote_mode;

/* 0x28 is never a type: a message that starts with it is a zstd frame. */
typedef enum {
    MOTE_FRAME_HELLO = 1,
    MOTE_FRAME_CLOCK = 2,
    MOTE_FRAME_TIME = 3,
    MOTE_FRAME_VIEWERS = 4,
    MOTE_FRAME_PIECE = 5,
    MOTE_FRAME_SEEK = 8,
    MOTE_FRAME_EDIT = 9,
    MOTE_FRAME_CONFIRM = 10,
    MOTE_FRAME_HASH = 11,
    MOTE_FRAME_KEY = 16,
    MOTE_FRAME_SNAPSHOT = 17,
    MOTE_FRAME_TIER = 18,
    MOTE_FRAME_ASK_RECEIPTS = 19,
    MOTE_FRAME_PADDING = 20,
    MOTE_FRAME_PLAYERS = 21,
    /* Only in a compiled recording: a tick, a block with a scene, and a block with the payload of a SEEK, which is
     * empty when an unknown engine made it. */
    MOTE_FRAME_OPENING = 32,
    /* From viewer to server. */
    MOTE_FRAME_ASK_TIME = 64,
    MOTE_FRAME_ASK_RESYNC = 65,
    MOTE_FRAME_ASK_TIER = 66,
    MOTE_FRAME_RECEIPT = 67,
    MOTE_FRAME_INPUT = 68,
    /* From the server again. This and the next 63 are a CONFIRM with no payload: the type has the tick's low bits. */
    MOTE_FRAME_SHORT_CONFIRM = 128,
} mote_frame_type;

/* A viewer that sends receipts does so at once for a message this long, and for any other within this many seconds. */
#define MOTE_PROMPT_RECEIPT_BYTES 512
#define MOTE_RECEIPT_SECONDS 0.25

/* A `delay` below this many seconds cannot cover the usual gap between confirmations, so each tick is confirmed. */
#define MOTE_SHORT_DELAY 0.05f

typedef enum { MOTE_RESYNC_MISMATCH, MOTE_RESYNC_BEHIND } mote_resync_reason;

/* Tick `tick` falls at `time` on the server's clock, and ticks pass at `speed` times 60 a second. In seconds. */
typedef struct {
    uint64_t tick;
    double time;
    float speed, delay;
} mote_clock;

/* Write the payload between these two. */
uint32_t mote_frame_begin(mote_buffer *out, mote_frame_type type);
void mote_frame_end(mote_buffer *out, uint32_t begun);
/* False at the end of the message, and when it is malformed, which sets `message->failed`. */
bool mote_frame_next(mote_reader *message, uint8_t *type, mote_reader *payload);

/* Opens every baseline, which a viewer gets at a join, a resync or a new epoch. The viewer drops what it had,
 * half-received pieces too. */
void mote_put_hello(mote_buffer *out, mote_mode mode, uint32_t epoch);
void mote_put_clock(mote_buffer *out, const mote_clock *clock);
/* Answers an ASK_TIME, whose payload is `asked` as a float64. */
void mote_put_time(mote_buffer *out, double asked, double server_time);
/* A TIER, an ASK_TIER or an ASK_RESYNC. */
void mote_put_byte_frame(mote_buffer *out, mote_frame_type type, uint32_t value);
void mote_put_viewers(mote_buffer *out, uint32_t count);
void mote_put_edit(mote_buffer *out, uint64_t tick, const uint8_t *edit, size_t size);
/* A later CONFIRM, EDIT or HASH makes a CONFIRM redundant, so a sender may skip it. */
void mote_put_confirm(mote_buffer *out, uint64_t tick);
/* The same in two bytes. The HASH of every 60th tick, which is never skipped, gives the reader the other bits. */
void mote_put_short_confirm(mote_buffer *out, uint64_t tick);
/* Whether a frame of `type` is one of those. If so, moves `*tick` on from the last that was confirmed. */
bool mote_get_short_confirm(uint8_t type, uint64_t *tick);
void mote_put_hash(mote_buffer *out, uint64_t tick, uint64_t hash);

/* Appends the next message of `frames` (whole frames, any length), starting at `*offset` and advancing it: the frames
 * as they are when they fit one message, or else a PIECE. Only TIME, VIEWERS and ASK_RECEIPTS may be sent
 * between pieces. */
void mote_put_message(mote_buffer *out, const uint8_t *frames, size_t size, size_t *offset);

#endif
