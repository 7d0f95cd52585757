#include "protocol/wire/painter.h"

#include "engine/schema/binary.h"
#include "engine/schema/cbor.h"
#include "engine/world/interruptions.h"
#include "protocol/wire/ribbons.h"
#include "protocol/wire/thinning.h"

static mote_view view_of_world(void *world, uint32_t index, double tick) {
    (void)tick;
    mote_view view = mote_world_view(world, index);
    /* A trail cannot be worked back through a collision any more than through another force. */
    view.wanders |= mote_look_trail(view.look) && mote_world_interruptions(world, index).collides;
    return view;
}

mote_subject mote_world_as_subject(mote_world *world) {
    return (mote_subject){mote_world_scene(world),
                          (double)mote_world_tick(world),
                          mote_world_revision(world),
                          mote_world_system_count(world),
                          view_of_world,
                          world,
                          NULL};
}

void mote_painter_free(mote_painter *painter) {
    mote_release(painter->sprites);
    mote_release(painter->batches);
    mote_release(painter->turns.items);
    mote_release(painter->last_turns.items);
    mote_buffer_free(&painter->description);
    mote_buffer_free(&painter->next_description);
    mote_trails_free(&painter->trails);
    mote_tailor_free(&painter->tailor);
    mote_meshes_free(&painter->meshes);
    *painter = (mote_painter){0};
}

void mote_painter_forget(mote_painter *painter) {
    painter->has_painted = false;
    painter->turns.count = 0;
    mote_trails_free(&painter->trails);
}

static void describe_stage(mote_buffer *out, const mote_scene *stage) {
    static const char *const names[] = {"title", "props", "lights", "cameras", "background", "post"};
    mote_cbor_put(out, MOTE_CBOR_MAP, 2);
    mote_cbor_put_text(out, "stage");
    mote_cbor_put(out, MOTE_CBOR_MAP, MOTE_COUNT_OF(names));
    for (size_t i = 0; i < MOTE_COUNT_OF(names); i++) {
        const mote_field *field = mote_type_field(&mote_scene_type, names[i]);
        mote_cbor_put_text(out, names[i]);
        mote_encode_field(out, field, mote_field_in(field, stage), MOTE_DESCRIBED);
    }
    mote_cbor_put_text(out, "systems");
}

static void describe_system(mote_buffer *out, const mote_view *view, mote_turn turn) {
    bool is_turned = !mote_same_turn(turn, MOTE_NO_TURN);
    mote_cbor_put(out, MOTE_CBOR_MAP, 4 + is_turned);
    mote_cbor_put_text(out, "serial");
    mote_cbor_put(out, MOTE_CBOR_UNSIGNED, view->serial);
    mote_cbor_put_text(out, "effect");
    mote_cbor_put_text(out, view->effect);
    mote_cbor_put_text(out, "system");
    mote_cbor_put_text(out, view->system);
    mote_cbor_put_text(out, "look");
    mote_describe_look(out, view->look, view->frame.scale);
    if (!is_turned)
        return;
    mote_cbor_put_text(out, "turn");
    mote_cbor_put(out, MOTE_CBOR_ARRAY, 9);
    for (int i = 0; i < 9; i++)
        mote_cbor_put_float(out, (&turn.axis[i / 3].x)[i % 3]);
}

static bool describe(mote_painter *painter, const mote_subject *subject) {
    mote_buffer *next = &painter->next_description, last = painter->description;
    mote_buffer_clear(next);
    describe_stage(next, subject->stage);
    mote_meshes_begin(&painter->meshes);
    next->failed |= !mote_meshes_add_stage(&painter->meshes, subject->stage, subject->uploads);
    mote_cbor_put(next, MOTE_CBOR_ARRAY, subject->system_count);
    for (uint32_t i = 0; i < subject->system_count; i++) {
        mote_view view = subject->view(subject->source, i, subject->tick);
        describe_system(next, &view, painter->turns.items[i].turn);
        next->failed |= !mote_meshes_add_look(&painter->meshes, view.look, subject->uploads);
    }
    mote_meshes_end(&painter->meshes);
    if (next->failed)
        return false;
    if (next->size != last.size || !mote_same_bytes(next->data, last.data, last.size)) {
        painter->description = *next;
        *next = last;
        painter->picture.revision++;
    }
    return true;
}

static bool reserve_sprites(mote_painter *painter, uint32_t more) {
    return mote_reserve(&painter->sprites, &painter->sprite_capacity, (size_t)painter->picture.sprite_count + more + 1,
                        sizeof(mote_sprite));
}

