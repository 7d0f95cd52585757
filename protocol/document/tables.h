/* The field tables as a document sees them. Every place in a document, not only a table's row, is a mote_field here. */
#ifndef MOTE_TABLES_H
#define MOTE_TABLES_H

#include "protocol/document/walk.h"

/* The whole scene, and one effect. */
extern const mote_field mote_scene_field, mote_effect_field;
/* Keys that steer a write, and so are in no table. */
extern const mote_field mote_type_key, mote_preset_key;

/* The row at `index` as documents have it, or NULL for one that they never hold. */
const mote_field *mote_document_field(const mote_type *type, uint32_t index);
/* The field that `typed` names, in any case, or NULL. */
const mote_field *mote_find_field(const mote_type *type, const char *typed);
/* Fails with `status` at the present pointer, naming the nearest field. */
bool mote_unknown_field(mote_walk *walk, int status, const mote_type *type, const char *typed);
/* The collection without which a `type` is refused, so that a mistyped name makes no empty one; or NULL. */
const char *mote_required_field(const mote_type *type);
bool mote_takes_preset(const mote_type *type);

/* An entry of the map `field`; the two halves of a key of the curve, gradient or track `field`. */
mote_field mote_entry_field(const mote_field *field);
mote_field mote_key_time(const mote_field *field);
mote_field mote_key_value(const mote_field *field);
/* Describes the object form of the random quantity `field`, with its rows in `rows`. */
mote_type mote_random_type(const mote_field *field, mote_field rows[2]);

/* Whether the place holds named members: a record, a variant or a map. */
bool mote_has_members(const mote_field *field);
bool mote_type_fits(const mote_field *field, const mote_type *type);
/* The type of the record or variant `field` that holds `stored`, which is clean or NULL. NULL when it has none. */
const mote_type *mote_stored_type(const mote_field *field, const cJSON *stored);

/* `min` or `max` as people would write it. */
double mote_limit(const mote_field *field, double limit);
/* The default as JSON, null for none. NULL when out of memory. */
cJSON *mote_default_json(const mote_field *field);

#endif
