/* A request that a scene makes of itself, written as for the API but with a path that starts inside the scene. */
#ifndef MOTE_SCENE_REQUEST_H
#define MOTE_SCENE_REQUEST_H

#include "protocol/document/actions.h"
#include "protocol/document/walk.h"

typedef struct {
    enum { MOTE_REQUEST_WRITE, MOTE_REQUEST_ACTION, MOTE_REQUEST_ONE_SHOT } kind;
    mote_write write;
    bool is_live; /* the write has ?live */
    mote_action action;
    const char *effect; /* that the action is for */
    cJSON *body;        /* with the query's arguments, for a POST; NULL when there is none */
    char *text;         /* holds the decoded path */
} mote_scene_request;

/* An error points at "/method", "/path" or "/body". Free the request whether or not this succeeds. */
bool mote_scene_request_parse(const char *method, const char *path, const cJSON *body, mote_scene_request *request,
                              mote_error *error);
void mote_scene_request_free(mote_scene_request *request);

/* The two halves of an action, for cues, which keep a document of their own up to date in place.
 * The first sets `playing` in `json` where the action does. */
bool mote_action_write(mote_walk *walk, cJSON *json, mote_action action, const char *effect);
/* The second appends the rest of its edit, and gives what a burst adds to the scene in `load`. */
bool mote_action_edit(mote_walk *walk, const mote_scene *scene, mote_action action, const char *effect,
                      const cJSON *body, mote_buffer *edit, mote_load *load);

/* mote_one_shot_compile, but for the budget. Presets come from the walk's scene. */
mote_effect *mote_one_shot_effect(mote_walk *walk, const mote_scene *scene, const cJSON *body, mote_load *load);

#endif
