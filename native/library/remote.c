/* A source that follows a server. The client's thread uses the network, and the replica runs on the caller's. */
#include "native/library/feed.h"

#include "protocol/recording/encodings.h"
#include "protocol/replica/replica.h"
#include "protocol/wire/input.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ASSET_RETRY_SECONDS 3
/* Past this many bytes, the assets that have gone unasked for the longest are dropped. */
#define ASSET_ROOM (256U << 20)

typedef struct {
    char hash[MOTE_HASH_SIZE];
    mote_client_message *message;
    double due, used; /* when to download it, never while it is under way; when it was last asked for */
} asset;

typedef struct {
    mote_client *client;
    mote_replica *replica;
    char scene_path[sizeof((mote_address *)0)->stream_path];
    uint32_t connection; /* 0 while there is none */
    bool has_connected;
    double now;
    mote_queue early;    /* requests made before the first connection */
    mote_buffer awaited; /* the ids of unanswered requests, in order */
    asset *assets;
    uint32_t asset_count, asset_capacity;
    size_t asset_bytes;
} remote;

static void give_up_on_answers(mote_source *source) {
    remote *r = source->state;
    for (mote_reader ids = mote_read(r->awaited.data, r->awaited.size); mote_remaining(&ids);)
        mote_source_refuse(source, mote_get_u64(&ids), &(mote_error){.detail = "there is no connection to the server"});
    mote_buffer_clear(&r->awaited);
    mote_queue_clear(&r->early);
}

static void take_loss(mote_source *source, const char *cause, bool is_final);

static void take_text(mote_source *source, const mote_client_message *message) {
    remote *r = source->state;
    mote_error error;
    cJSON *json = mote_json_parse((const char *)message->bytes, message->size, &error);
    const char *event = cJSON_GetStringValue(cJSON_GetObjectItem(json, "event"));
    double status = cJSON_GetNumberValue(cJSON_GetObjectItem(json, "status"));
    mote_reader ids = mote_read(r->awaited.data, r->awaited.size);
    if (event) {
        mote_source_tell(source, event, 0, 0, json);
    } else if (!json) {
        take_loss(source, "the server sent text that is not JSON", true);
    } else if (status >= 100 && status < 600 && mote_remaining(&ids)) {
        mote_source_tell(source, "answer", mote_get_u64(&ids), (int)status, cJSON_GetObjectItem(json, "body"));
        r->awaited.size = (uint32_t)mote_remaining(&ids);
        mote_copy(r->awaited.data, ids.at, r->awaited.size);
    }
    cJSON_Delete(json);
}

static asset *find_asset(remote *r, const char *hash) {
    for (uint32_t i = 0; i < r->asset_count; i++)
        if (strcmp(r->assets[i].hash, hash) == 0)
            return &r->assets[i];
    return NULL;
}

static void make_room_for_assets(remote *r) {
    while (r->asset_bytes > ASSET_ROOM) {
        asset *oldest = NULL;
        for (asset *each = r->assets; each < r->assets + r->asset_count; each++)
            if (each->message && each->used < r->now - ASSET_RETRY_SECONDS && (!oldest || each->used < oldest->used))
                oldest = each;
        if (!oldest)
            return;
        r->asset_bytes -= oldest->message->size;
        free(oldest->message);
        *oldest = r->assets[--r->asset_count];
    }
}

/* Returns whether it keeps the message. */
static bool take_asset(remote *r, mote_client_message *message) {
    asset *wanted = find_asset(r, message->hash);
    if (!wanted || message->kind == MOTE_CLIENT_NO_ASSET) {
        if (wanted)
            wanted->due = r->now + ASSET_RETRY_SECONDS;
        return false;
    }
    wanted->message = message;
    wanted->used = r->now;
    r->asset_bytes += message->size;
    make_room_for_assets(r);
    return true;
}

static void take_opening(remote *r, uint32_t connection) {
    r->connection = connection;
    r->has_connected = true;
    mote_replica_connected(r->replica);
    for (mote_client_message *request; (request = mote_queue_take(&r->early)); free(request))
        mote_client_send(r->client, connection, request->bytes, request->size, true);
}

static void take_loss(mote_source *source, const char *cause, bool is_final) {
    remote *r = source->state;
    r->connection = 0;
    mote_own_player_lose(source);
    give_up_on_answers(source);
    if (is_final) {
        mote_source_fail(source, cause);
        mote_client_close(r->client);
        r->client = NULL;
        return;
    }
    snprintf(source->error, sizeof source->error, "%s", cause);
    source->status.error = source->error;
    source->status.state = MOTE_SOURCE_RECONNECTING;
}

