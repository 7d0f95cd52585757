#include "engine/schema/params.h"

#include "engine/schema/binary.h"

#define VALUE(kind, member, help, ...) MOTE_FIELD_AS("value", kind, mote_param, member, "", help, __VA_ARGS__)
#define ANY_NUMBER .min = -MOTE_LARGEST_NUMBER, .max = MOTE_LARGEST_NUMBER
#define LIMIT(member, help, start)                                                                                     \
    MOTE_FIELD(NUMBER, mote_param, member, "", help, .initial = {start}, ANY_NUMBER, .flags = MOTE_LITERAL | MOTE_JUMPS)
#define SHARED_FIELDS                                                                                                  \
    MOTE_TITLE, MOTE_FIELD_AS("public", BOOL, mote_param, is_public, "",                                               \
                              "Lets `trigger` links set it live, and give it to a one-shot whatever its type.")

static const mote_field number_fields[] = {
    VALUE(NUMBER, numbers, "From `min` to `max`.", ANY_NUMBER, .flags = MOTE_LITERAL),
    LIMIT(min, "The least that it may be.", 0),
    LIMIT(max, "The most that it may be.", 1),
    SHARED_FIELDS,
};

static const mote_field vector_fields[] = {
    VALUE(VECTOR, numbers, "Each component is from `min` to `max`.", ANY_NUMBER, .flags = MOTE_LITERAL),
    LIMIT(min, "The least that a component may be.", -MOTE_MAX_METERS),
    LIMIT(max, "The most that a component may be.", MOTE_MAX_METERS),
    SHARED_FIELDS,
};

static const mote_field color_fields[] = {
    VALUE(COLOR, numbers, "The colour.", .initial = {1, 1, 1, 1}, .max = 1, .flags = MOTE_LITERAL),
    SHARED_FIELDS,
};

static const mote_field text_fields[] = {
    VALUE(TEXT, text, "Only ever text, whatever it starts with.", .flags = MOTE_OPTIONAL),
    MOTE_FIELD(COUNT, mote_param, max_length, "", "The most characters that it may have.", .initial = {64}, .min = 1,
               .max = 1000),
    SHARED_FIELDS,
};

static const mote_field image_fields[] = {
    VALUE(TEXT, text, "The picture.", .flags = MOTE_OPTIONAL | MOTE_ASSET),
    SHARED_FIELDS,
};

static const mote_field target_fields[] = {
    VALUE(TARGET, target, "A point in the world, or the name of an effect to follow.", MOTE_ANY_PLACE),
    SHARED_FIELDS,
};

#define PARAM(name, help) &(const mote_type)MOTE_TYPE(#name, mote_param, name##_fields, help, .roles = 0)

static const mote_type *const types[] = {
    [MOTE_PARAM_NUMBER] = PARAM(number, "A number that formulas read."),
    [MOTE_PARAM_VECTOR] = PARAM(vector, "A vector that formulas read."),
    [MOTE_PARAM_COLOR] = PARAM(color, "A colour that formulas read."),
    [MOTE_PARAM_TEXT] = PARAM(text, "Text for templates."),
    [MOTE_PARAM_IMAGE] = PARAM(image, "An uploaded image."),
    [MOTE_PARAM_TARGET] = PARAM(target, "A place, which a formula reads as a point in the frame of its field."),
};

const mote_family mote_params = {"param", types, MOTE_COUNT_OF(types)};

const mote_effect *mote_parent_of(const mote_scene *scene, const mote_effect *effect) {
    const mote_entry *parent = scene && effect->parent ? mote_map_find(&scene->effects, effect->parent) : NULL;
    return parent ? parent->item.value : NULL;
}

const mote_variant *mote_find_param(const mote_scene *scene, const mote_effect *effect, const char *name) {
    const mote_entry *entry = NULL;
    for (int depth = 0; effect && depth <= MOTE_MAX_PARENTS; depth++, effect = mote_parent_of(scene, effect))
        if ((entry = mote_map_find(&effect->params, name)))
            return &entry->item;
    entry = scene ? mote_map_find(&scene->params, name) : NULL;
    return entry ? &entry->item : NULL;
}

bool mote_adopt_params(mote_effect *effect, const mote_map *params) {
    for (const mote_entry *entry = params->entries; entry && entry < params->entries + params->count; entry++) {
        if (mote_map_find(&effect->params, entry->name))
            continue;
        mote_variant copy = {mote_record_clone(types[entry->item.kind], entry->item.value), entry->item.kind};
        if (!copy.value || !mote_map_insert(&effect->params, entry->name, copy)) {
            mote_record_destroy(types[copy.kind], copy.value);
            return false;
        }
    }
    return true;
}

bool mote_adopt_parents_params(const mote_scene *scene, mote_effect *effect) {
    const mote_effect *parent = effect;
    for (int depth = 0; depth < MOTE_MAX_PARENTS && (parent = mote_parent_of(scene, parent)); depth++)
        if (!mote_adopt_params(effect, &parent->params))
            return false;
    return true;
}

uint32_t mote_param_width(const mote_variant *param) {
    return mote_float_count(&types[param->kind]->fields[0]);
}

void mote_param_range(const mote_variant *param, double *least, double *most) {
    const mote_param *own = param->value;
    bool has_own = param->kind == MOTE_PARAM_NUMBER || param->kind == MOTE_PARAM_VECTOR;
    /* A target is read in a frame that may stand anywhere, at any scale. */
    *least = has_own ? own->min : param->kind == MOTE_PARAM_TARGET ? -__builtin_inf() : 0;
    *most = has_own ? mote_max(own->min, own->max) : param->kind == MOTE_PARAM_TARGET ? __builtin_inf() : 1;
}

void mote_read_param(const mote_variant *param, double value[4]) {
    const float *numbers = mote_field_in(&types[param->kind]->fields[0], param->value);
    double least, most;
    mote_param_range(param, &least, &most);
    /* Budgets rest on the range, and a live value can outlast the range that it was checked against. */
    for (uint32_t i = 0; i < mote_param_width(param); i++)
        value[i] = numbers[i] < least ? least : numbers[i] > most ? most : numbers[i];
}
