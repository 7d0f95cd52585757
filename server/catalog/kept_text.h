/* Shaped text that is stored with a scene, so that the scene looks the same whatever fonts a machine has later.
 *
 * A scene is stored as its JSON, on one line. Then comes a line for each text that the converter shaped: a digest of
 * the font and the text, a space, and the shaped text in base64. The database, backups and a cluster's log all carry
 * the whole as one string. Plain text needs no line, since its font is built in.
 *
 * Release 0.1.0 stored the JSON with no line end, and set every text in the built-in font with no kerning. Those texts
 * stay so, and from the scene's next write each has a line with nothing after the space. */
#ifndef MOTE_CATALOG_KEPT_TEXT_H
#define MOTE_CATALOG_KEPT_TEXT_H

#include "protocol/document/document.h"

/* For one reading of a scene, or one request. Start with only `stored` set. */
typedef struct mote_kept_text {
    const char *stored; /* the scene as it is stored; NULL for a new one */
    mote_buffer used;   /* the lines that have been asked for, old and new */
    const char *recent; /* more lines to look in; may be NULL */
    uint32_t added;
} mote_kept_text;

/* For a context's `shape_text`. It looks in the context's `kept_text` first, if that is set. */
bool mote_shape_or_recall_text(const mote_context *context, const char *text, const char *font, mote_buffer *shaped,
                               mote_error *error);
/* Appends to the text of `change`, which was made with `context`, the lines that the new scene needs. */
bool mote_keep_text(const mote_context *context, mote_change *change, mote_error *error);
/* Whether a stored scene has any lines. */
bool mote_keeps_text(const char *stored, size_t json_size);

#endif
