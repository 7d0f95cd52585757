/* OGRE's particle systems. Each becomes an effect, with a Mote system for each emitter, since an emitter's life and
 * colour decide its gradients. */
#include "convert/import/ogre.h"

#include <ctype.h>

#define MOST_EMITTERS 64
#define FEW_PARTICLES 20
#define MOST_CYCLES 16
/* An emitted emitter that is on for no longer than this is one burst. */
#define BURST_SECONDS 0.2

typedef struct {
    mote_ogre_part part;
    const char *name, *emits;
    double rate;
    mote_range duration, delay;
    bool is_emitted, is_carrier;
} emitter;

/* `NAME` sets both ends, and `NAME_min` and `NAME_max` one each, in the order of their lines. */
static mote_range read_range(const mote_statement *block, const char *name, double usual) {
    mote_range range = {usual, usual};
    const char *low = mote_format("%s_min", name), *high = mote_format("%s_max", name);
    for (mote_statement *line = block->children; line; line = line->next) {
        if (mote_says(line, 0, name) || mote_says(line, 0, low))
            range.low = mote_word_number(line, 1, usual);
        if (mote_says(line, 0, name) || mote_says(line, 0, high))
            range.high = mote_word_number(line, 1, usual);
        line->used |= mote_says(line, 0, name) || mote_says(line, 0, low) || mote_says(line, 0, high);
    }
    return range;
}

/* The mean of a time that is drawn from `range` and then lasts whole frames. */
static double in_frames(mote_range range) {
    double frames = 0;
    for (int i = 0; i < MOTE_STEPS; i++)
        frames +=
            fmax(ceil((range.low + (range.high - range.low) * (i + 0.5) / MOTE_STEPS) * MOTE_FRAME_RATE - 1e-4), 1);
    return fmin(frames / MOTE_STEPS / MOTE_FRAME_RATE, MOTE_FOREVER);
}

static void add_plane(const mote_ogre_part *part, const mote_statement *block) {
    mote_vec3 normal = mote_ogre_vector(block, "plane_normal", (mote_vec3){0, 1, 0});
    mote_vec3 point = mote_ogre_vector(block, "plane_point", (mote_vec3){0});
    double bounce = mote_limit_to(mote_ogre_number(block, "bounce", 1), 0, 2);
    if (mote_length(normal) == 0)
        return;
    cJSON *plane = mote_add_operator(part->system, "deflector", "collide");
    cJSON *shape = mote_object_at(plane, "shape");
    mote_set_text(shape, "type", "plane");
    mote_set_vector(shape, "normal", mote_normalize(normal));
    mote_set_vector(shape, "center", point);
    cJSON_AddTrueToObject(plane, "one_sided");
    mote_set_number(plane, "bounce", bounce);
    if (bounce == 0) {
        mote_set_number(plane, "stick", 1);
    } else if (bounce < 1) {
        mote_set_number(plane, "friction", (1 - bounce) / (1 + bounce) / 2);
        mote_note(part->scripts->import, block->spot,
                  "DeflectorPlane: friction stands in for the loss of sideways speed");
    }
}

static void add_force(const mote_ogre_part *part, const mote_statement *block) {
    const mote_statement *application = mote_attribute(block, "force_application");
    mote_vec3 force = mote_ogre_vector(block, "force_vector", (mote_vec3){0, -100, 0});
    if (application && mote_says(application, 1, "average")) {
        cJSON *wind = mote_add_operator(part->system, "average", "wind");
        mote_set_vector(wind, "velocity", force);
        mote_set_number(wind, "rate", MOTE_FRAME_RATE * M_LN2);
    } else {
        mote_set_vector(mote_add_operator(part->system, "force", "force"), "acceleration", force);
    }
}

/* A kick of this speed has the same variance on each axis as OGRE's even draw. */
static void add_randomiser(const mote_ogre_part *part, const mote_statement *block, mote_range speed) {
    double scope = mote_limit_to(mote_ogre_number(block, "scope", 1), 0, 1);
    double randomness = fabs(mote_ogre_number(block, "randomness", 1));
    bool keeps_speed = mote_ogre_flag(block, "keep_velocity");
    bool is_pushed = mote_next_block(part->script->children, "affector", "LinearForce");
    if (speed.low == 0 && speed.high == 0 && !is_pushed)
        return;
    cJSON *kick = mote_add_operator(part->system, "randomiser", "kick");
    mote_set_number(kick, "rate", scope * MOTE_FRAME_RATE);
    mote_set_number(kick, "speed", randomness / MOTE_FRAME_RATE);
    if (keeps_speed && is_pushed) {
        mote_note(part->scripts->import, block->spot, "keep_velocity is ignored beside a LinearForce");
    } else if (keeps_speed) {
        cJSON *limit = mote_add_operator(part->system, "keep-speed", "speed_limit");
        mote_set_number(limit, "min", fmin(fabs(speed.low), fabs(speed.high)));
        mote_set_number(limit, "max", fmax(fabs(speed.low), fabs(speed.high)));
    }
}