static void take_messages(mote_source *source) {
    remote *r = source->state;
    for (mote_client_message *message; r->client && (message = mote_client_take(r->client));) {
        r->now = fmax(r->now, message->time);
        if (message->kind == MOTE_CLIENT_OPENED)
            take_opening(r, message->connection);
        else if (message->kind == MOTE_CLIENT_TEXT)
            take_text(source, message);
        else if (message->kind == MOTE_CLIENT_LOST || message->kind == MOTE_CLIENT_REFUSED)
            take_loss(source, (const char *)message->bytes, message->kind == MOTE_CLIENT_REFUSED);
        else if (message->kind == MOTE_CLIENT_BINARY &&
                 !mote_replica_receive(r->replica, message->bytes, message->size, r->now))
            take_loss(source, "the server sent a malformed stream", true);
        else if (message->kind >= MOTE_CLIENT_ASSET && take_asset(r, message))
            continue;
        free(message);
    }
}

static void copy_stats(mote_source *source) {
    remote *r = source->state;
    const mote_replica_stats *stats = mote_replica_read_stats(r->replica);
    mote_source_status *status = &source->status;
    if (stats->mode >= 0)
        status->mode = stats->mode == MOTE_MODE_SEED ? "seed" : "snapshot";
    if (stats->ready && r->connection) {
        status->state = MOTE_SOURCE_PLAYING;
        status->error = NULL;
    }
    status->tick = (uint64_t)fmin(stats->tick, 0x1p63);
    status->particles = (uint32_t)stats->particles;
    status->viewers = (uint32_t)fmin(stats->viewers, UINT32_MAX);
    status->tier = (uint32_t)stats->tier;
    status->catching_up = stats->catching_up;
    status->speed = stats->speed;
    status->round_trip = stats->round_trip;
    status->bytes = mote_client_bytes(r->client);
    status->hash_checks = (uint64_t)stats->hash_checks;
    status->hash_mismatches = (uint64_t)stats->hash_mismatches;
    status->checked_tick = (uint64_t)stats->checked_tick;
    status->checked_hash = (uint64_t)stats->checked_hash_high << 32 | (uint64_t)stats->checked_hash_low;
}

static const mote_picture *update(mote_source *source, double until, double *shown) {
    remote *r = source->state;
    take_messages(source);
    r->now = mote_os_seconds();
    for (bool is_behind = true; r->client && is_behind;) {
        if (!mote_replica_advance(r->replica, r->now, 1))
            take_loss(source, "the server sent a malformed stream", true);
        is_behind = mote_replica_read_stats(r->replica)->catching_up && mote_os_seconds() < until;
    }
    if (!r->client)
        return NULL;
    uint32_t size;
    const uint8_t *message = r->connection ? mote_replica_outgoing(r->replica, mote_os_seconds(), &size) : NULL;
    if (message)
        mote_client_send(r->client, r->connection, message, size, false);
    copy_stats(source);
    if (r->connection && mote_replica_read_stats(r->replica)->ready)
        *shown = mote_replica_playout_tick(r->replica, r->now);
    return mote_replica_draw(r->replica, r->now, source->limits_detail ? &source->detail : NULL);
}

static char *spell_request(const remote *r, uint64_t id, const char *method, const char *path, const cJSON *body) {
    char *whole = NULL, *text = NULL;
    cJSON *json = cJSON_CreateObject();
    if (asprintf(&whole, "%s%s", strncmp(path, "/v1/", 4) == 0 ? "" : r->scene_path, path) < 0)
        whole = NULL;
    if (whole && cJSON_AddNumberToObject(json, "id", (double)id) && cJSON_AddStringToObject(json, "method", method) &&
        cJSON_AddStringToObject(json, "path", whole) &&
        (!body || cJSON_AddItemReferenceToObject(json, "body", (cJSON *)body)))
        text = mote_json_print(json, MOTE_JSON_COMPACT, NULL);
    cJSON_Delete(json);
    free(whole);
    return text;
}

static bool request(mote_source *source, uint64_t id, const char *method, const char *path, const cJSON *body) {
    remote *r = source->state;
    char *text = spell_request(r, id, method, path, body);
    bool is_early = !r->has_connected && source->status.state == MOTE_SOURCE_OPENING;
    mote_client_message *early =
        text && is_early ? mote_client_message_create(MOTE_CLIENT_TEXT, text, strlen(text)) : NULL;
    bool is_taken =
        is_early ? early != NULL
                 : text && (!r->connection || mote_client_send(r->client, r->connection, text, strlen(text), true));
    free(text);
    if (early)
        mote_queue_add(&r->early, early);
    if (is_taken)
        mote_put_u64(&r->awaited, id);
    /* A trigger that waited for the server to come back would go off at the wrong moment. */
    if (!is_early && !r->connection)
        give_up_on_answers(source);
    return is_taken;
}

