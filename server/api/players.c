/* Joining, moving, listing and removing players, and moving an effect as one. live/players.h tells what follows. */
#include "protocol/document/players.h"
#include "engine/schema/formulas.h"
#include "engine/schema/params.h"
#include "protocol/document/merge.h"
#include "protocol/document/text.h"
#include "server/api/eviction.h"
#include "server/api/validation.h"
#include "server/catalog/kept_text.h"
#include "server/live/players.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NAME_DIGITS 8

static bool is_trusted(const mote_call *call) {
    return call->role >= MOTE_ROLE_EDIT;
}

static bool read_request(mote_call *call, mote_player_request_kind kind, mote_player_request *request) {
    cJSON *body = mote_read_fields(call);
    *request = (mote_player_request){0};
    bool is_read = body && mote_read_player_request(kind, body, request, &call->error);
    cJSON_Delete(body);
    return is_read;
}

static bool check_takes_players(mote_call *call, const mote_document *document) {
    return document->scene->play.preset ||
           MOTE_REFUSE(call, 409, "the scene takes no players; give it a \"play\", such as {\"preset\": \"flame\"}");
}

static bool has_own_preset(const mote_document *document) {
    char name[MOTE_NAME_SIZE];
    mote_copy_trimmed(document->scene->play.preset, name, sizeof name);
    return mote_loose_member(mote_member(document->json, "presets"), name) != NULL;
}

static bool refuse_param(mote_call *call, int status, const char *name, const char *why) {
    mote_walk walk = {0};
    mote_enter(&walk, "params");
    if (name)
        mote_enter(&walk, name);
    return mote_fail(&call->error, status, walk.pointer, "%s", why);
}

static bool check_bare(mote_call *call, const cJSON *params) {
    int status = is_trusted(call) ? 422 : 403;
    if (params && !cJSON_IsObject(params))
        return refuse_param(call, 422, NULL, "expected values by name");
    for (const cJSON *param = params ? params->child : NULL; param; param = param->next)
        if (cJSON_IsObject(param) || !mote_is_name(param->string))
            return refuse_param(call, status, param->string, "a player gives a value to a param that its preset has");
    return true;
}

static bool check_public(mote_call *call, const mote_document *document, const cJSON *params,
                         const mote_effect *effect) {
    for (const cJSON *param = params && !is_trusted(call) ? params->child : NULL; param; param = param->next)
        if (!has_own_preset(document) || !mote_is_public(effect, mote_find_param(NULL, effect, param->string)))
            return refuse_param(call, 403, param->string,
                                "below the role edit, a player may set a param only where one of the scene's own "
                                "presets says \"public\": true");
    return true;
}

/* The fields that a player was made from, with the params of a later request. NULL when out of memory. */
static cJSON *with_params(const cJSON *earlier, const cJSON *fields) {
    mote_error error;
    mote_walk walk = {.error = &error};
    cJSON *merged = mote_merge_plain(&walk, earlier, fields);
    mote_buffer_free(&walk.touched);
    return merged;
}

static bool is_join(const mote_call *call) {
    return call->match.route->handler == mote_join_player;
}

void mote_recall_player(mote_call *call) {
    mote_instance *instance = call->scene->instance;
    const mote_mover *player = instance && !mote_instance_is_relayed(instance)
                                   ? mote_movers_find_player(mote_instance_movers(instance), call->match.parts.name)
                                   : NULL;
    if (player && player->viewer == call->request->viewer && !call->player_fields)
        call->player_fields = cJSON_Duplicate(player->fields, true);
}

static mote_effect *compile(mote_call *call, const mote_document *document, const mote_context *context,
                            const cJSON *given, mote_load *load) {
    const cJSON *params = mote_member(given, "params");
    if (!check_takes_players(call, document) || !check_bare(call, params) ||
        (mote_member(given, "preset") && !mote_require_role(call, MOTE_ROLE_EDIT, "choosing a player's preset")))
        return NULL;
    if (!is_join(call) && !call->player_fields) {
        MOTE_REFUSE(call, 404, "this socket has no player \"%s\"", call->match.parts.name);
        return NULL;
    }
    cJSON *fields = with_params(call->player_fields, given);
    mote_effect *effect = fields || mote_fail_memory(&call->error)
                              ? mote_compile_player(document, fields, context, load, &call->error)
                              : NULL;
    cJSON_Delete(fields);
    if (!effect || check_public(call, document, params, effect))
        return effect;
    mote_record_destroy(&mote_effect_type, effect);
    return NULL;
}

