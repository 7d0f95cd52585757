/* The numbers of the attributes that a look reads. Nothing says what they mean, so each run of slots gets a step from
 * its own spread. Steps are powers of two, which keeps whole numbers exact. */
#include "protocol/snapshot/sections.h"

#define COARSEST_STEP (1.0f / 512)
#define STEPS_IN_SPREAD 1024.0f
#define MOST_STEPS 1e9f
#define EXPONENT_BITS 0x7f800000U

/* 0 when they are to travel bit for bit. */
static float step_for(const mote_word *values, const mote_word *known, uint32_t count) {
    float low = __FLT_MAX__, high = -__FLT_MAX__, furthest = 0;
    bool are_whole = true;
    for (uint32_t i = 0; i < count; i++) {
        float value = values[i].number, change = value - known[i].number;
        low = mote_min(low, value);
        high = mote_max(high, value);
        furthest = mote_max(furthest, __builtin_fabsf(change));
        are_whole = are_whole && change == (float)(int32_t)mote_round_to_word(change);
    }
    mote_word step = {mote_min((high - low) / STEPS_IN_SPREAD, COARSEST_STEP)};
    step.bits &= EXPONENT_BITS;
    step.number = are_whole ? 1 : step.number;
    return furthest < step.number * MOST_STEPS ? step.number : 0;
}

static void put_run(mote_buffer *out, mote_predictor *state, const mote_actual *actual,
                    const mote_followed_attribute *attribute, uint32_t first, uint32_t count) {
    const mote_word *known = state->column[MOTE_ATTRIBUTE + attribute->number] + first;
    mote_word values[MOTE_MAX_LIST];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t source = actual->source[first + i];
        if (source < MOTE_FIRST_TRANSIENT) {
            values[i] = attribute->living[source];
        } else if (source == MOTE_NOWHERE) {
            values[i] = known[i];
        } else {
            const mote_recent_birth *transient = &actual->transients[source - MOTE_FIRST_TRANSIENT];
            bool has_it = attribute->slot < transient->attribute_count;
            values[i] = has_it ? attribute->transient[transient->first_attribute + attribute->slot] : known[i];
        }
    }
    float step = step_for(values, known, count);
    uint32_t any = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (step > 0)
            values[i].bits = mote_round_to_word((values[i].number - known[i].number) / step);
        any |= step > 0 ? values[i].bits : values[i].bits ^ known[i].bits;
    }
    if (!any)
        return;
    uint32_t start = mote_section_begin(out, MOTE_SECTION_ATTRIBUTES);
    mote_put_u8(out, (uint8_t)attribute->number);
    mote_put_varint(out, first);
    mote_put_varint(out, count);
    mote_put_f32(out, step);
    mote_put_column(out, &values[0].bits, count);
    mote_section_apply(out, start, mote_get_attributes, state);
}

void mote_put_attributes(mote_buffer *out, mote_predictor *state, const mote_actual *actual,
                         const mote_followed_attribute *attribute) {
    out->failed |= !mote_predictor_need(state, MOTE_ATTRIBUTE + attribute->number);
    /* Survivors' changes are small beside newborns' values, so they are not coded together. */
    for (uint32_t first = attribute->may_have_changed ? 0 : state->first_born; first < state->count && !out->failed;) {
        uint32_t count = mote_list_length(first, first < state->first_born ? state->first_born : state->count);
        put_run(out, state, actual, attribute, first, count);
        first += count;
    }
}

bool mote_get_attributes(mote_reader *in, mote_predictor *state) {
    uint32_t number = mote_get_u8(in);
    uint64_t first = mote_get_varint(in);
    uint32_t count = mote_get_list_length(in), values[MOTE_MAX_LIST];
    float step = mote_get_f32(in);
    if (in->failed || number >= MOTE_MAX_ATTRIBUTES || first > state->count || first + count > state->count ||
        !mote_get_column(in, values, count) || !mote_predictor_need(state, MOTE_ATTRIBUTE + number))
        return false;
    mote_word *words = state->column[MOTE_ATTRIBUTE + number];
    if (state->drawn && first < state->first_born && !state->has_new_attributes &&
        !state->column[MOTE_FROM_ATTRIBUTE + number]) {
        if (!mote_predictor_need(state, MOTE_FROM_ATTRIBUTE + number))
            return false;
        mote_copy(state->column[MOTE_FROM_ATTRIBUTE + number], words, state->count * sizeof *words);
    }
    for (uint32_t i = 0; i < count; i++) {
        mote_word *word = &words[first + i];
        *word =
            step == 0 ? (mote_word){.bits = values[i]} : (mote_word){word->number + (float)(int32_t)values[i] * step};
    }
    return true;
}
