#include "protocol/snapshot/snapshot.h"

#include "engine/looks/look.h"
#include "engine/schema/binary.h"
#include "picture/rotation.h"
#include "protocol/snapshot/sections.h"
#include "protocol/snapshot/subset.h"
#include "protocol/snapshot/uploads.h"
#include "protocol/wire/frames.h"

/* A correction costs about as much as six residuals. When corrections have been the dearer for COSTLY_IN_A_ROW
 * snapshots, a system is sent as residuals for the next RESIDUAL_SNAPSHOTS. */
#define CORRECTION_COST 6
#define COSTLY_IN_A_ROW 3
#define RESIDUAL_SNAPSHOTS 200

/* What drawing a system takes besides its look and its particles. */
typedef struct {
    mote_rotation rotation;
    bool collides; /* and leaves trails */
} drawing_hints;

#define NO_HINTS ((drawing_hints){MOTE_NO_ROTATION, false})

typedef struct {
    uint32_t serial, jumps;
    bool local;
    char effect[MOTE_NAME_SIZE], name[MOTE_NAME_SIZE];
    mote_buffer look; /* as last sent */
    float look_scale;
    drawing_hints hints;
    mote_predictor predictor;
    uint32_t costly_snapshots, residual_snapshots, halvings;
} followed_system;

typedef struct {
    followed_system *items;
    uint32_t count, capacity;
} system_list;

struct mote_snapshot_encoder {
    bool started;
    uint64_t tick;
    uint32_t revision, tier;
    mote_buffer stage, meshes; /* as last sent */
    mote_buffer mesh_names;
    system_list systems, previous;
    mote_buffer scratch;
    mote_actual actual;
    mote_subset subset;
    mote_observers observers;
    uint32_t span;               /* of the last snapshot */
    mote_buffer observed_meshes; /* sections for the next snapshot; `failed` when observing ran out of memory */
};

mote_snapshot_encoder *mote_snapshot_encoder_create(void) {
    return mote_allocate_zeroed(sizeof(mote_snapshot_encoder));
}

void mote_snapshot_encoder_set_tier(mote_snapshot_encoder *encoder, uint32_t tier) {
    encoder->tier = tier;
}

static void empty_list(system_list *list) {
    for (uint32_t i = 0; i < list->count; i++) {
        mote_buffer_free(&list->items[i].look);
        mote_predictor_free(&list->items[i].predictor);
    }
    list->count = 0;
}

void mote_snapshot_encoder_destroy(mote_snapshot_encoder *encoder) {
    if (!encoder)
        return;
    empty_list(&encoder->systems);
    mote_release(encoder->systems.items);
    mote_release(encoder->previous.items);
    mote_buffer_free(&encoder->stage);
    mote_buffer_free(&encoder->meshes);
    mote_buffer_free(&encoder->mesh_names);
    mote_buffer_free(&encoder->scratch);
    mote_actual_free(&encoder->actual);
    mote_observers_free(&encoder->observers);
    mote_buffer_free(&encoder->observed_meshes);
    mote_release(encoder);
}

static void put_section(mote_buffer *out, mote_section type, const mote_buffer *body) {
    if (!body->size)
        return;
    mote_put_u8(out, (uint8_t)type);
    mote_put_block(out, body->data, body->size);
}

/* Sends `fresh` unless it is what `sent` holds, and leaves it empty. */
static void put_if_changed(mote_buffer *out, mote_section type, mote_buffer *sent, mote_buffer *fresh) {
    if (fresh->size != sent->size || !mote_same_bytes(fresh->data, sent->data, sent->size)) {
        mote_buffer_clear(sent);
        mote_put_bytes(sent, fresh->data, fresh->size);
        put_section(out, type, sent);
    }
    out->failed |= fresh->failed || sent->failed;
    mote_buffer_clear(fresh);
}

