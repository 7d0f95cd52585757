/* A formula's text, which an author sends, and its bytecode, which a viewer takes from the stream as it comes. */
#include "engine/formula/machine.h"
#include "protocol/language/language.h"
#include "tests/fuzz/targets.h"
#include "tests/support/random_formulas.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A group of vectors and some more, at any width. */
#define COUNT 40

static const mote_formula_name names[] = {{"power", MOTE_FORMULA_NUMBER, false},
                                          {"paint", MOTE_FORMULA_COLOR, false},
                                          {"who", MOTE_FORMULA_UNTYPED, false},
                                          {"home", MOTE_FORMULA_VECTOR, true}};

static void read_param(const void *source, const char *name, double value[4]) {
    (void)source, (void)name;
    value[0] = 0.75;
}

static void bound_param(const void *source, const char *name, mote_interval range[4]) {
    (void)source, (void)name;
    range[0] = (mote_interval){-1, 2};
}

static int find_attribute(const void *source, const char *name, mote_formula_type type) {
    (void)source;
    return *name == 'h' ? MOTE_MAX_ATTRIBUTES - (int)type : -1;
}

static void run_checked(const mote_buffer *code, const mote_formula_facts *facts) {
    static const float awkward[] = {0, -0.0f, 1, -1, 0.5f, -2.5f, 1e-40f, 3e9f, -FLT_MAX, 8388607.5f, INFINITY, NAN, 7};
    _Alignas(MOTE_ALIGNMENT) float inputs[MOTE_PARTICLE_INPUTS][COUNT], results[4][COUNT];
    mote_formula_particles particles = {.vectors = COUNT / MOTE_LANES};
    for (uint32_t input = 0; input < MOTE_PARTICLE_INPUTS; input++) {
        for (uint32_t i = 0; i < COUNT; i++)
            inputs[input][i] = input == MOTE_INPUT_INDEX    ? (float)i
                               : input == MOTE_INPUT_MOMENT ? (float)i / COUNT / MOTE_TICK_RATE
                                                            : awkward[mote_mix(input, i) % MOTE_COUNT_OF(awkward)];
        particles.arrays[input] = (const floatw *)inputs[input];
    }
    const mote_formula_context context = {12.5, 100, 50, read_param, .find_attribute = find_attribute};
    mote_prepared_formula prepared;
    mote_formula_prepare(code, &context, &prepared);
    mote_formula_run(
        &prepared, &particles, -FLT_MAX, FLT_MAX,
        (floatw *[]){(floatw *)results[0], (floatw *)results[1], (floatw *)results[2], (floatw *)results[3]});
    mote_interval bounds[4];
    mote_formula_bound(code, &(mote_formula_ranges){20, 100, 99, .bound_param = bound_param}, bounds);
    double value[4];
    mote_formula_evaluate(code, &context, -DBL_MAX, DBL_MAX, value);
    for (uint32_t part = 0; part < facts->type; part++) {
        test_require(facts->varies || (value[part] >= bounds[part].low && value[part] <= bounds[part].high),
                     "a shared value is within its bounds");
        for (uint32_t i = 0; i < COUNT; i++)
            test_require(isfinite(results[part][i]) && results[part][i] >= (float)bounds[part].low &&
                             results[part][i] <= (float)bounds[part].high,
                         "a particle's value is finite and within its bounds");
        test_note(results[part], sizeof results[part]);
    }
}

static bool compile(const char *text, mote_formula_stage stage, mote_buffer *code, mote_error *error) {
    return mote_formula_compile(text, &(mote_formula_scope){stage, names, MOTE_COUNT_OF(names)}, MOTE_FORMULA_UNTYPED,
                                "", code, error);
}

static bool read_formula(const uint8_t *bytes, size_t size) {
    char *text = calloc(size + 1, 1);
    if (!text)
        return false;
    memcpy(text, bytes, size);
    mote_buffer code = {0};
    mote_error error;
    mote_formula_facts facts;
    bool accepted = compile(text, MOTE_EACH_PARTICLE, &code, &error) ||
                    (error.status == MOTE_INVALID && compile(text, MOTE_AFTER_BIRTH, &code, &error));
    if (accepted) {
        test_require(mote_formula_check(&code, &facts), "the engine takes what the compiler makes");
        run_checked(&code, &facts);
    } else {
        test_require(error.status != MOTE_INVALID || (error.column >= 1 && error.column <= size + 1),
                     "a mistake has a column in the text");
        test_refusal(&error);
    }
    mote_buffer_free(&code);
    free(text);
    return accepted;
}

static bool read_bytecode(const uint8_t *bytes, size_t size) {
    mote_buffer code = {0};
    mote_put_bytes(&code, bytes, size);
    mote_formula_facts facts;
    /* The input itself is checked too, since a buffer has room to spare in which ASan would miss a read. */
    bool accepted =
        mote_formula_check(&(mote_buffer){.data = (uint8_t *)bytes, .size = (uint32_t)size}, &facts) && !code.failed;
    if (accepted)
        run_checked(&code, &facts);
    mote_buffer_free(&code);
    return accepted;
}

/* One for each scene, and for the small scene one that has a little of everything. */
static void choose_text(const char *scene, char *text, size_t capacity) {
    if (scene == test_small_scene)
        snprintf(text, capacity,
                 "=let r = length(home - position); mix(paint, hsv(r ^ power, 1, noise(time)), age < 1 ? 0.5 : "
                 "curl(velocity).x)");
    else
        test_formula_text(&(test_formula){mote_mix_text(0, scene), strlen(scene) % 2, true, true}, text, capacity);
}

static void seed_formula(const char *scene, test_seed_taker *take) {
    char text[1024];
    choose_text(scene, text, sizeof text);
    take((const uint8_t *)text, strlen(text));
}

static void seed_bytecode(const char *scene, test_seed_taker *take) {
    char text[1024];
    choose_text(scene, text, sizeof text);
    mote_buffer code = {0};
    mote_error error;
    test_require(compile(text, MOTE_EACH_PARTICLE, &code, &error), "a seed compiles");
    take(code.data, code.size);
    mote_buffer_free(&code);
}

const test_target test_formula_target = {"formula", read_formula, seed_formula};
const test_target test_bytecode_target = {"bytecode", read_bytecode, seed_bytecode};
