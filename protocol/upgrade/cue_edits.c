#include "protocol/upgrade/cue_edits.h"

#include "engine/schema/cbor.h"
#include "protocol/wire/seek.h"

mote_cue_level mote_cue_level_below(mote_cue_level level, const char *name) {
    if (level == MOTE_AT_CUES)
        return MOTE_AT_CUE;
    if (level == MOTE_AT_SCENE && mote_text_compare(name, "cues") == 0)
        return MOTE_AT_CUES;
    return level == MOTE_AT_CUE && mote_text_compare(name, "edit") == 0 ? MOTE_AT_CUE_EDIT : MOTE_OUTSIDE_CUES;
}

bool mote_rewrite_cue_edits(mote_cue_level level, mote_reader *in, mote_edit_rewriter *rewrite, mote_buffer *out) {
    if (level == MOTE_AT_CUE_EDIT && mote_cbor_next_is(in, MOTE_CBOR_BYTES)) {
        uint32_t start = out->size;
        mote_cbor_put(out, MOTE_CBOR_BYTES, 0);
        if (!rewrite(mote_get_byte_string(in), out))
            return false;
        mote_cbor_set_count(out, start, out->size - start - 1);
    } else if (level < MOTE_AT_CUE_EDIT && mote_cbor_next_is(in, MOTE_CBOR_MAP)) {
        uint32_t count = mote_cbor_get(in, MOTE_CBOR_MAP);
        mote_cbor_put(out, MOTE_CBOR_MAP, count);
        for (char key[MOTE_NAME_SIZE]; count && mote_cbor_get_text(in, key, sizeof key); count--) {
            mote_cbor_put_text(out, key);
            if (!mote_rewrite_cue_edits(mote_cue_level_below(level, key), in, rewrite, out))
                return false;
        }
    } else {
        const uint8_t *start = in->at;
        mote_cbor_skip(in, 1);
        mote_put_bytes(out, start, in->failed ? 0 : (size_t)(in->at - start));
    }
    return !in->failed && !out->failed;
}
