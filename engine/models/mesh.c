/* Reads a baked mesh, and finds where segments meet it. */
#include "engine/models/mesh.h"

#define SWING_STEPS 512
/* In the mesh's units, and far wider than the rounding of a box test. */
#define BOX_MARGIN 0.5

_Static_assert(sizeof(mote_mesh_vertex) == 16, "a vertex is one texel");

bool mote_open_mesh(const mote_buffer *bytes, mote_mesh *mesh) {
    if (bytes->size < sizeof mesh->header || bytes->size > 4 * MOTE_LARGEST_MESH)
        return false;
    mesh->header = *(const mote_mesh_header *)bytes->data;
    size_t vertices = mesh->header.vertex_count, triangles = mesh->header.triangle_count;
    if (mesh->header.format != MOTE_MESH_FORMAT || !vertices || !triangles || vertices > UINT16_MAX ||
        triangles > MOTE_MOST_TRIANGLES)
        return false;
    mesh->leaves = mote_leaves_for(mesh->header.triangle_count);
    if (bytes->size != sizeof mesh->header + vertices * sizeof *mesh->vertices +
                           triangles * (sizeof *mesh->area_to + sizeof *mesh->triangles) +
                           2 * sizeof *mesh->boxes * mesh->leaves)
        return false;
    mesh->vertices = (const void *)(bytes->data + sizeof mesh->header);
    mesh->area_to = (const void *)(mesh->vertices + vertices);
    mesh->triangles = (const void *)(mesh->area_to + triangles);
    mesh->boxes = (const void *)(mesh->triangles + triangles);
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
    return mote_add(UNPACK(mesh->boxes[1].high, MOTE_MESH_UNIT), (mote_vec3){1e-4f, 1e-4f, 1e-4f});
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
    mote_trace found;
} tracing;

static bool meets_box(const tracing *segment, const mote_mesh_box *box) {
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
        const int16_t *at = mote_mesh_corner(segment->mesh, triangle, i)->position;
        corners[i] = (exact){at[0], at[1], at[2]};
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

static void visit(tracing *segment, uint32_t box) {
    const mote_mesh *mesh = segment->mesh;
    if (!meets_box(segment, &mesh->boxes[box]))
        return;
    if (box < mesh->leaves) {
        visit(segment, 2 * box);
        visit(segment, 2 * box + 1);
        return;
    }
    uint32_t leaf = box - mesh->leaves;
    for (uint32_t i = mote_leaf_start(mesh, leaf), end = mote_leaf_start(mesh, leaf + 1); i < end; i++)
        try_triangle(segment, i);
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
                       {.share = 2}};
    visit(&segment, 1);
    return segment.found;
}

/* Counting with signs lets parts overlap, and looking both ways leaves out the space under an open surface. */
bool mote_mesh_holds(const mote_mesh *mesh, mote_vec3 point) {
    return mote_trace_mesh(mesh, 1, point, (mote_vec3){point.x, 1, point.z}).exits &&
           mote_trace_mesh(mesh, 1, point, (mote_vec3){point.x, -1, point.z}).exits;
}
