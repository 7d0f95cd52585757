/* What a POST can ask of a scene. The API and cues share these. */
#ifndef MOTE_ACTIONS_H
#define MOTE_ACTIONS_H

#include "engine/estimate/estimate.h"
#include "protocol/document/document.h"

/* What a system outside the document costs a tick however few its particles, in plain particles. A document's are
 * limited in number instead. */
#define MOTE_SYSTEM_WORK 1000.0

typedef enum {
    MOTE_START,
    MOTE_STOP,
    MOTE_RESTART,
    MOTE_BURST,
    MOTE_RESTART_SHOW,
    MOTE_CLEAR,
    MOTE_CLEAR_AND_STOP,
} mote_action;

/* Acts on the document's `effect` (404 without it), or from MOTE_RESTART_SHOW on, on the whole scene. Only a burst
 * reads `body`, which may be NULL. Actions that set `playing` are writes; for the others, `change` holds only an edit.
 */
bool mote_document_act(const mote_document *document, mote_action action, const char *effect, const cJSON *body,
                       const mote_context *context, mote_change *change, mote_error *error);

/* Reads a burst's body, {"count": n}. With no body or no count, it is 1. */
bool mote_burst_count(const cJSON *body, uint32_t *count, mote_error *error);

/* Adds a query argument to the object `body` as a field, unless it is `token` or `over`. */
bool mote_add_argument(cJSON *body, const char *name, const char *value, mote_error *error);

/* What a burst adds to the cost of `effect`, with all that rules make of it. */
mote_load mote_burst_load(const mote_scene *scene, const mote_effect *effect, uint32_t count);

/* Gives a compiled one-shot a `linger` of at most `seconds`, and shortens its load to match. */
void mote_limit_linger(const mote_scene *scene, mote_effect *effect, float seconds, mote_load *load);

/* Compiles `body` to an effect that ends, ready for mote_edit_one_shot, and checks that it fits in the budget beside
 * the document's own effects. `load` may be NULL. Free it with mote_record_destroy(&mote_effect_type, effect). */
mote_effect *mote_one_shot_compile(const mote_document *document, const cJSON *body, const mote_context *context,
                                   mote_load *load, mote_error *error);

#endif
