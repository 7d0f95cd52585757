/* Brief particles, which were born and died between two snapshots. Each travels as a birth that is removed at once. */
#include "protocol/wire/snapshot/sample.h"
#include "protocol/wire/snapshot/sections.h"

/* Gives it the state at the snapshot that a viewer traces back to its place of birth. */
static void carry_forward(mote_young *brief, const mote_track *track) {
    const mote_model *model = &track->model;
    float ticks = (float)(track->span - brief->first_tick), seconds = ticks * MOTE_TICK_SECONDS;
    float age = brief->channel[MOTE_AGE].number * MOTE_TICK_SECONDS;
    for (uint32_t axis = 0; axis < 3; axis++) {
        float *x = &brief->channel[MOTE_X + axis].number, *v = &brief->channel[MOTE_VX + axis].number;
        *x -= mote_model_flight(model, axis, *v, age);
        *v = (*v + model->acceleration[axis] * seconds) / (1 + model->drag * seconds);
        *x += mote_model_flight(model, axis, *v, age + seconds);
    }
    brief->channel[MOTE_AGE].number += ticks;
}

void mote_prepare_briefs(mote_watch *watch, const mote_track *track, uint32_t halvings) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < watch->young_count; i++)
        if (mote_sample_has(watch->young[i].channel[MOTE_ID].bits, halvings)) {
            watch->young[kept] = watch->young[i];
            carry_forward(&watch->young[kept++], track);
        }
    watch->young_count = kept;
    kept = 0;
    for (uint32_t i = 0; i < watch->newborn_count; i++)
        if (mote_sample_has(watch->newborns[i].id, halvings))
            watch->newborns[kept++] = watch->newborns[i];
    watch->newborn_count = kept;
}

void mote_truth_add_briefs(mote_truth *truth, const mote_track *track) {
    uint32_t living = truth->count, left = truth->brief_count;
    truth->count += left;
    while (left) {
        const mote_word *brief = truth->briefs[left - 1].channel;
        uint32_t slot = living + left - 1;
        if (living > track->count && mote_truth_read(truth, living - 1, MOTE_AGE).number < brief[MOTE_AGE].number) {
            truth->source[slot] = truth->source[--living];
            for (uint32_t axis = 0; axis < 3; axis++)
                truth->position[axis][slot] = truth->position[axis][living];
            continue;
        }
        truth->source[slot] = MOTE_FIRST_BRIEF + --left;
        for (uint32_t axis = 0; axis < 3; axis++)
            truth->position[axis][slot] = brief[MOTE_X + axis].number;
        for (uint32_t channel = MOTE_FIRST_LAZY; channel < MOTE_FIRST_UNSEEN; channel++)
            truth->varies[channel] |= brief[channel].bits != truth->uniform[channel].bits;
    }
}

void mote_put_brief_fates(mote_buffer *out, mote_track *track, const mote_truth *truth) {
    uint32_t slots[MOTE_BATCH];
    for (uint32_t slot = track->first_born, left = truth->brief_count; left;) {
        uint32_t count = 0;
        for (; count < left && count < MOTE_BATCH; slot++)
            if (truth->source[slot] >= MOTE_FIRST_BRIEF)
                slots[count++] = slot;
        left -= count;
        uint32_t start = mote_section_begin(out, MOTE_SECTION_FATES);
        mote_put_slots(out, slots, count);
        mote_section_apply(out, start, mote_get_fates, track);
    }
}
