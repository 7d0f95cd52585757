#include "protocol/replica/local_copies.h"

#include "engine/schema/binary.h"
#include "engine/world/edit.h"
#include "engine/world/formulas.h"

/* Moves are spread over the ticks between two pictures, so copies wait this long for one. */
#define MOST_TICKS_UNDRAWN 8
/* After a longer gap in the stream the copies start afresh, and one-shots are left to their twins. */
#define LONGEST_GAP MOTE_TICK_RATE
/* A twin that has not shown by now never will. It is over the longest `delay`. */
#define LONGEST_WAIT (20 * MOTE_TICK_RATE)

typedef struct {
    char key[MOTE_NAME_SIZE];  /* its effect's name; empty when all that is left is a twin to hide */
    char twin[MOTE_NAME_SIZE]; /* empty until it is known */
    mote_effect *pending;      /* a definition that the world has yet to take */
    mote_buffer left_out;      /* the names of the twin's systems that are drawn all the same */
    bool hides;                /* it has had a definition */
    bool was_seen, is_seen;    /* the twin, ever and now */
    uint64_t ticks;            /* since it began or ended */
    /* A player's. */
    bool is_player, has_left, jumps;
    bool lacks_value;    /* it was given one that only its twin's definition can bring */
    uint64_t set_params; /* the mote_name_bit of each that a move has set */
    mote_player_pose aim;
    const mote_effect *adopted; /* the twin's definition that it last took; only ever compared */
    uint32_t adopted_revision;  /* of the world on show then, which tells when its shared effect may have changed */
} local_copy;

struct mote_local_copies {
    mote_scene *presets;
    mote_effect *player;
    bool has_new_presets;
    local_copy *items;
    uint32_t count, capacity;
    mote_world *world; /* NULL until there is a copy */
    uint32_t clears;   /* of the world on show, as last seen */
    uint32_t revision;
    /* The picture being made: the shared systems that are drawn, by their numbers, and then the copies'. */
    mote_picture_input shared, own;
    uint32_t *drawn, drawn_count, drawn_capacity;
    /* For reading the shared effect without the twins' particles. */
    void (*read_whole_chunk)(const mote_view *view, uint32_t index, mote_chunk *chunk);
    _Alignas(MOTE_ALIGNMENT) mote_word lives[MOTE_CHUNK_SIZE];
};

mote_local_copies *mote_local_copies_create(void) {
    return mote_allocate_zeroed(sizeof(mote_local_copies));
}

static void set_pending(local_copy *copy, mote_effect *effect) {
    mote_record_destroy(&mote_effect_type, copy->pending);
    copy->pending = effect;
}

static void forget(mote_local_copies *copies, local_copy *copy) {
    set_pending(copy, NULL);
    mote_buffer_free(&copy->left_out);
    *copy = copies->items[--copies->count];
    copies->revision++;
}

static void replace_world(mote_local_copies *copies, mote_world *world) {
    copies->revision += 1 + (copies->world ? mote_world_revision(copies->world) : 0);
    mote_world_destroy(copies->world);
    copies->world = world;
}

static void forget_all(mote_local_copies *copies) {
    while (copies->count)
        forget(copies, copies->items);
    replace_world(copies, NULL);
}

void mote_local_copies_destroy(mote_local_copies *copies) {
    if (!copies)
        return;
    forget_all(copies);
    mote_record_destroy(&mote_scene_type, copies->presets);
    mote_record_destroy(&mote_effect_type, copies->player);
    mote_release(copies->items);
    mote_release(copies->drawn);
    mote_release(copies);
}

bool mote_local_copies_load(mote_local_copies *copies, const uint8_t *bytes, size_t size) {
    mote_record_destroy(&mote_scene_type, copies->presets);
    mote_record_destroy(&mote_effect_type, copies->player);
    mote_reader in = mote_read(bytes, size);
    copies->presets = mote_decode_new_record(&in, &mote_scene_type);
    copies->player = copies->presets ? mote_decode_new_record(&in, &mote_effect_type) : NULL;
    copies->has_new_presets = true;
    return copies->player != NULL;
}

static local_copy *find(const mote_local_copies *copies, const char *key) {
    for (uint32_t i = 0; key[0] && i < copies->count; i++)
        if (mote_text_compare(copies->items[i].key, key) == 0)
            return &copies->items[i];
    return NULL;
}

