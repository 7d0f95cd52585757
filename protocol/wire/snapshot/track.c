#include "protocol/wire/snapshot/track.h"

#include "protocol/wire/snapshot/lists.h"
#include "protocol/wire/snapshot/quad.h"

/* Views promise that arrays are readable up to a multiple of this. */
#define PADDING 8

bool mote_track_init(mote_track *track, bool drawn) {
    *track = (mote_track){.drawn = drawn, .capacity = PADDING, .model = {.size_scale = 1, .tint.r = MOTE_UNSET}};
    /* Fixed by the wire format, whatever this engine's own defaults are. */
    track->usual[MOTE_ASPECT].number = track->usual[MOTE_ENERGY].number = 1;
    track->usual[MOTE_COLOR].bits = UINT32_MAX;
    track->fate = mote_allocate_zeroed(track->capacity);
    bool ready = track->fate;
    for (uint32_t column = 0; column < MOTE_FIRST_LAZY; column++)
        ready = ready && mote_track_need(track, column);
    for (uint32_t axis = 0; drawn && axis < 3; axis++)
        ready = ready && mote_track_need(track, MOTE_FROM_X + axis);
    return ready;
}

void mote_track_free(mote_track *track) {
    for (uint32_t column = 0; column < MOTE_COLUMNS; column++) {
        mote_release(track->column[column]);
        mote_release(track->spare[column]);
    }
    mote_release(track->fate);
    mote_release(track->corners);
    mote_release(track->endings);
    mote_release(track->beginnings);
    *track = (mote_track){0};
}

static void fill_usual(mote_track *track, uint32_t column, uint32_t first, uint32_t end) {
    uint32_t channel = column >= MOTE_FROM_HEAT ? column - MOTE_FROM_HEAT + MOTE_HEAT : column;
    mote_word value = channel < MOTE_FIRST_UNSEEN ? track->usual[channel] : (mote_word){0};
    mote_word *words = track->column[column];
    for (uint32_t slot = first; slot < end; slot++)
        words[slot] = value;
}

static bool is_level(uint32_t column) {
    return column == MOTE_HEAT || column == MOTE_ENERGY;
}

static bool add_column(mote_track *track, uint32_t column) {
    if (track->column[column])
        return true;
    mote_word *spare = track->spare[column];
    track->spare[column] = NULL;
    track->column[column] = spare ? spare : mote_allocate_zeroed(track->capacity * sizeof(mote_word));
    if (track->column[column])
        fill_usual(track, column, 0, track->count);
    return track->column[column];
}

bool mote_track_need(mote_track *track, uint32_t column) {
    if (track->drawn && is_level(column) && !add_column(track, column - MOTE_HEAT + MOTE_FROM_HEAT))
        return false;
    return add_column(track, column);
}

static void remove_column(mote_track *track, uint32_t column) {
    if (track->column[column])
        track->spare[column] = track->column[column];
    track->column[column] = NULL;
}

void mote_track_drop(mote_track *track, uint32_t column) {
    remove_column(track, column);
    if (is_level(column))
        remove_column(track, column - MOTE_HEAT + MOTE_FROM_HEAT);
}

bool mote_track_set_model(mote_track *track, const mote_model *model) {
    track->model = *model;
    if (model->wanders != 0)
        mote_track_drop(track, MOTE_HELD);
    for (uint32_t column = MOTE_SWERVE; column < MOTE_SITE; column++) {
        if (model->wanders == 0)
            mote_track_drop(track, column);
        else if (!mote_track_need(track, column))
            return false;
    }
    return true;
}

static void *enlarged(void *old, size_t used, size_t size) {
    void *grown = mote_allocate_zeroed(size);
    if (grown) {
        mote_copy(grown, old, used);
        mote_release(old);
    }
    return grown;
}

static bool grow(mote_track *track, uint32_t needed) {
    uint32_t capacity = (needed + needed / 2 + PADDING) / PADDING * PADDING;
    for (uint32_t column = 0; column < MOTE_COLUMNS; column++) {
        mote_release(track->spare[column]);
        track->spare[column] = NULL;
        if (!track->column[column])
            continue;
        mote_word *words = enlarged(track->column[column], track->count * sizeof *words, capacity * sizeof *words);
        if (!words)
            return false;
        track->column[column] = words;
    }
    uint8_t *fate = enlarged(track->fate, track->count, capacity);
    if (!fate)
        return false;
    track->fate = fate;
    track->capacity = capacity;
    return true;
}

