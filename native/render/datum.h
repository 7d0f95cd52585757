/* Looks into CBOR that the replica wrote, by name, as the browser does. What is absent or null gives the fallback. */
#ifndef MOTE_DATUM_H
#define MOTE_DATUM_H

#include "engine/schema/fields.h"

/* Stands at one value. Zeroed, it is absent. */
typedef mote_reader mote_datum;

mote_datum mote_datum_member(mote_datum map, const char *name);
/* Leaves `*list` at the first item of an array or map, and returns how many it has. */
uint32_t mote_datum_open(mote_datum *list);
/* Steps over an array's item; or, with `name`, over a map's. */
mote_datum mote_datum_next(mote_datum *list, char name[MOTE_NAME_SIZE]);

/* Reads a number, a flag or an array of `count` numbers. False leaves `values` alone. */
bool mote_datum_floats(mote_datum value, float *values, uint32_t count);
float mote_datum_number(mote_datum map, const char *name, float fallback);
uint32_t mote_datum_count(mote_datum map, const char *name);
mote_vec3 mote_datum_vector(mote_datum map, const char *name, mote_vec3 fallback);
mote_color mote_datum_color(mote_datum map, const char *name, mote_color fallback);
/* A colour as linear light. */
mote_vec3 mote_datum_light(mote_datum map, const char *name, mote_vec3 fallback);
void mote_datum_text(mote_datum map, const char *name, const char *fallback, char text[MOTE_NAME_SIZE]);
bool mote_datum_is(mote_datum map, const char *name, const char *word);

#endif
