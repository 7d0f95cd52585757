#include "protocol/snapshot/snapshot.h"

#include "engine/schema/binary.h"
#include "picture/rotation.h"
#include "protocol/snapshot/known_formulas.h"
#include "protocol/snapshot/sections.h"
#include "protocol/snapshot/uploads.h"
#include "protocol/wire/frames.h"

#define MAX_SYSTEMS (1u << 18)
#define MAX_HALVINGS 16

typedef struct {
    uint32_t serial;
    uint32_t start; /* the decoder's revision when it began, which it does again after a jump */
    char effect[MOTE_NAME_SIZE], name[MOTE_NAME_SIZE];
    mote_variant look;
    mote_known_formulas *formulas;
    mote_rotation rotation, last_rotation; /* at this snapshot and the one before */
    bool collides;
    uint8_t halvings;
    mote_predictor predictor;
    mote_interpolation moment; /* of its last view */
} known_system;

typedef struct {
    known_system *items;
    uint32_t count, capacity;
} system_list;

struct mote_snapshot_decoder {
    mote_interpolated_chunk chunk;
    uint64_t tick;
    uint32_t span, revision, particles;
    mote_scene *stage;
    mote_map uploads;
    system_list systems, previous;
};

static const mote_field *look_field(void) {
    return mote_type_field(&mote_system_type, "look");
}

mote_snapshot_decoder *mote_snapshot_decoder_create(void) {
    mote_snapshot_decoder *decoder = mote_allocate_zeroed(sizeof *decoder);
    if (decoder && !(decoder->stage = mote_record_create(&mote_scene_type))) {
        mote_release(decoder);
        return NULL;
    }
    return decoder;
}

static void empty_list(system_list *list) {
    for (uint32_t i = 0; i < list->count; i++) {
        if (list->items[i].look.value)
            mote_field_free(look_field(), &list->items[i].look);
        mote_known_formulas_destroy(list->items[i].formulas);
        mote_predictor_free(&list->items[i].predictor);
    }
    list->count = 0;
}

void mote_snapshot_decoder_destroy(mote_snapshot_decoder *decoder) {
    if (!decoder)
        return;
    empty_list(&decoder->systems);
    empty_list(&decoder->previous);
    mote_release(decoder->systems.items);
    mote_release(decoder->previous.items);
    mote_record_destroy(&mote_scene_type, decoder->stage);
    mote_field_free(&mote_uploads_field, &decoder->uploads);
    mote_release(decoder);
}

static bool get_stage(mote_snapshot_decoder *decoder, mote_reader *in) {
    mote_scene *stage = mote_record_create(&mote_scene_type);
    if (!stage)
        return false;
    mote_record_destroy(&mote_scene_type, decoder->stage);
    decoder->stage = stage;
    decoder->revision++;
    return mote_decode_record(in, &mote_scene_type, stage);
}

static bool get_look(mote_snapshot_decoder *decoder, known_system *system, mote_reader *in) {
    mote_field_free(look_field(), &system->look);
    decoder->revision++;
    return mote_decode_item(in, look_field(), &system->look);
}

static bool get_rotation(known_system *system, mote_reader *in) {
    for (int i = 0; i < 9; i++) {
        float part = mote_get_f32(in);
        if (!(__builtin_fabsf(part) <= 2))
            return false;
        (&system->rotation.axis[i / 3].x)[i % 3] = part;
    }
    return true;
}

static bool get_formulas(mote_snapshot_decoder *decoder, known_system *system, uint8_t type, mote_reader *in) {
    /* A paused scene's picture is made again only for a new revision. */
    decoder->revision += type == MOTE_SECTION_FORMULAS || !decoder->span;
    if (type == MOTE_SECTION_FORMULAS) {
        mote_predictor_drop_attributes(&system->predictor);
        system->predictor.has_new_attributes = true;
    }
    return mote_get_formula_section(&system->formulas, type, in);
}