static local_copy *add(mote_local_copies *copies) {
    if (!mote_reserve(&copies->items, &copies->capacity, copies->count + 1, sizeof *copies->items))
        return NULL;
    copies->items[copies->count] = (local_copy){0};
    return &copies->items[copies->count++];
}

static void set_name(char to[MOTE_NAME_SIZE], const char *name) {
    MOTE_ASSERT(mote_text_length(name) < MOTE_NAME_SIZE);
    mote_copy(to, name, mote_text_length(name) + 1);
}

/* Takes `effect`, which may be NULL. An effect with a parent stands wherever that does, which a copy cannot know. */
static void define(mote_local_copies *copies, local_copy *copy, mote_effect *effect) {
    mote_buffer_clear(&copy->left_out);
    if (effect)
        mote_prune_for_copy(effect, &copy->left_out);
    if (!effect || effect->parent || copy->left_out.failed) {
        mote_record_destroy(&mote_effect_type, effect);
        return;
    }
    set_pending(copy, effect);
    copy->hides = true;
    copies->revision++;
}

static bool take_aim(local_copy *copy, const mote_copy_value *value) {
    mote_vec3 *vector = mote_text_compare(value->name, "position") == 0   ? &copy->aim.position
                        : mote_text_compare(value->name, "rotation") == 0 ? &copy->aim.rotation
                                                                          : NULL;
    if (!vector || value->is_param || value->count != 3 ||
        !__builtin_isfinite(value->numbers[0] + value->numbers[1] + value->numbers[2]))
        return false;
    *vector = mote_within_world((mote_vec3){value->numbers[0], value->numbers[1], value->numbers[2]});
    return true;
}

void mote_local_copies_start(mote_local_copies *copies, const char *key, const char *preset,
                             const mote_copy_value *values, uint32_t count) {
    local_copy *copy = key[0] && !find(copies, key) ? add(copies) : NULL;
    if (!copy)
        return;
    set_name(copy->key, key);
    copy->is_player = !preset;
    const mote_entry *entry = preset && copies->presets ? mote_map_find(&copies->presets->effects, preset) : NULL;
    const mote_effect *source = entry ? entry->item.value : preset ? NULL : copies->player;
    mote_effect *effect = source ? mote_record_clone(&mote_effect_type, source) : NULL;
    if (effect)
        copy->aim = (mote_player_pose){effect->position, effect->rotation};
    bool is_whole = effect != NULL;
    for (const mote_copy_value *value = values; count--; value++)
        is_whole &= (copy->is_player && take_aim(copy, value)) || (effect && mote_give_value(effect, value, false));
    if (is_whole)
        define(copies, copy, effect);
    else
        mote_record_destroy(&mote_effect_type, effect);
}

void mote_local_copies_hide(mote_local_copies *copies, const char *key, const char *twin) {
    local_copy *copy = find(copies, key), *last = copy && copy->twin[0] ? add(copies) : NULL;
    if (!(copy = find(copies, key)))
        return;
    if (last) {
        *last = (local_copy){.hides = copy->hides, .was_seen = copy->was_seen};
        set_name(last->twin, copy->twin);
        mote_put_bytes(&last->left_out, copy->left_out.data, copy->left_out.size);
    }
    set_name(copy->twin, twin);
    copy->was_seen = false;
    copies->revision++;
}

static mote_effect_state *effect_of(const mote_local_copies *copies, const local_copy *copy) {
    return copies->world && copy->key[0] ? mote_find_effect(copies->world, copy->key) : NULL;
}

/* The server marks as public the params that this viewer's role may set, and ignores inputs to the others. */
static bool may_set(const mote_local_copies *copies, const char *name) {
    const mote_entry *param = copies->player ? mote_map_find(&copies->player->params, name) : NULL;
    return !param || mote_is_public(copies->player, &param->item);
}

