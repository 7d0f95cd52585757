#include "protocol/language/listing.h"

#include "protocol/language/built_ins.h"

static const char *const type_names[] = {NULL, "number", "vec2", "vec3", "color"};

/* `detail` is the entry's one member that depends on its kind. False when out of memory. */
static bool add_entry(cJSON *list, const char *name, const char *key, const char *detail, const char *help,
                      uint32_t stages) {
    static const char *const stage_names[] = {"tick", "birth", "attributes", "particle"};
    cJSON *entry = cJSON_CreateObject();
    if (!cJSON_AddItemToArray(list, entry)) {
        cJSON_Delete(entry);
        return false;
    }
    bool added = cJSON_AddStringToObject(entry, "name", name) && cJSON_AddStringToObject(entry, key, detail) &&
                 cJSON_AddStringToObject(entry, "help", help);
    cJSON *known_in = added ? cJSON_AddArrayToObject(entry, "stages") : NULL;
    for (uint32_t stage = 0; known_in && stage < MOTE_COUNT_OF(stage_names); stage++)
        if (stages & 1U << stage && !cJSON_AddItemToArray(known_in, cJSON_CreateString(stage_names[stage])))
            return false;
    return known_in != NULL;
}

cJSON *mote_formula_listing(void) {
    cJSON *listing = cJSON_CreateObject();
    cJSON *names = cJSON_AddArrayToObject(listing, "names"), *functions = cJSON_AddArrayToObject(listing, "functions");
    bool is_whole = true;
    for (const mote_variable *row = mote_variables; row->name; row++)
        is_whole &= add_entry(names, row->name, "type", type_names[row->type], row->help, row->stages);
    for (const mote_function *row = mote_functions; row->name; row++)
        is_whole &= add_entry(functions, row->name, "arguments", row->arguments, row->help, ~row->barred_stages);
    if (is_whole)
        return listing;
    cJSON_Delete(listing);
    return NULL;
}

void mote_print_formula_reference(FILE *out) {
    fputs("\n## Formula names\n\n[Formulas](formulas.md) has the language.\n\n"
          "| Name | Type | Known | Meaning |\n|---|---|---|---|\n",
          out);
    for (const mote_variable *row = mote_variables; row->name; row++)
        fprintf(out, "| `%s` | %s | %s | %s |\n", row->name, type_names[row->type], mote_stages_phrase(row->stages),
                row->help);
    fputs("\n## Formula functions\n\nA function of numbers works on each component of a vector.\n\n"
          "| Function | Gives |\n|---|---|\n",
          out);
    for (const mote_function *row = mote_functions; row->name; row++) {
        fprintf(out, "| `%s(%s)` | %s", row->name, row->arguments, row->help);
        if (row->barred_stages)
            fprintf(out, " Only %s.", mote_stages_phrase(MOTE_ALWAYS & ~row->barred_stages));
        fputs(" |\n", out);
    }
}