static const void *get_asset(mote_source *source, const char *hash, size_t *size) {
    remote *r = source->state;
    asset *found = find_asset(r, hash);
    if (!found && mote_is_hash(hash) &&
        mote_reserve(&r->assets, &r->asset_capacity, (size_t)r->asset_count + 1, sizeof(asset))) {
        found = &r->assets[r->asset_count++];
        *found = (asset){0};
        memcpy(found->hash, hash, MOTE_HASH_SIZE);
    }
    if (!found)
        return NULL;
    found->used = r->now;
    if (r->client && found->due <= r->now && mote_client_download(r->client, hash))
        found->due = INFINITY;
    *size = found->message ? found->message->size : 0;
    return found->message ? found->message->bytes : NULL;
}

static void send_input(mote_source *source, const mote_player_move *move, double time) {
    remote *r = source->state;
    mote_buffer frame = {0};
    mote_put_input(&frame, move, (uint32_t)llround(time * 1000), NULL, 0);
    if (!frame.failed)
        mote_client_send(r->client, r->connection, frame.data, frame.size, false);
    mote_buffer_free(&frame);
}

static const mote_player_info *list_players(mote_source *source, uint32_t *count) {
    return mote_replica_players(((remote *)source->state)->replica, count);
}

static void close_remote(mote_source *source) {
    remote *r = source->state;
    mote_client_close(r->client);
    mote_replica_destroy(r->replica);
    mote_queue_clear(&r->early);
    mote_buffer_free(&r->awaited);
    for (uint32_t i = 0; i < r->asset_count; i++)
        free(r->assets[i].message);
    mote_release(r->assets);
    free(r);
}

static bool apply_options(const mote_source_options *options, mote_address *address, mote_error *error) {
    const char *mode = options->mode, *events = options->events ? options->events : "";
    if (mode && strcasecmp(mode, "seed") != 0 && strcasecmp(mode, "snapshot") != 0)
        return mote_fail(error, MOTE_INVALID, NULL, "the mode is seed or snapshot, not \"%.64s\"", mode);
    if (mode)
        address->mode = strcasecmp(mode, "seed") == 0 ? MOTE_MODE_SEED : MOTE_MODE_SNAPSHOT;
    mote_address tiered = *address;
    if (options->tier && !mote_address_set_tier(&tiered, options->tier))
        return mote_fail(error, MOTE_INVALID, NULL, "the tier is auto, 0, 1, 2 or 3, not \"%.64s\"", options->tier);
    address->tier = address->has_tier ? address->tier : tiered.tier;
    static const char *const kinds[] = {"edits", "presence", "notifications", "players"};
    while (*(events += strspn(events, ", "))) {
        size_t length = strcspn(events, ", "), i = 0, used = strlen(address->events);
        while (i < MOTE_COUNT_OF(kinds) && (strlen(kinds[i]) != length || strncasecmp(kinds[i], events, length) != 0))
            i++;
        if (i == MOTE_COUNT_OF(kinds))
            return mote_fail(error, MOTE_INVALID, NULL,
                             "the events are edits, presence, notifications and players, not \"%.*s\"", (int)length,
                             events);
        if (!strstr(address->events, kinds[i]))
            snprintf(address->events + used, sizeof address->events - used, "%s%s", used ? "," : "", kinds[i]);
        events += length;
    }
    return mote_address_set_token(address, options->token, error);
}

void mote_open_remote(mote_source *source, const char *url, const mote_source_options *options) {
    static const mote_feed feed = {.update = update,
                                   .request = request,
                                   .asset = get_asset,
                                   .close = close_remote,
                                   .move = send_input,
                                   .players = list_players};
    mote_address address;
    mote_error error = {.detail = "out of memory"};
    remote *r = source->state = calloc(1, sizeof *r);
    source->feed = r ? &feed : NULL;
    if (!r || !(r->replica = mote_replica_create()) || !mote_address_parse(url, &address, &error) ||
        !apply_options(options, &address, &error) ||
        !(r->client = mote_client_open(&address, options->ca_file, options->keep_trying, &error))) {
        mote_source_fail(source, error.detail);
        return;
    }
    source->copies.copies = mote_replica_local_copies(r->replica);
    const char *path = address.stream_path + address.prefix_length;
    snprintf(r->scene_path, sizeof r->scene_path, "%.*s", (int)(strlen(path) - strlen("/stream")), path);
    source->status.mode = address.mode == MOTE_MODE_SEED ? "seed" : "snapshot";
}
