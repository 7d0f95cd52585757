#include "tests/support/scenes.h"

#include "engine/schema/binary.h"
#include "engine/world/edit.h"
#include "protocol/document/presets.h"
#include "protocol/document/request.h"
#include "server/convert/folder.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void require(bool ok, const mote_error *error) {
    if (ok)
        return;
    fail_msg("%d at \"%s\" (line %u, column %u): %s", error->status, error->pointer, error->line, error->column,
             error->detail);
    abort();
}

cJSON *test_json(const char *json) {
    char *text = strdup(json);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    mote_error error;
    cJSON *parsed = mote_json_parse(text, strlen(text), &error);
    free(text);
    require(parsed != NULL, &error);
    return parsed;
}

void test_lighten(mote_document *document) {
    enum { LARGE = 30000, LIGHT = 10000 };
    if (document->peak.particles < LARGE)
        return;
    double share = LIGHT / document->peak.particles;
    for (uint32_t i = 0; i < document->scene->effects.count; i++) {
        const mote_entry *entry = &document->scene->effects.entries[i];
        const mote_effect *effect = entry->item.value;
        if (effect->parent) /* It passes on its intensity. */
            continue;
        char path[128], intensity[32];
        snprintf(path, sizeof path, "/effects/%s/intensity", entry->name);
        snprintf(intensity, sizeof intensity, "%g", effect->intensity * share);
        mote_buffer edit = test_edit(document, "PUT", path, intensity);
        mote_buffer_free(&edit);
    }
}

mote_document test_document(const char *json) {
    mote_document document = {0};
    mote_error error;
    if (mote_is_name(json)) {
        mote_preset preset;
        require(mote_preset_find(json, &preset, &error) && mote_preset_document(&preset, NULL, &document, &error),
                &error);
        test_lighten(&document);
    } else {
        mote_buffer edit = test_edit(&document, "PUT", "", json);
        mote_buffer_free(&edit);
    }
    return document;
}

mote_scene *test_scene(const char *json) {
    mote_document document = test_document(json);
    mote_scene *scene = mote_record_clone(&mote_scene_type, document.scene);
    mote_document_free(&document);
    return scene;
}

static bool play_once(const mote_document *document, const cJSON *body, const mote_context *context,
                      mote_change *change, mote_error *error) {
    static unsigned played;
    mote_effect *effect = mote_one_shot_compile(document, body, context, NULL, error);
    if (!effect)
        return false;
    char name[MOTE_NAME_SIZE];
    snprintf(name, sizeof name, "shot-%u", ++played);
    mote_edit_one_shot(&change->edit, name, effect);
    mote_record_destroy(&mote_effect_type, effect);
    return true;
}

bool test_request(const mote_document *document, const char *method, const char *path, const char *body,
                  const mote_context *context, mote_change *change, mote_error *error) {
    cJSON *json = body ? test_json(body) : NULL;
    mote_scene_request request;
    *change = (mote_change){0};
    bool ok = mote_scene_request_parse(method, path, json, &request, error);
    if (ok && request.kind == MOTE_REQUEST_WRITE)
        ok = mote_document_write(document && document->json ? document : NULL, &request.write, context, change, error);
    else if (ok && request.kind == MOTE_REQUEST_ACTION)
        ok = mote_document_act(document, request.action, request.effect, request.body, context, change, error);
    else if (ok)
        ok = play_once(document, request.body, context, change, error);
    mote_scene_request_free(&request);
    cJSON_Delete(json);
    return ok;
}

/* Any hash passes, and those that are needed are looked for among the test scenes' assets. */
static const mote_context *lenient_context(void) {
    static mote_context context;
    if (!context.owner) {
        assert_true(mote_open_asset_folder("tests/scenes/assets", &context));
        context.limits = mote_no_limits;
        context.has_asset = NULL;
    }
    return &context;
}

mote_buffer test_edit(mote_document *document, const char *method, const char *path, const char *body) {
    mote_change change;
    mote_error error;
    require(test_request(document, method, path, body, lenient_context(), &change, &error), &error);
    if (change.document.json) {
        mote_document_free(document);
        *document = change.document;
    }
    free(change.text);
    return change.edit;
}
