#include "protocol/snapshot/actual.h"

#include "protocol/snapshot/lists.h"

void mote_actual_free(mote_actual *actual) {
    mote_release(actual->source);
    *actual = (mote_actual){0};
}

static bool make_room(mote_actual *actual, size_t needed) {
    if (needed > 2 * (size_t)MOTE_MAX_SLOTS)
        return false;
    if (needed + 4 <= actual->capacity)
        return true;
    size_t capacity = (needed + needed / 4 + 8) / 4 * 4;
    uint32_t *arrays = mote_allocate_zeroed(4 * capacity * sizeof *arrays);
    if (!arrays)
        return false;
    mote_release(actual->source);
    actual->source = arrays;
    actual->capacity = (uint32_t)capacity;
    for (uint32_t axis = 0; axis < 3; axis++)
        actual->position[axis] = (float *)arrays + (axis + 1) * capacity;
    return true;
}

static void note_uniformity(mote_actual *actual, const mote_chunk *chunk, bool first) {
    for (uint32_t channel = MOTE_FIRST_LAZY; channel < MOTE_FIRST_UNSEEN; channel++) {
        if (first)
            actual->uniform[channel] = chunk->uniform[channel];
        actual->varies[channel] |=
            chunk->channel[channel] || chunk->uniform[channel].bits != actual->uniform[channel].bits;
    }
}

static void mark_dead(mote_actual *actual, const mote_predictor *state, uint32_t slot) {
    actual->source[slot] = MOTE_NOWHERE;
    for (uint32_t axis = 0; axis < 3; axis++)
        actual->position[axis][slot] = state->column[MOTE_X + axis][slot].number;
}

/* Survivors keep their order and births follow them, so one walk down both lists pairs them all. */
static void match_chunk(mote_actual *actual, const mote_predictor *state, const mote_chunk *chunk, uint32_t base) {
    const mote_word *age = chunk->channel[MOTE_AGE], *id = chunk->channel[MOTE_ID];
    const mote_word *x = chunk->channel[MOTE_X], *y = chunk->channel[MOTE_Y], *z = chunk->channel[MOTE_Z];
    const mote_word *predicted_age = state->column[MOTE_AGE], *predicted_id = state->column[MOTE_ID];
    float *true_x = actual->position[0], *true_y = actual->position[1], *true_z = actual->position[2];
    uint32_t *source = actual->source, slot = actual->count, predicted = state->count, first = 0;
    /* Most chunks have lost nobody, and lie in the predictor just as they are. */
    for (uint32_t count = chunk->count; first + 4 <= count && slot + 4 <= predicted; first += 4, slot += 4) {
        if (int4_any((UINT4(id + first) != UINT4(predicted_id + slot)) |
                     ~mote_same_age(FLOAT4(age + first), UINT4(predicted_age + slot))))
            break;
        FLOAT4(true_x + slot) = FLOAT4(x + first);
        FLOAT4(true_y + slot) = FLOAT4(y + first);
        FLOAT4(true_z + slot) = FLOAT4(z + first);
        UINT4(source + slot) = (uint4){0, 1, 2, 3} + (base + first);
    }
    for (uint32_t i = first, count = chunk->count; i < count; i++) {
        while (slot < predicted && !(id[i].bits == predicted_id[slot].bits &&
                                     mote_same_age(float4_splat(age[i].number), (uint4){predicted_age[slot].bits})[0]))
            mark_dead(actual, state, slot++);
        true_x[slot] = x[i].number;
        true_y[slot] = y[i].number;
        true_z[slot] = z[i].number;
        source[slot++] = base + i;
    }
    actual->count = slot;
}

static void move_into_world(mote_actual *actual) {
    const mote_view *view = actual->view;
    float *x = actual->position[0], *y = actual->position[1], *z = actual->position[2];
    for (uint32_t slot = 0; slot < actual->count; slot++) {
        if (actual->source[slot] == MOTE_NOWHERE)
            continue;
        mote_vec3 point = {x[slot], y[slot], z[slot]};
        point = view->local ? mote_frame_point(&view->frame, point) : mote_add(point, view->origin);
        x[slot] = point.x;
        y[slot] = point.y;
        z[slot] = point.z;
    }
}

bool mote_actual_match(mote_actual *actual, const mote_predictor *state, const mote_view *view) {
    if (!make_room(actual, state->count + actual->transient_count + (size_t)view->chunk_count * MOTE_CHUNK_SIZE))
        return false;
    actual->view = view;
    actual->count = 0;
    actual->open_chunk = MOTE_NOWHERE;
    mote_zero(actual->varies, sizeof actual->varies);
    mote_copy(actual->uniform, state->defaults, sizeof actual->uniform);
    for (uint32_t index = 0; index < view->chunk_count; index++) {
        view->read_chunk(view, index, &actual->chunk);
        note_uniformity(actual, &actual->chunk, index == 0);
        match_chunk(actual, state, &actual->chunk, index * MOTE_CHUNK_SIZE);
    }
    while (actual->count < state->count)
        mark_dead(actual, state, actual->count++);
    if (view->local || mote_dot(view->origin, view->origin) > 0)
        move_into_world(actual);
    return true;
}

void mote_actual_velocity(mote_actual *actual, uint32_t slot, float velocity[3]) {
    mote_vec3 v = {mote_actual_read(actual, slot, MOTE_VX).number, mote_actual_read(actual, slot, MOTE_VY).number,
                   mote_actual_read(actual, slot, MOTE_VZ).number};
    if (actual->view->local && actual->source[slot] < MOTE_FIRST_TRANSIENT)
        v = mote_frame_vector(&actual->view->frame, v);
    velocity[0] = v.x;
    velocity[1] = v.y;
    velocity[2] = v.z;
}

uint32_t mote_actual_find_outliers(const mote_actual *actual, const mote_predictor *state, uint32_t *next,
                                   uint32_t *slots) {
    uint32_t found = 0, i = *next, count = state->count;
    for (; i < count && found + 4 <= MOTE_MAX_LIST; i += 4) {
        int4 near = {-1, -1, -1, -1};
#pragma GCC unroll 3
        for (uint32_t axis = 0; axis < 3; axis++)
            near &=
                float4_abs(FLOAT4(actual->position[axis] + i) - FLOAT4(state->column[axis] + i)) <= actual->tolerance;
        if (!int4_any(~near))
            continue;
        for (uint32_t lane = 0; lane < 4 && i + lane < state->count; lane++)
            if (!near[lane] && actual->source[i + lane] != MOTE_NOWHERE)
                slots[found++] = i + lane;
    }
    *next = i;
    return found;
}

float mote_actual_velocity_step(const mote_actual *actual, const mote_motion_model *model, float ticks) {
    /* A wandering particle is corrected at every snapshot anyway, and drag makes any particle forget. */
    float seconds = model->wanders != 0 ? 0.03f : mote_clamp(ticks * MOTE_TICK_SECONDS, 0.05f, 10);
    return 1.3f * actual->tolerance * (1 / seconds + 0.5f * model->drag);
}
