/* Reads a baked mesh, and finds where segments meet it. */
#include "engine/models/mesh.h"

#define SWING_STEPS 512
/* In the mesh's units, and wider than a level's fractions and the rounding of a box test. */
#define BOX_MARGIN 1.0
#define SHORT_SEGMENT (MOTE_MESH_UNIT / 64)

_Static_assert(sizeof(mote_mesh_vertex) == 16, "a vertex is one texel");

size_t mote_mesh_size(const uint8_t *bytes, size_t size) {
    mote_mesh_header header;
    if (size < sizeof header)
        return 0;
    __builtin_memcpy(&header, bytes, sizeof header);
    bool is_level = header.format == MOTE_LEVEL_FORMAT;
    size_t vertices = header.vertex_count, triangles = header.triangle_count;
    if ((!is_level && header.format != MOTE_MESH_FORMAT) || !vertices || !triangles ||
        vertices > (is_level ? 3 * MOTE_MOST_LEVEL_TRIANGLES : UINT16_MAX) ||
        triangles > (is_level ? MOTE_MOST_LEVEL_TRIANGLES : MOTE_MOST_TRIANGLES))
        return 0;
    size_t needed = sizeof header + vertices * sizeof(mote_mesh_vertex) + triangles * sizeof(uint32_t) +
                    2 * sizeof(mote_mesh_box) * mote_leaves_for(header.triangle_count) +
                    (is_level ? sizeof(float) + vertices * sizeof(int8_t[4]) + triangles * sizeof(uint32_t[3])
                              : triangles * sizeof(uint16_t[3]));
    return needed <= size ? needed : 0;
}

bool mote_open_mesh(const mote_buffer *bytes, mote_mesh *mesh) {
    if (!bytes->size || mote_mesh_size(bytes->data, bytes->size) != bytes->size)
        return false;
    mesh->header = *(const mote_mesh_header *)bytes->data;
    bool is_level = mesh->header.format == MOTE_LEVEL_FORMAT;
    const float *length = (const void *)(bytes->data + sizeof mesh->header);
    mesh->length = is_level ? *length : 0;
    mesh->leaves = mote_leaves_for(mesh->header.triangle_count);
    mesh->vertices = (const void *)(length + is_level);
    mesh->area_to = (const void *)(mesh->vertices + mesh->header.vertex_count);
    mesh->triangles = mesh->area_to + mesh->header.triangle_count;
    mesh->boxes = (const void *)((const uint8_t *)mesh->triangles +
                                 mesh->header.triangle_count * (is_level ? sizeof(uint32_t[3]) : sizeof(uint16_t[3])));
    mesh->fractions = is_level ? (const void *)(mesh->boxes + 2 * (size_t)mesh->leaves) : NULL;
    return true;
}

#define UNPACK(triple, steps)                                                                                          \
    (mote_vec3) {                                                                                                      \
        (float)(triple)[0] / (steps), (float)(triple)[1] / (steps), (float)(triple)[2] / (steps)                       \
    }

mote_loose_vertex mote_unpack_vertex(const mote_mesh_vertex *vertex) {
    return (mote_loose_vertex){UNPACK(vertex->position, MOTE_MESH_UNIT), UNPACK(vertex->normal, 127),
                               UNPACK(vertex->color, 255), UNPACK(vertex->swing, SWING_STEPS),
                               (float)vertex->phase / 256};
}

static int32_t nearest(float value, float low, float high) {
    return (int32_t)(mote_clamp(value, low, high) + 32768.5) - 32768;
}

mote_mesh_vertex mote_pack_vertex(const mote_loose_vertex *corner) {
    mote_mesh_vertex vertex = {.phase = (uint8_t)nearest(corner->phase * 256, 0, 4096)};
    mote_vec3 normal = mote_normalize(corner->normal);
    for (int axis = 0; axis < 3; axis++) {
        vertex.position[axis] = (int16_t)nearest(mote_on_axis(corner->position, axis) * MOTE_MESH_UNIT, -32767, 32767);
        vertex.normal[axis] = (int8_t)nearest(mote_on_axis(normal, axis) * 127, -127, 127);
        vertex.color[axis] = (uint8_t)nearest(mote_on_axis(corner->color, axis) * 255, 0, 255);
        vertex.swing[axis] = (int8_t)nearest(mote_on_axis(corner->swing, axis) * SWING_STEPS, -127, 127);
    }
    return vertex;
}

mote_loose_vertex mote_blend_corners(const mote_loose_vertex *from, const mote_loose_vertex *to, float share) {
    return (mote_loose_vertex){mote_lerp(from->position, to->position, share),
                               mote_lerp(from->normal, to->normal, share),
                               .color = mote_lerp(from->color, to->color, share)};
}

mote_vec3 mote_mesh_extent(const mote_mesh *mesh) {
    mote_vec3 half = UNPACK(mesh->boxes[1].high, MOTE_MESH_UNIT), low = UNPACK(mesh->boxes[1].low, -MOTE_MESH_UNIT);
    if (mesh->fractions)
        half = (mote_vec3){mote_max(half.x, low.x), mote_max(half.y, low.y), mote_max(half.z, low.z)};
    return mote_add(half, (mote_vec3){1e-4f, 1e-4f, 1e-4f});
}

/* Doubles, so that a float is never misjudged to be on the other side of a triangle. */
typedef struct {
    double x, y, z;
} exact;

