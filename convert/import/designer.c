/* Particle Designer's model, as cocos2d (plist) and Starling (pex) run it. Its picture becomes the XY plane. */
#include "convert/import/designer.h"

#include <stdlib.h>

#define METERS_A_PIXEL 0.01
/* In radius mode speed depends on radius and life, so where those vary this many emitters each take one choice. */
#define RADIUS_CHOICES 8

enum { ZERO, ONE, SRC_COLOR = 768, NOT_SRC_COLOR, SRC_ALPHA, NOT_SRC_ALPHA, DST_ALPHA, NOT_DST_ALPHA, DST_COLOR };

typedef struct {
    mote_import *import;
    mote_setting *settings;
    bool is_pex;
    double up; /* 1 or -1: Mote's y for the file's */
    mote_range life;
    cJSON *effect, *system, *emitter, *look;
} design;

static const mote_setting *find(const design *d, const char *name) {
    mote_setting *found = NULL;
    for (mote_setting *each = d->settings; each; each = each->next)
        if (strcasecmp(each->name, name) == 0) {
            each->used = true;
            found = found ? found : each;
        }
    return found;
}

static mote_file_line spot(const design *d, const char *name) {
    const mote_setting *setting = find(d, name);
    return (mote_file_line){d->import->files, setting ? setting->line : 0};
}

static const char *text(const design *d, const char *name) {
    const mote_setting *setting = find(d, name);
    return setting ? setting->value : "";
}

static double number(const design *d, const char *name) {
    const char *written = text(d, name);
    char *copy = mote_format("%s", written), *comma = strchr(copy, ','), *end;
    /* Some editors save in their user's locale. */
    if (comma && !strchr(copy, '.'))
        *comma = '.';
    double value = strtod(copy, &end);
    if (end[strspn(end, " ,f")] || !(fabs(value) < 1e9))
        mote_import_fail(spot(d, name).line, "%s: \"%.40s\" is not a usable number", name, written);
    return value;
}

static mote_range varied(const design *d, const char *name) {
    return mote_around(number(d, name), number(d, mote_format("%sVariance", name)));
}

/* Births whose life is not above 0 are never seen, so they are left out of the rate. */
static void add_emission(design *d) {
    double most = floor(number(d, "maxParticles")), duration = number(d, "duration");
    mote_range drawn = varied(d, "particleLifespan");
    if (d->is_pex && mote_middle(drawn) < 0.01)
        drawn = mote_around(0.01, drawn.high - mote_middle(drawn));
    double rate = (d->is_pex ? fmax(most - 1, 1) : most) / fmax(mote_middle(drawn), 1e-9);
    if (number(d, "emissionRate") > 0)
        rate = number(d, "emissionRate");
    rate = fmin(rate, most * MOTE_FRAME_RATE);
    if (drawn.low < 0)
        rate *= fmax(drawn.high, 0) / (drawn.high - drawn.low);
    d->life = mote_limit_range(drawn, 0.001, MOTE_FOREVER);
    double seconds = duration < 0 ? INFINITY : (floor(duration * MOTE_FRAME_RATE) + 1) / MOTE_FRAME_RATE;
    if (seconds < MOTE_FOREVER)
        mote_set_number(d->effect, "duration", ceil(seconds * 1e4) / 1e4);
    if (rate * fmin(mote_middle(d->life), seconds) > 1.01 * most)
        mote_set_number(d->system, "capacity", most);
    mote_set_number(d->emitter, "rate", fmax(rate, 0));
    mote_set_range(d->emitter, "life", d->life);
}

