/* A scene's text: whatever is accepted can be stored, run and sent to a viewer. */
#include "tests/fuzz/targets.h"

#include <string.h>

static bool runs(const mote_scene *scene) {
    mote_world *world = mote_world_create(scene, &(mote_epoch_start){.budget = 64}, NULL), *copy = NULL;
    mote_buffer checkpoint = {0};
    if (world && mote_world_step(world) && mote_world_step(world))
        mote_world_save_checkpoint(world, &checkpoint);
    if (checkpoint.size && !checkpoint.failed)
        copy = mote_world_restore(checkpoint.data, checkpoint.size, NULL);
    bool ran = copy != NULL;
    test_note(checkpoint.data, checkpoint.size);
    test_note(&(uint64_t){ran ? mote_world_hash(world) : 0}, sizeof(uint64_t));
    mote_world_destroy(copy);
    mote_world_destroy(world);
    mote_buffer_free(&checkpoint);
    test_require(ran, "an accepted scene runs, and a viewer accepts its checkpoint");
    return ran;
}

static bool read_document(const uint8_t *bytes, size_t size) {
    mote_document document;
    mote_error error = {0};
    if (!mote_document_read((const char *)bytes, size, &test_small_context, &document, &error))
        return test_refusal(&error);
    test_check_stored(&document);
    bool ran = runs(document.scene);
    mote_document_free(&document);
    return ran;
}

static void seed(const char *scene, test_seed_taker *take) {
    take((const uint8_t *)scene, strlen(scene));
}

const test_target test_document_target = {"document", read_document, seed};
