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

uint64_t mote_source_join(mote_source *source, const char *fields) {
    mote_own_player *own = &source->player;
    void *locale = mote_os_enter_c_locale();
    mote_error error = {.detail = "the source has failed"};
    cJSON *json = NULL;
    if (own->fields || own->request)
        mote_fail(&error, MOTE_CONFLICT, NULL, "this source has joined already");
    else if (source->status.state != MOTE_SOURCE_FAILED &&
             (json = mote_json_parse(fields ? fields : "{}", fields ? strlen(fields) : 2, &error)) &&
             !cJSON_IsObject(json))
        mote_fail(&error, MOTE_INVALID, "", "a player's fields are a JSON object");
    uint64_t id;
    if (cJSON_IsObject(json)) {
        if (own->move.name[0])
            leave(source);
        *own = (mote_own_player){.fields = json};
        id = join(source);
    } else {
        cJSON_Delete(json);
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
}

void mote_source_leave(mote_source *source) {
    cJSON_Delete(source->player.fields);
    source->player.fields = NULL;
}

void mote_own_player_lose(mote_source *source) {
    source->player.move.name[0] = '\0';
    source->status.player = NULL;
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
    } else if (status && status != 503) {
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
