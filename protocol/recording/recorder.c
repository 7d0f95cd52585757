#include "protocol/recording/recording.h"

#include "engine/world/state.h"
#include "protocol/document/version.h"
#include "protocol/recording/encodings.h"
#include "protocol/recording/json_codec.h"
#include "protocol/wire/frames.h"
#include "protocol/wire/seek.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

#define PACKING_LEVEL 9
/* A scene that has been left alone for a minute keeps one hash in five. */
#define LEFT_ALONE ((uint64_t)60 * MOTE_TICK_RATE)
#define QUIET_INTERVAL ((uint64_t)5 * MOTE_TICK_RATE)

struct mote_recorder {
    void (*want_asset)(void *data, const char *hash);
    void *data;
    mote_map assets; /* a set of hashes */
    mote_buffer pieces;
    mote_recorder_counts counts;
    uint64_t epoch, confirmed, written; /* `written` is the tick of the last line */
    uint64_t touched;                   /* the tick of the last opening or edit */
    bool awaits_opening, is_open;
};

mote_recorder *mote_recorder_create(void (*want_asset)(void *data, const char *hash), void *data) {
    mote_recorder *recorder = calloc(1, sizeof *recorder);
    if (recorder)
        *recorder = (mote_recorder){.want_asset = want_asset, .data = data};
    return recorder;
}

void mote_recorder_destroy(mote_recorder *recorder) {
    if (!recorder)
        return;
    mote_release(recorder->assets.entries);
    mote_buffer_free(&recorder->pieces);
    free(recorder);
}

mote_recorder_counts mote_recorder_count(const mote_recorder *recorder) {
    return recorder->counts;
}

static void note_asset(void *data, const char *hash) {
    mote_recorder *recorder = data;
    if (!mote_map_find(&recorder->assets, hash) && mote_map_insert(&recorder->assets, hash, (mote_variant){0}))
        recorder->want_asset(recorder->data, hash);
}

/* Takes over `value`. */
static bool add(cJSON *line, const char *key, cJSON *value) {
    if (cJSON_AddItemToObject(line, key, value))
        return true;
    cJSON_Delete(value);
    return false;
}

/* Takes over `line`, and writes it if it is `whole`. */
static bool put_line(cJSON *line, bool whole, mote_buffer *out) {
    size_t size;
    char *text = line && whole ? mote_json_print(line, MOTE_JSON_COMPACT, &size) : NULL;
    cJSON_Delete(line);
    if (!text)
        return false;
    text[size] = '\n';
    mote_put_bytes(out, text, size + 1);
    free(text);
    return !out->failed;
}

static cJSON *begin_line(mote_recorder *recorder) {
    cJSON *line = cJSON_CreateObject();
    recorder->written = recorder->confirmed;
    if (cJSON_AddNumberToObject(line, "tick", (double)recorder->confirmed))
        return line;
    cJSON_Delete(line);
    return NULL;
}

static bool put_heading(mote_buffer *out) {
    cJSON *line = cJSON_CreateObject();
    return put_line(line,
                    cJSON_AddNumberToObject(line, "recording", MOTE_RECORDING_VERSION) &&
                        cJSON_AddNumberToObject(line, "engine", MOTE_ENGINE_VERSION) &&
                        cJSON_AddStringToObject(line, "release", MOTE_VERSION),
                    out);
}

/* With a checksum, so that damage is found before the engine sees it. */
static cJSON *pack(mote_reader bytes) {
    size_t room = ZSTD_compressBound(mote_remaining(&bytes));
    void *packed = malloc(room);
    ZSTD_CCtx *packer = ZSTD_createCCtx();
    cJSON *json = NULL;
    if (packed && packer) {
        ZSTD_CCtx_setParameter(packer, ZSTD_c_compressionLevel, PACKING_LEVEL);
        ZSTD_CCtx_setParameter(packer, ZSTD_c_checksumFlag, 1);
        size_t size = ZSTD_compress2(packer, packed, room, bytes.at, mote_remaining(&bytes));
        json = ZSTD_isError(size) ? NULL : mote_bytes_to_json(packed, size);
    }
    ZSTD_freeCCtx(packer);
    free(packed);
    return json;
}

static bool put_opening(mote_recorder *recorder, mote_reader seek, mote_buffer *out) {
    mote_world *world = recorder->awaits_opening ? mote_world_from_seek(seek, false, NULL) : NULL;
    if (!world)
        return false;
    /* An earlier engine starts from the scene alone, so that shows where its eases were going. */
    for (uint32_t i = 0; i < world->ease_count; i++)
        *world->eases[i].number = world->eases[i].to;
    mote_json_encoder encoder = {.note_asset = note_asset, .data = recorder};
    /* These are turned into JSON only to find their assets: the one-shots, and what the next round or a restart puts
     * back. */
    cJSON_Delete(mote_edit_to_json(&encoder, mote_read(world->undo.data, world->undo.size)));
    cJSON_Delete(
        mote_value_to_json(&encoder, (mote_place){mote_effects_field(), &world->one_shot_definitions, false, NULL}));
    recorder->confirmed = recorder->touched = mote_world_tick(world);
    cJSON *line = begin_line(recorder);
    bool whole = cJSON_AddNumberToObject(line, "epoch", (double)recorder->epoch) &&
                 add(line, "scene", mote_value_to_json(&encoder, mote_place_root(world->scene))) &&
                 add(line, "state", pack(seek)) && !encoder.failed && (recorder->counts.epochs || put_heading(out));
    mote_world_destroy(world);
    recorder->awaits_opening = false;
    recorder->is_open = put_line(line, whole, out);
    recorder->counts.epochs += recorder->is_open;
    return recorder->is_open;
}

