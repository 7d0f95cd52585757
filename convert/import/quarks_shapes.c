/* three.quarks' emitter shapes. They lie in their XY plane, so their Z is the Y of Mote's shapes.
 *
 * In world space three.quarks mirrors the places of a mirrored emitter's births, but only rotates their velocities. Its
 * particles then leave askew: outward along Y and Z, but inward along X. */
#include "convert/import/quarks.h"

#define SECTORS 4

static cJSON *place(const mote_quarks_part *part, const char *type, double radius) {
    cJSON *shape = mote_set_shape(part->emitter, type, part->frame.origin, part->frame.axis[0], part->frame.axis[2]);
    if (radius >= 0)
        mote_set_number(shape, "radius", radius * part->frame.scale);
    mote_set_text(part->emitter, "direction", "outward");
    return shape;
}

static mote_vec3 heading(const mote_frame *frame, double angle) {
    return mote_frame_direction(frame, (mote_vec3){(float)cos(angle), (float)sin(angle), 0});
}

/* Mote's round shapes are thin or evenly filled. This takes the nearer, with the same mean square radius, where
 * `filled_square` is that of the filled one at radius 1. */
static void place_round(const mote_quarks_part *part, const cJSON *source, const char *filled, const char *thin,
                        double square, double filled_square) {
    double radius = fabs(mote_number_of(source, "radius", 10)), arc = mote_number_of(source, "arc", 2 * M_PI);
    bool is_ring = strcmp(thin, "ring") == 0, is_part = arc < 2 * M_PI - 0.01;
    bool is_thin = square > (1 + filled_square) / 2 || (is_ring && is_part);
    cJSON *shape = place(part, is_thin ? thin : filled, radius * sqrt(is_thin ? square : square / filled_square));
    if (is_thin && !is_ring)
        cJSON_AddTrueToObject(shape, "surface");
    if (is_ring && is_part) {
        /* Mote's arc turns the other way about the axis, so it starts at the far end, unless a mirror turns it back. */
        mote_vec3 end = heading(&part->frame, mote_is_mirrored(&part->frame) ? 0 : arc);
        shape = mote_set_shape(part->emitter, thin, part->frame.origin, end, part->frame.axis[2]);
        mote_set_number(shape, "radius", radius * sqrt(square) * part->frame.scale);
        mote_set_number(shape, "arc", fmax(arc, 0) * 180 / M_PI);
    } else if (is_part) {
        mote_quarks_note(part, "arc", "ignored: the shape goes all round");
    }
    if (radius > 0 && fabs(square - (is_thin ? 1 : filled_square)) > 0.01)
        mote_quarks_note(part, "thickness", "births are spread evenly, at the same mean distance");
}

/* `tilt` leans only toward +Y. In place of a disc, the side of a low cone faces `lean` degrees away from any axis. */
static void place_low_cone(const mote_quarks_part *part, double radius, double lean) {
    double height = radius * tan(lean * M_PI / 180);
    /* The side's mean lies a sixth of the height below its middle. */
    mote_vec3 middle = mote_add(part->frame.origin, mote_scale(part->frame.axis[2], (float)height / 6));
    cJSON *shape = mote_set_shape(part->emitter, "cone", middle, part->frame.axis[0], part->frame.axis[2]);
    mote_set_number(shape, "radius", radius);
    mote_set_number(shape, "height", height);
    cJSON_AddTrueToObject(shape, "surface");
    cJSON_AddFalseToObject(shape, "caps");
    mote_quarks_note(part, "cone", "as it is not upright, births lie on a low cone in place of its disc");
}