bool mote_validate_player(mote_call *call, const mote_document *document, const mote_context *context,
                          mote_validated *result) {
    mote_player_request request;
    if (!document || !read_request(call, is_join(call) ? MOTE_JOINS : MOTE_MOVES_PLAYER, &request))
        return false;
    result->effect = compile(call, document, context, request.fields, &result->load);
    cJSON_Delete(request.fields);
    return result->effect != NULL;
}

static bool check_room(mote_call *call, const mote_scene *scene) {
    const mote_movers *movers = mote_instance_movers(call->scene->instance);
    const mote_map *players = &movers->players;
    for (uint32_t i = 0; i < players->count && !is_trusted(call); i++)
        if (mote_mover_at(players, i)->viewer == call->request->viewer)
            return MOTE_REFUSE(call, 409, "this socket has a player already, \"%s\"", players->entries[i].name);
    if (players->count >= scene->play.max)
        return MOTE_REFUSE(call, 409, "the scene is full, with %u playing; see its \"play\"", players->count);
    return is_trusted(call) || mote_movers_may_join(movers, call->request->viewer, mote_server_time()) ||
           MOTE_REFUSE(call, 429, "this socket has joined too often; try again in a second");
}

/* The document pays for `max` players of its own preset, and as many again may have left and still have particles. So
 * only what a player costs beyond the preset is counted here. */
static mote_load unpaid_load(const mote_play_settings *play, mote_load load) {
    load.particles = fmax(load.particles - play->each.particles, 0);
    load.work = fmax(load.work - play->each.work, 0);
    load.bytes = fmax(load.bytes - play->each.bytes, 0);
    load.exposure = fmax(load.exposure - play->each.exposure, 0);
    load.influence = fmax(load.influence - play->each.influence, 0);
    load.self_influence = load.influence * load.exposure;
    return load;
}

static bool reserve_room(mote_call *call, const mote_scene *scene, const char *name, mote_load whole) {
    mote_load load = unpaid_load(&scene->play, whole);
    bool is_paid_for = load.particles == 0 && load.work == 0 && load.bytes == 0 && load.influence == 0;
    if ((!is_paid_for && !mote_reserve_room(call, scene, (mote_usage_sum){load, 0})) ||
        !mote_evict_departed(call, scene, 2 * scene->play.max - 1))
        return false;
    return mote_usage_add_player(&call->scene->usage, name, call->grant, call->request->viewer,
                                 mote_instance_edits_queued(call->scene->instance), load) ||
           mote_fail_memory(&call->error);
}

static bool check_socket(mote_call *call) {
    const mote_request *request = call->request;
    if (!request->viewer)
        return MOTE_REFUSE(call, 409,
                           "a player belongs to a socket, so it joins by a request on the scene's WebSocket");
    /* In a cluster, the node that has the socket has checked this. */
    return request->pipeline || mote_instance_expect_player(call->scene->instance, request->viewer) ||
           MOTE_REFUSE(call, 409, "a player joins on its own scene's WebSocket");
}

/* With a tag that no other player has, so that a viewer leaves out only its own part of the shared effect. */
static bool name_player(mote_call *call, char name[MOTE_NAME_SIZE]) {
    const mote_map *players = &mote_instance_movers(call->scene->instance)->players;
    for (bool is_taken = true; is_taken;) {
        if (!mote_random_name(name, "player-", NAME_DIGITS))
            return mote_fail_memory(&call->error);
        uint32_t tag = mote_player_tag(name);
        is_taken = false;
        for (uint32_t i = 0; i < players->count; i++)
            is_taken |= mote_player_tag(players->entries[i].name) == tag;
    }
    return true;
}

