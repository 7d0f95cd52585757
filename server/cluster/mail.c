#include "server/cluster/mail.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Nodes of another version of this protocol do not hear each other. */
#define SUBJECT "mote.mail2.%016" PRIx64
#define MOST_WAITING_BYTES ((size_t)512 << 20)
#define MOST_SENDERS 64

/* On the way in, `bytes` is one piece: the sender, the letter's number, its size, the piece's offset, and the piece. */
typedef struct parcel {
    uint64_t node; /* the other one; this one for a letter to itself */
    mote_buffer bytes;
    struct parcel *next;
} parcel;

typedef struct {
    parcel *first, *last;
    size_t bytes;
} queue;

typedef struct {
    uint64_t from, number;
    mote_buffer bytes;
} half_letter;

struct mote_mail {
    mote_bus bus;
    uint64_t node, bytes_sent;
    mote_mail_reader *read;
    void *context;
    natsSubscription *subscriptions[2];
    atomic_int listening;
    uv_thread_t thread;
    uv_async_t wake;
    uv_mutex_t lock;
    uv_cond_t has_work;
    queue in, out;
    bool running, closing;
    half_letter halves[MOST_SENDERS];
    uint32_t next_half;
};

/* Takes the bytes, and drops them when too much waits. */
static void enqueue(mote_mail *mail, queue *line, uint64_t node, mote_buffer *bytes) {
    parcel *item = bytes->failed ? NULL : malloc(sizeof *item);
    uv_mutex_lock(&mail->lock);
    if (item && line->bytes < MOST_WAITING_BYTES) {
        *item = (parcel){node, *bytes, NULL};
        *(line->first ? &line->last->next : &line->first) = item;
        line->last = item;
        line->bytes += bytes->size + sizeof *item;
    } else {
        free(item);
        mote_buffer_free(bytes);
    }
    if (line == &mail->out)
        uv_cond_signal(&mail->has_work);
    else
        uv_async_send(&mail->wake);
    uv_mutex_unlock(&mail->lock);
    *bytes = (mote_buffer){0};
}

static parcel *take_all(queue *line) {
    parcel *first = line->first;
    *line = (queue){0};
    return first;
}

static parcel *discard(parcel *item) {
    parcel *next = item->next;
    mote_buffer_free(&item->bytes);
    free(item);
    return next;
}

static void publish(mote_mail *mail, const parcel *letter, uint64_t number, mote_buffer *piece) {
    char subject[64];
    snprintf(subject, sizeof subject, SUBJECT, letter->node);
    for (uint32_t at = 0, size = letter->bytes.size; at < size && mail->bus.connected; at += MOTE_BUS_PIECE) {
        mote_buffer_clear(piece);
        mote_put_u64(piece, mail->node);
        mote_put_varint(piece, number);
        mote_put_varint(piece, size);
        mote_put_varint(piece, at);
        mote_put_bytes(piece, letter->bytes.data + at, size - at < MOTE_BUS_PIECE ? size - at : MOTE_BUS_PIECE);
        if (piece->failed || natsConnection_Publish(mail->bus.connection, subject, piece->data, (int)piece->size))
            return;
    }
}

static void send_letters(void *data) {
    mote_mail *mail = data;
    mote_buffer piece = {0};
    uint64_t number = 0;
    for (bool closing = false; !closing;) {
        uv_mutex_lock(&mail->lock);
        while (!mail->out.first && !mail->closing)
            uv_cond_wait(&mail->has_work, &mail->lock);
        closing = mail->closing;
        parcel *letter = take_all(&mail->out);
        uv_mutex_unlock(&mail->lock);
        for (; letter; letter = discard(letter))
            publish(mail, letter, ++number, &piece);
    }
    mote_buffer_free(&piece);
}

static void receive(natsConnection *connection, natsSubscription *subscription, natsMsg *message, void *data) {
    (void)connection, (void)subscription;
    mote_mail *mail = data;
    mote_buffer bytes = {0};
    mote_put_bytes(&bytes, natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message));
    natsMsg_Destroy(message);
    enqueue(mail, &mail->in, 0, &bytes);
}

static half_letter *half_from(mote_mail *mail, uint64_t from) {
    for (uint32_t i = 0; i < MOST_SENDERS; i++)
        if (mail->halves[i].from == from)
            return &mail->halves[i];
    return &mail->halves[mail->next_half++ % MOST_SENDERS];
}

