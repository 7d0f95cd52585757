/* How a three.quarks emitter's particles look. */
#include "convert/import/quarks.h"

enum { BILLBOARD, STRETCHED, MESH, TRAIL, HORIZONTAL, VERTICAL };
enum { ADDITIVE = 2, SUBTRACTIVE, MULTIPLY, CUSTOM };

static double to_srgb(double light) {
    return light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

static void add_colors(const mote_quarks_part *part, cJSON *look, const cJSON *material) {
    const cJSON *start = mote_quarks_member(part->settings, "startColor");
    const cJSON *over_life = mote_quarks_member(mote_behavior(part, "ColorOverLife"), "color");
    /* Before version 3, a ColorRange over life went from one colour to the other. */
    bool range_is_timed = mote_has_type(over_life, "ColorRange") && mote_text_of(part->settings, "version")[0] < '3';
    mote_samples ends[2];
    double peak = 1;
    for (int end = 0; end < 2; end++)
        for (int i = 0; i <= MOTE_STEPS; i++) {
            double own[4], t = (double)i / MOTE_STEPS, *color = ends[end].at[i];
            mote_generate_color(start, end, end, own);
            mote_generate_color(over_life, t, range_is_timed ? t : end, color);
            for (int c = 0; c < 4; c++) {
                color[c] = fmax(color[c] * own[c], 0);
                peak = c < 3 ? fmax(peak, color[c]) : peak;
            }
        }
    for (int end = 0; end < 2; end++) {
        for (int i = 0; i <= MOTE_STEPS; i++)
            for (int c = 0; c < 3; c++)
                ends[end].at[i][c] = to_srgb(ends[end].at[i][c] / peak);
        mote_set_keys(look, end ? "color_alt" : "color", &ends[end], 4, 1);
    }
    mote_set_number(look, "brightness", fmin(peak, 1000));
    if (mote_has_type(start, "Gradient"))
        mote_quarks_note(part, "startColor", "each particle takes a random blend of the gradient's ends");
    long tint = (long)mote_number_of(material, "color", 0xffffff);
    mote_set_color(part->emitter, "color",
                   (double[]){(double)(tint >> 16 & 255) / 255, (double)(tint >> 8 & 255) / 255,
                              (double)(tint & 255) / 255, mote_number_of(material, "opacity", 1)});
}

static void add_size_and_spin(const mote_quarks_part *part, cJSON *look) {
    const cJSON *start = mote_quarks_member(part->settings, "startSize");
    const cJSON *over_life = mote_quarks_member(mote_behavior(part, "SizeOverLife"), "size");
    mote_range size = mote_times(mote_generated_range(start), part->frame.scale);
    mote_set_range(part->emitter, "size", (mote_range){fabs(size.low), fabs(size.high)});
    if (mote_has_type(start, "Vector3Function")) {
        double width = mote_middle(mote_generated_range(mote_quarks_member(start, "x"))) * part->frame.scale;
        mote_set_number(part->emitter, "aspect", mote_limit_to(width / mote_middle(size), 0.01, 100));
    }
    if (mote_has_type(over_life, "Vector3Function"))
        mote_quarks_note(part, "SizeOverLife", "the curve for y sizes every axis");
    for (int end = 0; over_life && end < 2; end++) {
        mote_samples curve;
        for (int i = 0; i <= MOTE_STEPS; i++)
            curve.at[i][0] = fmax(mote_generate(over_life, (double)i / MOTE_STEPS, end), 0);
        mote_set_keys(look, end ? "size_alt" : "size", &curve, 1, 1);
    }

    const cJSON *angle = mote_quarks_member(part->settings, "startRotation");
    const cJSON *spin = mote_quarks_member(mote_behavior(part, "RotationOverLife"), "angularVelocity");
    if (!spin)
        spin = mote_quarks_member(mote_behavior(part, "Rotation3DOverLife"), "angularVelocity");
    const cJSON *turns[] = {angle, spin};
    mote_range degrees[2];
    for (int i = 0; i < 2; i++) {
        const cJSON *about_z = mote_quarks_member(turns[i], mote_has_type(turns[i], "Euler") ? "angleZ" : "angle");
        degrees[i] = mote_times(mote_generated_range(about_z ? about_z : turns[i]), 180 / M_PI);
    }
    if (mote_has_type(angle, "RandomQuat"))
        degrees[0] = (mote_range){-180, 180};
    mote_set_range(part->emitter, "angle",
                   mote_around(fmod(mote_middle(degrees[0]), 360), fmin((degrees[0].high - degrees[0].low) / 2, 180)));
    mote_set_spin(part->emitter, degrees[1]);
    if (mote_changes_with_time(spin))
        mote_quarks_note(part, "RotationOverLife", "it turns steadily, at its mean rate");
}

static const mote_foreign_file *find_image(const mote_quarks_part *part, const cJSON *image, const char **name) {
    const char *url = mote_text_of(image, "url"), *comma = strchr(url, ',');
    if (strncmp(url, "data:", 5) != 0 || !comma) {
        char *path = mote_format("%s", *url ? url : *name);
        for (char *space; (space = strstr(path, "%20")); memmove(space + 1, space + 3, strlen(space + 2)))
            *space = ' ';
        *name = path;
        return *path ? mote_find_file(part->import, path) : NULL;
    }
    /* It joins the other files, so that emitters which share it share one texture. */
    const char *key = mote_format("%p", (const void *)image);
    mote_foreign_file *file = part->import->files;
    while (file->next && strcmp(file->name, key) != 0)
        file = file->next;
    if (strcmp(file->name, key) != 0) {
        file = file->next = mote_import_allocate(sizeof *file);
        *file = mote_unpack(key, comma + 1);
    }
    return file;
}

static void add_texture(const mote_quarks_part *part, cJSON *look, const cJSON *material) {
    const cJSON *settings = part->settings;
    const cJSON *texture =
        mote_linked(part, "textures", material ? mote_text_of(material, "map") : mote_text_of(settings, "texture"));
    if (!texture) {
        mote_set_text(look, "texture", "square");
        if (mote_quarks_member(material, "map") || mote_quarks_member(settings, "texture"))
            mote_quarks_note(part, material ? "material" : "texture", "its texture is not in the file");
        return;
    }
    const cJSON *frames = mote_quarks_member(mote_behavior(part, "FrameOverLife"), "frame");
    bool plays = mote_has_type(frames, "PiecewiseBezier");
    mote_range used = plays ? (mote_range){mote_generate(frames, 0, 0), mote_generate(frames, 1, 0)}
                            : mote_generated_range(mote_quarks_member(settings, "startTileIndex"));
    if (plays && (used.high < used.low || fabs(mote_generate(frames, 0.5, 0) - mote_middle(used)) > 1))
        mote_quarks_note(part, "FrameOverLife", "frames play forward at an even pace");
    int first = (int)fmin(used.low, used.high);
    mote_tiles tiles = {(int)mote_number_of(settings, "uTileCount", 1), (int)mote_number_of(settings, "vTileCount", 1),
                        first, (int)mote_limit_to(floor(fmax(used.low, used.high)) - first + 1, 1, 4096),
                        .is_upside_down = cJSON_IsFalse(mote_quarks_member(texture, "flipY"))};
    const char *name = mote_text_of(texture, "name"),
               *at = strstr(part->import->files->text, mote_text_of(texture, "uuid"));
    const mote_foreign_file *file =
        find_image(part, mote_linked(part, "images", mote_text_of(texture, "image")), &name);
    mote_file_line spot = {part->import->files, at ? mote_line_at(part->import->files, at) : 0};
    mote_set_texture(part->import, spot, look, name, file, tiles);
    cJSON *flipbook = cJSON_GetObjectItem(look, "flipbook");
    if (flipbook)
        mote_set(flipbook, "blend",
                 cJSON_CreateBool(plays && cJSON_IsTrue(mote_quarks_member(settings, "blendTiles"))));
    if (flipbook && !plays) {
        mote_set_number(flipbook, "rate", 0);
        cJSON_AddTrueToObject(flipbook, "random_start");
    }
}

static void add_trail(const mote_quarks_part *part, cJSON *look, const cJSON *extras) {
    const cJSON *length = mote_quarks_member(extras, "startLength"),
                *widths = mote_quarks_member(mote_behavior(part, "WidthOverLength"), "width");
    cJSON *trail = mote_object_at(look, "trail");
    double frames = length ? mote_middle(mote_generated_range(length)) : 30;
    mote_set_number(trail, "seconds", mote_limit_to(frames / MOTE_FRAME_RATE, 0, 30));
    mote_set_number(trail, "width", 1);
    if (widths)
        mote_set_number(part->emitter, "size", 2 * fabs(mote_middle(mote_generated_range(widths))));
    mote_set_text(look, "texture", "glow");
    mote_quarks_note(part, "renderMode", "its trail tapers evenly, and has no texture");
}

/* It is as wide as the mean of its sizes in x and y, and `lengthFactor` plus `speedFactor` times its speed as long. */
static void add_stretch(const mote_quarks_part *part, cJSON *look, const cJSON *extras) {
    double by_speed = mote_number_of(part->settings, "speedFactor", mote_number_of(extras, "speedFactor", 0));
    /* The oldest files have no `lengthFactor`, and were drawn square when they had neither. */
    double length = mote_number_of(extras, "lengthFactor", by_speed == 0);
    const cJSON *start = mote_quarks_member(part->settings, "startSize");
    if (mote_has_type(start, "Vector3Function")) {
        mote_range x = mote_generated_range(mote_quarks_member(start, "x")),
                   y = mote_generated_range(mote_quarks_member(start, "y"));
        mote_range sum = {fabs(x.low) + fabs(y.low), fabs(x.high) + fabs(y.high)};
        mote_set_range(part->emitter, "size", mote_times(sum, part->frame.scale / 2));
        mote_set_number(part->emitter, "aspect", 1);
    }
    double sign = by_speed < 0 ? -1 : 1;
    mote_set_text(look, "facing", "stretched");
    mote_set_number(look, "length", mote_limit_to(sign * length, -1e4, 1e4));
    mote_set_number(look, "length_per_speed", mote_limit_to(by_speed / part->import->scale, -1e6, 1e6));
}

static void add_facing(const mote_quarks_part *part, cJSON *look, int mode) {
    const cJSON *extras = mote_quarks_member(part->settings, "rendererEmitterSettings");
    if (mode == STRETCHED) {
        add_stretch(part, look, extras);
    } else if (mode == MESH) {
        bool tumbles = mote_has_type(mote_quarks_member(part->settings, "startRotation"), "RandomQuat");
        mote_set_text(look, "facing", tumbles ? "tumble" : "flat");
        mote_set_vector(look, "axis", part->frame.axis[2]);
        mote_quarks_note(part, "renderMode", "its mesh is drawn as a flat sprite that turns about one axis");
    } else if (mode == HORIZONTAL || mode == VERTICAL) {
        mote_set_text(look, "facing", mode == VERTICAL ? "axis" : "flat");
    } else if (mode == TRAIL) {
        add_trail(part, look, extras);
    }
}

void mote_add_quarks_look(const mote_quarks_part *part) {
    cJSON *look = mote_object_at(part->system, "look");
    const cJSON *material = mote_linked(part, "materials", mote_text_of(part->settings, "material"));
    const cJSON *geometry = mote_linked(part, "geometries", mote_text_of(part->settings, "instancingGeometry"));
    int mode = (int)mote_number_of(part->settings, "renderMode", BILLBOARD);
    bool is_ball = mote_has_type(geometry, "SphereGeometry");
    bool is_solid = mode == MESH && (is_ball || mote_has_type(geometry, "BoxGeometry"));
    if (is_solid) {
        mote_set_text(look, "type", "solid");
        mote_set_text(look, "shape", is_ball ? "sphere" : "cube");
        mote_quarks_note(part, "renderMode", "its mesh is drawn as a plain solid, one size wide");
    } else if (mode != TRAIL) {
        add_texture(part, look, material);
    }
    add_colors(part, look, material);
    add_size_and_spin(part, look);
    if (is_solid)
        return;
    add_facing(part, look, mode);
    bool is_bare = !material && !mote_quarks_member(part->settings, "texture");
    int blend = (int)mote_number_of(material ? material : part->settings, "blending", is_bare ? ADDITIVE : 1);
    mote_set_text(look, "blend", blend == ADDITIVE ? "additive" : blend == MULTIPLY ? "multiply" : "alpha");
    if (blend == SUBTRACTIVE || blend == CUSTOM)
        mote_quarks_note(part, "blending", "it is drawn as `alpha`");
}
