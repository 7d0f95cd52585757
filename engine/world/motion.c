/* Moves: how a player, or an effect that follows something, is steered for a few bytes.
 *
 * Every third tick one operation gives a new aim to each effect that moved. The aim is predicted to change as it did
 * the last time, and only the error is sent, in whole steps of twice the scene's `precision`. The sender takes that
 * error from its own world, so rounding never adds up. docs/wire.md has the bits.
 *
 * An effect does not leap to its aim. Its pose is the mean of the aims of the last five ticks, weighted 1 2 3 2 1. That
 * turns aims three ticks apart into a quadratic B-spline: a steady motion stays steady, the speed has no corners, the
 * pose never overshoots, and it comes to rest exactly on the last aim.
 *
 * The pose is written into the effect's `position` and `rotation`. Anything else that writes those ends the motion. */
#include "engine/world/motion.h"

#include "engine/base/golomb.h"
#include "engine/world/edit.h"

#define TAPS 5
#define AXES 3
#define CHANNELS (2 * AXES)
#define DEGREES_A_STEP 0.1
#define ANGLE_ORDER 2
#define ORDER_BITS 4
/* An angle that has grown past this is brought back by whole turns, before it loses its digits. */
#define WIDEST_ANGLE 3600.0f

/* The position, and then the rotation. */
typedef struct {
    float at[CHANNELS];
} pose;

struct mote_motion {
    pose aims[TAPS]; /* of the last ticks, newest first */
    pose aim, change;
    pose shown; /* the mean of the aims, which a checkpoint leaves out */
};

#define SAVED_NUMBERS (offsetof(mote_motion, shown) / sizeof(float))

_Static_assert(offsetof(mote_effect, rotation) == offsetof(mote_effect, position) + sizeof(mote_vec3) &&
                   sizeof(pose) == sizeof(mote_player_pose),
               "an effect's position and rotation are one pose");

typedef enum { TRANSLATES, TURNS, JUMPS } move_kind;

typedef struct {
    bool is_made;
    move_kind kind;
    pose to;                    /* of a jump */
    int64_t residual[CHANNELS]; /* of any other */
} coded_move;

static void *pose_in(const mote_effect_state *effect) {
    return (char *)effect->definition + offsetof(mote_effect, position);
}

/* Moves are numbered among these, which every copy of a world has alike. */
static bool can_move(const mote_effect_state *effect) {
    return !effect->one_shot || effect->player;
}

static float within_range(double value) {
    return (float)(value < -MOTE_MAX_METERS ? -MOTE_MAX_METERS : value > MOTE_MAX_METERS ? MOTE_MAX_METERS : value);
}

static pose smoothed(const mote_motion *motion) {
    const pose *aims = motion->aims;
    pose mean;
    for (int c = 0; c < CHANNELS; c++) {
        double newest = aims[0].at[c];
        double behind = 2 * (aims[1].at[c] - newest) + 3 * (aims[2].at[c] - newest) + 2 * (aims[3].at[c] - newest) +
                        (aims[4].at[c] - newest);
        mean.at[c] = within_range(newest + behind / 9);
    }
    return mean;
}

static bool has_pose_formula(const mote_effect_state *effect) {
    return mote_formulas_of(effect->definition) &&
           mote_formula_within(effect->definition, pose_in(effect), sizeof(pose));
}

static bool is_under_way(const mote_effect_state *effect) {
    return effect->motion && can_move(effect) && !has_pose_formula(effect) &&
           mote_same_words(&effect->motion->shown, pose_in(effect), sizeof(pose));
}

static mote_motion motion_of(const mote_effect_state *effect) {
    if (is_under_way(effect))
        return *effect->motion;
    mote_motion still = {0};
    mote_copy(&still.aim, pose_in(effect), sizeof still.aim);
    /* Adding 0 makes a -0 what smoothing would make of it. */
    for (int tap = 0; tap < TAPS; tap++)
        for (int c = 0; c < CHANNELS; c++)
            still.aims[tap].at[c] = still.aim.at[c] + 0.0f;
    still.shown = smoothed(&still);
    return still;
}

static void end_motion(mote_effect_state *effect) {
    mote_release(effect->motion);
    effect->motion = NULL;
}

static double step_of(const mote_world *world, int channel) {
    return channel < AXES ? 2.0 * world->scene->precision : DEGREES_A_STEP;
}

static double nearest_whole(double value) {
    return mote_floor(value + 0.5);
}

