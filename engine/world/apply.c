/* Carries out the operations of an edit. edit.c writes them. */
#include "engine/schema/binary.h"
#include "engine/schema/shared.h"
#include "engine/world/edit.h"
#include "engine/world/formulas.h"
#include "engine/world/motion.h"

typedef struct {
    mote_place place, parent;
    char name[MOTE_NAME_SIZE], first[MOTE_NAME_SIZE], second[MOTE_NAME_SIZE];
    uint32_t depth;
    uint64_t param; /* its mote_name_bit, when the place is a param's value */
} target;

static bool is(const char *name, const char *wanted) {
    return mote_text_compare(name, wanted) == 0;
}

static bool read_path(const mote_world *world, mote_reader *in, target *found) {
    *found = (target){.place = mote_place_root(world->scene)};
    for (char name[MOTE_NAME_SIZE] = ""; mote_get_text(in, name, sizeof name) && name[0]; found->depth++) {
        const mote_variant *item = mote_place_item(&found->place);
        bool same_type = mote_get_varint(in) == (item ? item->kind : 0);
        found->parent = found->place;
        found->place = same_type ? mote_place_child(&found->parent, name) : (mote_place){0};
        bool in_param = found->parent.is_entry && found->parent.field->family == &mote_params;
        found->param = in_param && is(name, "value") ? mote_name_bit(found->name) : 0;
        mote_copy(found->name, name, sizeof name);
        if (found->depth < 2)
            mote_copy(found->depth ? found->second : found->first, name, sizeof name);
    }
    return !in->failed;
}

/* A one-shot outlasts its parent, and its formulas must still find their params. */
static bool bequeath_params(mote_world *world, const mote_effect *parent) {
    for (uint32_t i = 0; i < world->one_shot_definitions.count; i++) {
        mote_effect *shot = world->one_shot_definitions.entries[i].item.value;
        if (mote_parent_of(world->scene, shot) == parent && !mote_adopt_parents_params(world->scene, shot))
            return false;
    }
    return true;
}

static bool set_entry(mote_world *world, const target *at, mote_variant item, uint32_t ticks) {
    mote_variant *held = at->place.value;
    bool done = true;
    if (held && !item.value && at->place.field->type == &mote_effect_type && !bequeath_params(world, held->value))
        return false;
    if (held) {
        mote_variant old = *held;
        *held = item;
        done = mote_replace_eases(world, &at->place, &(mote_place){at->place.field, &old, true, NULL}, ticks, 0);
        mote_item_free(at->place.field, &old);
        if (!item.value)
            mote_map_remove(at->place.field, at->parent.value, at->name);
    } else if (item.value && !(done = mote_map_insert(at->parent.value, at->name, item))) {
        mote_item_free(at->place.field, &item);
    }
    return done;
}

/* A target that is given the same name again keeps its place, since the effect may have ended. */
static void keep_place(mote_target *target_now, const mote_target *old) {
    if (target_now->name[0] && !target_now->is_found && is(target_now->name, old->name))
        *target_now = *old;
}

static bool set_field(mote_world *world, const target *at, mote_reader *in, uint32_t ticks) {
    const mote_place *place = &at->place;
    size_t size = mote_field_size(place->field);
    void *old = mote_record_allocate(size);
    if (!old)
        return false;
    mote_copy(old, place->value, size);
    mote_zero(place->value, size);
    if (place->record)
        mote_move_formulas(place->record, place->value, size, old);
    bool done = mote_decode_place(in, place) &&
                mote_replace_eases(world, place, &(mote_place){place->field, old, false, old}, ticks, at->param);
    if (place->field->kind == MOTE_FIELD_TARGET)
        keep_place(place->value, old);
    mote_field_free(place->field, old);
    mote_record_release(old);
    return done;
}

static bool descends_from(const mote_effect_state *effect, const mote_effect_state *ancestor) {
    while (effect && effect != ancestor)
        effect = effect->parent;
    return effect != NULL;
}

/* Starts an effect and its descendants again; with `only_spent`, just those that have no more to emit. */
static void start_family(mote_world *world, const mote_effect_state *head, bool only_spent) {
    for (uint32_t i = 0; head && i < mote_effect_count(world); i++) {
        mote_effect_state *effect = mote_effect_at(world, i);
        if (!descends_from(effect, head) || (only_spent && (effect->one_shot || mote_emits_again(effect))))
            continue;
        if (!only_spent)
            world->failed |= !mote_clear_effect(effect);
        if (effect->playing)
            mote_start_effect(effect);
    }
}

/* Marks the lists of formulas that a write at that place may have changed. */
static void forget_formulas(mote_world *world, const target *at) {
    world->formulas.is_current &= at->depth > 0 && !is(at->first, "operators");
    for (uint32_t i = 0; (at->depth == 0 || is(at->first, "effects")) && i < world->effects.count; i++)
        world->effects.items[i].formulas.is_current &= at->depth > 1 && !is(world->effects.items[i].name, at->second);
}

