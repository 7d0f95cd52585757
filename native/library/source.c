#include "native/library/feed.h"

#include "platform/platform.h"
#include "protocol/document/version.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORK_SECONDS 0.012
#define FASTEST 1000
/* Further than this from their picture, in seconds, particles stand still instead of flying off along their tangents.
 */
#define FURTHEST_AHEAD 0.1

struct mote_held_event {
    mote_source_event event;
    mote_held_event *next;
    char name[MOTE_NAME_SIZE];
    char *json;
};

const char *mote_version(void) {
    return MOTE_VERSION;
}

void mote_source_fail(mote_source *source, const char *cause) {
    if (source->status.state == MOTE_SOURCE_FAILED)
        return;
    snprintf(source->error, sizeof source->error, "%s", cause);
    source->status.state = MOTE_SOURCE_FAILED;
    source->status.error = source->error;
    source->status.catching_up = false;
}

/* A program built against another release has a shorter or a longer struct. */
static mote_source *create(const mote_source_options *given, mote_source_options *options) {
    *options = (mote_source_options){0};
    if (given)
        memcpy(options, given, given->size < sizeof *options ? given->size : sizeof *options);
    mote_source *source = calloc(1, sizeof *source);
    if (!source)
        return NULL;
    source->work_seconds = options->work_seconds > 0 ? options->work_seconds : WORK_SECONDS;
    source->status = (mote_source_status){.size = sizeof source->status, .mode = "local"};
    source->layering.moment = (mote_moment){.size = sizeof(mote_moment), .stage = "{}"};
    source->coming_end = &source->coming;
    if (given && given->size < sizeof given->size)
        mote_source_fail(source, "set the options' size to sizeof(mote_source_options)");
    return source;
}

mote_source *mote_source_open(const char *what, const mote_source_options *given) {
    mote_source_options options;
    mote_source *source = create(given, &options);
    if (source && (!what || !what[0]))
        mote_source_fail(source, "give a scene's link, a file or a preset's name");
    else if (source && !source->status.error && mote_is_url(what))
        mote_open_remote(source, what, &options);
    else if (source && !source->status.error)
        mote_open_local(source, what, NULL, 0, &options);
    return source;
}

mote_source *mote_source_open_bytes(const void *bytes, size_t size, const mote_source_options *given) {
    mote_source_options options;
    mote_source *source = create(given, &options);
    if (source && !source->status.error)
        mote_open_local(source, "", bytes ? bytes : "", bytes ? size : 0, &options);
    return source;
}

static void free_events(mote_held_event *held) {
    for (mote_held_event *next; held; held = next) {
        next = held->next;
        free(held->json);
        free(held);
    }
}

void mote_source_close(mote_source *source) {
    if (!source)
        return;
    mote_source_leave(source);
    if (source->feed)
        source->feed->close(source);
    free_events(source->coming);
    free_events(source->shown);
    mote_layering_free(&source->layering);
    free(source);
}

void mote_source_tell(mote_source *source, const char *name, uint64_t request, int status, const cJSON *json) {
    if (mote_own_copies_take_answer(source, request, status, json))
        return;
    mote_own_player_take_answer(source, request, status, json);
    mote_held_event *held = calloc(1, sizeof *held);
    if (!held || !(held->json = json ? mote_json_print(json, MOTE_JSON_COMPACT, NULL) : strdup("null"))) {
        free(held);
        mote_source_fail(source, "out of memory");
        return;
    }
    snprintf(held->name, sizeof held->name, "%s", name);
    held->event = (mote_source_event){sizeof held->event, held->name, request, status, held->json};
    *source->coming_end = held;
    source->coming_end = &held->next;
}

void mote_source_refuse(mote_source *source, uint64_t request, const mote_error *error) {
    cJSON *problem = cJSON_CreateObject();
    cJSON_AddNumberToObject(problem, "status", error->status);
    cJSON_AddStringToObject(problem, "detail", error->detail);
    if (error->has_pointer)
        cJSON_AddStringToObject(problem, "pointer", error->pointer);
    mote_source_tell(source, "answer", request, error->status, problem);
    cJSON_Delete(problem);
}

