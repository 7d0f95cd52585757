/* An edit is a list of operations that apply together, between two ticks. These append one operation each.
 * An operation on something that the world does not have does nothing. */
#ifndef MOTE_EDIT_H
#define MOTE_EDIT_H

#include "engine/schema/scene.h"

typedef enum {
    MOTE_EDIT_SET = 1,
    MOTE_EDIT_REMOVE,
    MOTE_EDIT_RESTART,
    MOTE_EDIT_BURST,
    MOTE_EDIT_ONE_SHOT,
    MOTE_EDIT_CLEAR,
    MOTE_EDIT_REMOVE_EFFECT,
    MOTE_EDIT_STOP_ONE_SHOT,
    MOTE_EDIT_RESTART_SHOW,
    MOTE_EDIT_RESTART_CUES,
    MOTE_EDIT_KEEP_CHANGES,
    MOTE_EDIT_PARAM,
    /* players.h writes these. */
    MOTE_EDIT_JOIN,
    MOTE_EDIT_PLAYER_PARAM,
    MOTE_EDIT_MOVES,
} mote_edit_operation;

/* Makes the world's value at the JSON `pointer` ("" for the whole scene) what it is in `after`, easing numbers for
 * `over` seconds. The pointer is cut short where `before` and `after` differ in structure, and inside a field's value
 * (".../position/0" sets the whole position). Fields that only the document holds append nothing.
 * Setting an effect's `playing` from false to true starts it again. */
void mote_edit_set(mote_buffer *edit, const mote_scene *before, const mote_scene *after, const char *pointer,
                   float over);

/* Gives the param `name` of `effect`, or with "" of the scene, the value that `param` has. That is what mote_edit_set
 * does for a pointer to the value, in about half the bytes, for values that are set many times a second. */
void mote_edit_param(mote_buffer *edit, const char *effect, const char *name, const mote_variant *param, float over);
/* Appends the block of the MOTE_EDIT_SET that the `block` of such an operation stands for. False when malformed. */
bool mote_expand_param_edit(mote_reader block, mote_buffer *set);
/* Whether the blocks of two such operations name one param. */
bool mote_set_same_param(mote_reader block, mote_reader other);
/* Makes each such operation that has no ease take `ticks`, which is below 128. */
void mote_ease_param_edits(mote_buffer *edit, uint32_t ticks);

/* These three take a one-shot's name as well as an effect's. A restart removes the living and starts the clock again.
 */
void mote_edit_restart(mote_buffer *edit, const char *effect);
void mote_edit_burst(mote_buffer *edit, const char *effect, uint32_t count);
void mote_edit_remove_effect(mote_buffer *edit, const char *effect);

/* Plays `effect` outside the document until it finishes; it must have a duration or be finite. In a cue, pass ""
 * as the name: the world then names each occurrence. */
void mote_edit_one_shot(mote_buffer *edit, const char *name, const mote_effect *effect);
/* Ends its births for good, and lets the living finish. */
void mote_edit_stop_one_shot(mote_buffer *edit, const char *name);

/* Removes every one-shot and living particle. Players stay. */
void mote_edit_clear(mote_buffer *edit);
/* Does that too, goes back to the document's values, and starts the show and every effect again. Not for a cue. */
void mote_edit_restart_show(mote_buffer *edit);
/* Counts the cues' times from now, and changes nothing else. Not for a cue. */
void mote_edit_restart_cues(mote_buffer *edit);
/* What cues have changed so far will not be put back. */
void mote_edit_keep_changes(mote_buffer *edit);

#endif
