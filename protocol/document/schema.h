/* The field tables, described for validators and for people. */
#ifndef MOTE_SCHEMA_H
#define MOTE_SCHEMA_H

#include <cjson/cJSON.h>
#include <stdio.h>

/* One schema for each type, keyed by name; "scene" and "effect" are among them, and "file" is either.
 * They refer to each other as `prefix` + name, so "#/components/schemas/" suits OpenAPI. The caller deletes it. */
cJSON *mote_schema_definitions(const char *prefix);
/* A whole JSON Schema (2020-12) for a scene or effect file in clean form. The caller deletes it. */
cJSON *mote_schema(void);

/* Every type and field, as Markdown. */
void mote_print_reference(FILE *out);

#endif
