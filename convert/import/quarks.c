/* three.quarks' object files. The whole tree is one effect, with a system for each ParticleEmitter. */
#include "convert/import/quarks.h"

#define MOST_EMITTERS 128

enum { ON_DEATH, ON_BIRTH, EACH_FRAME };

typedef struct {
    mote_import *import;
    const cJSON *root;
    const char *text;
    cJSON *effect;
    mote_quarks_part *parts, **end;
    int count;
} tree;

/* As the file has it: its axes may be of any length, askew or mirrored. */
static mote_frame read_matrix(const cJSON *node) {
    float m[16];
    const cJSON *cell = mote_first_of(node, "matrix");
    for (int i = 0; i < 16; i++, cell = cell->next) {
        if (!cJSON_IsNumber(cell))
            return mote_frame_identity();
        m[i] = (float)mote_limit_to(cell->valuedouble, -1e6, 1e6);
    }
    return (mote_frame){{m[12], m[13], m[14]}, {{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}, 1};
}

/* Uneven scales become their mean, since a Mote frame has one. A mirrored matrix gives left-handed axes. */
static mote_frame nearest_frame(const mote_frame *matrix) {
    mote_vec3 x = matrix->axis[0], y = matrix->axis[1], z = matrix->axis[2];
    mote_frame frame = mote_frame_identity();
    frame.origin = matrix->origin;
    frame.scale = (mote_length(x) + mote_length(y) + mote_length(z)) / 3;
    if (mote_length(mote_cross(z, x)) > 1e-12f) {
        frame.axis[2] = mote_normalize(z);
        frame.axis[1] = mote_normalize(mote_cross(z, x));
        frame.axis[0] = mote_cross(frame.axis[1], frame.axis[2]);
    }
    if (mote_is_mirrored(matrix))
        frame.axis[1] = mote_scale(frame.axis[1], -1);
    return frame;
}

static void gather(tree *all, const cJSON *node, const mote_frame *outer) {
    mote_frame own = read_matrix(node), matrix = mote_frame_compose(outer, &own);
    const cJSON *settings = mote_quarks_member(node, "ps");
    /* cJSON keeps no lines, but nodes come in the order of the text. */
    const char *at = strstr(all->text, mote_format("\"%s\"", mote_text_of(node, "type")));
    all->text = at ? at + 1 : all->text;
    if (cJSON_IsObject(settings)) {
        if (++all->count > MOST_EMITTERS)
            mote_import_fail(mote_line_at(all->import->files, all->text), "a file may have at most %d emitters",
                             MOST_EMITTERS);
        mote_quarks_part *part = *all->end = mote_import_allocate(sizeof *part);
        *part =
            (mote_quarks_part){.import = all->import,
                               .root = all->root,
                               .node = node,
                               .settings = settings,
                               .text = all->text,
                               .frame = nearest_frame(&matrix),
                               .is_child = cJSON_IsTrue(mote_quarks_member(settings, "onlyUsedByOther")),
                               .is_local = !cJSON_IsTrue(mote_quarks_member(settings, "worldSpace")),
                               .duration = mote_limit_to(mote_number_of(settings, "duration", 1), 0.001, MOTE_FOREVER)};
        part->system = mote_add_entry(all->effect, "systems", mote_text_of(node, "name"), NULL);
        part->emitter = mote_add_entry(part->system, "emitters", "source", NULL);
        all->end = &part->next;
    } else if (mote_quarks_member(node, "geometry") || mote_quarks_member(node, "animationData")) {
        mote_note(all->import, (mote_file_line){all->import->files, mote_line_at(all->import->files, all->text)},
                  "%.40s: its %s is left out", mote_text_of(node, "type"),
                  mote_quarks_member(node, "geometry") ? "geometry" : "timeline");
    }
    for (const cJSON *child = mote_first_of(node, "children"); child; child = child->next)
        gather(all, child, &matrix);
}

static double mean_of(const cJSON *owner, const char *key) {
    return mote_middle(mote_generated_range(mote_quarks_member(owner, key)));
}

/* A fraction of a particle is a whole one. */
static double burst_count(const cJSON *burst) {
    double count = 0;
    for (int i = 0; i < MOTE_STEPS; i++)
        count += ceil(mote_generate(mote_quarks_member(burst, "count"), 0, (i + 0.5) / MOTE_STEPS)) / MOTE_STEPS;
    return mote_limit_to(round(count), 0, 1e6);
}

static void add_schedule(const mote_quarks_part *part, bool loops) {
    const cJSON *rate = mote_quarks_member(part->settings, "emissionOverTime");
    double mean = fmax(mean_of(part->settings, "emissionOverTime"), 0);
    if (loops && !mote_changes_with_time(rate))
        mote_set_steady_rate(part->emitter, mean, 0);
    else
        mote_set_number(part->emitter, "rate", mean);
    mote_set_number(part->emitter, "per_meter", fmax(mean_of(part->settings, "emissionOverDistance"), 0));
    if (mean > 0 && mote_changes_with_time(rate)) {
        mote_samples curve;
        for (int i = 0; i <= MOTE_STEPS; i++)
            curve.at[i][0] = mote_generate(rate, (double)i / MOTE_STEPS, 0.5) / mean;
        mote_set_keys(part->emitter, "rate_curve", &curve, 1, part->duration);
        mote_set(part->emitter, "rate_loop", cJSON_CreateBool(loops));
    }
    if (!loops && mean > 0) {
        mote_set_number(mote_object_at(part->emitter, "cycle"), "on", part->duration);
        mote_set_number(mote_object_at(part->emitter, "cycle"), "off", MOTE_FOREVER);
    }
    for (const cJSON *each = mote_first_of(part->settings, "emissionBursts"); each; each = each->next) {
        double chance = mote_limit_to(mote_number_of(each, "probability", 1), 0, 1),
               at = mote_number_of(each, "time", 0);
        if (at > part->duration)
            continue;
        cJSON *burst = mote_add_entry(part->emitter, "bursts", "burst", NULL);
        mote_set_number(burst, "count", round(burst_count(each) * chance));
        mote_set_number(burst, "at", fmax(at, 0));
        if (loops)
            mote_set_number(burst, "every", part->duration);
        if (chance < 1 || mote_has_type(mote_quarks_member(each, "count"), "IntervalValue"))
            mote_quarks_note(part, "emissionBursts", "a burst always has its mean count");
    }
}

/* Behaviours act in the emitter's own space unless its particles are in the world's. */
static mote_frame space_of(const mote_quarks_part *part) {
    return part->is_local ? part->frame : mote_frame_identity();
}

/* The drag under which a particle goes `share` of the way that it would with none. */
static double drag_for(double share, double life) {
    double low = 0, high = 1000;
    for (int i = 0; i < 40; i++) {
        double x = (low + high) / 2;
        *(-expm1(-x) / x > share ? &low : &high) = x;
    }
    return fmin(low / life, 1000);
}

/* Returns the mean of the factor, by which forces tell less. */
static double add_speed_curve(mote_quarks_part *part) {
    const cJSON *curve = mote_quarks_member(mote_behavior(part, "SpeedOverLife"), "speed");
    if (!curve)
        return 1;
    double mean = mote_middle(mote_generated_range(curve)), start = mote_generate(curve, 0, 0.5);
    bool slows = start > mean * 1.01 && mean > 0;
    part->speed = mote_times(part->speed, slows ? start : mean);
    if (slows)
        mote_set_number(mote_add_operator(part->system, "slowing", "drag"), "rate",
                        drag_for(mean / start, mote_middle(part->life)));
    if (mote_changes_with_time(curve))
        mote_quarks_note(part, "SpeedOverLife", "a drag or a steady speed that goes as far stands in");
    return slows ? start : mean;
}

static void add_speed_limit(const mote_quarks_part *part, const cJSON *behavior, double scale) {
    double limit = fabs(mean_of(behavior, "speed")) * scale, speed = fabs(mote_middle(part->speed));
    double rate = mote_limit_to(20 * mote_number_of(behavior, "dampen", 0), 0, 1000);
    if (rate == 0)
        return;
    if (limit > speed / 2)
        mote_set_number(mote_add_operator(part->system, "limit", "speed_limit"), "max", limit);
    else
        mote_set_number(mote_add_operator(part->system, "limit", "drag"), "rate",
                        rate * (1 - limit / fmax(speed * 0.4, limit * 1.5 + 1e-9)));
    if (limit > 0)
        mote_quarks_note(part, "LimitSpeedOverLife", limit > speed / 2 ? "the limit is hard" : "a drag stands in");
}

static void add_noise(const mote_quarks_part *part, const cJSON *behavior, double scale) {
    double amount = mote_quarks_member(behavior, "positionAmount") ? mean_of(behavior, "positionAmount") : 1;
    float reach = (float)fabs(0.6 * mean_of(behavior, "power") * amount * scale);
    cJSON *wobble = mote_add_operator(part->system, "noise", "wobble");
    mote_set_vector(wobble, "amplitude", (mote_vec3){reach, reach, reach});
    mote_set_range(wobble, "frequency",
                   mote_times((mote_range){0.5, 1}, fmin(fabs(mean_of(behavior, "frequency")), 15)));
    mote_quarks_note(part, "Noise", "a wobble of the same size stands in");
}

static void add_turbulence(const mote_quarks_part *part, const cJSON *behavior, double scale) {
    cJSON *noise = mote_add_operator(part->system, "turbulence", "curl_noise");
    mote_set_number(noise, "strength", 0.3 * mote_length(mote_vector_of(behavior, "velocityMultiplier")) * scale);
    mote_set_number(noise, "wavelength", fmax(mote_length(mote_vector_of(behavior, "scale")) * scale, 0.01));
    mote_set_number(noise, "evolution", fmin(mote_length(mote_vector_of(behavior, "timeScale")) / 2, 30));
    mote_set_number(noise, "octaves", mote_limit_to(round(mote_number_of(behavior, "octaves", 1)), 1, 4));
    mote_quarks_note(part, "TurbulenceField", "curl noise of the same strength stands in");
}

static void add_force(const mote_quarks_part *part, mote_vec3 acceleration) {
    if (mote_length(acceleration) > 0)
        mote_set_vector(mote_add_operator(part->system, "force", "force"), "acceleration", acceleration);
}

/* ForceOverLife is meant for the world's axes. three.quarks takes it into local space by undoing the scale before the
 * rotation, which does not quite undo a mirror. */
static mote_vec3 force_in_world(const mote_frame *space, mote_vec3 force) {
    if (!mote_is_mirrored(space))
        return force;
    mote_frame rotation = mote_quarks_rotation(space), inward = mote_frame_inverse(&rotation);
    return mote_frame_direction(space, mote_frame_direction(&inward, (mote_vec3){-force.x, force.y, force.z}));
}

static void add_behavior(const mote_quarks_part *part, const cJSON *behavior, float pace) {
    static const char *const elsewhere =
        " ColorOverLife SizeOverLife RotationOverLife Rotation3DOverLife FrameOverLife "
        "WidthOverLength SpeedOverLife EmitSubParticleSystem ";
    const char *type = mote_text_of(behavior, "type");
    mote_frame space = space_of(part);
    if (mote_has_type(behavior, "ApplyForce")) {
        const cJSON *magnitude =
            mote_quarks_member(behavior, mote_quarks_member(behavior, "magnitude") ? "magnitude" : "force");
        add_force(part, mote_scale(mote_frame_vector(&space, mote_vector_of(behavior, "direction")),
                                   pace * (float)mote_middle(mote_generated_range(magnitude))));
    } else if (mote_has_type(behavior, "ForceOverLife")) {
        mote_vec3 force = {(float)mean_of(behavior, "x"), (float)mean_of(behavior, "y"), (float)mean_of(behavior, "z")};
        add_force(part, mote_scale(force_in_world(&space, force), pace));
        for (const cJSON *axis = behavior->child; axis; axis = axis->next)
            if (mote_changes_with_time(axis) || mote_has_type(axis, "IntervalValue"))
                mote_quarks_note(part, type, "every particle feels its mean");
    } else if (mote_has_type(behavior, "GravityForce")) {
        cJSON *pull = mote_add_operator(part->system, "gravity", "attract");
        mote_set_vector(pull, "center", mote_frame_point(&space, mote_vector_of(behavior, "center")));
        mote_set_number(pull, "strength", pace * mote_number_of(behavior, "magnitude", 0) * pow(space.scale, 3));
    } else if (mote_has_type(behavior, "OrbitOverLife")) {
        mote_vec3 axis = mote_vector_of(behavior, "axis");
        cJSON *orbit = mote_add_operator(part->system, "orbit", "orbit");
        mote_set_vector(orbit, "center", space.origin);
        axis = mote_length(axis) > 0 ? mote_frame_direction(&space, axis) : space.axis[1];
        mote_set_vector(orbit, "axis", mote_scale(axis, mote_is_mirrored(&space) ? -1 : 1));
        mote_set_range(orbit, "rate",
                       mote_times(mote_generated_range(mote_quarks_member(behavior, "orbitSpeed")), 180 / M_PI));
        mote_quarks_note(part, type, "a steady orbit replaces any other motion round its axis");
    } else if (mote_has_type(behavior, "LimitSpeedOverLife")) {
        add_speed_limit(part, behavior, space.scale);
    } else if (mote_has_type(behavior, "Noise")) {
        add_noise(part, behavior, space.scale);
    } else if (mote_has_type(behavior, "TurbulenceField")) {
        add_turbulence(part, behavior, space.scale);
    } else if (mote_has_type(behavior, "ChangeEmitDirection")) {
        mote_range angle = mote_times(mote_generated_range(mote_quarks_member(behavior, "angle")), 180 / M_PI);
        mote_set_range(part->emitter, "ejection", mote_limit_range(angle, 0, 180));
        mote_quarks_note(part, type, "its angle replaces the shape's own");
    } else if (!strcasestr(elsewhere, mote_format(" %s ", type))) {
        mote_quarks_note(part, type, "ignored");
    } else if (!mote_has_type(behavior, "EmitSubParticleSystem") && behavior != mote_behavior(part, type)) {
        mote_quarks_note(part, type, "only the first is used");
    }
}

static void add_particles(mote_quarks_part *part) {
    static const char *const starts[] = {"startLife", "startSpeed", "startSize", "startRotation"};
    for (size_t i = 0; i < MOTE_COUNT_OF(starts); i++)
        if (mote_changes_with_time(mote_quarks_member(part->settings, starts[i])))
            mote_quarks_note(part, starts[i], "its mean stands in for the curve");
    const cJSON *life = mote_quarks_member(part->settings, "startLife");
    part->life = mote_limit_range(life ? mote_generated_range(life) : (mote_range){5, 5}, 0.001, MOTE_FOREVER);
    part->speed =
        mote_times(mote_generated_range(mote_quarks_member(part->settings, "startSpeed")), space_of(part).scale);
    mote_add_quarks_shape(part);
    float pace = (float)add_speed_curve(part);
    mote_set_range(part->emitter, "speed", part->speed);
    mote_set_range(part->emitter, "life", part->life);
    for (const cJSON *each = mote_first_of(part->settings, "behaviors"); each; each = each->next)
        add_behavior(part, each, pace);
    mote_add_quarks_look(part);
    if (part->is_local && !part->is_child)
        mote_set_text(part->system, "space", "local");
    mote_finish_quarks_shape(part);
}

static mote_quarks_part *child_named(const tree *all, const cJSON *behavior) {
    mote_quarks_part *child = all->parts;
    while (child && strcmp(mote_text_of(child->node, "uuid"), mote_text_of(behavior, "subParticleSystem")) != 0)
        child = child->next;
    return child;
}

/* A child in local space rides with its parent until its emitter ends, and a basis of velocity stretches that space by
 * the parent's speed. Both become a share of the parent's velocity. */
static void pass_on_motion(const mote_quarks_part *child, const cJSON *behavior, cJSON *from, bool rides) {
    double share = rides ? fmin(child->duration / mote_middle(child->life), 1) : 0;
    if (cJSON_IsTrue(mote_quarks_member(behavior, "useVelocityAsBasis")))
        share += mote_middle(child->speed);
    if (!child->is_local || share == 0)
        return;
    for (cJSON *rule = mote_object_at(from, "rules")->child; rule; rule = rule->next)
        if (strcmp(mote_text_of(rule, "into"), child->system->string) == 0)
            mote_set_number(mote_object_at(rule, "inherit"), "velocity", mote_limit_to(share, -10, 10));
    mote_quarks_note(child, "worldSpace", "a steady share of its parent's velocity stands in for moving with it");
}

/* A sub-emitter runs once through its duration from the event, so anything but a burst at its start needs a carrier. */
static void add_sub_emitter(const tree *all, const mote_quarks_part *parent, const cJSON *behavior) {
    const mote_quarks_part *child = child_named(all, behavior);
    if (!child || child == parent || !child->is_child) {
        mote_quarks_note(parent, "EmitSubParticleSystem", "ignored: it names no emitter that is only used by others");
        return;
    }
    int mode = (int)mote_number_of(behavior, "mode", EACH_FRAME);
    const char *trigger = mode == ON_DEATH ? "death" : mode == ON_BIRTH ? "birth" : "every";
    double chance = mote_limit_to(mote_number_of(behavior, "emitProbability", 1), 0, 1);
    double rate = mean_of(child->settings, "emissionOverTime"),
           per_meter = mean_of(child->settings, "emissionOverDistance");
    const cJSON *bursts = mote_first_of(child->settings, "emissionBursts");
    bool is_instant = rate <= 0 && per_meter <= 0;
    for (const cJSON *each = bursts; each; each = each->next)
        is_instant &= mote_number_of(each, "time", 0) <= 0;
    cJSON *from = parent->system;
    if (!is_instant) {
        /* It ends short of the duration, as the first birth is at the start and none is at the end. */
        double life = fmax(child->duration - 0.5 / MOTE_FRAME_RATE, 0.001);
        life = mode == ON_DEATH ? life : fmin(life, parent->life.high);
        from = mote_add_carrier(all->effect, mote_format("%s-source", child->system->string), (mote_range){life, life},
                                mode == ON_DEATH ? NULL : parent->system);
        cJSON *rule = mote_add_spawn(parent->system, trigger, 1 / MOTE_FRAME_RATE, from, 1);
        mote_set_number(rule, "chance", chance);
        mote_set_number(mote_object_at(rule, "inherit"), "velocity", mode != ON_DEATH);
    }
    double batch = ceil(rate / MOTE_FRAME_RATE);
    if (rate > 0) {
        mote_add_spawn(from, "birth", 0, child->system, 1);
        mote_add_spawn(from, "every", batch / rate, child->system, batch);
    }
    if (per_meter > 0) {
        cJSON *when = mote_object_at(mote_add_spawn(from, "distance", 0, child->system, 1), "when");
        mote_set_number(when, "meters", fmax(all->import->scale / per_meter, 0.001));
        cJSON_AddTrueToObject(when, "repeat");
    }
    for (const cJSON *each = bursts; each; each = each->next) {
        double seconds = is_instant ? 1 / MOTE_FRAME_RATE : mote_number_of(each, "time", 0);
        cJSON *rule = mote_add_spawn(from, is_instant ? trigger : "age", seconds, child->system, burst_count(each));
        mote_set_number(rule, "chance",
                        (is_instant ? chance : 1) * mote_limit_to(mote_number_of(each, "probability", 1), 0, 1));
    }
    pass_on_motion(child, behavior, from, mode != ON_DEATH);
}

/* A sub-emitter stands at its parent's particle, wherever its own node is. */
static void place_children(const tree *all, const mote_quarks_part *parent) {
    for (const cJSON *each = mote_first_of(parent->settings, "behaviors"); each; each = each->next) {
        mote_quarks_part *child = mote_has_type(each, "EmitSubParticleSystem") ? child_named(all, each) : NULL;
        if (!child || !child->is_child)
            continue;
        bool follows = cJSON_IsTrue(mote_quarks_member(each, "useVelocityAsBasis"));
        child->frame = follows || parent->is_local ? parent->frame : mote_frame_identity();
        child->frame.origin = (mote_vec3){0};
        child->frame.scale = space_of(parent).scale;
        if (follows)
            mote_quarks_note(parent, "useVelocityAsBasis", "children face along this emitter, not along each particle");
    }
}

void mote_import_quarks(mote_import *import, const cJSON *root) {
    tree all = {import, root, import->files->text, mote_add_effect(import, NULL), NULL, &all.parts, 0};
    mote_frame world = mote_frame_identity();
    gather(&all, mote_quarks_member(root, "object"), &world);
    if (!all.parts)
        mote_import_fail(1, "this JSON is not a three.quarks effect: it has no ParticleEmitter under \"object\"");
    if (import->scale <= 0)
        import->scale = 1;
    for (const mote_quarks_part *part = all.parts; part; part = part->next)
        place_children(&all, part);
    double seconds = 0, prewarm = 0;
    for (mote_quarks_part *part = all.parts; part; part = part->next) {
        bool loops = !cJSON_IsFalse(mote_quarks_member(part->settings, "looping"));
        if (!part->is_child) {
            add_schedule(part, loops);
            seconds = fmax(seconds, loops ? INFINITY : part->duration + 1 / MOTE_FRAME_RATE);
            if (loops && cJSON_IsTrue(mote_quarks_member(part->settings, "prewarm")))
                prewarm = fmax(prewarm, part->duration);
        }
        add_particles(part);
    }
    for (const mote_quarks_part *part = all.parts; part; part = part->next)
        for (const cJSON *each = mote_first_of(part->settings, "behaviors"); each; each = each->next)
            if (mote_has_type(each, "EmitSubParticleSystem"))
                add_sub_emitter(&all, part, each);
    if (seconds == 0)
        mote_quarks_note(all.parts, "onlyUsedByOther", "no emitter runs by itself, so nothing is emitted");
    if (seconds < MOTE_FOREVER)
        mote_set_number(all.effect, "duration", ceil(seconds * 100) / 100);
    if (prewarm > 0)
        mote_set_number(all.effect, "prewarm", fmin(prewarm, 600));
}
