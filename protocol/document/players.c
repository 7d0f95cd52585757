#include "protocol/document/players.h"

#include "engine/schema/binary.h"
#include "engine/schema/formulas.h"
#include "protocol/document/checks.h"
#include "protocol/document/compile.h"
#include "protocol/document/formulas.h"
#include "protocol/document/liquid_passes.h"
#include "protocol/document/merge.h"
#include "protocol/document/tables.h"
#include "protocol/document/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

static bool has_trail(const mote_system *system) {
    for (uint32_t i = 0; i < system->emitters.count; i++) {
        const mote_emitter *emitter = system->emitters.entries[i].item.value;
        if (emitter->per_meter > 0 || mote_formula_at(emitter, &emitter->per_meter))
            return true;
    }
    return false;
}

static mote_estimate estimate_in_motion(const mote_scene *scene, mote_effect *effect) {
    float straight_on[] = {0, 0, 0, 0, MOTE_MAX_SECONDS, MOTE_MAX_SECONDS * MOTE_BRISK_SPEED, 0, 0};
    const mote_path own = effect->path;
    effect->path = (mote_path){.keys = {straight_on, 2}};
    mote_estimate estimate = mote_estimate_effect(scene, effect);
    effect->path = own;
    return estimate;
}

/* A stranger chooses how fast a player goes, so only a capacity can bound what it emits by the metre. */
static void bound_trails(mote_effect *effect, double particles) {
    for (uint32_t i = 0; i < effect->systems.count; i++) {
        mote_system *system = effect->systems.entries[i].item.value;
        if (system->capacity == MOTE_UNSET_COUNT && has_trail(system))
            system->capacity = (uint32_t)fmin(ceil(particles), mote_type_field(&mote_system_type, "capacity")->max);
    }
}

static double births_in_a_dash(const mote_effect *effect) {
    double per_meter = 0;
    for (uint32_t s = 0; s < effect->systems.count; s++) {
        const mote_map *emitters = &((const mote_system *)effect->systems.entries[s].item.value)->emitters;
        for (uint32_t e = 0; e < emitters->count; e++)
            per_meter += ((const mote_emitter *)emitters->entries[e].item.value)->per_meter;
    }
    return per_meter * effect->intensity * MOTE_DASH_METERS;
}

/* Adds what the player brings about in the shared effect. */
static bool weigh_shared(mote_walk *walk, const mote_scene *scene, const mote_effect *player, mote_load *load) {
    if (!mote_shared_effect(scene))
        return true;
    mote_effect *shared = mote_record_clone(&mote_effect_type, mote_shared_effect(scene));
    if (!shared)
        return mote_fail_memory(walk->error);
    mote_estimate estimate = estimate_in_motion(scene, shared);
    estimate.particles += births_in_a_dash(shared);
    mote_record_destroy(&mote_effect_type, shared);
    double times = fmax(player->intensity, 1);
    load->particles += times * estimate.particles;
    load->work += times * estimate.work;
    load->bytes += times * estimate.bytes;
    return mote_check_bounded(walk, &estimate);
}

static bool weigh(mote_walk *walk, const mote_scene *scene, mote_effect *effect, mote_load *load) {
    mote_estimate estimate = estimate_in_motion(scene, effect);
    bound_trails(effect, estimate.particles);
    mote_buffer edit = {0};
    mote_edit_join(&edit, "", "", effect);
    *load = mote_load_of(&estimate, 0);
    load->work += effect->systems.count * MOTE_SYSTEM_WORK;
    load->seconds = MOTE_PLAYER_LINGER;
    load->bytes += (double)edit.size * MOTE_DEFINITION_COPIES;
    mote_buffer_free(&edit);
    return mote_check_bounded(walk, &estimate) && weigh_shared(walk, scene, effect, load) &&
           mote_check_catch_up(walk, scene, effect, &estimate, mote_work_of_passes(scene, effect, 0));
}

static mote_effect *compile(mote_walk *walk, const mote_scene *scene, const cJSON *fields, mote_load *load) {
    cJSON *whole = fields ? cJSON_Duplicate(fields, true) : cJSON_CreateObject();
    bool has_preset = mote_member(whole, mote_preset_key.name) ||
                      cJSON_AddStringToObject(whole, mote_preset_key.name, scene->play.preset) ||
                      mote_fail_memory(walk->error);
    cJSON *clean = has_preset ? mote_clean_record(walk, &mote_effect_field, whole) : NULL;
    mote_effect *effect = clean ? mote_compile_record(walk, &mote_effect_type, clean) : NULL;
    cJSON_Delete(clean);
    cJSON_Delete(whole);
    if (effect)
        mote_drop_formulas(effect, &effect->position, sizeof(mote_player_pose));
    if (effect && mote_link_effect(walk, scene, effect) && mote_check_effect(walk, scene, effect) &&
        weigh(walk, scene, effect, load))
        return effect;
    mote_record_destroy(&mote_effect_type, effect);
    return NULL;
}