static mote_section_reader *reader_for(uint8_t type) {
    static mote_section_reader *const readers[] = {
        [MOTE_SECTION_MODEL] = mote_get_model,
        [MOTE_SECTION_DEATHS] = mote_get_deaths,
        [MOTE_SECTION_CORRECTIONS] = mote_get_corrections,
        [MOTE_SECTION_RESIDUALS] = mote_get_residuals,
        [MOTE_SECTION_DEFAULT] = mote_get_default,
        [MOTE_SECTION_BIRTHS] = mote_get_births,
        [MOTE_SECTION_EXACT] = mote_get_exact,
        [MOTE_SECTION_LEVELS] = mote_get_levels,
        [MOTE_SECTION_STATE] = mote_get_state,
        [MOTE_SECTION_NEW_BONDS] = mote_get_new_bonds,
        [MOTE_SECTION_BROKEN_BONDS] = mote_get_broken_bonds,
        [MOTE_SECTION_ENDINGS] = mote_get_endings,
        [MOTE_SECTION_ATTRIBUTES] = mote_get_attributes,
    };
    return type < MOTE_COUNT_OF(readers) ? readers[type] : NULL;
}

static bool get_system_sections(mote_snapshot_decoder *decoder, known_system *system, mote_reader *in, uint32_t span) {
    mote_predictor *state = &system->predictor;
    bool advanced = false, is_new = !system->look.value;
    uint32_t revision = decoder->revision;
    system->last_rotation = system->rotation;
    state->has_new_attributes = false;
    mote_advance_formulas(system->formulas, span);
    mote_reader body;
    for (uint8_t type; mote_frame_next(in, &type, &body);) {
        if (type >= MOTE_FIRST_PARTICLE_SECTION && !advanced) {
            mote_predictor_advance(state, span);
            advanced = true;
        }
        mote_section_reader *get = reader_for(type);
        if (type == MOTE_SECTION_COLLIDES)
            system->collides = mote_get_u8(&body);
        if (type == MOTE_SECTION_HALVINGS && (system->halvings = mote_get_u8(&body)) > MAX_HALVINGS)
            return false;
        bool valid = type == MOTE_SECTION_LOOK       ? get_look(decoder, system, &body)
                     : type == MOTE_SECTION_ROTATION ? get_rotation(system, &body)
                     : type >= MOTE_SECTION_FORMULAS && type <= MOTE_SECTION_TIME
                         ? get_formulas(decoder, system, type, &body)
                         : !get || get(&body, state);
        if (!valid || body.failed || decoder->particles + state->count > MOTE_MAX_SLOTS)
            return false;
    }
    if (!advanced)
        mote_predictor_advance(state, span);
    decoder->particles += state->count - state->gone;
    if (is_new)
        system->last_rotation = system->rotation;
    /* A look of a type from a later version is drawn as the default one. */
    return !in->failed && (system->look.value || mote_field_init(look_field(), &system->look)) &&
           (revision == decoder->revision || mote_give_formulas(system->formulas, &system->look));
}

/* Systems that stay keep their order, so each is looked for from `*next` on. */
static bool get_system(mote_snapshot_decoder *decoder, mote_reader *in, bool is_new, uint32_t *next, uint32_t span) {
    system_list *list = &decoder->systems, *old = &decoder->previous;
    if (list->count == MAX_SYSTEMS ||
        !mote_reserve(&list->items, &list->capacity, list->count + 1, sizeof *list->items))
        return false;
    known_system *system = &list->items[list->count++];
    *system = (known_system){.serial = (uint32_t)mote_get_varint(in), .rotation = MOTE_NO_ROTATION};
    if (is_new) {
        system->start = ++decoder->revision;
        if (!mote_get_text(in, system->effect, sizeof system->effect) ||
            !mote_get_text(in, system->name, sizeof system->name) || !mote_predictor_init(&system->predictor, true))
            return false;
    } else {
        while (*next < old->count && old->items[*next].serial != system->serial)
            ++*next;
        if (*next == old->count)
            return false;
        *system = old->items[*next];
        old->items[(*next)++] = (known_system){0};
    }
    return get_system_sections(decoder, system, in, span);
}

