/* Only standard keywords are used, because strict validators refuse others. So a unit is part of the description. */
#include "protocol/document/schema.h"

#include "engine/schema/formulas.h"
#include "protocol/document/tables.h"
#include "protocol/document/templates.h"
#include "protocol/document/type_list.h"
#include "protocol/language/language.h"

#define NAME_PATTERN "^[A-Za-z0-9_-]{1,64}$"
#define IDENTIFIER_PATTERN "^[A-Za-z_][A-Za-z0-9_]{0,63}$"
#define FORMULA "formula"

static void put(cJSON *object, const char *key, cJSON *value) {
    if (!cJSON_AddItemToObject(object, key, value))
        cJSON_Delete(value);
}

static void push(cJSON *list, cJSON *value) {
    if (!cJSON_AddItemToArray(list, value))
        cJSON_Delete(value);
}

static cJSON *holding(const char *key, cJSON *value) {
    cJSON *object = cJSON_CreateObject();
    put(object, key, value);
    return object;
}

static cJSON *pair(cJSON *first, cJSON *second) {
    cJSON *list = cJSON_CreateArray();
    push(list, first);
    push(list, second);
    return list;
}

static cJSON *of_type(const char *type) {
    return holding("type", cJSON_CreateString(type));
}

static cJSON *either(cJSON *first, cJSON *second) {
    return holding("anyOf", pair(first, second));
}

static cJSON *matching(const char *pattern) {
    cJSON *schema = of_type("string");
    cJSON_AddStringToObject(schema, "pattern", pattern);
    return schema;
}

static cJSON *requiring(const char *key) {
    return holding("required", cJSON_CreateStringArray(&key, 1));
}

static cJSON *list_of(const char *key, cJSON *items, int fewest, int most) {
    cJSON *schema = of_type("array");
    put(schema, key, items);
    cJSON_AddNumberToObject(schema, "minItems", fewest);
    cJSON_AddNumberToObject(schema, "maxItems", most);
    return schema;
}

typedef struct {
    char text[256];
} label;

static label name_of(const char *prefix, const mote_family *family, const char *name) {
    label made;
    snprintf(made.text, sizeof made.text, "%s%s%s%s", prefix, family ? family->name : "", family ? "_" : "", name);
    return made;
}

static cJSON *reference(const char *prefix, const mote_family *family, const char *name) {
    label target = name_of(prefix, family, name);
    return holding("$ref", cJSON_CreateString(target.text));
}

static cJSON *number_schema(const mote_field *field) {
    cJSON *schema = of_type(field->kind == MOTE_FIELD_COUNT ? "integer" : "number");
    cJSON_AddNumberToObject(schema, "minimum", mote_limit(field, field->min));
    cJSON_AddNumberToObject(schema, "maximum", mote_limit(field, field->max));
    return schema;
}

/* The stages are named as in the listing of the formulas' names. With none, it is "tick". */
static cJSON *formula_in(const char *prefix, const mote_field *field) {
    cJSON *schema = reference(prefix, NULL, FORMULA);
    if (field->flags & MOTE_VARIES)
        cJSON_AddStringToObject(schema, "description",
                                field->flags & MOTE_VARIES_IN_LIFE       ? "Stage: particle."
                                : field->flags & MOTE_VARIES_AFTER_BIRTH ? "Stage: attributes."
                                                                         : "Stage: birth.");
    return schema;
}

static cJSON *or_formula(const char *prefix, const mote_field *field, cJSON *plain) {
    return mote_takes_formula(field) ? either(plain, formula_in(prefix, field)) : plain;
}

static cJSON *vector_schema(const char *prefix, const mote_field *field) {
    mote_field component = *field;
    component.flags &= ~(uint32_t)MOTE_VARIES;
    cJSON *schema = list_of("items", or_formula(prefix, &component, number_schema(field)), 3, 3);
    if (field->flags & MOTE_NONZERO)
        put(schema, "not", holding("const", cJSON_CreateIntArray((const int[]){0, 0, 0}, 3)));
    return schema;
}

static cJSON *word_schema(const mote_field *field) {
    int count = 0;
    while (field->words[count])
        count++;
    cJSON *schema = of_type("string");
    put(schema, "enum", cJSON_CreateStringArray(field->words, count));
    return schema;
}

