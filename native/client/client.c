#include "native/client/client.h"

#include "native/client/worker.h"
#include "protocol/recording/encodings.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FIRST_RETRY 0.25
#define LONGEST_RETRY 5
/* A connection that lasted this long, in seconds, makes the next retry a first one again. */
#define STEADY 10
/* With this many bytes queued, the owner has stopped reading, so the stream is dropped and joined again later. */
#define MOST_WAITING (256U << 20)

struct mote_client {
    mote_worker worker;
    /* Under the worker's lock. */
    mote_hub *hub;
    mote_queue inbox, outbox, wanted;
    uint64_t bytes;

    /* The thread's own. */
    mote_address address;
    char *authorities_file;
    bool retry_first, gave_up;
    mote_connection *stream, *download;
    mote_client_message *downloading;
    uint32_t connections;
    uint64_t earlier_bytes;
    double wait, tried_at, retry_at;
};

mote_client_message *mote_client_message_create(mote_client_message_kind kind, const void *bytes, size_t size) {
    mote_client_message *message = malloc(sizeof *message + size + 1);
    if (!message)
        return NULL;
    *message = (mote_client_message){.kind = kind, .time = mote_os_seconds(), .size = size};
    mote_copy(message->bytes, bytes, size);
    message->bytes[size] = 0;
    return message;
}

void mote_queue_add(mote_queue *queue, mote_client_message *message) {
    message->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = message;
    queue->last = message;
    queue->bytes += sizeof *message + message->size;
}

mote_client_message *mote_queue_take(mote_queue *queue) {
    mote_client_message *message = queue->first;
    if (message) {
        queue->first = message->next;
        queue->bytes -= sizeof *message + message->size;
    }
    return message;
}

void mote_queue_clear(mote_queue *queue) {
    while (queue->first)
        free(mote_queue_take(queue));
}

static mote_client_message *take_from(mote_client *client, mote_queue *queue) {
    pthread_mutex_lock(&client->worker.lock);
    mote_client_message *message = mote_queue_take(queue);
    pthread_mutex_unlock(&client->worker.lock);
    return message;
}

/* False when it is lost for lack of memory, or the owner has left too much waiting. */
static bool deliver(mote_client *client, mote_client_message_kind kind, const void *bytes, size_t size) {
    mote_client_message *message = mote_client_message_create(kind, bytes, size);
    if (!message)
        return false;
    message->connection = client->connections;
    if (kind >= MOTE_CLIENT_ASSET)
        memcpy(message->hash, client->downloading->bytes, client->downloading->size);
    pthread_mutex_lock(&client->worker.lock);
    bool has_room = client->inbox.bytes < MOST_WAITING;
    mote_queue_add(&client->inbox, message);
    if (client->stream)
        client->bytes = client->earlier_bytes + mote_connection_read_state(client->stream)->bytes;
    pthread_mutex_unlock(&client->worker.lock);
    return has_room;
}

static void on_stream(void *data, mote_received what, const uint8_t *bytes, size_t size) {
    static const mote_client_message_kind kinds[] = {MOTE_CLIENT_OPENED, MOTE_CLIENT_BINARY, MOTE_CLIENT_TEXT};
    mote_client *client = data;
    if (what == MOTE_RECEIVED_ASSET)
        return;
    client->connections += what == MOTE_RECEIVED_OPEN;
    if (!deliver(client, kinds[what], bytes, size))
        mote_connection_drop(client->stream, "the stream was not being read");
}

static void end_download(mote_client *client, mote_client_message_kind kind, const void *bytes, size_t size) {
    deliver(client, kind, bytes, size);
    free(client->downloading);
    client->downloading = NULL;
}

static void on_download(void *data, mote_received what, const uint8_t *bytes, size_t size) {
    mote_client *client = data;
    if (what == MOTE_RECEIVED_ASSET && client->downloading &&
        mote_has_hash(bytes, size, (const char *)client->downloading->bytes))
        end_download(client, MOTE_CLIENT_ASSET, bytes, size);
}

static void maintain_download(mote_client *client) {
    const char *failure = client->download ? mote_connection_read_state(client->download)->failure : "out of memory";
    if (client->downloading && !failure[0])
        return;
    if (client->downloading)
        end_download(client, MOTE_CLIENT_NO_ASSET, failure, strlen(failure));
    mote_connection_destroy(client->download);
    client->download = NULL;
    if ((client->downloading = take_from(client, &client->wanted)) && mote_worker_set_blocked(&client->worker, true))
        client->download = mote_download_asset(client->hub, &client->address, (const char *)client->downloading->bytes,
                                               on_download, client);
}

