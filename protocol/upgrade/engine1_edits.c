/* Engine 1's edits, and the scenes whose cues hold them. An edit is a list of operations, each a code and a block.
 * A path is a list of names ending with an empty one, each followed by the type number of what it is a field of.
 * Values are CBOR keyed by name, which today's decoder reads as it is. */
#include "engine/world/edit.h"
#include "protocol/upgrade/cue_edits.h"
#include "protocol/upgrade/engine1.h"

/* By engine 1's code, from 1 on. */
static const uint8_t operations[] = {
    MOTE_EDIT_SET,      MOTE_EDIT_REMOVE, MOTE_EDIT_RESTART,       MOTE_EDIT_BURST,
    MOTE_EDIT_ONE_SHOT, MOTE_EDIT_CLEAR,  MOTE_EDIT_REMOVE_EFFECT, MOTE_EDIT_STOP_ONE_SHOT,
};

static bool convert_edit(mote_reader edit, bool is_cue, mote_buffer *out);

static bool convert_cue_edit(mote_reader edit, mote_buffer *out) {
    return convert_edit(edit, true, out);
}

static bool convert_value(mote_cue_level level, mote_reader *in, mote_buffer *out) {
    return mote_rewrite_cue_edits(level, in, convert_cue_edit, out);
}

bool mote_engine1_scene(mote_reader *in, mote_buffer *out) {
    return convert_value(MOTE_AT_SCENE, in, out);
}

bool mote_engine1_scene_field(const char *name, mote_reader *in, mote_buffer *out) {
    return convert_value(mote_cue_level_below(MOTE_AT_SCENE, name), in, out);
}

/* One place in both engines' tables. */
typedef struct {
    mote_engine1_field old; /* has nothing inside when it is a plain value */
    const mote_field *today;
} place;

/* Finds type `*number` of a variant, and gives it today's number. False when either engine lacks it. */
static bool find_type(const place *at, uint64_t *number, const mote_engine1_field **fields, const mote_type **type) {
    const mote_engine1_field *old = at->old.inside;
    for (uint64_t left = *number; left && old->name; left--)
        old++;
    const mote_family *family = at->today->family;
    for (*number = 0; old->name && family && *number < family->count; ++*number) {
        *fields = old->inside;
        *type = family->types[*number];
        if (mote_text_compare((*type)->name, old->name) == 0)
            return true;
    }
    return false;
}

/* Follows one name. False when that leads nowhere. */
static bool descend(place *at, const char *name, uint64_t *type_number) {
    const mote_engine1_field *fields = at->old.inside;
    const mote_type *type = at->today->type;
    if (!fields)
        return false;
    if (at->old.kind == MOTE_ENGINE1_MAP || at->old.kind == MOTE_ENGINE1_TYPED_MAP) {
        at->old = mote_engine1_entry(&at->old);
        return true;
    }
    if (at->old.kind != MOTE_ENGINE1_RECORD && !find_type(at, type_number, &fields, &type))
        return false;
    const mote_engine1_field *old = mote_engine1_named(fields, name);
    *at = (place){old ? *old : (mote_engine1_field){0}, type ? mote_type_field(type, name) : NULL};
    return at->today != NULL;
}

/* False when the path leads nowhere. */
static bool convert_path(mote_reader *in, mote_cue_level *end, mote_buffer *out) {
    place at = {mote_engine1_root, &(mote_field){.type = &mote_scene_type}};
    *end = MOTE_AT_SCENE;
    for (char name[MOTE_NAME_SIZE]; mote_get_text(in, name, sizeof name) && name[0];) {
        uint64_t type_number = mote_get_varint(in);
        if (!descend(&at, name, &type_number))
            return false;
        mote_put_text(out, name);
        mote_put_varint(out, type_number);
        *end = mote_cue_level_below(*end, name);
    }
    mote_put_text(out, "");
    return true;
}

static bool convert_operation(uint8_t operation, mote_reader in, bool is_cue, mote_buffer *out) {
    uint32_t mark = out->size;
    mote_put_u8(out, operation);
    mote_cue_level at;
    if (operation != MOTE_EDIT_SET && operation != MOTE_EDIT_REMOVE) {
        mote_put_bytes(out, in.at, mote_remaining(&in));
    } else if (!convert_path(&in, &at, out) || (is_cue && at != MOTE_OUTSIDE_CUES)) {
        /* Such a write did nothing. Leaving out a cue's write to the cues also keeps edits from nesting. */
        out->size = mark;
        return !in.failed;
    } else if (operation == MOTE_EDIT_SET) {
        mote_put_f32(out, mote_get_f32(&in));
        if (!convert_value(at, &in, out))
            return false;
    }
    mote_close_block(out, mark + 1);
    return !in.failed;
}

static bool convert_edit(mote_reader edit, bool is_cue, mote_buffer *out) {
    while (mote_remaining(&edit)) {
        uint8_t code = mote_get_u8(&edit);
        mote_reader in = mote_get_block(&edit);
        if (edit.failed || code < 1 || code > MOTE_COUNT_OF(operations) ||
            !convert_operation(operations[code - 1], in, is_cue, out))
            return false;
    }
    return !edit.failed && !out->failed;
}

bool mote_engine1_edit(mote_reader edit, mote_buffer *out) {
    mote_buffer today = {0};
    bool ok = convert_edit(edit, false, &today) && mote_engine1_json_edit(mote_read(today.data, today.size), out);
    mote_buffer_free(&today);
    return ok;
}
