#include "native/render/datum.h"

#include "engine/schema/cbor.h"
#include "picture/lighting.h"

#include <stdio.h>
#include <string.h>

uint32_t mote_datum_open(mote_datum *list) {
    if (!list->at)
        return 0;
    return mote_cbor_get(list, mote_cbor_next_is(list, MOTE_CBOR_MAP) ? MOTE_CBOR_MAP : MOTE_CBOR_ARRAY);
}

mote_datum mote_datum_next(mote_datum *list, char name[MOTE_NAME_SIZE]) {
    if (name && !mote_cbor_get_text(list, name, MOTE_NAME_SIZE))
        name[0] = '\0';
    mote_datum item = *list;
    mote_cbor_skip(list, 1);
    return list->failed || mote_cbor_take_null(&item) ? (mote_datum){0} : item;
}

mote_datum mote_datum_member(mote_datum map, const char *name) {
    char key[MOTE_NAME_SIZE];
    for (uint32_t left = mote_datum_open(&map); left; left--) {
        mote_datum value = mote_datum_next(&map, key);
        if (strcmp(key, name) == 0)
            return value;
    }
    return (mote_datum){0};
}

static float get_number(mote_datum *in) {
    if (mote_cbor_next_is(in, MOTE_CBOR_UNSIGNED))
        return (float)mote_cbor_get(in, MOTE_CBOR_UNSIGNED);
    uint8_t head = mote_remaining(in) ? *in->at : 0;
    if (head == (MOTE_CBOR_SIMPLE << 5 | MOTE_CBOR_TRUE) || head == (MOTE_CBOR_SIMPLE << 5 | MOTE_CBOR_FALSE))
        return mote_cbor_get(in, MOTE_CBOR_SIMPLE) == MOTE_CBOR_TRUE;
    return mote_cbor_get_float(in);
}

bool mote_datum_floats(mote_datum value, float *values, uint32_t count) {
    if (!value.at || (count > 1 && mote_datum_open(&value) < count))
        return false;
    for (uint32_t i = 0; i < count; i++)
        values[i] = get_number(&value);
    return true;
}

float mote_datum_number(mote_datum map, const char *name, float fallback) {
    mote_datum_floats(mote_datum_member(map, name), &fallback, 1);
    return fallback;
}

uint32_t mote_datum_count(mote_datum map, const char *name) {
    mote_datum value = mote_datum_member(map, name);
    return value.at ? mote_cbor_get(&value, MOTE_CBOR_UNSIGNED) : 0;
}

mote_vec3 mote_datum_vector(mote_datum map, const char *name, mote_vec3 fallback) {
    float v[3];
    return mote_datum_floats(mote_datum_member(map, name), v, 3) ? (mote_vec3){v[0], v[1], v[2]} : fallback;
}

mote_vec3 mote_datum_light(mote_datum map, const char *name, mote_vec3 fallback) {
    float c[3];
    if (!mote_datum_floats(mote_datum_member(map, name), c, 3))
        return fallback;
    return (mote_vec3){mote_to_linear(c[0]), mote_to_linear(c[1]), mote_to_linear(c[2])};
}

void mote_datum_text(mote_datum map, const char *name, const char *fallback, char text[MOTE_NAME_SIZE]) {
    mote_datum value = mote_datum_member(map, name);
    if (!value.at || !mote_cbor_get_text(&value, text, MOTE_NAME_SIZE))
        snprintf(text, MOTE_NAME_SIZE, "%s", fallback);
}

bool mote_datum_is(mote_datum map, const char *name, const char *word) {
    char text[MOTE_NAME_SIZE];
    mote_datum_text(map, name, "", text);
    return strcmp(text, word) == 0;
}

mote_color mote_datum_color(mote_datum map, const char *name, mote_color fallback) {
    mote_datum_floats(mote_datum_member(map, name), &fallback.r, 4);
    return fallback;
}