static void add_size_and_spin(design *d) {
    mote_range start = varied(d, "startParticleSize"), finish = varied(d, "finishParticleSize");
    if (!d->is_pex && number(d, "finishParticleSize") == -1)
        finish = start;
    double size = fmax(fmax(mote_middle(start), mote_middle(finish)), 1);
    mote_set_number(d->emitter, "size", size);
    mote_samples low, high;
    for (int i = 0; i <= MOTE_STEPS; i++) {
        low.at[i][0] = (fmax(start.low, 0) * (MOTE_STEPS - i) + fmax(finish.low, 0) * i) / MOTE_STEPS / size;
        high.at[i][0] = (fmax(start.high, 0) * (MOTE_STEPS - i) + fmax(finish.high, 0) * i) / MOTE_STEPS / size;
    }
    mote_set_keys(d->look, "size", &low, 1, 1);
    mote_set_keys(d->look, "size_alt", &high, 1, 1);

    mote_range first = varied(d, "rotationStart"), last = varied(d, "rotationEnd");
    double life = fmax(mote_middle(d->life), 0.05), wander = (first.high - first.low) / 2;
    mote_set_range(d->emitter, "angle", mote_around(-fmod(mote_middle(first), 360), fmin(wander, 180)));
    mote_set_spin(d->emitter, mote_around((mote_middle(first) - mote_middle(last)) / life,
                                          hypot(wander, (last.high - last.low) / 2) / life));
    if (number(d, "rotationIsDir") != 0) {
        mote_set_text(d->look, "facing", "velocity");
        mote_set_number(d->look, "stretch", 0);
        mote_note(d->import, spot(d, "rotationIsDir"), "rotationIsDir: sprites follow their velocity all their life");
    }
}

/* The mean of a draw that is then clamped to 0..1. */
static double clamped_mean(mote_range range) {
    double total = 0;
    for (int i = 0; i < MOTE_STEPS; i++)
        total += mote_limit_to(range.low + (range.high - range.low) * (i + 0.5) / MOTE_STEPS, 0, 1);
    return total / MOTE_STEPS;
}

/* A gradient can only darken, so each channel is drawn at its brighter end and scaled to the other's mean. */
static void add_colors(design *d, bool ignores_alpha) {
    static const char *const channels[] = {"Red", "Green", "Blue", "Alpha"};
    double mean[4] = {1, 1, 1, 1}, variance[4] = {0};
    mote_samples gradient;
    for (int c = 0; c < 4; c++) {
        mote_range ends[2];
        for (int end = 0; end < 2; end++) {
            const char *which = end ? "finish" : "start";
            ends[end] = mote_around(number(d, mote_format("%sColor%s", which, channels[c])),
                                    number(d, mote_format("%sColorVariance%s", which, channels[c])));
            if (c == 3 && ignores_alpha)
                ends[end] = (mote_range){1, 1};
        }
        double start = clamped_mean(ends[0]), finish = clamped_mean(ends[1]), peak = fmax(start, finish);
        int brighter = finish > start;
        mean[c] = mote_middle(ends[brighter]);
        variance[c] = ends[brighter].high - mean[c];
        for (int i = 0; i <= MOTE_STEPS; i++)
            gradient.at[i][c] = peak > 0 ? (start + (finish - start) * i / MOTE_STEPS) / peak : 1;
        if (ends[!brighter].high - ends[!brighter].low > 0.02) {
            const char *name = brighter ? "startColorVariance" : "finishColorVariance";
            mote_note(d->import, spot(d, mote_format("%sRed", name)),
                      "%s: a channel is drawn once, at its brighter end, and the other end follows", name);
        }
    }
    mote_set_colors(d->emitter, mean, variance);
    mote_set_keys(d->look, "color", &gradient, 4, 1);
}

static int blend_factor(const design *d, const char *name, int usual) {
    static const char *const words[] = {
        "SOURCE_COLOR",      "ONE_MINUS_SOURCE_COLOR",      "SOURCE_ALPHA",      "ONE_MINUS_SOURCE_ALPHA",
        "DESTINATION_ALPHA", "ONE_MINUS_DESTINATION_ALPHA", "DESTINATION_COLOR", "ONE_MINUS_DESTINATION_COLOR"};
    const char *word = text(d, name);
    int code = !*word ? usual : strcasecmp(word, "ONE") == 0 ? ONE : strcasecmp(word, "ZERO") == 0 ? ZERO : -1;
    for (int i = 0; i < (int)MOTE_COUNT_OF(words); i++)
        code = strcasecmp(word, words[i]) == 0 ? SRC_COLOR + i : code;
    code = code < 0 ? (int)number(d, name) : code;
    /* The screen is opaque. */
    return code == DST_ALPHA ? ONE : code == NOT_DST_ALPHA ? ZERO : code;
}

