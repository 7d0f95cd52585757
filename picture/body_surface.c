/* Each point draws its own cell, which reaches half way along its bonds, as a piece of a B-spline through the lattice.
 * Where a bond is broken the cell's far side is mirrored in, so a tear opens and no material is lost. */
#include "picture/body_mesher.h"

#define USUAL_QUADS 10000
#define MOST_CUTS 6
#define ON_A_SOLID 256

typedef struct {
    mote_body_mesher *mesher;
    const mote_body_look *look;
    uint32_t cuts, point;
    bool solid;
    mote_body_motion net[3][3][3]; /* z, y, x */
    float site[3], last[3];
    /* On each side of each axis: the body's own border, or a tear. */
    bool border[2][3], torn[2][3];
} cell;

static uint32_t step_from(const cell *c, uint32_t point, uint32_t axis, int way) {
    return c->mesher->bonded[way > 0][point][axis];
}

/* From `point` to its next along `axis`, were there one. A thread that has lost both sides is as wide as it is long. */
static void guess_step(const cell *c, uint32_t point, uint32_t axis, int way, mote_body_motion *step) {
    mote_body_motion here, there;
    mote_read_motion(&here, &c->mesher->points[point]);
    *step = (mote_body_motion){0};
    for (uint32_t rotation = 0; rotation < 3; rotation++)
        for (int side = -1; side <= 1; side += 2) {
            uint32_t other = step_from(c, point, (axis + rotation) % 3, side);
            if (other == MOTE_UNBONDED)
                continue;
            mote_read_motion(&there, &c->mesher->points[other]);
            *step = (there - here) * (float)(side * way);
            mote_vec3 along = mote_place_of(step);
            mote_vec3 across = mote_cross(along, rotation == 1 ? (mote_vec3){0, 0, 0.6f} : (mote_vec3){0, 0, -0.6f});
            if (rotation)
                *step = (mote_body_motion){across.x, across.y, across.z};
            return;
        }
}

static void find_neighbour(const cell *c, int x, int y, int z, mote_body_motion *found) {
    int way[] = {x, y, z};
    uint32_t point = c->point;
    for (uint32_t tries = 0; tries < 5; tries++) {
        uint32_t axis = tries % 3, other = way[axis] ? step_from(c, point, axis, way[axis]) : MOTE_UNBONDED;
        if (other != MOTE_UNBONDED) {
            point = other;
            way[axis] = 0;
        }
    }
    mote_read_motion(found, &c->mesher->points[point]);
    for (uint32_t axis = 0; axis < 3; axis++)
        if (way[axis]) {
            mote_body_motion step;
            guess_step(c, point, axis, way[axis], &step);
            *found += step;
        }
}

/* Where `t` is in the world, and the way there along each axis. */
static void evaluate(const cell *c, const float t[3], mote_body_motion *at, mote_vec3 slope[3]) {
    mote_body_motion sheet[3][3], row[2][3], unused;
    for (int z = !c->solid; z <= 1 + c->solid; z++) {
        for (int y = 0; y < 3; y++)
            mote_spline(c->net[z][y], t[0], &row[0][y], &row[1][y]);
        mote_spline(row[0], t[1], &sheet[0][z], &sheet[2][z]);
        mote_spline(row[1], t[1], &sheet[1][z], &unused);
    }
    if (c->solid) {
        mote_spline(sheet[0], t[2], &sheet[0][1], &unused);
        slope[2] = mote_place_of(&unused);
        for (int i = 1; i < 3; i++)
            mote_spline(sheet[i], t[2], &sheet[i][1], &unused);
    }
    *at = sheet[0][1];
    slope[0] = mote_place_of(&sheet[1][1]);
    slope[1] = mote_place_of(&sheet[2][1]);
}

