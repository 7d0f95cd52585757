#include "picture/geometry.h"

#include "engine/base/assert.h"
#include "picture/render_constants.h"

#define MOST_BANDS 24

/* With its normal's outward and upward parts. */
typedef struct {
    float radius, y, out, up;
} outline_point;

/* Returns its index. */
static uint32_t add_vertex(mote_geometry *geometry, mote_vertex vertex) {
    uint32_t index = geometry->vertices.size / sizeof vertex;
    vertex.slot = geometry->slot;
    mote_put_bytes(&geometry->vertices, &vertex, sizeof vertex);
    return index;
}

static void add_triangle(mote_geometry *geometry, uint32_t a, uint32_t b, uint32_t c) {
    mote_put_bytes(&geometry->indices, (uint32_t[]){a, b, c}, 3 * sizeof a);
}

/* A flat, convex face. */
static void add_face(mote_geometry *geometry, const mote_vec3 *corners, uint32_t count) {
    mote_vec3 normal = mote_normalize(
        mote_cross(mote_normalize(mote_sub(corners[1], corners[0])), mote_normalize(mote_sub(corners[2], corners[1]))));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = add_vertex(geometry, (mote_vertex){.position = corners[i], .normal = normal});
        if (i >= 2)
            add_triangle(geometry, index - i, index - 1, index);
    }
}

/* Spins an outline round the Y axis. It runs down an outer wall, and outward along a top. */
static void add_lathe(mote_geometry *geometry, const outline_point *outline, uint32_t count, uint32_t sides) {
    for (uint32_t side = 0; side <= sides; side++) {
        float x = mote_sin_turns((double)side / sides), z = mote_cos_turns((double)side / sides);
        for (uint32_t i = 0; i < count; i++) {
            outline_point at = outline[i];
            uint32_t index = add_vertex(
                geometry, (mote_vertex){.position = {x * at.radius, at.y, z * at.radius},
                                        .normal = mote_normalize((mote_vec3){x * at.out, at.up, z * at.out})});
            if (side && i && outline[i - 1].radius > 0)
                add_triangle(geometry, index - count - 1, index - count, index - 1);
            if (side && i && at.radius > 0)
                add_triangle(geometry, index - count, index, index - 1);
        }
    }
}

static void add_box(mote_geometry *geometry, mote_vec3 size) {
    for (int face = 0; face < 6; face++) {
        int axis = face / 2;
        float sign = face % 2 ? -0.5f : 0.5f;
        mote_vec3 corners[4];
        for (int i = 0; i < 4; i++) {
            float at[3];
            at[axis] = sign;
            at[(axis + 1) % 3] = i == 1 || i == 2 ? sign : -sign;
            at[(axis + 2) % 3] = i >= 2 ? 0.5f : -0.5f;
            corners[i] = (mote_vec3){at[0] * size.x, at[1] * size.y, at[2] * size.z};
        }
        add_face(geometry, corners, 4);
    }
}

static void add_sphere(mote_geometry *geometry, float radius, uint32_t sides, uint32_t bands) {
    outline_point outline[MOST_BANDS + 1];
    MOTE_ASSERT(bands <= MOST_BANDS);
    for (uint32_t i = 0; i <= bands; i++) {
        float out = i % bands ? mote_sin_turns(0.5 * i / bands) : 0, up = mote_cos_turns(0.5 * i / bands);
        outline[i] = (outline_point){radius * out, radius * up, out, up};
    }
    add_lathe(geometry, outline, bands + 1, sides);
}

/* A straight piece of outline, spun. */
static void add_band(mote_geometry *geometry, float radius, float y, float to_radius, float to_y, uint32_t sides) {
    float out = y - to_y, up = to_radius - radius;
    add_lathe(geometry, (outline_point[]){{radius, y, out, up}, {to_radius, to_y, out, up}}, 2, sides);
}

