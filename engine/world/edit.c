/* Each operation is its code and a block. A path is a list of names ending with an empty one. Each name is followed by
 * the type number of what it is a field of, so that a cue never writes into a type that it was not made for. */
#include "engine/world/edit.h"

#include "engine/schema/binary.h"
#include "engine/schema/place.h"

static uint32_t begin_operation(mote_buffer *edit, mote_edit_operation operation) {
    mote_put_u8(edit, (uint8_t)operation);
    return edit->size;
}

static bool next_name(const char **pointer, char name[MOTE_NAME_SIZE]) {
    if (**pointer != '/')
        return false;
    size_t length = 0;
    for (++*pointer; **pointer && **pointer != '/'; ++*pointer)
        if (length + 1 < MOTE_NAME_SIZE)
            name[length++] = **pointer;
    name[length] = 0;
    return length > 0;
}

static bool same_structure(const mote_place *before, const mote_place *after) {
    const mote_variant *old = mote_place_item(before), *new = mote_place_item(after);
    return before->value && after->value && mote_place_has_children(after) &&
           (!new || (old->value && old->kind == new->kind));
}

/* Whether what the compiler made from a variant's fields, a mask or a mesh, has changed. It then travels whole. */
static bool is_rebaked(const mote_place *before, const mote_place *after) {
    const mote_variant *old = mote_place_item(before), *new = mote_place_item(after);
    const mote_type *type = after->field->family ? mote_item_type(after->field, new) : NULL;
    for (uint32_t i = 0; type && i < type->field_count; i++) {
        const mote_buffer *was = mote_field_in(&type->fields[i], old->value),
                          *is = mote_field_in(&type->fields[i], new->value);
        if (type->fields[i].kind == MOTE_FIELD_BYTES &&
            (was->size != is->size || !mote_same_bytes(was->data, is->data, is->size)))
            return true;
    }
    return false;
}

void mote_edit_set(mote_buffer *edit, const mote_scene *before, const mote_scene *after, const char *pointer,
                   float over) {
    uint32_t mark = edit->size, start = begin_operation(edit, MOTE_EDIT_SET);
    mote_place old = mote_place_root(before), new = mote_place_root(after);
    char name[MOTE_NAME_SIZE];
    while (same_structure(&old, &new) && next_name(&pointer, name)) {
        const mote_variant *item = mote_place_item(&new);
        if (item && (mote_text_compare(name, "type") == 0 || is_rebaked(&old, &new)))
            break;
        mote_put_text(edit, name);
        mote_put_varint(edit, item ? item->kind : 0);
        old = mote_place_child(&old, name);
        new = mote_place_child(&new, name);
    }
    mote_put_text(edit, "");
    if (edit->failed || !new.field) {
        edit->size = mark;
        return;
    }
    if (new.value) {
        mote_put_f32(edit, over);
        mote_encode_place(edit, &new, MOTE_OMIT_DEFAULTS);
    } else {
        edit->data[mark] = MOTE_EDIT_REMOVE;
    }
    mote_close_block(edit, start);
}

static uint32_t begin_named(mote_buffer *edit, mote_edit_operation operation, const char *name) {
    uint32_t start = begin_operation(edit, operation);
    mote_put_text(edit, name);
    return start;
}

void mote_edit_param(mote_buffer *edit, const char *effect, const char *name, const mote_variant *param, float over) {
    uint32_t start = begin_operation(edit, MOTE_EDIT_PARAM);
    const mote_field *value = mote_type_field(mote_params.types[param->kind], "value");
    mote_put_varint(edit, (uint64_t)((double)over * MOTE_TICK_RATE + 0.5));
    mote_put_text(edit, effect);
    mote_put_text(edit, name);
    mote_put_varint(edit, param->kind);
    mote_encode_field(edit, value, mote_field_in(value, param->value), MOTE_OMIT_DEFAULTS);
    mote_close_block(edit, start);
}