bool mote_join_player(mote_call *call) {
    const mote_document *document = mote_scene_version_open(call->scene->committed, &call->error);
    mote_player_request request;
    if (!document || !check_takes_players(call, document) || !check_socket(call) ||
        !check_room(call, document->scene) || !read_request(call, MOTE_JOINS, &request))
        return false;
    mote_mover player = {.viewer = call->request->viewer,
                         .sets_any_param = is_trusted(call),
                         .has_own_preset = has_own_preset(document),
                         .fields = request.fields};
    mote_validated valid = {0};
    if (!mote_validate(call, call->scene->committed, &valid) || !name_player(call, player.move.name) ||
        !reserve_room(call, document->scene, player.move.name, valid.load)) {
        mote_record_destroy(&mote_effect_type, valid.effect);
        cJSON_Delete(request.fields);
        return false;
    }
    mote_place_player(document->scene, player.effect = valid.effect, &request.move);
    memcpy(player.title, request.title, sizeof player.title);
    if (!mote_instance_add_player(call->scene->instance, &player))
        return mote_fail_memory(&call->error);
    cJSON *reply = cJSON_CreateObject();
    cJSON_AddStringToObject(reply, "name", player.move.name);
    return mote_answer_json(call, 201, reply);
}

static mote_mover *find_player(mote_call *call) {
    mote_mover *player = mote_movers_find_player(mote_instance_movers(call->scene->instance), call->match.parts.name);
    if (!player)
        MOTE_REFUSE(call, 404, "there is no player \"%s\"", call->match.parts.name);
    return player;
}

static bool set_params(mote_call *call, mote_mover *player, const cJSON *given) {
    mote_validated valid;
    mote_recall_player(call);
    if (!mote_validate(call, call->scene->committed, &valid))
        return false;
    cJSON *fields = with_params(call->player_fields, given);
    if (fields)
        mote_mover_set_params(player, valid.effect, fields, mote_member(given, "params"));
    else
        mote_record_destroy(&mote_effect_type, valid.effect);
    return fields || mote_fail_memory(&call->error);
}

bool mote_move_player(mote_call *call) {
    mote_mover *player = find_player(call);
    mote_player_request request;
    if (player && player->viewer != call->request->viewer)
        return MOTE_REFUSE(call, 403, "only the socket that joined as \"%s\" may move it", player->move.name);
    if (!player || !read_request(call, MOTE_MOVES_PLAYER, &request))
        return false;
    bool is_set = !mote_member(request.fields, "params") || set_params(call, player, request.fields);
    cJSON_Delete(request.fields);
    if (is_set)
        mote_mover_move(player, &request.move, mote_server_time());
    return is_set && mote_answer(call, 204, NULL, NULL, 0);
}

bool mote_remove_player(mote_call *call) {
    const mote_mover *player = find_player(call);
    bool is_own = player && player->viewer == call->request->viewer;
    if (!player || (!is_own && !mote_require_role(call, MOTE_ROLE_EDIT, "removing another socket's player")))
        return false;
    mote_instance_remove_player(call->scene->instance, player, !is_own);
    return mote_answer(call, 204, NULL, NULL, 0);
}

static bool is_same_member(const mote_document *before, const mote_document *after, const char *name) {
    const cJSON *was = mote_member(before->json, name), *is = mote_member(after->json, name);
    return was == is || cJSON_Compare(was, is, true);
}

bool mote_write_bears_on_players(const mote_document *before, const mote_document *after) {
    return after->scene->play.preset &&
           !(is_same_member(before, after, "play") && is_same_member(before, after, "presets"));
}

void mote_update_players(mote_call *call) {
    mote_instance *instance = call->scene->instance;
    mote_movers *movers = mote_instance_is_relayed(instance) ? NULL : mote_instance_movers(instance);
    mote_scene_version *version = call->scene->committed;
    mote_error error;
    const mote_document *document = movers && movers->players.count ? mote_scene_version_open(version, &error) : NULL;
    if (!document)
        return;
    mote_movers_place_again(movers);
    /* The budget has been checked for only `max` of the new preset. */
    if (movers->players.count > document->scene->play.max)
        return;
    mote_kept_text kept = {.stored = version->text};
    mote_context context = mote_call_context(call);
    context.kept_text = &kept;
    mote_effect *preset = mote_compile_player(document, NULL, &context, &(mote_load){0}, &error);
    if (preset)
        mote_movers_take_preset(movers, preset, has_own_preset(document));
    mote_record_destroy(&mote_effect_type, preset);
    mote_buffer_free(&kept.used);
}

