/* What a definition implies, worked out without running it. */
#ifndef MOTE_ESTIMATE_H
#define MOTE_ESTIMATE_H

#include "engine/schema/scene.h"

typedef struct {
    double particles;      /* those alive at once: an upper bound, unless it hangs on how they move */
    double lifetime;       /* seconds from an emitter's birth to the death of its last descendant */
    double work;           /* cost of a tick, in plain particles: noise and colliders count for several */
    double bytes;          /* that a world holds for it, but for its curves, masks and meshes */
    double influence;      /* what its influences add to the step of a particle of another effect */
    double exposure;       /* what it pays for each unit of the influence of another: about its particles */
    bool endless;          /* emits for ever, unless it has a duration */
    double last_burst;     /* the latest `at` of any burst */
    const char *runaway;   /* a system on a cycle of rules that could grow without bound, or NULL */
    const char *unbounded; /* a system with no capacity and a rate, count or life that has no bound, or NULL */
} mote_estimate;

/* `scene` supplies the parents' intensity and the scene-wide operators; it may be NULL. */
mote_estimate mote_estimate_effect(const mote_scene *scene, const mote_effect *effect);
/* The same, once it has been asked for a burst of that count. */
mote_estimate mote_estimate_with_burst(const mote_scene *scene, const mote_effect *effect, uint32_t burst);

/* The longest that a particle of `emitter`, which is one of the effect's, can live, in seconds. */
float mote_longest_life(const mote_scene *scene, const mote_effect *effect, const mote_emitter *emitter);

/* The `influence` of its estimate. */
double mote_influence_cost(const mote_scene *scene, const mote_effect *effect);

/* The part of an effect's work that finds its place on its path. */
double mote_path_work(const mote_path *path);

/* The index of the system that receives what `rule` of system number `system` makes, or -1 for none. */
int64_t mote_rule_target(const mote_effect *effect, uint32_t system, const mote_rule *rule);

/* True when another system's rule spawns, splits or moves into the system `name`. */
bool mote_system_is_fed(const mote_effect *effect, const char *name);

#endif
