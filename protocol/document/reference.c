#include "protocol/document/schema.h"

#include "protocol/document/tables.h"
#include "protocol/document/templates.h"
#include "protocol/document/type_list.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char introduction[] =
    "# Field reference\n\n"
    "<!-- Made from the field tables by `make docs`. -->\n\n"
    "Every field of a scene document. [Scenes](scenes.md) explains how they fit together, and how to write a vector,\n"
    "a colour, a random quantity, a curve and a gradient. A field with no default is absent until it is set.\n\n";

static void print_words(FILE *out, const mote_field *field) {
    for (const char *const *word = field->words; word && *word; word++)
        fprintf(out, "%s`%s`", word == field->words ? "" : ", ", *word);
}

static void print_range(FILE *out, const char *kind, const mote_field *field) {
    fprintf(out, "%s%.10g to %.10g", kind, mote_limit(field, field->min), mote_limit(field, field->max));
    if (field->unit && *field->unit)
        fprintf(out, "%s%s", strcmp(field->unit, "°") == 0 ? "" : " ", field->unit);
}

static void print_link(FILE *out, const mote_field *field) {
    const char *name = field->family ? field->family->name : field->type->name;
    fprintf(out, "[%s](#%s)%s", name, name, field->kind == MOTE_FIELD_MAP ? " by name" : "");
    const char *separator = ": ";
    for (uint32_t i = 0; field->role && field->family && i < field->family->count; i++) {
        if (mote_type_fits(field, field->family->types[i])) {
            fprintf(out, "%s`%s`", separator, field->family->types[i]->name);
            separator = ", ";
        }
    }
}

static void print_kind(FILE *out, const mote_field *field) {
    static const char *const ranged[MOTE_FIELD_JSON + 1] = {
        [MOTE_FIELD_COUNT] = "whole number, ", [MOTE_FIELD_NUMBER] = "",       [MOTE_FIELD_VECTOR] = "vector, ",
        [MOTE_FIELD_RANDOM] = "random, ",      [MOTE_FIELD_CURVE] = "curve, ", [MOTE_FIELD_TRACK] = "track, ",
    };
    static const char *const plain[MOTE_FIELD_JSON + 1] = {
        [MOTE_FIELD_BOOL] = "`true`, `false`", [MOTE_FIELD_COLOR] = "colour", [MOTE_FIELD_GRADIENT] = "gradient",
        [MOTE_FIELD_DIRECTION] = "vector, ",   [MOTE_FIELD_JSON] = "JSON",    [MOTE_FIELD_TARGET] = "vector, or a name",
        [MOTE_FIELD_FORMULA] = "formula",
    };
    if (field->kind == MOTE_FIELD_MAP && !field->family && field->type->is_bare) {
        print_kind(out, field->type->fields);
        fputs(" by name", out);
    } else if (mote_has_members(field))
        print_link(out, field);
    else if (field->flags & MOTE_UNTIMED)
        print_range(out, "list of vectors, ", field);
    else if (ranged[field->kind])
        print_range(out, ranged[field->kind], field);
    else if (plain[field->kind])
        fputs(plain[field->kind], out);
    else if (field->flags & MOTE_ASSET)
        fputs(field->words ? "an asset's hash, " : "an asset's hash", out);
    else if (!field->words)
        fputs(field->flags & MOTE_REFERENCE ? "a name" : "text", out);
    print_words(out, field);
    if (mote_template_key(field))
        fprintf(out, ", or [`{\"%s\": …}`](shapes.md#params)", mote_template_key(field));
}

static void print_default(FILE *out, const mote_field *field) {
    if ((field->flags & MOTE_OPTIONAL) || field->kind == MOTE_FIELD_RECORD || field->kind == MOTE_FIELD_MAP)
        return;
    cJSON *json = mote_default_json(field);
    char *text = json ? mote_json_print(json, MOTE_JSON_READABLE, NULL) : NULL;
    if (text)
        fprintf(out, "`%.*s` ", (int)strcspn(text, "\n"), text);
    free(text);
    cJSON_Delete(json);
}

static void print_row(FILE *out, const mote_field *field, bool *has_heading) {
    if (!*has_heading)
        fputs("\n| Field | Value | Default | Meaning |\n|---|---|---|---|\n", out);
    *has_heading = true;
    fprintf(out, "| `%s` | ", field->name);
    print_kind(out, field);
    fputs(" | ", out);
    print_default(out, field);
    fputs("| ", out);
    for (const char *help = field->help; *help; help++)
        fprintf(out, *help == '|' ? "\\%c" : "%c", *help);
    fputs(" |\n", out);
}

static bool is_same_row(const mote_field *a, const mote_field *b) {
    return b && a->kind == b->kind && a->flags == b->flags && a->min == b->min && a->max == b->max &&
           mote_same_bytes(a->initial, b->initial, sizeof a->initial) && strcmp(a->help, b->help) == 0;
}

static bool is_shared(const mote_family *family, const mote_field *field) {
    for (uint32_t i = 0; family && i < family->count; i++)
        if (!is_same_row(field, mote_type_field(family->types[i], field->name)))
            return false;
    return family && family->count > 1;
}

/* The fields that all of `family` has, or the others. */
static void print_fields(FILE *out, const mote_family *family, const mote_type *type, bool shared) {
    bool has_heading = false;
    if (mote_takes_preset(type))
        print_row(out, &mote_preset_key, &has_heading);
    for (uint32_t i = 0; i < type->field_count; i++) {
        const mote_field *field = mote_document_field(type, i);
        if (field && is_shared(family, field) == shared)
            print_row(out, field, &has_heading);
    }
}

static const char *name_of(const mote_listed_type *entry) {
    return entry->family ? entry->family->name : entry->record->name;
}

static void print_family(FILE *out, const mote_family *family) {
    fputs("Its `type` is one of", out);
    bool any_shared = false;
    for (uint32_t i = 0; i < family->count; i++)
        fprintf(out, "%s [`%s`](#%s-%s)", i ? "," : "", family->types[i]->name, family->name, family->types[i]->name);
    for (uint32_t i = 0; i < family->types[0]->field_count; i++)
        any_shared |= is_shared(family, &family->types[0]->fields[i]);
    fputs(any_shared ? ". They all take:\n" : ".\n", out);
    print_fields(out, family, family->types[0], true);
    for (uint32_t i = 0; i < family->count; i++) {
        const mote_type *type = family->types[i];
        fprintf(out, "\n### %c%s `%s`\n\n%s\n", toupper(family->name[0]), family->name + 1, type->name, type->help);
        print_fields(out, family, type, false);
    }
}

void mote_print_reference(FILE *out) {
    mote_type_list types;
    mote_list_types(&types);
    fputs(introduction, out);
    for (size_t i = 0; i < types.count; i++)
        fprintf(out, "[%s](#%s)%s", name_of(&types.entries[i]), name_of(&types.entries[i]),
                i + 1 < types.count ? " · " : "\n");
    for (size_t i = 0; i < types.count; i++) {
        const mote_listed_type *entry = &types.entries[i];
        fprintf(out, "\n## %c%s\n\n", toupper(name_of(entry)[0]), name_of(entry) + 1);
        if (entry->family) {
            print_family(out, entry->family);
        } else {
            fprintf(out, "%s\n", entry->record->help);
            print_fields(out, NULL, entry->record, false);
        }
    }
}
