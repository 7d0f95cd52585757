/* Transient particles, which were born and died between two snapshots. Each travels as a birth that is removed at once.
 */
#include "protocol/snapshot/sections.h"
#include "protocol/snapshot/subset.h"

/* Gives it the state at the snapshot that a viewer traces back to its place of birth. */
static void carry_forward(mote_recent_birth *transient, const mote_predictor *state) {
    const mote_motion_model *model = &state->model;
    float ticks = (float)(state->span - transient->first_tick), seconds = ticks * MOTE_TICK_SECONDS;
    float age = transient->channel[MOTE_AGE].number * MOTE_TICK_SECONDS;
    for (uint32_t axis = 0; axis < 3; axis++) {
        float *x = &transient->channel[MOTE_X + axis].number, *v = &transient->channel[MOTE_VX + axis].number;
        *x -= mote_model_flight(model, axis, *v, age);
        *v = (*v + model->acceleration[axis] * seconds) / (1 + model->drag * seconds);
        *x += mote_model_flight(model, axis, *v, age + seconds);
    }
    transient->channel[MOTE_AGE].number += ticks;
}

void mote_prepare_transients(mote_observer *observer, const mote_predictor *state, uint32_t halvings) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < observer->recent_count; i++)
        if (mote_subset_has(observer->recent[i].channel[MOTE_ID].bits, halvings)) {
            observer->recent[kept] = observer->recent[i];
            carry_forward(&observer->recent[kept++], state);
        }
    observer->recent_count = kept;
    kept = 0;
    for (uint32_t i = 0; i < observer->newborn_count; i++)
        if (mote_subset_has(observer->newborns[i].id, halvings))
            observer->newborns[kept++] = observer->newborns[i];
    observer->newborn_count = kept;
}

void mote_actual_add_transients(mote_actual *actual, const mote_predictor *state) {
    uint32_t living = actual->count, left = actual->transient_count;
    actual->count += left;
    while (left) {
        const mote_word *transient = actual->transients[left - 1].channel;
        uint32_t slot = living + left - 1;
        if (living > state->count &&
            mote_actual_read(actual, living - 1, MOTE_AGE).number < transient[MOTE_AGE].number) {
            actual->source[slot] = actual->source[--living];
            for (uint32_t axis = 0; axis < 3; axis++)
                actual->position[axis][slot] = actual->position[axis][living];
            continue;
        }
        actual->source[slot] = MOTE_FIRST_TRANSIENT + --left;
        for (uint32_t axis = 0; axis < 3; axis++)
            actual->position[axis][slot] = transient[MOTE_X + axis].number;
        for (uint32_t channel = MOTE_FIRST_LAZY; channel < MOTE_FIRST_UNSEEN; channel++)
            actual->varies[channel] |= transient[channel].bits != actual->uniform[channel].bits;
    }
}

void mote_put_transient_deaths(mote_buffer *out, mote_predictor *state, const mote_actual *actual) {
    uint32_t slots[MOTE_MAX_LIST];
    for (uint32_t slot = state->first_born, left = actual->transient_count; left;) {
        uint32_t count = 0;
        for (; count < left && count < MOTE_MAX_LIST; slot++)
            if (actual->source[slot] >= MOTE_FIRST_TRANSIENT)
                slots[count++] = slot;
        left -= count;
        uint32_t start = mote_section_begin(out, MOTE_SECTION_DEATHS);
        mote_put_slots(out, slots, count);
        mote_section_apply(out, start, mote_get_deaths, state);
    }
}