/* Returns the direction. */
static mote_vec3 add_motion(const mote_ogre_part *part) {
    const mote_statement *source = part->source, *reference = mote_attribute(source, "direction_position_reference");
    mote_vec3 usual = mote_says(source, 1, "Point") ? (mote_vec3){1, 0, 0} : (mote_vec3){0, 0, 1};
    mote_vec3 direction = mote_ogre_vector(source, "direction", usual);
    mote_range speed = read_range(source, "velocity", 1);
    if (mote_word_number(reference, 4, 0) != 0) {
        mote_set_text(part->emitter, "direction", "outward");
        mote_note(part->scripts->import, reference->spot,
                  "direction_position_reference: particles leave the shape's middle");
    } else if (mote_length(direction) > 0) {
        mote_set_vector(part->emitter, "direction", mote_normalize(direction));
    } else {
        speed = (mote_range){0, 0};
    }
    mote_set_number(part->emitter, "spread", fmin(fabs(mote_ogre_number(source, "angle", 0)), 180));
    mote_set_range(part->emitter, "speed", speed);
    mote_set_range(part->emitter, "life", part->life);
    for (mote_statement *each = part->script->children; (each = mote_next_block(each, "affector", NULL));
         each = each->next) {
        if (mote_says(each, 1, "LinearForce"))
            add_force(part, each);
        else if (mote_says(each, 1, "DeflectorPlane"))
            add_plane(part, each);
        else if (mote_says(each, 1, "DirectionRandomiser"))
            add_randomiser(part, each, speed);
        else
            continue;
        each->used = true;
    }
    return mote_length(direction) > 0 ? mote_normalize(direction) : usual;
}

/* Returns how long it emits for. */
static double add_schedule(const emitter *e) {
    cJSON *json = e->part.emitter;
    bool repeats = e->delay.high > 0;
    if (e->duration.high < 0) {
        cJSON *burst = mote_add_entry(json, "bursts", "burst", NULL);
        mote_set_number(burst, "count", round(e->rate));
        if (repeats)
            mote_set_number(burst, "every", in_frames(e->delay));
        return repeats ? INFINITY : 1 / MOTE_FRAME_RATE;
    }
    if (e->duration.high == 0) {
        mote_set_steady_rate(json, e->rate, 1);
        return INFINITY;
    }
    mote_set_number(json, "rate", e->rate);
    /* Mote's first birth comes after half an interval and OGRE's after a whole one, which shows among few. */
    if (e->rate > 0.5 && e->rate * e->part.life.high < FEW_PARTICLES)
        mote_set(json, "rate_curve", cJSON_Parse(mote_format("[[0, 0], [%g, 1]]", 1 / e->rate)));
    mote_set_number(mote_object_at(json, "cycle"), "on", in_frames(e->duration));
    mote_set_number(mote_object_at(json, "cycle"), "off", repeats ? in_frames(e->delay) : MOTE_FOREVER);
    if (e->duration.low != e->duration.high || e->delay.low != e->delay.high)
        mote_note(e->part.scripts->import, e->part.source->spot, "duration and repeat_delay keep to their means");
    return repeats ? INFINITY : in_frames(e->duration);
}

static void pass_on_velocity(cJSON *rule) {
    mote_set_number(mote_object_at(rule, "inherit"), "velocity", 1);
}

/* The particles of `launcher` stand for copies of the emitter `e`, so rules on them make its births. */
static void add_emitted(cJSON *effect, const emitter *launcher, const emitter *e) {
    cJSON *flying = launcher->part.system, *into = e->part.system, *burning = NULL;
    if (e->rate <= 0)
        return;
    double batch = ceil(e->rate / MOTE_FRAME_RATE), on = e->duration.high < 0 ? 0 : in_frames(e->duration);
    if (e->duration.high == 0) {
        mote_add_spawn(flying, "every", batch / e->rate, into, batch);
        return;
    }
    if (on > BURST_SECONDS) {
        burning = mote_add_carrier(effect, mote_format("%s-on", e->name), (mote_range){on, on}, flying);
        mote_add_spawn(burning, "every", batch / e->rate, into, batch);
    }
    double off = e->delay.high > 0 ? in_frames(e->delay) : 0, life = launcher->part.life.high;
    for (int cycle = 0; cycle < (off > 0 ? MOST_CYCLES : 1); cycle++) {
        double start = cycle * (on + off) + off;
        cJSON *from = flying;
        if (cycle == 0 && e->delay.low != e->delay.high && e->delay.low < life) {
            mote_range wait = {fmax(fmin(e->delay.low, e->delay.high), 0.001),
                               fmin(fmax(e->delay.low, e->delay.high), life)};
            from = mote_add_carrier(effect, mote_format("%s-fuse", e->name), wait, flying);
            pass_on_velocity(mote_add_spawn(flying, "birth", 0, from, 1));
        } else if (start >= life) {
            return;
        }
        const char *trigger = from != flying ? "death" : "age";
        if (burning)
            pass_on_velocity(mote_add_spawn(from, trigger, start, burning, 1));
        else
            mote_add_spawn(from, trigger, start, into, on > 0 ? e->rate * on : e->rate);
    }
    if (off > 0)
        mote_note(e->part.scripts->import, e->part.source->spot, "repeat_delay: it repeats only %d times", MOST_CYCLES);
}

