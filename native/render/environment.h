/* The uniforms that light a scene: its sky, its lights, and the lamps that particles cast. */
#ifndef MOTE_ENVIRONMENT_H
#define MOTE_ENVIRONMENT_H

#include "native/render/datum.h"
#include "native/render/uniforms.h"

typedef struct {
    mote_vec3 position; /* for a sun, the way toward it */
    mote_vec3 color;    /* linear, times its intensity */
    float radius, range, flicker;
    uint32_t seed; /* keeps lamps from flickering in step */
} mote_lamp;

/* Zeroed, it is empty. */
typedef struct {
    mote_lamp *items;
    uint32_t count, capacity;
} mote_lamps;

/* Without the memory for it, the lamp stays dark. */
void mote_lamps_add(mote_lamps *lamps, mote_lamp lamp);

/* Sets the sky, the ambient light and the suns, and makes `lamps` the stage's own. */
void mote_environment_set_stage(mote_uniforms *uniforms, mote_datum stage, mote_lamps *lamps);
/* Lights the moment with the lamps that matter most to `sight`. Set uOrigin first. */
void mote_environment_set_moment(mote_uniforms *uniforms, const mote_lamps *lamps, const mote_frustum *frustum,
                                 double tick);

#endif