static void put_stage(mote_snapshot_encoder *encoder, const mote_scene *scene, mote_buffer *out) {
    mote_scene stage = *scene;
    stage.effects = stage.operators = stage.cues = (mote_map){0};
    mote_encode_record(&encoder->scratch, &mote_scene_type, &stage, MOTE_DESCRIBED);
    put_if_changed(out, MOTE_SECTION_STAGE, &encoder->stage, &encoder->scratch);
}

/* Meshes travel apart, so that an ease of the stage or a look does not send them again and again. They are sent when
 * one is new, so a one-shot that comes and goes sends its own once. */
static void put_meshes(mote_snapshot_encoder *encoder, mote_world *world, mote_buffer *out) {
    mote_map uploads = {0};
    out->failed |= !mote_list_uploads(world, &uploads);
    const mote_map sent = {(mote_entry *)encoder->mesh_names.data, encoder->mesh_names.size / sizeof(mote_entry), 0};
    uint32_t known = 0;
    while (known < uploads.count && mote_map_find(&sent, uploads.entries[known].name))
        known++;
    if (known < uploads.count) {
        mote_buffer_clear(&encoder->mesh_names);
        mote_put_bytes(&encoder->mesh_names, uploads.entries, uploads.count * sizeof *uploads.entries);
        mote_encode_field(&encoder->scratch, &mote_uploads_field, &uploads, MOTE_OMIT_DEFAULTS);
        put_if_changed(out, MOTE_SECTION_MESHES, &encoder->meshes, &encoder->scratch);
    }
    mote_release(uploads.entries);
}

static uint32_t begin_system(mote_buffer *out, const followed_system *system, bool is_new) {
    uint32_t start = mote_section_begin(out, is_new ? MOTE_SECTION_NEW_SYSTEM : MOTE_SECTION_SYSTEM);
    mote_put_varint(out, system->serial);
    if (is_new) {
        mote_put_text(out, system->effect);
        mote_put_text(out, system->name);
    }
    return start;
}

static void put_hints(mote_buffer *out, drawing_hints known, drawing_hints hints) {
    if (!mote_same_rotation(known.rotation, hints.rotation)) {
        uint32_t start = mote_section_begin(out, MOTE_SECTION_ROTATION);
        for (int i = 0; i < 9; i++)
            mote_put_f32(out, (&hints.rotation.axis[i / 3].x)[i % 3]);
        mote_close_block(out, start);
    }
    if (known.collides != hints.collides) {
        uint32_t start = mote_section_begin(out, MOTE_SECTION_COLLIDES);
        mote_put_u8(out, hints.collides);
        mote_close_block(out, start);
    }
}

static mote_motion_model model_of(const mote_view *view, uint32_t span, bool wanders) {
    double seconds = (double)span / MOTE_TICK_RATE, drag = view->drag, x = drag * seconds, keep = mote_decay(x);
    /* The closed forms cancel badly where drag is slight, so their series stand in. */
    double reach = x > 1e-3 ? (1 - keep) / drag : seconds * (1 - x / 2 + x * x / 6);
    double fall = x > 1e-3 ? (seconds - reach) / drag : seconds * seconds * (0.5 - x / 6 + x * x / 24);
    return (mote_motion_model){
        .wanders = wanders,
        .acceleration = {view->acceleration.x, view->acceleration.y, view->acceleration.z},
        .drag = view->drag,
        .keep = (float)keep,
        .reach = (float)reach,
        .fall = (float)fall,
        .gain = span ? (float)(keep / reach) : 0,
        .size_scale = view->local ? view->frame.scale : 1,
        .tint = view->tint,
    };
}

static void put_motion(mote_buffer *out, followed_system *system, mote_actual *actual) {
    mote_predictor *state = &system->predictor;
    if (state->model.wanders != 0) {
        mote_put_residuals(out, state, actual);
        system->residual_snapshots -= system->residual_snapshots > 0;
        return;
    }
    bool costly = mote_put_corrections(out, state, actual) * CORRECTION_COST > state->count;
    system->costly_snapshots = costly ? system->costly_snapshots + 1 : 0;
    if (system->costly_snapshots == COSTLY_IN_A_ROW) {
        system->costly_snapshots = 0;
        system->residual_snapshots = RESIDUAL_SNAPSHOTS;
    }
}

