/* The fish and the ant, each about 1 long. They have few triangles, since they come in thousands. */
#include "engine/models/sculpt.h"

#define MOST_SIDES 8

/* A cross-section of a body that lies along Z. */
typedef struct {
    float z, y, half_width, half_height;
} section;

/* Gives a corner its colour and its swing. */
typedef mote_loose_vertex dressing(mote_vec3 position, mote_vec3 normal);

static mote_loose_vertex on_section(const section *sections, int count, int index, float turns, dressing *dress) {
    const section *at = &sections[index], *back = &sections[index - (index > 0)],
                  *front = &sections[index + (index + 1 < count)];
    float across = (float)mote_cos_turns(turns), up = (float)mote_sin_turns(turns);
    float taper = (back->half_width + back->half_height - front->half_width - front->half_height) / 2;
    mote_vec3 normal = mote_normalize((mote_vec3){across * at->half_height, up * at->half_width, 0});
    normal.z = taper / (front->z - back->z);
    return dress((mote_vec3){across * at->half_width, at->y + up * at->half_height, at->z},
                 at->half_width > 0 ? normal : (mote_vec3){0, 0, normal.z});
}

/* The sections run from back to front, and the first and last are points. */
static void put_body(mote_buffer *out, const section *sections, int count, int sides, dressing *dress) {
    for (int i = 0; i + 1 < count; i++)
        for (int side = 0; side < sides; side++) {
            float from = (float)side / (float)sides, to = (float)((side + 1) % sides) / (float)sides;
            mote_loose_vertex a = on_section(sections, count, i, from, dress),
                              b = on_section(sections, count, i, to, dress);
            mote_loose_vertex c = on_section(sections, count, i + 1, to, dress);
            mote_put_triangle(out, a, b, c);
            mote_put_triangle(out, a, c, on_section(sections, count, i + 1, from, dress));
        }
}

static mote_vec3 mirrored(mote_vec3 a, int side) {
    return (mote_vec3){a.x * (float)side, a.y, a.z};
}

/* A wave runs down the body, and grows toward the tail. */
static mote_loose_vertex swimming(mote_vec3 position, mote_vec3 normal, mote_vec3 color) {
    float back = 0.5f - position.z;
    return (mote_loose_vertex){position, normal, color, {0.012f + 0.1f * back * back * back, 0, 0}, 0.7f * back};
}

/* Dark above and pale below. */
static mote_loose_vertex scales(mote_vec3 position, mote_vec3 normal) {
    float shade = mote_clamp(position.y * 9 + 0.1f, 0, 1);
    return swimming(position, normal, mote_lerp((mote_vec3){0.95f, 0.97f, 1}, (mote_vec3){0.3f, 0.45f, 0.58f}, shade));
}

/* A fan round its first point. It has both faces, so that it encloses nothing. */
static void put_fin(mote_buffer *out, const mote_vec3 *points, int count, int side, mote_vec3 color) {
    for (int i = 1; i + 1 < count; i++)
        for (int turn = 0; turn < 2; turn++) {
            mote_loose_vertex corners[3] = {{.position = mirrored(points[0], side)},
                                            {.position = mirrored(points[i + turn], side)},
                                            {.position = mirrored(points[i + 1 - turn], side)}};
            mote_vec3 normal = mote_facing(corners);
            mote_put_triangle(out, swimming(corners[0].position, normal, color),
                              swimming(corners[1].position, normal, color),
                              swimming(corners[2].position, normal, color));
        }
}

void mote_sculpt_fish(mote_buffer *out) {
    static const section body[] = {{-0.36f, 0, 0, 0},
                                   {-0.29f, 0, 0.012f, 0.028f},
                                   {-0.14f, 0, 0.036f, 0.08f},
                                   {0.04f, 0, 0.056f, 0.125f},
                                   {0.22f, 0, 0.06f, 0.125f},
                                   {0.36f, -0.004f, 0.046f, 0.088f},
                                   {0.45f, -0.01f, 0.025f, 0.044f},
                                   {0.5f, -0.014f, 0, 0}};
    static const mote_vec3 tail[] = {{0, 0, -0.27f}, {0, 0.15f, -0.5f}, {0, 0, -0.4f}, {0, -0.15f, -0.5f}};
    static const mote_vec3 dorsal[] = {{0, 0.12f, 0.2f}, {0, 0.2f, 0.06f}, {0, 0.12f, -0.1f}, {0, 0.07f, -0.14f}};
    static const mote_vec3 anal[] = {{0, -0.11f, 0}, {0, -0.15f, -0.12f}, {0, -0.07f, -0.14f}};
    static const mote_vec3 pectoral[] = {{0.052f, -0.03f, 0.25f}, {0.12f, -0.05f, 0.11f}, {0.08f, -0.1f, 0.13f}};
    static const mote_vec3 eye[] = {
        {0.043f, 0.015f, 0.405f}, {0.044f, 0.033f, 0.385f}, {0.051f, 0.015f, 0.365f}, {0.046f, -0.003f, 0.385f}};
    const mote_vec3 fin = {0.55f, 0.66f, 0.74f};
    put_body(out, body, MOTE_COUNT_OF(body), MOST_SIDES, scales);
    put_fin(out, tail, MOTE_COUNT_OF(tail), 1, fin);
    put_fin(out, dorsal, MOTE_COUNT_OF(dorsal), 1, fin);
    put_fin(out, anal, MOTE_COUNT_OF(anal), 1, fin);
    for (int side = -1; side <= 1; side += 2) {
        put_fin(out, pectoral, MOTE_COUNT_OF(pectoral), side, fin);
        put_fin(out, eye, MOTE_COUNT_OF(eye), side, (mote_vec3){0.03f, 0.03f, 0.05f});
    }
}