static coded_move code_move(const mote_world *world, const mote_effect_state *effect, const mote_player_move *move) {
    const mote_motion motion = motion_of(effect);
    mote_player_pose wanted;
    mote_copy(&wanted, &motion.aim, sizeof wanted);
    if (move->has_position)
        wanted.position = effect->player ? mote_keep_in_region(world->scene, move->pose.position) : move->pose.position;
    if (move->has_rotation)
        wanted.rotation = move->pose.rotation;
    coded_move coded = {.is_made = move->jumps, .kind = move->jumps ? JUMPS : TRANSLATES};
    mote_copy(&coded.to, &wanted, sizeof wanted);
    for (int c = 0; c < CHANNELS && !move->jumps; c++) {
        if (coded.to.at[c] == motion.aim.at[c] && motion.change.at[c] == 0)
            continue;
        double way = (double)within_range(coded.to.at[c]) - motion.aim.at[c];
        way -= c < AXES ? 0 : 360 * nearest_whole(way / 360);
        bool changes = nearest_whole(way / step_of(world, c)) != 0;
        coded.is_made |= changes;
        coded.kind = changes && c >= AXES ? TURNS : coded.kind;
        coded.residual[c] = (int64_t)nearest_whole((way - motion.change.at[c]) / step_of(world, c));
    }
    return coded;
}

static uint32_t cheapest_order(const coded_move *moves, uint32_t count, int axis) {
    uint64_t bits[1 << ORDER_BITS] = {0}, every_bit = 0;
    for (const coded_move *move = moves; move < moves + count; move++)
        every_bit |= mote_fold_sign(move->residual[axis]);
    /* Past the order that holds every value, codes only grow. */
    uint32_t orders = 1;
    while (orders < MOTE_COUNT_OF(bits) && every_bit >> (orders - 1))
        orders++;
    for (const coded_move *move = moves; move < moves + count; move++)
        for (uint32_t order = 0; move->is_made && move->kind != JUMPS && order < orders; order++)
            bits[order] += mote_golomb_bits(mote_fold_sign(move->residual[axis]), order);
    uint32_t best = 0;
    for (uint32_t order = 1; order < orders; order++)
        best = bits[order] < bits[best] ? order : best;
    return best;
}

static int channels_in(move_kind kind) {
    return kind == TRANSLATES ? AXES : CHANNELS;
}

static void put_moves(mote_buffer *edit, const mote_world *world, const coded_move *moves, uint32_t made) {
    mote_put_u8(edit, MOTE_EDIT_MOVES);
    uint32_t start = edit->size, orders[CHANNELS] = {[AXES] = ANGLE_ORDER, ANGLE_ORDER, ANGLE_ORDER};
    mote_code_writer out = {.bytes = edit};
    mote_put_golomb(&out, made - 1, 0);
    for (int axis = 0; axis < AXES; axis++)
        mote_put_code(&out, orders[axis] = cheapest_order(moves, mote_effect_count(world), axis), ORDER_BITS);
    for (uint32_t i = 0, passed = 0; i < mote_effect_count(world); i++) {
        const coded_move *move = &moves[i];
        if (!move->is_made) {
            passed += can_move(mote_effect_at(world, i));
            continue;
        }
        mote_put_golomb(&out, passed, 0);
        mote_put_golomb(&out, move->kind, 0);
        for (int c = 0; c < channels_in(move->kind); c++)
            if (move->kind == JUMPS)
                mote_put_code(&out, (mote_word){.number = move->to.at[c]}.bits, 32);
            else
                mote_put_golomb(&out, mote_fold_sign(move->residual[c]), orders[c]);
        passed = 0;
    }
    mote_close_block(edit, start);
}

/* Moves mostly come in order of name, so the effect after the last one is tried before a search. */
static const mote_effect_state *find_mover(const mote_world *world, const char *name, const mote_effect_state *last) {
    bool has_next = last && last->one_shot && last + 1 < world->one_shots.items + world->one_shots.count;
    return has_next && mote_text_compare(last[1].name, name) == 0 ? last + 1 : mote_find_effect(world, name);
}

void mote_edit_moves(mote_buffer *edit, const mote_world *world, const mote_player_move *moves, uint32_t count) {
    coded_move *coded = mote_allocate_zeroed((mote_effect_count(world) + 1) * sizeof *coded);
    edit->failed |= !coded;
    uint32_t made = 0;
    const mote_effect_state *effect = NULL;
    for (uint32_t i = 0; coded && i < count; i++) {
        const mote_player_move *move = &moves[i];
        effect = find_mover(world, move->name, effect);
        if (!effect || !can_move(effect) || has_pose_formula(effect))
            continue;
        coded_move *slot = effect->one_shot ? coded + world->effects.count + (effect - world->one_shots.items)
                                            : coded + (effect - world->effects.items);
        made -= slot->is_made;
        *slot = code_move(world, effect, move);
        made += slot->is_made;
    }
    if (made)
        put_moves(edit, world, coded, made);
    mote_release(coded);
}

static bool get_move(mote_code_reader *in, const uint32_t *orders, coded_move *move) {
    uint64_t kind = mote_get_golomb(in, 0);
    if (kind > JUMPS)
        return false;
    *move = (coded_move){.is_made = true, .kind = (move_kind)kind};
    for (int c = 0; c < channels_in(move->kind); c++) {
        if (move->kind == JUMPS)
            move->to.at[c] = (mote_word){.bits = (uint32_t)mote_get_code(in, 32)}.number;
        else
            move->residual[c] = mote_unfold_sign(mote_get_golomb(in, orders[c]));
        if (!__builtin_isfinite(move->to.at[c]))
            return false;
    }
    return !in->bytes->failed;
}