static mote_reader names_in(mote_reader block) {
    mote_get_varint(&block);
    const uint8_t *start = block.at;
    mote_get_block(&block);
    mote_get_block(&block);
    return (mote_reader){start, block.at, block.failed};
}

bool mote_set_same_param(mote_reader block, mote_reader other) {
    block = names_in(block);
    other = names_in(other);
    return mote_remaining(&block) == mote_remaining(&other) &&
           mote_same_bytes(block.at, other.at, mote_remaining(&block));
}

void mote_ease_param_edits(mote_buffer *edit, uint32_t ticks) {
    MOTE_ASSERT(ticks < 128);
    for (mote_reader in = mote_read(edit->data, edit->size); mote_remaining(&in) && !in.failed;) {
        bool is_param = mote_get_u8(&in) == MOTE_EDIT_PARAM;
        mote_reader block = mote_get_block(&in);
        if (is_param && mote_remaining(&block) && *block.at == 0)
            edit->data[block.at - edit->data] = (uint8_t)ticks;
    }
}

static void put_step(mote_buffer *path, const char *name, uint64_t kind) {
    mote_put_text(path, name);
    mote_put_varint(path, kind);
}

bool mote_expand_param_edit(mote_reader block, mote_buffer *set) {
    char effect[MOTE_NAME_SIZE], name[MOTE_NAME_SIZE];
    uint64_t ticks = mote_get_varint(&block);
    if (!mote_get_text(&block, effect, sizeof effect) || !mote_get_text(&block, name, sizeof name) || !name[0])
        return false;
    if (effect[0]) {
        put_step(set, "effects", 0);
        put_step(set, effect, 0);
    }
    put_step(set, "params", 0);
    put_step(set, name, 0);
    put_step(set, "value", mote_get_varint(&block));
    mote_put_text(set, "");
    mote_put_f32(set, (float)((double)ticks / MOTE_TICK_RATE));
    mote_put_bytes(set, block.at, mote_remaining(&block));
    return !block.failed && !set->failed;
}

void mote_edit_restart(mote_buffer *edit, const char *effect) {
    mote_close_block(edit, begin_named(edit, MOTE_EDIT_RESTART, effect));
}

void mote_edit_burst(mote_buffer *edit, const char *effect, uint32_t count) {
    uint32_t start = begin_named(edit, MOTE_EDIT_BURST, effect);
    mote_put_varint(edit, count);
    mote_close_block(edit, start);
}

void mote_edit_remove_effect(mote_buffer *edit, const char *effect) {
    mote_close_block(edit, begin_named(edit, MOTE_EDIT_REMOVE_EFFECT, effect));
}

void mote_edit_one_shot(mote_buffer *edit, const char *name, const mote_effect *effect) {
    uint32_t start = begin_named(edit, MOTE_EDIT_ONE_SHOT, name);
    mote_encode_record(edit, &mote_effect_type, effect, MOTE_OMIT_DEFAULTS);
    mote_close_block(edit, start);
}

void mote_edit_stop_one_shot(mote_buffer *edit, const char *name) {
    mote_close_block(edit, begin_named(edit, MOTE_EDIT_STOP_ONE_SHOT, name));
}

void mote_edit_clear(mote_buffer *edit) {
    mote_close_block(edit, begin_operation(edit, MOTE_EDIT_CLEAR));
}

void mote_edit_restart_show(mote_buffer *edit) {
    mote_close_block(edit, begin_operation(edit, MOTE_EDIT_RESTART_SHOW));
}

void mote_edit_restart_cues(mote_buffer *edit) {
    mote_close_block(edit, begin_operation(edit, MOTE_EDIT_RESTART_CUES));
}

void mote_edit_keep_changes(mote_buffer *edit) {
    mote_close_block(edit, begin_operation(edit, MOTE_EDIT_KEEP_CHANGES));
}
