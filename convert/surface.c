/* A surface with too many triangles is simplified by meshoptimizer, and shaded anew. */
#include "convert/surface.h"

#include <meshoptimizer.h>
#include <stdlib.h>

/* The cosine of the most that a triangle's normal may be bent toward its neighbours'. */
#define SMOOTH 0.8f

/* Corners at one place are joined, since the simplifier keeps seams. Each place has the colour of one of them. */
typedef struct {
    size_t corner_count, place_count;
    unsigned *place_of, *kept;
    mote_loose_vertex *places;
} welded;

static bool weld(const mote_loose_vertex *corners, welded *surface) {
    size_t count = surface->corner_count;
    surface->place_of = calloc(count, sizeof *surface->place_of);
    surface->kept = calloc(count, sizeof *surface->kept);
    if (!surface->place_of || !surface->kept)
        return false;
    struct meshopt_Stream positions = {&corners->position, sizeof corners->position, sizeof *corners};
    surface->place_count = meshopt_generateVertexRemapMulti(surface->place_of, NULL, count, count, &positions, 1);
    surface->places = calloc(surface->place_count, sizeof *surface->places);
    for (size_t i = 0; surface->places && i < count; i++)
        surface->places[surface->place_of[i]] = corners[i];
    return surface->places != NULL;
}

static void shade(welded *surface, mote_loose_vertex (*triangles)[3], size_t count) {
    for (size_t i = 0; i < 3 * count; i++) {
        surface->places[surface->kept[i]].normal = (mote_vec3){0};
        triangles[i / 3][i % 3] = surface->places[surface->kept[i]];
    }
    for (size_t i = 0; i < 3 * count; i++) {
        mote_vec3 *sum = &surface->places[surface->kept[i]].normal;
        *sum = mote_add(*sum, mote_normalize(mote_facing(triangles[i / 3])));
    }
    for (size_t i = 0; i < 3 * count; i++) {
        mote_vec3 own = mote_normalize(mote_facing(triangles[i / 3]));
        mote_vec3 shared = mote_normalize(surface->places[surface->kept[i]].normal);
        triangles[i / 3][i % 3].normal = mote_dot(own, shared) > SMOOTH ? shared : own;
    }
}

static void bake_fewer(welded *surface, size_t most, mote_buffer *out) {
    static mote_loose_vertex triangles[MOTE_MOST_TRIANGLES][3];
    const float *positions = &surface->places->position.x;
    size_t kept = meshopt_simplify(surface->kept, surface->place_of, surface->corner_count, positions,
                                   surface->place_count, sizeof(mote_loose_vertex), 3 * most, 0.05f, 0, NULL);
    /* That keeps the topology, which a heap of loose parts does not allow. */
    if (kept > 3 * most)
        kept = meshopt_simplifySloppy(surface->kept, surface->place_of, surface->corner_count, positions,
                                      surface->place_count, sizeof(mote_loose_vertex), 3 * most, 1, NULL);
    size_t count = kept / 3 < most ? kept / 3 : most;
    shade(surface, triangles, count);
    mote_bake_mesh((const void *)triangles, (uint32_t)count, out);
}

void mote_fit_mesh(const mote_buffer *corners, mote_buffer *out) {
    welded surface = {.corner_count = corners->size / sizeof(mote_loose_vertex)};
    size_t most = surface.corner_count / 3;
    if (most <= MOTE_MOST_TRIANGLES) {
        mote_bake_mesh((const void *)corners->data, (uint32_t)most, out);
        if (out->size <= MOTE_LARGEST_MESH)
            return;
    }
    most = most < MOTE_MOST_TRIANGLES ? most : MOTE_MOST_TRIANGLES;
    bool ok = weld((const mote_loose_vertex *)corners->data, &surface);
    while (ok) {
        mote_buffer_clear(out);
        bake_fewer(&surface, most, out);
        if (out->size <= MOTE_LARGEST_MESH)
            break;
        most = most * MOTE_LARGEST_MESH / out->size * 9 / 10;
    }
    out->failed |= !ok;
    free(surface.place_of);
    free(surface.kept);
    free(surface.places);
}
