/* Scenes from JSON text, for tests. In the text, ' stands for ". Whatever is refused fails the test with its reason. */
#ifndef TEST_SCENES_H
#define TEST_SCENES_H

#include "engine/world/world.h"
#include "protocol/document/actions.h"

/* `json` is a scene, an effect (which is then named "effect") or the name of a preset, which is lightened. */
mote_document test_document(const char *json);
/* Lowers the intensity of a scene of over thirty thousand particles until it implies about ten thousand, so that
 * tests of every preset stay quick. A smaller scene is left as it is. */
void test_lighten(mote_document *document);
/* Free it with mote_scene_destroy. */
mote_scene *test_scene(const char *json);
/* The caller deletes it. */
cJSON *test_json(const char *json);

/* Makes a request as a cue would spell it, updates `document`, and returns the edit, which the caller frees:
 *   test_edit(&document, "PUT", "/effects/effect/position?over=2", "[1, 0, 0]")
 *   test_edit(&document, "POST", "/effects/effect/burst", "{'count': 5}")
 *   test_edit(&document, "POST", "/effects?preset=fireworks", NULL)
 * A one-shot is named "shot-1", "shot-2" and so on through the program. */
mote_buffer test_edit(mote_document *document, const char *method, const char *path, const char *body);
/* The same request, under `context`, for one that may be refused. `document` stays as it is, and may be NULL. */
bool test_request(const mote_document *document, const char *method, const char *path, const char *body,
                  const mote_context *context, mote_change *change, mote_error *error);

/* A world together with its document. */
typedef struct {
    mote_document document;
    mote_world *world;
} test_world;

/* `epoch` and `options` may be NULL. */
test_world test_world_create(const char *json, const mote_epoch_start *epoch, const mote_world_options *options);
void test_world_request(test_world *world, const char *method, const char *path, const char *body);
void test_world_run(test_world *world, uint32_t ticks);
void test_world_destroy(test_world *world);

#endif
