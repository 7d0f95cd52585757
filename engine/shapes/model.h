#ifndef MOTE_SHAPES_MODEL_H
#define MOTE_SHAPES_MODEL_H

#include "engine/models/models.h"
#include "engine/shapes/shape.h"

enum { MOTE_FROM_SURFACE, MOTE_FROM_VOLUME, MOTE_FROM_VERTICES };

/* The struct of both shapes. A `fragments` shape's baked bytes are a mote_mesh_vertex for each piece. */
typedef struct {
    mote_pose pose;
    mote_model_use model;
    float length;
    uint32_t from, pieces;
    bool colors;
} mote_model_figure;

extern MOTE_SHAPE(model);
extern MOTE_SHAPE(fragments);

MOTE_INLINE void vec3w_set_lane(vec3w *vector, int lane, mote_vec3 value) {
    vector->x[lane] = value.x;
    vector->y[lane] = value.y;
    vector->z[lane] = value.z;
}

#endif
