/* Has mote-convert turn another program's effect into a Mote document, and checks what comes back. */
#ifndef MOTE_CONVERT_IMPORT_H
#define MOTE_CONVERT_IMPORT_H

#include "protocol/document/document.h"

#define MOTE_LARGEST_IMPORT (64 << 20)
#define MOTE_LEAST_IMPORT_SCALE 1e-6
#define MOTE_MOST_IMPORT_SCALE 1e3

/* The words for the axis that is up in a file, and then NULL. */
extern const char *const mote_up_axes[];

/* Starts the empty `bundle`. A `scale` of 0 and an `up` of NULL leave the choice to the importer. */
void mote_begin_import(mote_buffer *bundle, double scale, const char *up);
/* The effect's own file goes first. */
void mote_add_import_file(mote_buffer *bundle, const char *name, const void *bytes, size_t size);

/* {document, notes: [{file, line, text}], textures: [{name, hash, data}]}, or NULL. Either way `wants`, unless NULL,
 * may get the names of files that would help. The caller deletes both. It waits for the child. */
cJSON *mote_run_import(const mote_buffer *bundle, cJSON **wants, mote_error *error);

#endif