static void add_blend_and_colors(design *d) {
    int source = blend_factor(d, "blendFuncSource", SRC_ALPHA), behind = blend_factor(d, "blendFuncDestination", ONE);
    bool multiplies = (source == DST_COLOR && behind != ONE) || (source == ZERO && behind == SRC_COLOR);
    bool adds = behind == ONE || behind == NOT_SRC_COLOR;
    const char *blend = multiplies ? "multiply" : adds ? "additive" : "alpha";
    mote_set_text(d->look, "blend", blend);
    if (!multiplies && !((source == ONE || source == SRC_ALPHA) && (behind == ONE || behind == NOT_SRC_ALPHA)))
        mote_note(d->import, spot(d, "blendFuncSource"), "blendFuncSource: %d with %d is drawn as `%s`", source, behind,
                  blend);
    add_colors(d, !d->is_pex && source == ONE && adds);
}

static void add_texture(design *d) {
    const char *name_key = d->is_pex ? "textureName" : "textureFileName", *name = text(d, name_key);
    const char *data_key = d->is_pex ? "textureData" : "textureImageData", *data = text(d, data_key);
    mote_foreign_file embedded = mote_unpack(name, data);
    const mote_foreign_file *beside = *name ? mote_find_file(d->import, name) : NULL;
    /* Most files call it texture.png, so one that lies beside may be another effect's. */
    bool embeds = *data && (embedded.text || !beside);
    mote_set_texture(d->import, spot(d, embeds ? data_key : name_key), d->look, name, embeds ? &embedded : beside,
                     (mote_tiles){.points_right = number(d, "rotationIsDir") != 0});
}

static mote_vec3 heading(const design *d, double degrees) {
    return (mote_vec3){(float)cos(degrees * M_PI / 180), (float)(d->up * sin(degrees * M_PI / 180)), 0};
}

static void add_gravity_motion(design *d, double flip) {
    mote_vec3 area = {2 * fabsf((float)number(d, "sourcePositionVarianceX")),
                      2 * fabsf((float)number(d, "sourcePositionVarianceY")), 0};
    if (area.x + area.y > 0)
        mote_set_vector(mote_set_shape(d->emitter, "box", (mote_vec3){0}, (mote_vec3){1, 0, 0}, (mote_vec3){0, 1, 0}),
                        "size", area);
    mote_set_vector(d->emitter, "direction", mote_scale(heading(d, number(d, "angle")), (float)flip));
    mote_set_number(d->emitter, "spread", fmin(fabs(number(d, "angleVariance")), 180));
    mote_set_vector(d->emitter, "flat", (mote_vec3){0, 0, 1});
    mote_set_range(d->emitter, "speed", varied(d, "speed"));

    mote_vec3 gravity = {(float)(flip * number(d, "gravityX")), (float)(flip * d->up * number(d, "gravityY")), 0};
    if (mote_length(gravity) > 0)
        mote_set_vector(mote_add_operator(d->system, "gravity", "force"), "acceleration", gravity);
    mote_range radial = mote_around(flip * number(d, "radialAcceleration"), number(d, "radialAccelVariance"));
    mote_range around =
        mote_around(flip * d->up * number(d, "tangentialAcceleration"), number(d, "tangentialAccelVariance"));
    if (radial.low != 0 || radial.high != 0 || around.low != 0 || around.high != 0) {
        cJSON *swirl = mote_add_operator(d->system, "swirl", "swirl");
        mote_set_vector(swirl, "axis", (mote_vec3){0, 0, 1});
        mote_set_range(swirl, "radial", radial);
        mote_set_range(swirl, "tangential", around);
    }
}

/* An odd `stride` visits every choice, in an order of its own. */
static double choose(mote_range range, int choice, int stride, int choices) {
    return range.low + (range.high - range.low) * (choice * stride % choices + 0.5) / choices;
}

