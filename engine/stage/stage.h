/* What stands round the effects: props, lights, cameras, the background and the finish of the picture. */
#ifndef MOTE_STAGE_H
#define MOTE_STAGE_H

#include "engine/schema/scene.h"

/* Every prop's struct starts with one. */
typedef struct {
    mote_vec3 position, rotation;
} mote_prop;

extern const mote_family mote_props, mote_lights, mote_backgrounds, mote_posts;
extern const mote_type mote_camera_type;

#endif
