/* Making, listing and revoking share links. */
#include "server/api/call.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_TITLE_BYTES 256

typedef struct {
    mote_pipeline_step step;
    mote_call *call;
    mote_link *link;
    mote_link_row row;
    char token[sizeof MOTE_TOKEN_PREFIX + MOTE_TOKEN_DIGITS];
} link_write;

static cJSON *describe(const mote_link *link) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "id", link->id);
    cJSON_AddStringToObject(json, "role", mote_role_names[link->role]);
    if (link->title)
        cJSON_AddStringToObject(json, "title", link->title);
    cJSON_AddNumberToObject(json, "created", floor(link->created));
    return json;
}

bool mote_list_links(mote_call *call) {
    cJSON *reply = cJSON_CreateObject(), *list = cJSON_AddArrayToObject(reply, "links");
    for (const mote_link *link = TAILQ_FIRST(&call->scene->links); link && list; link = TAILQ_NEXT(link, siblings))
        if (link->committed)
            cJSON_AddItemToArray(list, describe(link));
    return mote_answer_json(call, 200, reply);
}

/* The links of a scene that is never stored are never stored either. */
static bool submit(link_write *self, void (*store)(const mote_pipeline_step *, const mote_journal *),
                   void (*finish)(mote_pipeline_step *, const mote_store_error *)) {
    mote_scene_entry *scene = self->call->scene;
    /* A cluster keeps a link inside its scene's entry, so the write that makes the scene must not be skipped for a
     * later one. */
    scene->last_write = NULL;
    self->row = mote_link_to_row(self->link);
    self->step = (mote_pipeline_step){
        .store = mote_is_stored(scene->catalog, scene->pending) ? store : NULL, .finish = finish, .lane = &scene->lane};
    mote_pipeline_submit(self->call->pipeline, &self->step);
    return true;
}

static void store_link(const mote_pipeline_step *step, const mote_journal *journal) {
    const mote_link_row *row = &((const link_write *)step)->row;
    mote_journal_write(journal, (mote_row_change){MOTE_SAVE_LINK, row->scene, .link = row});
}

static cJSON *describe_new(const link_write *self) {
    char base[512], url[768];
    mote_base_url(self->call, base, sizeof base);
    snprintf(url, sizeof url, "%s/s/%s%s#token=%s", base, self->call->scene->name,
             self->link->role == MOTE_ROLE_PLAY ? "?play" : "", self->token);
    cJSON *reply = describe(self->link);
    cJSON_AddStringToObject(reply, "token", self->token);
    cJSON_AddStringToObject(reply, "url", url);
    if (!self->call->api->options->token)
        cJSON_AddStringToObject(reply, "warning",
                                "the server has no token, so whoever leaves this link's token out can do everything; "
                                "start it with --token");
    return reply;
}

static void finish_creation(mote_pipeline_step *step, const mote_store_error *failure) {
    link_write *self = (link_write *)step;
    if (failure) {
        mote_link_remove(self->link);
        mote_answer_store_failure(self->call, failure);
    } else {
        self->link->committed = true;
        mote_answer_json(self->call, 201, describe_new(self));
    }
    free(self);
}

static bool add_link(link_write *self, const cJSON *fields) {
    mote_call *call = self->call;
    const cJSON *role = cJSON_GetObjectItem(fields, "role"), *title = cJSON_GetObjectItem(fields, "title");
    if (role && (!cJSON_IsString(role) || mote_link_role(role->valuestring) == MOTE_ROLE_ANYONE))
        return mote_fail(&call->error, 422, "/role", "expected \"view\", \"play\", \"trigger\" or \"edit\"");
    if (title && (!cJSON_IsString(title) || strlen(title->valuestring) > MOST_TITLE_BYTES))
        return mote_fail(&call->error, 422, "/title", "expected text of at most %d bytes", MOST_TITLE_BYTES);
    if (call->scene->link_count >= call->api->options->link_limit)
        return MOTE_REFUSE(call, 409, "the scene already has its limit of %u links; see --max-links",
                           call->api->options->link_limit);
    char id[MOTE_LINK_ID_DIGITS + 1], hash[MOTE_DIGEST_SIZE];
    mote_link_row row = {.id = id,
                         .role = role ? role->valuestring : "view",
                         .token_hash = hash,
                         .title = title ? title->valuestring : NULL,
                         .created = mote_wall_time()};
    if (mote_random_name(id, "", MOTE_LINK_ID_DIGITS) &&
        mote_random_name(self->token, MOTE_TOKEN_PREFIX, MOTE_TOKEN_DIGITS) &&
        mote_digest(self->token, strlen(self->token), hash))
        self->link = mote_link_add(call->scene, &row);
    return self->link || mote_fail_memory(&call->error);
}

bool mote_create_link(mote_call *call) {
    link_write *self = calloc(1, sizeof *self);
    if (!self)
        return mote_fail_memory(&call->error);
    self->call = call;
    cJSON *fields = mote_read_fields(call);
    bool added = fields && mote_check_fields(call, fields, (const char *const[]){"role", "title", NULL}) &&
                 add_link(self, fields);
    cJSON_Delete(fields);
    if (added)
        return submit(self, store_link, finish_creation);
    free(self);
    return false;
}

static void erase_link(const mote_pipeline_step *step, const mote_journal *journal) {
    const mote_link_row *row = &((const link_write *)step)->row;
    mote_journal_write(journal, (mote_row_change){MOTE_DELETE_LINK, row->scene, .link = row});
}

static void finish_revocation(mote_pipeline_step *step, const mote_store_error *failure) {
    link_write *self = (link_write *)step;
    mote_links_finish_revocation(self->call->scene, self, !failure);
    if (failure)
        mote_answer_store_failure(self->call, failure);
    else
        mote_answer(self->call, 204, NULL, NULL, 0);
    free(self);
}

bool mote_revoke_link(mote_call *call) {
    mote_link *link = TAILQ_FIRST(&call->scene->links);
    while (link && (link->revoker || strcasecmp(link->id, call->match.parts.name) != 0))
        link = TAILQ_NEXT(link, siblings);
    if (!link)
        return MOTE_REFUSE(call, 404, "the scene has no link with this id");
    link_write *self = malloc(sizeof *self);
    if (!self)
        return mote_fail_memory(&call->error);
    *self = (link_write){.call = call, .link = link};
    link->revoker = self;
    return submit(self, erase_link, finish_revocation);
}
