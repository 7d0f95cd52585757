/* Edits that a game makes to the scene it plays by itself. Each returns false when memory runs out. */
#include "engine/estimate/estimate.h"
#include "engine/schema/binary.h"
#include "engine/world/edit.h"
#include "protocol/playback/player.h"

#define EXPORT __attribute__((visibility("default")))

static bool apply(mote_player *player, mote_buffer *edit) {
    bool applied = !edit->failed && mote_world_edit(mote_player_world(player), edit->data, edit->size);
    mote_buffer_free(edit);
    return applied;
}

static const mote_map *effects_of(mote_player *player) {
    return &mote_world_scene(mote_player_world(player))->effects;
}

/* Makes the value at `pointer` what it is in a scene that holds only `effect`. */
static bool write(mote_player *player, const char *name, mote_effect *effect, const char *pointer, float over) {
    mote_entry entry = {.item.value = effect};
    for (size_t i = 0; name[i] && i + 1 < MOTE_NAME_SIZE; i++)
        entry.name[i] = name[i];
    mote_scene scene = {.effects = {&entry, 1, 1}};
    mote_buffer edit = {0};
    mote_edit_set(&edit, &scene, &scene, pointer, over);
    return apply(player, &edit);
}

/* NULL past the last. */
EXPORT const char *mote_js_player_effect(mote_player *player, uint32_t index) {
    return index < effects_of(player)->count ? effects_of(player)->entries[index].name : NULL;
}

/* `field` is one of an effect's numbers, vectors, colours or flags, and `pointer` leads to it. */
EXPORT bool mote_js_player_set(mote_player *player, const char *name, const char *field, const char *pointer,
                               const float *numbers, float over) {
    const mote_field *row = mote_type_field(&mote_effect_type, field);
    mote_effect *effect = mote_record_create(&mote_effect_type);
    if (effect && row->kind == MOTE_FIELD_BOOL)
        *(bool *)mote_field_in(row, effect) = numbers[0] != 0;
    else if (effect)
        mote_copy(mote_field_in(row, effect), numbers, mote_float_count(row) * sizeof *numbers);
    bool done = effect && write(player, name, effect, pointer, over);
    mote_record_destroy(&mote_effect_type, effect);
    return done;
}

static bool play_once(mote_player *player, const char *name, mote_effect *effect) {
    if (!mote_is_set(effect->duration) && mote_estimate_effect(NULL, effect).endless)
        effect->duration = MOTE_ONE_SHOT_DURATION;
    mote_buffer edit = {0};
    mote_edit_one_shot(&edit, name, effect);
    return apply(player, &edit);
}

/* Copies effect number `index` of `source` to `pointer`; or, when that is empty, plays it once. */
EXPORT bool mote_js_player_copy(mote_player *player, const char *name, const char *pointer, mote_player *source,
                                uint32_t index) {
    mote_effect *effect = mote_record_clone(&mote_effect_type, effects_of(source)->entries[index].item.value);
    if (!effect)
        return false;
    mote_field_free(mote_type_field(&mote_effect_type, "parent"), &effect->parent);
    bool done = pointer[0] ? write(player, name, effect, pointer, 0) : play_once(player, name, effect);
    mote_record_destroy(&mote_effect_type, effect);
    return done;
}

EXPORT bool mote_js_player_remove(mote_player *player, const char *name) {
    mote_buffer edit = {0};
    mote_edit_remove_effect(&edit, name);
    return apply(player, &edit);
}