/* A cone's particles lean out further the further out they start. */
static void add_cone(mote_quarks_part *part, const cJSON *source, double thickness) {
    double angle = mote_number_of(source, "angle", M_PI / 6), lean = 0, lean_square = 0, speed = 0;
    for (int i = 0; i < MOTE_STEPS; i++) {
        double r = sqrt(1 - thickness * (i + 0.5) / MOTE_STEPS), out = r * sin(angle * r), along = cos(angle * r);
        double degrees = atan2(out, along) * 180 / M_PI;
        lean += degrees / MOTE_STEPS;
        lean_square += degrees * degrees / MOTE_STEPS;
        speed += hypot(out, along) / MOTE_STEPS;
    }
    double scatter = sqrt(fmax(lean_square - lean * lean, 0));
    double flight = fabs(mote_middle(part->speed) * mote_middle(part->life) * sin(lean * M_PI / 180));
    part->speed = mote_times(part->speed, speed);
    place_round(part, source, "disc", "ring", 1 - thickness / 2, 0.5);
    mote_vec3 axis = part->frame.axis[2];
    bool is_wide = mote_number_of(source, "radius", 10) * part->frame.scale > 0.05 * flight && flight > 0;
    if (is_wide && fabsf(axis.y) > 0.999f && !part->leaves_askew) {
        mote_set_number(part->emitter, "tilt", remainder(axis.y > 0 ? 90 - lean : lean - 90, 360));
        mote_set_number(part->emitter, "spread", fmin(M_SQRT2 * scatter, 180));
        return;
    }
    const cJSON *disc = mote_quarks_member(part->emitter, "shape");
    if (is_wide && !part->leaves_askew && mote_has_type(disc, "disc") && lean > 0 && lean <= 45) {
        place_low_cone(part, mote_number_of(disc, "radius", 0), lean);
        mote_set_number(part->emitter, "spread", fmin(M_SQRT2 * scatter, 180));
        return;
    }
    mote_set_vector(part->emitter, "direction", axis);
    mote_set_range(part->emitter, "ejection", mote_around(fabs(lean), fmin(sqrt(3) * scatter, fabs(lean))));
    if (is_wide && !part->leaves_askew)
        mote_quarks_note(part, "cone", "as it is not upright, particles lean any way, not away from its axis");
}

static void add_mesh(const mote_quarks_part *part, const cJSON *source) {
    const cJSON *geometry =
        mote_linked(part, "geometries", mote_text_of(source, mote_quarks_member(source, "mesh") ? "mesh" : "geometry"));
    const cJSON *attributes = mote_quarks_member(mote_quarks_member(geometry, "data"), "attributes");
    double side = 2 * mote_number_of(geometry, "radius", 0.5), low[3] = {0}, high[3] = {0};
    int count = 0;
    for (const cJSON *each = mote_first_of(mote_quarks_member(attributes, "position"), "array"); each;
         each = each->next, count++) {
        double value = mote_limit_to(each->valuedouble, -1e9, 1e9);
        low[count % 3] = count < 3 ? value : fmin(low[count % 3], value);
        high[count % 3] = count < 3 ? value : fmax(high[count % 3], value);
    }
    mote_vec3 size = {(float)(count ? high[0] - low[0] : mote_number_of(geometry, "width", side)),
                      (float)(count ? high[1] - low[1] : mote_number_of(geometry, "height", side)),
                      (float)(count ? high[2] - low[2] : mote_number_of(geometry, "depth", side))};
    mote_vec3 middle = {(float)(low[0] + high[0]) / 2, (float)(low[1] + high[1]) / 2, (float)(low[2] + high[2]) / 2};
    cJSON *shape = mote_set_shape(part->emitter, "box", mote_frame_point(&part->frame, middle), part->frame.axis[0],
                                  part->frame.axis[1]);
    mote_set_vector(shape, "size", mote_scale(size, part->frame.scale));
    cJSON_AddTrueToObject(shape, "surface");
    mote_set_text(part->emitter, "direction", "outward");
    mote_quarks_note(part, "mesh_surface", "the box round the mesh stands in; upload the mesh and use a `model` shape");
}

static void add_sheet(const mote_quarks_part *part, const cJSON *source) {
    mote_vec3 size = {(float)fabs(mote_number_of(source, "width", 1)), 0,
                      (float)fabs(mote_number_of(source, "height", 1))};
    mote_set_vector(place(part, "box", -1), "size", mote_scale(size, part->frame.scale));
    if (mote_has_type(source, "grid")) {
        mote_set_vector(part->emitter, "direction", part->frame.axis[2]);
        mote_quarks_note(part, "grid", "births fill its rectangle, not its points");
    } else {
        mote_set_vector(part->emitter, "direction", part->frame.axis[0]);
        mote_set_number(part->emitter, "spread", 180);
        mote_set_vector(part->emitter, "flat", part->frame.axis[2]);
        mote_quarks_note(part, "rectangle", "births fill it, and leave any way in its plane");
    }
}

/* The same directions as three.quarks' own, but drawn apart from the places, which spreads them as far. */
static void leave_askew(const mote_quarks_part *part, const cJSON *source) {
    mote_frame rotation = mote_quarks_rotation(&part->frame);
    if (mote_has_type(source, "circle")) {
        double arc = mote_limit_to(mote_number_of(source, "arc", 2 * M_PI), 0, 2 * M_PI);
        mote_set_vector(part->emitter, "direction", heading(&rotation, arc / 2));
        mote_set_range(part->emitter, "ejection", (mote_range){0, arc * 90 / M_PI});
        mote_set_vector(part->emitter, "flat", rotation.axis[2]);
    } else if (!mote_has_type(source, "cone")) {
        mote_set_vector(part->emitter, "direction", rotation.axis[2]);
        mote_set_number(part->emitter, "spread", mote_has_type(source, "sphere") ? 180 : 90);
    }
    mote_quarks_note(part, "shape", "as it is mirrored, particles leave in directions that do not follow their places");
}

