#include "protocol/upgrade/upgrade.h"

#include "engine/base/assert.h"
#include "engine/schema/cbor.h"
#include "protocol/upgrade/engine1.h"
#include "protocol/wire/frames.h"
#include "protocol/wire/seek.h"

/* From engine 1 on. */
static const mote_upgrader upgraders[] = {
    {mote_engine1_scene_field, mote_engine1_edit, mote_engine1_json_edit, mote_engine1_seek},
};
_Static_assert(MOTE_COUNT_OF(upgraders) >= MOTE_ENGINE_VERSION - 1,
               "Every earlier engine needs a reader here, and fixtures: see docs/determinism.md");

bool mote_is_earlier_engine(uint64_t engine) {
    return engine >= 1 && engine < MOTE_ENGINE_VERSION;
}

static const mote_upgrader *upgrader_for(uint64_t engine) {
    MOTE_ASSERT(mote_is_earlier_engine(engine));
    return &upgraders[engine - 1];
}

bool mote_upgrade_seek(uint64_t engine, mote_reader seek, mote_buffer *out) {
    return upgrader_for(engine)->seek(seek, out);
}

bool mote_upgrade_json_edit(uint64_t engine, mote_reader edit, mote_buffer *out) {
    return upgrader_for(engine)->json_edit(edit, out);
}

static bool upgrade_scene(const mote_upgrader *from, mote_reader *in, bool is_file, mote_buffer *out);

static bool upgrade_opening(const mote_upgrader *from, mote_reader *payload, mote_buffer *out) {
    mote_reader scene = mote_get_block(payload), seek = mote_get_block(payload);
    uint32_t block = out->size;
    if (!upgrade_scene(from, &scene, false, out))
        return false;
    mote_close_block(out, block);
    block = out->size;
    if (mote_remaining(&seek) && !from->seek(seek, out))
        return false;
    mote_close_block(out, block);
    return true;
}

static bool upgrade_frames(const mote_upgrader *from, mote_reader frames, mote_buffer *out) {
    mote_reader payload;
    for (uint8_t type; mote_frame_next(&frames, &type, &payload);) {
        bool opens = type == MOTE_FRAME_OPENING, edits = type == MOTE_FRAME_EDIT;
        uint32_t frame = mote_frame_begin(out, opens || edits ? type : MOTE_FRAME_CONFIRM);
        mote_put_varint(out, mote_get_varint(&payload));
        if ((opens && !upgrade_opening(from, &payload, out)) || (edits && !from->edit(payload, out)) || payload.failed)
            return false;
        mote_frame_end(out, frame);
    }
    return !frames.failed;
}

static bool upgrade_recording(const mote_upgrader *from, mote_reader *in, mote_buffer *out) {
    uint32_t start = out->size;
    mote_cbor_put(out, MOTE_CBOR_BYTES, 0);
    if (!upgrade_frames(from, mote_get_byte_string(in), out))
        return false;
    mote_cbor_set_count(out, start, out->size - start - 1);
    return true;
}

static bool upgrade_scene(const mote_upgrader *from, mote_reader *in, bool is_file, mote_buffer *out) {
    uint32_t count = mote_cbor_get(in, MOTE_CBOR_MAP);
    mote_cbor_put(out, MOTE_CBOR_MAP, count);
    for (char key[MOTE_NAME_SIZE]; count && mote_cbor_get_text(in, key, sizeof key); count--) {
        mote_cbor_put_text(out, key);
        if (is_file && mote_text_compare(key, "engine") == 0) {
            mote_cbor_skip(in, 1);
            mote_cbor_put(out, MOTE_CBOR_UNSIGNED, MOTE_ENGINE_VERSION);
        } else if (!(is_file && mote_text_compare(key, "recording") == 0 ? upgrade_recording(from, in, out)
                                                                         : from->scene_field(key, in, out))) {
            return false;
        }
    }
    return !in->failed && !out->failed;
}

bool mote_upgrade_compiled(uint64_t engine, mote_reader file, mote_buffer *out) {
    return upgrade_scene(upgrader_for(engine), &file, true, out);
}