static void lose_stream(mote_client *client) {
    const mote_connection_state *state = mote_connection_read_state(client->stream);
    double now = mote_os_seconds();
    client->gave_up = state->refused || (!client->connections && !client->retry_first);
    deliver(client, client->gave_up ? MOTE_CLIENT_REFUSED : MOTE_CLIENT_LOST, state->failure, strlen(state->failure));
    client->earlier_bytes += state->bytes;
    mote_connection_destroy(client->stream);
    client->stream = NULL;
    client->wait =
        now - client->tried_at > STEADY ? FIRST_RETRY : fmin(fmax(2 * client->wait, FIRST_RETRY), LONGEST_RETRY);
    /* Jitter from the clock's last digits keeps clients that a restart cut off from all returning at once. */
    client->retry_at = now + client->wait * (0.5 + fmod(now * 1e5, 1) / 2);
}

static bool is_backed_up(mote_client *client) {
    pthread_mutex_lock(&client->worker.lock);
    bool is_full = client->inbox.bytes >= MOST_WAITING;
    pthread_mutex_unlock(&client->worker.lock);
    return is_full;
}

static void maintain_stream(mote_client *client) {
    if (!client->stream && !client->gave_up && mote_os_seconds() >= client->retry_at && !is_backed_up(client) &&
        mote_worker_set_blocked(&client->worker, true)) {
        client->tried_at = mote_os_seconds();
        client->stream = mote_open_connection(client->hub, &client->address, on_stream, client);
    }
    if (client->stream && mote_connection_read_state(client->stream)->failure[0])
        lose_stream(client);
    for (mote_client_message *message; (message = take_from(client, &client->outbox)); free(message))
        if (client->stream && message->connection == client->connections)
            mote_connection_send(client->stream, message->bytes, message->size, message->kind == MOTE_CLIENT_TEXT);
}

static void run(mote_worker *worker) {
    mote_client *client = (mote_client *)worker;
    mote_error error;
    mote_hub *hub = mote_hub_create(false, client->authorities_file, &error);
    pthread_mutex_lock(&worker->lock);
    client->hub = hub;
    pthread_mutex_unlock(&worker->lock);
    if (!hub)
        deliver(client, MOTE_CLIENT_REFUSED, error.detail, strlen(error.detail));
    while (hub) {
        maintain_stream(client);
        maintain_download(client);
        if (!mote_worker_set_blocked(worker, false))
            return;
        double until_retry = client->retry_at - mote_os_seconds();
        mote_hub_serve(hub, until_retry > 0 ? until_retry : 1);
    }
}

static void release(mote_worker *worker) {
    mote_client *client = (mote_client *)worker;
    mote_connection_destroy(client->stream);
    mote_connection_destroy(client->download);
    if (client->hub)
        mote_hub_destroy(client->hub);
    mote_queue_clear(&client->inbox);
    mote_queue_clear(&client->outbox);
    mote_queue_clear(&client->wanted);
    free(client->downloading);
    free(client->authorities_file);
    free(client);
}

static void wake(mote_worker *worker) {
    mote_client *client = (mote_client *)worker;
    if (client->hub)
        mote_hub_wake(client->hub);
}

mote_client *mote_client_open(const mote_address *address, const char *authorities_file, bool retry_first,
                              mote_error *error) {
    if (authorities_file && access(authorities_file, R_OK) != 0) {
        mote_fail(error, MOTE_NOT_FOUND, NULL, "%s: %s", authorities_file, strerror(errno));
        return NULL;
    }
    mote_client *client = calloc(1, sizeof *client);
    if (client && (!authorities_file || (client->authorities_file = strdup(authorities_file)))) {
        client->address = *address;
        client->retry_first = retry_first;
        if (mote_worker_start(&client->worker, run, release))
            return client;
    } else {
        free(client);
    }
    mote_fail_memory(error);
    return NULL;
}

void mote_client_close(mote_client *client) {
    if (client)
        mote_worker_end(&client->worker, wake);
}

mote_client_message *mote_client_take(mote_client *client) {
    return take_from(client, &client->inbox);
}

static bool hand_over(mote_client *client, mote_queue *queue, mote_client_message *message) {
    pthread_mutex_lock(&client->worker.lock);
    bool is_taken = message && queue->bytes < MOST_WAITING;
    if (is_taken)
        mote_queue_add(queue, message);
    else
        free(message);
    wake(&client->worker);
    pthread_mutex_unlock(&client->worker.lock);
    return is_taken;
}

bool mote_client_send(mote_client *client, uint32_t connection, const void *bytes, size_t size, bool is_text) {
    mote_client_message *message =
        mote_client_message_create(is_text ? MOTE_CLIENT_TEXT : MOTE_CLIENT_BINARY, bytes, size);
    if (message)
        message->connection = connection;
    return hand_over(client, &client->outbox, message);
}

bool mote_client_download(mote_client *client, const char *hash) {
    return mote_is_hash(hash) &&
           hand_over(client, &client->wanted, mote_client_message_create(MOTE_CLIENT_ASSET, hash, MOTE_HASH_SIZE - 1));
}

uint64_t mote_client_bytes(mote_client *client) {
    pthread_mutex_lock(&client->worker.lock);
    uint64_t bytes = client->bytes;
    pthread_mutex_unlock(&client->worker.lock);
    return bytes;
}
