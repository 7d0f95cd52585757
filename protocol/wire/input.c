#include "protocol/wire/input.h"

#include "protocol/wire/frames.h"

enum { HAS_POSITION = 1 << 0, HAS_ROTATION = 1 << 1, JUMPS = 1 << 2 };

static void put_vector(mote_buffer *out, mote_vec3 vector) {
    mote_put_f32(out, vector.x);
    mote_put_f32(out, vector.y);
    mote_put_f32(out, vector.z);
}

static mote_vec3 get_vector(mote_reader *in) {
    mote_vec3 vector;
    vector.x = mote_get_f32(in);
    vector.y = mote_get_f32(in);
    vector.z = mote_get_f32(in);
    return mote_within_world(vector);
}

void mote_put_input(mote_buffer *out, const mote_player_move *move, uint32_t milliseconds,
                    const mote_input_param *params, uint32_t param_count) {
    uint32_t frame = mote_frame_begin(out, MOTE_FRAME_INPUT);
    mote_put_text(out, move->name);
    mote_put_u32(out, milliseconds);
    mote_put_u8(out,
                (uint8_t)(move->has_position * HAS_POSITION | move->has_rotation * HAS_ROTATION | move->jumps * JUMPS));
    if (move->has_position)
        put_vector(out, move->pose.position);
    if (move->has_rotation)
        put_vector(out, move->pose.rotation);
    for (uint32_t i = 0; i < param_count; i++) {
        mote_put_text(out, params[i].name);
        mote_put_u8(out, (uint8_t)params[i].count);
        for (uint32_t n = 0; n < params[i].count; n++)
            mote_put_f32(out, params[i].numbers[n]);
    }
    mote_frame_end(out, frame);
}

bool mote_next_input_param(mote_reader *params, mote_input_param *param) {
    if (!mote_remaining(params) || !mote_get_text(params, param->name, sizeof param->name))
        return false;
    param->count = mote_get_u8(params);
    if (param->count > MOTE_COUNT_OF(param->numbers))
        return mote_reject(params);
    for (uint32_t n = 0; n < param->count; n++)
        param->numbers[n] = mote_get_f32(params);
    return !params->failed;
}

bool mote_read_input(mote_reader payload, mote_input *input) {
    *input = (mote_input){0};
    mote_player_move *move = &input->move;
    if (mote_remaining(&payload) > MOTE_MAX_INPUT_BYTES || !mote_get_text(&payload, move->name, sizeof move->name))
        return false;
    input->milliseconds = mote_get_u32(&payload);
    uint8_t flags = mote_get_u8(&payload);
    move->jumps = flags & JUMPS;
    if ((move->has_position = flags & HAS_POSITION))
        move->pose.position = get_vector(&payload);
    if ((move->has_rotation = flags & HAS_ROTATION))
        move->pose.rotation = get_vector(&payload);
    input->params = payload;
    for (mote_input_param param; mote_next_input_param(&payload, &param);)
        continue;
    return !payload.failed;
}
