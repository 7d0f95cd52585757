/* The snapshot decoder on bad input and short of memory. Most of these checks bite under ASan. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "protocol/snapshot/sections.h"
#include "tests/support/snapshots.h"

/* This program is its own host, so that it can count allocations and refuse them. */
static uint64_t allocations, refused_allocation = UINT64_MAX;
static size_t largest_allocation;

void *mote_allocate(size_t size) {
    largest_allocation = size > largest_allocation ? size : largest_allocation;
    void *memory = NULL;
    return allocations++ == refused_allocation || posix_memalign(&memory, MOTE_ALIGNMENT, size) ? NULL : memory;
}

void mote_release(void *memory) {
    free(memory);
}

#define EMITTER                                                                                                        \
    "'emitters': {'e': {'rate': 150, 'spread': 60, 'speed': 1.5, 'life': {'mean': 0.5, 'var': 0.2}, 'color_var': "     \
    "'#202020', 'size': {'mean': 0.2, 'var': 0.1}, 'heat': {'mean': 0.5, 'var': 0.5}}}"

static const char scene[] =
    "{'params': {'k': {'value': 1}}, 'effects': {'near': {'systems': {"
    "'bouncing': {" EMITTER ", 'operators': {'g': {'type': 'force', 'acceleration': [0, -20, 0]}, "
    "'floor': {'type': 'collide', 'shape': {'type': 'plane'}}}},"
    "'drifting': {" EMITTER ", 'attributes': {'a': '=random()'}, 'look': {'size': '=a * k + speed + time'}, "
    "'operators': {'wind': {'type': 'turbulence', 'strength': 6}, 'o': {'type': 'formula', 'set': {'a': '=a + "
    "age'}}}}}},"
    "'far': {'position': [30000, 0, 0], 'systems': {'s': {'emitters': {'e': {'rate': 20, 'spread': 90}}}}}}}";

/* A key, and the snapshot after it, which has every kind of section that a snapshot can. */
typedef struct {
    mote_buffer payload[2];
} sample;

static void keep_payload(mote_buffer *to, const mote_buffer *frame) {
    mote_reader payload = test_frame_payload(frame);
    mote_put_bytes(to, payload.at, mote_remaining(&payload));
}

static int make_sample(void **state) {
    static sample made;
    test_stream stream = test_stream_create(scene);
    test_stream_follow(&stream, 15);
    mote_buffer key = {0};
    mote_snapshot_put_key(stream.encoder, &key);
    keep_payload(&made.payload[0], &key);
    test_world_request(&stream.source, "PUT", "/effects/far/systems/s/emitters/e/size", "3");
    test_world_request(&stream.source, "PUT", "/effects/far/tint", "'#ff0000'");
    test_world_request(&stream.source, "POST", "/effects/far/restart", NULL);
    test_stream_follow(&stream, 1);
    keep_payload(&made.payload[1], &stream.frame);
    mote_buffer_free(&key);
    test_stream_destroy(&stream);
    *state = &made;
    return 0;
}

static int free_sample(void **state) {
    sample *made = *state;
    mote_buffer_free(&made->payload[0]);
    mote_buffer_free(&made->payload[1]);
    return 0;
}

static void draw_all(mote_snapshot_decoder *decoder) {
    static mote_sprite sprites[MOTE_CHUNK_SIZE];
    for (uint32_t index = 0; index < mote_snapshot_system_count(decoder); index++) {
        mote_view view = mote_snapshot_view(decoder, index, (double)mote_snapshot_tick(decoder) - 1.25);
        for (uint32_t c = 0; c < view.chunk_count; c++) {
            mote_chunk chunk;
            view.read_chunk(&view, c, &chunk);
            uint32_t count = mote_draw_chunk(mote_kernels_best(), &view, &chunk, sprites);
            for (uint32_t i = 0; i < count; i++)
                assert_true(isfinite(sprites[i].x) && isfinite(sprites[i].y) && isfinite(sprites[i].z));
        }
    }
}

/* Plays the sample with `size` bytes in place of one payload. Returns the particles at the end, or -1 if refused. */
static int64_t play(const sample *made, int replaced, const uint8_t *bytes, size_t size) {
    uint8_t *exact = malloc(size + !size);
    memcpy(exact, bytes, size);
    mote_reader payload[2];
    for (int i = 0; i < 2; i++)
        payload[i] = i == replaced ? mote_read(exact, size) : mote_read(made->payload[i].data, made->payload[i].size);
    mote_snapshot_decoder *decoder = mote_snapshot_decoder_create();
    int64_t particles = -1;
    if (decoder && mote_snapshot_read_key(decoder, payload[0])) {
        draw_all(decoder);
        if (mote_snapshot_read(decoder, payload[1])) {
            draw_all(decoder);
            particles = mote_snapshot_particles(decoder);
        }
    }
    mote_snapshot_decoder_destroy(decoder);
    free(exact);
    return particles;
}

static int64_t play_intact(const sample *made) {
    return play(made, 0, made->payload[0].data, made->payload[0].size);
}

static void a_payload_cut_inside_a_section_is_refused(void **state) {
    const sample *made = *state;
    for (int which = 0; which < 2; which++) {
        const mote_buffer *whole = &made->payload[which];
        uint32_t accepted = 0;
        for (uint32_t size = 0; size < whole->size; size++)
            accepted += play(made, which, whole->data, size) >= 0;
        /* The snapshot can end after its header, or after one or two of its three systems. */
        assert_int_equal(accepted, which ? 3 : 0);
    }
}

