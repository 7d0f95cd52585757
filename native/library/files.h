/* Finding what a SCENE argument names. */
#ifndef MOTE_FILES_H
#define MOTE_FILES_H

#include "protocol/recording/playable.h"

#define MOTE_COMPLAINT_SIZE 2048

/* Whether `name` can only mean a preset. */
bool mote_names_preset(const char *name);
/* Reads the file `name`, standard input for "-", or when there is no such file the preset. Free the playable whether or
 * not this succeeds. */
bool mote_playable_load(const char *name, const mote_context *context, mote_playable *playable, mote_error *error);

/* One line: "NAME: line 3, column 5: /pointer: cause". */
void mote_complain(const char *name, const mote_error *error, char complaint[MOTE_COMPLAINT_SIZE]);

#endif