static void add_roof(mote_geometry *geometry, mote_vec3 size) {
    float x = size.x / 2, y = size.y / 2, z = size.z / 2;
    mote_vec3 left[] = {{-x, -y, -z}, {-x, -y, z}, {-x, y, 0}}, right[] = {{x, -y, -z}, {x, -y, z}, {x, y, 0}};
    add_face(geometry, left, 3);
    add_face(geometry, (mote_vec3[]){right[0], right[2], right[1]}, 3);
    for (int i = 0; i < 3; i++)
        add_face(geometry, (mote_vec3[]){left[i], right[i], right[(i + 1) % 3], left[(i + 1) % 3]}, 4);
}

void mote_geometry_of_prop(mote_geometry *geometry, const mote_prop_form *form) {
    /* A plane is rings that widen outward, since one huge triangle would interpolate coarsely near the camera. */
    static const float rings[] = {0, 10, 40, 160, 640, 2500};
    float radius = form->radius, top = form->height / 2;
    float inner = form->kind == MOTE_PROP_TUBE ? mote_max(radius - form->thickness, 0) : 0;
    uint32_t sides = radius < 0.3f ? 16 : 48;
    switch (form->kind) {
    case MOTE_PROP_BOX:
    case MOTE_PROP_MODEL:
        add_box(geometry, form->size);
        break;
    case MOTE_PROP_PLANE:
        for (size_t i = 1; i < MOTE_COUNT_OF(rings); i++)
            add_band(geometry, rings[i - 1], 0, rings[i], 0, 12);
        break;
    case MOTE_PROP_SPHERE:
        add_sphere(geometry, radius, sides, sides / 2);
        break;
    case MOTE_PROP_CYLINDER:
    case MOTE_PROP_TUBE:
        add_band(geometry, inner, top, radius, top, sides);
        add_band(geometry, radius, top, radius, -top, sides);
        add_band(geometry, radius, -top, inner, -top, sides);
        add_band(geometry, inner, -top, inner, top, sides);
        break;
    case MOTE_PROP_CONE:
        add_band(geometry, 0, top, radius, -top, sides / 2);
        add_band(geometry, radius, -top, 0, -top, sides / 2);
        break;
    case MOTE_PROP_ROOF:
        add_roof(geometry, form->size);
        break;
    case MOTE_PROP_WATER:
        add_band(geometry, 0, 0, radius, 0, sides);
        break;
    }
}

static void add_tetrahedron(mote_geometry *geometry) {
    float r = 0.28867513f; /* puts the corners 0.5 from the centre */
    mote_vec3 a = {r, r, r}, b = {-r, -r, r}, c = {-r, r, -r}, d = {r, -r, -r};
    const mote_vec3 faces[][3] = {{a, c, b}, {a, d, c}, {a, b, d}, {b, c, d}};
    for (size_t i = 0; i < MOTE_COUNT_OF(faces); i++)
        add_face(geometry, faces[i], 3);
}

/* Shaders place a quad's corners by their numbers. */
static void add_quad(mote_geometry *geometry) {
    uint32_t first = add_vertex(geometry, (mote_vertex){0});
    for (int i = 1; i < 4; i++)
        add_vertex(geometry, (mote_vertex){0});
    add_triangle(geometry, first, first + 1, first + 2);
    add_triangle(geometry, first + 2, first + 1, first + 3);
}

uint32_t mote_geometry_of_block(mote_geometry *geometry, mote_mesh_block_kind kind) {
    uint32_t copies = kind == MOTE_QUADS ? MOTE_QUADS_IN_BLOCK : MOTE_SOLIDS_IN_BLOCK;
    for (uint32_t copy = 0; copy < copies; copy++) {
        geometry->slot = (float)copy;
        if (kind == MOTE_CUBES)
            add_box(geometry, (mote_vec3){1, 1, 1});
        else if (kind == MOTE_TETRAHEDRA)
            add_tetrahedron(geometry);
        else if (kind == MOTE_SPHERES)
            add_sphere(geometry, 0.5f, 24, 14);
        else if (kind == MOTE_COARSE_SPHERES)
            add_sphere(geometry, 0.5f, 8, 6);
        else
            add_quad(geometry);
    }
    return copies;
}

void mote_geometry_free(mote_geometry *geometry) {
    mote_buffer_free(&geometry->vertices);
    mote_buffer_free(&geometry->indices);
}
