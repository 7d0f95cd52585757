/* Writes the parts of a Mote document. */
#include "convert/import/import.h"

#include <ctype.h>

#define MOST_ENTRIES 1000
#define SLOW_RATE 5
#define FASTEST_SPIN 1e5
#define KEY_TOLERANCE 0.004

void mote_set(cJSON *owner, const char *key, cJSON *value) {
    if (!cJSON_ReplaceItemInObjectCaseSensitive(owner, key, value))
        cJSON_AddItemToObject(owner, key, value);
}

void mote_set_number(cJSON *owner, const char *key, double value) {
    mote_set(owner, key, cJSON_CreateNumber(value));
}

void mote_set_text(cJSON *owner, const char *key, const char *text) {
    mote_set(owner, key, cJSON_CreateString(text));
}

void mote_set_vector(cJSON *owner, const char *key, mote_vec3 vector) {
    float parts[] = {vector.x, vector.y, vector.z}, rounding = 1e-5f * mote_length(vector);
    for (int i = 0; i < 3; i++)
        parts[i] = fabsf(parts[i]) <= rounding ? 0 : parts[i];
    mote_set(owner, key, cJSON_CreateFloatArray(parts, 3));
}

void mote_set_range(cJSON *owner, const char *key, mote_range range) {
    if (range.low == range.high) {
        mote_set_number(owner, key, range.low);
        return;
    }
    cJSON *random = cJSON_CreateObject();
    mote_set_number(random, "mean", mote_middle(range));
    mote_set_number(random, "var", fabs(range.high - range.low) / 2);
    mote_set(owner, key, random);
}

void mote_set_spin(cJSON *emitter, mote_range spin) {
    mote_set_range(emitter, "spin", mote_limit_range(spin, -FASTEST_SPIN, FASTEST_SPIN));
}

static cJSON *create_color(const double rgba[4]) {
    unsigned bytes[4];
    for (int c = 0; c < 4; c++)
        bytes[c] = (unsigned)lround(255 * mote_limit_to(rgba[c], 0, 1));
    char *text = mote_format("#%02x%02x%02x%02x", bytes[0], bytes[1], bytes[2], bytes[3]);
    text[bytes[3] == 255 ? 7 : 9] = '\0';
    return cJSON_CreateString(text);
}

void mote_set_color(cJSON *owner, const char *key, const double rgba[4]) {
    mote_set(owner, key, create_color(rgba));
}

void mote_set_colors(cJSON *emitter, const double mean[4], const double variance[4]) {
    mote_set_color(emitter, "color", mean);
    /* An alpha of ff would mean that it does not vary. */
    double spread[4] = {variance[0], variance[1], variance[2], variance[3] > 0 ? fmin(variance[3], 0.996) : 1};
    if (variance[0] + variance[1] + variance[2] + variance[3] > 0.002)
        mote_set_color(emitter, "color_var", spread);
}

static bool is_straight(const mote_samples *samples, int channels, int from, int to, double tolerance) {
    for (int i = from + 1; i < to; i++)
        for (int c = 0; c < channels; c++) {
            double start = samples->at[from][c], line = start + (samples->at[to][c] - start) * (i - from) / (to - from);
            if (fabs(samples->at[i][c] - line) > tolerance)
                return false;
        }
    return true;
}

static cJSON *create_sample(const double *values, int channels) {
    return channels == 1 ? cJSON_CreateNumber(mote_limit_to(values[0], 0, 1e4)) : create_color(values);
}

void mote_set_keys(cJSON *owner, const char *key, const mote_samples *samples, int channels, double end) {
    double peak = 1;
    for (int i = 0; i <= MOTE_STEPS; i++)
        peak = fmax(peak, samples->at[i][0]);
    cJSON *keys = cJSON_CreateArray();
    for (int i = 0, last = 0; i <= MOTE_STEPS; i++) {
        if (i > 0 && i < MOTE_STEPS && is_straight(samples, channels, last, i + 1, KEY_TOLERANCE * peak))
            continue;
        cJSON *pair = cJSON_CreateArray();
        cJSON_AddItemToArray(pair, cJSON_CreateNumber(end * i / MOTE_STEPS));
        cJSON_AddItemToArray(pair, create_sample(samples->at[i], channels));
        cJSON_AddItemToArray(keys, pair);
        last = i;
    }
    cJSON *first = create_sample(samples->at[0], channels);
    bool is_level =
        cJSON_GetArraySize(keys) == 2 && cJSON_Compare(first, create_sample(samples->at[MOTE_STEPS], channels), true);
    mote_set(owner, key, is_level ? first : keys);
}

cJSON *mote_object_at(cJSON *owner, const char *key) {
    cJSON *part = cJSON_GetObjectItemCaseSensitive(owner, key);
    return part ? part : cJSON_AddObjectToObject(owner, key);
}

static const char *free_name(const cJSON *collection, const char *title) {
    char stem[56];
    size_t length = 0;
    for (; *title && length < sizeof stem - 1; title++)
        if (isalnum((unsigned char)*title) || *title == '_')
            stem[length++] = *title;
        else if (length && stem[length - 1] != '-')
            stem[length++] = '-';
    stem[length - (length && stem[length - 1] == '-')] = '\0';
    const char *base = length ? stem : "particles", *name = mote_format("%s", base);
    for (int number = 2; cJSON_GetObjectItemCaseSensitive(collection, name); number++)
        name = mote_format("%s-%d", base, number);
    return name;
}

