/* The finish of the picture. */
#ifndef MOTE_POST_H
#define MOTE_POST_H

#include "engine/schema/fields.h"

typedef struct {
    float seconds, blur, turn, gain, cycle;
    mote_vec3 drift;
    mote_keys palette;
} mote_feedback;

typedef struct {
    float exposure, bloom, vignette;
    uint32_t tone;
    mote_feedback feedback;
} mote_post;

extern const mote_type mote_feedback_type, mote_post_type;

#endif
