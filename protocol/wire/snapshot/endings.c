/* The ends of paths that no snapshot shows: where those that died since the last were last alive, and where newborns
 * that have already left the model were first. It is only drawn, and changes no state. */
#include "protocol/wire/snapshot/quad.h"
#include "protocol/wire/snapshot/sections.h"

typedef struct {
    uint32_t count;
    uint32_t numbers[MOTE_BATCH]; /* slots; but after a dead one, each later slot that is not alive counts one more */
    uint32_t early[MOTE_BATCH], offsets[3][MOTE_BATCH];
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
static uint32_t early_by_age(const mote_track *track, uint32_t slot) {
    uint32_t age = track->column[MOTE_AGE][slot].bits, life = track->column[MOTE_LIFE][slot].bits;
    return (age - (life << MOTE_LIFE_SHIFT)) / MOTE_AGE_UNITS + 1;
}

/* Fills the batch's next entry, and returns whether the sighting is off the model's path. */
static bool locate(batch *b, const mote_track *track, uint32_t slot, const mote_sighting *seen, float tolerance) {
    uint32_t early = track->span - seen->tick;
    float offset[3];
    bool strayed = false;
    for (uint32_t axis = 0; axis < 3; axis++) {
        offset[axis] = seen->position[axis] - mote_track_traced_back(track, slot, axis, (float)early);
        strayed |= seen->tick > 0 && __builtin_fabsf(offset[axis]) > tolerance;
    }
    b->early[b->count] = early;
    for (uint32_t axis = 0; axis < 3; axis++)
        b->offsets[axis][b->count] = strayed ? mote_zigzag(mote_nearest(offset[axis] / tolerance)) : 0;
    return strayed;
}

/* Fills the batch's next entry for a dead slot, and returns whether a viewer needs it. */
static bool describe(batch *b, const mote_track *track, uint32_t slot, const mote_sighting *last, float tolerance) {
    bool strayed = locate(b, track, slot, last, tolerance);
    /* The swerve that is predicted for the dead would bend their way. */
    bool swerves = track->model.wanders != 0 && last->tick > 0;
    return strayed || swerves || track->fate[slot] == MOTE_REMOVED || b->early[b->count] != early_by_age(track, slot);
}

static void put_beginnings(mote_buffer *out, batch *b, const mote_track *track, const mote_watch *watch,
                           float tolerance) {
    for (uint32_t slot = track->first_born, next = 0; slot < track->count && next < watch->newborn_count; slot++) {
        if (track->fate[slot] != MOTE_ALIVE || track->column[MOTE_ID][slot].bits != watch->newborns[next].id)
            continue;
        const mote_sighting *first = &watch->newborns[next++].first;
        if (first->tick < track->span && locate(b, track, slot, first, tolerance))
            b->numbers[b->count++] = slot;
        if (b->count == MOTE_BATCH)
            put_batch(out, b, tolerance);
    }
    if (b->count)
        put_batch(out, b, tolerance);
}

void mote_put_endings(mote_buffer *out, const mote_track *track, const mote_watch *watch, float tolerance) {
    batch b;
    b.count = 0;
    const mote_young *brief = watch->young;
    uint32_t number = 0, slot = watch->sighting_count ? 0 : track->first_born;
    for (uint32_t end = watch->young_count ? track->count : track->first_born; slot < end; slot++) {
        if (track->fate[slot] == MOTE_ALIVE)
            continue;
        number = b.count ? number + 1 : slot;
        if (describe(&b, track, slot, slot < track->first_born ? &watch->sightings[slot] : &brief++->last, tolerance))
            b.numbers[b.count++] = number;
        if (b.count == MOTE_BATCH)
            put_batch(out, &b, tolerance);
    }
    if (b.count)
        put_batch(out, &b, tolerance);
    put_beginnings(out, &b, track, watch, tolerance);
}

static bool read_entry(const batch *b, uint32_t i, float step, const mote_track *track, uint32_t slot,
                       mote_ending *entry) {
    *entry = (mote_ending){.slot = slot, .early = (float)b->early[i]};
    for (uint32_t axis = 0; axis < 3; axis++)
        entry->offset[axis] = (float)(int32_t)mote_unzigzag(b->offsets[axis][i]) * step;
    return b->early[i] > 0 && b->early[i] <= track->span;
}

static bool keep_beginnings(const batch *b, float step, mote_track *track) {
    size_t beginnings = (size_t)track->beginning_count + b->count;
    if (beginnings > track->count ||
        !mote_reserve(&track->beginnings, &track->beginning_capacity, beginnings, sizeof *track->beginnings))
        return false;
    for (uint32_t i = 0; i < b->count; i++)
        if (!read_entry(b, i, step, track, b->numbers[i], &track->beginnings[track->beginning_count++]))
            return false;
    return true;
}

bool mote_get_endings(mote_reader *in, mote_track *track) {
    batch b;
    if (!(b.count = mote_get_slots(in, b.numbers, track->count)) || !mote_get_column(in, b.early, b.count))
        return false;
    float step = mote_get_f32(in);
    for (uint32_t axis = 0; axis < 3; axis++)
        if (!mote_get_list(in, b.offsets[axis], b.count))
            return false;
    if (track->fate[b.numbers[0]] == MOTE_ALIVE)
        return keep_beginnings(&b, step, track);
    size_t endings = (size_t)track->ending_count + b.count;
    if (endings > track->gone ||
        !mote_reserve(&track->endings, &track->ending_capacity, endings, sizeof *track->endings))
        return false;
    for (uint32_t i = 0, slot = b.numbers[0], number = slot; i < b.count; slot++) {
        if (slot == track->count)
            return false;
        if (track->fate[slot] == MOTE_ALIVE || number++ != b.numbers[i])
            continue;
        if (!read_entry(&b, i++, step, track, slot, &track->endings[track->ending_count++]))
            return false;
    }
    return true;
}
