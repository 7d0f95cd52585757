/* Each round picks the triangles with the largest error, and marks the edge of each that crosses the most texels. Every
 * triangle with a marked edge is then halved there, textured or not, so the surface gets no cracks. */
#include "convert/refine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_ROUNDS 64
/* The error is measured at the middles of a grid with this many cells along each side. */
#define PROBES 8
/* A mean error below this, where black to white is 1, is not worth a triangle. */
#define TOLERANCE 0.02f
/* Across so few texels, blending the corners is what a filtered texture does too, so the first round leaves such edges
 * alone. A model that needs splitting at all is split down to single texels. */
#define FIRST_SHORTEST_TEXELS 2.5f
#define SHORTEST_TEXELS 1

typedef struct {
    mote_vec3 ends[2];
} edge;

typedef struct {
    float error; /* over its area */
    edge longest;
} candidate;

/* The same bytes from either side. */
static edge edge_of(const mote_mapped_triangle *triangle, int from) {
    mote_vec3 a = mote_add(triangle->corners[from].position, (mote_vec3){0});
    mote_vec3 b = mote_add(triangle->corners[(from + 1) % 3].position, (mote_vec3){0});
    bool is_in_order = a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
    return is_in_order ? (edge){{a, b}} : (edge){{b, a}};
}

static int compare_edges(const void *a, const void *b) {
    return memcmp(a, b, sizeof(edge));
}

static int worst_first(const void *a, const void *b) {
    const candidate *x = a, *y = b;
    return x->error != y->error ? (x->error > y->error ? -1 : 1) : compare_edges(&x->longest, &y->longest);
}

static float texels_along(const mote_mapped_triangle *triangle, int from) {
    const float *a = triangle->uv[from], *b = triangle->uv[(from + 1) % 3];
    const mote_image *image = triangle->sampler.image;
    return fmaxf(fabsf(a[0] - b[0]) * (float)image->width, fabsf(a[1] - b[1]) * (float)image->height);
}

static float mean_error(const mote_mapped_triangle *triangle) {
    mote_vec3 corners[3];
    for (int c = 0; c < 3; c++)
        corners[c] = mote_texel_at(triangle, triangle->uv[c]);
    float sum = 0, count = 0;
    for (int i = 0; i < PROBES; i++)
        for (int j = 0; i + j < PROBES; j++, count++) {
            float shares[3] = {((float)i + 1.0f / 3) / PROBES, ((float)j + 1.0f / 3) / PROBES}, uv[2] = {0};
            shares[2] = 1 - shares[0] - shares[1];
            mote_vec3 blend = {0};
            for (int c = 0; c < 3; c++) {
                uv[0] += shares[c] * triangle->uv[c][0];
                uv[1] += shares[c] * triangle->uv[c][1];
                blend = mote_add(blend, mote_scale(corners[c], shares[c]));
            }
            mote_vec3 miss = mote_sub(mote_texel_at(triangle, uv), blend);
            sum += fmaxf(fabsf(miss.x), fmaxf(fabsf(miss.y), fabsf(miss.z)));
        }
    return sum / count;
}

static candidate measure(const mote_mapped_triangle *triangle, float shortest) {
    if (!triangle->sampler.image)
        return (candidate){0};
    int longest = 0;
    for (int from = 1; from < 3; from++)
        if (texels_along(triangle, from) > texels_along(triangle, longest))
            longest = from;
    float error = texels_along(triangle, longest) > shortest ? mean_error(triangle) : 0;
    return (candidate){error > TOLERANCE ? error * mote_length(mote_facing(triangle->corners)) : 0,
                       edge_of(triangle, longest)};
}

/* Sorted. An edge usually has two triangles, so it marks no more than would fill the room that is left. */
static size_t mark_edges(const mote_mapped_triangle *triangles, size_t count, float shortest, edge *marked) {
    static candidate candidates[MOTE_REFINED_TRIANGLES];
    for (size_t i = 0; i < count; i++)
        candidates[i] = measure(&triangles[i], shortest);
    qsort(candidates, count, sizeof *candidates, worst_first);
    size_t marks = 0, most = (MOTE_REFINED_TRIANGLES - count) / 2;
    for (; marks < count && marks < most && candidates[marks].error > candidates[0].error / 4; marks++)
        marked[marks] = candidates[marks].longest;
    qsort(marked, marks, sizeof *marked, compare_edges);
    return marks;
}

static mote_vec3 halfway(mote_vec3 a, mote_vec3 b) {
    return mote_scale(mote_add(a, b), 0.5f);
}

/* Moves corner `from` halfway to corner `to`. */
static mote_mapped_triangle halved(mote_mapped_triangle triangle, int from, int to) {
    const mote_loose_vertex a = triangle.corners[from], b = triangle.corners[to];
    triangle.corners[from] = (mote_loose_vertex){halfway(a.position, b.position), halfway(a.normal, b.normal),
                                                 .color = halfway(a.color, b.color)};
    for (int axis = 0; axis < 2; axis++)
        triangle.uv[from][axis] = (triangle.uv[from][axis] + triangle.uv[to][axis]) / 2;
    return triangle;
}

/* `sides` has a bit for each edge to halve, by the corner that it starts from. */
static void split(const mote_mapped_triangle *triangle, unsigned sides, mote_buffer *out) {
    if (!sides) {
        mote_put_bytes(out, triangle, sizeof *triangle);
        return;
    }
    int from = __builtin_ctz(sides), to = (from + 1) % 3, third = (from + 2) % 3;
    mote_mapped_triangle halves[] = {halved(*triangle, to, from), halved(*triangle, from, to)};
    split(&halves[0], sides & 1u << third, out);
    split(&halves[1], sides & 1u << to, out);
}

static bool refine_once(mote_buffer *mapped, float shortest) {
    static edge marked[MOTE_REFINED_TRIANGLES];
    const mote_mapped_triangle *triangles = (const mote_mapped_triangle *)mapped->data;
    size_t count = mapped->size / sizeof *triangles;
    size_t marks = count < MOTE_REFINED_TRIANGLES ? mark_edges(triangles, count, shortest, marked) : 0;
    if (marks == 0)
        return false;
    mote_buffer finer = {0};
    for (size_t i = 0; i < count; i++) {
        unsigned sides = 0;
        for (int from = 0; from < 3; from++) {
            edge side = edge_of(&triangles[i], from);
            sides |= (unsigned)(bsearch(&side, marked, marks, sizeof *marked, compare_edges) != NULL) << from;
        }
        split(&triangles[i], sides, &finer);
    }
    mote_buffer_free(mapped);
    *mapped = finer;
    return !finer.failed;
}

void mote_refine_triangles(mote_triangles *triangles) {
    mote_buffer *mapped = &triangles->mapped, *corners = &triangles->corners;
    if (triangles->has_dropped_images || corners->size >= MOTE_REFINED_TRIANGLES * sizeof(mote_loose_vertex[3]))
        return;
    for (int round = 0; round < MOST_ROUNDS; round++)
        if (!refine_once(mapped, round ? SHORTEST_TEXELS : FIRST_SHORTEST_TEXELS))
            break;
    mote_buffer_clear(corners);
    corners->failed = mapped->failed;
    for (size_t i = 0; i < mapped->size / sizeof(mote_mapped_triangle); i++)
        mote_put_colored(corners, (const mote_mapped_triangle *)mapped->data + i);
}
