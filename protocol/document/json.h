/* Strict JSON (RFC 8259) in and exact JSON out, over cJSON's trees. Safe on any thread. */
#ifndef MOTE_JSON_H
#define MOTE_JSON_H

#include "protocol/document/error.h"

#include <cjson/cJSON.h>
#include <stddef.h>

#define MOTE_JSON_DEPTH 32
#define MOTE_JSON_KEYS 4096 /* in one object */

/* The caller deletes the result. NULL for bad syntax or UTF-8, a NUL, a key given twice, or too much nesting (all 400,
 * with line and column), or too many keys (413). A byte order mark is skipped. */
cJSON *mote_json_parse(const char *text, size_t size, mote_error *error);

typedef enum {
    MOTE_JSON_COMPACT,
    MOTE_JSON_READABLE, /* indented, with short values on one line and a final newline */
} mote_json_style;

/* Numbers take the shortest form that reads back exactly. free() the result; NULL when out of memory.
 * `size` may be NULL. */
char *mote_json_print(const cJSON *json, mote_json_style style, size_t *size);

/* The double with the fewest digits that is `value` as a float: 0.1 for 0.1f. */
double mote_json_float(float value);

/* Reads a finite JSON number, or a string that holds one, with spaces round it or not. */
bool mote_json_number(const cJSON *json, double *value);
bool mote_text_number(const char *text, double *value);

#endif
