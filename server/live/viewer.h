/* A viewer is one socket's place in one of an instance's streams. It joins in these steps:
 *
 * 1. Once the API has admitted the socket, and before the 101 is sent, the transport calls mote_viewer_join.
 *    That wakes the scene and adds the
 *    viewer, with no cursor, to the stream for its mode and tier. Unless the stream has a recent baseline on offer, it
 *    asks the next task for one.
 * 2. That task encodes the baseline after its ticks, or has a tier's encoder do so (tier_encoder.h), and another task
 *    compresses it (baseline.h). The stream offers it
 *    for about a second, and meanwhile keeps every message that follows it.
 * 3. mote_viewer_resume (cursor.c) writes the baseline, and then those messages, as fast as the socket takes them. From
 *    then on the viewer follows the stream like any other (stream.h).
 *
 * A viewer that falls too far behind, asks for a resync or changes tier, or whose epoch ends, loses its cursor and gets
 * a baseline in the same way, at most one a second. */
#ifndef MOTE_LIVE_VIEWER_H
#define MOTE_LIVE_VIEWER_H

#include "server/live/instance.h"
#include "server/live/message.h"

typedef struct mote_viewer mote_viewer;

/* WebSocket close codes. */
enum {
    MOTE_CLOSE_STOPPING = 1001,
    MOTE_CLOSE_MALFORMED = 1002,
    MOTE_CLOSE_TOO_SLOW = 1008,
    MOTE_CLOSE_FLOODING = 1008,
    MOTE_CLOSE_TOO_LARGE = 1009,
    MOTE_CLOSE_SERVER_ERROR = 1011,
    MOTE_CLOSE_RESTARTED = 1012,
    MOTE_CLOSE_REVOKED = 4401,
    MOTE_CLOSE_REMOVED = 4403,
    MOTE_CLOSE_DELETED = 4404,
};

/* What a transport does with a socket. None of these calls back into the viewer. */
typedef struct {
    /* Whether a write would leave at once. After a no, call mote_viewer_resume when it would. */
    bool (*ready)(void *socket);
    /* Asks for mote_viewer_resume, after other sockets have been served. */
    void (*yield)(void *socket);
    void (*write)(void *socket, mote_message *binary);
    /* Holds `text` until it is written. False when more than `limit` bytes of events are waiting already. */
    bool (*send_event)(void *socket, mote_message *text, size_t limit);
    /* The viewer is gone once this returns. */
    void (*close)(void *socket, uint16_t code, const char *reason);
    /* From now on, a peer that vanishes without closing is to be noticed in seconds. */
    void (*ping_often)(void *socket);
} mote_socket_ops;

typedef struct {
    const mote_socket_ops *socket_ops;
    void *socket;
    mote_mode mode;
    uint32_t events;
    uint64_t grant;
    const char *role;
    uint32_t tier; /* in snapshot mode. MOTE_TIER_AUTO may be asked for; a viewer then holds its present one. */
    bool may_have_many_players; /* and so may send more inputs */
} mote_viewer_settings;

/* Wakes the scene. Nothing is written before the first mote_viewer_resume or task. NULL when out of memory. */
mote_viewer *mote_viewer_join(mote_instance *instance, const mote_viewer_settings *settings);
void mote_viewer_leave(mote_viewer *viewer);
uint64_t mote_viewer_number(const mote_viewer *viewer);
/* Writes what the viewer has not had yet, for as long as its socket is ready. */
void mote_viewer_resume(mote_viewer *viewer);
/* Takes a binary message from the viewer. Returns NULL, or why it is malformed. It may close the viewer. */
const char *mote_viewer_receive(mote_viewer *viewer, const uint8_t *message, size_t size);

#endif
