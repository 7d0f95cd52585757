#include "protocol/replica/copy_world.h"

#include "engine/estimate/estimate.h"
#include "engine/schema/binary.h"
#include "engine/world/formulas.h"

#define COPY_BUDGET 500000
/* Keeps its systems' serials apart from those on show, and below MOTE_TRAIL_SERIAL. */
#define FIRST_SERIAL 0x40000000u

static int hex_digit(char digit) {
    char letter = (char)(digit | 0x20);
    return digit >= '0' && digit <= '9' ? digit - '0' : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

static bool read_color(const char *text, float numbers[4]) {
    text += text[0] == '#';
    size_t length = mote_text_length(text);
    numbers[3] = 1;
    for (size_t i = 0; (length == 6 || length == 8) && i < length; i += 2) {
        int high = hex_digit(text[i]), low = hex_digit(text[i + 1]);
        if (high < 0 || low < 0)
            return false;
        numbers[i / 2] = (float)(16 * high + low) / 255;
    }
    return length == 6 || length == 8;
}

/* Writes `width` numbers, or none. */
static bool take_numbers(float *to, uint32_t width, const mote_copy_value *value, double least, double most,
                         bool clamps) {
    float numbers[4] = {value->numbers[0], value->numbers[1], value->numbers[2],
                        value->count == 4 ? value->numbers[3] : 1};
    bool is_color = width == 4;
    if (value->count ? value->count != width && !(is_color && value->count == 3)
                     : !is_color || !read_color(value->text, numbers))
        return false;
    for (uint32_t i = 0; i < width; i++) {
        if (!__builtin_isfinite(numbers[i]) || (!clamps && (numbers[i] < (float)least || numbers[i] > (float)most)))
            return false;
        numbers[i] = mote_clamp(numbers[i], (float)least, (float)most);
    }
    mote_copy(to, numbers, width * sizeof *to);
    return true;
}

static bool give_param(const mote_variant *item, const mote_copy_value *value, bool clamps) {
    mote_param *param = item->value;
    double least, most;
    if (!mote_param_width(item))
        return false;
    mote_param_range(item, &least, &most);
    if (item->kind != MOTE_PARAM_TARGET)
        return take_numbers(param->numbers, mote_param_width(item), value, least, most, clamps);
    mote_target target = {0};
    mote_copy(target.name, value->text, value->count ? 0 : mote_text_length(value->text));
    if (!target.name[0] && !take_numbers((float *)&target.point, 3, value, least, most, clamps))
        return false;
    param->target = target;
    return true;
}

bool mote_give_value(mote_effect *effect, const mote_copy_value *value, bool clamps) {
    if (value->is_param) {
        const mote_entry *param = mote_map_find(&effect->params, value->name);
        return param && give_param(&param->item, value, clamps);
    }
    const mote_field *field = mote_type_field(&mote_effect_type, value->name);
    if (!field || !mote_float_count(field) ||
        !take_numbers(mote_field_in(field, effect), mote_float_count(field), value, field->min, field->max, clamps))
        return false;
    mote_drop_formulas(effect, mote_field_in(field, effect), mote_field_size(field));
    return true;
}

/* Marks the systems that the marked ones feed. Returns whether there was a new one. */
static bool mark_fed(const mote_effect *effect, bool *is_marked) {
    bool has_marked = false;
    for (uint32_t s = 0; s < effect->systems.count; s++) {
        const mote_map *rules = &((const mote_system *)effect->systems.entries[s].item.value)->rules;
        for (uint32_t r = 0; is_marked[s] && r < rules->count; r++) {
            int64_t fed = mote_rule_target(effect, s, rules->entries[r].item.value);
            if (fed >= 0 && !is_marked[fed])
                has_marked = is_marked[fed] = true;
        }
    }
    return has_marked;
}

void mote_prune_for_copy(mote_effect *effect, mote_buffer *left_out) {
    mote_keep_from_others(effect);
    mote_map *systems = &effect->systems;
    bool *is_marked = mote_allocate_zeroed(systems->count + 1);
    left_out->failed |= !is_marked;
    if (!is_marked)
        return;
    for (uint32_t s = 0; s < systems->count; s++)
        is_marked[s] = ((const mote_system *)systems->entries[s].item.value)->interaction.value != NULL;
    while (mark_fed(effect, is_marked))
        continue;
    for (uint32_t s = systems->count; s-- > 0;) {
        if (!is_marked[s])
            continue;
        mote_entry entry = systems->entries[s];
        mote_put_text(left_out, entry.name);
        mote_map_remove(mote_type_field(&mote_effect_type, "systems"), systems, entry.name);
    }
    mote_release(is_marked);
}

mote_world *mote_copy_world_create(const mote_world *earlier, uint64_t tick) {
    mote_scene *empty = earlier ? NULL : mote_record_create(&mote_scene_type);
    const mote_scene *scene = earlier ? earlier->scene : empty;
    mote_world *world = scene ? mote_world_create(scene, &(mote_epoch_start){tick, COPY_BUDGET, 0}, NULL) : NULL;
    mote_record_destroy(&mote_scene_type, empty);
    if (!world)
        return NULL;
    world->last_serial = earlier ? earlier->last_serial : FIRST_SERIAL;
    mote_buffer joins = {0};
    for (uint32_t i = 0; earlier && i < earlier->one_shots.count; i++) {
        const mote_effect_state *effect = &earlier->one_shots.items[i];
        if (effect->player)
            mote_edit_join(&joins, effect->name, "", effect->definition);
    }
    bool is_made = !joins.failed && mote_world_edit(world, joins.data, joins.size);
    mote_buffer_free(&joins);
    if (is_made)
        return world;
    mote_world_destroy(world);
    return NULL;
}

bool mote_copy_world_set_operators(mote_world *world, const mote_scene *scene) {
    const mote_field *field = mote_type_field(&mote_scene_type, "operators");
    mote_buffer bytes = {0};
    mote_encode_field(&bytes, field, &scene->operators, MOTE_OMIT_DEFAULTS);
    mote_field_free(field, &world->scene->operators);
    mote_reader in = mote_read(bytes.data, bytes.size);
    world->formulas.is_current = false;
    bool done = !bytes.failed && mote_decode_field(&in, field, &world->scene->operators);
    mote_buffer_free(&bytes);
    return done && mote_follow_definitions(world);
}

/* A target becomes the point at which it is now. */
static bool copy_params(mote_world *world, const mote_map *params) {
    uint64_t changed = 0;
    bool has_new = false;
    for (const mote_entry *from = params->entries; from && from < params->entries + params->count; from++) {
        const mote_entry *known = mote_map_find(&world->scene->params, from->name);
        bool is_new = !known || known->item.kind != from->item.kind;
        mote_param *to = is_new ? mote_map_add(mote_type_field(&mote_scene_type, "params"), &world->scene->params,
                                               from->name, from->item.kind)
                                : known->item.value;
        if (!to)
            return false;
        const mote_param *shown = from->item.value;
        has_new |= is_new;
        if (!mote_same_bytes(to->numbers, shown->numbers, sizeof to->numbers))
            changed |= mote_name_bit(from->name);
        mote_copy(to->numbers, shown->numbers, sizeof to->numbers);
        to->target.point = shown->target.point;
        to->min = shown->min;
        to->max = shown->max;
    }
    if (changed && !has_new)
        mote_refresh_formulas(world, changed);
    return !has_new || mote_follow_definitions(world);
}

bool mote_copy_world_enter(mote_world *world, const mote_shown_scene *shown) {
    world->outer = shown->world ? shown->world : world;
    world->scene->props = shown->stage->props;
    world->scene->seed = shown->stage->seed;
    if (shown->world)
        world->show_clock = shown->world->show_clock;
    return copy_params(world, &shown->stage->params);
}

void mote_copy_world_leave(mote_world *world) {
    world->outer = NULL;
    world->scene->props = (mote_map){0};
    for (uint32_t i = 0; i < world->one_shots.count; i++)
        world->one_shots.items[i].twin = NULL;
}

static float turned(float from, float to, float share) {
    float way = to - from;
    return to - (1 - share) * (way - 360 * (float)mote_floor(way / 360.0 + 0.5));
}

void mote_copy_world_steer(mote_world *world, const char *player, mote_player_pose aim, float share, bool jumps) {
    const mote_effect_state *effect = mote_find_effect(world, player);
    if (!effect)
        return;
    mote_effect *own = (mote_effect *)effect->definition;
    share = jumps ? 1 : share;
    own->position = mote_sub(aim.position, mote_scale(mote_sub(aim.position, own->position), 1 - share));
    own->rotation =
        (mote_vec3){turned(own->rotation.x, aim.rotation.x, share), turned(own->rotation.y, aim.rotation.y, share),
                    turned(own->rotation.z, aim.rotation.z, share)};
    if (jumps)
        mote_refresh_formulas(world, 0);
}

_Static_assert(offsetof(mote_copy_value, numbers) == 72 && sizeof(mote_copy_value) == 156,
               "web/worker/local-copies.ts writes this struct by offset");