static cJSON *text_schema(const mote_field *field) {
    if (field->flags & MOTE_ASSET)
        return field->words ? either(word_schema(field), matching("^[0-9a-f]{64}$")) : matching("^[0-9a-f]{64}$");
    if (field->words)
        return word_schema(field);
    if (field->flags & MOTE_REFERENCE)
        return matching(NAME_PATTERN);
    cJSON *schema = of_type("string");
    cJSON_AddNumberToObject(schema, "maxLength", MOTE_MAX_TEXT - 1);
    return schema;
}

static cJSON *or_template(const mote_field *field, cJSON *plain) {
    const char *key = mote_template_key(field);
    if (!key)
        return plain;
    cJSON *schema = of_type("object");
    mote_field source = {.flags = field->flags & MOTE_ASSET ? MOTE_REFERENCE : 0};
    put(schema, "properties", holding(key, text_schema(&source)));
    put(schema, "required", cJSON_CreateStringArray(&key, 1));
    cJSON_AddFalseToObject(schema, "additionalProperties");
    return either(plain, schema);
}

static cJSON *value_schema(const char *prefix, const mote_field *field);

static cJSON *keys_schema(const char *prefix, const mote_field *field) {
    mote_field time = mote_key_time(field), value = mote_key_value(field);
    if (field->flags & MOTE_UNTIMED)
        return list_of("items", value_schema(prefix, &value), 0, MOTE_MAX_KEYS);
    bool is_track = field->kind == MOTE_FIELD_TRACK;
    cJSON *key = list_of("prefixItems", pair(number_schema(&time), value_schema(prefix, &value)), 2, 2);
    cJSON *keys = list_of("items", key, !is_track, MOTE_MAX_KEYS);
    return is_track ? keys : either(value_schema(prefix, &value), keys);
}

static cJSON *variant_schema(const char *prefix, const mote_field *field) {
    const mote_family *family = field->family;
    const mote_type *initial = mote_stored_type(field, NULL);
    cJSON *schema = of_type("object"), *choices = cJSON_CreateArray();
    for (uint32_t i = 0; i < family->count; i++)
        if (mote_type_fits(field, family->types[i]))
            push(choices, reference(prefix, family, family->types[i]->name));
    put(schema, "if", requiring(mote_type_key.name));
    put(schema, "then", holding("oneOf", choices));
    put(schema, "else", initial ? reference(prefix, family, initial->name) : requiring(mote_type_key.name));
    return schema;
}

static cJSON *map_schema(const char *prefix, const mote_field *field) {
    mote_field entry = mote_entry_field(field);
    cJSON *schema = of_type("object");
    put(schema, "propertyNames", matching(field->family == &mote_params ? IDENTIFIER_PATTERN : NAME_PATTERN));
    put(schema, "additionalProperties", value_schema(prefix, &entry));
    return schema;
}

static cJSON *field_schema(const char *prefix, const mote_field *field) {
    cJSON *schema = value_schema(prefix, field);
    bool has_unit = field->unit && *field->unit;
    char description[1024];
    snprintf(description, sizeof description, "%s%s%s%s", field->help ? field->help : "", has_unit ? " Unit: " : "",
             has_unit ? field->unit : "", has_unit ? "." : "");
    if (*description)
        cJSON_AddStringToObject(schema, "description", description);
    if (!(field->flags & MOTE_OPTIONAL) && field->kind != MOTE_FIELD_RECORD)
        put(schema, "default", mote_default_json(field));
    return schema;
}

static cJSON *record_schema(const char *prefix, const mote_family *family, const mote_type *type, bool takes_formulas) {
    cJSON *schema = of_type("object");
    if (type->help)
        cJSON_AddStringToObject(schema, "description", type->help);
    cJSON *properties = cJSON_AddObjectToObject(schema, "properties");
    if (family)
        put(properties, mote_type_key.name, holding("const", cJSON_CreateString(type->name)));
    if (mote_takes_preset(type)) {
        put(properties, "$schema", of_type("string"));
        put(properties, mote_preset_key.name, field_schema(prefix, &mote_preset_key));
    }
    for (uint32_t i = 0; i < type->field_count; i++) {
        if (!mote_document_field(type, i))
            continue;
        mote_field field = *mote_document_field(type, i);
        field.flags |= takes_formulas ? 0 : MOTE_LITERAL;
        put(properties, field.name, field_schema(prefix, &field));
    }
    cJSON_AddFalseToObject(schema, "additionalProperties");
    const char *required = mote_required_field(type);
    if (required && mote_takes_preset(type)) {
        /* Beside a preset, `systems` and `params` are patches, and need not be whole. */
        cJSON *whole = requiring(required), *parts = cJSON_AddObjectToObject(whole, "properties");
        for (const char *const *key = (const char *const[]){"params", required, NULL}; *key; key++) {
            put(parts, *key, cJSON_DetachItemFromObjectCaseSensitive(properties, *key));
            put(properties, *key, of_type("object"));
        }
        put(schema, "if", requiring(mote_preset_key.name));
        put(schema, "else", whole);
    } else if (required) {
        put(schema, "required", cJSON_CreateStringArray(&required, 1));
    }
    return schema;
}

