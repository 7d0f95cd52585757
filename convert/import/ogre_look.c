/* How an OGRE system's particles look: its material and billboards, and the affectors of colour, size and rotation. */
#include "convert/import/ogre.h"

#define COLOR_STOPS 6
/* A colour range is faded as this many colours, and their mean is kept. */
#define COLOR_DRAWS 8

static const char *const channels[] = {"red", "green", "blue", "alpha"};

static mote_statement *affector(const mote_ogre_part *part, const char *type) {
    return mote_next_block(part->script->children, "affector", type);
}

static mote_statement *find_material(mote_scripts *scripts, const char *name) {
    if (!scripts->has_materials) {
        scripts->has_materials = true;
        mote_find_file(scripts->import, "*.material");
        for (mote_foreign_file *file = scripts->import->files; file; file = file->next)
            if (strrchr(file->name, '.') && strcasecmp(strrchr(file->name, '.'), ".material") == 0)
                mote_read_script(scripts, file);
    }
    const mote_statement *material = mote_find_object(scripts, "material", name);
    /* Some games name the material's file instead. */
    for (const mote_statement *each = scripts->known; each && !material; each = each->next)
        if (mote_says(each, 0, "material") && strcasecmp(each->spot.file->name, mote_base_name(name)) == 0)
            material = each;
    return material ? mote_resolve_object(scripts, material) : NULL;
}

static const mote_statement *first_inside(const mote_statement *block, const char *kind) {
    return block ? mote_next_block(block->children, kind, NULL) : NULL;
}

/* A line whose second word names the unit's image, or NULL. */
static const mote_statement *find_texture(mote_import *import, const mote_statement *material,
                                          const mote_statement *unit) {
    if (!unit)
        return NULL;
    const mote_statement *alias = mote_attribute(unit, "texture_alias"), *frames = mote_attribute(unit, "anim_texture");
    const mote_statement *texture = mote_attribute(unit, "texture");
    mote_statement *made = mote_import_allocate(sizeof *made);
    for (const mote_statement *each = material->children; each; each = each->next)
        if (mote_says(each, 0, "set_texture_alias") && mote_says(each, 1, (alias ? alias : unit)->words[1])) {
            *made = (mote_statement){.words = {"", each->words[2]}, .spot = each->spot};
            texture = made;
        }
    if (texture)
        return texture;
    if (!frames) {
        mote_note(import, unit->spot, "texture_unit names no image, so the built-in `square` stands in");
        return NULL;
    }
    mote_note(import, frames->spot, "anim_texture: only its first frame is used");
    *made = *frames;
    /* `flame.png 5 2` is short for flame_0.png to flame_4.png. */
    const char *name = frames->words[1], *dot = strrchr(name, '.');
    if (dot && frames->count == 4 && !strchr(frames->words[2], '.'))
        made->words[1] = mote_format("%.*s_0%s", (int)(dot - name), name, dot);
    return made;
}

static void add_texture(const mote_ogre_part *part, cJSON *look, const mote_statement *texture) {
    const mote_statement *sheet = mote_attribute(part->script, "texture_sheet_size");
    const mote_statement *animator = affector(part, "TextureAnimator");
    mote_tiles tiles = {(int)mote_word_number(sheet, 2, 1), (int)mote_word_number(sheet, 1, 1),
                        (int)mote_ogre_number(animator, "texcoord_start", 0),
                        .count = (int)mote_ogre_number(animator, "texcoord_count", 1)};
    double seconds = mote_ogre_number(animator, "duration", 0);
    bool starts_anywhere = mote_ogre_flag(animator, "random_offset");
    mote_import *import = part->scripts->import;
    if (texture)
        mote_set_texture(import, texture->spot, look, texture->words[1], mote_find_file(import, texture->words[1]),
                         tiles);
    cJSON *flipbook = cJSON_GetObjectItem(look, "flipbook");
    if (flipbook && seconds != 0)
        mote_set_number(flipbook, "rate", mote_limit_to(tiles.count / seconds, 0, 240));
    if (flipbook && starts_anywhere)
        cJSON_AddTrueToObject(flipbook, "random_start");
}

