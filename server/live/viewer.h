/* Where a transport plugs a socket into a scene. */
#ifndef MOTE_VIEWER_H
#define MOTE_VIEWER_H

#include "server/live/live.h"
#include "server/live/message.h"

/* WebSocket close codes. */
enum {
    MOTE_CLOSE_STOPPING = 1001,
    MOTE_CLOSE_MALFORMED = 1002,
    MOTE_CLOSE_TOO_SLOW = 1008,
    MOTE_CLOSE_TOO_LARGE = 1009,
    MOTE_CLOSE_SERVER_ERROR = 1011,
    MOTE_CLOSE_REVOKED = 4401,
    MOTE_CLOSE_DELETED = 4404,
};

/* None of these calls back into the viewer. */
typedef struct {
    /* Whether a write would leave at once. After a no, call mote_viewer_resume when it would. */
    bool (*ready)(void *socket);
    /* Asks for mote_viewer_resume, after other sockets have had a turn. */
    void (*yield)(void *socket);
    void (*write)(void *socket, mote_message *binary);
    /* Holds `text` until it is written. False when more than `limit` bytes of events are waiting already. */
    bool (*send_event)(void *socket, mote_message *text, size_t limit);
    /* The viewer is gone once this returns. */
    void (*close)(void *socket, uint16_t code, const char *reason);
} mote_outlet;

typedef struct {
    const mote_outlet *outlet;
    void *socket;
    mote_mode mode;
    uint32_t events;
    uint64_t grant;
    const char *role;
    uint32_t tier; /* in snapshot mode */
} mote_viewer_terms;

/* Wakes the scene. Nothing is written before the first mote_viewer_resume or turn. NULL when out of memory. */
mote_viewer *mote_viewer_join(mote_live *live, const mote_viewer_terms *terms);
void mote_viewer_leave(mote_viewer *viewer);
uint64_t mote_viewer_number(const mote_viewer *viewer);
void mote_viewer_resume(mote_viewer *viewer);
/* Takes a binary message from the viewer. Returns NULL, or why it is malformed. It may close the viewer. */
const char *mote_viewer_receive(mote_viewer *viewer, const uint8_t *message, size_t size);

#endif