mote_effect *mote_compile_player(const mote_document *document, const cJSON *fields, const mote_context *context,
                                 mote_load *load, mote_error *error) {
    MOTE_ASSERT(document->scene->play.preset);
    return compile(&(mote_walk){.context = context, .error = error, .scene = document->json}, document->scene, fields,
                   load);
}

mote_load mote_play_load(const mote_scene *scene) {
    const mote_play_settings *play = &scene->play;
    mote_estimate each = {play->each.particles, .work = play->each.work, .bytes = play->each.bytes,
                          .influence = play->each.influence, .exposure = play->each.exposure};
    return mote_add_load((mote_load){0}, mote_load_of(&each, 0), play->max);
}

static bool check_one_shots(mote_walk *walk, const mote_map *presets) {
    for (uint32_t i = 0; i < presets->count; i++) {
        size_t mark = mote_enter(walk, "presets");
        mote_enter(walk, presets->entries[i].name);
        cJSON *preset = mote_expand_preset(
            walk, &mote_effect_type, &(cJSON){.type = cJSON_String, .valuestring = presets->entries[i].name}, NULL);
        cJSON_Delete(preset);
        if (!preset)
            return false;
        mote_leave(walk, mark);
    }
    return true;
}

/* Moves the pointer of a fault in the players' preset to the name of that preset. */
static bool point_at_preset(mote_error *error) {
    const char *place = strcmp(error->pointer, "/preset") == 0 ? "" : error->pointer;
    return mote_fail(error, error->status, "/play/preset", "%s%s%s", place, *place ? ": " : "", error->detail);
}

/* Each limit is something that a local copy could not draw alike, or that would not keep its player's tag. */
static bool check_shared(mote_error *error, const mote_scene *scene) {
    static const char *const pointer = "/play/shared";
    const mote_effect *shared = mote_shared_effect(scene);
    if (!shared)
        return !scene->play.shared ||
               mote_fail(error, MOTE_INVALID, pointer, "the scene has no effect \"%s\" to share", scene->play.shared);
    if (shared->params.count || shared->parent)
        return mote_fail(error, MOTE_INVALID, pointer,
                         "a shared effect has no parent and no params of its own; it may read the scene's");
    for (uint32_t s = 0; s < shared->systems.count; s++)
        if (!mote_can_share(shared->systems.entries[s].item.value))
            return mote_fail(error, MOTE_INVALID, pointer,
                             "the system \"%s\" cannot be shared: it must be in world space, with no interaction, "
                             "and its rules may only kill or notify",
                             shared->systems.entries[s].name);
    return true;
}

static bool check_system_names(mote_error *error, const mote_effect *shared, const mote_effect *player) {
    for (uint32_t s = 0; shared && s < shared->systems.count; s++)
        if (mote_map_find(&player->systems, shared->systems.entries[s].name))
            return mote_fail(error, MOTE_INVALID, "/play/shared",
                             "the shared effect and the players' preset both have a system \"%s\"; rename one",
                             shared->systems.entries[s].name);
    return true;
}

bool mote_check_play(mote_walk *outer, const cJSON *json, mote_scene *scene) {
    mote_play_settings *play = &scene->play;
    if (!play->preset) {
        const cJSON *given = mote_member(json, "play");
        return !given || !given->child ||
               mote_fail(outer->error, MOTE_INVALID, "/play",
                         "\"play\" needs \"preset\", the effect that each player is");
    }
    mote_walk walk = {.context = outer->context, .error = outer->error, .scene = json};
    if (!check_shared(walk.error, scene))
        return false;
    mote_load each;
    mote_effect *effect = compile(&walk, scene, NULL, &each);
    if (!effect)
        return point_at_preset(walk.error);
    bool has_own_names = check_system_names(walk.error, mote_shared_effect(scene), effect);
    mote_record_destroy(&mote_effect_type, effect);
    if (!has_own_names)
        return false;
    play->each.particles = each.particles;
    play->each.work = each.work;
    play->each.bytes = each.bytes;
    play->each.influence = each.influence;
    play->each.exposure = each.exposure;
    mote_leave(&walk, 0);
    mote_enter(&walk, "play");
    if (!check_one_shots(&walk, &play->presets))
        return false;
    mote_enter(&walk, "max");
    return mote_check_load(&walk, "that many players imply", mote_play_load(scene));
}

