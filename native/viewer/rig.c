#include "native/viewer/rig.h"

#include <math.h>

/* How fast the camera closes on its goal, a second. */
#define EASE_RATE 1.8f
#define STEEPEST MOTE_RADIANS(89.0f)
#define CLOSEST 1e-5f
#define FURTHEST 1e8f

static mote_vec3 toward(mote_vec3 from, mote_vec3 to, float share) {
    return mote_add(from, mote_scale(mote_sub(to, from), share));
}

void mote_rig_follow(mote_rig *rig, const mote_camera *goal, float seconds) {
    mote_camera *camera = &rig->camera;
    float share = !rig->has_view ? 1 : rig->is_taken ? 0 : 1 - expf(-EASE_RATE * seconds);
    *camera =
        (mote_camera){toward(camera->position, goal->position, share), toward(camera->target, goal->target, share),
                      camera->fov + (goal->fov - camera->fov) * share};
    rig->has_view = true;
}

/* Any closer, floats could not tell which way the target lies. */
static float closest(const mote_rig *rig) {
    return CLOSEST * mote_max(mote_length(rig->camera.target), 1);
}

static float distance_of(const mote_rig *rig) {
    return mote_max(mote_length(mote_sub(rig->camera.position, rig->camera.target)), closest(rig));
}

static mote_frame frame_of(const mote_rig *rig) {
    return mote_sight_of(&rig->camera, 1).frame;
}

void mote_rig_turn(mote_rig *rig, float right, float down) {
    mote_vec3 back = frame_of(rig).axis[2];
    float yaw = atan2f(back.x, back.z) - right;
    float pitch = mote_clamp(atan2f(back.y, hypotf(back.x, back.z)) + down, -STEEPEST, STEEPEST);
    back = mote_scale((mote_vec3){sinf(yaw) * cosf(pitch), sinf(pitch), cosf(yaw) * cosf(pitch)}, distance_of(rig));
    if (rig->walks)
        rig->camera.target = mote_sub(rig->camera.position, back);
    else
        rig->camera.position = mote_add(rig->camera.target, back);
    rig->is_taken = true;
}

static void move(mote_rig *rig, mote_vec3 by) {
    rig->camera.position = mote_add(rig->camera.position, by);
    rig->camera.target = mote_add(rig->camera.target, by);
    rig->is_taken = true;
}

void mote_rig_pan(mote_rig *rig, float right, float up) {
    mote_sight sight = mote_sight_of(&rig->camera, 1);
    float height = 2 * sight.reach_y * distance_of(rig);
    move(rig, mote_frame_direction(&sight.frame, (mote_vec3){-right * height, -up * height, 0}));
}

void mote_rig_zoom(mote_rig *rig, float factor) {
    float distance = mote_clamp(distance_of(rig) * factor, closest(rig), FURTHEST);
    rig->camera.position = mote_add(rig->camera.target, mote_scale(frame_of(rig).axis[2], distance));
    rig->is_taken = true;
}

void mote_rig_walk(mote_rig *rig, mote_vec3 step) {
    mote_vec3 right = frame_of(rig).axis[0];
    move(rig, (mote_vec3){right.x * step.x + right.z * step.z, step.y, right.z * step.x - right.x * step.z});
}
