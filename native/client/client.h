/* A client of one scene's stream. A thread of its own keeps the stream open, reconnects with backoff and downloads
 * assets. It and the owner pass messages through three locked queues, so no call here waits on the network. One owner
 * thread at a time. */
#ifndef MOTE_CLIENT_H
#define MOTE_CLIENT_H

#include "native/client/connection.h"

#define MOTE_HASH_SIZE 65

typedef struct mote_client mote_client;

typedef enum {
    MOTE_CLIENT_OPENED,
    MOTE_CLIENT_BINARY,
    MOTE_CLIENT_TEXT,
    MOTE_CLIENT_LOST,    /* it will try again; the bytes say why */
    MOTE_CLIENT_REFUSED, /* it has given up; likewise */
    MOTE_CLIENT_ASSET,   /* checked against its hash */
    MOTE_CLIENT_NO_ASSET,
} mote_client_message_kind;

/* A message from or to the server, or news of the connection. A NUL follows its bytes. */
typedef struct mote_client_message {
    struct mote_client_message *next;
    mote_client_message_kind kind;
    double time;         /* by mote_os_seconds */
    uint32_t connection; /* counts from 1 */
    char hash[MOTE_HASH_SIZE];
    size_t size;
    uint8_t bytes[];
} mote_client_message;

/* Unless `retry_first`, a first attempt that fails is final. `authorities_file` may be NULL. */
mote_client *mote_client_open(const mote_address *address, const char *authorities_file, bool retry_first,
                              mote_error *error);
void mote_client_close(mote_client *client);

/* The oldest that is waiting, for the caller to free(), or NULL. */
mote_client_message *mote_client_take(mote_client *client);
/* It is dropped unless `connection` is still open. False when out of memory, or when too much is unsent. */
bool mote_client_send(mote_client *client, uint32_t connection, const void *bytes, size_t size, bool is_text);
/* An ASSET or NO_ASSET follows. */
bool mote_client_download(mote_client *client, const char *hash);
uint64_t mote_client_bytes(mote_client *client);

/* A message with a copy of `bytes`, or NULL. */
mote_client_message *mote_client_message_create(mote_client_message_kind kind, const void *bytes, size_t size);

/* Zeroed, it is empty. */
typedef struct {
    mote_client_message *first, *last;
    size_t bytes;
} mote_queue;

void mote_queue_add(mote_queue *queue, mote_client_message *message);
mote_client_message *mote_queue_take(mote_queue *queue);
void mote_queue_clear(mote_queue *queue);

#endif
