#include "protocol/snapshot/interpolation.h"

#include "protocol/snapshot/float4.h"

/* Whatever a stream says, what is drawn is finite. */
#define LARGEST 3e38f

typedef struct {
    const mote_predictor *predictor;
    uint32_t first, count;
    float ticks_back, left; /* `left` is the share of the interval still to come */
    mote_word (*out)[MOTE_CHUNK_SIZE];
} window;

/* A parabola through both snapshots' positions. It bows by the model, and by the newest residual, but by no more of
 * that than keeps it between its ends: a bounce is a large residual, and must not carry the curve through the floor. */
static void trace_axis(const window *w, uint32_t axis) {
    const mote_predictor *state = w->predictor;
    const mote_word *to = state->column[MOTE_X + axis] + w->first, *from = state->column[MOTE_FROM_X + axis] + w->first;
    const mote_word *held = state->column[MOTE_HELD], *residual = state->column[mote_residual_column(axis, 0)];
    float seconds = mote_predictor_seconds(state), left = w->left, step = state->residual_step;
    /* Under strong drag the path straightens within the interval. */
    float bending = state->model.drag * seconds > 2 ? 1 / state->model.drag : seconds / 2;
    float4 sag = float4_splat(state->model.acceleration[axis] * seconds * bending);
    float slowing = state->model.drag * bending;
    for (uint32_t i = 0; i < w->count; i += 4) {
        float4 moved = FLOAT4(to + i) - FLOAT4(from + i);
        float4 bow = moved * slowing;
        bow -= held ? (float4)((int4)sag & ((UINT4(held + w->first + i) & 1u << axis) == 0)) : sag;
        if (residual)
            bow -= float4_limit(float4_from(INT4(residual + w->first + i)) * (step / 2), float4_abs(moved));
        FLOAT4(w->out[MOTE_X + axis] + i) = FLOAT4(to + i) - (moved - bow * (1 - left)) * left;
        FLOAT4(w->out[MOTE_VX + axis] + i) = (moved + bow * (2 * left - 1)) * (1 / seconds);
    }
}

