/* A player is kept among the one-shots, and differs from them only in that it does not finish until it has left. */
#include "engine/schema/binary.h"
#include "engine/world/edit.h"
#include "engine/world/formulas.h"
#include "engine/world/motion.h"

/* With no region, a player stays within this many metres of the origin on each axis. */
#define DEFAULT_REACH 1000.0f

static mote_vec3 within_box(mote_vec3 point, mote_vec3 half) {
    return (mote_vec3){mote_clamp(point.x, -half.x, half.x), mote_clamp(point.y, -half.y, half.y),
                       mote_clamp(point.z, -half.z, half.z)};
}

static mote_vec3 within_radius(mote_vec3 point, float radius) {
    float length = mote_length(point);
    return length > radius ? mote_scale(point, radius / length) : point;
}

mote_vec3 mote_keep_in_region(const mote_scene *scene, mote_vec3 point) {
    const mote_variant *region = &scene->play.region;
    if (!region->value)
        return within_box(point, (mote_vec3){DEFAULT_REACH, DEFAULT_REACH, DEFAULT_REACH});
    const mote_frame world = mote_frame_identity();
    const mote_placed_shape placed = mote_place_shape(region, &world);
    const mote_shape *shape = shape_of(&placed);
    mote_vec3 half = shape->extent(region->value);
    mote_vec3 local = mote_frame_vector(&placed.inverse, mote_sub(mote_within_world(point), placed.frame.origin));
    mote_vec3 kept = within_box(local, half);
    if (shape->solid == MOTE_PROP_SPHERE) {
        kept = within_radius(local, half.x);
    } else if (shape->solid == MOTE_PROP_CYLINDER) {
        mote_vec3 round = within_radius((mote_vec3){local.x, 0, local.z}, half.x);
        kept = (mote_vec3){round.x, kept.y, round.z};
    }
    return mote_same_words(&kept, &local, sizeof kept) ? point
                                                       : mote_within_world(mote_frame_point(&placed.frame, kept));
}

void mote_place_player(const mote_scene *scene, mote_effect *effect, const mote_player_move *start) {
    effect->position = mote_keep_in_region(scene, start->has_position ? start->pose.position : effect->position);
    effect->rotation = start->has_rotation ? start->pose.rotation : effect->rotation;
}

uint32_t mote_world_players(const mote_world *world, mote_player_info *players, uint32_t capacity) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < world->one_shots.count; i++) {
        const mote_effect_state *effect = &world->one_shots.items[i];
        if (!effect->player || count++ >= capacity)
            continue;
        mote_player_info *player = &players[count - 1];
        *player = (mote_player_info){.pose = {effect->definition->position, effect->definition->rotation},
                                     .tint = effect->tint};
        mote_copy(player->name, effect->name, MOTE_NAME_SIZE);
        mote_copy(player->title, effect->player, mote_text_length(effect->player));
    }
    return count;
}

void mote_edit_join(mote_buffer *edit, const char *name, const char *title, const mote_effect *effect) {
    mote_put_u8(edit, MOTE_EDIT_JOIN);
    uint32_t start = edit->size;
    mote_put_text(edit, name);
    mote_put_text(edit, title);
    mote_encode_record(edit, &mote_effect_type, effect, MOTE_OMIT_DEFAULTS);
    mote_close_block(edit, start);
}

static const mote_field *value_field(uint32_t kind) {
    return mote_type_field(mote_params.types[kind], "value");
}

void mote_edit_player_param(mote_buffer *edit, const char *player, const char *name, const mote_variant *param) {
    mote_put_u8(edit, MOTE_EDIT_PLAYER_PARAM);
    uint32_t start = edit->size;
    mote_put_text(edit, player);
    mote_put_text(edit, name);
    mote_put_varint(edit, param->kind);
    const mote_field *field = value_field(param->kind);
    mote_encode_field(edit, field, mote_field_in(field, param->value), MOTE_OMIT_DEFAULTS);
    mote_close_block(edit, start);
}

static mote_effect_state *find_one_shot(const mote_world *world, const char *name) {
    const mote_entry *entry = mote_map_find(&world->one_shot_definitions, name);
    return entry ? &world->one_shots.items[entry - world->one_shot_definitions.entries] : NULL;
}

static bool set_title(mote_effect_state *effect, const char *title) {
    size_t size = mote_text_length(title) + 1;
    effect->shared.tag = mote_player_tag(effect->name);
    mote_release(effect->player);
    if ((effect->player = mote_allocate(size)))
        mote_copy(effect->player, title, size);
    return effect->player != NULL;
}