static void put_particles(mote_buffer *out, followed_system *system, mote_actual *actual, const mote_view *view,
                          mote_observer *observer, uint32_t span) {
    mote_predictor *state = &system->predictor;
    mote_motion_model model = model_of(view, span, view->wanders || system->residual_snapshots);
    if (!mote_same_bytes(&model, &state->model, sizeof model)) {
        mote_put_model(out, &model);
        out->failed |= !mote_predictor_set_model(state, &model);
    }
    mote_predictor_advance(state, span);
    mote_prepare_transients(observer, state, system->halvings);
    actual->transients = observer->recent;
    actual->transient_count = observer->recent_count;
    out->failed |= !mote_actual_match(actual, state, view);
    if (out->failed)
        return;
    mote_put_deaths(out, state, actual);
    put_motion(out, system, actual);
    mote_actual_add_transients(actual, state);
    mote_put_births(out, state, actual);
    if (out->failed)
        return;
    MOTE_ASSERT(state->count == actual->count);
    mote_put_exact(out, state, actual);
    mote_put_attributes(out, state, actual);
    mote_put_bonds(out, state, actual);
    mote_put_transient_deaths(out, state, actual);
    if (!out->failed)
        mote_put_endings(out, state, observer, actual->tolerance);
}

/* Moves the system that `view` shows out of `list`. Those that stay keep their order, so the search starts at `*next`.
 * A change of space rescales the sizes of the living, and a viewer would draw a jump as a flight, so after either the
 * system starts afresh. */
static bool take_system(system_list *list, uint32_t *next, const mote_view *view, followed_system *system) {
    for (uint32_t i = *next; i < list->count; i++)
        if (list->items[i].serial == view->serial && list->items[i].local == view->local &&
            list->items[i].jumps == view->jumps) {
            *system = list->items[i];
            list->items[i] = (followed_system){0};
            *next = i + 1;
            return true;
        }
    return false;
}

static bool start_system(followed_system *system, const mote_view *view) {
    *system = (followed_system){.serial = view->serial, .local = view->local, .jumps = view->jumps};
    mote_copy(system->effect, view->effect, mote_text_length(view->effect));
    mote_copy(system->name, view->system, mote_text_length(view->system));
    return mote_predictor_init(&system->predictor, false);
}

static void encode_look(mote_buffer *out, const mote_view *view) {
    mote_describe_look(out, view->look, view->frame.scale);
}

/* Moves `old` to the encoder's list, or with NULL starts a system there. A new look is waiting in the scratch buffer.
 */
static void put_system(mote_snapshot_encoder *encoder, followed_system *old, mote_view view, drawing_hints hints,
                       mote_buffer *out) {
    followed_system *system = &encoder->systems.items[encoder->systems.count++];
    if (old) {
        *system = *old;
        *old = (followed_system){0};
    } else if (!start_system(system, &view)) {
        out->failed = true;
        return;
    }
    system->look_scale = view.frame.scale;
    uint32_t start = begin_system(out, system, !old);
    if (encoder->scratch.size || encoder->scratch.failed)
        put_if_changed(out, MOTE_SECTION_LOOK, &system->look, &encoder->scratch);
    put_hints(out, old ? system->hints : NO_HINTS, hints);
    system->hints = hints;
    mote_observer unobserved = {0}, *observer = mote_observer_find(&encoder->observers, view.serial);
    observer = observer ? observer : &unobserved;
    /* The ticks after a system left had nothing to show. */
    observer->next_tick = observer->has_left ? encoder->span : observer->next_tick;
    observer->observation_count = old ? observer->observation_count : 0;
    mote_observer_finish(observer, &view, encoder->span);
    uint32_t most = view.interacts ? 0 : mote_tier_numbered(encoder->tier).halvings;
    uint32_t particles = view.live + (observer->recent_count << observer->halvings);
    system->halvings = most ? mote_subset_halvings(particles, system->halvings, most) : 0;
    view = mote_subset_view(&encoder->subset, &view, system->halvings);
    put_particles(out, system, &encoder->actual, &view, observer, encoder->span);
    mote_close_block(out, start);
}

