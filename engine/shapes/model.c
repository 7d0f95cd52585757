#include "engine/shapes/model.h"

/* A model that fills so little of its box that all of these miss emits from its surface instead. */
#define MOST_TRIES 256

static const mote_field fields[] = {
    MOTE_MODEL_FIELDS(mote_model_figure),
    MOTE_MODEL_LENGTH(mote_model_figure),
    MOTE_FIELD(WORD, mote_model_figure, from, "", "Where it emits. Vertices are taken in turn.",
               MOTE_WORDS("surface", "volume", "vertices")),
    MOTE_FIELD(BOOL, mote_model_figure, colors, "", "Multiplies each particle's colour by the model's."),
    MOTE_SHAPE_FIELDS,
};

static mote_loose_vertex on_surface(const mote_mesh *mesh, uint32_t key) {
    uint32_t wanted = mote_mix(key, 0) >> 1, triangle = 0;
    for (uint32_t rest = mesh->header.triangle_count; rest > 1; rest -= rest / 2)
        triangle += mesh->area_to[triangle + rest / 2 - 1] <= wanted ? rest / 2 : 0;
    mote_loose_vertex corners[3];
    for (int c = 0; c < 3; c++)
        corners[c] = mote_unpack_vertex(mote_mesh_corner(mesh, triangle, c));
    mote_loose_vertex on_edge = mote_blend_corners(&corners[1], &corners[2], mote_unit_random(key, 1));
    return mote_blend_corners(&corners[0], &on_edge, __builtin_sqrtf(mote_unit_random(key, 2)));
}

/* Takes the colour of the surface as a whole. */
static mote_loose_vertex in_volume(const mote_mesh *mesh, uint32_t key) {
    mote_loose_vertex corner = on_surface(mesh, key);
    mote_vec3 half = mote_mesh_extent(mesh);
    for (uint32_t draw = 3; draw <= 3 * MOST_TRIES; draw += 3) {
        mote_vec3 point = {half.x * (2 * mote_unit_random(key, draw) - 1),
                           half.y * (2 * mote_unit_random(key, draw + 1) - 1),
                           half.z * (2 * mote_unit_random(key, draw + 2) - 1)};
        if (mote_mesh_holds(mesh, point)) {
            corner.position = corner.normal = point;
            break;
        }
    }
    return corner;
}

static mote_loose_vertex pick(const mote_mesh *mesh, uint32_t from, uint32_t id, uint32_t key) {
    if (from == MOTE_FROM_VERTICES)
        return mote_unpack_vertex(&mesh->vertices[id % mesh->header.vertex_count]);
    return (from == MOTE_FROM_VOLUME ? in_volume : on_surface)(mesh, mote_mix(key, id));
}

static mote_shape_sample sample(const void *parameters, uintw id, uint32_t key) {
    const mote_model_figure *figure = parameters;
    mote_shape_sample places = {0};
    mote_mesh mesh;
    bool is_open = mote_open_mesh(&figure->model.baked, &mesh);
    for (int lane = 0; is_open && lane < MOTE_LANES; lane++) {
        mote_loose_vertex corner = pick(&mesh, figure->from, id[lane], key);
        vec3w_set_lane(&places.position, lane, mote_scale(corner.position, figure->length));
        vec3w_set_lane(&places.outward, lane, corner.normal);
    }
    places.outward = vec3w_normalize(places.outward, vec3w_splat((mote_vec3){0, 1, 0}));
    return places;
}

static bool color(const void *parameters, uintw id, uint32_t key, colorw *tint) {
    const mote_model_figure *figure = parameters;
    mote_mesh mesh;
    if (!figure->colors || !mote_open_mesh(&figure->model.baked, &mesh))
        return false;
    uint32_t from = figure->from == MOTE_FROM_VERTICES ? MOTE_FROM_VERTICES : MOTE_FROM_SURFACE;
    vec3w colors = {0};
    for (int lane = 0; lane < MOTE_LANES; lane++)
        vec3w_set_lane(&colors, lane, pick(&mesh, from, id[lane], key).color);
    *tint = (colorw){{colors.x, colors.y, colors.z, floatw_splat(1)}};
    return true;
}

void MOTE_WIDE(mote_cross_model)(const mote_buffer *baked, float length, MOTE_SWEEP) {
    *crossing = (mote_crossing){.share = floatw_splat(MOTE_NEVER)};
    mote_mesh mesh;
    bool is_open = mote_open_mesh(baked, &mesh);
    for (int lane = 0; is_open && lane < MOTE_LANES; lane++) {
        mote_trace met = mote_trace_mesh(&mesh, length, (mote_vec3){from->x[lane], from->y[lane], from->z[lane]},
                                         (mote_vec3){to->x[lane], to->y[lane], to->z[lane]});
        crossing->share[lane] = met.share <= 1 ? met.share : MOTE_NEVER;
        crossing->from_behind[lane] = met.from_behind ? -1 : 0;
        vec3w_set_lane(&crossing->normal, lane, met.normal);
    }
}

static void cross(const void *parameters, MOTE_SWEEP) {
    const mote_model_figure *figure = parameters;
    MOTE_WIDE(mote_cross_model)(&figure->model.baked, figure->length, from, to, crossing);
}

static mote_vec3 extent(const void *parameters) {
    const mote_model_figure *figure = parameters;
    return mote_model_extent(&figure->model, figure->length);
}

static float cost(const void *parameters, uint32_t role) {
    const mote_model_figure *figure = parameters;
    float sweep = mote_sweep_cost(&figure->model.baked);
    mote_mesh mesh;
    if (role == MOTE_SHAPE_COLLIDES || !mote_open_mesh(&figure->model.baked, &mesh))
        return sweep;
    return 60 + (figure->from == MOTE_FROM_VOLUME ? 4 * sweep * (float)mesh.header.tries : 0);
}

MOTE_SHAPE(model) = {MOTE_TYPE("model", mote_model_figure, fields,
                               "A 3D model. Outward is its normal or, in its volume, away from its middle.",
                               .roles = MOTE_SHAPE_EMITS | MOTE_SHAPE_COLLIDES),
                     .sample = sample,
                     .color = color,
                     .cross = cross,
                     .extent = extent,
                     .solid = MOTE_PROP_MODEL,
                     .cost = cost};
