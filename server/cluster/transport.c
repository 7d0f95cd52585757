#include "server/cluster/transport.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define SUBJECT MOTE_MAIL_SUBJECT ".%016" PRIx64
#define MOST_WAITING_BYTES ((size_t)512 << 20)
#define MOST_SENDERS 64

/* On the way in, `bytes` is one piece: the sender, the message's number, its size, the piece's offset, and the piece.
 */
typedef struct queued_message {
    uint64_t node; /* the other one; this one for a message to itself */
    mote_buffer bytes;
    struct queued_message *next;
} queued_message;

typedef struct {
    queued_message *first, *last;
    size_t bytes;
} queue;

typedef struct {
    uint64_t from, number;
    mote_buffer bytes;
} partial_message;

struct mote_transport {
    mote_bus bus;
    uint64_t node, bytes_sent;
    mote_transport_reader *read;
    void *context;
    natsSubscription *subscriptions[2];
    atomic_int listening;
    uv_thread_t thread;
    uv_async_t wake;
    uv_mutex_t lock;
    uv_cond_t has_work;
    queue in, out;
    bool running, closing;
    partial_message partials[MOST_SENDERS];
    uint32_t next_partial;
};

/* Takes the bytes, and drops them when too much waits. */
static void enqueue(mote_transport *transport, queue *line, uint64_t node, mote_buffer *bytes) {
    queued_message *item = bytes->failed ? NULL : malloc(sizeof *item);
    uv_mutex_lock(&transport->lock);
    if (item && line->bytes < MOST_WAITING_BYTES) {
        *item = (queued_message){node, *bytes, NULL};
        *(line->first ? &line->last->next : &line->first) = item;
        line->last = item;
        line->bytes += bytes->size + sizeof *item;
    } else {
        free(item);
        mote_buffer_free(bytes);
    }
    if (line == &transport->out)
        uv_cond_signal(&transport->has_work);
    else
        uv_async_send(&transport->wake);
    uv_mutex_unlock(&transport->lock);
    *bytes = (mote_buffer){0};
}

static queued_message *take_all(queue *line) {
    queued_message *first = line->first;
    *line = (queue){0};
    return first;
}

static queued_message *discard(queued_message *item) {
    queued_message *next = item->next;
    mote_buffer_free(&item->bytes);
    free(item);
    return next;
}

static void publish(mote_transport *transport, const queued_message *message, uint64_t number, mote_buffer *piece) {
    char subject[64];
    snprintf(subject, sizeof subject, SUBJECT, message->node);
    for (uint32_t at = 0, size = message->bytes.size; at < size && transport->bus.connected; at += MOTE_BUS_PIECE) {
        mote_buffer_clear(piece);
        mote_put_u64(piece, transport->node);
        mote_put_varint(piece, number);
        mote_put_varint(piece, size);
        mote_put_varint(piece, at);
        mote_put_bytes(piece, message->bytes.data + at, size - at < MOTE_BUS_PIECE ? size - at : MOTE_BUS_PIECE);
        if (piece->failed || natsConnection_Publish(transport->bus.connection, subject, piece->data, (int)piece->size))
            return;
    }
}

static void send_messages(void *data) {
    mote_transport *transport = data;
    mote_buffer piece = {0};
    uint64_t number = 0;
    for (bool closing = false; !closing;) {
        uv_mutex_lock(&transport->lock);
        while (!transport->out.first && !transport->closing)
            uv_cond_wait(&transport->has_work, &transport->lock);
        closing = transport->closing;
        queued_message *message = take_all(&transport->out);
        uv_mutex_unlock(&transport->lock);
        for (; message; message = discard(message))
            publish(transport, message, ++number, &piece);
    }
    mote_buffer_free(&piece);
}

static void receive(natsConnection *connection, natsSubscription *subscription, natsMsg *message, void *data) {
    (void)connection, (void)subscription;
    mote_transport *transport = data;
    mote_buffer bytes = {0};
    mote_put_bytes(&bytes, natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message));
    natsMsg_Destroy(message);
    enqueue(transport, &transport->in, 0, &bytes);
}

static partial_message *partial_from(mote_transport *transport, uint64_t from) {
    for (uint32_t i = 0; i < MOST_SENDERS; i++)
        if (transport->partials[i].from == from)
            return &transport->partials[i];
    return &transport->partials[transport->next_partial++ % MOST_SENDERS];
}

