/* Where a system's colliders and its effect stood when its particles last moved, and the origin that they are measured
 * from. What differs at the start of a tick has jumped, by a write, a cue or a path. What differs at its end has moved.
 *
 * A float resolves only 2 mm at 20 km. So a system in world space measures from a point of a coarse grid near its
 * emitter, and the few particles that are far from that point keep a residual (see MOTE_RESIDUAL_X). */
#ifndef MOTE_SURROUNDINGS_H
#define MOTE_SURROUNDINGS_H

#include "engine/collision/collider.h"
#include "engine/pool/pool.h"

/* Zeroed, nothing is known. It matters only while particles live, so it goes in a key frame and not in a checkpoint. */
typedef struct {
    mote_vec3 origin;
    mote_frame effect;
    mote_collider_pose *colliders;
    uint32_t collider_count, collider_capacity;
} mote_surroundings;

/* The origin for a system whose first emitter stands at `place`. */
mote_vec3 mote_origin_near(mote_vec3 place);
/* How far from the origin a coordinate needs a residual, in an effect of that scale. */
static inline float mote_far_distance(float scale) {
    return 256 * mote_max(scale, 1);
}

/* Sets each of the plan's colliders moving from where it was last seen, if that differs, and remembers where it is now.
 * False when out of memory. */
bool mote_surroundings_follow(mote_surroundings *seen, mote_step_plan *plan, const mote_frame *effect);

void mote_surroundings_save(const mote_surroundings *seen, mote_buffer *out);
bool mote_surroundings_load(mote_surroundings *seen, mote_reader *in);

#endif
