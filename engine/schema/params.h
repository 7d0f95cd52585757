/* Params: the named values of an effect or a scene, which its formulas and templates read. */
#ifndef MOTE_PARAMS_H
#define MOTE_PARAMS_H

#include "engine/schema/scene.h"

/* In the order of mote_params. */
typedef enum {
    MOTE_PARAM_NUMBER,
    MOTE_PARAM_VECTOR,
    MOTE_PARAM_COLOR,
    MOTE_PARAM_TEXT,
    MOTE_PARAM_IMAGE,
    MOTE_PARAM_TARGET,
} mote_param_kind;

/* Its `value` is one of the first three. */
typedef struct {
    float numbers[4];
    char *text; /* or an image's hash; NULL when absent */
    mote_target target;
    float min, max;
    uint32_t max_length;
    bool is_public;
} mote_param;

/* `owner` is the effect that has the param, or NULL for the scene. */
static inline bool mote_is_public(const mote_effect *owner, const mote_variant *param) {
    return (owner && owner->is_public) || ((const mote_param *)param->value)->is_public;
}

/* The effect's parent in `scene`, or NULL. `scene` may be NULL. */
const mote_effect *mote_parent_of(const mote_scene *scene, const mote_effect *effect);
/* The effect's own param of that name, or else its nearest parent's, or the scene's, or NULL. Either may be NULL. */
const mote_variant *mote_find_param(const mote_scene *scene, const mote_effect *effect, const char *name);
/* Gives `effect` its own copy of each of `params` that it lacks. False when out of memory. */
bool mote_adopt_params(mote_effect *effect, const mote_map *params);
/* The same for those of all its parents, which it is about to leave. */
bool mote_adopt_parents_params(const mote_scene *scene, mote_effect *effect);
/* How many numbers a formula reads from it; 0 for a text or an image. */
uint32_t mote_param_width(const mote_variant *param);
/* The least and the most that each of those can be. */
void mote_param_range(const mote_variant *param, double *least, double *most);
/* Writes them. A target's are its point in the world. */
void mote_read_param(const mote_variant *param, double value[4]);

#endif
