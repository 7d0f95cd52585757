/* A source with no server: a scene or a recording on its own clock. A thread loads it, and the caller's plays it. */
#include "native/library/feed.h"

#include "native/client/worker.h"
#include "native/library/local_player.h"
#include "protocol/document/notice.h"
#include "protocol/wire/roster.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Time beyond this, in seconds, is skipped instead of simulated: nobody else is watching. */
#define LONGEST_GAP 0.5

typedef struct {
    mote_worker worker;
    char *name;
    mote_client_message *bytes;
    atomic_bool loaded; /* the thread has finished with the next three */
    mote_playable playable;
    mote_playback *playback;
    mote_error error;

    cJSON *requests;          /* a list of [id, method, path, body] for the next update */
    double tick, time, speed; /* the clock */
    mote_player_move move;    /* for the next frame of moves, if it has a name */
    mote_roster roster;
    bool seeking, tells_notifications, tells_finishes;
} local;

static void load(mote_worker *worker) {
    local *l = (local *)worker;
    mote_os_enter_c_locale();
    mote_context context = mote_local_context(&l->playable);
    bool is_read =
        l->bytes ? mote_playable_read((const char *)l->bytes->bytes, l->bytes->size, &context, &l->playable, &l->error)
                 : mote_playable_load(l->name, &context, &l->playable, &l->error);
    if (is_read && !(l->playback = mote_playback_create(l->playable.compiled.data, l->playable.compiled.size)))
        mote_fail(&l->error, MOTE_MALFORMED, NULL, "it is damaged, or there is no memory to play it");
    mote_buffer_free(&l->playable.compiled);
    free(l->bytes);
    mote_worker_set_blocked(worker, false);
    atomic_store(&l->loaded, true);
}

static void release(mote_worker *worker) {
    local *l = (local *)worker;
    if (!atomic_load(&l->loaded))
        free(l->bytes);
    mote_playback_destroy(l->playback);
    mote_playable_free(&l->playable);
    mote_roster_free(&l->roster);
    cJSON_Delete(l->requests);
    free(l->name);
    free(l);
}

static void fail(mote_source *source, const mote_error *error) {
    char complaint[MOTE_COMPLAINT_SIZE];
    mote_complain(((local *)source->state)->name, error, complaint);
    mote_source_fail(source, complaint);
}

static void answer_requests(mote_source *source) {
    local *l = source->state;
    for (cJSON *request; (request = cJSON_DetachItemFromArray(l->requests, 0)); cJSON_Delete(request)) {
        const cJSON *id = request->child, *method = id->next, *path = method->next;
        mote_error error = {.detail = "the source has failed"};
        mote_local_answer answer = {0};
        if (source->status.state != MOTE_SOURCE_FAILED &&
            (mote_is_player_request(method->valuestring, path->valuestring)
                 ? mote_answer_player_locally(&l->playable, mote_playback_world(l->playback), method->valuestring,
                                              path->next, &answer, &error)
                 : mote_answer_locally(&l->playable, l->playback, method->valuestring, path->valuestring, path->next,
                                       (uint64_t)id->valuedouble, &answer, &error)))
            mote_source_tell(source, "answer", (uint64_t)id->valuedouble, answer.status, answer.body);
        else
            mote_source_refuse(source, (uint64_t)id->valuedouble, &error);
        if (error.status == MOTE_NO_MEMORY)
            fail(source, &error);
        cJSON_Delete(answer.body);
    }
}

static void tell_notices(mote_source *source) {
    local *l = source->state;
    uint32_t count;
    const mote_notification *notices = mote_world_notifications(mote_playback_world(l->playback), &count);
    for (uint32_t i = 0; i < count; i++) {
        bool is_rule = notices[i].kind != MOTE_EFFECT_FINISHED;
        if (!(is_rule ? l->tells_notifications : l->tells_finishes))
            continue;
        char text[MOTE_NOTICE_SIZE];
        size_t size = mote_print_notice(&notices[i], mote_world_tick(mote_playback_world(l->playback)), text);
        cJSON *json = mote_json_parse(text, size, &l->error);
        const char *name = cJSON_GetStringValue(cJSON_GetObjectItem(json, "event"));
        if (name)
            mote_source_tell(source, name, 0, 0, json);
        else
            mote_source_fail(source, "out of memory");
        cJSON_Delete(json);
    }
}

static bool make_move(local *l) {
    if (!l->move.name[0] || mote_playback_tick(l->playback) % MOTE_MOVE_TICKS)
        return true;
    bool done = mote_move_locally(mote_playback_world(l->playback), &l->move);
    l->move = (mote_player_move){0};
    return done;
}

static bool work_toward(mote_source *source, uint64_t tick, double until) {
    local *l = source->state;
    while (mote_playback_tick(l->playback) != tick) {
        if (!make_move(l) || !mote_playback_advance(l->playback, tick, 1))
            return false;
        if (!l->seeking)
            tell_notices(source);
        if (mote_os_seconds() >= until)
            break;
    }
    return true;
}