/* A system that has left the world since the last snapshot is listed once more, so that its last ticks are seen. */
static void put_if_departed(mote_snapshot_encoder *encoder, mote_observer *observer, followed_system *old,
                            mote_buffer *out) {
    if (!observer || !observer->has_left || !observer->had_particles || out->failed)
        return;
    observer->had_particles = false;
    mote_view view = observer->empty;
    view.effect = observer->effect;
    view.system = observer->name;
    old = old && old->local == view.local ? old : NULL;
    if (!old)
        mote_put_bytes(&encoder->scratch, observer->look.data, observer->look.size);
    drawing_hints hints = {view.local ? mote_rotation_of(&view.frame) : MOTE_NO_ROTATION, false};
    put_system(encoder, old, view, old ? old->hints : hints, out);
}

static void put_departed(mote_snapshot_encoder *encoder, system_list *old, uint32_t first, uint32_t end,
                         mote_buffer *out) {
    for (uint32_t i = first; i < end; i++)
        put_if_departed(encoder, mote_observer_find(&encoder->observers, old->items[i].serial), &old->items[i], out);
}

static void mark_departed(mote_observers *observers, mote_world *world) {
    for (uint32_t i = 0; i < observers->count; i++)
        observers->items[i].has_left = true;
    for (uint32_t i = 0; observers->count && i < mote_world_system_count(world); i++) {
        mote_observer *observer = mote_observer_find(observers, mote_world_view(world, i).serial);
        if (observer)
            observer->has_left = false;
    }
}

static void put_systems(mote_snapshot_encoder *encoder, mote_world *world, bool revised, mote_buffer *out) {
    system_list old = encoder->systems, *list = &encoder->systems;
    *list = encoder->previous;
    uint32_t count = mote_world_system_count(world), next = 0;
    out->failed |= !mote_reserve(&list->items, &list->capacity, count + encoder->observers.count, sizeof *list->items);
    if (revised)
        mark_departed(&encoder->observers, world);
    for (uint32_t i = 0; i < count && !out->failed; i++) {
        mote_view view = mote_world_view(world, i);
        followed_system taken;
        uint32_t first = next;
        bool is_new = !take_system(&old, &next, &view, &taken);
        put_departed(encoder, &old, first, next, out);
        if (is_new || revised || taken.look_scale != view.frame.scale)
            encode_look(&encoder->scratch, &view);
        drawing_hints hints = {mote_rotation_follow(&view, is_new ? NULL : &taken.hints.rotation, encoder->span),
                               mote_look_trail(view.look) && mote_world_interruptions(world, i).collides};
        put_system(encoder, is_new ? NULL : &taken, view, hints, out);
    }
    put_departed(encoder, &old, next, old.count, out);
    for (uint32_t i = 0; i < encoder->observers.count; i++)
        put_if_departed(encoder, &encoder->observers.items[i], NULL, out);
    mote_observers_restart(&encoder->observers);
    empty_list(&old);
    encoder->previous = old;
}

/* A system may be gone by the next snapshot, so its look and meshes are taken now. */
static mote_observer *start_observer(mote_snapshot_encoder *encoder, const mote_view *view) {
    mote_observer *observer = mote_observer_add(&encoder->observers, view);
    if (observer)
        encode_look(&observer->look, view);
    return observer && !observer->look.failed ? observer : NULL;
}

static const followed_system *find_system(const system_list *list, uint32_t *next, uint32_t serial) {
    for (uint32_t i = *next; i < list->count; i++)
        if (list->items[i].serial == serial) {
            *next = i + 1;
            return &list->items[i];
        }
    return NULL;
}