bool mote_track_append(mote_track *track, uint32_t count) {
    uint32_t end = track->count + count;
    if (end > MOTE_MAX_TRACKED || (end > track->capacity && !grow(track, end)))
        return false;
    for (uint32_t column = MOTE_FIRST_LAZY; column < MOTE_COLUMNS; column++)
        if (track->column[column])
            fill_usual(track, column, track->count, end);
    mote_zero(track->fate + track->count, count);
    track->count = end;
    return true;
}

static void forget_the_dead(mote_track *track) {
    uint32_t kept[MOTE_BATCH], to = 0, from = 0;
    while (from < track->count && from - to < track->gone) {
        uint32_t count = 0, end = track->count - from > MOTE_BATCH ? from + MOTE_BATCH : track->count;
        for (; from < end; from++) {
            kept[count] = from;
            count += track->fate[from] == MOTE_ALIVE;
        }
        for (uint32_t column = 0; column < MOTE_STATE_COLUMNS; column++) {
            mote_word *words = track->column[column];
            if (!words)
                continue;
#pragma GCC unroll 4
            for (size_t i = 0; i < count; i++)
                (words + to)[i] = words[kept[i]];
        }
        to += count;
    }
    /* Deaths fall among the oldest, so what is left moves in one piece. */
    for (uint32_t column = 0; from != to && column < MOTE_STATE_COLUMNS; column++)
        if (track->column[column])
            mote_copy(track->column[column] + to, track->column[column] + from,
                      (track->count - from) * sizeof(mote_word));
    track->count -= from - to;
}

static void remember(mote_track *track, uint32_t column, uint32_t from_column) {
    if (track->column[from_column])
        mote_copy(track->column[from_column], track->column[column], track->count * sizeof(mote_word));
}

static void grow_older(mote_track *track) {
    mote_word *age = track->column[MOTE_AGE];
    const mote_word *life = track->column[MOTE_LIFE];
    uint8_t *fate = track->fate;
    uint32_t count = track->count, elapsed = track->span * MOTE_AGE_UNITS;
    uint4 gone = {0};
    for (uint32_t i = 0; i < count; i += 4) {
        UINT4(age + i) += elapsed;
        uint4 expired =
            (uint4)((UINT4(age + i) >> MOTE_LIFE_SHIFT >= UINT4(life + i)) & ((uint4){0, 1, 2, 3} + i < count));
        uint32_t fates = uint4_pack_bytes(expired & MOTE_EXPIRED);
        __builtin_memcpy(fate + i, &fates, sizeof fates);
        gone -= expired;
    }
    track->gone = gone[0] + gone[1] + gone[2] + gone[3];
}

static void coast(mote_track *track, uint32_t axis) {
    mote_word *x = track->column[MOTE_X + axis], *v = track->column[MOTE_VX + axis];
    const mote_word *held = track->column[MOTE_HELD];
    mote_model model = track->model;
    for (uint32_t i = 0, count = track->count; i < count; i += 4) {
        float4 acceleration = float4_splat(model.acceleration[axis]), velocity = FLOAT4(v + i);
        if (held)
            acceleration = (float4)((int4)acceleration & ((UINT4(held + i) & 1u << axis) == 0));
        FLOAT4(x + i) += velocity * model.reach + acceleration * model.fall;
        FLOAT4(v + i) = velocity * model.keep + acceleration * model.reach;
    }
}

void mote_track_advance(mote_track *track, uint32_t span) {
    forget_the_dead(track);
    track->span = span;
    track->first_born = track->count;
    track->corner_count = track->ending_count = track->beginning_count = 0;
    remember(track, MOTE_HEAT, MOTE_FROM_HEAT);
    remember(track, MOTE_ENERGY, MOTE_FROM_HEAT + 1);
    grow_older(track);
    for (uint32_t axis = 0; axis < 3; axis++) {
        remember(track, MOTE_X + axis, MOTE_FROM_X + axis);
        coast(track, axis);
    }
}

float mote_track_traced_back(const mote_track *track, uint32_t slot, uint32_t axis, float ticks) {
    float x = track->column[MOTE_X + axis][slot].number, v = track->column[MOTE_VX + axis][slot].number;
    return mote_track_holds(track, slot, axis)
               ? x
               : x - mote_model_flight(&track->model, axis, v, ticks * MOTE_TICK_SECONDS);
}