/* A solid's edges are rounded by half a bond, in the lattice. Returns the outward direction there. */
static mote_vec3 round_edges(const cell *c, uint32_t face, int side, float t[3]) {
    float out[3] = {0};
    for (uint32_t axis = 0; axis < 3; axis++)
        out[axis] = c->border[0][axis] ? t[axis] - 0.5f : c->border[1][axis] ? t[axis] + 0.5f : 0;
    float length = mote_length(*(mote_vec3 *)out);
    for (uint32_t axis = 0; length > 0.5f && axis < 3; axis++)
        t[axis] += out[axis] * (0.5f / length - 1);
    for (uint32_t axis = 0; c->torn[side][face] && axis < 3; axis++)
        out[axis] = axis != face ? 0 : side ? 1.0f : -1.0f;
    return *(mote_vec3 *)out;
}

/* Grooves run down the sides, as from a mould, and fade toward the middle of the top. */
static void carve_flutes(const cell *c, const float t[3], const mote_vec3 slope[3], mote_vec3 *place,
                         mote_vec3 *normal) {
    float x = 2 * (c->site[0] + t[0]) / c->last[0] - 1, z = 2 * (c->site[2] + t[2]) / c->last[2] - 1;
    float radius = __builtin_sqrtf(x * x + z * z) + 1e-6f, cosine = 1, sine = 0;
    for (uint32_t i = 0; i < c->look->flutes; i++) {
        float turned = (cosine * x - sine * z) / radius;
        sine = (sine * x + cosine * z) / radius;
        cosine = turned;
    }
    mote_vec3 along_x = mote_normalize(slope[0]), along_z = mote_normalize(slope[2]);
    mote_vec3 outward = mote_normalize(mote_add(mote_scale(along_x, x), mote_scale(along_z, z)));
    mote_vec3 round = mote_normalize(mote_sub(mote_scale(along_z, x), mote_scale(along_x, z)));
    float rim = mote_min(radius, 1), bulge = __builtin_sqrtf(0.52f + 0.5f * cosine);
    float depth = 1.4f * mote_length(slope[1]) * c->last[1] / (float)c->look->flutes;
    *place = mote_add(*place, mote_scale(outward, (bulge - 0.7f) * rim * rim * depth));
    *normal = mote_normalize(*normal);
    float tilt = sine / bulge * rim * (0.12f + 0.35f * mote_dot(*normal, outward));
    *normal = mote_add(*normal, mote_scale(round, tilt));
}

static mote_sprite vertex_at(const cell *c, uint32_t face, int side, float t[3]) {
    mote_sprite vertex = c->mesher->points[c->point];
    mote_vec3 out = c->solid ? round_edges(c, face, side, t) : (mote_vec3){0, 0, 1}, slope[3] = {0};
    mote_body_motion at;
    evaluate(c, t, &at, slope);
    mote_vec3 place = mote_place_of(&at), normal = mote_scale(mote_cross(slope[0], slope[1]), out.z);
    float whole = 1;
    if (c->solid) {
        normal = mote_add(normal, mote_scale(mote_cross(slope[1], slope[2]), out.x));
        normal = mote_add(normal, mote_scale(mote_cross(slope[2], slope[0]), out.y));
        if (c->look->flutes)
            carve_flutes(c, t, slope, &place, &normal);
    }
    for (uint32_t i = 0; !c->solid && i < 4; i++)
        if (c->torn[i / 2][i % 2])
            whole = mote_min(whole, i / 2 ? 1 - 2 * t[i % 2] : 1 + 2 * t[i % 2]);
    mote_set_motion(&vertex, place, &at);
    vertex.angle = mote_pack_normal(normal);
    vertex.id = (uint32_t)(mote_max(whole, 0) * 255) + (c->solid ? ON_A_SOLID : 0);
    vertex.progress = (uint16_t)(mote_clamp((c->site[0] + t[0]) / c->last[0], 0, 1) * 65535);
    vertex.aspect = (uint16_t)(mote_clamp((c->site[1] + t[1]) / c->last[1], 0, 1) * 65535);
    return vertex;
}

static float across_cell(const cell *c, uint32_t axis, float share) {
    float low = c->border[0][axis] ? 0 : -0.5f, high = c->border[1][axis] ? 0 : 0.5f;
    return low + (high - low) * share;
}

