/* A model as it is baked: triangles in a tree of boxes, centred, with a longest side of MOTE_MESH_UNIT. Little-endian:
 * a header, then the arrays of mote_mesh in order. Databases keep these, so a change needs a new format number.
 *
 * A level is a model that keeps its file's origin and size, and all its detail. Its MOTE_MESH_UNIT is twice as far as
 * any corner lies from that origin along an axis, and a float after the header gives that in metres. Its triangles have
 * 32-bit corners, and a last array adds 8 bits to each coordinate, for sweeps. */
#ifndef MOTE_MESH_H
#define MOTE_MESH_H

#include "engine/base/bytes.h"
#include "engine/base/math.h"

#define MOTE_MESH_FORMAT 1
#define MOTE_LEVEL_FORMAT 2
#define MOTE_MESH_UNIT 32000
#define MOTE_MOST_TRIANGLES 10000
#define MOTE_LARGEST_MESH (256 << 10)
#define MOTE_MOST_LEVEL_TRIANGLES 100000
#define MOTE_LARGEST_LEVEL (4 << 20)

/* One texel of shaders/lib/mesh.glsl. */
typedef struct {
    int16_t position[3];
    int8_t normal[3];
    uint8_t color[3]; /* sRGB */
    /* It swings this far each way, in 512ths of the longest side, and `phase` 256ths of a stride late. */
    int8_t swing[3];
    uint8_t phase;
} mote_mesh_vertex;

typedef struct {
    int16_t low[3], high[3];
} mote_mesh_box;

typedef struct {
    uint32_t format, vertex_count, triangle_count;
    uint32_t tests; /* the boxes and triangles that a line through it meets, on average */
    uint32_t tries; /* points drawn in its box for each that is inside it */
} mote_mesh_header;

typedef struct {
    mote_mesh_header header;
    uint32_t leaves; /* boxes[1] is the root, box n holds 2n and 2n + 1, and from this number up they hold triangles */
    const mote_mesh_vertex *vertices;
    const uint32_t *area_to; /* adds up the triangles' areas so far, each one's own included */
    const void *triangles;   /* three indexes each */
    const mote_mesh_box *boxes;
    /* Of a level, and otherwise 0. */
    float length;
    const int8_t (*fractions)[4]; /* for each vertex, 256ths of a unit along each axis */
} mote_mesh;

/* False when the bytes are not a mesh. Whatever else they hold, the functions below stay within them. */
bool mote_open_mesh(const mote_buffer *bytes, mote_mesh *mesh);

/* How many of `size` bytes the mesh at their start takes, by its header. 0 when they do not hold it. */
size_t mote_mesh_size(const uint8_t *bytes, size_t size);

static inline const mote_mesh_vertex *mote_mesh_corner(const mote_mesh *mesh, uint32_t triangle, int corner) {
    size_t at = 3 * (size_t)triangle + (size_t)corner;
    uint32_t index =
        mesh->fractions ? ((const uint32_t *)mesh->triangles)[at] : ((const uint16_t *)mesh->triangles)[at];
    return &mesh->vertices[index < mesh->header.vertex_count ? index : 0];
}

/* The first triangle of leaf number `leaf`, counted from 0; after the last, their count. */
static inline uint32_t mote_leaf_start(const mote_mesh *mesh, uint32_t leaf) {
    return leaf * mesh->header.triangle_count / mesh->leaves;
}

static inline uint32_t mote_leaves_for(uint32_t triangles) {
    uint32_t leaves = 1;
    while (6 * leaves < triangles)
        leaves *= 2;
    return leaves;
}

static inline float mote_on_axis(mote_vec3 a, int axis) {
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

/* A vertex in floats. Lengths are in longest sides once it is baked, colours 0 to 1, and `phase` in strides. */
typedef struct {
    mote_vec3 position, normal, color, swing;
    float phase;
} mote_loose_vertex;

/* At right angles to a triangle, and twice its area long. */
static inline mote_vec3 mote_facing(const mote_loose_vertex corners[3]) {
    return mote_cross(mote_sub(corners[1].position, corners[0].position),
                      mote_sub(corners[2].position, corners[0].position));
}

mote_loose_vertex mote_unpack_vertex(const mote_mesh_vertex *vertex);
mote_mesh_vertex mote_pack_vertex(const mote_loose_vertex *corner);
mote_loose_vertex mote_blend_corners(const mote_loose_vertex *from, const mote_loose_vertex *to, float share);

/* Bakes at most MOTE_MOST_TRIANGLES triangles, anticlockwise from outside and of any finite size, into the empty `out`.
 * It stays empty when none has any area. */
void mote_bake_mesh(const mote_loose_vertex (*triangles)[3], uint32_t count, mote_buffer *out);
/* The same for a level, of at most MOTE_MOST_LEVEL_TRIANGLES. */
void mote_bake_level(const mote_loose_vertex (*triangles)[3], uint32_t count, mote_buffer *out);

/* What a segment meets, with its ends in metres round a model whose longest side is `length`. */
typedef struct {
    float share;      /* of the way to the first triangle; above 1 for none */
    mote_vec3 normal; /* of that triangle, on the side that the segment comes from */
    bool from_behind; /* it meets that triangle's back */
    int32_t exits;    /* how many more times it leaves the model than enters */
} mote_trace;

mote_trace mote_trace_mesh(const mote_mesh *mesh, float length, mote_vec3 from, mote_vec3 to);
/* `point` is in longest sides. */
bool mote_mesh_holds(const mote_mesh *mesh, mote_vec3 point);
/* Half the box round it and about its origin, in longest sides. */
mote_vec3 mote_mesh_extent(const mote_mesh *mesh);

#endif