/* Returns whether alpha plays no part in its blend. */
static bool add_material(const mote_ogre_part *part, cJSON *look) {
    mote_import *import = part->scripts->import;
    const mote_statement *named = mote_attribute(part->script, "material");
    const char *name = named ? named->words[1] : "";
    const mote_statement *material = find_material(part->scripts, name);
    const mote_statement *pass = first_inside(first_inside(material, "technique"), "pass");
    const mote_statement *texture = find_texture(import, material, first_inside(pass, "texture_unit"));
    mote_set_text(look, "texture", pass ? "square" : mote_guess_texture(name));
    add_texture(part, look, texture);
    if (!pass) {
        const char *guess = mote_guess_texture(name);
        const char *blend = strstr("smoke cloud leaf", guess) ? "alpha" : "additive";
        mote_set_text(look, "blend", blend);
        mote_note(import, (named ? named : part->script)->spot,
                  "material \"%.80s\" is missing; the texture `%s` and the blend `%s` are guesses", name, guess, blend);
        return false;
    }
    if (pass->next && mote_next_block(pass->next, "pass", NULL))
        mote_note(import, pass->spot, "material \"%.80s\": only its first pass is used", name);
    const mote_statement *blend = mote_attribute(pass, "scene_blend");
    const char *mode = blend ? mote_format(" %s %s ", blend->words[1], blend->words[2]) : " opaque ";
    bool ignores_alpha = strcasestr(" add  | one one | colour_blend  | src_colour one_minus_src_colour ", mode);
    bool adds = ignores_alpha || (blend && mote_says(blend, 2, "one"));
    bool multiplies = strcasestr(" modulate  | dest_colour zero | zero src_colour ", mode);
    bool is_premultiplied = strcasecmp(mode, " one one_minus_src_alpha ") == 0;
    const char *word = adds ? "additive" : multiplies ? "multiply" : is_premultiplied ? "premultiplied" : "alpha";
    mote_set_text(look, "blend", word);
    if (!multiplies && !is_premultiplied &&
        !strcasestr(" add  | one one | src_alpha one | alpha_blend  | src_alpha one_minus_src_alpha ", mode))
        mote_note(import, (blend ? blend : pass)->spot, "scene_blend%s is drawn as `%s`", mode, word);
    return ignores_alpha;
}

static void add_facing(const mote_ogre_part *part, cJSON *look) {
    static const char *const anchors[][2] = {
        {"top_left", "top-left"},    {"top_center", "top"},
        {"top_right", "top-right"},  {"center_left", "left"},
        {"center_right", "right"},   {"bottom_left", "bottom-left"},
        {"bottom_center", "bottom"}, {"bottom_right", "bottom-right"},
    };
    const mote_statement *type = mote_attribute(part->script, "billboard_type");
    const mote_statement *origin = mote_attribute(part->script, "billboard_origin");
    mote_vec3 axis = mote_ogre_vector(part->script, "common_direction", (mote_vec3){0, 0, 1});
    for (size_t i = 0; origin && i < MOTE_COUNT_OF(anchors); i++)
        if (mote_says(origin, 1, anchors[i][0]))
            mote_set_text(look, "anchor", anchors[i][1]);
    if (!type || mote_says(type, 1, "point"))
        return;
    if (mote_says(type, 1, "oriented_self")) {
        mote_set_text(look, "facing", "velocity");
        mote_set_number(look, "stretch", 0);
    } else if (mote_says(type, 1, "oriented_common") || mote_says(type, 1, "perpendicular_common")) {
        mote_set_text(look, "facing", mote_says(type, 1, "oriented_common") ? "axis" : "flat");
        mote_set_vector(look, "axis", mote_length(axis) > 0 ? mote_normalize(axis) : (mote_vec3){0, 0, 1});
    } else {
        mote_note(part->scripts->import, type->spot, "billboard_type %.40s: sprites face the camera", type->words[1]);
    }
}

