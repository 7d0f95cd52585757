#include "native/library/feed.h"

#include "protocol/recording/encodings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An author may have edited a preset, so a one-shot fetches them again when they are this many seconds old. */
#define PRESETS_LIFE 10

void mote_own_copies_fetch(mote_source *source) {
    mote_own_copies *own = &source->copies;
    if (!own->copies || own->presets_request)
        return;
    own->presets_asked_at = mote_os_seconds();
    own->presets_request = ++source->last_request;
    if (!source->feed->request(source, own->presets_request, "GET", "/local-copies", NULL))
        own->presets_request = 0;
}

static mote_copy_value value_of(const cJSON *json, bool is_param) {
    mote_copy_value value = {.is_param = is_param};
    snprintf(value.name, sizeof value.name, "%s", json->string ? json->string : "");
    snprintf(value.text, sizeof value.text, "%s", cJSON_IsString(json) ? json->valuestring : "");
    if (cJSON_IsNumber(json))
        value.numbers[value.count++] = (float)json->valuedouble;
    for (const cJSON *item = json->child; cJSON_IsNumber(item) && value.count < 4; item = item->next)
        value.numbers[value.count++] = (float)item->valuedouble;
    return value;
}

static void start(mote_local_copies *copies, const char *key, const char *preset, const cJSON *fields) {
    const cJSON *params = cJSON_GetObjectItem(fields, "params"), *each;
    size_t most = (size_t)cJSON_GetArraySize(fields) + (size_t)cJSON_GetArraySize(params);
    mote_copy_value *values = calloc(most + 1, sizeof *values);
    if (!values)
        return;
    uint32_t count = 0;
    cJSON_ArrayForEach(each, fields) {
        if (each != params && strcmp(each->string, "title") != 0)
            values[count++] = value_of(each, false);
    }
    cJSON_ArrayForEach(each, params) {
        values[count++] = value_of(each, true);
    }
    mote_local_copies_start(copies, key, preset, values, count);
    free(values);
}

static void start_player(mote_source *source) {
    mote_own_copies *own = &source->copies;
    if (own->player_key[0] || !source->player.fields)
        return;
    snprintf(own->player_key, sizeof own->player_key, "own-%" PRIu64, source->last_request);
    start(own->copies, own->player_key, NULL, source->player.fields);
    mote_own_copies_move(source, true);
}

void mote_own_copies_joined(mote_source *source, const char *name) {
    mote_own_copies *own = &source->copies;
    snprintf(own->last_name, sizeof own->last_name, "%s", name);
    if (own->copies)
        mote_local_copies_hide(own->copies, own->player_key, own->last_name);
}

void mote_own_copies_move(mote_source *source, bool jumps) {
    const mote_player_move *move = &source->player.move;
    mote_copy_value values[] = {{"position", .count = 3}, {"rotation", .count = 3}};
    memcpy(values[0].numbers, &move->pose.position, sizeof(mote_vec3));
    memcpy(values[1].numbers, &move->pose.rotation, sizeof(mote_vec3));
    if (source->copies.copies)
        mote_local_copies_move(source->copies.copies, source->copies.player_key, values + !move->has_position,
                               move->has_position + move->has_rotation, jumps);
}

void mote_own_copies_leave(mote_source *source, bool vanishes) {
    mote_own_copies *own = &source->copies;
    if (own->copies)
        mote_local_copies_end(own->copies, own->player_key, vanishes);
    own->player_key[0] = '\0';
}

static void name_one_shot(const mote_own_copies *own, uint64_t request, char name[MOTE_NAME_SIZE]) {
    snprintf(name, MOTE_NAME_SIZE, "%.40s-%" PRIu64, own->last_name, request);
}

uint64_t mote_own_copies_play(mote_source *source, const char *preset, const cJSON *fields, char name[MOTE_NAME_SIZE]) {
    mote_own_copies *own = &source->copies;
    if (mote_os_seconds() > own->presets_asked_at + PRESETS_LIFE)
        mote_own_copies_fetch(source);
    name_one_shot(own, ++source->last_request, name);
    if (own->copies) {
        start(own->copies, name, preset, fields);
        mote_local_copies_hide(own->copies, name, name);
    }
    return source->last_request;
}

bool mote_own_copies_take_answer(mote_source *source, uint64_t request, int status, const cJSON *body) {
    mote_own_copies *own = &source->copies;
    if (!own->copies || !request)
        return false;
    if (request != own->presets_request) {
        char name[MOTE_NAME_SIZE];
        name_one_shot(own, request, name);
        if (status != 201)
            mote_local_copies_end(own->copies, name, true);
        return false;
    }
    own->presets_request = 0;
    mote_buffer bytes = {0};
    if (status == 200 && mote_bytes_from_json(cJSON_GetObjectItem(body, "compiled"), &bytes) &&
        mote_local_copies_load(own->copies, bytes.data, bytes.size) && source->player.request)
        start_player(source);
    mote_buffer_free(&bytes);
    return true;
}
