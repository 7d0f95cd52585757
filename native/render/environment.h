/* What surrounds a scene: its sky and its lights. */
#ifndef MOTE_ENVIRONMENT_H
#define MOTE_ENVIRONMENT_H

#include "native/render/uniforms.h"

/* Sets the sky's uniforms, and gives `lighting` the stage's lights. */
void mote_environment_set_stage(mote_uniforms *uniforms, const mote_scene *stage, mote_lighting *lighting);

#endif
