#include "protocol/wire/snapshot/truth.h"

#include "protocol/wire/snapshot/lists.h"
#include "protocol/wire/snapshot/quad.h"

void mote_truth_free(mote_truth *truth) {
    mote_release(truth->source);
    *truth = (mote_truth){0};
}

static bool make_room(mote_truth *truth, size_t needed) {
    if (needed > 2 * (size_t)MOTE_MAX_TRACKED)
        return false;
    if (needed + 4 <= truth->capacity)
        return true;
    size_t capacity = (needed + needed / 4 + 8) / 4 * 4;
    uint32_t *arrays = mote_allocate_zeroed(4 * capacity * sizeof *arrays);
    if (!arrays)
        return false;
    mote_release(truth->source);
    truth->source = arrays;
    truth->capacity = (uint32_t)capacity;
    for (uint32_t axis = 0; axis < 3; axis++)
        truth->position[axis] = (float *)arrays + (axis + 1) * capacity;
    return true;
}

static void note_uniformity(mote_truth *truth, const mote_chunk *chunk, bool first) {
    for (uint32_t channel = MOTE_FIRST_LAZY; channel < MOTE_FIRST_UNSEEN; channel++) {
        if (first)
            truth->uniform[channel] = chunk->uniform[channel];
        truth->varies[channel] |=
            chunk->channel[channel] || chunk->uniform[channel].bits != truth->uniform[channel].bits;
    }
}

static void mark_dead(mote_truth *truth, const mote_track *track, uint32_t slot) {
    truth->source[slot] = MOTE_NOWHERE;
    for (uint32_t axis = 0; axis < 3; axis++)
        truth->position[axis][slot] = track->column[MOTE_X + axis][slot].number;
}

/* Where the dead lie is random, so they are left out with no branch. */
static uint32_t list_living(const mote_chunk *chunk, uint32_t first, uint32_t *living) {
    const mote_word *age = chunk->channel[MOTE_AGE], *life = chunk->channel[MOTE_LIFE];
    uint32_t found = 0;
    for (uint32_t i = first, count = chunk->count; i < count; i++) {
        living[found] = i;
        found += age[i].number < life[i].number ? 1 : 0;
    }
    return found;
}

/* Survivors keep their order and births follow them, so one walk down both lists pairs them all. */
static void match_chunk(mote_truth *truth, const mote_track *track, const mote_chunk *chunk, uint32_t base) {
    const mote_word *age = chunk->channel[MOTE_AGE], *life = chunk->channel[MOTE_LIFE], *id = chunk->channel[MOTE_ID];
    const mote_word *x = chunk->channel[MOTE_X], *y = chunk->channel[MOTE_Y], *z = chunk->channel[MOTE_Z];
    const mote_word *tracked_age = track->column[MOTE_AGE], *tracked_id = track->column[MOTE_ID];
    float *true_x = truth->position[0], *true_y = truth->position[1], *true_z = truth->position[2];
    uint32_t *source = truth->source, slot = truth->count, tracked = track->count, first = 0;
    /* Most chunks have lost nobody, and lie in the track just as they are. */
    for (uint32_t count = chunk->count; first + 4 <= count && slot + 4 <= tracked; first += 4, slot += 4) {
        if (int4_any((UINT4(id + first) != UINT4(tracked_id + slot)) | (FLOAT4(age + first) >= FLOAT4(life + first)) |
                     ~mote_same_age(FLOAT4(age + first), UINT4(tracked_age + slot))))
            break;
        FLOAT4(true_x + slot) = FLOAT4(x + first);
        FLOAT4(true_y + slot) = FLOAT4(y + first);
        FLOAT4(true_z + slot) = FLOAT4(z + first);
        UINT4(source + slot) = (uint4){0, 1, 2, 3} + (base + first);
    }
    uint32_t living[MOTE_CHUNK_SIZE];
    for (uint32_t n = 0, count = list_living(chunk, first, living); n < count; n++) {
        uint32_t i = living[n];
        while (slot < tracked && !(id[i].bits == tracked_id[slot].bits &&
                                   mote_same_age(float4_splat(age[i].number), (uint4){tracked_age[slot].bits})[0]))
            mark_dead(truth, track, slot++);
        true_x[slot] = x[i].number;
        true_y[slot] = y[i].number;
        true_z[slot] = z[i].number;
        source[slot++] = base + i;
    }
    truth->count = slot;
}

