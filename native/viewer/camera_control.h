/* A camera that follows the view it is given until the user moves it, to orbit or to walk. */
#ifndef MOTE_CAMERA_CONTROL_H
#define MOTE_CAMERA_CONTROL_H

#include "native/render/camera.h"

/* Zeroed, it orbits and waits for its first view. */
typedef struct {
    mote_camera camera;
    bool has_view, is_manual, walks;
} mote_camera_control;

/* Closes on `goal`, unless the user has moved it. It jumps to the first goal. */
void mote_camera_control_follow(mote_camera_control *control, const mote_camera *goal, float seconds);
/* Turns the view to the right and down, in radians: round its target, or on the spot when it walks. */
void mote_camera_control_turn(mote_camera_control *control, float right, float down);
/* Drags the scene across the window, in window heights. */
void mote_camera_control_pan(mote_camera_control *control, float right, float up);
/* Multiplies the distance to the target. */
void mote_camera_control_zoom(mote_camera_control *control, float factor);
/* Walks on the level, in metres: x to the right, y up and z ahead. */
void mote_camera_control_walk(mote_camera_control *control, mote_vec3 step);

#endif