static void list_player(cJSON *list, const char *name, const char *title, mote_vec3 at) {
    /* Adding 0 turns -0 into 0. */
    const double position[] = {mote_json_float(at.x) + 0.0, mote_json_float(at.y) + 0.0, mote_json_float(at.z) + 0.0};
    cJSON *item = cJSON_CreateObject();
    cJSON_AddStringToObject(item, "name", name);
    cJSON_AddStringToObject(item, "title", title);
    cJSON_AddItemToObjectCS(item, "position", cJSON_CreateDoubleArray(position, MOTE_COUNT_OF(position)));
    cJSON_AddItemToArray(list, item);
}

typedef struct {
    mote_call *call;
    cJSON *reply; /* NULL until the world has been read, and when out of memory */
} listing;

static void read_recorded_players(void *data, mote_world *world, const mote_history *history) {
    (void)history;
    uint32_t count = mote_world_players(world, NULL, 0);
    mote_player_info *players = calloc(count + 1, sizeof *players);
    if (!players)
        return;
    mote_world_players(world, players, count);
    cJSON *list = cJSON_AddArrayToObject(((listing *)data)->reply = cJSON_CreateObject(), "players");
    for (uint32_t i = 0; list && i < count; i++)
        list_player(list, players[i].name, players[i].title, players[i].pose.position);
    free(players);
}

static void finish_listing(void *data, bool was_read) {
    listing list = *(listing *)data;
    free(data);
    if (was_read && list.reply) {
        mote_answer_json(list.call, 200, list.reply);
        return;
    }
    cJSON_Delete(list.reply);
    mote_answer_unread(list.call);
}

/* A recording's players have no sockets, so only its world knows them. */
static bool list_recorded_players(mote_call *call) {
    listing *list = malloc(sizeof *list);
    if (!list)
        return mote_fail_memory(&call->error);
    *list = (listing){call, NULL};
    mote_instance_inspect(call->scene->instance, read_recorded_players, finish_listing, list, true);
    return true;
}

bool mote_list_players(mote_call *call) {
    if (call->scene->compiled)
        return list_recorded_players(call);
    const mote_document *document = mote_scene_version_open(call->scene->committed, &call->error);
    if (!document)
        return false;
    const mote_map *players = &mote_instance_movers(call->scene->instance)->players;
    cJSON *reply = cJSON_CreateObject(), *list = cJSON_AddArrayToObject(reply, "players");
    for (uint32_t i = 0; list && i < players->count; i++) {
        const mote_mover *player = mote_mover_at(players, i);
        list_player(list, player->move.name, player->title,
                    mote_keep_in_region(document->scene, mote_jitter_buffer_newest(&player->inputs).position));
    }
    return mote_answer_json(call, 200, reply);
}

bool mote_check_one_shot_name(mote_call *call, const char *name) {
    char owner[MOTE_NAME_SIZE];
    snprintf(owner, sizeof owner, "%.*s", (int)strlen("player-") + NAME_DIGITS, name);
    const mote_mover *player = mote_movers_find_player(mote_instance_movers(call->scene->instance), owner);
    if (!player || player->viewer != call->request->viewer)
        return MOTE_REFUSE(call, 403, "?name must start with the name of one of this socket's players");
    if (!mote_is_name(name) || name[strlen(owner)] != '-')
        return MOTE_REFUSE(call, 422, "?name is a name that goes on from \"%s-\", such as \"%s-1\"", owner, owner);
    return !mote_usage_find(mote_scene_entry_usage(call->scene), name) ||
           MOTE_REFUSE(call, 409, "the one-shot \"%s\" is still playing", name);
}

bool mote_move_effect_live(mote_call *call) {
    const mote_document *document = mote_scene_version_open(call->scene->committed, &call->error);
    if (!document)
        return false;
    const mote_entry *entry = mote_map_find(&document->scene->effects, call->match.parts.name);
    if (!entry)
        return MOTE_REFUSE(call, 404, "the document has no effect \"%s\"", call->match.parts.name);
    const mote_effect *effect = entry->item.value;
    if (mote_formula_within(effect, &effect->position, sizeof(mote_player_pose)))
        return MOTE_REFUSE(call, 409, "a formula gives \"%s\" its position or rotation", entry->name);
    mote_player_request request;
    if (!read_request(call, MOTE_MOVES_EFFECT, &request))
        return false;
    cJSON_Delete(request.fields);
    memcpy(request.move.name, entry->name, MOTE_NAME_SIZE);
    return (mote_instance_move_effect(call->scene->instance, &request.move) || mote_fail_memory(&call->error)) &&
           mote_answer(call, 204, NULL, NULL, 0);
}
