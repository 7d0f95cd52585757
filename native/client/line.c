#include "native/client/line.h"

#include "native/client/errand.h"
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
/* An owner that has left this much untaken has stopped, and does better to start afresh. */
#define MOST_WAITING (256U << 20)

struct mote_line {
    mote_errand errand;
    /* Under the errand's lock. */
    mote_hub *hub;
    mote_parcels inbox, outbox, wanted;
    uint64_t bytes;

    /* The thread's own. */
    mote_address address;
    char *authorities_file;
    bool patient, gave_up;
    mote_connection *stream, *download;
    mote_parcel *downloading;
    uint32_t connections;
    uint64_t earlier_bytes;
    double wait, tried_at, retry_at;
};

mote_parcel *mote_parcel_create(mote_parcel_kind kind, const void *bytes, size_t size) {
    mote_parcel *parcel = malloc(sizeof *parcel + size + 1);
    if (!parcel)
        return NULL;
    *parcel = (mote_parcel){.kind = kind, .time = mote_os_seconds(), .size = size};
    mote_copy(parcel->bytes, bytes, size);
    parcel->bytes[size] = 0;
    return parcel;
}

void mote_parcels_add(mote_parcels *parcels, mote_parcel *parcel) {
    parcel->next = NULL;
    *(parcels->first ? &parcels->last->next : &parcels->first) = parcel;
    parcels->last = parcel;
    parcels->bytes += sizeof *parcel + parcel->size;
}

mote_parcel *mote_parcels_take(mote_parcels *parcels) {
    mote_parcel *parcel = parcels->first;
    if (parcel) {
        parcels->first = parcel->next;
        parcels->bytes -= sizeof *parcel + parcel->size;
    }
    return parcel;
}

void mote_parcels_clear(mote_parcels *parcels) {
    while (parcels->first)
        free(mote_parcels_take(parcels));
}

static mote_parcel *take_from(mote_line *line, mote_parcels *parcels) {
    pthread_mutex_lock(&line->errand.lock);
    mote_parcel *parcel = mote_parcels_take(parcels);
    pthread_mutex_unlock(&line->errand.lock);
    return parcel;
}

/* False when it is lost for lack of memory, or the owner has left too much waiting. */
static bool deliver(mote_line *line, mote_parcel_kind kind, const void *bytes, size_t size) {
    mote_parcel *parcel = mote_parcel_create(kind, bytes, size);
    if (!parcel)
        return false;
    parcel->connection = line->connections;
    if (kind >= MOTE_PARCEL_ASSET)
        memcpy(parcel->hash, line->downloading->bytes, line->downloading->size);
    pthread_mutex_lock(&line->errand.lock);
    bool has_room = line->inbox.bytes < MOST_WAITING;
    mote_parcels_add(&line->inbox, parcel);
    if (line->stream)
        line->bytes = line->earlier_bytes + mote_connection_read_state(line->stream)->bytes;
    pthread_mutex_unlock(&line->errand.lock);
    return has_room;
}

static void on_stream(void *data, mote_heard what, const uint8_t *bytes, size_t size) {
    static const mote_parcel_kind kinds[] = {MOTE_PARCEL_OPENED, MOTE_PARCEL_BINARY, MOTE_PARCEL_TEXT};
    mote_line *line = data;
    if (what == MOTE_HEARD_ASSET)
        return;
    line->connections += what == MOTE_HEARD_OPEN;
    if (!deliver(line, kinds[what], bytes, size))
        mote_connection_drop(line->stream, "the stream was not being read");
}

static void end_download(mote_line *line, mote_parcel_kind kind, const void *bytes, size_t size) {
    deliver(line, kind, bytes, size);
    free(line->downloading);
    line->downloading = NULL;
}

static void on_download(void *data, mote_heard what, const uint8_t *bytes, size_t size) {
    mote_line *line = data;
    if (what == MOTE_HEARD_ASSET && line->downloading &&
        mote_has_hash(bytes, size, (const char *)line->downloading->bytes))
        end_download(line, MOTE_PARCEL_ASSET, bytes, size);
}

static void tend_download(mote_line *line) {
    const char *failure = line->download ? mote_connection_read_state(line->download)->failure : "out of memory";
    if (line->downloading && !failure[0])
        return;
    if (line->downloading)
        end_download(line, MOTE_PARCEL_NO_ASSET, failure, strlen(failure));
    mote_connection_destroy(line->download);
    line->download = NULL;
    if ((line->downloading = take_from(line, &line->wanted)) && mote_errand_hold_up(&line->errand, true))
        line->download =
            mote_download_asset(line->hub, &line->address, (const char *)line->downloading->bytes, on_download, line);
}