cJSON *mote_add_entry(cJSON *owner, const char *key, const char *name, const char *type) {
    cJSON *collection = mote_object_at(owner, key);
    if (cJSON_GetArraySize(collection) >= MOST_ENTRIES)
        mote_import_fail(0, "it would need more %s than an effect may have", key);
    cJSON *entry = cJSON_AddObjectToObject(collection, free_name(collection, name));
    if (type)
        mote_set_text(entry, "type", type);
    return entry;
}

cJSON *mote_add_operator(cJSON *system, const char *name, const char *type) {
    cJSON *added = mote_add_entry(system, "operators", name, type);
    mote_set_text(added, "frame", "effect");
    return added;
}

cJSON *mote_add_spawn(cJSON *system, const char *trigger, double seconds, const cJSON *into, double count) {
    cJSON *rule = mote_add_entry(system, "rules", into->string, NULL), *when = mote_object_at(rule, "when");
    mote_set_text(when, "type", trigger);
    if (strcmp(trigger, "age") == 0 || strcmp(trigger, "every") == 0)
        mote_set_number(when, "seconds", mote_limit_to(seconds, 0.001, MOTE_FOREVER));
    mote_set_text(rule, "into", into->string);
    mote_set_number(rule, "count", mote_limit_to(round(count), 0, 1e6));
    return rule;
}

cJSON *mote_add_carrier(cJSON *effect, const char *name, mote_range life, const cJSON *like) {
    cJSON *system = mote_add_entry(effect, "systems", name, NULL);
    cJSON *emitter = mote_add_entry(system, "emitters", "carrier", NULL);
    mote_set_number(emitter, "speed", 0);
    mote_set_number(emitter, "size", 0);
    mote_set_range(emitter, "life", life);
    if (cJSON_HasObjectItem(like, "operators"))
        mote_set(system, "operators", cJSON_Duplicate(cJSON_GetObjectItem(like, "operators"), true));
    return system;
}

cJSON *mote_set_shape(cJSON *emitter, const char *type, mote_vec3 center, mote_vec3 x, mote_vec3 y) {
    cJSON *shape = cJSON_CreateObject();
    mote_set(emitter, "shape", shape);
    mote_set_text(shape, "type", type);
    if (mote_length(center) > 0)
        mote_set_vector(shape, "center", center);
    mote_vec3 z = mote_cross(x, y), angles = {atan2f(y.z, y.y), asinf(mote_clamp(z.x, -1, 1)), 0};
    if (fabsf(z.x) < 0.99999f)
        angles = (mote_vec3){atan2f(-z.y, z.z), angles.y, atan2f(-y.x, x.x)};
    if (mote_length(angles) > 1e-4f && strcmp(type, "point") != 0 && strcmp(type, "sphere") != 0)
        mote_set_vector(shape, "rotation", mote_scale(angles, (float)(180 / M_PI)));
    return shape;
}

static void add_drip(cJSON *emitter, double rate, double wait) {
    cJSON *drip = mote_add_entry(emitter, "bursts", "drip", NULL);
    mote_set_number(drip, "count", 1);
    mote_set_number(drip, "at", fmax(wait / rate - 1e-3, 0));
    mote_set_number(drip, "every", 1 / rate);
}

void mote_set_steady_rate(cJSON *emitter, double rate, double wait) {
    bool is_slow = rate * MOTE_FOREVER > 1 && rate < SLOW_RATE;
    mote_set_number(emitter, "rate", is_slow ? 0 : rate);
    if (is_slow)
        add_drip(emitter, rate, wait);
}

void mote_split_emitter(cJSON *system, cJSON *emitter, int parts, cJSON **copies) {
    copies[0] = emitter;
    cJSON *rate = cJSON_GetObjectItem(emitter, "rate");
    double share = rate ? rate->valuedouble / parts : 0;
    /* Equal rates give birth in step, which shows as clumps when they are slow. Those take turns instead. */
    bool takes_turns =
        parts > 1 && share * MOTE_FOREVER > 1 && share < MOTE_FRAME_RATE / 2 && !cJSON_HasObjectItem(emitter, "cycle");
    if (rate)
        mote_set_number(emitter, "rate", takes_turns ? 0 : share);
    for (int i = parts - 1; i >= 0; i--) {
        if (i > 0) {
            copies[i] = mote_add_entry(system, "emitters", emitter->string, NULL);
            copies[i]->child = cJSON_Duplicate(emitter, true)->child;
        }
        cJSON *bursts = cJSON_GetObjectItem(copies[i], "bursts"), *burst;
        cJSON_ArrayForEach(burst, bursts) {
            mote_set_number(burst, "count", floor((cJSON_GetObjectItem(burst, "count")->valuedouble + i) / parts));
        }
        if (takes_turns)
            add_drip(copies[i], share, (i + 0.5) / parts);
    }
}
