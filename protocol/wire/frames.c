#include "protocol/wire/frames.h"

#include "engine/base/assert.h"
#include "engine/world/world.h"

/* A PIECE's type, length and flag. */
#define PIECE_OVERHEAD 5
#define SHORT_CONFIRMS 64

uint32_t mote_frame_begin(mote_buffer *out, mote_frame_type type) {
    mote_put_u8(out, (uint8_t)type);
    return out->size;
}

void mote_frame_end(mote_buffer *out, uint32_t begun) {
    mote_close_block(out, begun);
}

bool mote_frame_next(mote_reader *message, uint8_t *type, mote_reader *payload) {
    if (!mote_remaining(message))
        return false;
    *type = mote_get_u8(message);
    *payload = mote_get_block(message);
    return !message->failed;
}

void mote_put_hello(mote_buffer *out, mote_mode mode, uint32_t epoch) {
    uint32_t frame = mote_frame_begin(out, MOTE_FRAME_HELLO);
    mote_put_varint(out, MOTE_PROTOCOL_VERSION);
    mote_put_varint(out, MOTE_ENGINE_VERSION);
    mote_put_u8(out, (uint8_t)mode);
    mote_put_varint(out, epoch);
    mote_frame_end(out, frame);
}

void mote_put_clock(mote_buffer *out, const mote_clock *clock) {
    uint32_t frame = mote_frame_begin(out, MOTE_FRAME_CLOCK);
    mote_put_varint(out, clock->tick);
    mote_put_f64(out, clock->time);
    mote_put_f32(out, clock->speed);
    mote_put_f32(out, clock->delay);
    mote_frame_end(out, frame);
}

void mote_put_time(mote_buffer *out, double asked, double server_time) {
    uint32_t frame = mote_frame_begin(out, MOTE_FRAME_TIME);
    mote_put_f64(out, asked);
    mote_put_f64(out, server_time);
    mote_frame_end(out, frame);
}

static void put_number_frame(mote_buffer *out, mote_frame_type type, uint64_t number) {
    uint32_t frame = mote_frame_begin(out, type);
    mote_put_varint(out, number);
    mote_frame_end(out, frame);
}

void mote_put_byte_frame(mote_buffer *out, mote_frame_type type, uint32_t value) {
    MOTE_ASSERT(value <= UINT8_MAX);
    uint32_t frame = mote_frame_begin(out, type);
    mote_put_u8(out, (uint8_t)value);
    mote_frame_end(out, frame);
}

void mote_put_viewers(mote_buffer *out, uint32_t count) {
    put_number_frame(out, MOTE_FRAME_VIEWERS, count);
}

void mote_put_edit(mote_buffer *out, uint64_t tick, const uint8_t *edit, size_t size) {
    uint32_t frame = mote_frame_begin(out, MOTE_FRAME_EDIT);
    mote_put_varint(out, tick);
    mote_put_bytes(out, edit, size);
    mote_frame_end(out, frame);
}

void mote_put_confirm(mote_buffer *out, uint64_t tick) {
    put_number_frame(out, MOTE_FRAME_CONFIRM, tick);
}

void mote_put_short_confirm(mote_buffer *out, uint64_t tick) {
    mote_put_u8(out, (uint8_t)(MOTE_FRAME_SHORT_CONFIRM + tick % SHORT_CONFIRMS));
    mote_put_varint(out, 0);
}

bool mote_get_short_confirm(uint8_t type, uint64_t *tick) {
    if (type < MOTE_FRAME_SHORT_CONFIRM || type >= MOTE_FRAME_SHORT_CONFIRM + SHORT_CONFIRMS)
        return false;
    *tick += (type - *tick) % SHORT_CONFIRMS;
    return true;
}

void mote_put_hash(mote_buffer *out, uint64_t tick, uint64_t hash) {
    uint32_t frame = mote_frame_begin(out, MOTE_FRAME_HASH);
    mote_put_varint(out, tick);
    mote_put_u64(out, hash);
    mote_frame_end(out, frame);
}

void mote_put_message(mote_buffer *out, const uint8_t *frames, size_t size, size_t *offset) {
    MOTE_ASSERT(*offset == 0 || (size > MOTE_MAX_MESSAGE && *offset < size));
    if (size <= MOTE_MAX_MESSAGE) {
        mote_put_bytes(out, frames, size);
        *offset = size;
        return;
    }
    size_t left = size - *offset, most = MOTE_MAX_MESSAGE - PIECE_OVERHEAD, piece = left < most ? left : most;
    mote_put_u8(out, MOTE_FRAME_PIECE);
    mote_put_varint(out, piece + 1);
    mote_put_u8(out, piece == left);
    mote_put_bytes(out, frames + *offset, piece);
    *offset += piece;
}
