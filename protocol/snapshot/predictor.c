#include "protocol/snapshot/predictor.h"

#include "protocol/snapshot/float4.h"
#include "protocol/snapshot/lists.h"

/* Views promise that arrays are readable up to a multiple of this. */
#define PADDING 8

bool mote_predictor_init(mote_predictor *state, bool drawn) {
    *state = (mote_predictor){.drawn = drawn, .capacity = PADDING, .model = {.size_scale = 1, .tint.r = MOTE_UNSET}};
    /* Fixed by the wire format, whatever this engine's own defaults are. */
    state->defaults[MOTE_ASPECT].number = state->defaults[MOTE_ENERGY].number = 1;
    state->defaults[MOTE_COLOR].bits = UINT32_MAX;
    state->status = mote_allocate_zeroed(state->capacity);
    bool ready = state->status;
    for (uint32_t column = 0; column < MOTE_FIRST_LAZY; column++)
        ready = ready && mote_predictor_need(state, column);
    for (uint32_t axis = 0; drawn && axis < 3; axis++)
        ready = ready && mote_predictor_need(state, MOTE_FROM_X + axis);
    return ready;
}

void mote_predictor_free(mote_predictor *state) {
    for (uint32_t column = 0; column < MOTE_COLUMNS; column++) {
        mote_release(state->column[column]);
        mote_release(state->spare[column]);
    }
    mote_release(state->status);
    mote_release(state->bends);
    mote_release(state->endings);
    mote_release(state->beginnings);
    *state = (mote_predictor){0};
}

static void fill_default(mote_predictor *state, uint32_t column, uint32_t first, uint32_t end) {
    uint32_t channel = column >= MOTE_FROM_HEAT ? column - MOTE_FROM_HEAT + MOTE_HEAT : column;
    mote_word value = channel < MOTE_FIRST_UNSEEN ? state->defaults[channel] : (mote_word){0};
    mote_word *words = state->column[column];
    for (uint32_t slot = first; slot < end; slot++)
        words[slot] = value;
}

static bool is_level(uint32_t column) {
    return column == MOTE_HEAT || column == MOTE_ENERGY;
}

static bool add_column(mote_predictor *state, uint32_t column) {
    if (state->column[column])
        return true;
    mote_word *spare = state->spare[column];
    state->spare[column] = NULL;
    state->column[column] = spare ? spare : mote_allocate_zeroed(state->capacity * sizeof(mote_word));
    if (state->column[column])
        fill_default(state, column, 0, state->count);
    return state->column[column];
}

bool mote_predictor_need(mote_predictor *state, uint32_t column) {
    if (state->drawn && is_level(column) && !add_column(state, column - MOTE_HEAT + MOTE_FROM_HEAT))
        return false;
    return add_column(state, column);
}

static void remove_column(mote_predictor *state, uint32_t column) {
    if (state->column[column])
        state->spare[column] = state->column[column];
    state->column[column] = NULL;
}

void mote_predictor_drop(mote_predictor *state, uint32_t column) {
    remove_column(state, column);
    if (is_level(column))
        remove_column(state, column - MOTE_HEAT + MOTE_FROM_HEAT);
}

void mote_predictor_drop_attributes(mote_predictor *state) {
    for (uint32_t number = 0; number < MOTE_MAX_ATTRIBUTES; number++)
        remove_column(state, MOTE_ATTRIBUTE + number);
}