static void read_piece(mote_mail *mail, mote_reader in) {
    uint64_t from = mote_get_u64(&in), number = mote_get_varint(&in), size = mote_get_varint(&in);
    uint64_t offset = mote_get_varint(&in);
    if (in.failed || !from)
        return;
    if (size == mote_remaining(&in)) {
        mail->read(mail->context, from, in);
        return;
    }
    half_letter *half = half_from(mail, from);
    if (offset == 0) {
        mote_buffer_free(&half->bytes);
        *half = (half_letter){.from = from, .number = number};
    }
    if (half->from != from || half->number != number || half->bytes.size != offset)
        return;
    mote_put_bytes(&half->bytes, in.at, mote_remaining(&in));
    if (half->bytes.size != size || half->bytes.failed)
        return;
    mail->read(mail->context, from, mote_read(half->bytes.data, size));
    mote_buffer_free(&half->bytes);
    *half = (half_letter){0};
}

static void read_letters(uv_async_t *wake) {
    mote_mail *mail = wake->data;
    uv_mutex_lock(&mail->lock);
    parcel *item = take_all(&mail->in);
    uv_mutex_unlock(&mail->lock);
    for (; item; item = discard(item)) {
        mote_reader in = mote_read(item->bytes.data, item->bytes.size);
        if (item->node)
            mail->read(mail->context, mail->node, in);
        else
            read_piece(mail, in);
    }
}

void mote_mail_send(mote_mail *mail, uint64_t to, mote_buffer *letter) {
    mail->bytes_sent += to == mail->node ? 0 : letter->size;
    enqueue(mail, to == mail->node ? &mail->in : &mail->out, to, letter);
}

static void stop_listening(void *mail) {
    ((mote_mail *)mail)->listening--;
}

static bool subscribe(mote_mail *mail, int index, uint64_t to) {
    char subject[64];
    snprintf(subject, sizeof subject, SUBJECT, to);
    natsSubscription **subscription = &mail->subscriptions[index];
    if (natsConnection_Subscribe(subscription, mail->bus.connection, subject, receive, mail) != NATS_OK ||
        natsSubscription_SetOnCompleteCB(*subscription, stop_listening, mail) != NATS_OK)
        return false;
    mail->listening++;
    return natsSubscription_SetPendingLimits(*subscription, -1, (int)MOST_WAITING_BYTES) == NATS_OK;
}

mote_mail *mote_mail_open(uv_loop_t *loop, const mote_bus_options *options, uint64_t node, mote_mail_reader *read,
                          void *context, mote_store_error *error) {
    mote_mail *mail = calloc(1, sizeof *mail);
    snprintf(error->text, sizeof error->text, "out of memory or threads");
    if (!mail || uv_mutex_init(&mail->lock) || uv_cond_init(&mail->has_work) ||
        uv_async_init(loop, &mail->wake, read_letters)) {
        free(mail);
        return NULL;
    }
    mail->wake.data = mail;
    mail->node = node;
    mail->read = read;
    mail->context = context;
    mail->running = mote_bus_connect(&mail->bus, options, error) && subscribe(mail, 0, node) &&
                    subscribe(mail, 1, MOTE_EVERY_NODE) && uv_thread_create(&mail->thread, send_letters, mail) == 0;
    if (mail->running)
        return mail;
    mote_mail_close(mail);
    return NULL;
}

static void free_mail(uv_handle_t *wake) {
    mote_mail *mail = wake->data;
    for (parcel *item = take_all(&mail->in); item;)
        item = discard(item);
    for (uint32_t i = 0; i < MOST_SENDERS; i++)
        mote_buffer_free(&mail->halves[i].bytes);
    uv_cond_destroy(&mail->has_work);
    uv_mutex_destroy(&mail->lock);
    free(mail);
}

void mote_mail_close(mote_mail *mail) {
    uv_mutex_lock(&mail->lock);
    mail->closing = true;
    uv_cond_signal(&mail->has_work);
    uv_mutex_unlock(&mail->lock);
    if (mail->running)
        uv_thread_join(&mail->thread);
    mote_bus_close(&mail->bus);
    while (mail->listening)
        uv_sleep(1);
    natsSubscription_Destroy(mail->subscriptions[0]);
    natsSubscription_Destroy(mail->subscriptions[1]);
    uv_close((uv_handle_t *)&mail->wake, free_mail);
}

bool mote_mail_is_connected(const mote_mail *mail) {
    return mail->bus.connected;
}

uint64_t mote_mail_bytes_sent(const mote_mail *mail) {
    return mail->bytes_sent;
}