static void add_radius_motion(design *d) {
    mote_range from = varied(d, "maxRadius"), to = varied(d, "minRadius");
    bool stays = !d->is_pex && number(d, "minRadius") == -1;
    bool varies = from.low != from.high || to.low != to.high || d->life.low != d->life.high;
    int choices = varies ? RADIUS_CHOICES : 1;
    if (varies)
        mote_note(d->import, spot(d, "maxRadius"), "maxRadius: radii and life vary in %d steps, an emitter each",
                  choices);
    cJSON *emitters[RADIUS_CHOICES];
    mote_split_emitter(d->system, d->emitter, choices, emitters);
    double arc = 2 * fmin(fabs(number(d, "angleVariance")), 180), first = number(d, "angle") + 180 - arc / 2;
    for (int i = 0; i < choices; i++) {
        double start = choose(from, i, 1, choices), life = choose(d->life, i + 2, 3, choices);
        double end = stays ? start : choose(to, i + 1, 5, choices), side = start < 0 ? -1 : 1;
        cJSON *ring = mote_set_shape(emitters[i], "ring", (mote_vec3){0}, mote_scale(heading(d, first), (float)side),
                                     (mote_vec3){0, 0, (float)-d->up});
        mote_set_number(ring, "radius", fabs(start));
        mote_set_number(ring, "arc", arc);
        mote_set_text(emitters[i], "direction", "outward");
        mote_set_number(emitters[i], "speed", side * (end - start) / life);
        mote_set_number(emitters[i], "life", life);
    }
    cJSON *orbit = mote_add_operator(d->system, "orbit", "orbit");
    mote_set_vector(orbit, "axis", (mote_vec3){0, 0, 1});
    mote_set_range(orbit, "rate", mote_times(varied(d, "rotatePerSecond"), d->up));
}

/* Every file holds both modes' settings, and the editor's own. */
static void note_unknown(const design *d) {
    static const char *const idle[] = {"sourcePosition",  "speed",        "gravity",   "radialAccel",
                                       "tangentialAccel", "maxRadius",    "minRadius", "rotatePerSecond",
                                       "configName",      "yCoordFlipped"};
    for (const mote_setting *each = d->settings; each; each = each->next) {
        bool is_known = each->used;
        for (size_t i = 0; i < MOTE_COUNT_OF(idle); i++)
            is_known |= strncasecmp(each->name, idle[i], strlen(idle[i])) == 0;
        if (!is_known)
            mote_note(d->import, (mote_file_line){d->import->files, each->line}, "%.60s is ignored", each->name);
    }
}

void mote_import_designer(mote_import *import) {
    design d = {.import = import};
    d.settings = mote_read_settings(import->files, &d.is_pex);
    if (!find(&d, "maxParticles"))
        mote_import_fail(1, "this is not a Particle Designer effect: it has no maxParticles");
    d.up = (*import->up ? strcmp(import->up, "-y") == 0 : d.is_pex) ? -1 : 1;
    if (strcmp(import->up, "-y") == 0)
        import->up = "y";
    if (import->scale <= 0)
        import->scale = METERS_A_PIXEL;
    d.effect = mote_add_effect(import, NULL);
    d.system = mote_add_entry(d.effect, "systems", "particles", NULL);
    d.emitter = mote_add_entry(d.system, "emitters", "source", NULL);
    d.look = mote_object_at(d.system, "look");
    add_emission(&d);
    add_texture(&d);
    add_size_and_spin(&d);
    add_blend_and_colors(&d);
    /* All lie in one plane, where the newest is on top. */
    mote_set(d.look, "sort", cJSON_CreateFalse());
    if (number(&d, "positionType") == 2)
        mote_set_text(d.system, "space", "local");
    double flip = !d.is_pex && number(&d, "yCoordFlipped") == -1 ? -1 : 1;
    if (number(&d, "emitterType") == 1) {
        d.up *= flip;
        add_radius_motion(&d);
    } else {
        add_gravity_motion(&d, flip);
    }
    note_unknown(&d);
}