static void add_size_and_spin(const mote_ogre_part *part, cJSON *look) {
    double width = fmax(fabs(mote_ogre_number(part->script, "particle_width", 100)), 1e-3), growth = 0;
    double height = fmax(fabs(mote_ogre_number(part->script, "particle_height", 100)), 1e-3);
    mote_range share = {1, 1};
    for (mote_statement *scaler = affector(part, "Scaler"); scaler;
         scaler = mote_next_block(scaler->next, "affector", "Scaler")) {
        const mote_statement *range = mote_attribute(scaler, "scale_range");
        share = (mote_range){share.low * mote_word_number(range, 1, 1), share.high * mote_word_number(range, 2, 1)};
        growth += mote_ogre_number(scaler, "rate", 0) * mote_middle(part->life);
        if (width != height || part->life.low != part->life.high)
            mote_note(part->scripts->import, scaler->spot,
                      "Scaler: all grow as one of mean life does, and keep their shape");
    }
    double start = fmax(height * mote_middle(share), 1e-3), size = fmax(start, start + growth),
           half = fmax(growth, 0) / 2;
    mote_samples curve;
    for (int i = 0; i <= MOTE_STEPS; i++)
        curve.at[i][0] = fmax(start + growth * i / MOTE_STEPS, 0) / size;
    mote_set_keys(look, "size", &curve, 1, 1);
    mote_set_range(part->emitter, "size", mote_around(size, height * (share.high - share.low) / 2));
    mote_set_number(part->emitter, "aspect", mote_limit_to((width + half) / (height + half), 0.01, 100));

    const mote_statement *rotator = affector(part, "Rotator");
    mote_range angle = {mote_ogre_number(rotator, "rotation_range_start", 0),
                        mote_ogre_number(rotator, "rotation_range_end", 0)};
    mote_set_range(part->emitter, "angle",
                   mote_around(fmod(mote_middle(angle), 360), fmin(fabs(angle.high - angle.low) / 2, 180)));
    mote_set_spin(part->emitter, (mote_range){mote_ogre_number(rotator, "rotation_speed_range_start", 0),
                                              mote_ogre_number(rotator, "rotation_speed_range_end", 0)});
}

static void read_stops(const mote_statement *block, mote_samples *colors) {
    double times[COLOR_STOPS], stops[COLOR_STOPS][4];
    for (int stop = 0; stop < COLOR_STOPS; stop++) {
        memcpy(stops[stop], (double[]){0.5, 0.5, 0.5, 0}, sizeof stops[stop]);
        times[stop] = mote_ogre_number(block, mote_format("time%d", stop), 1);
        mote_ogre_color(mote_attribute(block, mote_format("colour%d", stop)), stops[stop]);
    }
    for (int i = 0; i <= MOTE_STEPS; i++) {
        double t = fmin((double)i / MOTE_STEPS, 1 - 1e-9);
        int to = 0;
        while (to < COLOR_STOPS - 1 && times[to] <= t)
            to++;
        int from = to > 0 && t < times[to] ? to - 1 : to;
        double share = from == to ? 0 : (t - times[from]) / (times[to] - times[from]);
        for (int c = 0; c < 4; c++)
            colors->at[i][c] = stops[from][c] + (stops[to][c] - stops[from][c]) * share;
    }
}

static void read_image(mote_import *import, const mote_statement *block, mote_samples *colors) {
    const mote_statement *line = mote_attribute(block, "image");
    mote_image image = mote_read_bitmap(line ? mote_find_file(import, line->words[1]) : NULL);
    if (!image.pixels)
        mote_note(import, (line ? line : block)->spot,
                  "ColourImage: \"%.80s\" is missing or damaged; a fading grey stands in", line ? line->words[1] : "");
    for (int i = 0; i <= MOTE_STEPS; i++) {
        double t = (double)i / MOTE_STEPS, x = t * (image.width - 1), share = x - floor(x);
        for (int c = 0; c < 4; c++)
            colors->at[i][c] =
                image.pixels ? (image.pixels[(int)x][c] * (1 - share) + image.pixels[(int)ceil(x)][c] * share) / 255
                : c == 3     ? 1 - t
                             : 0.6;
    }
}

