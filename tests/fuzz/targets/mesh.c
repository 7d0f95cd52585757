/* A baked model, which a viewer takes from the stream as it comes. */
#include "engine/models/fragments.h"
#include "tests/fuzz/targets.h"

static void note_fragment(void *data, const mote_fragment *fragment) {
    (void)data;
    test_note(&fragment->count, sizeof fragment->count);
}

static bool read_mesh(const uint8_t *bytes, size_t size) {
    /* Copied, to be aligned as the engine's are. */
    mote_buffer baked = {0};
    mote_put_bytes(&baked, bytes, size);
    mote_mesh mesh;
    bool opened = !baked.failed && mote_open_mesh(&baked, &mesh);
    if (opened) {
        mote_trace_mesh(&mesh, 2, (mote_vec3){-3, 0.1f, 0.2f}, (mote_vec3){3, 0, 0});
        mote_mesh_holds(&mesh, mote_scale(mote_mesh_extent(&mesh), 0.1f));
        opened = mote_shatter(&mesh, 9, note_fragment, NULL);
    }
    mote_buffer_free(&baked);
    return opened;
}

static void seed(const char *scene, test_seed_taker *take) {
    if (scene != test_small_scene)
        return;
    mote_loose_vertex octahedron[8][3] = {0};
    for (int face = 0; face < 8; face++) {
        octahedron[face][0].position.x = face & 1 ? 1 : -1;
        octahedron[face][1].position.y = face & 2 ? 1 : -1;
        octahedron[face][2].position.z = face & 4 ? 1 : -1;
    }
    mote_buffer baked = {0};
    mote_bake_mesh((const mote_loose_vertex(*)[3])octahedron, 8, &baked);
    take(baked.data, baked.size);
    mote_buffer_free(&baked);
}

const test_target test_mesh_target = {"mesh", read_mesh, seed};
