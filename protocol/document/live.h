/* Live writes: values for params that reach the running scene and leave the document alone. Budgets cover the whole
 * range of every param, so such a write is checked against its params' definitions and nothing else. */
#ifndef MOTE_DOCUMENT_LIVE_H
#define MOTE_DOCUMENT_LIVE_H

#include "protocol/document/document.h"

/* Zeroed, it is empty. */
typedef struct {
    mote_buffer edit;
    cJSON *patch; /* the clean values, as a patch of the whole scene */
    cJSON *value; /* the part of `patch` at the write's pointer */
    cJSON *texts; /* the texts and images among them, by the pointers of their params; NULL for none */
} mote_live_change;

/* `write` is a PUT or a PATCH whose body holds only values for params of `scene` and its effects. With `only_public`,
 * any other param is refused with 403. On failure `change` is left empty. */
bool mote_write_live(const mote_scene *scene, const mote_write *write, const mote_context *context, bool only_public,
                     mote_live_change *change, mote_error *error);
void mote_live_change_free(mote_live_change *change);

/* The engine makes no masks, so a live text or image comes with the edit that this appends: it sets each shape and
 * texture that reads one of `texts`. Their values are the context's `live_texts` or, with no context, the document's.
 */
bool mote_edit_readers(mote_buffer *edit, const mote_document *document, const cJSON *texts,
                       const mote_context *context, mote_error *error);
/* A write is made from the document's values. Where its edit sets a shape or a texture that reads one of the context's
 * `live_texts`, and leaves that param alone, this appends what shows the live value again. */
bool mote_keep_live_texts(mote_change *change, const mote_write *write, const mote_context *context, mote_error *error);
/* A copy of `earlier`, which may be NULL, with `texts` in it. NULL when out of memory. */
cJSON *mote_add_live_texts(const cJSON *earlier, const cJSON *texts);
/* Takes out those whose params the edit of a write sets. */
void mote_drop_live_texts(cJSON *texts, const mote_buffer *edit);

/* Appends the edit that gives every param the value that it has in `scene`. A restart of the show begins with it. */
void mote_edit_restore_params(mote_buffer *edit, const mote_scene *scene);

#endif