static cJSON *plain_schema(const char *prefix, const mote_field *field) {
    switch (field->kind) {
    case MOTE_FIELD_BOOL:
        return of_type("boolean");
    case MOTE_FIELD_COUNT:
    case MOTE_FIELD_NUMBER:
        return number_schema(field);
    case MOTE_FIELD_VECTOR:
        return vector_schema(prefix, field);
    case MOTE_FIELD_TARGET:
        return either(vector_schema(prefix, field), matching(NAME_PATTERN));
    case MOTE_FIELD_DIRECTION:
        return either(vector_schema(prefix, field), word_schema(field));
    case MOTE_FIELD_RANDOM: {
        mote_field rows[2];
        mote_type random = mote_random_type(field, rows);
        return either(number_schema(field), record_schema(prefix, NULL, &random, true));
    }
    case MOTE_FIELD_COLOR:
        return matching("^#?[0-9A-Fa-f]{6}([0-9A-Fa-f]{2})?$");
    case MOTE_FIELD_WORD:
    case MOTE_FIELD_TEXT:
    case MOTE_FIELD_NOTE:
        return or_template(field, text_schema(field));
    case MOTE_FIELD_CURVE:
    case MOTE_FIELD_GRADIENT:
    case MOTE_FIELD_TRACK:
        return keys_schema(prefix, field);
    case MOTE_FIELD_RECORD:
        return reference(prefix, NULL, field->type->name);
    case MOTE_FIELD_VARIANT:
        return variant_schema(prefix, field);
    case MOTE_FIELD_MAP:
        return map_schema(prefix, field);
    default:
        return cJSON_CreateObject();
    }
}

static cJSON *value_schema(const char *prefix, const mote_field *field) {
    return field->kind == MOTE_FIELD_FORMULA ? formula_in(prefix, field)
                                             : or_formula(prefix, field, plain_schema(prefix, field));
}

static cJSON *formula_schema(void) {
    cJSON *schema = matching("^=");
    cJSON_AddNumberToObject(schema, "maxLength", MOTE_FORMULA_MAX_LENGTH);
    cJSON_AddStringToObject(schema, "description", "A formula, such as \"=50 + 4000 * power\".");
    return schema;
}

static bool lists(const mote_type_list *types, const mote_listed_type *wanted) {
    for (size_t i = 0; i < types->count; i++)
        if (types->entries[i].record == wanted->record && types->entries[i].family == wanted->family)
            return true;
    return false;
}

cJSON *mote_schema_definitions(const char *prefix) {
    mote_type_list types, in_effects;
    mote_list_types(&types);
    mote_list_types_in(&mote_effect_field, &in_effects);
    cJSON *definitions = holding(
        "file", either(reference(prefix, NULL, mote_scene_type.name), reference(prefix, NULL, mote_effect_type.name)));
    put(definitions, FORMULA, formula_schema());
    for (size_t i = 0; i < types.count; i++) {
        const mote_family *family = types.entries[i].family;
        for (uint32_t kind = 0; kind < (family ? family->count : 1); kind++) {
            const mote_type *type = family ? family->types[kind] : types.entries[i].record;
            label name = name_of("", family, type->name);
            put(definitions, name.text, record_schema(prefix, family, type, lists(&in_effects, &types.entries[i])));
        }
    }
    return definitions;
}

cJSON *mote_schema(void) {
    cJSON *schema = holding("$schema", cJSON_CreateString("https://json-schema.org/draft/2020-12/schema"));
    cJSON_AddStringToObject(schema, "title", "A Mote scene or effect");
    cJSON_AddStringToObject(schema, "$ref", "#/$defs/file");
    put(schema, "$defs", mote_schema_definitions("#/$defs/"));
    return schema;
}