/* The index of the first item whose slot, its first member, is `slot` or later. */
static uint32_t first_from(const void *items, size_t size, uint32_t count, uint32_t slot) {
    uint32_t low = 0;
    for (uint32_t high = count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (*(const uint32_t *)((const char *)items + middle * size) < slot)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A corrected particle follows the model up to its bend and takes the whole offset after it. */
static void apply_bends(const window *w) {
    const mote_predictor *state = w->predictor;
    uint32_t low = first_from(state->bends, sizeof *state->bends, state->bend_count, w->first);
    float seconds = mote_predictor_seconds(state);
    for (; low < state->bend_count && state->bends[low].slot - w->first < w->count; low++) {
        const mote_bend *corner = &state->bends[low];
        bool turned = w->left < corner->share;
        float shift = w->left - (turned ? w->left / corner->share : 1);
        float rate = ((turned ? 1 / corner->share : 0) - 1) / seconds;
        for (uint32_t axis = 0; axis < 3; axis++) {
            w->out[MOTE_X + axis][corner->slot - w->first].number += corner->offset[axis] * shift;
            w->out[MOTE_VX + axis][corner->slot - w->first].number += corner->offset[axis] * rate;
        }
    }
}

/* A newborn that has left the model goes straight from its first place, which keeps it on its side of what it hit. */
static void leave_beginnings(const window *w) {
    const mote_predictor *state = w->predictor;
    uint32_t n = first_from(state->beginnings, sizeof *state->beginnings, state->beginning_count, w->first);
    for (; w->left > 0 && n < state->beginning_count && state->beginnings[n].slot - w->first < w->count; n++) {
        const mote_ending *beginning = &state->beginnings[n];
        uint32_t slot = beginning->slot;
        float left = mote_min(w->ticks_back / beginning->early, 1);
        for (uint32_t axis = 0; axis < 3; axis++) {
            float to = state->column[MOTE_X + axis][slot].number;
            float moved =
                to - (mote_predictor_traced_back(state, slot, axis, beginning->early) + beginning->offset[axis]);
            w->out[MOTE_X + axis][slot - w->first].number = to - moved * left;
            w->out[MOTE_VX + axis][slot - w->first].number = moved * MOTE_TICK_RATE / beginning->early;
        }
    }
}

void mote_carry_interpolation(mote_interpolation *moment, const mote_frame *from, const mote_frame *to,
                              const mote_frame *now) {
    moment->is_carried = moment->predictor->span > 0;
    if (!moment->is_carried)
        return;
    float rate = 1 / mote_predictor_seconds(moment->predictor);
    const mote_frame inverse = mote_frame_inverse(now), world = mote_frame_identity();
    moment->center = now->origin;
    moment->carrying = (mote_frame){.origin = mote_scale(mote_sub(to->origin, from->origin), rate), .scale = rate};
    for (int axis = 0; axis < 3; axis++) {
        mote_vec3 way = mote_frame_vector(&inverse, world.axis[axis]);
        moment->carrying.axis[axis] = mote_sub(mote_frame_vector(to, way), mote_frame_vector(from, way));
    }
}

/* A newborn has the velocity that it was sent with, which has none of the frame's. */
static void take_off_carrying(const window *w, const mote_interpolation *moment) {
    for (uint32_t i = 0; i < w->count && w->first + i < w->predictor->first_born; i++) {
        mote_vec3 place = {w->out[MOTE_X][i].number, w->out[MOTE_Y][i].number, w->out[MOTE_Z][i].number};
        mote_vec3 carrying = mote_frame_point(&moment->carrying, mote_sub(place, moment->center));
        for (uint32_t axis = 0; axis < 3; axis++)
            w->out[MOTE_VX + axis][i].number =
                mote_clamp(w->out[MOTE_VX + axis][i].number - (&carrying.x)[axis], -LARGEST, LARGEST);
    }
}

static void trace(const window *w) {
    if (w->predictor->span) {
        for (uint32_t axis = 0; axis < 3; axis++)
            trace_axis(w, axis);
        apply_bends(w);
        leave_beginnings(w);
    }
    for (uint32_t channel = MOTE_X; channel <= MOTE_VZ; channel++) {
        bool known = !w->predictor->span || (channel <= MOTE_Z && w->left == 0);
        const mote_word *values = known ? w->predictor->column[channel] + w->first : w->out[channel];
        for (uint32_t i = 0; i < w->count; i += 4)
            FLOAT4(w->out[channel] + i) = float4_limit(FLOAT4(values + i), float4_splat(LARGEST));
    }
}

/* A slot is hidden by making its age its life. */
static void tell_ages(const window *w) {
    const mote_word *ages = w->predictor->column[MOTE_AGE] + w->first,
                    *lives = w->predictor->column[MOTE_LIFE] + w->first;
    const uint8_t *status = w->predictor->status + w->first;
    /* Unless an ending says when, a removed particle goes half way through. */
    int32_t removed = w->left > 0.5f ? -1 : MOTE_REMOVED;
    for (uint32_t i = 0; i < w->count; i += 4) {
        uint4 units = UINT4(ages + i);
        float4 age = float4_from((int4)(units / MOTE_AGE_UNITS)) +
                     (float4_from((int4)(units % MOTE_AGE_UNITS)) / MOTE_AGE_UNITS - w->ticks_back);
        float4 life = float4_from(INT4(lives + i) & INT32_MAX) / MOTE_LIFE_UNITS;
        int4 deaths = {status[i], status[i + 1], status[i + 2], status[i + 3]};
        /* Rounding must not end a very long life early. */
        life = float4_select((deaths == MOTE_ALIVE) & (age >= life), age * (1 + 2 * __FLT_EPSILON__), life);
        FLOAT4(w->out[MOTE_LIFE] + i) = life;
        FLOAT4(w->out[MOTE_AGE] + i) = float4_select((age < 0) | (deaths == removed), life, age);
    }
}

/* From its birth or the last snapshot to its last place. One that left the model goes straight, which keeps it on its
 * side of whatever it hit. */
static void trace_to_ending(const window *w, const mote_ending *ending, float age) {
    const mote_predictor *state = w->predictor;
    uint32_t slot = ending->slot, i = slot - w->first;
    bool is_newborn = slot >= state->first_born;
    bool is_off = ending->offset[0] != 0 || ending->offset[1] != 0 || ending->offset[2] != 0;
    /* It may have bounced in the tick of its birth, so only its place at the end of that tick is sure. */
    float born = is_off ? (float)(uint32_t)age : age;
    float start = is_newborn ? born : (float)state->span, ticks = start - ending->early,
          seconds = ticks * MOTE_TICK_SECONDS;
    float left = ticks > 0 ? mote_min((w->ticks_back - ending->early) / ticks, 1) : 0;
    float bending = state->model.drag * seconds > 2 ? 1 / state->model.drag : seconds / 2;
    for (uint32_t axis = 0; axis < 3; axis++) {
        float from = is_newborn ? mote_predictor_traced_back(state, slot, axis, born)
                                : state->column[MOTE_FROM_X + axis][slot].number;
        float to = mote_predictor_traced_back(state, slot, axis, ending->early) + ending->offset[axis];
        float moved = to - from, bow = moved * state->model.drag * bending;
        if (!is_off && !mote_predictor_holds(state, slot, axis))
            bow -= state->model.acceleration[axis] * seconds * bending;
        /* Over so short a way, rounding would hide the velocity. */
        float velocity =
            ticks < 0.5f ? state->column[MOTE_VX + axis][slot].number : (moved + bow * (2 * left - 1)) / seconds;
        float4 motion = float4_limit((float4){to - (moved - bow * (1 - left)) * left, velocity}, float4_splat(LARGEST));
        w->out[MOTE_X + axis][i].number = motion[0];
        w->out[MOTE_VX + axis][i].number = motion[1];
    }
}

static void follow_endings(const window *w) {
    const mote_predictor *state = w->predictor;
    uint32_t n = first_from(state->endings, sizeof *state->endings, state->ending_count, w->first);
    for (; n < state->ending_count && state->endings[n].slot - w->first < w->count; n++) {
        const mote_ending *ending = &state->endings[n];
        float *life = &w->out[MOTE_LIFE][ending->slot - w->first].number;
        float age = (float)state->column[MOTE_AGE][ending->slot].bits / MOTE_AGE_UNITS, now = age - w->ticks_back;
        bool is_alive = now >= 0 && w->ticks_back >= ending->early;
        if (is_alive) {
            trace_to_ending(w, ending, age);
            *life = mote_max(*life, now * (1 + 2 * __FLT_EPSILON__) + 1.0f / MOTE_AGE_UNITS);
        }
        w->out[MOTE_AGE][ending->slot - w->first].number = is_alive ? now : *life;
    }
}

static mote_word *blend(const window *w, uint32_t column, uint32_t from_column, mote_word *out) {
    const mote_word *to = w->predictor->column[column] + w->first, *from = w->predictor->column[from_column] + w->first;
    for (uint32_t i = 0; i < w->count; i += 4) {
        int4 survivor = (uint4){0, 1, 2, 3} + (w->first + i) < w->predictor->first_born;
        float4 change = (float4)((int4)(FLOAT4(to + i) - FLOAT4(from + i)) & survivor);
        FLOAT4(out + i) = float4_limit(FLOAT4(to + i) - change * w->left, float4_splat(LARGEST));
    }
    return out;
}

static void tell_attribute(const window *w, uint32_t number, mote_word *out) {
    const mote_word *values = w->predictor->column[MOTE_ATTRIBUTE + number];
    if (!values)
        mote_zero(out, w->count * sizeof *out);
    else if (w->predictor->column[MOTE_FROM_ATTRIBUTE + number])
        blend(w, MOTE_ATTRIBUTE + number, MOTE_FROM_ATTRIBUTE + number, out);
    else
        mote_copy(out, values + w->first, w->count * sizeof *out);
}

static mote_word *scale_sizes(const window *w) {
    const mote_word *sizes = w->predictor->column[MOTE_SIZE] + w->first;
    for (uint32_t i = 0; i < w->count; i += 4)
        FLOAT4(w->out[MOTE_SIZE] + i) =
            float4_limit(FLOAT4(sizes + i) * w->predictor->model.size_scale, float4_splat(LARGEST));
    return w->out[MOTE_SIZE];
}

void mote_interpolate_chunk(const mote_view *view, uint32_t index, mote_chunk *chunk) {
    mote_interpolation *moment = view->source;
    const mote_predictor *state = moment->predictor;
    window w = {.predictor = state, .first = index * MOTE_CHUNK_SIZE, .ticks_back = moment->ticks_back};
    w.count = state->count - w.first < MOTE_CHUNK_SIZE ? state->count - w.first : MOTE_CHUNK_SIZE;
    w.left = state->span ? moment->ticks_back / (float)state->span : 0;
    w.out = moment->chunk->computed;
    trace(&w);
    tell_ages(&w);
    follow_endings(&w);
    if (moment->is_carried)
        take_off_carrying(&w, moment);

    mote_word *uniform = moment->chunk->uniform;
    mote_copy(uniform, mote_channel_defaults, sizeof moment->chunk->uniform);
    mote_copy(uniform, state->defaults, MOTE_FIRST_UNSEEN * sizeof(mote_word));
    uniform[MOTE_SIZE].number *= state->model.size_scale;
    *chunk = (mote_chunk){.count = w.count,
                          .uniform = uniform,
                          .attributes = moment->chunk->attributes[0],
                          .attribute_count = moment->attribute_count};
    for (uint32_t number = 0; number < chunk->attribute_count; number++)
        tell_attribute(&w, number, mote_attribute_array(chunk, number));
    for (uint32_t channel = 0; channel < MOTE_FIRST_UNSEEN; channel++) {
        if (!state->column[channel])
            continue;
        chunk->channel[channel] = channel < MOTE_ID      ? w.out[channel]
                                  : channel == MOTE_SIZE ? scale_sizes(&w)
                                  : channel >= MOTE_HEAT
                                      ? blend(&w, channel, channel - MOTE_HEAT + MOTE_FROM_HEAT, w.out[channel])
                                      : state->column[channel] + w.first;
    }
}
