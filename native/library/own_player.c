#include "native/library/feed.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* A little under a sixtieth, so that at 60 frames a second each frame's move is sent. */
#define SECONDS_BETWEEN_INPUTS 0.012
#define SECONDS_BETWEEN_JOINS 1

static uint64_t ask(mote_source *source, const char *method, const char *path, const cJSON *body) {
    uint64_t id = ++source->last_request;
    return source->feed->request(source, id, method, path, body) ? id : 0;
}

static void set_vector(cJSON *fields, const char *name, const mote_vec3 *vector) {
    cJSON_DeleteItemFromObject(fields, name);
    cJSON_AddItemToObjectCS(fields, name, cJSON_CreateFloatArray((const float *)vector, 3));
}

static uint64_t join(mote_source *source) {
    mote_own_player *own = &source->player;
    if (own->move.has_position)
        set_vector(own->fields, "position", &own->move.pose.position);
    if (own->move.has_rotation)
        set_vector(own->fields, "rotation", &own->move.pose.rotation);
    own->is_unsent = own->move.jumps = false;
    own->joined_at = mote_os_seconds();
    mote_own_copies_fetch(source);
    /* A feed may answer before it returns. */
    own->request = source->last_request + 1;
    uint64_t id = ask(source, "POST", "/players", own->fields);
    own->request = id ? own->request : 0;
    return id;
}

static void leave(mote_source *source) {
    char path[sizeof "/players/" + MOTE_NAME_SIZE];
    snprintf(path, sizeof path, "/players/%s", source->player.move.name);
    if (ask(source, "DELETE", path, NULL))
        mote_own_player_lose(source);
}

/* NULL on failure. */
static cJSON *parse_fields(const char *fields, mote_error *error) {
    cJSON *json = mote_json_parse(fields ? fields : "{}", fields ? strlen(fields) : 2, error);
    if (!json || cJSON_IsObject(json))
        return json;
    cJSON_Delete(json);
    mote_fail(error, MOTE_INVALID, "", "the fields are a JSON object");
    return NULL;
}

uint64_t mote_source_join(mote_source *source, const char *fields) {
    mote_own_player *own = &source->player;
    void *locale = mote_os_enter_c_locale();
    mote_error error = {.detail = "the source has failed"};
    cJSON *json = NULL;
    if (own->fields || own->request)
        mote_fail(&error, MOTE_CONFLICT, NULL, "this source has joined already");
    else if (source->status.state != MOTE_SOURCE_FAILED)
        json = parse_fields(fields, &error);
    uint64_t id;
    if (json) {
        if (own->move.name[0])
            leave(source);
        *own = (mote_own_player){.fields = json};
        id = join(source);
    } else {
        mote_source_refuse(source, id = ++source->last_request, &error);
    }
    mote_os_leave_c_locale(locale);
    return id;
}

static bool take_vector(const float *given, mote_vec3 *vector) {
    if (!given || !isfinite(given[0] + given[1] + given[2]))
        return false;
    *vector = mote_within_world((mote_vec3){given[0], given[1], given[2]});
    return true;
}

void mote_source_move(mote_source *source, const float position[3], const float rotation[3], bool jump) {
    mote_own_player *own = &source->player;
    const mote_player_move before = own->move;
    own->move.has_position |= take_vector(position, &own->move.pose.position);
    own->move.has_rotation |= take_vector(rotation, &own->move.pose.rotation);
    if (own->move.has_position == before.has_position && own->move.has_rotation == before.has_rotation &&
        mote_same_words(&own->move.pose, &before.pose, sizeof before.pose))
        return;
    own->move.jumps |= jump;
    own->is_unsent = true;
    own->moved_at = mote_os_seconds();
    mote_own_copies_move(source, jump);
}

