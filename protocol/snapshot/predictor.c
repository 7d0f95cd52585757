#include "protocol/snapshot/predictor.h"

#include "protocol/snapshot/float4.h"
#include "protocol/snapshot/lists.h"

/* Views promise that arrays are readable up to a multiple of this. */
#define PADDING 8

bool mote_predictor_init(mote_predictor *predictor, bool drawn) {
    *predictor =
        (mote_predictor){.drawn = drawn, .capacity = PADDING, .model = {.size_scale = 1, .tint.r = MOTE_UNSET}};
    /* Fixed by the wire format, whatever this engine's own defaults are. */
    predictor->defaults[MOTE_ASPECT].number = predictor->defaults[MOTE_ENERGY].number = 1;
    predictor->defaults[MOTE_COLOR].bits = UINT32_MAX;
    predictor->status = mote_allocate_zeroed(predictor->capacity);
    bool ready = predictor->status;
    for (uint32_t column = 0; column < MOTE_FIRST_LAZY; column++)
        ready = ready && mote_predictor_need(predictor, column);
    for (uint32_t axis = 0; drawn && axis < 3; axis++)
        ready = ready && mote_predictor_need(predictor, MOTE_FROM_X + axis);
    return ready;
}

void mote_predictor_free(mote_predictor *predictor) {
    for (uint32_t column = 0; column < MOTE_COLUMNS; column++) {
        mote_release(predictor->column[column]);
        mote_release(predictor->spare[column]);
    }
    mote_release(predictor->status);
    mote_release(predictor->bends);
    mote_release(predictor->endings);
    mote_release(predictor->beginnings);
    *predictor = (mote_predictor){0};
}

static void fill_default(mote_predictor *predictor, uint32_t column, uint32_t first, uint32_t end) {
    uint32_t channel = column >= MOTE_FROM_HEAT ? column - MOTE_FROM_HEAT + MOTE_HEAT : column;
    mote_word value = channel < MOTE_FIRST_UNSEEN ? predictor->defaults[channel] : (mote_word){0};
    mote_word *words = predictor->column[column];
    for (uint32_t slot = first; slot < end; slot++)
        words[slot] = value;
}

static bool is_level(uint32_t column) {
    return column == MOTE_HEAT || column == MOTE_ENERGY;
}

static bool add_column(mote_predictor *predictor, uint32_t column) {
    if (predictor->column[column])
        return true;
    mote_word *spare = predictor->spare[column];
    predictor->spare[column] = NULL;
    predictor->column[column] = spare ? spare : mote_allocate_zeroed(predictor->capacity * sizeof(mote_word));
    if (predictor->column[column])
        fill_default(predictor, column, 0, predictor->count);
    return predictor->column[column];
}

bool mote_predictor_need(mote_predictor *predictor, uint32_t column) {
    if (predictor->drawn && is_level(column) && !add_column(predictor, column - MOTE_HEAT + MOTE_FROM_HEAT))
        return false;
    return add_column(predictor, column);
}

static void remove_column(mote_predictor *predictor, uint32_t column) {
    if (predictor->column[column])
        predictor->spare[column] = predictor->column[column];
    predictor->column[column] = NULL;
}

void mote_predictor_drop(mote_predictor *predictor, uint32_t column) {
    remove_column(predictor, column);
    if (is_level(column))
        remove_column(predictor, column - MOTE_HEAT + MOTE_FROM_HEAT);
}