/* A sprite begins x, y, z, size, so one vector operation bounds all four. */
typedef float corner __attribute__((vector_size(16)));
typedef int32_t corner_mask __attribute__((vector_size(16)));

__attribute__((unused)) static corner pick(corner_mask mask, corner yes, corner no) {
    return (corner)((mask & (corner_mask)yes) | (~mask & (corner_mask)no));
}

typedef struct {
    corner low, high;
} bounds;

static const bounds no_bounds = {{3e38f, 3e38f, 3e38f, 3e38f}, {-3e38f, -3e38f, -3e38f, 0}};

static bounds widen(bounds box, const mote_sprite *sprites, uint32_t count) {
#pragma GCC unroll 4
    for (uint32_t i = 0; i < count; i++) {
        corner place = *(const corner *)&sprites[i];
#ifdef __SSE__
        box = (bounds){__builtin_ia32_minps(place, box.low), __builtin_ia32_maxps(place, box.high)};
#elif defined(__wasm_simd128__)
        box = (bounds){__builtin_wasm_pmin_f32x4(box.low, place), __builtin_wasm_pmax_f32x4(box.high, place)};
#else
        box.low = pick(place < box.low, place, box.low);
        box.high = pick(place > box.high, place, box.high);
#endif
    }
    return box;
}

static void add_batch(mote_painter *painter, uint32_t serial, uint32_t count, bounds box, float aspect) {
    float reach = box.high[3] * 0.5f * __builtin_sqrtf(1 + aspect * aspect);
    mote_batch *batch = &painter->batches[painter->picture.batch_count++];
    *batch = (mote_batch){serial, painter->picture.sprite_count, count, .live = count};
    if (count) {
        batch->low = (mote_vec3){box.low[0] - reach, box.low[1] - reach, box.low[2] - reach};
        batch->high = (mote_vec3){box.high[0] + reach, box.high[1] + reach, box.high[2] + reach};
    }
    painter->picture.sprite_count += count;
}

static float widest_aspect(const mote_chunk *chunk) {
    const mote_word *aspects = chunk->channel[MOTE_ASPECT];
    float widest = aspects ? 0 : chunk->uniform[MOTE_ASPECT].number;
    for (uint32_t i = 0; aspects && i < chunk->count; i++)
        widest = mote_max(widest, aspects[i].number);
    return widest;
}

static bool paint_system(mote_painter *painter, const mote_kernels *kernels, const mote_view *view) {
    if (!reserve_sprites(painter, view->live))
        return false;
    mote_sprite *sprites = painter->sprites + painter->picture.sprite_count;
    bounds box = no_bounds;
    uint32_t count = 0;
    float aspect = 0;
    for (uint32_t i = 0; !mote_look_of_body(view->look) && i < view->chunk_count; i++) {
        mote_chunk chunk;
        view->read_chunk(view, i, &chunk);
        uint32_t drawn = mote_draw_chunk(kernels, view, &chunk, sprites + count);
        box = widen(box, sprites + count, drawn);
        aspect = mote_max(aspect, widest_aspect(&chunk));
        count += drawn;
    }
    add_batch(painter, view->serial, count, box, aspect);
    return true;
}

/* A body cannot be thinned, so its batch is empty until the others have been. */
static bool paint_body(mote_painter *painter, const mote_kernels *kernels, const mote_view *view, uint32_t batch) {
    const mote_tailor *tailor = &painter->tailor;
    if (!mote_look_of_body(view->look))
        return true;
    if (!mote_tailor_view(&painter->tailor, kernels, view) || !reserve_sprites(painter, tailor->count))
        return false;
    mote_copy(painter->sprites + painter->picture.sprite_count, tailor->vertices, tailor->count * sizeof(mote_sprite));
    add_batch(painter, view->serial, tailor->count, widen(no_bounds, tailor->vertices, tailor->count), 1);
    painter->batches[batch] = painter->batches[--painter->picture.batch_count];
    return true;
}

static bool paint_trails(mote_painter *painter, const mote_view *view, mote_batch heads, double tick) {
    uint32_t room = mote_trails_room(&painter->trails, view, heads.count);
    if (!room)
        return true;
    if (!reserve_sprites(painter, room))
        return false;
    mote_sprite *points = painter->sprites + painter->picture.sprite_count;
    uint32_t count =
        mote_trails_draw(&painter->trails, view, tick, painter->sprites + heads.first, heads.count, points);
    add_batch(painter, view->serial + MOTE_TRAIL_SERIAL, count, widen(no_bounds, points, count), 1);
    return true;
}

