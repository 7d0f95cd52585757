/* Corrections for a system whose particles all leave the model. Each one's swerve is rounded to a whole number of
 * steps and predicted from its last three, with weights fitted to each batch, so nothing needs tuning. */
#include "protocol/wire/snapshot/quad.h"
#include "protocol/wire/snapshot/sections.h"

#define WEIGHT_SHIFT 5
#define FIT_SAMPLES 128

typedef struct {
    uint32_t first, count;
    float step;
    int8_t weight[MOTE_HISTORY];
} batch;

static uint4 predict(const mote_track *track, const batch *b, uint32_t axis, uint32_t slot) {
    uint4 sum = (uint4){0} + (1u << (WEIGHT_SHIFT - 1));
    for (uint32_t back = 0; back < MOTE_HISTORY; back++)
        sum += UINT4(track->column[mote_swerve_column(axis, back)] + slot) * (uint32_t)(int32_t)b->weight[back];
    return (uint4)((int4)sum >> WEIGHT_SHIFT);
}

static void apply(mote_track *track, const batch *b, uint32_t axis, const uint32_t *swerves) {
    mote_word *x = track->column[MOTE_X + axis] + b->first, *v = track->column[MOTE_VX + axis] + b->first;
    mote_word *newest = track->column[mote_swerve_column(axis, 0)] + b->first;
    mote_word *middle = track->column[mote_swerve_column(axis, 1)] + b->first;
    mote_word *oldest = track->column[mote_swerve_column(axis, 2)] + b->first;
    float gain = track->model.gain, step = track->swerve_step = b->step;
    for (uint32_t i = 0, count = b->count; i < count; i += 4) {
        float4 offset = float4_from(INT4(swerves + i)) * step;
        FLOAT4(x + i) += offset;
        FLOAT4(v + i) += offset * gain;
        UINT4(oldest + i) = UINT4(middle + i);
        UINT4(middle + i) = UINT4(newest + i);
        UINT4(newest + i) = UINT4(swerves + i);
    }
}

/* Twice the tolerance, less the rounding of floats as far out as these particles are. */
static float choose_step(const mote_truth *truth, const batch *b) {
    float farthest = 0;
    for (uint32_t axis = 0; axis < 3; axis++)
        for (uint32_t i = 0; i < b->count; i += b->count / 16 + 1)
            farthest = mote_max(farthest, __builtin_fabsf(truth->position[axis][b->first + i]));
    return mote_max(2 * (truth->tolerance * 0.999f - farthest * __FLT_EPSILON__), truth->tolerance / 2);
}

/* Solves the normal equations, which the ridge in them keeps positive definite. */
static void solve(float system[MOTE_HISTORY][MOTE_HISTORY + 1], int8_t *weight) {
    for (uint32_t pivot = 0; pivot < MOTE_HISTORY; pivot++)
        for (uint32_t row = 0; row < MOTE_HISTORY; row++) {
            float factor = row == pivot ? 0 : system[row][pivot] / system[pivot][pivot];
            for (uint32_t column = 0; column <= MOTE_HISTORY; column++)
                system[row][column] -= factor * system[pivot][column];
        }
    for (uint32_t row = 0; row < MOTE_HISTORY; row++) {
        float scaled = system[row][MOTE_HISTORY] / system[row][row] * (1 << WEIGHT_SHIFT);
        weight[row] = (int8_t)mote_nearest(mote_clamp(scaled, -INT8_MAX, INT8_MAX));
    }
}

/* Least squares on a sample. Large swerves count for less, so that a few bounces do not decide for all. */
static void fit(const mote_track *track, batch *b, uint32_t swerves[3][MOTE_BATCH]) {
    float system[MOTE_HISTORY][MOTE_HISTORY + 1] = {{1e-3f}, {0, 1e-3f}, {0, 0, 1e-3f}};
    for (uint32_t i = 0; i < b->count; i += b->count / FIT_SAMPLES + 1) {
        for (uint32_t axis = 0; axis < 3 && track->fate[b->first + i] == MOTE_ALIVE; axis++) {
            float sample[MOTE_HISTORY + 1], energy = 256;
            for (uint32_t back = 0; back < MOTE_HISTORY; back++)
                sample[back] = (float)(int32_t)track->column[mote_swerve_column(axis, back)][b->first + i].bits;
            sample[MOTE_HISTORY] = (float)(int32_t)swerves[axis][i];
            for (uint32_t k = 0; k <= MOTE_HISTORY; k++)
                energy += sample[k] * sample[k];
            for (uint32_t row = 0; row < MOTE_HISTORY; row++)
                FLOAT4(system[row]) += FLOAT4(sample) * (sample[row] / energy);
        }
    }
    solve(system, b->weight);
}

static void put_batch(mote_buffer *out, mote_track *track, const mote_truth *truth, uint32_t first) {
    uint32_t swerves[3][MOTE_BATCH], misses[MOTE_BATCH];
    batch b = {.first = first, .count = mote_batch_size(first, track->count)};
    b.step = choose_step(truth, &b);
    for (uint32_t axis = 0; axis < 3; axis++)
        for (uint32_t i = 0; i < b.count; i += 4)
            INT4(swerves[axis] + i) = int4_nearest(
                (FLOAT4(truth->position[axis] + first + i) - FLOAT4(track->column[axis] + first + i)) / b.step);
    fit(track, &b, swerves);
    uint32_t start = mote_section_begin(out, MOTE_SECTION_SWERVES);
    mote_put_varint(out, first / MOTE_BATCH);
    mote_put_f32(out, b.step);
    mote_put_bytes(out, b.weight, sizeof b.weight);
    for (uint32_t axis = 0; axis < 3; axis++) {
        for (uint32_t i = 0; i < b.count; i += 4) {
            /* The dead go where they are predicted to. */
            uint4 predicted = predict(track, &b, axis, first + i);
            uint4 miss = (UINT4(swerves[axis] + i) - predicted) & (uint4)(UINT4(truth->source + first + i) != ~0u);
            UINT4(swerves[axis] + i) = predicted + miss;
            UINT4(misses + i) = miss << 1 ^ (uint4)((int4)miss >> 31);
        }
        mote_put_list(out, misses, b.count);
        apply(track, &b, axis, swerves[axis]);
    }
    mote_close_block(out, start);
}

void mote_put_swerves(mote_buffer *out, mote_track *track, const mote_truth *truth) {
    for (uint32_t first = 0; first < track->count; first += MOTE_BATCH)
        put_batch(out, track, truth, first);
}

bool mote_get_swerves(mote_reader *in, mote_track *track) {
    uint64_t index = mote_get_varint(in);
    if (track->model.wanders == 0 || index >= (track->count + MOTE_BATCH - 1) / MOTE_BATCH)
        return false;
    batch b = {.first = (uint32_t)index * MOTE_BATCH, .step = mote_get_f32(in)};
    b.count = mote_batch_size(b.first, track->count);
    for (uint32_t back = 0; back < MOTE_HISTORY; back++)
        b.weight[back] = (int8_t)mote_get_u8(in);
    uint32_t swerves[MOTE_BATCH];
    for (uint32_t axis = 0; axis < 3; axis++) {
        UINT4(swerves + ((b.count - 1) & ~3U)) = (uint4){0};
        if (!mote_get_list(in, swerves, b.count))
            return false;
        for (uint32_t i = 0; i < b.count; i += 4) {
            uint4 miss = UINT4(swerves + i);
            UINT4(swerves + i) = predict(track, &b, axis, b.first + i) + (miss >> 1 ^ -(miss & 1));
        }
        apply(track, &b, axis, swerves);
    }
    return true;
}
