/* A vector field's file, in this process instead of the confined child. */
#include "convert/base/convert.h"
#include "engine/models/vector_box.h"
#include "tests/fuzz/targets.h"

#include <string.h>

static bool read_fga(const uint8_t *bytes, size_t size) {
    mote_buffer output = {0};
    mote_vector_box box;
    bool is_read =
        !mote_convert_fga(&(mote_buffer){.data = (uint8_t *)bytes, .size = (uint32_t)size}, &output) && !output.failed;
    test_require(!is_read || mote_open_vector_box(output.data, output.size, &box), "what is baked can be opened");
    test_note(output.data, output.size);
    mote_buffer_free(&output);
    return is_read;
}

static void seed(const char *scene, test_seed_taker *take) {
    static const char file[] = "2.0,1,2,\r\n-1,0,-1e1,\r\n1,0,10,\r\n1,0,0,\r\n0,.5,0,\r\n0,0,-1,\r\n2,2,2,\r\n";
    if (scene == test_small_scene)
        take((const uint8_t *)file, strlen(file));
}

const test_target test_fga_target = {"fga", read_fga, seed};