bool mote_players_may_play(const mote_scene *scene, const cJSON *fields) {
    const char *typed = cJSON_GetStringValue(mote_loose_member(fields, mote_preset_key.name));
    char name[MOTE_NAME_SIZE];
    const mote_entry *entry =
        typed && mote_copy_trimmed(typed, name, sizeof name) ? mote_map_find(&scene->play.presets, name) : NULL;
    return entry && *(const bool *)entry->item.value;
}

/* Each kind of request takes a run of these. */
static const mote_field request_fields[] = {
    MOTE_TITLE,
    MOTE_DOCUMENT_FIELD(NOTE, "preset", ""),
    {.name = "tint", .kind = MOTE_FIELD_COLOR, .max = 1, .flags = MOTE_LITERAL},
    MOTE_DOCUMENT_FIELD(JSON, "params", ""),
    {.name = "position", .kind = MOTE_FIELD_VECTOR, MOTE_ANY_PLACE, .flags = MOTE_LITERAL},
    {.name = "rotation", .kind = MOTE_FIELD_VECTOR, MOTE_ANY_PLACE, .flags = MOTE_LITERAL},
    {.name = "jump", .kind = MOTE_FIELD_BOOL},
};

static const mote_type request_types[] = {
    [MOTE_JOINS] = {.name = "player", .fields = request_fields, .field_count = 6},
    [MOTE_MOVES_PLAYER] = {.name = "move", .fields = request_fields + 3, .field_count = 4},
    [MOTE_MOVES_EFFECT] = {.name = "pose", .fields = request_fields + 4, .field_count = 3},
};

static bool take_vector(cJSON *fields, const char *name, mote_vec3 *vector) {
    const cJSON *json = mote_member(fields, name), *x = json ? json->child : NULL;
    if (x)
        *vector = (mote_vec3){(float)x->valuedouble, (float)x->next->valuedouble, (float)x->next->next->valuedouble};
    cJSON_DeleteItemFromObjectCaseSensitive(fields, name);
    return x != NULL;
}

/* Whether its effect can reach beyond the title: controls, line breaks, and the formatting characters that last until
 * another ends them. Joiners, tags and the marks of direction, which names and emoji need, act only where they stand.
 */
static bool disturbs_text(utf8proc_int32_t code) {
    utf8proc_category_t category = utf8proc_category(code);
    bool sets_direction = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    bool sets_shaping = code >= 0x206a && code <= 0x206f, annotates = code >= 0xfff9 && code <= 0xfffb;
    return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP ||
           sets_direction || sets_shaping || annotates;
}

static bool take_title(cJSON *fields, char title[MOTE_TITLE_SIZE], mote_error *error) {
    const char *text = cJSON_GetStringValue(mote_member(fields, "title"));
    size_t characters = 0;
    for (const char *at = text; at && *at; characters++) {
        utf8proc_int32_t code;
        utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)at, -1, &code);
        if (size < 0)
            return mote_fail(error, MOTE_INVALID, "/title", "a title is text in UTF-8");
        if (disturbs_text(code))
            return mote_fail(error, MOTE_INVALID, "/title",
                             "a title is one line, with no control characters, and this has U+%04X", (unsigned)code);
        at += size;
    }
    if (characters > MOTE_MAX_TITLE_CHARACTERS)
        return mote_fail(error, MOTE_INVALID, "/title", "%zu characters are more than a title holds, %d", characters,
                         MOTE_MAX_TITLE_CHARACTERS);
    snprintf(title, MOTE_TITLE_SIZE, "%s", text ? text : "");
    cJSON_DeleteItemFromObjectCaseSensitive(fields, "title");
    return true;
}

bool mote_read_player_request(mote_player_request_kind kind, const cJSON *body, mote_player_request *request,
                              mote_error *error) {
    mote_walk walk = {.error = error};
    cJSON *fields =
        mote_clean_record(&walk, &(mote_field){.kind = MOTE_FIELD_RECORD, .type = &request_types[kind]}, body);
    *request = (mote_player_request){.move.jumps = cJSON_IsTrue(mote_member(fields, "jump"))};
    if (!fields || !take_title(fields, request->title, error)) {
        cJSON_Delete(fields);
        return false;
    }
    cJSON_DeleteItemFromObjectCaseSensitive(fields, "jump");
    request->move.has_position = take_vector(fields, "position", &request->move.pose.position);
    request->move.has_rotation = take_vector(fields, "rotation", &request->move.pose.rotation);
    request->fields = fields;
    return true;
}