bool mote_snapshot_read(mote_snapshot_decoder *decoder, mote_reader payload) {
    uint64_t tick = mote_get_varint(&payload), version = mote_get_varint(&payload), span = mote_get_varint(&payload);
    if (payload.failed || version != MOTE_SNAPSHOT_VERSION || span > MOTE_MAX_SPAN || span > tick)
        return false;
    bool follows = tick - span == decoder->tick;
    system_list spare = decoder->previous;
    decoder->previous = decoder->systems;
    decoder->systems = spare;
    decoder->tick = tick;
    decoder->span = (uint32_t)span;
    decoder->particles = 0;

    uint32_t next = 0;
    mote_reader body;
    for (uint8_t type; mote_frame_next(&payload, &type, &body);) {
        bool valid = true;
        if (type == MOTE_SECTION_STAGE)
            valid = get_stage(decoder, &body);
        else if (type == MOTE_SECTION_MESHES)
            valid = mote_decode_field(&body, &mote_uploads_field, &decoder->uploads);
        else if (type == MOTE_SECTION_NEW_SYSTEM)
            valid = get_system(decoder, &body, true, &next, (uint32_t)span);
        else if (type == MOTE_SECTION_SYSTEM)
            valid = follows && get_system(decoder, &body, false, &next, (uint32_t)span);
        if (!valid)
            return false;
    }
    decoder->revision += decoder->systems.count != decoder->previous.count;
    empty_list(&decoder->previous);
    return !payload.failed;
}

bool mote_snapshot_read_key(mote_snapshot_decoder *decoder, mote_reader payload) {
    empty_list(&decoder->systems);
    decoder->revision++;
    return mote_snapshot_read(decoder, payload);
}

uint64_t mote_snapshot_tick(const mote_snapshot_decoder *decoder) {
    return decoder->tick;
}

uint32_t mote_snapshot_span(const mote_snapshot_decoder *decoder) {
    return decoder->span;
}

uint32_t mote_snapshot_particles(const mote_snapshot_decoder *decoder) {
    return decoder->particles;
}

const mote_scene *mote_snapshot_stage(const mote_snapshot_decoder *decoder) {
    return decoder->stage;
}

uint32_t mote_snapshot_revision(const mote_snapshot_decoder *decoder) {
    return decoder->revision;
}

uint32_t mote_snapshot_system_count(const mote_snapshot_decoder *decoder) {
    return decoder->systems.count;
}

mote_view mote_snapshot_view(mote_snapshot_decoder *decoder, uint32_t index, double tick) {
    MOTE_ASSERT(index < decoder->systems.count);
    known_system *system = &decoder->systems.items[index];
    const mote_predictor *state = &system->predictor;
    const float *acceleration = state->model.acceleration;
    double back = (double)decoder->tick - tick;
    system->moment.chunk = &decoder->chunk;
    system->moment.predictor = state;
    system->moment.ticks_back = back > 0 ? (float)(back < state->span ? back : state->span) : 0;
    const uint32_t *site = (uint32_t *)state->column[MOTE_SITE], *corner = (uint32_t *)state->column[MOTE_CORNER];
    float share = state->span ? 1 - system->moment.ticks_back / (float)state->span : 1;
    mote_rotation rotation = mote_rotation_between(system->last_rotation, system->rotation, share);
    return (mote_view){
        .effect = system->effect,
        .system = system->name,
        .serial = system->serial,
        .look = &system->look,
        .scope = mote_scope_at(system->formulas, &system->moment),
        .tint = state->model.tint,
        .frame = {.axis = {rotation.axis[0], rotation.axis[1], rotation.axis[2]}, .scale = 1},
        .jumps = system->start,
        .acceleration = {acceleration[0], acceleration[1], acceleration[2]},
        .drag = state->model.drag,
        .wanders = state->model.wanders != 0 || system->collides,
        .halvings = system->halvings,
        .live = state->count,
        .chunk_count = (state->count + MOTE_CHUNK_SIZE - 1) / MOTE_CHUNK_SIZE,
        .read_chunk = mote_interpolate_chunk,
        .source = &system->moment,
        .topology = {site, corner, site && corner ? state->count : 0},
    };
}

static mote_view view_of_snapshot(void *decoder, uint32_t index, double tick) {
    return mote_snapshot_view(decoder, index, tick);
}

mote_picture_input mote_snapshot_picture_input(mote_snapshot_decoder *decoder, double tick) {
    uint32_t count = decoder->systems.count;
    return (mote_picture_input){decoder->stage,   tick,    decoder->revision, count,
                                view_of_snapshot, decoder, &decoder->uploads, 0};
}