static void copy_stats(mote_source *source) {
    local *l = source->state;
    mote_source_status *status = &source->status;
    const mote_compiled *compiled = mote_playback_compiled(l->playback);
    mote_hash_checks hashes = mote_playback_hash_checks(l->playback);
    status->mode = compiled->is_recording ? "recording" : "local";
    status->tick = mote_playback_tick(l->playback);
    status->length = mote_compiled_length(compiled);
    status->state = compiled->is_recording && status->tick == status->length ? MOTE_SOURCE_ENDED : MOTE_SOURCE_PLAYING;
    status->particles = mote_world_read_stats(mote_playback_world(l->playback)).particles;
    status->speed = l->speed;
    status->hash_checks = hashes.checks;
    status->hash_mismatches = hashes.mismatches;
    status->checked_tick = hashes.tick;
    status->checked_hash = hashes.hash;
    status->warning = l->playable.warning[0] ? l->playable.warning : NULL;
}

static const mote_picture *play(mote_source *source, double until, double *shown) {
    local *l = source->state;
    const mote_compiled *compiled = mote_playback_compiled(l->playback);
    double now = mote_os_seconds();
    if (!l->seeking && source->status.state != MOTE_SOURCE_OPENING)
        l->tick += fmin(now - l->time, LONGEST_GAP) * MOTE_TICK_RATE * l->speed;
    l->time = now;
    if (compiled->is_recording)
        l->tick = fmin(l->tick, (double)mote_compiled_length(compiled));
    uint64_t due = (uint64_t)l->tick;
    if (!work_toward(source, due, until)) {
        fail(source, &(mote_error){.detail = "it is damaged, or there is no memory to play it"});
        return NULL;
    }
    copy_stats(source);
    source->status.catching_up = source->status.tick != due;
    l->seeking &= source->status.catching_up;
    if (l->seeking)
        return NULL;
    /* A scene too heavy for this machine slows down. */
    if (source->status.catching_up)
        l->tick = (double)source->status.tick;
    *shown = l->tick;
    answer_requests(source);
    if (source->status.state == MOTE_SOURCE_FAILED)
        return NULL;
    return mote_playback_draw(l->playback, source->limits_detail ? &source->detail : NULL);
}

static const mote_picture *update(mote_source *source, double until, double *shown) {
    local *l = source->state;
    if (!atomic_load(&l->loaded))
        return NULL;
    if (!l->playback)
        fail(source, &l->error);
    const mote_picture *picture = l->playback ? play(source, until, shown) : NULL;
    if (source->status.state == MOTE_SOURCE_FAILED)
        answer_requests(source);
    return picture;
}

static bool request(mote_source *source, uint64_t id, const char *method, const char *path, const cJSON *body) {
    local *l = source->state;
    cJSON *entry = cJSON_CreateArray();
    if (entry && cJSON_AddItemToArray(entry, cJSON_CreateNumber((double)id)) &&
        cJSON_AddItemToArray(entry, cJSON_CreateString(method)) &&
        cJSON_AddItemToArray(entry, cJSON_CreateString(path)) &&
        (!body || cJSON_AddItemToArray(entry, cJSON_Duplicate(body, true))))
        return cJSON_AddItemToArray(l->requests, entry);
    cJSON_Delete(entry);
    return false;
}

static const void *get_asset(mote_source *source, const char *hash, size_t *size) {
    local *l = source->state;
    uint32_t found = 0;
    const void *bytes = atomic_load(&l->loaded) && l->playback
                            ? mote_compiled_asset(mote_playback_compiled(l->playback), hash, &found)
                            : NULL;
    *size = bytes ? found : 0;
    return bytes;
}

static bool seek(mote_source *source, uint64_t tick) {
    local *l = source->state;
    l->tick = fmin((double)tick, 0x1p40);
    l->seeking = true;
    mote_own_player_lose(source);
    return true;
}

static bool set_speed(mote_source *source, double speed) {
    ((local *)source->state)->speed = speed;
    return true;
}

static void keep_move(mote_source *source, const mote_player_move *move, double time) {
    (void)time;
    local *l = source->state;
    bool jumps = l->move.jumps || move->jumps;
    l->move = *move;
    l->move.jumps = jumps;
}

static const mote_player_info *list_players(mote_source *source, uint32_t *count) {
    local *l = source->state;
    if (atomic_load(&l->loaded) && l->playback)
        mote_roster_copy(&l->roster, mote_playback_world(l->playback));
    *count = l->roster.count;
    return l->roster.players;
}

static void close_local(mote_source *source) {
    mote_worker_end(source->state, NULL);
}

void mote_open_local(mote_source *source, const char *name, const void *bytes, size_t size,
                     const mote_source_options *options) {
    static const mote_feed feed = {update, request, get_asset, seek, set_speed, close_local, keep_move, list_players};
    local *l = calloc(1, sizeof *l);
    if (l && (l->name = strdup(name)) && (l->requests = cJSON_CreateArray()) &&
        (!bytes || (l->bytes = mote_client_message_create(MOTE_CLIENT_BINARY, bytes, size)))) {
        l->speed = options->paused ? 0 : 1;
        l->tells_notifications = options->events && strcasestr(options->events, "notifications");
        l->tells_finishes = l->tells_notifications || (options->events && strcasestr(options->events, "edits"));
        source->feed = mote_worker_start(&l->worker, load, release) ? &feed : NULL;
        source->state = source->feed ? l : NULL;
    } else if (l) {
        release(&l->worker);
    }
    if (!source->feed)
        mote_source_fail(source, "out of memory");
}
