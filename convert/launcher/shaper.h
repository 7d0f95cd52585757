/* Shaping text through mote-convert. */
#ifndef MOTE_LAUNCHER_SHAPER_H
#define MOTE_LAUNCHER_SHAPER_H

#include "protocol/document/document.h"

/* For a context's `shape_text`. It waits for the converter, unless the text is plain or was shaped a short while ago.
 */
bool mote_shape_text(const mote_context *context, const char *text, const char *font, mote_buffer *shaped,
                     mote_error *error);

#endif