/* Adds to `changes` what a fader does in each step of a mean life. */
static void read_fader(const mote_ogre_part *part, const mote_statement *block, bool has_two, mote_samples *changes) {
    double life = mote_middle(part->life), last_seconds = has_two ? mote_ogre_number(block, "state_change", 1) : 0;
    for (int c = 0; c < 4; c++) {
        double early = mote_ogre_number(block, mote_format("%s%s", channels[c], has_two ? "1" : ""), 0);
        double late = has_two ? mote_ogre_number(block, mote_format("%s2", channels[c]), 0) : early;
        for (int i = 0; i < MOTE_STEPS; i++)
            changes->at[i][c] +=
                (life * (1 - (i + 0.5) / MOTE_STEPS) > last_seconds ? early : late) * life / MOTE_STEPS;
    }
    if (part->life.low != part->life.high)
        mote_note(part->scripts->import, block->spot, "%s: all fade as one of mean life does", block->words[1]);
}

static void fade(const double ends[2][4], const mote_samples *changes, mote_samples *colors) {
    for (int draw = 0; draw < COLOR_DRAWS; draw++)
        for (int c = 0; c < 4; c++) {
            double value = ends[0][c] + (ends[1][c] - ends[0][c]) * (draw + 0.5) / COLOR_DRAWS;
            for (int i = 0; i <= MOTE_STEPS; i++) {
                colors->at[i][c] += value / COLOR_DRAWS;
                value = mote_limit_to(value + changes->at[i][c], 0, 1);
            }
        }
}

static void add_colors(const mote_ogre_part *part, cJSON *look, bool ignores_alpha) {
    double ends[2][4] = {{1, 1, 1, 1}, {1, 1, 1, 1}}, peak[4] = {0}, variance[4] = {0};
    for (mote_statement *line = part->source->children; line; line = line->next)
        for (int end = 0; end < 2; end++)
            if (mote_says(line, 0, "colour") || mote_says(line, 0, end ? "colour_range_end" : "colour_range_start")) {
                mote_ogre_color(line, ends[end]);
                line->used = true;
            }
    mote_samples colors = {0}, changes = {0};
    bool is_replaced = false;
    for (mote_statement *each = affector(part, NULL); each; each = mote_next_block(each->next, "affector", NULL)) {
        if (mote_says(each, 1, "ColourFader") || mote_says(each, 1, "ColourFader2"))
            read_fader(part, each, mote_says(each, 1, "ColourFader2"), &changes);
        else if (mote_says(each, 1, "ColourInterpolator"))
            read_stops(each, &colors);
        else if (mote_says(each, 1, "ColourImage"))
            read_image(part->scripts->import, each, &colors);
        else
            continue;
        each->used = true;
        is_replaced |= strncasecmp(each->words[1], "ColourFader", strlen("ColourFader")) != 0;
    }
    if (!is_replaced)
        fade((const double(*)[4])ends, &changes, &colors);
    for (mote_statement *each = affector(part, NULL); each && is_replaced;
         each = mote_next_block(each->next, "affector", NULL))
        if (mote_says(each, 1, "ColourFader") || mote_says(each, 1, "ColourFader2"))
            mote_note(part->scripts->import, each->spot, "%s is ignored beside ColourInterpolator or ColourImage",
                      each->words[1]);
    /* A gradient can only darken, so a particle's own colour is its brightest. */
    for (int c = 0; c < 4; c++) {
        bool is_fixed = c == 3 && ignores_alpha;
        for (int i = 0; i <= MOTE_STEPS; i++)
            peak[c] = is_replaced || is_fixed ? 1 : fmax(peak[c], colors.at[i][c]);
        for (int i = 0; i <= MOTE_STEPS; i++)
            colors.at[i][c] = peak[c] > 0 && !is_fixed ? colors.at[i][c] / peak[c] : 1;
        variance[c] = fmin(fabs(ends[1][c] - ends[0][c]) / 2, 1 - peak[c]);
    }
    mote_set_colors(part->emitter, peak, variance);
    mote_set_keys(look, "color", &colors, 4, 1);
}

void mote_add_ogre_look(const mote_ogre_part *part) {
    cJSON *look = mote_object_at(part->system, "look");
    bool ignores_alpha = add_material(part, look);
    add_facing(part, look);
    add_size_and_spin(part, look);
    add_colors(part, look, ignores_alpha);
}