static void add_face(const cell *c, uint32_t face, int side) {
    mote_sprite grid[MOST_CUTS + 1][MOST_CUTS + 1], *out = mote_add_vertices(c->mesher, 4 * c->cuts * c->cuts);
    uint32_t first = (face + 1) % 3, second = (face + 2) % 3;
    for (uint32_t j = 0; out && j <= c->cuts; j++)
        for (uint32_t i = 0; i <= c->cuts; i++) {
            float t[3];
            t[face] = across_cell(c, face, (float)side);
            t[first] = across_cell(c, first, (float)i / (float)c->cuts);
            t[second] = across_cell(c, second, (float)j / (float)c->cuts);
            grid[j][i] = vertex_at(c, face, side, t);
            for (uint32_t corner = 0; i && j && corner < 4; corner++)
                *out++ = grid[j - 1 + corner / 2][i - 1 + corner % 2];
        }
}

/* Readies the cell of `c->point`. False when nothing of it shows. */
static bool enter_cell(cell *c) {
    uint32_t site = c->mesher->topology.site[c->point], corner = c->mesher->topology.corner[c->point];
    if (c->mesher->points[c->point].size < 0 || !mote_site_along(corner, 0) || !mote_site_along(corner, 1))
        return false;
    c->solid = mote_site_along(corner, 2);
    bool shows = false;
    for (uint32_t axis = 0; axis < 3; axis++) {
        c->site[axis] = (float)mote_site_along(site, axis);
        c->last[axis] = (float)mote_site_along(corner, axis);
        for (int side = 0; side < 2; side++) {
            bool open = step_from(c, c->point, axis, side) == MOTE_UNBONDED;
            c->border[side][axis] = c->site[axis] == (side ? c->last[axis] : 0);
            c->torn[side][axis] = open && !c->border[side][axis];
            shows |= open;
        }
    }
    for (int z = -c->solid; shows && z <= c->solid; z++)
        for (int i = 0; i < 9; i++)
            find_neighbour(c, i % 3 - 1, i / 3 - 1, z, &c->net[z + 1][i / 3][i % 3]);
    return shows;
}

static void add_cell(cell *c) {
    if (!enter_cell(c))
        return;
    for (uint32_t i = c->solid ? 0 : 5; i < 6; i++)
        if (c->border[i % 2][i / 2] || c->torn[i % 2][i / 2])
            add_face(c, i / 2, (int)(i % 2));
}

/* The point `steps` bonds on along `axis`, or the last before the border or a tear. */
static uint32_t walk(const cell *c, uint32_t point, uint32_t axis, uint32_t steps) {
    for (; steps && step_from(c, point, axis, 1) != MOTE_UNBONDED; steps--)
        point = step_from(c, point, axis, 1);
    return point;
}

/* Coarse cloth has one quad for each `stride` by `stride` bonds, with its corners at the points. */
static void add_patch(cell *c, uint32_t first, uint32_t stride) {
    uint32_t site = c->mesher->topology.site[first];
    if (mote_site_along(site, 0) % stride || mote_site_along(site, 1) % stride)
        return;
    uint32_t across = walk(c, first, 0, stride), down = walk(c, first, 1, stride);
    uint32_t corners[] = {first, across, down, walk(c, across, 1, stride)};
    mote_sprite quad[4], *out;
    for (int i = 0; i < 4; i++) {
        c->point = corners[i];
        if (across == first || down == first || !enter_cell(c))
            return;
        quad[i] = vertex_at(c, 2, 1, (float[3]){0});
    }
    if ((out = mote_add_vertices(c->mesher, 4)))
        mote_copy(out, quad, sizeof quad);
}

void mote_mesh_surface(mote_body_mesher *mesher, const mote_body_look *look) {
    uint32_t count = mesher->topology.count, stride = 1;
    float cuts = mote_clamp(__builtin_sqrtf((float)USUAL_QUADS / (float)count), 1, MOST_CUTS);
    while (!mesher->is_unlimited && count / (stride * stride) > MOTE_BODY_VERTEX_BUDGET / 4)
        stride++;
    cell c = {.mesher = mesher, .look = look, .cuts = (uint32_t)cuts};
    for (uint32_t point = 0; point < count; point++) {
        c.point = point;
        if (stride > 1 && !mote_site_along(mesher->topology.corner[point], 2))
            add_patch(&c, point, stride);
        else
            add_cell(&c);
    }
}
