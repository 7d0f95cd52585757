/* The language's names and functions, described for editors and for people. */
#ifndef MOTE_LISTING_H
#define MOTE_LISTING_H

#include <cjson/cJSON.h>
#include <stdio.h>

/* {"names": [{name, type, help, stages}], "functions": [{name, arguments, help, stages}]}, where the stages are "tick",
 * "birth", "attributes" and "particle". The caller deletes it. NULL when out of memory. */
cJSON *mote_formula_listing(void);
/* The same, as a section of Markdown. */
void mote_print_formula_reference(FILE *out);

#endif