static exact less(exact a, exact b) {
    return (exact){a.x - b.x, a.y - b.y, a.z - b.z};
}

static double dot(exact a, exact b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static exact cross(exact a, exact b) {
    return (exact){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

typedef struct {
    const mote_mesh *mesh;
    exact from, to, way;
    double start[3], per_way[3];
    int32_t low[3], high[3]; /* the box round it, with the margin */
    bool is_short;
    mote_trace found;
} tracing;

static bool meets_box(const tracing *segment, const mote_mesh_box *box) {
    bool misses = false;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++)
        misses |= (box->low[axis] > segment->high[axis]) | (box->high[axis] < segment->low[axis]);
    if (misses || segment->is_short)
        return !misses;
    double enter = 0, leave = 1;
    for (int axis = 0; axis < 3; axis++) {
        double a = (box->low[axis] - BOX_MARGIN - segment->start[axis]) * segment->per_way[axis];
        double b = (box->high[axis] + BOX_MARGIN - segment->start[axis]) * segment->per_way[axis];
        double near = a < b ? a : b, far = a < b ? b : a;
        enter = enter > near ? enter : near;
        leave = leave < far ? leave : far;
    }
    return enter <= leave;
}

static void try_triangle(tracing *segment, uint32_t triangle) {
    exact corners[3];
    for (int i = 0; i < 3; i++) {
        const mote_mesh_vertex *corner = mote_mesh_corner(segment->mesh, triangle, i);
        const int16_t *at = corner->position;
        corners[i] = (exact){at[0], at[1], at[2]};
        if (segment->mesh->fractions) {
            const int8_t *more = segment->mesh->fractions[corner - segment->mesh->vertices];
            corners[i] = (exact){at[0] + more[0] / 256.0, at[1] + more[1] / 256.0, at[2] + more[2] / 256.0};
        }
    }
    exact normal = cross(less(corners[1], corners[0]), less(corners[2], corners[0]));
    double before = dot(normal, less(segment->from, corners[0])), after = dot(normal, less(segment->to, corners[0]));
    if ((before < 0) == (after < 0))
        return;
    /* Two triangles get exactly opposite values for the edge that they share, so nothing slips between them. */
    double side = before < 0 ? -1 : 1;
    for (int i = 0; i < 3; i++)
        if (!(side * dot(segment->way,
                         cross(less(corners[i], segment->from), less(corners[(i + 1) % 3], segment->from))) <=
              0))
            return;
    segment->found.exits += before < 0 ? 1 : -1;
    float share = (float)(before / (before - after));
    if (share < segment->found.share) {
        segment->found.share = share;
        segment->found.from_behind = before < 0;
        segment->found.normal =
            mote_normalize((mote_vec3){(float)(side * normal.x), (float)(side * normal.y), (float)(side * normal.z)});
    }
}

/* Depth first, with no stack: past a box's last descendant, its number's trailing zeros are the levels to go up. */
static void visit_boxes(tracing *segment) {
    const mote_mesh *mesh = segment->mesh;
    uint32_t box = 1;
    do {
        bool is_met = meets_box(segment, &mesh->boxes[box]);
        if (is_met && box < mesh->leaves) {
            box *= 2;
            continue;
        }
        uint32_t leaf = box - mesh->leaves;
        if (is_met)
            for (uint32_t i = mote_leaf_start(mesh, leaf), end = mote_leaf_start(mesh, leaf + 1); i < end; i++)
                try_triangle(segment, i);
        box++;
        box >>= __builtin_ctz(box);
    } while (box > 1);
}

static int32_t in_units(double place) {
    return (int32_t)(place > -1e6 ? (place < 1e6 ? place : 1e6) : -1e6);
}

/* A tick's move is mostly far smaller than a leaf, and then the box round it is test enough. */
static void bound_segment(tracing *segment) {
    const double ends[3] = {segment->to.x, segment->to.y, segment->to.z};
    segment->is_short = true;
    for (int axis = 0; axis < 3; axis++) {
        int32_t a = in_units(segment->start[axis]), b = in_units(ends[axis]);
        segment->low[axis] = (a < b ? a : b) - 2;
        segment->high[axis] = (a < b ? b : a) + 2;
        segment->is_short &= segment->high[axis] - segment->low[axis] < SHORT_SEGMENT;
    }
}

static double reciprocal(double value) {
    return value * value > 1e-60 ? 1 / value : 1e30;
}

mote_trace mote_trace_mesh(const mote_mesh *mesh, float length, mote_vec3 from, mote_vec3 to) {
    double scale = MOTE_MESH_UNIT / (double)length;
    exact start = {from.x * scale, from.y * scale, from.z * scale}, end = {to.x * scale, to.y * scale, to.z * scale};
    exact way = less(end, start);
    tracing segment = {mesh,
                       start,
                       end,
                       way,
                       {start.x, start.y, start.z},
                       {reciprocal(way.x), reciprocal(way.y), reciprocal(way.z)},
                       .found.share = 2};
    bound_segment(&segment);
    visit_boxes(&segment);
    return segment.found;
}

/* Counting with signs lets parts overlap, and looking both ways leaves out the space under an open surface. */
bool mote_mesh_holds(const mote_mesh *mesh, mote_vec3 point) {
    return mote_trace_mesh(mesh, 1, point, (mote_vec3){point.x, 1, point.z}).exits &&
           mote_trace_mesh(mesh, 1, point, (mote_vec3){point.x, -1, point.z}).exits;
}
