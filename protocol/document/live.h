/* Live writes: values for params that reach the running scene and leave the document alone. Budgets cover the whole
 * range of every param, so such a write is checked against its params' definitions and nothing else. */
#ifndef MOTE_DOCUMENT_LIVE_H
#define MOTE_DOCUMENT_LIVE_H

#include "protocol/document/document.h"

/* Zeroed, it is empty. */
typedef struct {
    mote_buffer edit;
    cJSON *patch;     /* the clean values, as a patch of the whole scene */
    cJSON *value;     /* the part of `patch` at the write's pointer */
    bool needs_masks; /* a text or an image is among them */
} mote_live_change;

/* `write` is a PUT or a PATCH whose body holds only values for params of `scene` and its effects. With `only_public`,
 * any other param is refused with 403. On failure `change` is left empty. */
bool mote_write_live(const mote_scene *scene, const mote_write *write, const mote_context *context, bool only_public,
                     mote_live_change *change, mote_error *error);
void mote_live_change_free(mote_live_change *change);

/* Appends the edit that gives every param the value that it has in `scene`. A restart of the show begins with it. */
void mote_edit_restore_params(mote_buffer *edit, const mote_scene *scene);

#endif
