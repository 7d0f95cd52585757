/* A WebSocket message, built once on any thread and then shared by any number of viewers on the loop thread. */
#ifndef MOTE_LIVE_MESSAGE_H
#define MOTE_LIVE_MESSAGE_H

#include "protocol/wire/frames.h"
#include "protocol/wire/tiers.h"

/* Room before the payload, where the socket writes its frame header in place. */
#define MOTE_MESSAGE_HEADROOM 16

typedef struct mote_message mote_message;
struct mote_message {
    mote_message *next;
    uint64_t end; /* in a ring: the bytes of the stream up to and including this message */
    uint32_t size, holders;
    uint32_t events;        /* for text: who wants it */
    uint32_t notifications; /* for text: how many it tells of or counts; a slow listener may be sent their number */
    bool has_new_listener;  /* for text: it tells of a new listener, who must be told of everyone */
    bool supersedable;      /* it only confirms ticks, as the next one will too */
    uint8_t headroom[MOTE_MESSAGE_HEADROOM];
    uint8_t payload[];
};

/* Zeroed, it is empty. `failed` means that a message was lost for lack of memory. */
typedef struct {
    mote_message *first, *last;
    size_t bytes;
    bool failed;
} mote_message_list;

/* A scene's streams: the seed stream, then one of snapshots for each tier. */
enum { MOTE_SEED_STREAM, MOTE_FIRST_TIER_STREAM, MOTE_STREAMS = MOTE_FIRST_TIER_STREAM + MOTE_TIERS };

/* What one task made for one stream. */
typedef struct {
    mote_message_list messages;
    mote_buffer hello, state; /* the frames of a baseline as of the end of those messages, if one was wanted */
} mote_stream_output;

/* How an output of a tier's encoder stands to those before it. */
typedef enum {
    MOTE_SNAPSHOTS_CONTINUE,
    MOTE_SNAPSHOTS_BEGIN,   /* it is a new encoder's, and has the baseline that every viewer now needs */
    MOTE_SNAPSHOTS_REFUSED, /* there is no memory for the tier */
} mote_snapshot_delivery;

/* With one reference. NULL when out of memory. */
mote_message *mote_message_create(const void *payload, size_t size);
void mote_message_release(mote_message *message);

void mote_message_list_add(mote_message_list *list, mote_message *message);
void mote_message_list_clear(mote_message_list *list);

void mote_stream_output_clear(mote_stream_output *output);

/* Cuts whole frames into messages, and wraps in zstd each one that it shortens. */
void mote_pack_frames(mote_message_list *list, const mote_buffer *frames);

#endif
