/* three.quarks: its value generators, and one of its emitters on the way to being a Mote system. */
#ifndef MOTE_IMPORT_QUARKS_H
#define MOTE_IMPORT_QUARKS_H

#include "convert/base/triangles.h"
#include "convert/import/import.h"

typedef struct mote_quarks_part {
    struct mote_quarks_part *next;
    mote_import *import;
    const cJSON *root, *node, *settings;
    const char *text; /* where its node starts in the file */
    mote_frame frame;
    bool is_child, is_local;
    bool leaves_askew; /* see quarks_shapes.c */
    double duration;
    mote_range life, speed;
    cJSON *system, *emitter;
} mote_quarks_part;

static inline const cJSON *mote_quarks_member(const cJSON *owner, const char *key) {
    return cJSON_IsObject(owner) ? cJSON_GetObjectItem(owner, key) : NULL;
}

static inline const cJSON *mote_first_of(const cJSON *owner, const char *key) {
    return cJSON_IsArray(mote_quarks_member(owner, key)) ? mote_quarks_member(owner, key)->child : NULL;
}

/* What three.js takes for a frame's rotation: it puts any mirror down to a negative scale of X. */
static inline mote_frame mote_quarks_rotation(const mote_frame *frame) {
    mote_frame rotation = *frame;
    rotation.axis[0] = mote_scale(frame->axis[0], mote_is_mirrored(frame) ? -1 : 1);
    return rotation;
}

/* "" when it is absent. */
const char *mote_text_of(const cJSON *owner, const char *key);
double mote_number_of(const cJSON *owner, const char *key, double usual);
/* From [x, y, z] or {x, y, z}. */
mote_vec3 mote_vector_of(const cJSON *owner, const char *key);
bool mote_has_type(const cJSON *owner, const char *type);
/* The entry of one of the file's tables, such as "materials", with that uuid. */
const cJSON *mote_linked(const mote_quarks_part *part, const char *table, const char *uuid);
/* The first of its behaviours with that type. */
const cJSON *mote_behavior(const mote_quarks_part *part, const char *type);
/* Notes `text` at the emitter's first mention of `word`. */
void mote_quarks_note(const mote_quarks_part *part, const char *word, const char *text);

/* A generator's value at the time `t`, for the random draw `draw`; both are 0 to 1. */
double mote_generate(const cJSON *generator, double t, double draw);
/* Its least and greatest draws, each as a mean over time. */
mote_range mote_generated_range(const cJSON *generator);
bool mote_changes_with_time(const cJSON *generator);
/* Linear light; white for NULL. */
void mote_generate_color(const cJSON *generator, double t, double draw, double rgba[4]);

void mote_add_quarks_shape(mote_quarks_part *part);
/* Call once the emitter has all its other settings. */
void mote_finish_quarks_shape(const mote_quarks_part *part);
void mote_add_quarks_look(const mote_quarks_part *part);

#endif
