/* mote record: follows a scene's seed stream, and writes each line as soon as it is known. */
#include "cli/options.h"
#include "engine/schema/fields.h"
#include "native/client/client.h"
#include "protocol/recording/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define POLL_MILLISECONDS 10
#define SYNC_SECONDS 5
#define FIRST_SCENE_SECONDS 60
#define ASSET_TRIES 3

typedef struct {
    const char *path;
    bool replaces;
    int file; /* opened at the first line, so that a failed start leaves nothing behind */
    mote_client *client;
    mote_recorder *recorder;
    mote_buffer lines;
    mote_map tries; /* by hash, in each entry's `kind` */
    uint32_t awaited_assets, assets, lost_assets;
    uint64_t bytes;
    bool is_down;
    double synced_at;
    mote_error error;
} session;

static volatile sig_atomic_t interrupts;

static void on_interrupt(int number) {
    (void)number;
    interrupts = interrupts + 1;
}

static void want_asset(void *data, const char *hash) {
    session *s = data;
    if (mote_map_insert(&s->tries, hash, (mote_variant){0}) && mote_client_download(s->client, hash))
        s->awaited_assets++;
    else
        s->lost_assets++;
}

static bool cannot_write(session *s) {
    return mote_fail(&s->error, MOTE_CONFLICT, NULL, "cannot write %s: %s%s", s->path, strerror(errno),
                     errno == EEXIST ? "; --force replaces it" : "");
}

static bool flush(session *s) {
    if (s->lines.size && s->file < 0 &&
        (s->file = open(s->path, O_WRONLY | O_CREAT | (s->replaces ? O_TRUNC : O_EXCL), 0666)) < 0)
        return cannot_write(s);
    for (size_t done = 0; done < s->lines.size;) {
        ssize_t size = write(s->file, s->lines.data + done, s->lines.size - done);
        if (size < 0 && errno != EINTR) {
            s->lines.failed = true;
            return cannot_write(s);
        }
        done += size < 0 ? 0 : (size_t)size;
    }
    s->bytes += s->lines.size;
    s->lines.size = 0;
    if (s->file >= 0 && mote_os_seconds() > s->synced_at + SYNC_SECONDS) {
        mote_os_sync_file(s->file);
        s->synced_at = mote_os_seconds();
    }
    return true;
}

static void retry_asset(session *s, const mote_client_message *message) {
    if (++mote_map_find(&s->tries, message->hash)->item.kind < ASSET_TRIES &&
        mote_client_download(s->client, message->hash))
        return;
    fprintf(stderr, "mote record: asset %s is left out: %s\n", message->hash, message->bytes);
    s->awaited_assets--;
    s->lost_assets++;
}

static bool take(session *s, const mote_client_message *message, bool is_stopping) {
    switch (message->kind) {
    case MOTE_CLIENT_BINARY:
        s->is_down = false;
        return is_stopping || mote_recorder_receive(s->recorder, message->bytes, message->size, &s->lines, &s->error);
    case MOTE_CLIENT_LOST:
        if (!s->is_down)
            fprintf(stderr, "mote record: %s; trying again\n", message->bytes);
        s->is_down = true;
        return true;
    case MOTE_CLIENT_REFUSED:
        return mote_fail(&s->error, MOTE_NOT_FOUND, NULL, "%s", message->bytes);
    case MOTE_CLIENT_ASSET:
        s->awaited_assets--;
        s->assets++;
        return mote_recorder_add_asset(message->hash, message->bytes, message->size, &s->lines) ||
               mote_fail_memory(&s->error);
    case MOTE_CLIENT_NO_ASSET:
        retry_asset(s, message);
        return true;
    default:
        return true;
    }
}

