/* A mesh has one colour at each vertex, so a coarse one would lose most of its texture. This splits triangles where
 * their corners' colours miss the texture most. */
#ifndef MOTE_CONVERT_REFINE_H
#define MOTE_CONVERT_REFINE_H

#include "convert/base/triangles.h"

/* Does nothing to a model that has MOTE_REFINED_TRIANGLES already. */
void mote_refine_triangles(mote_triangles *triangles);

#endif
