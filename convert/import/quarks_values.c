#include "convert/import/quarks.h"

#include <stdlib.h>

const char *mote_text_of(const cJSON *owner, const char *key) {
    const char *text = cJSON_GetStringValue(mote_quarks_member(owner, key));
    if (!text || !*text)
        return "";
    size_t length = strlen(text);
    return *text == ' ' || text[length - 1] == ' ' ? mote_trim_copy(text, length) : text;
}

static double number_or(const cJSON *value, double usual) {
    const char *text = cJSON_GetStringValue(value);
    char *end = NULL;
    double number = text ? strtod(text, &end) : cJSON_GetNumberValue(value);
    return isnan(number) || (text && end == text) ? usual : mote_limit_to(number, -1e9, 1e9);
}

double mote_number_of(const cJSON *owner, const char *key, double usual) {
    return number_or(mote_quarks_member(owner, key), usual);
}

mote_vec3 mote_vector_of(const cJSON *owner, const char *key) {
    const cJSON *vector = mote_quarks_member(owner, key);
    float parts[3];
    for (int i = 0; i < 3; i++)
        parts[i] = (float)number_or(cJSON_IsArray(vector) ? cJSON_GetArrayItem(vector, i)
                                                          : mote_quarks_member(vector, (char[]){(char)('x' + i), 0}),
                                    0);
    return (mote_vec3){parts[0], parts[1], parts[2]};
}

bool mote_has_type(const cJSON *owner, const char *type) {
    return strcasecmp(mote_text_of(owner, "type"), type) == 0;
}

const cJSON *mote_linked(const mote_quarks_part *part, const char *table, const char *uuid) {
    const cJSON *entry = *uuid ? mote_first_of(part->root, table) : NULL;
    while (entry && strcmp(mote_text_of(entry, "uuid"), uuid) != 0)
        entry = entry->next;
    return entry;
}

const cJSON *mote_behavior(const mote_quarks_part *part, const char *type) {
    const cJSON *behavior = mote_first_of(part->settings, "behaviors");
    while (behavior && !mote_has_type(behavior, type))
        behavior = behavior->next;
    return behavior;
}

void mote_quarks_note(const mote_quarks_part *part, const char *word, const char *text) {
    const mote_foreign_file *file = part->import->files;
    const char *at = strstr(part->text, mote_format("\"%s\"", word));
    mote_note(part->import, (mote_file_line){file, mote_line_at(file, at ? at : part->text)}, "%.60s: %.60s: %s",
              part->system->string, word, text);
}

/* The last of `pieces` that starts by `*t`, which becomes the share of the way from it to the next. */
static const cJSON *piece_at(const cJSON *piece, const char *start_key, double *t) {
    while (piece && piece->next && mote_number_of(piece->next, start_key, 0) <= *t &&
           mote_number_of(piece->next, start_key, 0) < 1)
        piece = piece->next;
    double start = mote_number_of(piece, start_key, 0), end = mote_number_of(piece ? piece->next : NULL, start_key, 1);
    *t = end > start ? mote_limit_to((*t - start) / (end - start), 0, 1) : 0;
    return piece;
}

double mote_generate(const cJSON *generator, double t, double draw) {
    if (mote_has_type(generator, "IntervalValue"))
        return mote_number_of(generator, "a", 0) * (1 - draw) + mote_number_of(generator, "b", 0) * draw;
    if (mote_has_type(generator, "Vector3Function"))
        return mote_generate(mote_quarks_member(generator, "y"), t, draw);
    if (!mote_has_type(generator, "PiecewiseBezier"))
        return mote_number_of(generator, "value", number_or(generator, 0));
    const cJSON *curve = mote_quarks_member(piece_at(mote_first_of(generator, "functions"), "start", &t), "function");
    double rest = 1 - t;
    return rest * rest * (rest * mote_number_of(curve, "p0", 0) + 3 * t * mote_number_of(curve, "p1", 0)) +
           t * t * (3 * rest * mote_number_of(curve, "p2", 0) + t * mote_number_of(curve, "p3", 0));
}

mote_range mote_generated_range(const cJSON *generator) {
    double ends[2] = {0};
    int steps = mote_changes_with_time(generator) ? MOTE_STEPS : 1;
    for (int end = 0; end < 2; end++)
        for (int i = 0; i < steps; i++)
            ends[end] += mote_generate(generator, (i + 0.5) / steps, end) / steps;
    return (mote_range){fmin(ends[0], ends[1]), fmax(ends[0], ends[1])};
}

bool mote_changes_with_time(const cJSON *generator) {
    for (int i = 1; i <= 8; i++)
        if (fabs(mote_generate(generator, i / 8.0, 0) - mote_generate(generator, 0, 0)) > 1e-6)
            return true;
    return false;
}

static void mix_colors(const cJSON *from, const cJSON *to, double share, double rgba[4]) {
    static const char *const channels[] = {"r", "g", "b", "a"};
    for (int c = 0; c < 4; c++)
        rgba[c] = mote_number_of(from, channels[c], 1) * (1 - share) + mote_number_of(to, channels[c], 1) * share;
}

static const cJSON *value_after(const cJSON *key) {
    return mote_quarks_member(key && key->next ? key->next : key, "value");
}

void mote_generate_color(const cJSON *generator, double t, double draw, double rgba[4]) {
    if (mote_has_type(generator, "RandomColorBetweenGradient")) {
        double other[4];
        mote_generate_color(mote_quarks_member(generator, "gradient1"), t, draw, rgba);
        mote_generate_color(mote_quarks_member(generator, "gradient2"), t, draw, other);
        for (int c = 0; c < 4; c++)
            rgba[c] += (other[c] - rgba[c]) * draw;
    } else if (mote_quarks_member(generator, "functions")) {
        const cJSON *range =
            mote_quarks_member(piece_at(mote_first_of(generator, "functions"), "start", &t), "function");
        mix_colors(mote_quarks_member(range, "a"), mote_quarks_member(range, "b"), t, rgba);
    } else if (mote_has_type(generator, "Gradient")) {
        double share = t;
        const cJSON *key = piece_at(mote_first_of(mote_quarks_member(generator, "color"), "keys"), "pos", &share);
        mix_colors(mote_quarks_member(key, "value"), value_after(key), share, rgba);
        key = piece_at(mote_first_of(mote_quarks_member(generator, "alpha"), "keys"), "pos", &t);
        rgba[3] = mote_number_of(key, "value", 1) * (1 - t) + number_or(value_after(key), 1) * t;
    } else if (mote_quarks_member(generator, "color")) {
        mix_colors(mote_quarks_member(generator, "color"), NULL, 0, rgba);
    } else {
        mix_colors(mote_quarks_member(generator, "a"), mote_quarks_member(generator, "b"), draw, rgba);
    }
}
