/* A collider as one system meets it, and its motion through a tick.
 *
 * A collider is always tested at the pose in which it ends the tick. Its motion is given to the particle instead: the
 * collider's move, turn and growth carry the point where the particle starts the tick by some `drift`, and that
 * particle treats the whole collider as sliding by that much at a steady speed. Seen from the collider, a straight path
 * is then still straight, and starts on the side where the particle was. So the sweep that keeps particles from
 * crossing a still surface keeps them from crossing any number of moving ones. */
#ifndef MOTE_COLLIDER_H
#define MOTE_COLLIDER_H

#include "engine/stage/stage.h"
#include "engine/step/plan.h"

/* All that can change smoothly about a collider. Lengths other than the frame's origin are in that frame. */
typedef struct {
    uint32_t id; /* the same from tick to tick, and never 0 */
    mote_frame frame;
    mote_vec3 extent; /* half the box round it */
    mote_vec3 normal; /* of a plane, and otherwise 0 */
    float thickness;  /* of a tube */
    float length;     /* of a model */
} mote_collider_pose;

struct mote_collider {
    mote_vec3 low, high; /* a box round all the places that it has in this tick, with room for rounding */
    mote_placed_shape shape, region;
    mote_prop_kind solid; /* the kind of prop that it is, or is shaped as */
    const mote_model_use *model;
    const char *name, *prop;                    /* its operator's; and the prop's, or NULL */
    const struct mote_effect_state *influencer; /* as in a binding */
    bool is_prop;                               /* `shape` has a prop's kind and body */
    bool is_in_effect;                          /* it moves with the effect */
    bool one_sided, carries;
    bool moves, grows;
    uint32_t key;
    float bounce, friction, stick, pass, energy_loss;
    mote_collider_pose pose;
    /* The rest holds only while it `moves`. */
    mote_collider_pose before;
    mote_frame before_inverse;
    float turn;  /* twice the sine of half the angle */
    float reach; /* a particle that begins the tick further than this from its middle sees it only slide */
    float shear; /* at most how much the drifts of two points differ for each metre between them */
};

static inline bool mote_collider_is_endless(const mote_collider *collider) {
    return mote_dot(collider->pose.normal, collider->pose.normal) > 0;
}

/* The inner radius of a tube, and otherwise 0. */
static inline float mote_pose_bore(const mote_collider_pose *pose) {
    return pose->thickness > 0 ? mote_max(pose->extent.x - pose->thickness, 0) : 0;
}

/* Makes it stand still at its `pose`. */
void mote_collider_hold(mote_collider *collider);
/* Makes it come to its `pose` from `before` in this tick. */
void mote_collider_move_from(mote_collider *collider, const mote_collider_pose *before);
/* Puts it somewhere else, standing still. */
void mote_collider_place(mote_collider *collider, const mote_frame *frame);
/* At most how far any point of a moving collider travels. */
float mote_collider_travel(const mote_collider *collider);

/* Whether a moving collider has done more than follow a change of origin. */
static inline bool mote_has_jumped(const mote_collider *collider, mote_vec3 shift) {
    mote_vec3 moved = mote_sub(collider->pose.frame.origin, collider->before.frame.origin);
    return collider->grows || collider->shear > 0 ||
           mote_length(mote_sub(moved, shift)) > 4 * __FLT_EPSILON__ * mote_length(shift);
}

void mote_step_plan_add_collider(mote_step_plan *plan, const mote_collider *collider);

#endif