/* The seconds count from the first scene. After them, or an interrupt, it waits only for assets. */
static bool follow(session *s, double seconds) {
    double end = mote_os_seconds() + FIRST_SCENE_SECONDS;
    for (bool has_begun = false;; mote_os_sleep(POLL_MILLISECONDS)) {
        bool is_stopping = interrupts || mote_os_seconds() >= end || s->bytes > MOTE_LARGEST_RECORDING / 8 * 7;
        if (is_stopping && (!s->awaited_assets || interrupts > 1))
            return has_begun || mote_fail(&s->error, MOTE_NOT_FOUND, NULL, "no scene arrived, so nothing is recorded");
        bool ok = true;
        for (mote_client_message *message; ok && (message = mote_client_take(s->client)); free(message))
            ok = take(s, message, is_stopping);
        if (!ok || !flush(s))
            return false;
        if (!has_begun && (has_begun = mote_recorder_count(s->recorder).epochs > 0)) {
            end = mote_os_seconds() + seconds;
            if (isatty(STDERR_FILENO))
                fprintf(stderr, "Recording to %s. Ctrl-C stops.\n", s->path);
        }
    }
}

/* What was recorded before a failure is kept, and ended properly if the disk allows. */
static bool record(session *s, double seconds) {
    mote_os_on_interrupt(on_interrupt);
    mote_os_survive_failed_writes();
    bool ok = follow(s, seconds);
    mote_recorder_counts counts = mote_recorder_count(s->recorder);
    if (s->file < 0 || s->lines.failed)
        return false;
    s->synced_at = -INFINITY;
    if (!mote_recorder_finish(s->recorder, &s->lines))
        return mote_fail_memory(&s->error);
    if (!flush(s) || !ok)
        return false;
    if (s->bytes > MOTE_LARGEST_RECORDING / 8 * 7)
        return mote_fail(&s->error, MOTE_TOO_LARGE, NULL, "%s is as large as a recording can be, so it ends here",
                         s->path);
    printf("{\"ticks\":%" PRIu64 ",\"epochs\":%" PRIu64 ",\"edits\":%" PRIu64 ",\"assets\":%" PRIu32
           ",\"bytes\":%" PRIu64 "}\n",
           counts.ticks, counts.epochs, counts.edits, s->assets, s->bytes);
    uint32_t missing = s->lost_assets + s->awaited_assets;
    return !missing ||
           mote_fail(&s->error, MOTE_NOT_FOUND, NULL, "%s lacks %" PRIu32 " of its assets", s->path, missing);
}

int mote_record_command(int argc, char **argv) {
    const char *url = NULL, *token = NULL, *authorities = NULL;
    double seconds = INFINITY;
    session s = {.file = -1, .error.detail = "out of memory"};
    const mote_option options[] = {
        {"URL", NULL, "The scene's link: http://HOST:PORT/s/SCENE.", .text = &url, .required = true},
        {"--out", "FILE", "The recording to write.", .text = &s.path, .endings = "mote jsonl ndjson", .required = true},
        {"--seconds", "S", "How long to record. Default: until Ctrl-C.", .number = &seconds, .max = 1e9},
        {"--force", NULL, "Replaces FILE if it exists.", .flag = &s.replaces},
        {"--token", "T", "The token to send. Default: the link's, or $MOTE_TOKEN.", .text = &token},
        {"--ca", "FILE", "PEM certificates to trust for https.", .text = &authorities},
    };
    int status;
    if (!mote_parse_options(argc, argv, "Records a live scene, to simulate, view, render or serve later.", options,
                            MOTE_COUNT_OF(options), &status))
        return status;
    mote_address address;
    bool ok = mote_address_parse(url, &address, &s.error) && mote_address_set_token(&address, token, &s.error);
    address.mode = MOTE_MODE_SEED;
    ok = ok && (s.client = mote_client_open(&address, authorities, false, &s.error)) &&
         (s.recorder = mote_recorder_create(want_asset, &s)) && record(&s, seconds);
    if (s.file >= 0 && close(s.file) != 0 && ok)
        ok = cannot_write(&s);
    if (!ok)
        fprintf(stderr, "mote record: %s\n", s.error.detail);
    mote_client_close(s.client);
    mote_recorder_destroy(s.recorder);
    mote_buffer_free(&s.lines);
    mote_release(s.tries.entries);
    return ok ? MOTE_EXIT_OK : MOTE_EXIT_FAILED;
}