static void read_piece(mote_transport *transport, mote_reader in) {
    uint64_t from = mote_get_u64(&in), number = mote_get_varint(&in), size = mote_get_varint(&in);
    uint64_t offset = mote_get_varint(&in);
    if (in.failed || !from)
        return;
    if (size == mote_remaining(&in)) {
        transport->read(transport->context, from, in);
        return;
    }
    partial_message *partial = partial_from(transport, from);
    if (offset == 0) {
        mote_buffer_free(&partial->bytes);
        *partial = (partial_message){.from = from, .number = number};
    }
    if (partial->from != from || partial->number != number || partial->bytes.size != offset)
        return;
    mote_put_bytes(&partial->bytes, in.at, mote_remaining(&in));
    if (partial->bytes.size != size || partial->bytes.failed)
        return;
    transport->read(transport->context, from, mote_read(partial->bytes.data, size));
    mote_buffer_free(&partial->bytes);
    *partial = (partial_message){0};
}

static void read_messages(uv_async_t *wake) {
    mote_transport *transport = wake->data;
    uv_mutex_lock(&transport->lock);
    queued_message *item = take_all(&transport->in);
    uv_mutex_unlock(&transport->lock);
    for (; item; item = discard(item)) {
        mote_reader in = mote_read(item->bytes.data, item->bytes.size);
        if (item->node)
            transport->read(transport->context, transport->node, in);
        else
            read_piece(transport, in);
    }
}

void mote_transport_send(mote_transport *transport, uint64_t to, mote_buffer *message) {
    transport->bytes_sent += to == transport->node ? 0 : message->size;
    enqueue(transport, to == transport->node ? &transport->in : &transport->out, to, message);
}

static void stop_listening(void *transport) {
    ((mote_transport *)transport)->listening--;
}

static bool subscribe(mote_transport *transport, int index, uint64_t to) {
    char subject[64];
    snprintf(subject, sizeof subject, SUBJECT, to);
    natsSubscription **subscription = &transport->subscriptions[index];
    if (natsConnection_Subscribe(subscription, transport->bus.connection, subject, receive, transport) != NATS_OK ||
        natsSubscription_SetOnCompleteCB(*subscription, stop_listening, transport) != NATS_OK)
        return false;
    transport->listening++;
    return natsSubscription_SetPendingLimits(*subscription, -1, (int)MOST_WAITING_BYTES) == NATS_OK;
}

mote_transport *mote_transport_open(uv_loop_t *loop, const mote_bus_options *options, uint64_t node,
                                    mote_transport_reader *read, void *context, mote_store_error *error) {
    mote_transport *transport = calloc(1, sizeof *transport);
    snprintf(error->text, sizeof error->text, "out of memory or threads");
    if (!transport || uv_mutex_init(&transport->lock) || uv_cond_init(&transport->has_work) ||
        uv_async_init(loop, &transport->wake, read_messages)) {
        free(transport);
        return NULL;
    }
    transport->wake.data = transport;
    transport->node = node;
    transport->read = read;
    transport->context = context;
    transport->running = mote_bus_connect(&transport->bus, options, error) && subscribe(transport, 0, node) &&
                         subscribe(transport, 1, MOTE_EVERY_NODE) &&
                         uv_thread_create(&transport->thread, send_messages, transport) == 0;
    if (transport->running)
        return transport;
    mote_transport_close(transport);
    return NULL;
}

static void free_transport(uv_handle_t *wake) {
    mote_transport *transport = wake->data;
    for (queued_message *item = take_all(&transport->in); item;)
        item = discard(item);
    for (uint32_t i = 0; i < MOST_SENDERS; i++)
        mote_buffer_free(&transport->partials[i].bytes);
    uv_cond_destroy(&transport->has_work);
    uv_mutex_destroy(&transport->lock);
    free(transport);
}

void mote_transport_close(mote_transport *transport) {
    uv_mutex_lock(&transport->lock);
    transport->closing = true;
    uv_cond_signal(&transport->has_work);
    uv_mutex_unlock(&transport->lock);
    if (transport->running)
        uv_thread_join(&transport->thread);
    mote_bus_close(&transport->bus);
    while (transport->listening)
        uv_sleep(1);
    natsSubscription_Destroy(transport->subscriptions[0]);
    natsSubscription_Destroy(transport->subscriptions[1]);
    uv_close((uv_handle_t *)&transport->wake, free_transport);
}

bool mote_transport_is_connected(const mote_transport *transport) {
    return transport->bus.connected;
}

uint64_t mote_transport_bytes_sent(const mote_transport *transport) {
    return transport->bytes_sent;
}