void mote_snapshot_observe(mote_snapshot_encoder *encoder, mote_world *world) {
    uint64_t tick = mote_world_tick(world) - encoder->tick;
    uint32_t tier_span = mote_tier_numbered(encoder->tier).ticks, known = encoder->observers.count;
    bool *failed = &encoder->observed_meshes.failed;
    if (!encoder->started || tick >= MOTE_MAX_SPAN)
        return;
    for (uint32_t i = 0, next = 0; i < mote_world_system_count(world) && !*failed; i++) {
        mote_view view = mote_world_view(world, i);
        mote_observer *observer = mote_observer_find(&encoder->observers, view.serial);
        if (!observer && !(observer = start_observer(encoder, &view))) {
            *failed = true;
            return;
        }
        const followed_system *system = find_system(&encoder->systems, &next, view.serial);
        if (!observer->next_tick) {
            observer->interruptions = mote_world_interruptions(world, i);
            observer->halvings = system ? system->halvings : 0;
            observer->longest_life = 2.0f * (float)(encoder->span > tier_span ? encoder->span : tier_span);
        }
        *failed = !mote_observer_tick(observer, &view, system ? &system->predictor : NULL, (uint32_t)tick);
    }
    if (encoder->observers.count > known)
        put_meshes(encoder, world, &encoder->observed_meshes);
}

static uint32_t begin_frame(mote_buffer *out, mote_frame_type type, uint64_t tick, uint32_t span) {
    uint32_t begun = mote_frame_begin(out, type);
    mote_put_varint(out, tick);
    mote_put_varint(out, MOTE_SNAPSHOT_VERSION);
    mote_put_varint(out, span);
    return begun;
}

void mote_snapshot_encode(mote_snapshot_encoder *encoder, mote_world *world, mote_buffer *out) {
    const mote_scene *scene = mote_world_scene(world);
    uint64_t tick = mote_world_tick(world), span = encoder->started ? tick - encoder->tick : 0;
    bool revised = !encoder->started || encoder->revision != mote_world_revision(world);
    if (span > MOTE_MAX_SPAN) {
        empty_list(&encoder->systems);
        mote_observers_restart(&encoder->observers);
        span = 0;
    }
    encoder->started = true;
    encoder->tick = tick;
    encoder->span = (uint32_t)span;
    encoder->revision = mote_world_revision(world);
    /* The margin covers the rounding of the subtraction that checks the bound. */
    encoder->actual.tolerance = scene->precision * mote_tier_numbered(encoder->tier).coarseness * 0.9999f;

    uint32_t begun = begin_frame(out, MOTE_FRAME_SNAPSHOT, tick, (uint32_t)span);
    out->failed |= encoder->observed_meshes.failed;
    mote_put_bytes(out, encoder->observed_meshes.data, encoder->observed_meshes.size);
    mote_buffer_clear(&encoder->observed_meshes);
    if (revised) {
        put_stage(encoder, scene, out);
        put_meshes(encoder, world, out);
    }
    put_systems(encoder, world, revised, out);
    mote_frame_end(out, begun);
}

void mote_snapshot_put_key(const mote_snapshot_encoder *encoder, mote_buffer *out) {
    uint32_t begun = begin_frame(out, MOTE_FRAME_KEY, encoder->tick, 0);
    put_section(out, MOTE_SECTION_STAGE, &encoder->stage);
    put_section(out, MOTE_SECTION_MESHES, &encoder->meshes);
    for (uint32_t i = 0; i < encoder->systems.count; i++) {
        const followed_system *system = &encoder->systems.items[i];
        uint32_t start = begin_system(out, system, true);
        put_section(out, MOTE_SECTION_LOOK, &system->look);
        put_hints(out, NO_HINTS, system->hints);
        mote_put_model(out, &system->predictor.model);
        mote_put_state(out, &system->predictor);
        mote_close_block(out, start);
    }
    mote_frame_end(out, begun);
}
