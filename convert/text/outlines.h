/* Reads glyphs out of fonts, as outlines of straight edges. One that is a colour picture gets the outline of what is
 * opaque in it, and keeps its colours. */
#ifndef MOTE_TEXT_OUTLINES_H
#define MOTE_TEXT_OUTLINES_H

#include "convert/text/fonts.h"
#include "protocol/assets/shaped_text.h"

/* Appends one glyph to the text, which is empty if it cannot be read or does not fit. Its colours have at most
 * `color_side` cells a side. */
void mote_add_glyph(mote_shaped_text *text, const mote_font *font, uint32_t index, int color_side);

#endif
