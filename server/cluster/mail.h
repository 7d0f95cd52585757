/* Letters between nodes: of any size, in order from each sender, and each whole or not at all. Loop thread only. */
#ifndef MOTE_MAIL_H
#define MOTE_MAIL_H

#include "engine/base/bytes.h"
#include "server/cluster/bus.h"

#include <uv.h>

/* A letter to every other node must fit one message. */
#define MOTE_EVERY_NODE 0

typedef struct mote_mail mote_mail;
typedef void mote_mail_reader(void *context, uint64_t from, mote_reader letter);

/* Blocks while it connects. */
mote_mail *mote_mail_open(uv_loop_t *loop, const mote_bus_options *options, uint64_t node, mote_mail_reader *read,
                          void *context, mote_store_error *error);
/* Sends what waits. Finishes closing as the loop runs dry. */
void mote_mail_close(mote_mail *mail);
bool mote_mail_is_connected(const mote_mail *mail);
uint64_t mote_mail_bytes_sent(const mote_mail *mail);

/* Takes the buffer. A letter to this node is read later, like any other. */
void mote_mail_send(mote_mail *mail, uint64_t to, mote_buffer *letter);

#endif