void mote_local_copies_move(mote_local_copies *copies, const char *key, const mote_copy_value *values, uint32_t count,
                            bool jumps) {
    local_copy *copy = find(copies, key);
    if (!copy || !copy->is_player || copy->has_left)
        return;
    copy->jumps |= jumps;
    const mote_effect_state *state = effect_of(copies, copy);
    mote_effect *effect = copy->pending ? copy->pending : state ? (mote_effect *)state->definition : NULL;
    uint64_t changed = 0;
    for (const mote_copy_value *value = values; count--; value++) {
        if (take_aim(copy, value) || !value->is_param || !effect || !may_set(copies, value->name))
            continue;
        copy->lacks_value |= !mote_give_value(effect, value, true) && !value->count;
        changed |= mote_name_bit(value->name);
    }
    copy->set_params |= changed;
    if (changed && state)
        mote_refresh_formulas(copies->world, changed);
}

static bool apply(mote_local_copies *copies, mote_buffer *edit) {
    bool done = !edit->failed && mote_world_edit(copies->world, edit->data, edit->size);
    mote_buffer_free(edit);
    return done;
}

/* False when out of memory. */
static bool remove_copy(mote_local_copies *copies, local_copy *copy) {
    mote_buffer edit = {0};
    if (effect_of(copies, copy))
        mote_edit_remove_effect(&edit, copy->key);
    forget(copies, copy);
    return !(edit.size || edit.failed) || apply(copies, &edit);
}

void mote_local_copies_end(mote_local_copies *copies, const char *key, bool vanishes) {
    local_copy *copy = find(copies, key);
    if (!copy)
        return;
    copy->has_left = true;
    copy->ticks = 0;
    set_pending(copy, NULL);
    mote_buffer stop = {0};
    if (!vanishes && effect_of(copies, copy))
        mote_edit_stop_one_shot(&stop, key);
    if (vanishes ? !remove_copy(copies, copy) : stop.size && !apply(copies, &stop))
        forget_all(copies);
}

static bool is_playing(const local_copy *copy) {
    return copy->is_player && !copy->has_left;
}

/* The twin's definition is the true one: it has the texts that the server baked, and any later edit of the preset. Only
 * the numbers that this viewer has set since are newer. */
static void adopt(mote_local_copies *copies, local_copy *copy, const mote_effect *twin, const mote_world *shown) {
    const mote_effect_state *state = effect_of(copies, copy);
    const mote_effect *own = copy->pending ? copy->pending : state ? state->definition : NULL;
    mote_effect *effect = mote_record_clone(&mote_effect_type, twin);
    if (effect && !mote_add_shared_systems(shown->scene, effect)) {
        mote_record_destroy(&mote_effect_type, effect);
        effect = NULL;
    }
    for (uint32_t i = 0; effect && own && i < effect->params.count; i++) {
        const mote_entry *entry = &effect->params.entries[i], *set = mote_map_find(&own->params, entry->name);
        mote_param *param = entry->item.value;
        if (!set || set->item.kind != entry->item.kind || !(copy->set_params & mote_name_bit(entry->name)))
            continue;
        mote_copy(param->numbers, ((const mote_param *)set->item.value)->numbers, sizeof param->numbers);
        param->target = ((const mote_param *)set->item.value)->target;
    }
    copy->adopted = twin;
    copy->adopted_revision = shown->revision;
    copy->lacks_value = false;
    define(copies, copy, effect);
}

static bool follow_twins(mote_local_copies *copies, const mote_world *shown) {
    bool was_cleared = shown && shown->clears > copies->clears, done = true;
    copies->clears = shown ? shown->clears : 0;
    for (local_copy *copy = copies->items; shown && copy && copy < copies->items + copies->count; copy++) {
        const mote_effect_state *twin = copy->twin[0] ? mote_find_effect(shown, copy->twin) : NULL;
        mote_effect_state *effect = effect_of(copies, copy);
        bool is_stale = shown->scene->play.shared && copy->adopted_revision != shown->revision;
        if (twin && twin->player && is_playing(copy) && (twin->definition != copy->adopted || is_stale))
            adopt(copies, copy, twin->definition, shown);
        if (effect && was_cleared && is_playing(copy))
            done &= mote_clear_effect(effect);
    }
    return done;
}

static mote_player_pose aim_of(const local_copy *copy, const mote_scene *stage) {
    return (mote_player_pose){mote_keep_in_region(stage, copy->aim.position), copy->aim.rotation};
}

