/* RFC 7396 merge patch, led by the field tables: it checks and cleans what it writes, and expands presets. */
#ifndef MOTE_MERGE_H
#define MOTE_MERGE_H

#include "protocol/document/walk.h"

/* For `replace`: merge all the way down. */
#define MOTE_NO_REPLACE (-1)

/* Merges `patch` into the clean object `target`, which `field` describes, and notes what it touches in the walk.
 * What lies `replace` levels below `target` is replaced instead of merged. On failure, `target` is fit only to delete.
 */
bool mote_merge(mote_walk *walk, const mote_field *field, cJSON *target, const cJSON *patch, int replace);

/* The clean form of the record `json`, or NULL. It notes nothing as touched. */
cJSON *mote_clean_record(mote_walk *walk, const mote_field *field, const cJSON *json);

/* RFC 7396 as it stands: the result of patching `target`, which may be NULL. NULL when out of memory. */
cJSON *mote_merge_plain(mote_walk *walk, const cJSON *target, const cJSON *patch);

/* A clean copy of the preset that `name` asks for: the scene's own, unless that is `self`, or else a built-in one. */
cJSON *mote_expand_preset(mote_walk *walk, const mote_type *type, const cJSON *name, const cJSON *self);

#endif
