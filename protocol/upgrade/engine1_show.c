/* Engine 1's shows had two rules that today's lack: what a cue changed stayed so in the next round, and a write to the
 * cues, the loop or the whole scene started the cues again. A recording must play as it was seen, so its edits gain the
 * operations that say so. Edits here are already in today's form. */
#include "engine/world/edit.h"
#include "protocol/upgrade/cue_edits.h"
#include "protocol/upgrade/engine1.h"

static bool keep_changes(mote_reader cue_edit, mote_buffer *out) {
    mote_put_bytes(out, cue_edit.at, mote_remaining(&cue_edit));
    mote_edit_keep_changes(out);
    return !out->failed;
}

bool mote_engine1_keep_cue_changes(mote_scene *scene) {
    for (uint32_t i = 0; i < scene->cues.count; i++) {
        mote_cue *cue = scene->cues.entries[i].item.value;
        mote_edit_keep_changes(&cue->edit);
        if (cue->edit.failed)
            return false;
    }
    return true;
}

/* Reads a path, and says whether it leads to a part of the show. */
static bool touches_show(mote_reader *in, mote_cue_level *level) {
    bool touches = true;
    *level = MOTE_AT_SCENE;
    for (char name[MOTE_NAME_SIZE]; mote_get_text(in, name, sizeof name) && name[0]; mote_get_varint(in)) {
        if (*level == MOTE_AT_SCENE)
            touches = mote_text_compare(name, "cues") == 0 || mote_text_compare(name, "loop") == 0;
        *level = mote_cue_level_below(*level, name);
    }
    return touches;
}

static bool follow_rules(uint8_t operation, mote_reader block, mote_buffer *out) {
    mote_reader rest = block;
    mote_cue_level level;
    mote_put_u8(out, operation);
    uint32_t start = out->size;
    bool restarts = (operation == MOTE_EDIT_SET || operation == MOTE_EDIT_REMOVE) && touches_show(&rest, &level);
    if (restarts && operation == MOTE_EDIT_SET) {
        mote_get_f32(&rest);
        mote_put_bytes(out, block.at, (size_t)(rest.at - block.at));
        if (!mote_rewrite_cue_edits(level, &rest, keep_changes, out))
            return false;
    } else {
        mote_put_bytes(out, block.at, mote_remaining(&block));
    }
    mote_close_block(out, start);
    if (restarts)
        mote_edit_restart_cues(out);
    return true;
}

bool mote_engine1_json_edit(mote_reader edit, mote_buffer *out) {
    while (mote_remaining(&edit)) {
        uint8_t operation = mote_get_u8(&edit);
        if (!follow_rules(operation, mote_get_block(&edit), out))
            return false;
    }
    return !edit.failed && !out->failed;
}