/* Batches of sprites come first, one for each system in order, then batches of trails. */
static bool paint_batches(mote_painter *painter, const mote_subject *subject, const mote_detail_limit *detail) {
    mote_picture *picture = &painter->picture;
    const mote_kernels *kernels = mote_kernels_best();
    picture->batch_count = picture->sprite_count = 0;
    if (!mote_reserve(&painter->batches, &painter->batch_capacity, 2 * (size_t)subject->system_count,
                      sizeof(mote_batch)))
        return false;
    for (uint32_t i = 0; i < subject->system_count; i++) {
        mote_view view = subject->view(subject->source, i, subject->tick);
        if (!paint_system(painter, kernels, &view))
            return false;
    }
    if (detail)
        picture->sprite_count = mote_thin(painter->batches, picture->batch_count, painter->sprites, detail);
    for (uint32_t i = 0; i < subject->system_count; i++) {
        mote_view view = subject->view(subject->source, i, subject->tick);
        if (mote_look_is_ribbon(view.look))
            mote_break_ribbon(painter->sprites + painter->batches[i].first, painter->batches[i].count);
        if (!paint_body(painter, kernels, &view, i) ||
            !paint_trails(painter, &view, painter->batches[i], subject->tick))
            return false;
    }
    mote_trails_sweep(&painter->trails);
    return true;
}

/* An effect takes on a new scale at its next step, which may be after the revision that wrote it. */
static uint32_t hash_scales(const mote_subject *subject) {
    uint32_t hash = 0;
    for (uint32_t i = 0; i < subject->system_count; i++)
        hash = mote_mix(hash, (mote_word){.number = subject->view(subject->source, i, subject->tick).frame.scale}.bits);
    return hash;
}

/* Systems that stay keep their order, so each is looked for from `*next` on. */
static const mote_turn *find_turn(const mote_system_turns *turns, uint32_t *next, uint32_t serial) {
    for (uint32_t i = *next; i < turns->count; i++)
        if (turns->items[i].serial == serial) {
            *next = i + 1;
            return &turns->items[i].turn;
        }
    return NULL;
}

/* A snapshot stream's turns were followed by its server. False when out of memory. */
static bool follow_turns(mote_painter *painter, const mote_subject *subject, bool *changed) {
    mote_system_turns last = painter->turns, *now = &painter->turns;
    *now = painter->last_turns;
    painter->last_turns = last;
    now->count = 0;
    if (!mote_reserve(&now->items, &now->capacity, (size_t)subject->system_count + 1, sizeof *now->items))
        return false;
    for (uint32_t i = 0, next = 0; i < subject->system_count; i++) {
        mote_view view = subject->view(subject->source, i, subject->tick);
        const mote_turn *before = find_turn(&last, &next, view.serial);
        mote_turn turn = subject->uploads ? mote_turn_of(&view.frame)
                                          : mote_turn_follow(&view, before, subject->tick - painter->picture.tick);
        *changed |= !mote_same_turn(turn, before ? *before : MOTE_NO_TURN);
        now->items[now->count++] = (mote_system_turn){view.serial, turn};
    }
    return true;
}

const mote_picture *mote_paint(mote_painter *painter, const mote_subject *subject, const mote_detail_limit *detail) {
    mote_picture *picture = &painter->picture;
    mote_detail_limit limit = detail ? *detail : (mote_detail_limit){0};
    uint32_t scales = hash_scales(subject);
    bool is_full = limit.max_sprites == MOTE_FULL_DETAIL.max_sprites, has_turned = false;
    painter->trails.is_unlimited = painter->tailor.is_unlimited = painter->meshes.is_unlimited = is_full;
    bool has_turns = follow_turns(painter, subject, &has_turned);
    bool is_described = has_turns && !has_turned && painter->has_painted &&
                        painter->subject_revision == subject->revision && painter->subject_scales == scales;
    if (is_described && picture->tick == subject->tick && mote_same_bytes(&limit, &painter->detail, sizeof limit))
        return NULL;
    painter->has_painted =
        has_turns && (is_described || describe(painter, subject)) && paint_batches(painter, subject, detail);
    if (!painter->has_painted)
        picture->batch_count = picture->sprite_count = 0;
    painter->subject_revision = subject->revision;
    painter->subject_scales = scales;
    painter->detail = limit;
    picture->tick = subject->tick;
    picture->batches = painter->batches;
    picture->sprites = painter->sprites;
    picture->mesh_count = painter->meshes.count;
    picture->meshes = painter->meshes.items;
    picture->description = painter->description.data;
    picture->description_size = painter->description.size;
    return painter->has_painted ? picture : NULL;
}
