/* Corrections for a system whose particles all leave the model. Each one's residual is rounded to a whole number of
 * steps and predicted from its last three, with weights fitted to each batch, so nothing needs tuning. */
#include "protocol/snapshot/float4.h"
#include "protocol/snapshot/sections.h"

#define WEIGHT_SHIFT 5
#define FIT_SAMPLES 128

typedef struct {
    uint32_t first, count;
    float step;
    int8_t weight[MOTE_RESIDUALS_KEPT];
} batch;

static uint4 predict(const mote_predictor *state, const batch *b, uint32_t axis, uint32_t slot) {
    uint4 sum = (uint4){0} + (1u << (WEIGHT_SHIFT - 1));
    for (uint32_t back = 0; back < MOTE_RESIDUALS_KEPT; back++)
        sum += UINT4(state->column[mote_residual_column(axis, back)] + slot) * (uint32_t)(int32_t)b->weight[back];
    return (uint4)((int4)sum >> WEIGHT_SHIFT);
}

static void apply(mote_predictor *state, const batch *b, uint32_t axis, const uint32_t *residuals) {
    mote_word *x = state->column[MOTE_X + axis] + b->first, *v = state->column[MOTE_VX + axis] + b->first;
    mote_word *newest = state->column[mote_residual_column(axis, 0)] + b->first;
    mote_word *middle = state->column[mote_residual_column(axis, 1)] + b->first;
    mote_word *oldest = state->column[mote_residual_column(axis, 2)] + b->first;
    float gain = state->model.gain, step = state->residual_step = b->step;
    for (uint32_t i = 0, count = b->count; i < count; i += 4) {
        float4 offset = float4_from(INT4(residuals + i)) * step;
        FLOAT4(x + i) += offset;
        FLOAT4(v + i) += offset * gain;
        UINT4(oldest + i) = UINT4(middle + i);
        UINT4(middle + i) = UINT4(newest + i);
        UINT4(newest + i) = UINT4(residuals + i);
    }
}

/* Twice the tolerance, less the rounding of floats as far out as these particles are. */
static float choose_step(const mote_actual *actual, const batch *b) {
    float farthest = 0;
    for (uint32_t axis = 0; axis < 3; axis++)
        for (uint32_t i = 0; i < b->count; i += b->count / 16 + 1)
            farthest = mote_max(farthest, __builtin_fabsf(actual->position[axis][b->first + i]));
    return mote_max(2 * (actual->tolerance * 0.999f - farthest * __FLT_EPSILON__), actual->tolerance / 2);
}

/* Solves the normal equations, which the ridge in them keeps positive definite. */
static void solve(float system[MOTE_RESIDUALS_KEPT][MOTE_RESIDUALS_KEPT + 1], int8_t *weight) {
    for (uint32_t pivot = 0; pivot < MOTE_RESIDUALS_KEPT; pivot++)
        for (uint32_t row = 0; row < MOTE_RESIDUALS_KEPT; row++) {
            float factor = row == pivot ? 0 : system[row][pivot] / system[pivot][pivot];
            for (uint32_t column = 0; column <= MOTE_RESIDUALS_KEPT; column++)
                system[row][column] -= factor * system[pivot][column];
        }
    for (uint32_t row = 0; row < MOTE_RESIDUALS_KEPT; row++) {
        float scaled = system[row][MOTE_RESIDUALS_KEPT] / system[row][row] * (1 << WEIGHT_SHIFT);
        weight[row] = (int8_t)mote_round_to_word(mote_clamp(scaled, -INT8_MAX, INT8_MAX));
    }
}

