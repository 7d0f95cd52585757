/* Turns bodies into geometry, for the looks `strands` and `surface`. Its vertices are sprites:
 *
 *            | strands                                   | surface
 *   quad n   | joins n and n + 1, if they share an id    | is 4n to 4n + 3, in the order of a strip
 *   angle    | a normal, 10 bits an axis, or 0 for none  | the normal, likewise
 *   progress | the way along                             | u
 *   aspect   |                                           | v
 *   id       |                                           | 0 at a torn edge, to 255 half a bond away; +256 on a solid
 */
#ifndef MOTE_PICTURE_BODY_MESHER_H
#define MOTE_PICTURE_BODY_MESHER_H

#include "engine/bodies/topology.h"
#include "engine/looks/look.h"
#include "engine/particles/view.h"

/* For one system. Cloth and fibers lose detail to stay within it, unless the mesher is unlimited. */
#define MOTE_BODY_VERTEX_BUDGET (1u << 19)
/* What a texture of 16,384 rows holds. A viewer stops at half, since its textures have room to spare. */
#define MOTE_MAX_BODY_VERTICES (1u << 23)

/* Zeroed, it is ready. */
typedef struct {
    mote_sprite *vertices;
    uint32_t count;
    bool is_unlimited;

    mote_topology topology;
    mote_sprite *points;      /* one for each point; a negative size hides it */
    uint32_t (*bonded[2])[3]; /* the previous and next point along each axis, or MOTE_UNBONDED */
    uint32_t vertex_capacity, point_capacity, bonded_capacity[2];
} mote_body_mesher;

void mote_body_mesher_free(mote_body_mesher *mesher);
/* Fills `vertices` for a view whose look is one of the two. False when out of memory. */
bool mote_mesh_bodies(mote_body_mesher *mesher, const mote_kernels *kernels, const mote_view *view);

/* For the two files that do it. Adding is NULL when the vertices are full, or memory is. */
mote_sprite *mote_add_vertices(mote_body_mesher *mesher, uint32_t count);
float mote_pack_normal(mote_vec3 normal);
void mote_mesh_strands(mote_body_mesher *mesher, const mote_body_look *look);
void mote_mesh_surface(mote_body_mesher *mesher, const mote_body_look *look);

/* A position and a velocity, which curves blend alike. Each is followed by a word that means nothing. */
typedef float mote_body_motion __attribute__((vector_size(32), aligned(4)));

static inline void mote_read_motion(mote_body_motion *motion, const mote_sprite *point) {
    *motion = (mote_body_motion){point->x, point->y, point->z, 0, point->vx, point->vy, point->vz, 0};
}

static inline mote_vec3 mote_place_of(const mote_body_motion *motion) {
    return (mote_vec3){(*motion)[0], (*motion)[1], (*motion)[2]};
}

static inline void mote_set_motion(mote_sprite *vertex, mote_vec3 place, const mote_body_motion *motion) {
    *(mote_vec3 *)&vertex->x = place;
    *(mote_vec3 *)&vertex->vx = (mote_vec3){(*motion)[4], (*motion)[5], (*motion)[6]};
}

/* A quadratic B-spline at `t`, from -0.5 to 0.5 round the middle one of three points, and its slope. */
static inline void mote_spline(const mote_body_motion points[3], float t, mote_body_motion *at,
                               mote_body_motion *slope) {
    mote_body_motion behind = (points[1] - points[0]) * (0.5f - t), ahead = (points[2] - points[1]) * (0.5f + t);
    *at = points[1] + (ahead * (0.5f + t) - behind * (0.5f - t)) * 0.5f;
    *slope = behind + ahead;
}

#endif