/* The most that it would keep alive with no quota. */
static double demand(const emitter *e) {
    double life = e->part.life.high, on = in_frames(e->duration),
           off = e->delay.high > 0 ? in_frames(e->delay) : INFINITY;
    if (e->duration.high == 0)
        return e->rate * mote_middle(e->part.life);
    return fmin(e->duration.high < 0 ? INFINITY : e->rate * life,
                e->rate * (e->duration.high < 0 ? 1 : on) * (floor(life / (on + off)) + 1));
}

static void share_quotas(const mote_statement *script, const emitter *emitters, int count) {
    double quotas[] = {mote_ogre_number(script, "quota", 10), mote_ogre_number(script, "emit_emitter_quota", 3)};
    double wanted[2] = {0}, sharers[2] = {0};
    bool is_unknown[2] = {false};
    for (const emitter *e = emitters; e < emitters + count; e++) {
        wanted[e->is_carrier] += demand(e);
        sharers[e->is_carrier]++;
        is_unknown[e->is_carrier] |= e->is_emitted || e->is_carrier;
    }
    for (const emitter *e = emitters; e < emitters + count; e++) {
        int pool = e->is_carrier;
        if (!is_unknown[pool] && wanted[pool] <= quotas[pool])
            continue;
        double share = e->is_carrier ? 1 / sharers[pool] : e->is_emitted ? 1 : demand(e) / fmax(wanted[pool], 1e-9);
        mote_set_number(e->part.system, "capacity", mote_limit_to(round(quotas[pool] * share), 0, 1e8));
        if (sharers[pool] > 1 && !e->is_carrier)
            mote_note(e->part.scripts->import, script->spot, "quota: each emitter gets a fixed share");
    }
}

static void note_unused(mote_import *import, const mote_statement *block) {
    /* These change nothing that is seen, or only how OGRE gets there. */
    static const char *const idle = " cull_each sorted renderer iteration_interval nonvisible_update_timeout "
                                    "accurate_facing point_rendering billboard_rotation_type common_up_vector ";
    /* 1,0,0 is three numbers, but 1,5 and 0,5 1 0 were probably meant as decimals. */
    if (block->tight_commas && (block->count == 3 || block->tight_commas < block->count - 2))
        mote_note(import, block->spot, "%.40s: a comma separates numbers; a decimal needs a point", block->words[0]);
    for (const mote_statement *each = block->children; each; each = each->next)
        if (each->used)
            note_unused(import, each);
        else if (!strcasestr(idle, mote_format(" %s ", each->words[0])))
            mote_note(import, each->spot, "%.40s%s%.40s is unknown, and ignored", each->words[0],
                      each->is_block ? " " : "", each->is_block ? each->words[1] : "");
}

static bool is_along_z(mote_vec3 vector) {
    return vector.x == 0 && vector.y == 0 && vector.z != 0;
}

static void guess_up(mote_import *import, const mote_statement *script, cJSON *effect) {
    const mote_statement *force = mote_next_block(script->children, "affector", "LinearForce");
    const mote_statement *first = mote_next_block(script->children, "emitter", NULL);
    if (!*import->up && is_along_z(mote_ogre_vector(force, "force_vector", (mote_vec3){0})) &&
        is_along_z(mote_ogre_vector(first, "direction", (mote_vec3){0}))) {
        mote_set_text(effect, "up", "z");
        mote_note(import, force->spot, "its direction and force lie along z, so z is taken as up; `up` overrides this");
    }
}