bool mote_predictor_set_model(mote_predictor *predictor, const mote_motion_model *model) {
    predictor->model = *model;
    if (model->wanders != 0)
        mote_predictor_drop(predictor, MOTE_HELD);
    for (uint32_t column = MOTE_RESIDUAL; column < MOTE_SITE; column++) {
        if (model->wanders == 0)
            mote_predictor_drop(predictor, column);
        else if (!mote_predictor_need(predictor, column))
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

static bool grow(mote_predictor *predictor, uint32_t needed) {
    uint32_t capacity = (needed + needed / 2 + PADDING) / PADDING * PADDING;
    for (uint32_t column = 0; column < MOTE_COLUMNS; column++) {
        mote_release(predictor->spare[column]);
        predictor->spare[column] = NULL;
        if (!predictor->column[column])
            continue;
        mote_word *words =
            enlarged(predictor->column[column], predictor->count * sizeof *words, capacity * sizeof *words);
        if (!words)
            return false;
        predictor->column[column] = words;
    }
    uint8_t *status = enlarged(predictor->status, predictor->count, capacity);
    if (!status)
        return false;
    predictor->status = status;
    predictor->capacity = capacity;
    return true;
}

bool mote_predictor_append(mote_predictor *predictor, uint32_t count) {
    uint32_t end = predictor->count + count;
    if (end > MOTE_MAX_SLOTS || (end > predictor->capacity && !grow(predictor, end)))
        return false;
    for (uint32_t column = MOTE_FIRST_LAZY; column < MOTE_COLUMNS; column++)
        if (predictor->column[column])
            fill_default(predictor, column, predictor->count, end);
    mote_zero(predictor->status + predictor->count, count);
    predictor->count = end;
    return true;
}

static void forget_the_dead(mote_predictor *predictor) {
    uint32_t kept[MOTE_MAX_LIST], to = 0, from = 0;
    while (from < predictor->count && from - to < predictor->gone) {
        uint32_t count = 0, end = predictor->count - from > MOTE_MAX_LIST ? from + MOTE_MAX_LIST : predictor->count;
        for (; from < end; from++) {
            kept[count] = from;
            count += predictor->status[from] == MOTE_ALIVE;
        }
        for (uint32_t column = 0; column < MOTE_STATE_COLUMNS; column++) {
            mote_word *words = predictor->column[column];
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
        if (predictor->column[column])
            mote_copy(predictor->column[column] + to, predictor->column[column] + from,
                      (predictor->count - from) * sizeof(mote_word));
    predictor->count -= from - to;
}

static void remember(mote_predictor *predictor, uint32_t column, uint32_t from_column) {
    if (predictor->column[from_column])
        mote_copy(predictor->column[from_column], predictor->column[column], predictor->count * sizeof(mote_word));
}

static void grow_older(mote_predictor *predictor) {
    mote_word *age = predictor->column[MOTE_AGE];
    const mote_word *life = predictor->column[MOTE_LIFE];
    uint8_t *status = predictor->status;
    uint32_t count = predictor->count, elapsed = predictor->span * MOTE_AGE_UNITS;
    uint4 gone = {0};
    for (uint32_t i = 0; i < count; i += 4) {
        UINT4(age + i) += elapsed;
        uint4 expired =
            (uint4)((UINT4(age + i) >> MOTE_LIFE_SHIFT >= UINT4(life + i)) & ((uint4){0, 1, 2, 3} + i < count));
        uint32_t deaths = uint4_pack_bytes(expired & MOTE_EXPIRED);
        __builtin_memcpy(status + i, &deaths, sizeof deaths);
        gone -= expired;
    }
    predictor->gone = gone[0] + gone[1] + gone[2] + gone[3];
}

static void coast(mote_predictor *predictor, uint32_t axis) {
    mote_word *x = predictor->column[MOTE_X + axis], *v = predictor->column[MOTE_VX + axis];
    const mote_word *held = predictor->column[MOTE_HELD];
    mote_motion_model model = predictor->model;
    for (uint32_t i = 0, count = predictor->count; i < count; i += 4) {
        float4 acceleration = float4_splat(model.acceleration[axis]), velocity = FLOAT4(v + i);
        if (held)
            acceleration = (float4)((int4)acceleration & ((UINT4(held + i) & 1u << axis) == 0));
        FLOAT4(x + i) += velocity * model.reach + acceleration * model.fall;
        FLOAT4(v + i) = velocity * model.keep + acceleration * model.reach;
    }
}

void mote_predictor_advance(mote_predictor *predictor, uint32_t span) {
    forget_the_dead(predictor);
    predictor->span = span;
    predictor->first_born = predictor->count;
    predictor->bend_count = predictor->ending_count = predictor->beginning_count = 0;
    remember(predictor, MOTE_HEAT, MOTE_FROM_HEAT);
    remember(predictor, MOTE_ENERGY, MOTE_FROM_HEAT + 1);
    grow_older(predictor);
    for (uint32_t axis = 0; axis < 3; axis++) {
        remember(predictor, MOTE_X + axis, MOTE_FROM_X + axis);
        coast(predictor, axis);
    }
}

float mote_predictor_traced_back(const mote_predictor *predictor, uint32_t slot, uint32_t axis, float ticks) {
    float x = predictor->column[MOTE_X + axis][slot].number, v = predictor->column[MOTE_VX + axis][slot].number;
    return mote_predictor_holds(predictor, slot, axis)
               ? x
               : x - mote_model_flight(&predictor->model, axis, v, ticks * MOTE_TICK_SECONDS);
}