static bool write_value(mote_world *world, mote_reader *in, uint8_t operation, mote_edit_source source) {
    target at;
    mote_reader write = *in;
    if (!read_path(world, in, &at) || (source == MOTE_FROM_REQUEST && !mote_amend_undo(world, operation, write)))
        return false;
    bool removes = operation == MOTE_EDIT_REMOVE;
    bool touches_show = at.depth == 0 || is(at.first, "cues") || is(at.first, "loop");
    world->schedule.is_current &= source != MOTE_FROM_REQUEST;
    if (!at.place.field || (source != MOTE_FROM_REQUEST && touches_show) || (removes && !at.place.is_entry))
        return true;
    if (source == MOTE_FROM_CUE && !mote_keep_for_undo(world, (mote_reader){write.at, in->at, false}, &at.place))
        return false;
    float over = removes ? 0 : mote_clamp(mote_get_f32(in), 0, MOTE_MAX_SECONDS);
    uint32_t ticks = source == MOTE_FROM_UNDO ? 0 : (uint32_t)mote_ticks_in(over);
    float loop = world->scene->loop;
    bool had_formula = !at.place.is_entry && mote_place_has_formula(&at.place);
    world->written_params |= at.param ? at.param : MOTE_ALL_PARAMS;
    if (at.place.is_entry) {
        mote_variant item = {0};
        if (!removes && !mote_decode_item(in, at.place.field, &item)) {
            mote_item_free(at.place.field, &item);
            return false;
        }
        if (!set_entry(world, &at, item, ticks))
            return false;
    } else if (!set_field(world, &at, in, ticks)) {
        return false;
    }
    if (touches_show)
        world->show_clock = mote_carry_show_clock(world->show_clock, loop, world->scene->loop);
    /* States point at records, never at numbers, so a patch of many numbers need not walk them each time. An undo
     * is followed once, so that no effect starts or loses a system on the way. */
    bool is_numbers = mote_float_count(at.place.field) || mote_key_width(at.place.field);
    if (at.param || (is_numbers && !had_formula && !mote_place_has_formula(&at.place)))
        return true;
    forget_formulas(world, &at);
    if (source == MOTE_FROM_UNDO)
        return true;
    if (!mote_follow_definitions(world))
        return false;
    if (at.depth == 3 && is(at.first, "effects") && is(at.name, "playing"))
        start_family(world, mote_find_effect(world, at.second), true);
    return true;
}

static void name_cue_shot(mote_world *world, char name[MOTE_NAME_SIZE]) {
    mote_copy(name, "cue-", 4);
    world->cue_shots++;
    for (int digit = 0; digit < 8; digit++)
        name[4 + digit] = "0123456789abcdef"[world->cue_shots >> (28 - 4 * digit) & 15];
    name[12] = 0;
}

static bool remove_one_shot(mote_world *world, const char *name) {
    if (!mote_world_has_one_shot(world, name))
        return true;
    mote_map_remove(mote_effects_field(), &world->one_shot_definitions, name);
    return mote_follow_definitions(world);
}

static bool stop_one_shot(mote_world *world, const char *name) {
    const mote_entry *entry = mote_map_find(&world->one_shot_definitions, name);
    if (entry) {
        ((mote_effect *)entry->item.value)->playing = false;
        mote_dismiss_player(&world->one_shots.items[entry - world->one_shot_definitions.entries]);
    }
    return mote_follow_definitions(world);
}

static bool play_one_shot(mote_world *world, char name[MOTE_NAME_SIZE], mote_reader *in) {
    if (!name[0])
        name_cue_shot(world, name);
    mote_variant item = {mote_decode_new_record(in, &mote_effect_type), 0};
    if (item.value)
        mote_settle_formulas(world->scene, item.value);
    if (item.value && remove_one_shot(world, name) && mote_map_insert(&world->one_shot_definitions, name, item))
        return mote_follow_definitions(world);
    mote_item_free(mote_effects_field(), &item);
    return false;
}

static bool clear(mote_world *world) {
    for (uint32_t i = mote_effect_count(world); i-- > 0;) {
        mote_effect_state *effect = mote_effect_at(world, i);
        effect->burst = 0;
        if (effect->one_shot && !effect->player)
            mote_map_remove(mote_effects_field(), &world->one_shot_definitions, effect->name);
        else
            world->failed |= !mote_clear_effect(effect);
    }
    mote_air_stop(&world->air);
    world->clears++;
    return mote_follow_definitions(world);
}

static bool restart_show(mote_world *world) {
    mote_advance_eases(world, MOTE_NO_TICK);
    if (!mote_undo_cues(world) || !clear(world))
        return false;
    world->show_clock = world->cue_shots = 0;
    for (uint32_t i = 0; i < world->system_count; i++)
        world->systems[i].system->births = 0;
    for (uint32_t i = 0; i < mote_effect_count(world); i++) {
        mote_effect_state *effect = mote_effect_at(world, i);
        if (effect->playing)
            mote_start_effect(effect);
        else
            effect->clock = 0;
    }
    return true;
}

