/* Turns a text shape into a mask. */
#ifndef MOTE_DOCUMENT_TEXT_LAYOUT_H
#define MOTE_DOCUMENT_TEXT_LAYOUT_H

#include "engine/shapes/mask.h"
#include "protocol/document/walk.h"

/* Lays out a shape's text in the built-in font, as its mask. The walk is at the text. */
bool mote_bake_text(mote_walk *walk, mote_text_figure *shape);

#endif
