/* The fields that hold one value (all but records, variants and maps), between JSON as typed and its clean form. */
#ifndef MOTE_VALUES_H
#define MOTE_VALUES_H

#include "protocol/document/walk.h"

#define MOTE_HASH_DIGITS 64

/* The clean form of `json`, or NULL with the reason. A random quantity here is a plain number. */
cJSON *mote_clean_value(mote_walk *walk, const mote_field *field, const cJSON *json);
/* Fails, saying that `what` was expected and what `json` is instead. */
bool mote_expected(mote_walk *walk, const char *what, const cJSON *json);

/* Whether `json`, which may be NULL, is a string that starts with "=". */
bool mote_is_formula(const cJSON *json);

/* Reads 6 or 8 hex digits. */
mote_color mote_hex_color(const char *digits);

#endif
