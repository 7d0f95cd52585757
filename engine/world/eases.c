/* Numbers on their way to a new value. An ease points straight at the number in the world's scene. */
#include "engine/world/state.h"

typedef struct {
    mote_world *world;
    uint32_t ticks;
} easing;

static void add_ease(mote_world *world, mote_ease ease) {
    if (mote_reserve(&world->eases, &world->ease_capacity, world->ease_count + 1, sizeof ease))
        world->eases[world->ease_count++] = ease;
    else
        world->failed = true;
}

static void begin_ease(void *context, const mote_field *field, float *number, const float *present) {
    const easing *request = context;
    float from = *present, to = *number;
    if (field->flags & MOTE_WRAPS)
        from = mote_clamp(from + (float)(360 * mote_floor((to - from) / 360.0 + 0.5)), (float)field->min,
                          (float)field->max);
    if (from == to)
        return;
    add_ease(request->world, (mote_ease){number, from, to, 0, request->ticks});
    *number = from;
}

static void condemn(void *context, const mote_field *field, float *number, const float *twin) {
    (void)context, (void)field, (void)twin;
    *number = __builtin_nanf("");
}

bool mote_replace_eases(mote_world *world, const mote_place *place, const mote_place *old, uint32_t ticks) {
    uint32_t earlier = world->ease_count, kept = 0;
    if (ticks)
        mote_visit_numbers(place, old, begin_ease, &(easing){world, ticks});
    if (!earlier)
        return !world->failed;
    /* Earlier eases end if their number was overwritten in place, or is about to be freed. Marking the latter finds
     * them all in one pass. */
    mote_visit_numbers(old, NULL, condemn, NULL);
    uintptr_t start = (uintptr_t)place->value, size = place->is_entry ? 0 : mote_field_size(place->field);
    for (uint32_t i = 0; i < world->ease_count; i++) {
        const mote_ease *ease = &world->eases[i];
        if (i >= earlier || ((uintptr_t)ease->number - start >= size && !__builtin_isnan(*ease->number)))
            world->eases[kept++] = *ease;
    }
    world->ease_count = kept;
    return !world->failed;
}

void mote_advance_eases(mote_world *world) {
    uint32_t kept = 0;
    world->revision += world->ease_count > 0;
    for (uint32_t i = 0; i < world->ease_count; i++) {
        mote_ease ease = world->eases[i];
        if (++ease.elapsed >= ease.length) {
            *ease.number = ease.to;
            continue;
        }
        *ease.number = (float)(ease.from + ((double)ease.to - ease.from) * ease.elapsed / ease.length);
        world->eases[kept++] = ease;
    }
    world->ease_count = kept;
}

/* A checkpoint names each eased number by its place in the order of a visit, counting from 1; 0 ends the list. */
typedef struct {
    const mote_ease **table; /* by address, open addressing */
    uint32_t mask, visited;
    mote_buffer *out;
} saving;

static const mote_ease **slot_for(const saving *save, const float *number) {
    uint32_t at = mote_mix(0, (uint32_t)(uintptr_t)number) & save->mask;
    while (save->table[at] && save->table[at]->number != number)
        at = (at + 1) & save->mask;
    return &save->table[at];
}

static void save_ease(void *context, const mote_field *field, float *number, const float *twin) {
    (void)field, (void)twin;
    saving *save = context;
    const mote_ease *ease = *slot_for(save, number);
    save->visited++;
    if (!ease)
        return;
    mote_put_varint(save->out, save->visited);
    mote_put_f32(save->out, ease->from);
    mote_put_f32(save->out, ease->to);
    mote_put_varint(save->out, ease->elapsed);
    mote_put_varint(save->out, ease->length);
}

void mote_save_eases(const mote_world *world, mote_buffer *out) {
    saving save = {.mask = 1, .out = out};
    while (save.mask < 2 * world->ease_count)
        save.mask = 2 * save.mask + 1;
    if (world->ease_count && (save.table = mote_allocate_zeroed((save.mask + 1) * sizeof(const mote_ease *)))) {
        for (uint32_t i = 0; i < world->ease_count; i++)
            *slot_for(&save, world->eases[i].number) = &world->eases[i];
        mote_place root = mote_place_root(world->scene);
        mote_visit_numbers(&root, NULL, save_ease, &save);
        mote_release(save.table);
    } else if (world->ease_count) {
        out->failed = true;
    }
    mote_put_varint(out, 0);
}

typedef struct {
    mote_world *world;
    mote_reader *in;
    uint64_t visited, next;
} restoring;

static void restore_ease(void *context, const mote_field *field, float *number, const float *twin) {
    (void)field, (void)twin;
    restoring *restore = context;
    if (++restore->visited != restore->next)
        return;
    mote_ease ease = {.number = number};
    ease.from = mote_get_f32(restore->in);
    ease.to = mote_get_f32(restore->in);
    ease.elapsed = (uint32_t)mote_get_varint(restore->in);
    ease.length = (uint32_t)mote_get_varint(restore->in);
    float widest = mote_max((float)field->max, MOTE_MAX_SECONDS), least = mote_min((float)field->min, 0);
    if (field->kind == MOTE_FIELD_NUMBER)
        least = (float)field->min;
    if (mote_min(ease.from, ease.to) < least || mote_max(ease.from, ease.to) > widest)
        mote_reject(restore->in);
    add_ease(restore->world, ease);
    restore->next = mote_get_varint(restore->in);
}

bool mote_restore_eases(mote_world *world, mote_reader *in) {
    restoring restore = {world, in, 0, mote_get_varint(in)};
    mote_place root = mote_place_root(world->scene);
    if (restore.next)
        mote_visit_numbers(&root, NULL, restore_ease, &restore);
    return !restore.next && !in->failed && !world->failed;
}
