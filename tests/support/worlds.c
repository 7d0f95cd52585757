#include "tests/support/scenes.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

test_world test_world_create(const char *json, const mote_epoch_start *epoch, const mote_world_options *options) {
    test_world world = {.document = test_document(json)};
    world.world = mote_world_create(world.document.scene, epoch, options);
    assert_non_null(world.world);
    return world;
}

void test_world_request(test_world *world, const char *method, const char *path, const char *body) {
    mote_buffer edit = test_edit(&world->document, method, path, body);
    assert_true(mote_world_edit(world->world, edit.data, edit.size));
    mote_buffer_free(&edit);
}

void test_world_run(test_world *world, uint32_t ticks) {
    for (uint32_t i = 0; i < ticks; i++)
        assert_true(mote_world_step(world->world));
}

void test_world_destroy(test_world *world) {
    mote_world_destroy(world->world);
    mote_document_free(&world->document);
}
