/* The ends of paths that no snapshot shows: where those that died since the last were last alive, and where newborns
 * that have already left the model were first. It is only drawn, and changes no state. */
#include "protocol/snapshot/float4.h"
#include "protocol/snapshot/sections.h"

typedef struct {
    uint32_t count;
    uint32_t
        numbers[MOTE_MAX_LIST]; /* slots; but after a dead one, each later slot that is not alive counts one more */
    uint32_t early[MOTE_MAX_LIST], offsets[3][MOTE_MAX_LIST];
} batch;

static void put_batch(mote_buffer *out, batch *b, float step) {
    uint32_t start = mote_section_begin(out, MOTE_SECTION_ENDINGS);
    mote_put_slots(out, b->numbers, b->count);
    mote_put_column(out, b->early, b->count);
    mote_put_f32(out, step);
    for (uint32_t axis = 0; axis < 3; axis++)
        mote_put_list(out, b->offsets[axis], b->count);
    mote_close_block(out, start);
    b->count = 0;
}

/* How many ticks before the snapshot an expired slot was last alive. */
static uint32_t early_by_age(const mote_predictor *state, uint32_t slot) {
    uint32_t age = state->column[MOTE_AGE][slot].bits, life = state->column[MOTE_LIFE][slot].bits;
    return (age - (life << MOTE_LIFE_SHIFT)) / MOTE_AGE_UNITS + 1;
}

/* Fills the batch's next entry, and returns whether the observation is off the model's path. */
static bool locate(batch *b, const mote_predictor *state, uint32_t slot, const mote_observation *seen,
                   float tolerance) {
    uint32_t early = state->span - seen->tick;
    float offset[3];
    bool is_off = false;
    for (uint32_t axis = 0; axis < 3; axis++) {
        offset[axis] = seen->position[axis] - mote_predictor_traced_back(state, slot, axis, (float)early);
        is_off |= seen->tick > 0 && __builtin_fabsf(offset[axis]) > tolerance;
    }
    b->early[b->count] = early;
    for (uint32_t axis = 0; axis < 3; axis++)
        b->offsets[axis][b->count] = is_off ? mote_zigzag(mote_round_to_word(offset[axis] / tolerance)) : 0;
    return is_off;
}

/* Fills the batch's next entry for a dead slot, and returns whether a viewer needs it. */
static bool describe(batch *b, const mote_predictor *state, uint32_t slot, const mote_observation *last,
                     float tolerance) {
    bool is_off = locate(b, state, slot, last, tolerance);
    /* The residual that is predicted for the dead would bend their way. */
    bool residuals = state->model.wanders != 0 && last->tick > 0;
    return is_off || residuals || state->status[slot] == MOTE_REMOVED ||
           b->early[b->count] != early_by_age(state, slot);
}

static void put_beginnings(mote_buffer *out, batch *b, const mote_predictor *state, const mote_observer *observer,
                           float tolerance) {
    for (uint32_t slot = state->first_born, next = 0; slot < state->count && next < observer->newborn_count; slot++) {
        if (state->status[slot] != MOTE_ALIVE || state->column[MOTE_ID][slot].bits != observer->newborns[next].id)
            continue;
        const mote_observation *first = &observer->newborns[next++].first;
        if (first->tick < state->span && locate(b, state, slot, first, tolerance))
            b->numbers[b->count++] = slot;
        if (b->count == MOTE_MAX_LIST)
            put_batch(out, b, tolerance);
    }
    if (b->count)
        put_batch(out, b, tolerance);
}

void mote_put_endings(mote_buffer *out, const mote_predictor *state, const mote_observer *observer, float tolerance) {
    batch b;
    b.count = 0;
    const mote_recent_birth *transient = observer->recent;
    uint32_t number = 0, slot = observer->observation_count ? 0 : state->first_born;
    for (uint32_t end = observer->recent_count ? state->count : state->first_born; slot < end; slot++) {
        if (state->status[slot] == MOTE_ALIVE)
            continue;
        number = b.count ? number + 1 : slot;
        if (describe(&b, state, slot, slot < state->first_born ? &observer->observations[slot] : &transient++->last,
                     tolerance))
            b.numbers[b.count++] = number;
        if (b.count == MOTE_MAX_LIST)
            put_batch(out, &b, tolerance);
    }
    if (b.count)
        put_batch(out, &b, tolerance);
    put_beginnings(out, &b, state, observer, tolerance);
}

static bool read_entry(const batch *b, uint32_t i, float step, const mote_predictor *state, uint32_t slot,
                       mote_ending *entry) {
    *entry = (mote_ending){.slot = slot, .early = (float)b->early[i]};
    for (uint32_t axis = 0; axis < 3; axis++)
        entry->offset[axis] = (float)(int32_t)mote_unzigzag(b->offsets[axis][i]) * step;
    return b->early[i] > 0 && b->early[i] <= state->span;
}

static bool keep_beginnings(const batch *b, float step, mote_predictor *state) {
    size_t beginnings = (size_t)state->beginning_count + b->count;
    if (beginnings > state->count ||
        !mote_reserve(&state->beginnings, &state->beginning_capacity, beginnings, sizeof *state->beginnings))
        return false;
    for (uint32_t i = 0; i < b->count; i++)
        if (!read_entry(b, i, step, state, b->numbers[i], &state->beginnings[state->beginning_count++]))
            return false;
    return true;
}

bool mote_get_endings(mote_reader *in, mote_predictor *state) {
    batch b;
    if (!(b.count = mote_get_slots(in, b.numbers, state->count)) || !mote_get_column(in, b.early, b.count))
        return false;
    float step = mote_get_f32(in);
    for (uint32_t axis = 0; axis < 3; axis++)
        if (!mote_get_list(in, b.offsets[axis], b.count))
            return false;
    if (state->status[b.numbers[0]] == MOTE_ALIVE)
        return keep_beginnings(&b, step, state);
    size_t endings = (size_t)state->ending_count + b.count;
    if (endings > state->gone ||
        !mote_reserve(&state->endings, &state->ending_capacity, endings, sizeof *state->endings))
        return false;
    for (uint32_t i = 0, slot = b.numbers[0], number = slot; i < b.count; slot++) {
        if (slot == state->count)
            return false;
        if (state->status[slot] == MOTE_ALIVE || number++ != b.numbers[i])
            continue;
        if (!read_entry(&b, i++, step, state, slot, &state->endings[state->ending_count++]))
            return false;
    }
    return true;
}
