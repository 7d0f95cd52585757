/* A model's triangles on their way from the file to a mesh. */
#ifndef MOTE_CONVERT_SURFACE_H
#define MOTE_CONVERT_SURFACE_H

#include "engine/models/mesh.h"

/* Bakes mote_loose_vertex records, three to a triangle, with as many of their triangles as fit: into a mesh, and
 * after it a level. A corner with no normal is given one. */
void mote_fit_meshes(mote_buffer *corners, mote_buffer *out);

#endif