static void split(const mote_quarks_part *part, int count, cJSON **copies) {
    mote_set_number(part->emitter, "per_meter", mote_number_of(part->emitter, "per_meter", 0) / count);
    mote_split_emitter(part->system, part->emitter, count, copies);
}

/* Where directions drawn apart from places would spread too far or too little, several emitters share the births. */
void mote_finish_quarks_shape(const mote_quarks_part *part) {
    const cJSON *source = mote_quarks_member(part->settings, "shape"),
                *shape = mote_quarks_member(part->emitter, "shape");
    cJSON *copies[SECTORS];
    if (!part->leaves_askew || part->is_child)
        return;
    if (mote_has_type(source, "sphere")) {
        /* Two axes outward and one inward come, on the whole, to one particle in three that leaves outward. */
        split(part, 3, copies);
        mote_set_text(copies[0], "direction", "outward");
        mote_set_number(copies[0], "spread", 0);
    } else if (mote_has_type(source, "circle") && mote_quarks_member(shape, "arc")) {
        double radius = mote_number_of(shape, "radius", 0), degrees = mote_number_of(shape, "arc", 0) / SECTORS;
        mote_frame rotation = mote_quarks_rotation(&part->frame);
        split(part, SECTORS, copies);
        for (int i = 0; i < SECTORS; i++) {
            cJSON *sector = mote_set_shape(copies[i], "ring", part->frame.origin,
                                           heading(&part->frame, i * degrees * M_PI / 180), part->frame.axis[2]);
            mote_set_number(sector, "radius", radius);
            mote_set_number(sector, "arc", degrees);
            mote_set_vector(copies[i], "direction", heading(&rotation, (i + 0.5) * degrees * M_PI / 180));
            mote_set_range(copies[i], "ejection", (mote_range){0, degrees / 2});
        }
    }
}

void mote_add_quarks_shape(mote_quarks_part *part) {
    const cJSON *source = mote_quarks_member(part->settings, "shape");
    double thickness = mote_limit_to(mote_number_of(source, "thickness", 1), 0, 1);
    double square = 1 - thickness + thickness * thickness / 3, radius = fabs(mote_number_of(source, "radius", 10));
    if (!part->is_local && mote_is_mirrored(&part->frame)) {
        /* Where the shape is small beside the flight, only the velocities show. */
        if (radius * part->frame.scale <= 0.05 * fabs(mote_middle(part->speed) * mote_middle(part->life)))
            part->frame = mote_quarks_rotation(&part->frame);
        else
            part->leaves_askew =
                mote_middle(part->speed) != 0 &&
                strcasestr(" cone circle sphere hemisphere ", mote_format(" %s ", mote_text_of(source, "type")));
    }
    if (mote_has_type(source, "cone")) {
        add_cone(part, source, thickness);
    } else if (mote_has_type(source, "sphere") || mote_has_type(source, "hemisphere")) {
        const char *type = mote_has_type(source, "sphere") ? "sphere" : "hemisphere";
        place_round(part, source, type, type, square, 0.6);
    } else if (mote_has_type(source, "circle")) {
        place_round(part, source, "disc", "ring", square, 0.5);
    } else if (mote_has_type(source, "donut")) {
        double tube = fabs(mote_number_of(source, "donutRadius", 0.2 * radius)) * part->frame.scale;
        cJSON *shape = place(part, "torus", radius);
        mote_set_number(shape, "tube_radius", tube * sqrt(square));
        cJSON_AddTrueToObject(shape, "surface");
    } else if (mote_has_type(source, "grid") || mote_has_type(source, "rectangle")) {
        add_sheet(part, source);
    } else if (mote_has_type(source, "mesh_surface")) {
        add_mesh(part, source);
    } else {
        place(part, "point", -1);
        /* Its velocities fill a ball, in which the distance from the middle has this mean and variance. */
        double mean = mote_middle(part->speed);
        part->speed = mote_around(0.75 * mean, hypot(0.335 * mean, 0.77 * (part->speed.high - mean)));
        if (!mote_has_type(source, "point"))
            mote_quarks_note(part, "shape", "this type is unknown, so a point stands in");
    }
    if (part->leaves_askew)
        leave_askew(part, source);
    if (mote_number_of(source, "mode", 0) != 0)
        mote_quarks_note(part, "mode", "ignored: births fall at random round the shape");
}