static bool is_running(const mote_source *source) {
    return source->status.state != MOTE_SOURCE_FAILED;
}

const mote_moment *mote_source_update(mote_source *source) {
    mote_moment *moment = &source->layering.moment;
    void *locale = mote_os_enter_c_locale();
    double shown = moment->tick + moment->ahead * MOTE_TICKS_PER_SECOND;
    if (is_running(source))
        mote_own_player_update(source);
    const mote_picture *picture =
        is_running(source) ? source->feed->update(source, mote_os_seconds() + source->work_seconds, &shown) : NULL;
    if (picture && !mote_lay_out(&source->layering, source->picture = picture))
        mote_source_fail(source, "out of memory");
    uint32_t player_count = 0;
    const mote_player_info *players = is_running(source) ? source->feed->players(source, &player_count) : NULL;
    if (!mote_lay_out_players(&source->layering, players, player_count))
        mote_source_fail(source, "out of memory");
    /* Running out of memory for a picture empties the last one too. */
    if (source->picture && !source->picture->batch_count)
        moment->layer_count = 0;
    moment->changed = picture != NULL;
    moment->ahead = (float)fmax(-FURTHEST_AHEAD, fmin((shown - moment->tick) / MOTE_TICKS_PER_SECOND, FURTHEST_AHEAD));
    free_events(source->shown);
    source->shown = source->unread = source->coming;
    source->coming = NULL;
    source->coming_end = &source->coming;
    mote_os_leave_c_locale(locale);
    return moment;
}

const mote_moment *mote_source_wait(mote_source *source) {
    for (bool changed = false;;) {
        changed |= mote_source_update(source)->changed;
        source->layering.moment.changed = changed;
        if (source->status.state == MOTE_SOURCE_OPENING)
            mote_os_sleep(1);
        else if (!source->status.catching_up)
            return &source->layering.moment;
    }
}

const mote_picture *mote_source_picture(const mote_source *source) {
    return source->picture;
}

void mote_source_limit_detail(mote_source *source, const float eye[3], float pixels_per_radian, float per_pixel,
                              uint32_t max_particles) {
    mote_gpu_store_request store = source->detail.store;
    source->limits_detail = eye || store.id;
    source->detail =
        eye ? (mote_detail_limit){{eye[0], eye[1], eye[2]}, pixels_per_radian, per_pixel, (float)max_particles, store}
            : (mote_detail_limit){.store = store};
}

void mote_source_use_store(mote_source *source, const mote_gpu_store_request *request) {
    source->limits_detail = true;
    source->detail.store = *request;
}

const mote_source_status *mote_source_read_status(const mote_source *source) {
    return &source->status;
}

uint64_t mote_source_request(mote_source *source, const char *method, const char *path, const char *body) {
    void *locale = mote_os_enter_c_locale();
    uint64_t id = ++source->last_request;
    mote_error error = {.status = 0, .detail = "the source has failed"};
    cJSON *json = body && is_running(source) ? mote_json_parse(body, strlen(body), &error) : NULL;
    if (!method || !path)
        mote_fail(&error, MOTE_MALFORMED, NULL, "a request needs a method and a path");
    if (error.status || !is_running(source))
        mote_source_refuse(source, id, &error);
    else if (!source->feed->request(source, id, method, path, json))
        id = 0;
    cJSON_Delete(json);
    mote_os_leave_c_locale(locale);
    return id;
}

const mote_source_event *mote_source_next_event(mote_source *source) {
    mote_held_event *held = source->unread;
    source->unread = held ? held->next : NULL;
    return held ? &held->event : NULL;
}

const void *mote_source_asset(mote_source *source, const char *hash, size_t *size) {
    *size = 0;
    return source->feed && hash ? source->feed->asset(source, hash, size) : NULL;
}

bool mote_source_seek(mote_source *source, uint64_t tick) {
    return is_running(source) && source->feed->seek && source->feed->seek(source, tick);
}

bool mote_source_set_speed(mote_source *source, double speed) {
    return is_running(source) && source->feed->set_speed && speed >= 0 && speed <= FASTEST &&
           source->feed->set_speed(source, speed);
}