static bool restart_cues(mote_world *world) {
    world->show_clock = 0;
    world->schedule.is_current = false;
    return true;
}

static bool remove_effect(mote_world *world, const char *name) {
    mote_place root = mote_place_root(world->scene);
    target at = {.parent = mote_place_child(&root, "effects")};
    at.place = mote_place_child(&at.parent, name);
    if (!at.place.value)
        return remove_one_shot(world, name);
    mote_copy(at.name, name, MOTE_NAME_SIZE);
    return set_entry(world, &at, (mote_variant){0}, 0) && mote_follow_definitions(world);
}

static bool act_on_effect(mote_world *world, uint8_t operation, mote_reader *in) {
    char name[MOTE_NAME_SIZE] = "";
    if (!mote_get_text(in, name, sizeof name))
        return false;
    mote_effect_state *effect = mote_find_effect(world, name);
    switch (operation) {
    case MOTE_EDIT_ONE_SHOT:
        return play_one_shot(world, name, in);
    case MOTE_EDIT_STOP_ONE_SHOT:
        return stop_one_shot(world, name);
    case MOTE_EDIT_REMOVE_EFFECT:
        return remove_effect(world, name);
    case MOTE_EDIT_RESTART:
        start_family(world, effect, false);
        return true;
    case MOTE_EDIT_BURST: {
        uint64_t count = (uint32_t)mote_get_varint(in);
        if (effect)
            effect->burst = count + effect->burst < INT32_MAX ? (uint32_t)count + effect->burst : INT32_MAX;
        return !in->failed;
    }
    default:
        return false;
    }
}

static bool write_param(mote_world *world, mote_reader *in, mote_edit_source source) {
    mote_buffer block = {0};
    bool done = mote_expand_param_edit(*in, &block);
    mote_reader write = mote_read(block.data, block.size);
    done = done && write_value(world, &write, MOTE_EDIT_SET, source);
    mote_buffer_free(&block);
    return done;
}

static bool operate(mote_world *world, uint8_t operation, mote_reader *in, mote_edit_source source) {
    if (operation == MOTE_EDIT_SET || operation == MOTE_EDIT_REMOVE)
        return write_value(world, in, operation, source);
    if (source == MOTE_FROM_UNDO)
        return false;
    if (operation == MOTE_EDIT_PARAM)
        return write_param(world, in, source);
    if (operation == MOTE_EDIT_MOVES)
        return mote_apply_moves(world, in);
    if (operation == MOTE_EDIT_PLAYER_PARAM)
        return mote_apply_player_param(world, in);
    world->written_params = MOTE_ALL_PARAMS;
    if (operation == MOTE_EDIT_JOIN)
        return source != MOTE_FROM_REQUEST || mote_apply_join(world, in);
    if (operation == MOTE_EDIT_RESTART_SHOW)
        return source != MOTE_FROM_REQUEST || restart_show(world);
    if (operation == MOTE_EDIT_RESTART_CUES)
        return source != MOTE_FROM_REQUEST || restart_cues(world);
    if (operation == MOTE_EDIT_KEEP_CHANGES) {
        mote_buffer_clear(&world->undo);
        return true;
    }
    return operation == MOTE_EDIT_CLEAR ? clear(world) : act_on_effect(world, operation, in);
}

bool mote_apply_edit(mote_world *world, mote_reader edit, mote_edit_source source) {
    /* A restart's undo is part of a larger edit. */
    world->written_params = source == MOTE_FROM_UNDO ? MOTE_ALL_PARAMS : 0;
    bool may_bring_mesh = false;
    while (mote_remaining(&edit)) {
        uint8_t operation = mote_get_u8(&edit);
        mote_reader in = mote_get_block(&edit);
        may_bring_mesh |= operation == MOTE_EDIT_SET && mote_remaining(&in) >= MOTE_LEAST_SHARED;
        if (edit.failed || world->failed || !operate(world, operation, &in, source))
            return false;
    }
    const mote_place root = mote_place_root(world->scene);
    if (may_bring_mesh && !mote_share_within(&root))
        return false;
    if (source == MOTE_FROM_UNDO && !mote_follow_definitions(world))
        return false;
    world->revision += world->written_params == MOTE_ALL_PARAMS;
    mote_refresh_targets(world, world->written_params);
    return !world->failed && mote_air_fit(&world->air, &world->scene->air) && mote_world_prewarm(world);
}

bool mote_world_edit(mote_world *world, const uint8_t *edit, size_t size) {
    return mote_world_prewarm(world) && mote_apply_edit(world, mote_read(edit, size), MOTE_FROM_REQUEST);
}