static void move_into_world(mote_truth *truth) {
    const mote_view *view = truth->view;
    float *x = truth->position[0], *y = truth->position[1], *z = truth->position[2];
    for (uint32_t slot = 0; slot < truth->count; slot++) {
        if (truth->source[slot] == MOTE_NOWHERE)
            continue;
        mote_vec3 point = {x[slot], y[slot], z[slot]};
        point = view->local ? mote_frame_point(&view->frame, point) : mote_add(point, view->origin);
        x[slot] = point.x;
        y[slot] = point.y;
        z[slot] = point.z;
    }
}

bool mote_truth_match(mote_truth *truth, const mote_track *track, const mote_view *view) {
    if (!make_room(truth, track->count + truth->brief_count + (size_t)view->chunk_count * MOTE_CHUNK_SIZE))
        return false;
    truth->view = view;
    truth->count = 0;
    truth->open_chunk = MOTE_NOWHERE;
    mote_zero(truth->varies, sizeof truth->varies);
    mote_copy(truth->uniform, track->usual, sizeof truth->uniform);
    for (uint32_t index = 0; index < view->chunk_count; index++) {
        view->read_chunk(view, index, &truth->chunk);
        note_uniformity(truth, &truth->chunk, index == 0);
        match_chunk(truth, track, &truth->chunk, index * MOTE_CHUNK_SIZE);
    }
    while (truth->count < track->count)
        mark_dead(truth, track, truth->count++);
    if (view->local || mote_dot(view->origin, view->origin) > 0)
        move_into_world(truth);
    return true;
}

void mote_truth_velocity(mote_truth *truth, uint32_t slot, float velocity[3]) {
    mote_vec3 v = {mote_truth_read(truth, slot, MOTE_VX).number, mote_truth_read(truth, slot, MOTE_VY).number,
                   mote_truth_read(truth, slot, MOTE_VZ).number};
    if (truth->view->local && truth->source[slot] < MOTE_FIRST_BRIEF)
        v = mote_frame_vector(&truth->view->frame, v);
    velocity[0] = v.x;
    velocity[1] = v.y;
    velocity[2] = v.z;
}

uint32_t mote_truth_find_strays(const mote_truth *truth, const mote_track *track, uint32_t *next, uint32_t *slots) {
    uint32_t found = 0, i = *next, count = track->count;
    for (; i < count && found + 4 <= MOTE_BATCH; i += 4) {
        int4 near = {-1, -1, -1, -1};
#pragma GCC unroll 3
        for (uint32_t axis = 0; axis < 3; axis++)
            near &= float4_abs(FLOAT4(truth->position[axis] + i) - FLOAT4(track->column[axis] + i)) <= truth->tolerance;
        if (!int4_any(~near))
            continue;
        for (uint32_t lane = 0; lane < 4 && i + lane < track->count; lane++)
            if (!near[lane] && truth->source[i + lane] != MOTE_NOWHERE)
                slots[found++] = i + lane;
    }
    *next = i;
    return found;
}

float mote_truth_velocity_step(const mote_truth *truth, const mote_model *model, float ticks) {
    /* A wandering particle is corrected at every snapshot anyway, and drag makes any particle forget. */
    float seconds = model->wanders != 0 ? 0.03f : mote_clamp(ticks * MOTE_TICK_SECONDS, 0.05f, 10);
    return 1.3f * truth->tolerance * (1 / seconds + 0.5f * model->drag);
}