static mote_loose_vertex chitin(mote_vec3 position, mote_vec3 normal) {
    float abdomen = mote_clamp(-position.z * 7 - 0.5f, 0, 1);
    return (mote_loose_vertex){
        position, normal,
        .color = mote_lerp((mote_vec3){0.55f, 0.24f, 0.11f}, (mote_vec3){0.26f, 0.13f, 0.08f}, abdomen)};
}

/* A thin three-sided limb with one joint, which ends in a point that swings furthest. */
static void put_limb(mote_buffer *out, const mote_vec3 joints[3], int side, mote_vec3 swing, float phase) {
    const float radii[] = {0.016f, 0.014f, 0};
    mote_vec3 way = mote_normalize(mirrored(mote_sub(joints[2], joints[0]), side));
    mote_vec3 first = mote_normalize(mote_cross(way, (mote_vec3){0, 1, 0})), second = mote_cross(way, first);
    mote_loose_vertex rings[3][3];
    for (int j = 0; j < 3; j++)
        for (int k = 0; k < 3; k++) {
            mote_vec3 normal = mote_add(mote_scale(first, (float)mote_cos_turns(k / 3.0)),
                                        mote_scale(second, (float)mote_sin_turns(k / 3.0)));
            rings[j][k] = (mote_loose_vertex){mote_add(mirrored(joints[j], side), mote_scale(normal, radii[j])),
                                              normal,
                                              {0.38f, 0.18f, 0.09f},
                                              mote_scale(swing, (float)j / 2),
                                              phase};
        }
    mote_put_triangle(out, rings[0][2], rings[0][1], rings[0][0]);
    for (int j = 0; j < 2; j++)
        for (int k = 0; k < 3; k++) {
            mote_put_triangle(out, rings[j][k], rings[j][(k + 1) % 3], rings[j + 1][(k + 1) % 3]);
            mote_put_triangle(out, rings[j][k], rings[j + 1][(k + 1) % 3], rings[j + 1][k]);
        }
}

void mote_sculpt_ant(mote_buffer *out) {
    static const section body[] = {{-0.5f, 0.12f, 0, 0},
                                   {-0.43f, 0.14f, 0.075f, 0.07f},
                                   {-0.3f, 0.16f, 0.115f, 0.105f},
                                   {-0.18f, 0.17f, 0.085f, 0.08f},
                                   {-0.12f, 0.16f, 0.016f, 0.02f},
                                   {-0.04f, 0.17f, 0.042f, 0.05f},
                                   {0.09f, 0.18f, 0.058f, 0.062f},
                                   {0.16f, 0.18f, 0.02f, 0.022f},
                                   {0.2f, 0.19f, 0.075f, 0.06f},
                                   {0.29f, 0.18f, 0.078f, 0.058f},
                                   {0.38f, 0.14f, 0, 0}};
    static const mote_vec3 legs[3][3] = {{{0.03f, 0.15f, 0.09f}, {0.16f, 0.22f, 0.17f}, {0.26f, 0, 0.34f}},
                                         {{0.03f, 0.15f, 0.03f}, {0.19f, 0.23f, 0.03f}, {0.36f, 0, -0.03f}},
                                         {{0.02f, 0.15f, -0.03f}, {0.19f, 0.24f, -0.13f}, {0.31f, 0, -0.39f}}};
    static const mote_vec3 antenna[] = {{0.03f, 0.2f, 0.3f}, {0.13f, 0.29f, 0.36f}, {0.15f, 0.2f, 0.52f}};
    put_body(out, body, MOTE_COUNT_OF(body), 6, chitin);
    for (int side = -1; side <= 1; side += 2) {
        /* Insects walk on two tripods in turn. */
        for (int leg = 0; leg < 3; leg++)
            put_limb(out, legs[leg], side, (mote_vec3){0, 0, 0.09f}, (leg % 2 == 0) == (side > 0) ? 0 : 0.5f);
        put_limb(out, antenna, side, (mote_vec3){0.03f, 0.015f, 0}, side > 0 ? 0.2f : 0.4f);
    }
}