static bool make_move(const mote_world *world, mote_effect_state *effect, coded_move *move) {
    if (move->kind == JUMPS) {
        end_motion(effect);
        for (int c = 0; c < CHANNELS; c++)
            move->to.at[c] = within_range(move->to.at[c]);
        mote_copy(pose_in(effect), &move->to, sizeof move->to);
        return true;
    }
    mote_motion motion = motion_of(effect);
    for (int c = 0; c < CHANNELS; c++) {
        /* In whole steps, so that an axis that stops gives exactly 0. */
        double step = step_of(world, c), steps = nearest_whole(motion.change.at[c] / step) + (double)move->residual[c];
        float aim = within_range(motion.aim.at[c] + (c < channels_in(move->kind) ? steps * step : 0));
        motion.change.at[c] = aim - motion.aim.at[c];
        motion.aim.at[c] = aim;
    }
    if (!effect->motion && !(effect->motion = mote_allocate(sizeof motion)))
        return false;
    *effect->motion = motion;
    mote_copy(pose_in(effect), &motion.shown, sizeof(pose));
    return true;
}

bool mote_apply_moves(mote_world *world, mote_reader *in) {
    mote_code_reader codes = {.bytes = in};
    uint64_t left = mote_get_golomb(&codes, 0) + 1;
    uint32_t orders[CHANNELS] = {[AXES] = ANGLE_ORDER, ANGLE_ORDER, ANGLE_ORDER};
    for (int axis = 0; axis < AXES; axis++)
        orders[axis] = (uint32_t)mote_get_code(&codes, ORDER_BITS);
    uint64_t to_pass = mote_get_golomb(&codes, 0);
    for (uint32_t i = 0; i < mote_effect_count(world) && !in->failed; i++) {
        mote_effect_state *effect = mote_effect_at(world, i);
        if (!can_move(effect))
            continue;
        if (!left || to_pass) {
            to_pass -= to_pass > 0;
            if (effect->motion)
                effect->motion->change = (pose){0};
            continue;
        }
        coded_move move;
        if (!get_move(&codes, orders, &move) || (!has_pose_formula(effect) && !make_move(world, effect, &move)))
            return false;
        to_pass = --left ? mote_get_golomb(&codes, 0) : 0;
    }
    return !in->failed;
}

static void unwind(mote_motion *motion, int channel) {
    float turns = 360 * (float)nearest_whole(motion->aim.at[channel] / 360.0);
    motion->aim.at[channel] -= turns;
    for (int tap = 0; tap < TAPS; tap++)
        motion->aims[tap].at[channel] -= turns;
}

static void advance(mote_effect_state *effect) {
    mote_motion *motion = effect->motion;
    mote_copy(motion->aims + 1, motion->aims, (TAPS - 1) * sizeof(pose));
    motion->aims[0] = motion->aim;
    for (int c = AXES; c < CHANNELS; c++)
        if (__builtin_fabsf(motion->aim.at[c]) > WIDEST_ANGLE)
            unwind(motion, c);
    motion->shown = smoothed(motion);
    mote_copy(pose_in(effect), &motion->shown, sizeof(pose));
    if (mote_same_bytes(motion->aims + 1, motion->aims, (TAPS - 1) * sizeof(pose)))
        end_motion(effect);
}

bool mote_advance_motions(mote_world *world) {
    bool has_moved = false;
    for (uint32_t i = 0; i < mote_effect_count(world); i++) {
        mote_effect_state *effect = mote_effect_at(world, i);
        if (is_under_way(effect)) {
            advance(effect);
            has_moved = true;
        } else if (effect->motion) {
            end_motion(effect);
        }
    }
    return has_moved;
}

/* Each moving effect's place among all, plus one, and its numbers; then a 0. */
void mote_save_motions(const mote_world *world, mote_buffer *out) {
    for (uint32_t i = 0; i < mote_effect_count(world); i++) {
        const float *numbers = (const float *)mote_effect_at(world, i)->motion;
        if (numbers)
            mote_put_varint(out, i + 1);
        for (size_t n = 0; numbers && n < SAVED_NUMBERS; n++)
            mote_put_f32(out, numbers[n]);
    }
    mote_put_varint(out, 0);
}

bool mote_restore_motions(mote_world *world, mote_reader *in) {
    for (uint64_t place; (place = mote_get_varint(in));) {
        mote_effect_state *effect =
            place <= mote_effect_count(world) ? mote_effect_at(world, (uint32_t)place - 1) : NULL;
        if (!effect || effect->motion || !(effect->motion = mote_allocate(sizeof(mote_motion))))
            return false;
        float *numbers = (float *)effect->motion;
        for (size_t n = 0; n < SAVED_NUMBERS; n++)
            numbers[n] = mote_clamp(mote_get_f32(in), -4 * MOTE_MAX_METERS, 4 * MOTE_MAX_METERS);
        effect->motion->shown = smoothed(effect->motion);
    }
    return !in->failed;
}