static void lose_stream(mote_line *line) {
    const mote_connection_state *state = mote_connection_read_state(line->stream);
    double now = mote_os_seconds();
    line->gave_up = state->refused || (!line->connections && !line->patient);
    deliver(line, line->gave_up ? MOTE_PARCEL_REFUSED : MOTE_PARCEL_LOST, state->failure, strlen(state->failure));
    line->earlier_bytes += state->bytes;
    mote_connection_destroy(line->stream);
    line->stream = NULL;
    line->wait = now - line->tried_at > STEADY ? FIRST_RETRY : fmin(fmax(2 * line->wait, FIRST_RETRY), LONGEST_RETRY);
    /* The clock's last digits spread out a crowd that a restart cut off together. */
    line->retry_at = now + line->wait * (0.5 + fmod(now * 1e5, 1) / 2);
}

static bool is_backed_up(mote_line *line) {
    pthread_mutex_lock(&line->errand.lock);
    bool is_full = line->inbox.bytes >= MOST_WAITING;
    pthread_mutex_unlock(&line->errand.lock);
    return is_full;
}

static void tend_stream(mote_line *line) {
    if (!line->stream && !line->gave_up && mote_os_seconds() >= line->retry_at && !is_backed_up(line) &&
        mote_errand_hold_up(&line->errand, true)) {
        line->tried_at = mote_os_seconds();
        line->stream = mote_open_connection(line->hub, &line->address, on_stream, line);
    }
    if (line->stream && mote_connection_read_state(line->stream)->failure[0])
        lose_stream(line);
    for (mote_parcel *parcel; (parcel = take_from(line, &line->outbox)); free(parcel))
        if (line->stream && parcel->connection == line->connections)
            mote_connection_send(line->stream, parcel->bytes, parcel->size, parcel->kind == MOTE_PARCEL_TEXT);
}

static void run(mote_errand *errand) {
    mote_line *line = (mote_line *)errand;
    mote_error error;
    mote_hub *hub = mote_hub_create(NULL, line->authorities_file, &error);
    pthread_mutex_lock(&errand->lock);
    line->hub = hub;
    pthread_mutex_unlock(&errand->lock);
    if (!hub)
        deliver(line, MOTE_PARCEL_REFUSED, error.detail, strlen(error.detail));
    while (hub) {
        tend_stream(line);
        tend_download(line);
        if (!mote_errand_hold_up(errand, false))
            return;
        double until_retry = line->retry_at - mote_os_seconds();
        mote_hub_serve(hub, until_retry > 0 ? until_retry : 1);
    }
}

static void release(mote_errand *errand) {
    mote_line *line = (mote_line *)errand;
    mote_connection_destroy(line->stream);
    mote_connection_destroy(line->download);
    if (line->hub)
        mote_hub_destroy(line->hub);
    mote_parcels_clear(&line->inbox);
    mote_parcels_clear(&line->outbox);
    mote_parcels_clear(&line->wanted);
    free(line->downloading);
    free(line->authorities_file);
    free(line);
}

static void wake(mote_errand *errand) {
    mote_line *line = (mote_line *)errand;
    if (line->hub)
        mote_hub_wake(line->hub);
}

mote_line *mote_line_open(const mote_address *address, const char *authorities_file, bool patient, mote_error *error) {
    if (authorities_file && access(authorities_file, R_OK) != 0) {
        mote_fail(error, MOTE_NOT_FOUND, NULL, "%s: %s", authorities_file, strerror(errno));
        return NULL;
    }
    mote_line *line = calloc(1, sizeof *line);
    if (line && (!authorities_file || (line->authorities_file = strdup(authorities_file)))) {
        line->address = *address;
        line->patient = patient;
        if (mote_errand_start(&line->errand, run, release))
            return line;
    } else {
        free(line);
    }
    mote_fail_memory(error);
    return NULL;
}

void mote_line_close(mote_line *line) {
    if (line)
        mote_errand_end(&line->errand, wake);
}

mote_parcel *mote_line_take(mote_line *line) {
    return take_from(line, &line->inbox);
}

static bool hand_over(mote_line *line, mote_parcels *parcels, mote_parcel *parcel) {
    pthread_mutex_lock(&line->errand.lock);
    bool is_taken = parcel && parcels->bytes < MOST_WAITING;
    if (is_taken)
        mote_parcels_add(parcels, parcel);
    else
        free(parcel);
    wake(&line->errand);
    pthread_mutex_unlock(&line->errand.lock);
    return is_taken;
}

bool mote_line_send(mote_line *line, uint32_t connection, const void *bytes, size_t size, bool is_text) {
    mote_parcel *parcel = mote_parcel_create(is_text ? MOTE_PARCEL_TEXT : MOTE_PARCEL_BINARY, bytes, size);
    if (parcel)
        parcel->connection = connection;
    return hand_over(line, &line->outbox, parcel);
}

bool mote_line_download(mote_line *line, const char *hash) {
    return mote_is_hash(hash) &&
           hand_over(line, &line->wanted, mote_parcel_create(MOTE_PARCEL_ASSET, hash, MOTE_HASH_SIZE - 1));
}

uint64_t mote_line_bytes(mote_line *line) {
    pthread_mutex_lock(&line->errand.lock);
    uint64_t bytes = line->bytes;
    pthread_mutex_unlock(&line->errand.lock);
    return bytes;
}