bool mote_predictor_set_model(mote_predictor *state, const mote_motion_model *model) {
    state->model = *model;
    if (model->wanders != 0)
        mote_predictor_drop(state, MOTE_HELD);
    for (uint32_t column = MOTE_RESIDUAL; column < MOTE_SITE; column++) {
        if (model->wanders == 0)
            mote_predictor_drop(state, column);
        else if (!mote_predictor_need(state, column))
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

static bool grow(mote_predictor *state, uint32_t needed) {
    uint32_t capacity = (needed + needed / 2 + PADDING) / PADDING * PADDING;
    for (uint32_t column = 0; column < MOTE_COLUMNS; column++) {
        mote_release(state->spare[column]);
        state->spare[column] = NULL;
        if (!state->column[column])
            continue;
        mote_word *words = enlarged(state->column[column], state->count * sizeof *words, capacity * sizeof *words);
        if (!words)
            return false;
        state->column[column] = words;
    }
    uint8_t *status = enlarged(state->status, state->count, capacity);
    if (!status)
        return false;
    state->status = status;
    state->capacity = capacity;
    return true;
}

bool mote_predictor_append(mote_predictor *state, uint32_t count) {
    uint32_t end = state->count + count;
    if (end > MOTE_MAX_SLOTS || (end + PADDING > state->capacity && !grow(state, end)))
        return false;
    for (uint32_t column = MOTE_FIRST_LAZY; column < MOTE_COLUMNS; column++)
        if (state->column[column])
            fill_default(state, column, state->count, end);
    mote_zero(state->status + state->count, count);
    state->count = end;
    return true;
}

/* Deaths fall among the oldest, so the slots from `first` on move down in one piece, by `size`. Positions, velocities
 * and ages are about to be rewritten anyway, so those passes close the gap in them, which saves a pass over each. */
typedef struct {
    uint32_t first, size; /* `first` is a multiple of 4 */
} gap;

static bool is_advanced(uint32_t column) {
    return column < MOTE_VX + 3 || column == MOTE_AGE;
}

static uint32_t slot_before(gap left, uint32_t slot) {
    return slot < left.first ? slot : slot + left.size;
}

static gap remove_dead(mote_predictor *state) {
    uint32_t kept[MOTE_MAX_LIST], to = 0, from = 0;
    while (from < state->count && from - to < state->gone) {
        uint32_t count = 0, end = state->count - from > MOTE_MAX_LIST ? from + MOTE_MAX_LIST : state->count;
        for (; from < end; from++) {
            kept[count] = from;
            count += state->status[from] == MOTE_ALIVE;
        }
        for (uint32_t column = 0; column < MOTE_STATE_COLUMNS; column++) {
            mote_word *words = state->column[column];
            if (words)
                mote_gather_words(words + to, words, kept, count);
        }
        to += count;
    }
    MOTE_ASSERT(from - to == state->gone);
    gap left = {(to + 3) / 4 * 4, from - to};
    state->count -= left.size;
    for (uint32_t column = 0; left.size && column < MOTE_STATE_COLUMNS; column++) {
        uint32_t end = is_advanced(column) && left.first < state->count ? left.first : state->count;
        if (state->column[column])
            mote_copy(state->column[column] + to, state->column[column] + from, (end - to) * sizeof(mote_word));
    }
    return left;
}

static void remember(mote_predictor *state, uint32_t column, uint32_t from_column) {
    if (state->column[from_column])
        mote_copy(state->column[from_column], state->column[column], state->count * sizeof(mote_word));
}

static void grow_older(mote_predictor *state, gap left) {
    mote_word *age = state->column[MOTE_AGE];
    const mote_word *life = state->column[MOTE_LIFE];
    uint8_t *status = state->status;
    uint32_t count = state->count, elapsed = state->span * MOTE_AGE_UNITS;
    uint4 gone = {0};
    for (uint32_t i = 0; i < count; i += 4) {
        UINT4(age + i) = UINT4(age + slot_before(left, i)) + elapsed;
        uint4 expired =
            (uint4)((UINT4(age + i) >> MOTE_LIFE_SHIFT >= UINT4(life + i)) & ((uint4){0, 1, 2, 3} + i < count));
        uint32_t deaths = uint4_pack_bytes(expired & MOTE_EXPIRED);
        __builtin_memcpy(status + i, &deaths, sizeof deaths);
        gone -= expired;
    }
    state->gone = gone[0] + gone[1] + gone[2] + gone[3];
}

static void integrate(mote_predictor *state, gap left, uint32_t axis) {
    mote_word *x = state->column[MOTE_X + axis], *v = state->column[MOTE_VX + axis];
    mote_word *from_x = state->column[MOTE_FROM_X + axis];
    const mote_word *held = state->column[MOTE_HELD];
    mote_motion_model model = state->model;
    for (uint32_t i = 0, count = state->count; i < count; i += 4) {
        uint32_t before = slot_before(left, i);
        float4 position = FLOAT4(x + before), velocity = FLOAT4(v + before);
        float4 acceleration = float4_splat(model.acceleration[axis]);
        if (from_x)
            FLOAT4(from_x + i) = position;
        if (held)
            acceleration = (float4)((int4)acceleration & ((UINT4(held + i) & 1u << axis) == 0));
        FLOAT4(x + i) = position + (velocity * model.reach + acceleration * model.fall);
        FLOAT4(v + i) = velocity * model.keep + acceleration * model.reach;
    }
}

void mote_predictor_advance(mote_predictor *state, uint32_t span) {
    gap left = remove_dead(state);
    state->span = span;
    state->first_born = state->count;
    state->bend_count = state->ending_count = state->beginning_count = 0;
    for (uint32_t number = 0; state->drawn && number < MOTE_MAX_ATTRIBUTES; number++)
        remove_column(state, MOTE_FROM_ATTRIBUTE + number);
    remember(state, MOTE_HEAT, MOTE_FROM_HEAT);
    remember(state, MOTE_ENERGY, MOTE_FROM_HEAT + 1);
    grow_older(state, left);
    for (uint32_t axis = 0; axis < 3; axis++)
        integrate(state, left, axis);
}

float mote_predictor_traced_back(const mote_predictor *state, uint32_t slot, uint32_t axis, float ticks) {
    float x = state->column[MOTE_X + axis][slot].number, v = state->column[MOTE_VX + axis][slot].number;
    return mote_predictor_holds(state, slot, axis)
               ? x
               : x - mote_model_flight(&state->model, axis, v, ticks * MOTE_TICK_SECONDS);
}