static void corruption_is_refused_or_harmless(void **state) {
    const sample *made = *state;
    uint32_t refused = 0, rounds = 6000;
    largest_allocation = 0;
    for (uint32_t seed = 0; seed < rounds; seed++) {
        int which = seed % 3 != 0;
        mote_buffer bytes = {0};
        mote_put_bytes(&bytes, made->payload[which].data, made->payload[which].size);
        for (uint32_t i = 0; i <= seed % 4; i++) {
            uint32_t key = mote_mix(seed, i), noise = mote_mix(key, 1);
            uint8_t *byte = &bytes.data[key % bytes.size];
            *byte = (uint8_t)(noise % 3 == 0 ? noise >> 8 : noise % 3 == 1 ? *byte ^ 1u << (noise >> 8) % 8 : 0xff);
        }
        refused += play(made, which, bytes.data, bytes.size) < 0;
        mote_buffer_free(&bytes);
    }
    assert_in_range(refused, 1, rounds - 1);
    assert_true(largest_allocation < 1 << 20);
}

static void copy_header(mote_reader *in, mote_buffer *out) {
    for (int i = 0; i < 3; i++)
        mote_put_varint(out, mote_get_varint(in));
}

static void put_unknown_section(mote_buffer *out, uint8_t type) {
    mote_put_u8(out, type);
    mote_put_text(out, "from a later version");
}

static void unknown_sections_and_longer_known_ones_are_skipped(void **state) {
    const sample *made = *state;
    mote_reader in = mote_read(made->payload[1].data, made->payload[1].size);
    mote_buffer out = {0};
    copy_header(&in, &out);
    while (mote_remaining(&in)) {
        put_unknown_section(&out, 200);
        uint8_t type = mote_get_u8(&in);
        mote_reader system = mote_get_block(&in);
        uint32_t start = mote_section_begin(&out, type);
        mote_put_varint(&out, mote_get_varint(&system));
        for (int text = 0; type == MOTE_SECTION_NEW_SYSTEM && text < 2; text++) {
            char name[MOTE_NAME_SIZE];
            assert_true(mote_get_text(&system, name, sizeof name));
            mote_put_text(&out, name);
        }
        put_unknown_section(&out, 31);
        while (mote_remaining(&system)) {
            uint32_t inner = mote_section_begin(&out, mote_get_u8(&system));
            mote_reader body = mote_get_block(&system);
            mote_put_bytes(&out, body.at, mote_remaining(&body));
            mote_put_u32(&out, 0xdeadbeef);
            mote_close_block(&out, inner);
        }
        put_unknown_section(&out, 200);
        mote_close_block(&out, start);
    }
    assert_true(play_intact(made) > 100);
    assert_int_equal(play(made, 1, out.data, out.size), play_intact(made));
    mote_buffer_free(&out);
}

static void another_version_and_a_missed_snapshot_are_refused(void **state) {
    const sample *made = *state;
    for (int field = 0; field < 2; field++) {
        mote_buffer out = {0};
        mote_put_bytes(&out, made->payload[1].data, made->payload[1].size);
        out.data[field] += MOTE_SNAPSHOT_TICKS;
        assert_int_equal(play(made, 1, out.data, out.size), -1);
        mote_buffer_free(&out);
    }
}

static void a_decoder_short_of_memory_says_so(void **state) {
    uint64_t before = allocations;
    play_intact(*state);
    for (uint64_t i = 0, needed = allocations - before; i < needed; i++) {
        refused_allocation = allocations + i;
        assert_int_equal(play_intact(*state), -1);
    }
    refused_allocation = UINT64_MAX;
}

static void an_encoder_short_of_memory_says_so(void **state) {
    (void)state;
    test_world source = test_world_create(scene, NULL, NULL);
    test_world_run(&source, 30);
    bool refused = true;
    for (uint64_t i = 0; refused; i++) {
        mote_snapshot_encoder *encoder = mote_snapshot_encoder_create();
        mote_buffer out = {0};
        refused_allocation = allocations + i;
        mote_snapshot_encode(encoder, source.world, &out);
        refused = allocations > refused_allocation;
        refused_allocation = UINT64_MAX;
        assert_int_equal(out.failed, refused);
        mote_buffer_free(&out);
        mote_snapshot_encoder_destroy(encoder);
    }
    test_world_destroy(&source);
}

static void a_steady_stream_allocates_nothing(void **state) {
    (void)state;
    test_stream stream = test_stream_create(scene);
    /* Long enough for a system to go from corrections to residuals and back, both before the count and during it. */
    test_stream_follow(&stream, 700);
    for (int i = 0; i < 300; i++) {
        test_world_run(&stream.source, MOTE_SNAPSHOT_TICKS);
        uint64_t before = allocations;
        test_stream_send(&stream, 0);
        draw_all(stream.decoder);
        assert_int_equal(allocations, before);
    }
    test_stream_destroy(&stream);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_payload_cut_inside_a_section_is_refused),
        cmocka_unit_test(corruption_is_refused_or_harmless),
        cmocka_unit_test(unknown_sections_and_longer_known_ones_are_skipped),
        cmocka_unit_test(another_version_and_a_missed_snapshot_are_refused),
        cmocka_unit_test(a_decoder_short_of_memory_says_so),
        cmocka_unit_test(an_encoder_short_of_memory_says_so),
        cmocka_unit_test(a_steady_stream_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, make_sample, free_sample);
}