static bool take_pending(mote_local_copies *copies, const mote_scene *stage) {
    mote_buffer edit = {0};
    for (local_copy *copy = copies->items; copy && copy < copies->items + copies->count; copy++) {
        if (copy->pending && copy->is_player) {
            copy->pending->position = aim_of(copy, stage).position;
            copy->pending->rotation = copy->aim.rotation;
            mote_edit_join(&edit, copy->key, "", copy->pending);
        } else if (copy->pending) {
            mote_edit_one_shot(&edit, copy->key, copy->pending);
        }
        set_pending(copy, NULL);
    }
    return !(edit.size || edit.failed) || apply(copies, &edit);
}

/* One of the `left` steps that remain. Jumps come first, since they pose every effect. */
static bool step(mote_local_copies *copies, const mote_shown_scene *shown, uint64_t left) {
    for (int jumps = 1; jumps >= 0; jumps--)
        for (local_copy *copy = copies->items; copy && copy < copies->items + copies->count; copy++)
            if (is_playing(copy) && copy->jumps == jumps)
                mote_copy_world_steer(copies->world, copy->key, aim_of(copy, shown->stage), 1 / (float)left, jumps);
    for (local_copy *copy = copies->items; copy && copy < copies->items + copies->count; copy++) {
        mote_effect_state *effect = effect_of(copies, copy);
        if (effect)
            effect->twin = shown->world && copy->twin[0] ? mote_find_effect(shown->world, copy->twin) : NULL;
        copy->jumps = false;
        copy->ticks++;
    }
    return mote_world_step(copies->world);
}

static bool make_world_for(mote_local_copies *copies, uint64_t tick) {
    const mote_world *earlier = copies->world;
    if (!earlier || tick > earlier->tick + LONGEST_GAP || tick + LONGEST_GAP < earlier->tick) {
        copies->has_new_presets |= !earlier;
        for (uint32_t i = copies->count; earlier && i-- > 0;)
            if (!is_playing(&copies->items[i]) && !copies->items[i].pending && copies->items[i].key[0])
                forget(copies, &copies->items[i]);
        /* A tick back, so that a new copy has something to show. */
        replace_world(copies, mote_copy_world_create(earlier, tick - (tick > 0)));
    }
    bool sets_operators = copies->has_new_presets && copies->presets;
    copies->has_new_presets = false;
    return copies->world && (!sets_operators || mote_copy_world_set_operators(copies->world, copies->presets));
}

/* What was started since the last call joins in the last of these steps. */
static bool step_to(mote_local_copies *copies, const mote_shown_scene *shown, uint64_t tick) {
    if (!make_world_for(copies, tick))
        return false;
    mote_world *world = copies->world;
    bool done = mote_copy_world_enter(world, shown) && follow_twins(copies, shown->world);
    while (done && world->tick + 1 < tick)
        done = step(copies, shown, tick - world->tick);
    done = done && take_pending(copies, shown->stage) && (world->tick >= tick || step(copies, shown, 1));
    mote_copy_world_leave(world);
    return done;
}

static bool is_left_out(const local_copy *copy, const char *system) {
    char name[MOTE_NAME_SIZE];
    for (mote_reader in = mote_read(copy->left_out.data, copy->left_out.size);
         mote_remaining(&in) && mote_get_text(&in, name, sizeof name);)
        if (mote_text_compare(name, system) == 0)
            return true;
    return false;
}

/* Also notes which twins are there. */
static bool list_drawn(mote_local_copies *copies, const mote_picture_input *shared) {
    if (!mote_reserve(&copies->drawn, &copies->drawn_capacity, shared->system_count, sizeof *copies->drawn))
        return false;
    copies->drawn_count = 0;
    for (uint32_t i = 0; i < copies->count; i++)
        copies->items[i].is_seen = false;
    for (uint32_t index = 0; index < shared->system_count; index++) {
        mote_view view = shared->view(shared->source, index, shared->tick);
        bool is_hidden = false;
        for (local_copy *copy = copies->items; copy && copy < copies->items + copies->count; copy++) {
            if (!copy->twin[0] || mote_text_compare(copy->twin, view.effect) != 0)
                continue;
            copy->was_seen = copy->is_seen = true;
            is_hidden |= copy->hides && !is_left_out(copy, view.system);
        }
        if (!is_hidden)
            copies->drawn[copies->drawn_count++] = index;
    }
    return true;
}

