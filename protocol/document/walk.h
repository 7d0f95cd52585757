/* The state of one pass through a document: where it is, what it has changed and how much it has cost. */
#ifndef MOTE_WALK_H
#define MOTE_WALK_H

#include "protocol/document/document.h"

typedef struct {
    const mote_context *context; /* may be NULL */
    mote_error *error;
    char pointer[MOTE_POINTER_SIZE];
    size_t length;
    const cJSON *scene;  /* whose own presets are searched first; may be NULL */
    mote_buffer touched; /* the pointers written so far, each ended by a NUL */
    bool covered;        /* the walk is inside something that `touched` already holds */
    bool literal;        /* free-form JSON is taken as it is, nulls and all, instead of being merged */
    bool takes_formulas; /* the walk is inside an effect or an operator */
    size_t effort;
} mote_walk;

/* Moves the pointer down one level, and returns the mark that mote_leave goes back to. */
size_t mote_enter(mote_walk *walk, const char *key);
size_t mote_enter_index(mote_walk *walk, int index);
void mote_leave(mote_walk *walk, size_t mark);

/* Fails with 422 at the present pointer. */
#define mote_refuse(walk, ...) mote_fail((walk)->error, MOTE_INVALID, (walk)->pointer, __VA_ARGS__)

/* Notes the present pointer as written. */
void mote_touch(mote_walk *walk);
/* The touched pointer after `previous`; the first after NULL, and NULL after the last. */
const char *mote_next_touched(const mote_walk *walk, const char *previous);
/* Whether anything at, above or below `pointer` has been touched. */
bool mote_is_touched(const mote_walk *walk, const char *pointer);
/* Whether the present pointer, or something above it, has been touched. */
bool mote_is_covered(const mote_walk *walk);
/* Whether `pointer` is `ancestor` or lies below it. */
bool mote_is_within(const char *pointer, const char *ancestor);

/* Presets and cues let a small request cause a great deal of work, so a request has a budget. Adds the size of `json`
 * to the walk's `effort`, and fails when that is over the budget. */
bool mote_spend(mote_walk *walk, const cJSON *json);
/* The same, for as much work as handling `values` JSON values. */
bool mote_charge(mote_walk *walk, size_t values);

/* The member `key` of an object, exactly as spelled; and one whose key may be in any case, with spaces round it. */
cJSON *mote_member(const cJSON *object, const char *key);
cJSON *mote_loose_member(const cJSON *object, const char *word);
/* Makes `value` the member `key`, in the place of any old one. `key` is copied unless it `is_static`. It takes `value`
 * even on failure, and fails when that is NULL. */
bool mote_set_member(mote_walk *walk, cJSON *object, const char *key, bool is_static, cJSON *value);

#endif
