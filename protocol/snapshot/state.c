/* What travels bit for bit: a system's model, and in a key frame its particles. */
#include "protocol/snapshot/sections.h"

/* The wire numbers its columns as the view numbers its channels, so moving one needs a mapping here. */
_Static_assert(MOTE_FIRST_LAZY == 9 && MOTE_HEAT == 14 && MOTE_FIRST_UNSEEN == 16, "see docs/snapshots.md");

#define MODEL_FLOATS (sizeof(mote_motion_model) / sizeof(float))
#define REQUIRED_COLUMNS ((1u << MOTE_FIRST_LAZY) - 1)

void mote_put_model(mote_buffer *out, const mote_motion_model *model) {
    float values[MODEL_FLOATS];
    mote_copy(values, model, sizeof values);
    uint32_t start = mote_section_begin(out, MOTE_SECTION_MODEL);
    for (size_t i = 0; i < MODEL_FLOATS; i++)
        mote_put_f32(out, values[i]);
    mote_close_block(out, start);
}

bool mote_get_model(mote_reader *in, mote_predictor *state) {
    float values[MODEL_FLOATS];
    for (size_t i = 0; i < MODEL_FLOATS; i++)
        values[i] = mote_get_f32(in);
    mote_motion_model model;
    mote_copy(&model, values, sizeof model);
    return !in->failed && mote_predictor_set_model(state, &model);
}

static void put_batch(mote_buffer *out, const mote_predictor *state, const uint32_t *slots, uint32_t count) {
    uint32_t values[MOTE_MAX_LIST];
    uint64_t columns = 0;
    for (uint32_t column = 0; column < MOTE_STATE_COLUMNS; column++)
        columns |= state->column[column] ? (uint64_t)1 << column : 0;
    uint32_t start = mote_section_begin(out, MOTE_SECTION_STATE);
    mote_put_varint(out, count);
    mote_put_varint(out, columns);
    for (uint32_t column = 0; column < MOTE_STATE_COLUMNS; column++) {
        if (!state->column[column])
            continue;
        for (uint32_t i = 0; i < count; i++)
            values[i] = state->column[column][slots[i]].bits;
        mote_put_column(out, values, count);
    }
    mote_close_block(out, start);
}

void mote_put_state(mote_buffer *out, const mote_predictor *state) {
    for (uint32_t channel = MOTE_FIRST_LAZY; channel < MOTE_FIRST_UNSEEN; channel++)
        mote_close_block(out, mote_begin_default(out, channel, state->defaults[channel]));
    uint32_t slots[MOTE_MAX_LIST];
    for (uint32_t slot = 0; slot < state->count;) {
        uint32_t count = 0;
        for (; slot < state->count && count < MOTE_MAX_LIST; slot++)
            if (state->status[slot] == MOTE_ALIVE)
                slots[count++] = slot;
        if (count)
            put_batch(out, state, slots, count);
    }
}

bool mote_get_state(mote_reader *in, mote_predictor *state) {
    uint32_t first = state->count, count = mote_get_list_length(in);
    uint64_t columns = mote_get_varint(in);
    if (!count || (columns & REQUIRED_COLUMNS) != REQUIRED_COLUMNS || !mote_predictor_append(state, count))
        return false;
    for (uint32_t column = 0; column < MOTE_STATE_COLUMNS; column++)
        if (columns >> column & 1 &&
            !(mote_predictor_need(state, column) && mote_get_column(in, &state->column[column][first].bits, count)))
            return false;
    return true;
}