/* Least squares on a sample. Large residuals count for less, so that a few bounces do not decide for all. */
static void fit(const mote_predictor *state, batch *b, uint32_t residuals[3][MOTE_MAX_LIST]) {
    float system[MOTE_RESIDUALS_KEPT][MOTE_RESIDUALS_KEPT + 1] = {{1e-3f}, {0, 1e-3f}, {0, 0, 1e-3f}};
    for (uint32_t i = 0; i < b->count; i += b->count / FIT_SAMPLES + 1) {
        for (uint32_t axis = 0; axis < 3 && state->status[b->first + i] == MOTE_ALIVE; axis++) {
            float sample[MOTE_RESIDUALS_KEPT + 1], energy = 256;
            for (uint32_t back = 0; back < MOTE_RESIDUALS_KEPT; back++)
                sample[back] = (float)(int32_t)state->column[mote_residual_column(axis, back)][b->first + i].bits;
            sample[MOTE_RESIDUALS_KEPT] = (float)(int32_t)residuals[axis][i];
            for (uint32_t k = 0; k <= MOTE_RESIDUALS_KEPT; k++)
                energy += sample[k] * sample[k];
            for (uint32_t row = 0; row < MOTE_RESIDUALS_KEPT; row++)
                FLOAT4(system[row]) += FLOAT4(sample) * (sample[row] / energy);
        }
    }
    solve(system, b->weight);
}

static void put_batch(mote_buffer *out, mote_predictor *state, const mote_actual *actual, uint32_t first) {
    uint32_t residuals[3][MOTE_MAX_LIST], misses[MOTE_MAX_LIST];
    batch b = {.first = first, .count = mote_list_length(first, state->count)};
    b.step = choose_step(actual, &b);
    for (uint32_t axis = 0; axis < 3; axis++)
        for (uint32_t i = 0; i < b.count; i += 4)
            INT4(residuals[axis] + i) = int4_nearest(
                (FLOAT4(actual->position[axis] + first + i) - FLOAT4(state->column[axis] + first + i)) / b.step);
    fit(state, &b, residuals);
    uint32_t start = mote_section_begin(out, MOTE_SECTION_RESIDUALS);
    mote_put_varint(out, first / MOTE_MAX_LIST);
    mote_put_f32(out, b.step);
    mote_put_bytes(out, b.weight, sizeof b.weight);
    for (uint32_t axis = 0; axis < 3; axis++) {
        for (uint32_t i = 0; i < b.count; i += 4) {
            /* The dead go where they are predicted to. */
            uint4 predicted = predict(state, &b, axis, first + i);
            uint4 miss = (UINT4(residuals[axis] + i) - predicted) & (uint4)(UINT4(actual->source + first + i) != ~0u);
            UINT4(residuals[axis] + i) = predicted + miss;
            UINT4(misses + i) = miss << 1 ^ (uint4)((int4)miss >> 31);
        }
        mote_put_list(out, misses, b.count);
        apply(state, &b, axis, residuals[axis]);
    }
    mote_close_block(out, start);
}

void mote_put_residuals(mote_buffer *out, mote_predictor *state, const mote_actual *actual) {
    for (uint32_t first = 0; first < state->count; first += MOTE_MAX_LIST)
        put_batch(out, state, actual, first);
}

bool mote_get_residuals(mote_reader *in, mote_predictor *state) {
    uint64_t index = mote_get_varint(in);
    if (state->model.wanders == 0 || index >= (state->count + MOTE_MAX_LIST - 1) / MOTE_MAX_LIST)
        return false;
    batch b = {.first = (uint32_t)index * MOTE_MAX_LIST, .step = mote_get_f32(in)};
    b.count = mote_list_length(b.first, state->count);
    for (uint32_t back = 0; back < MOTE_RESIDUALS_KEPT; back++)
        b.weight[back] = (int8_t)mote_get_u8(in);
    uint32_t residuals[MOTE_MAX_LIST];
    for (uint32_t axis = 0; axis < 3; axis++) {
        UINT4(residuals + ((b.count - 1) & ~3U)) = (uint4){0};
        if (!mote_get_list(in, residuals, b.count))
            return false;
        for (uint32_t i = 0; i < b.count; i += 4) {
            uint4 miss = UINT4(residuals + i);
            UINT4(residuals + i) = predict(state, &b, axis, b.first + i) + (miss >> 1 ^ -(miss & 1));
        }
        apply(state, &b, axis, residuals);
    }
    return true;
}