/* A twin begins after its copy, so one that is gone first was removed, and the copy goes with it. */
static bool is_over(const mote_local_copies *copies, const local_copy *copy) {
    if (is_playing(copy))
        return false;
    return copy->was_seen ? !copy->is_seen : copy->ticks > LONGEST_WAIT && !effect_of(copies, copy);
}

static bool follow(mote_local_copies *copies, const mote_picture_input *shared, const mote_world *world) {
    uint64_t tick = (uint64_t)shared->tick;
    mote_scene stage = *shared->stage;
    if (!world && copies->presets)
        stage.params = copies->presets->params;
    bool done = true;
    for (uint32_t i = copies->count; done && !world && i-- > 0;)
        done = !copies->items[i].lacks_value || remove_copy(copies, &copies->items[i]);
    done = done && (!copies->count || step_to(copies, &(mote_shown_scene){world, &stage}, tick)) &&
           list_drawn(copies, shared);
    for (uint32_t i = copies->count; done && i-- > 0;)
        done = !is_over(copies, &copies->items[i]) || remove_copy(copies, &copies->items[i]);
    if (!done)
        forget_all(copies);
    return copies->count > 0;
}

void mote_local_copies_keep_up(mote_local_copies *copies, const mote_picture_input *shared, const mote_world *world) {
    uint64_t tick = (uint64_t)shared->tick;
    if (copies->count && tick > (copies->world ? copies->world->tick : 0) + MOST_TICKS_UNDRAWN)
        follow(copies, shared, world);
}

/* The particles that a twin has put in the shared effect are shown as dead. */
static void read_others_chunk(const mote_view *view, uint32_t index, mote_chunk *chunk) {
    mote_local_copies *copies = view->filter;
    copies->read_whole_chunk(view, index, chunk);
    uint32_t slots = (chunk->count + MOTE_WIDEST_VECTOR - 1) / MOTE_WIDEST_VECTOR * MOTE_WIDEST_VECTOR;
    mote_copy(copies->lives, chunk->channel[MOTE_LIFE], slots * sizeof *copies->lives);
    chunk->channel[MOTE_LIFE] = copies->lives;
    for (const local_copy *copy = copies->items; copy && copy < copies->items + copies->count; copy++) {
        uint32_t tag = mote_player_tag(copy->twin);
        for (uint32_t i = 0; copy->hides && copy->twin[0] && (copy->is_player || !copy->key[0]) && i < chunk->count;
             i++)
            if ((chunk->channel[MOTE_ID][i].bits & MOTE_PLAYER_TAG_BITS) == tag)
                copies->lives[i] = chunk->channel[MOTE_AGE][i];
    }
}

static mote_view view_of_shown(mote_local_copies *copies, uint32_t index, double tick) {
    mote_view view = copies->shared.view(copies->shared.source, index, tick);
    const char *shared_effect = copies->shared.stage->play.shared;
    if (shared_effect && mote_text_compare(shared_effect, view.effect) == 0) {
        copies->read_whole_chunk = view.read_chunk;
        view.read_chunk = read_others_chunk;
        view.filter = copies;
    }
    return view;
}

static mote_view view_of(void *source, uint32_t index, double tick) {
    mote_local_copies *copies = source;
    if (index < copies->drawn_count)
        return view_of_shown(copies, copies->drawn[index], tick);
    mote_view view = copies->own.view(copies->own.source, index - copies->drawn_count, tick);
    const local_copy *copy = find(copies, view.effect);
    view.effect = copy && copy->twin[0] ? copy->twin : view.effect;
    return view;
}

mote_picture_input mote_local_copies_show(mote_local_copies *copies, const mote_picture_input *shared,
                                          const mote_world *world) {
    mote_picture_input input = *shared;
    bool has_copies = copies->count && follow(copies, shared, world);
    input.revision += copies->revision + (copies->world ? mote_world_revision(copies->world) : 0);
    if (!has_copies)
        return input;
    copies->shared = *shared;
    copies->own = mote_world_picture_input(copies->world);
    input.local_count = copies->own.system_count;
    input.system_count = copies->drawn_count + input.local_count;
    input.view = view_of;
    input.source = copies;
    return input;
}
