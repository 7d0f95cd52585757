#include "protocol/snapshot/snapshot.h"

#include "protocol/snapshot/capture.h"
#include "protocol/wire/frames.h"

/* A correction costs about as much as six residuals. When corrections have been the dearer for COSTLY_IN_A_ROW
 * snapshots, a system is sent as residuals for the next RESIDUAL_SNAPSHOTS. */
#define CORRECTION_COST 6
#define COSTLY_IN_A_ROW 3
#define RESIDUAL_SNAPSHOTS 200

struct mote_snapshot_encoder {
    mote_capture capture;
    mote_actual actual;
};

mote_snapshot_encoder *mote_snapshot_encoder_create(void) {
    return mote_allocate_zeroed(sizeof(mote_snapshot_encoder));
}

void mote_snapshot_encoder_set_tier(mote_snapshot_encoder *encoder, uint32_t tier) {
    encoder->capture.tier = tier;
}

void mote_snapshot_encoder_destroy(mote_snapshot_encoder *encoder) {
    if (!encoder)
        return;
    mote_capture_free(&encoder->capture);
    mote_actual_free(&encoder->actual);
    mote_release(encoder);
}

void mote_snapshot_observe(mote_snapshot_encoder *encoder, mote_world *world) {
    mote_capture_observe(&encoder->capture, world);
}

void mote_snapshot_capture(mote_snapshot_encoder *encoder, mote_world *world) {
    mote_capture_take(&encoder->capture, world);
}

uint32_t mote_snapshot_particles_at_tier(const mote_snapshot_encoder *encoder, uint32_t tier) {
    return encoder->capture.particles[tier];
}

size_t mote_snapshot_encoder_bytes(const mote_snapshot_encoder *encoder) {
    const mote_capture *capture = &encoder->capture;
    size_t bytes = sizeof *encoder + 4 * sizeof(mote_word) * encoder->actual.capacity + capture->meshes.capacity +
                   capture->news.capacity +
                   (capture->systems.capacity + capture->previous.capacity) * sizeof(mote_followed_system);
    for (uint32_t i = 0; i < capture->systems.count; i++) {
        const mote_followed_system *system = &capture->systems.items[i];
        const mote_predictor *state = &system->predictor;
        /* The observer that is being filled has arrays like these. */
        bytes += mote_subset_bytes(&system->particles) + 2 * mote_observer_bytes(&system->observed) + state->capacity;
        for (uint32_t column = 0; column < MOTE_COLUMNS; column++)
            bytes += state->column[column] || state->spare[column] ? state->capacity * sizeof(mote_word) : 0;
    }
    return bytes;
}

static uint32_t begin_system(mote_buffer *out, const mote_followed_system *system, bool is_new) {
    uint32_t start = mote_section_begin(out, is_new ? MOTE_SECTION_NEW_SYSTEM : MOTE_SECTION_SYSTEM);
    mote_put_varint(out, system->view.serial);
    if (is_new) {
        mote_put_text(out, system->effect);
        mote_put_text(out, system->name);
    }
    return start;
}

static void put_byte_section(mote_buffer *out, mote_section type, uint8_t value) {
    uint32_t start = mote_section_begin(out, type);
    mote_put_u8(out, value);
    mote_close_block(out, start);
}