static emitter read_emitter(mote_scripts *scripts, const mote_statement *script, mote_statement *source) {
    const mote_statement *name = mote_attribute(source, "name"), *emits = mote_attribute(source, "emit_emitter");
    mote_range life = read_range(source, "time_to_live", 5);
    life = mote_limit_range((mote_range){fmin(life.low, life.high), fmax(life.low, life.high)}, 0.001, MOTE_FOREVER);
    source->used = true;
    return (emitter){.part = {scripts, script, source, .life = life},
                     .name = name ? name->words[1] : "",
                     .emits = emits ? emits->words[1] : "",
                     .rate = mote_limit_to(mote_ogre_number(source, "emission_rate", 10), 0, 1e8),
                     .duration = read_range(source, "duration", 0),
                     .delay = read_range(source, "repeat_delay", 0)};
}

static bool launches(const emitter *one, const emitter *other) {
    return one != other && *one->emits && strcasecmp(one->emits, other->name) == 0;
}

static void import_system(mote_scripts *scripts, const mote_statement *script, const char *title) {
    emitter emitters[MOST_EMITTERS], *end = emitters;
    for (mote_statement *each = script->children; (each = mote_next_block(each, "emitter", NULL)); each = each->next) {
        if (end == emitters + MOST_EMITTERS)
            mote_import_fail(each->spot.line, "a system may have at most %d emitters", MOST_EMITTERS);
        *end++ = read_emitter(scripts, script, each);
    }
    if (end == emitters) {
        if (!scripts->import->lack && (script->parent || script->count > 1))
            scripts->import->lack = mote_format(
                "line %d: \"%.80s\" has no emitter%s", script->spot.line, title,
                script->parent ? mote_format(", and inherits none from \"%.80s\": is a file missing?", script->parent)
                               : "");
        mote_note(scripts->import, script->spot, "\"%.80s\" has no emitter, and is left out", title);
        return;
    }
    for (emitter *e = emitters; e < end; e++)
        for (emitter *other = emitters; other < end; other++) {
            e->is_carrier |= launches(e, other);
            e->is_emitted |= launches(other, e);
        }
    cJSON *effect = mote_add_effect(scripts->import, title);
    double seconds = 0;
    for (emitter *e = emitters; e < end; e++) {
        e->part.system = mote_add_entry(effect, "systems", e->name, NULL);
        e->part.emitter = mote_add_entry(e->part.system, "emitters", "source", NULL);
        if (!e->is_emitted)
            seconds = fmax(seconds, add_schedule(e));
        mote_vec3 direction = add_motion(&e->part);
        if (e->is_carrier)
            mote_set_number(e->part.emitter, "size", 0);
        else
            mote_add_ogre_look(&e->part);
        if (*e->emits && !e->is_carrier)
            mote_note(scripts->import, e->part.source->spot, "emit_emitter: no other emitter is named \"%.60s\"",
                      e->emits);
        mote_add_ogre_shape(&e->part, direction, !e->is_emitted);
        if (mote_ogre_flag(script, "local_space"))
            mote_set_text(e->part.system, "space", "local");
    }
    for (const emitter *e = emitters; e < end; e++)
        for (const emitter *other = emitters; other < end; other++)
            if (launches(e, other))
                add_emitted(effect, e, other);
    if (seconds < MOTE_FOREVER)
        mote_set_number(effect, "duration", ceil(seconds * 1e3) / 1e3);
    share_quotas(script, emitters, (int)(end - emitters));
    guess_up(scripts->import, script, effect);
    note_unused(scripts->import, script);
}

void mote_import_ogre(mote_import *import) {
    mote_scripts scripts = {.import = import, .end = &scripts.known};
    mote_read_script(&scripts, import->files);
    for (const mote_statement *each = scripts.known; each && each->spot.file == import->files; each = each->next) {
        bool has_keyword = mote_says(each, 0, "particle_system");
        if (!each->is_block && has_keyword)
            mote_import_fail(each->spot.line, "particle_system has no block: is the file cut short?");
        bool is_last = !each->next || each->next->spot.file != import->files;
        if (!each->is_block && is_last && each->count == 1 && import->effects->child &&
            isalpha((uint8_t)*each->words[0]))
            mote_import_fail(each->spot.line, "%.60s has no block: is the file cut short?", each->words[0]);
        if (!each->is_block && !mote_says(each, 0, "import") && !mote_says(each, 0, "set"))
            mote_note(import, each->spot, "%.60s stands outside any system, and is ignored", each->words[0]);
        bool is_old = !has_keyword && mote_next_block(each->children, "emitter", NULL);
        if (each->is_block && !each->is_abstract && (has_keyword || is_old || each->count == 1))
            import_system(&scripts, mote_resolve_object(&scripts, each), each->words[has_keyword]);
    }
    if (import->effects->child)
        import->lack = NULL;
    else if (!import->lack)
        mote_import_fail(
            scripts.known ? scripts.known->spot.line : 1,
            "there is no particle system here: Mote imports OGRE .particle, Particle Designer .plist and .pex, "
            "and three.quarks JSON");
}
