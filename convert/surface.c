/* Fills in missing normals, and has meshoptimizer simplify a surface with too many triangles. */
#include "convert/surface.h"

#include "convert/base/notes.h"

#include <meshoptimizer.h>
#include <stdlib.h>

/* The cosine of the sharpest edge that is shaded as a curve: 50°. */
#define SMOOTH 0.64f

/* One of the two meshes that a model is baked into. */
typedef struct {
    void (*bake)(const mote_loose_vertex (*triangles)[3], uint32_t count, mote_buffer *out);
    size_t most_triangles, most_bytes;
} mesh_form;

static const mesh_form centered = {mote_bake_mesh, MOTE_MOST_TRIANGLES, MOTE_LARGEST_MESH},
                       level = {mote_bake_level, MOTE_MOST_LEVEL_TRIANGLES, MOTE_LARGEST_LEVEL};

#define MOST_CORNERS (3 * (size_t)MOTE_MOST_LEVEL_TRIANGLES)

/* Numbers the corners' different places, and returns how many there are. */
static size_t find_places(const mote_loose_vertex *corners, size_t count, unsigned *place_of) {
    struct meshopt_Stream positions = {&corners->position, sizeof corners->position, sizeof *corners};
    return meshopt_generateVertexRemapMulti(place_of, NULL, count, count, &positions, 1);
}

static void shade(mote_loose_vertex *corners, size_t count) {
    /* For each place, a list of 1 + the index of each corner there. */
    static unsigned place_of[MOST_CORNERS], first[MOST_CORNERS], next[MOST_CORNERS];
    static mote_vec3 facings[MOTE_MOST_LEVEL_TRIANGLES];
    mote_zero(first, find_places(corners, count, place_of) * sizeof *first);
    for (unsigned i = 0; i < count; i++) {
        next[i] = first[place_of[i]];
        first[place_of[i]] = i + 1;
        facings[i / 3] = mote_normalize(mote_facing(&corners[i - i % 3]));
    }
    for (size_t i = 0; i < count; i++) {
        if (mote_length(corners[i].normal) > 0)
            continue;
        mote_vec3 sum = {0};
        for (unsigned other = first[place_of[i]]; other; other = next[other - 1])
            if (mote_dot(facings[(other - 1) / 3], facings[i / 3]) > SMOOTH)
                sum = mote_add(sum, facings[(other - 1) / 3]);
        corners[i].normal = sum;
    }
}

static void bake(const mesh_form *form, mote_loose_vertex *corners, size_t count, mote_buffer *out) {
    mote_buffer_clear(out);
    if (count == 0)
        return;
    shade(corners, count);
    form->bake((const void *)corners, (uint32_t)(count / 3), out);
}

/* Corners at one place are joined, since the simplifier keeps seams. Each place has the colour of one of them. */
typedef struct {
    size_t corner_count, place_count;
    unsigned *place_of, *kept;
    mote_loose_vertex *places;
} welded;

static bool weld(const mote_loose_vertex *corners, welded *surface) {
    size_t count = surface->corner_count;
    surface->place_of = calloc(count + 1, sizeof *surface->place_of);
    surface->kept = calloc(count + 1, sizeof *surface->kept);
    if (!surface->place_of || !surface->kept)
        return false;
    surface->place_count = find_places(corners, count, surface->place_of);
    surface->places = calloc(surface->place_count, sizeof *surface->places);
    for (size_t i = 0; surface->places && i < count; i++)
        surface->places[surface->place_of[i]] = (mote_loose_vertex){corners[i].position, .color = corners[i].color};
    return surface->places != NULL;
}

/* Returns how many corners it kept. */
static size_t bake_fewer(const mesh_form *form, welded *surface, size_t most_triangles, mote_buffer *out) {
    static mote_loose_vertex corners[MOST_CORNERS];
    const float *positions = &surface->places->position.x;
    size_t most = 3 * most_triangles;
    size_t kept = meshopt_simplify(surface->kept, surface->place_of, surface->corner_count, positions,
                                   surface->place_count, sizeof *corners, most, 0.05f, 0, NULL);
    /* That keeps the topology, which a heap of loose parts does not allow. */
    if (kept > most)
        kept = meshopt_simplifySloppy(surface->kept, surface->place_of, surface->corner_count, positions,
                                      surface->place_count, sizeof *corners, most, 1, NULL);
    kept = kept < most ? kept : most;
    for (size_t i = 0; i < kept; i++)
        corners[i] = surface->places[surface->kept[i]];
    bake(form, corners, kept, out);
    return kept;
}

/* Appends the mesh to `out`, and returns how many triangles simplifying took away. */
static size_t fit(const mesh_form *form, mote_buffer *corners, mote_buffer *out) {
    welded surface = {.corner_count = corners->size / sizeof(mote_loose_vertex)};
    size_t most = surface.corner_count / 3, kept = surface.corner_count;
    mote_buffer mesh = {0};
    if (most <= form->most_triangles)
        bake(form, (mote_loose_vertex *)corners->data, surface.corner_count, &mesh);
    if (most > form->most_triangles || mesh.size > form->most_bytes) {
        most = most < form->most_triangles ? most : form->most_triangles;
        bool ok = weld((const mote_loose_vertex *)corners->data, &surface);
        while (ok) {
            kept = bake_fewer(form, &surface, most, &mesh);
            if (mesh.size <= form->most_bytes)
                break;
            most = most * form->most_bytes / mesh.size * 9 / 10;
        }
        out->failed |= !ok;
    }
    out->failed |= mesh.failed;
    mote_put_bytes(out, mesh.data, mesh.size);
    mote_buffer_free(&mesh);
    free(surface.place_of);
    free(surface.kept);
    free(surface.places);
    return (surface.corner_count - kept) / 3;
}

void mote_fit_meshes(mote_buffer *corners, mote_buffer *out) {
    fit(&centered, corners, out);
    size_t all = corners->size / sizeof(mote_loose_vertex[3]), lost = out->size ? fit(&level, corners, out) : 0;
    if (lost)
        mote_note_simplified_level(all, all - lost);
}