static void put_hints(mote_buffer *out, mote_drawing_hints known, mote_drawing_hints hints) {
    if (!mote_same_rotation(known.rotation, hints.rotation)) {
        uint32_t start = mote_section_begin(out, MOTE_SECTION_ROTATION);
        for (int i = 0; i < 9; i++)
            mote_put_f32(out, (&hints.rotation.axis[i / 3].x)[i % 3]);
        mote_close_block(out, start);
    }
    if (known.collides != hints.collides)
        put_byte_section(out, MOTE_SECTION_COLLIDES, hints.collides);
    if (known.halvings != hints.halvings)
        put_byte_section(out, MOTE_SECTION_HALVINGS, hints.halvings);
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

static void put_motion(mote_buffer *out, mote_followed_system *system, mote_actual *actual) {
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

static void put_attributes(mote_buffer *out, mote_followed_system *system, const mote_actual *actual, bool is_revised) {
    const mote_sent_formulas *formulas = &system->formulas;
    for (uint32_t number = 0; number < formulas->attribute_count; number++) {
        mote_followed_attribute attribute = {
            number, formulas->slots[number], system->particles.column[MOTE_SUBSET_ATTRIBUTE + number],
            system->observed.attributes,
            is_revised || formulas->sets_attributes || formulas->is_new[MOTE_FORMULAS_BODY]};
        mote_put_attributes(out, &system->predictor, actual, &attribute);
    }
}

static void put_particles(mote_buffer *out, mote_followed_system *system, mote_actual *actual, const mote_view *view,
                          const mote_capture *capture) {
    mote_observer *observer = &system->observed;
    uint32_t span = capture->span;
    mote_predictor *state = &system->predictor;
    mote_motion_model model = model_of(view, span, view->wanders || system->residual_snapshots);
    if (!mote_same_bytes(&model, &state->model, sizeof model)) {
        mote_put_model(out, &model);
        out->failed |= !mote_predictor_set_model(state, &model);
    }
    mote_predictor_advance(state, span);
    mote_prepare_transients(observer, state, system->particles.halvings);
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
    mote_put_levels(out, state, actual);
    put_attributes(out, system, actual, capture->is_revised);
    mote_put_bonds(out, state, actual);
    mote_put_transient_deaths(out, state, actual);
    if (!out->failed)
        mote_put_endings(out, state, observer, actual->tolerance);
}

static void put_system(mote_buffer *out, mote_followed_system *system, mote_actual *actual,
                       const mote_capture *capture) {
    uint32_t start = begin_system(out, system, system->is_new);
    if (system->has_new_look)
        mote_put_section(out, MOTE_SECTION_LOOK, &system->look);
    mote_put_formula_sections(out, &system->formulas, system->is_new);
    if (system->formulas.is_new[MOTE_FORMULAS_BODY])
        mote_predictor_drop_attributes(&system->predictor);
    put_hints(out, system->sent_hints, system->hints);
    system->sent_hints = system->hints;
    mote_view view = mote_subset_view(&system->particles, system->view);
    put_particles(out, system, actual, &view, capture);
    mote_close_block(out, start);
}

static uint32_t begin_frame(mote_buffer *out, mote_frame_type type, uint64_t tick, uint32_t span) {
    uint32_t begun = mote_frame_begin(out, type);
    mote_put_varint(out, tick);
    mote_put_varint(out, MOTE_SNAPSHOT_VERSION);
    mote_put_varint(out, span);
    return begun;
}

void mote_snapshot_encode_capture(mote_snapshot_encoder *encoder, mote_buffer *out) {
    const mote_capture *capture = &encoder->capture;
    MOTE_ASSERT(capture->started);
    encoder->actual.tolerance = capture->tolerance;
    uint32_t begun = begin_frame(out, MOTE_FRAME_SNAPSHOT, capture->tick, capture->span);
    out->failed |= capture->failed;
    mote_put_bytes(out, capture->news.data, capture->news.size);
    for (uint32_t i = 0; i < capture->systems.count && !out->failed; i++)
        put_system(out, &capture->systems.items[i], &encoder->actual, capture);
    mote_frame_end(out, begun);
}

void mote_snapshot_encode(mote_snapshot_encoder *encoder, mote_world *world, mote_buffer *out) {
    mote_snapshot_capture(encoder, world);
    mote_snapshot_encode_capture(encoder, out);
}

void mote_snapshot_put_key(const mote_snapshot_encoder *encoder, mote_buffer *out) {
    const mote_capture *capture = &encoder->capture;
    uint32_t begun = begin_frame(out, MOTE_FRAME_KEY, capture->tick, 0);
    mote_put_section(out, MOTE_SECTION_STAGE, &capture->stage);
    mote_put_section(out, MOTE_SECTION_MESHES, &capture->meshes);
    for (uint32_t i = 0; i < capture->systems.count; i++) {
        const mote_followed_system *system = &capture->systems.items[i];
        uint32_t start = begin_system(out, system, true);
        mote_put_section(out, MOTE_SECTION_LOOK, &system->look);
        mote_put_formula_sections(out, &system->formulas, true);
        put_hints(out, MOTE_NO_HINTS, system->hints);
        mote_put_model(out, &system->predictor.model);
        mote_put_state(out, &system->predictor);
        mote_close_block(out, start);
    }
    mote_frame_end(out, begun);
}
