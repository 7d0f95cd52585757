/* The snapshot codec's entropy coder. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "engine/base/math.h"
#include "protocol/snapshot/lists.h"

typedef void put_function(mote_buffer *out, const uint32_t *values, uint32_t count);
typedef bool get_function(mote_reader *in, uint32_t *values, uint32_t count);

/* Returns the size in bytes. */
static uint32_t round_trip(put_function *put, get_function *get, const uint32_t *values, uint32_t count) {
    uint32_t back[MOTE_MAX_LIST];
    mote_buffer out = {0};
    put(&out, values, count);
    mote_reader in = mote_read(out.data, out.size), short_of_a_byte = mote_read(out.data, out.size - 1);
    assert_true(get(&in, back, count));
    assert_int_equal(mote_remaining(&in), 0);
    assert_memory_equal(values, back, count * sizeof *back);
    assert_false(get(&short_of_a_byte, back, count) && !short_of_a_byte.failed);
    uint32_t size = out.size;
    mote_buffer_free(&out);
    return size;
}

static void any_numbers_come_back_as_they_were(void **state) {
    (void)state;
    uint32_t values[MOTE_MAX_LIST];
    for (uint32_t seed = 0; seed < 3000; seed++) {
        uint32_t count = 1 + mote_mix(seed, 0) % (seed % 3 ? 100 : MOTE_MAX_LIST), shift = mote_mix(seed, 1) % 32;
        uint32_t base = seed % 5 ? 0 : mote_mix(seed, 2), stride = seed % 7 ? 0 : mote_mix(seed, 3);
        float zeros = mote_unit_random(seed, 4) * 1.1f;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t key = mote_mix(seed, 5 + i), noise = key >> (seed % 2 ? shift : key % 32);
            values[i] = base + i * stride + (mote_unit_random(key, 0) < zeros ? 0 : noise);
        }
        round_trip(mote_put_list, mote_get_list, values, count);
        round_trip(mote_put_column, mote_get_column, values, count);
    }
}

static void geometric_numbers_cost_little_more_than_their_entropy(void **state) {
    (void)state;
    const double chances_of_zero[] = {0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98};
    uint32_t values[MOTE_MAX_LIST];
    for (size_t k = 0; k < MOTE_COUNT_OF(chances_of_zero); k++) {
        double p = chances_of_zero[k], entropy = -(p * log2(p) + (1 - p) * log2(1 - p)) / p;
        for (uint32_t i = 0; i < MOTE_MAX_LIST; i++)
            values[i] = (uint32_t)(log(1.0 - mote_unit_random(9, i)) / log(1 - p));
        double bits = 8.0 * round_trip(mote_put_list, mote_get_list, values, MOTE_MAX_LIST) / MOTE_MAX_LIST;
        assert_true(bits < entropy * 1.05 + 0.1);
    }
}

static void an_even_progression_costs_a_few_bytes(void **state) {
    (void)state;
    uint32_t values[MOTE_MAX_LIST];
    for (uint32_t i = 0; i < MOTE_MAX_LIST; i++)
        values[i] = UINT32_MAX - 1000 + 7 * i;
    assert_in_range(round_trip(mote_put_column, mote_get_column, values, MOTE_MAX_LIST), 1, 5);
}

static void the_documented_examples_decode(void **state) {
    (void)state;
    uint32_t values[4];
    const uint8_t packed[] = {0x03, 0xc5, 0x05}, coded[] = {0x21, 0x00, 0x09, 0x21, 0, 0, 0, 0x02, 0x3a};
    const uint8_t sparse[] = {0x22, 0x01, 0x02, 0x02, 0x03}, chained[] = {0x05, 0x12, 0x00};
    mote_reader in = mote_read(packed, sizeof packed);
    assert_true(mote_get_list(&in, values, 4));
    assert_memory_equal(values, ((uint32_t[]){5, 0, 7, 2}), sizeof values);
    in = mote_read(coded, sizeof coded);
    assert_true(mote_get_list(&in, values, 4));
    assert_memory_equal(values, ((uint32_t[]){0, 1, 9, 0}), sizeof values);
    in = mote_read(sparse, sizeof sparse);
    assert_true(mote_get_list(&in, values, 4));
    assert_memory_equal(values, ((uint32_t[]){0, 0, 4, 0}), sizeof values);
    in = mote_read(chained, sizeof chained);
    assert_true(mote_get_column(&in, values, 4));
    assert_memory_equal(values, ((uint32_t[]){10, 11, 12, 13}), sizeof values);
}

static void impossible_codes_and_slots_are_refused(void **state) {
    (void)state;
    uint32_t values[MOTE_MAX_LIST];
    const uint8_t three_one_bit_words[] = {0x21, 0x00, 0x03, 0x11, 0x01, 0x00}, slot_4[] = {0x22, 0x01, 0x04, 0x00};
    const uint8_t wrapping_gap[] = {0x02, 0x00, 0x20, 0xff, 0xff, 0xff, 0xff};
    mote_reader in = mote_read(three_one_bit_words, sizeof three_one_bit_words);
    assert_false(mote_get_list(&in, values, 4));
    in = mote_read(slot_4, sizeof slot_4);
    assert_false(mote_get_list(&in, values, 4));
    in = mote_read(wrapping_gap, sizeof wrapping_gap);
    assert_int_equal(mote_get_slots(&in, values, 100), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_numbers_come_back_as_they_were),
        cmocka_unit_test(geometric_numbers_cost_little_more_than_their_entropy),
        cmocka_unit_test(an_even_progression_costs_a_few_bytes),
        cmocka_unit_test(the_documented_examples_decode),
        cmocka_unit_test(impossible_codes_and_slots_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
