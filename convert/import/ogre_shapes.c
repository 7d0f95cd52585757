/* OGRE's area emitters. Their depth lies along the direction, which makes it the Y of Mote's shapes. */
#include "convert/import/ogre.h"

/* A hollow shape is this many thin ones, one inside the other. */
#define LAYERS 4
#define ELLIPSE_POINTS 12

typedef struct {
    mote_vec3 center, across, direction;
    double width, height, depth;
} area;

static cJSON *place(cJSON *emitter, const char *type, const area *a) {
    return mote_set_shape(emitter, type, a->center, a->across, a->direction);
}

static bool is_near(double a, double b) {
    return fabs(a - b) <= 0.1 * fmax(a, b);
}

static void set_box(cJSON *emitter, const area *a, double flat_share, double depth_share) {
    mote_vec3 size = {(float)(a->width * flat_share), (float)(a->depth * depth_share), (float)(a->height * flat_share)};
    mote_set_vector(place(emitter, "box", a), "size", size);
}

static cJSON *set_cylinder(cJSON *emitter, const area *a, const char *flat_type, double share) {
    cJSON *shape = place(emitter, a->depth > 0 ? "cylinder" : flat_type, a);
    mote_set_number(shape, "radius", (a->width + a->height) / 4 * share);
    if (a->depth > 0)
        mote_set_number(shape, "height", a->depth);
    return shape;
}

static void set_ellipse(cJSON *emitter, const area *a, double width_share, double height_share) {
    cJSON *shape = place(emitter, "curve", a), *points = cJSON_AddArrayToObject(shape, "points");
    for (int i = 0; i < ELLIPSE_POINTS; i++) {
        double angle = 2 * M_PI * (i + 0.5) / ELLIPSE_POINTS;
        double point[] = {a->width / 2 * width_share * cos(angle), 0, a->height / 2 * height_share * sin(angle)};
        cJSON_AddItemToArray(points, cJSON_CreateDoubleArray(point, 3));
    }
    cJSON_AddTrueToObject(shape, "smooth");
    cJSON_AddTrueToObject(shape, "closed");
}

/* Returns what was lost, or NULL. */
static const char *add_hollow(const mote_ogre_part *part, const area *a, bool is_ring, bool may_split) {
    double inner[] = {mote_ogre_number(part->source, "inner_width", 0.5),
                      mote_ogre_number(part->source, "inner_height", 0.5),
                      mote_ogre_number(part->source, "inner_depth", 0.5)};
    double hole = mote_limit_to(is_ring ? (inner[0] + inner[1]) / 2 : (inner[0] + inner[1] + inner[2]) / 3, 0, 1);
    bool is_round = is_near(a->width, a->height) && (is_ring || is_near(a->width, a->depth));
    if (!is_round && !is_ring) {
        double square = (1 + hole + hole * hole) / 3;
        set_box(part->emitter, a, sqrt(0.75 * square), sqrt(1.5 * square));
        return "a box of the same spread stands in, as Mote has no stretched shell";
    }
    bool is_slow = cJSON_HasObjectItem(cJSON_GetObjectItem(part->emitter, "bursts"), "drip") ||
                   cJSON_HasObjectItem(part->emitter, "rate_curve");
    int layers = may_split && hole < 0.9 && !is_slow ? LAYERS : 1;
    cJSON *emitters[LAYERS];
    mote_split_emitter(part->system, part->emitter, layers, emitters);
    for (int i = 0; i < layers; i++) {
        double out = (i + 0.5) / layers, share = hole + (1 - hole) * out;
        if (!is_round) {
            set_ellipse(emitters[i], a, inner[0] + (1 - inner[0]) * out, inner[1] + (1 - inner[1]) * out);
            continue;
        }
        cJSON *shape = is_ring ? set_cylinder(emitters[i], a, "ring", share) : place(emitters[i], "sphere", a);
        if (!is_ring)
            mote_set_number(shape, "radius", a->width / 2 * share);
        if (!is_ring || a->depth > 0)
            cJSON_AddTrueToObject(shape, "surface");
        if (is_ring && a->depth > 0)
            cJSON_AddFalseToObject(shape, "caps");
    }
    return is_round ? "its wall becomes thin, even layers" : "it becomes thin ellipses with no depth";
}

static const char *add_solid(const mote_ogre_part *part, area a, bool is_cylinder) {
    /* A stand-in has the same variance on each axis: a third of a box's half size squared, a quarter of a disc's
     * radius squared, and a fifth of a ball's. */
    if (!is_near(a.width, a.height)) {
        set_box(part->emitter, &a, sqrt(is_cylinder ? 0.75 : 0.6), is_cylinder ? 1 : sqrt(0.6));
        return "a box of the same spread stands in, as Mote's round shapes cannot be stretched";
    }
    if (is_cylinder) {
        set_cylinder(part->emitter, &a, "disc", 1);
    } else if (is_near(a.width, a.depth)) {
        mote_set_number(place(part->emitter, "sphere", &a), "radius", (a.width + a.height + a.depth) / 6);
    } else {
        a.depth *= sqrt(0.6);
        set_cylinder(part->emitter, &a, "disc", sqrt(0.8));
        return "a cylinder of the same spread stands in, as Mote's sphere cannot be stretched";
    }
    return NULL;
}

void mote_add_ogre_shape(const mote_ogre_part *part, mote_vec3 direction, bool may_split) {
    const mote_statement *source = part->source;
    mote_vec3 up = mote_cross(direction, (mote_vec3){1, 0, 0});
    if (mote_length(up) < 1e-6f)
        up = mote_cross(direction, (mote_vec3){0, 1, 0});
    mote_vec3 across = mote_cross(mote_ogre_vector(source, "up", up), direction);
    area a = {mote_ogre_vector(source, "position", (mote_vec3){0}),
              mote_normalize(mote_length(across) > 1e-6f ? across : mote_cross(up, direction)),
              direction,
              fabs(mote_ogre_number(source, "width", 100)),
              fabs(mote_ogre_number(source, "height", 100)),
              fabs(mote_ogre_number(source, "depth", 100))};
    const char *lost = NULL;
    if (mote_says(source, 1, "Box")) {
        set_box(part->emitter, &a, 1, 1);
    } else if (mote_says(source, 1, "Cylinder") || mote_says(source, 1, "Ellipsoid")) {
        lost = add_solid(part, a, mote_says(source, 1, "Cylinder"));
    } else if (mote_says(source, 1, "Ring") || mote_says(source, 1, "HollowEllipsoid")) {
        lost = add_hollow(part, &a, mote_says(source, 1, "Ring"), may_split);
    } else {
        place(part->emitter, "point", &a);
        lost = mote_says(source, 1, "Point") ? NULL : "this type is unknown, so a point stands in";
    }
    if (lost)
        mote_note(part->scripts->import, source->spot, "emitter %.40s: %s", source->words[1], lost);
}