static bool put_edit(mote_recorder *recorder, mote_reader edit, mote_buffer *out) {
    if (!mote_remaining(&edit))
        return true;
    mote_json_encoder encoder = {.note_asset = note_asset, .data = recorder};
    cJSON *line = begin_line(recorder);
    recorder->counts.edits++;
    recorder->touched = recorder->confirmed;
    return put_line(line, add(line, "edit", mote_edit_to_json(&encoder, edit)) && !encoder.failed, out);
}

static bool put_hash(mote_recorder *recorder, mote_reader *payload, mote_buffer *out) {
    if (recorder->confirmed > recorder->touched + LEFT_ALONE &&
        recorder->confirmed < recorder->written + QUIET_INTERVAL)
        return true;
    char hash[17];
    snprintf(hash, sizeof hash, "%016" PRIx64, mote_get_u64(payload));
    cJSON *line = begin_line(recorder);
    return put_line(line, !payload->failed && cJSON_AddStringToObject(line, "hash", hash), out);
}

static bool confirm_tick(mote_recorder *recorder, uint64_t tick) {
    if (!recorder->is_open || tick < recorder->confirmed)
        return false;
    recorder->counts.ticks += tick - recorder->confirmed;
    recorder->confirmed = tick;
    return true;
}

static bool confirm(mote_recorder *recorder, mote_reader *payload) {
    uint64_t tick = mote_get_varint(payload);
    return !payload->failed && confirm_tick(recorder, tick);
}

static bool read_hello(mote_recorder *recorder, mote_reader *payload, mote_buffer *out, mote_error *error) {
    uint64_t protocol = mote_get_varint(payload), engine = mote_get_varint(payload);
    uint8_t mode = mote_get_u8(payload);
    recorder->epoch = mote_get_varint(payload);
    if (!payload->failed && engine != MOTE_ENGINE_VERSION)
        return mote_fail(error, MOTE_CONFLICT, NULL,
                         "the server has engine version %" PRIu64
                         " and this program %d; record with the server's release",
                         engine, MOTE_ENGINE_VERSION);
    bool was_open = recorder->is_open;
    recorder->is_open = false;
    recorder->awaits_opening = true;
    return !payload->failed && protocol == MOTE_PROTOCOL_VERSION && mode == MOTE_MODE_SEED &&
           (!was_open || recorder->written == recorder->confirmed || put_line(begin_line(recorder), true, out));
}

static bool read_frames(mote_recorder *recorder, mote_reader frames, bool is_pieced, mote_buffer *out,
                        mote_error *error);

static bool read_piece(mote_recorder *recorder, mote_reader *payload, mote_buffer *out, mote_error *error) {
    mote_buffer *pieces = &recorder->pieces;
    bool is_last = mote_get_u8(payload) & 1;
    mote_put_bytes(pieces, payload->at, mote_remaining(payload));
    if (payload->failed || pieces->failed || pieces->size > MOTE_MAX_PIECED)
        return false;
    if (!is_last)
        return true;
    bool ok = read_frames(recorder, mote_read(pieces->data, pieces->size), true, out, error);
    mote_buffer_free(pieces);
    return ok;
}

static bool read_frames(mote_recorder *recorder, mote_reader frames, bool is_pieced, mote_buffer *out,
                        mote_error *error) {
    mote_reader payload;
    bool ok = true;
    for (uint8_t type; ok && mote_frame_next(&frames, &type, &payload);) {
        uint64_t tick = recorder->confirmed;
        if (type == MOTE_FRAME_HELLO && !is_pieced)
            mote_buffer_free(&recorder->pieces);
        if (type == MOTE_FRAME_HELLO)
            ok = read_hello(recorder, &payload, out, error);
        else if (type == MOTE_FRAME_PIECE)
            ok = !is_pieced && read_piece(recorder, &payload, out, error);
        else if (type == MOTE_FRAME_SEEK)
            ok = put_opening(recorder, payload, out);
        else if (type == MOTE_FRAME_CONFIRM)
            ok = confirm(recorder, &payload);
        else if (mote_get_short_confirm(type, &tick))
            ok = confirm_tick(recorder, tick);
        else if (type == MOTE_FRAME_EDIT)
            ok = confirm(recorder, &payload) && put_edit(recorder, payload, out);
        else if (type == MOTE_FRAME_HASH)
            ok = confirm(recorder, &payload) && put_hash(recorder, &payload, out);
    }
    return ok && !frames.failed;
}

bool mote_recorder_receive(mote_recorder *recorder, const uint8_t *message, size_t size, mote_buffer *out,
                           mote_error *error) {
    error->status = 0;
    if (read_frames(recorder, mote_read(message, size), false, out, error))
        return true;
    return !error->status && mote_fail(error, MOTE_MALFORMED, NULL, "the server sent a malformed stream");
}

bool mote_recorder_add_asset(const char *hash, const void *bytes, size_t size, mote_buffer *out) {
    cJSON *line = cJSON_CreateObject();
    return put_line(
        line, cJSON_AddStringToObject(line, "asset", hash) && add(line, "bytes", mote_bytes_to_json(bytes, size)), out);
}

bool mote_recorder_finish(mote_recorder *recorder, mote_buffer *out) {
    cJSON *line = begin_line(recorder);
    return put_line(line, cJSON_AddTrueToObject(line, "end"), out);
}
