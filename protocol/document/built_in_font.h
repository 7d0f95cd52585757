/* The font that is built into the program. It sets plain text by itself: letters that go from left to right and only
 * need kerning. Such text is the same in every program and on every machine, and waits for no converter. */
#ifndef MOTE_DOCUMENT_BUILT_IN_FONT_H
#define MOTE_DOCUMENT_BUILT_IN_FONT_H

#include "engine/base/bytes.h"

/* Joins accents to their letters, makes every kind of line end "\n" and tabs spaces, and drops control characters and
 * the spaces that end a line. free() the result. NULL when out of memory. */
char *mote_normalize_text(const char *typed);

bool mote_is_plain_text(const char *normalized);
/* Appends shaped text (protocol/assets/shaped_text.h), leaving out what the font lacks. */
void mote_shape_in_built_in_font(const char *typed, bool is_kerned, mote_buffer *shaped);

#endif