static void redefine(mote_world *world, mote_effect_state *player, mote_effect *definition) {
    mote_variant *item = &world->one_shot_definitions.entries[player - world->one_shots.items].item;
    definition->position = player->definition->position;
    definition->rotation = player->definition->rotation;
    mote_item_free(mote_effects_field(), item);
    item->value = definition;
    player->formulas.is_current = false;
}

bool mote_apply_join(mote_world *world, mote_reader *in) {
    char name[MOTE_NAME_SIZE] = "", title[MOTE_TITLE_SIZE];
    if (!mote_get_text(in, name, sizeof name) || !name[0] || !mote_get_text(in, title, sizeof title))
        return false;
    mote_variant item = {mote_decode_new_record(in, &mote_effect_type), 0};
    if (!item.value)
        return false;
    mote_settle_formulas(world->scene, item.value);
    mote_effect_state *earlier = find_one_shot(world, name);
    if (earlier && earlier->player) {
        redefine(world, earlier, item.value);
    } else {
        /* A finished one-shot of this name is gone from some copies of the world, so none may keep its state. */
        mote_map_remove(mote_effects_field(), &world->one_shot_definitions, name);
        if ((earlier && !mote_follow_definitions(world)) ||
            !mote_map_insert(&world->one_shot_definitions, name, item)) {
            mote_item_free(mote_effects_field(), &item);
            return false;
        }
    }
    return mote_follow_definitions(world) && set_title(find_one_shot(world, name), title);
}

bool mote_apply_player_param(mote_world *world, mote_reader *in) {
    char player[MOTE_NAME_SIZE], name[MOTE_NAME_SIZE];
    if (!mote_get_text(in, player, sizeof player) || !mote_get_text(in, name, sizeof name))
        return false;
    uint64_t kind = mote_get_varint(in);
    const mote_effect_state *effect = find_one_shot(world, player);
    const mote_entry *param = effect && effect->player ? mote_map_find(&effect->definition->params, name) : NULL;
    if (!param || param->item.kind != kind)
        return !in->failed;
    const mote_field *field = value_field(param->item.kind);
    void *value = mote_field_in(field, param->item.value);
    mote_field_free(field, value);
    world->written_params |= mote_name_bit(name);
    return mote_decode_field(in, field, value);
}

void mote_dismiss_player(mote_effect_state *effect) {
    if (!effect->player)
        return;
    mote_release(effect->player);
    effect->player = NULL;
    mote_effect *definition = (mote_effect *)effect->definition;
    /* A duration can be no longer than this. */
    uint64_t longest = mote_ticks_in(MOTE_MAX_SECONDS);
    effect->clock = effect->clock < longest ? effect->clock : longest;
    float played = (float)((double)effect->clock / MOTE_TICK_RATE);
    bool was_lingering = mote_lingers(definition) && definition->duration < played;
    definition->duration = was_lingering ? definition->duration : played;
    definition->linger =
        mote_is_set(definition->linger) ? mote_min(definition->linger, MOTE_PLAYER_LINGER) : MOTE_PLAYER_LINGER;
}

/* Each player's place among the one-shots, plus one, its title and its counters; then a 0. */
void mote_save_players(const mote_world *world, mote_buffer *out) {
    for (uint32_t i = 0; i < world->one_shots.count; i++) {
        if (!world->one_shots.items[i].player)
            continue;
        mote_put_varint(out, i + 1);
        mote_put_text(out, world->one_shots.items[i].player);
        const mote_player_counters *counters = &world->one_shots.items[i].shared;
        mote_put_f64(out, counters->meters);
        mote_put_f32(out, counters->lead);
        mote_put_varint(out, counters->births);
    }
    mote_put_varint(out, 0);
}

bool mote_restore_players(mote_world *world, mote_reader *in) {
    char title[MOTE_TITLE_SIZE];
    for (uint64_t place; (place = mote_get_varint(in));) {
        if (place > world->one_shots.count || !mote_get_text(in, title, sizeof title) ||
            !set_title(&world->one_shots.items[place - 1], title))
            return false;
        mote_player_counters *counters = &world->one_shots.items[place - 1].shared;
        counters->meters = mote_get_f64(in);
        counters->lead = mote_get_f32(in);
        counters->births = (uint32_t)mote_get_varint(in);
        if (!(counters->meters >= 0 && counters->meters < 1e15 && counters->lead >= 0 &&
              counters->lead <= MOTE_DASH_METERS))
            return false;
    }
    return !in->failed;
}
