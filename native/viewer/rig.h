/* A camera that follows the view it is given until someone takes hold of it, to orbit or to walk. */
#ifndef MOTE_RIG_H
#define MOTE_RIG_H

#include "native/render/camera.h"

/* Zeroed, it orbits and waits for its first view. */
typedef struct {
    mote_camera camera;
    bool has_view, is_taken, walks;
} mote_rig;

/* Closes on `goal`, unless it is taken. The first view is taken at once. */
void mote_rig_follow(mote_rig *rig, const mote_camera *goal, float seconds);
/* Turns the view to the right and down, in radians: round its target, or on the spot when it walks. */
void mote_rig_turn(mote_rig *rig, float right, float down);
/* Drags the scene across the window, in window heights. */
void mote_rig_pan(mote_rig *rig, float right, float up);
/* Multiplies the distance to the target. */
void mote_rig_zoom(mote_rig *rig, float factor);
/* Walks on the level, in metres: x to the right, y up and z ahead. */
void mote_rig_walk(mote_rig *rig, mote_vec3 step);

#endif
