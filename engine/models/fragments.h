/* Breaks a mesh's surface into pieces. The same mesh and count give the same pieces everywhere, which is how a shape
 * that the server baked and a look that a viewer built fit together. */
#ifndef MOTE_FRAGMENTS_H
#define MOTE_FRAGMENTS_H

#include "engine/models/mesh.h"

/* A triangle, or what cuts have left of one. Bit n of `cuts` is set when a cut made the edge from corner n. */
typedef struct {
    mote_loose_vertex corners[3];
    uint32_t cuts;
} mote_shard;

typedef struct {
    const mote_shard *shards;
    uint32_t count;
    /* Means over its area. `normal` is short for a piece that faces many ways. */
    mote_vec3 middle, normal;
    float radius;
} mote_fragment;

typedef void mote_fragment_visitor(void *data, const mote_fragment *fragment);

/* Visits exactly `pieces` fragments, unless memory runs out and it returns false. */
bool mote_shatter(const mote_mesh *mesh, uint32_t pieces, mote_fragment_visitor *visit, void *data);

#endif
