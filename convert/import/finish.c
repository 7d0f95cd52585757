/* Brings the importers' effects to metres and upright, with short numbers and without fields that have no effect. */
#include "convert/import/import.h"

#include <stdlib.h>

/* A file with no unit is shrunk by tens until a typical effect of it reaches no further than this. */
#define SENSIBLE_REACH 30.0

static bool is_among(const char *word, const char *words) {
    return word && strstr(words, mote_format(" %s ", word));
}

/* Of a number, a vector, or a random quantity at its largest. */
static double magnitude(const cJSON *owner, const char *key) {
    const cJSON *value = cJSON_GetObjectItem(owner, key), *part;
    double total = cJSON_IsNumber(value) ? fabs(value->valuedouble) : 0;
    cJSON_ArrayForEach(part, value) {
        total = cJSON_IsArray(value) ? hypot(total, part->valuedouble) : total + fabs(part->valuedouble);
    }
    return total;
}

/* Roughly how far from its origin the effect's particles get. */
static double reach_of(const cJSON *effect) {
    double reach = 0;
    const cJSON *systems = cJSON_GetObjectItem(effect, "systems"), *system, *each;
    cJSON_ArrayForEach(system, systems) {
        const cJSON *operators = cJSON_GetObjectItem(system, "operators");
        const cJSON *emitters = cJSON_GetObjectItem(system, "emitters");
        double acceleration = 0;
        cJSON_ArrayForEach(each, operators) acceleration += magnitude(each, "acceleration");
        cJSON_ArrayForEach(each, emitters) {
            const cJSON *shape = cJSON_GetObjectItem(each, "shape");
            double seconds = fmin(magnitude(each, "life"), 3);
            double start = magnitude(shape, "center") + magnitude(shape, "size") / 2 + magnitude(shape, "radius");
            double flight = fmax(magnitude(each, "speed") * seconds, acceleration * seconds * seconds / 2);
            reach = fmax(reach, start + flight + magnitude(each, "size"));
        }
    }
    return reach;
}

static double pick_scale(const cJSON *effects) {
    double logs = 0;
    for (const cJSON *effect = effects->child; effect; effect = effect->next)
        logs += log10(fmax(reach_of(effect), 1) / SENSIBLE_REACH);
    return pow(10, -mote_limit_to(ceil(logs / cJSON_GetArraySize(effects)), 0, 4));
}

static void multiply(cJSON *value, double factor) {
    if (cJSON_IsNumber(value))
        cJSON_SetNumberValue(value, value->valuedouble * factor);
    for (cJSON *part = value->child; part; part = part->next)
        multiply(part, factor);
}

static void scale_fields(cJSON *owner, double scale) {
    const char *type = cJSON_GetStringValue(cJSON_GetObjectItem(owner, "type"));
    for (cJSON *field = owner->child; field; field = field->next)
        if (is_among(field->string, " shape "))
            scale_fields(field, scale);
        else if (is_among(field->string, " strength ") && is_among(type, " attract "))
            multiply(field, scale * scale * scale);
        else if (is_among(field->string, " per_meter "))
            multiply(field, 1 / scale);
        else if (is_among(field->string, " center size radius tube_radius height points speed acceleration velocity "
                                         "radial tangential strength wavelength amplitude max min "))
            multiply(field, scale);
}

/* A look's axis is the world's, so the effect's rotation leaves it behind. */
static void turn_axis(cJSON *look, mote_vec3 rotation) {
    const cJSON *axis = cJSON_GetObjectItem(look, "axis");
    if (!axis)
        return;
    const cJSON *x = axis->child, *y = x->next, *z = y->next;
    mote_vec3 was = {(float)x->valuedouble, (float)y->valuedouble, (float)z->valuedouble};
    mote_frame frame = mote_frame_from((mote_vec3){0}, rotation, 1);
    mote_set_vector(look, "axis", mote_frame_direction(&frame, was));
}

static void drop_defaults(cJSON *owner, const char *defaults) {
    for (const cJSON *usual = cJSON_Parse(defaults)->child; usual; usual = usual->next)
        if (cJSON_Compare(cJSON_GetObjectItem(owner, usual->string), usual, true))
            cJSON_DeleteItemFromObject(owner, usual->string);
}

static void shorten_numbers(cJSON *value) {
    if (cJSON_IsNumber(value))
        cJSON_SetNumberValue(value, strtod(mote_format("%.5g", value->valuedouble), NULL) + 0.0);
    for (cJSON *part = value->child; part; part = part->next)
        shorten_numbers(part);
}

static void tidy_system(cJSON *system, double scale, mote_vec3 rotation) {
    cJSON *emitters = cJSON_GetObjectItem(system, "emitters"), *operators = cJSON_GetObjectItem(system, "operators");
    cJSON *look = cJSON_GetObjectItem(system, "look"), *each;
    cJSON_ArrayForEach(each, operators) scale_fields(each, scale);
    cJSON_ArrayForEach(each, emitters) {
        scale_fields(each, scale);
        shorten_numbers(each);
        drop_defaults(each, "{\"shape\":{\"type\":\"point\"},\"direction\":[0,1,0],\"spread\":0,\"ejection\":0,"
                            "\"tilt\":0,\"rate\":0,\"per_meter\":0,\"aspect\":1,\"color\":\"#ffffff\",\"angle\":0,"
                            "\"spin\":0}");
    }
    cJSON *rules = cJSON_GetObjectItem(system, "rules");
    cJSON_ArrayForEach(each, rules) drop_defaults(each, "{\"count\":1,\"chance\":1,\"inherit\":{\"velocity\":0}}");
    turn_axis(look, rotation);
    if (cJSON_Compare(cJSON_GetObjectItem(look, "size"), cJSON_GetObjectItem(look, "size_alt"), true))
        cJSON_DeleteItemFromObject(look, "size_alt");
    if (cJSON_Compare(cJSON_GetObjectItem(look, "color"), cJSON_GetObjectItem(look, "color_alt"), true))
        cJSON_DeleteItemFromObject(look, "color_alt");
    drop_defaults(look, "{\"size\":1,\"color\":\"#ffffff\",\"brightness\":1}");
}

cJSON *mote_finish_document(mote_import *import) {
    cJSON *effects = mote_object_at(import->effects, "effects");
    double scale = import->scale > 0 ? import->scale : pick_scale(effects), edge = 0;
    if (import->scale <= 0 && scale != 1)
        mote_note(import, (mote_file_line){import->files, 0}, "one unit is taken as %g m; `scale` overrides this",
                  scale);
    bool is_alone = !effects->child->next;
    for (cJSON *effect = effects->child; effect; effect = effect->next) {
        const char *up = cJSON_GetStringValue(cJSON_DetachItemFromObject(effect, "up"));
        up = up ? up : import->up;
        mote_vec3 rotation = {strcmp(up, "z") == 0 ? -90.0f : strcmp(up, "-y") == 0 ? 180.0f : 0, 0, 0};
        if (rotation.x != 0)
            mote_set_vector(effect, "rotation", rotation);
        double room = ceil(reach_of(effect) * scale / 2);
        if (!is_alone)
            mote_set_vector(effect, "position", (mote_vec3){(float)fmin(edge + room, 1e6), 0, 0});
        edge += 2 * room;
        cJSON *systems = cJSON_DetachItemFromObject(effect, "systems"), *system;
        cJSON_ArrayForEach(system, systems) tidy_system(system, scale, rotation);
        shorten_numbers(systems);
        mote_set(effect, "systems", systems);
    }
    return is_alone ? cJSON_Duplicate(effects->child, true) : import->effects;
}