/* A one-shot starts with the player's pose and tint, where `fields` has none of its own. */
static void add_players_fields(const mote_own_player *own, cJSON *fields) {
    const mote_vec3 turn = own->move.pose.rotation;
    if (own->move.has_position && !cJSON_HasObjectItem(fields, "position"))
        set_vector(fields, "position", &own->move.pose.position);
    if (own->move.has_rotation && !cJSON_HasObjectItem(fields, "rotation"))
        set_vector(fields, "rotation", &(mote_vec3){fmodf(turn.x, 360), fmodf(turn.y, 360), fmodf(turn.z, 360)});
    static const char *const joined_with[] = {"position", "rotation", "tint"};
    for (size_t i = 0; i < MOTE_COUNT_OF(joined_with); i++)
        if (cJSON_HasObjectItem(own->fields, joined_with[i]) && !cJSON_HasObjectItem(fields, joined_with[i]))
            cJSON_AddItemToObjectCS(fields, joined_with[i],
                                    cJSON_Duplicate(cJSON_GetObjectItem(own->fields, joined_with[i]), true));
}

static uint64_t play(mote_source *source, const char *preset, cJSON *fields) {
    add_players_fields(&source->player, fields);
    char name[MOTE_NAME_SIZE], path[sizeof "/effects?name=" + MOTE_NAME_SIZE];
    uint64_t id = mote_own_copies_play(source, preset, fields, name);
    snprintf(path, sizeof path, source->copies.copies ? "/effects?name=%s" : "/effects", name);
    if (cJSON_AddStringToObject(fields, "preset", preset) && source->feed->request(source, id, "POST", path, fields))
        return id;
    mote_own_copies_take_answer(source, id, 0, NULL);
    return 0;
}

uint64_t mote_source_play(mote_source *source, const char *preset, const char *fields) {
    void *locale = mote_os_enter_c_locale();
    mote_error error;
    cJSON *json = NULL;
    if (!source->status.player || !source->player.fields || source->status.state == MOTE_SOURCE_FAILED)
        mote_fail(&error, MOTE_CONFLICT, NULL, "this source has no player in the scene");
    else if (!preset)
        mote_fail(&error, MOTE_INVALID, "/preset", "name a preset");
    else
        json = parse_fields(fields, &error);
    uint64_t id;
    if (json)
        id = play(source, preset, json);
    else
        mote_source_refuse(source, id = ++source->last_request, &error);
    cJSON_Delete(json);
    mote_os_leave_c_locale(locale);
    return id;
}

void mote_source_leave(mote_source *source) {
    cJSON_Delete(source->player.fields);
    source->player.fields = NULL;
    mote_own_copies_leave(source, false);
}

void mote_own_player_lose(mote_source *source) {
    source->player.move.name[0] = '\0';
    source->status.player = NULL;
}

/* After a reconnection the scene may be full only because it still counts this source's last socket. */
static bool may_pass(const mote_own_player *own, int status) {
    return !status || status == 503 || (own->has_played && (status == 409 || status == 429));
}

void mote_own_player_take_answer(mote_source *source, uint64_t request, int status, const cJSON *body) {
    mote_own_player *own = &source->player;
    if (!request || request != own->request)
        return;
    own->request = 0;
    const char *name = status == 201 ? cJSON_GetStringValue(cJSON_GetObjectItem(body, "name")) : NULL;
    if (name) {
        snprintf(own->move.name, sizeof own->move.name, "%s", name);
        source->status.player = own->move.name;
        own->has_played = true;
        mote_own_copies_joined(source, name);
    } else if (!may_pass(own, status)) {
        mote_own_copies_leave(source, true);
        mote_source_leave(source);
    }
}

void mote_own_player_update(mote_source *source) {
    mote_own_player *own = &source->player;
    double now = mote_os_seconds();
    if (!own->move.name[0]) {
        if (own->fields && !own->request && source->status.state == MOTE_SOURCE_PLAYING &&
            now >= own->joined_at + SECONDS_BETWEEN_JOINS)
            join(source);
    } else if (!own->fields) {
        leave(source);
    } else if (own->is_unsent && now >= own->sent_at + SECONDS_BETWEEN_INPUTS) {
        source->feed->move(source, &own->move, own->moved_at);
        own->is_unsent = own->move.jumps = false;
        own->sent_at = now;
    }
}
