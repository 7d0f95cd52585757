/* The INPUT frame, by which a socket moves one of its players and sets its params. docs/wire.md has the bytes. */
#ifndef MOTE_WIRE_INPUT_H
#define MOTE_WIRE_INPUT_H

#include "engine/world/players.h"

#define MOTE_MAX_INPUT_BYTES 1024

typedef struct {
    mote_player_move move;
    uint32_t milliseconds; /* on any steady clock of the sender's; it may wrap */
    mote_reader params;    /* for mote_next_input_param */
} mote_input;

typedef struct {
    char name[MOTE_NAME_SIZE];
    uint32_t count;
    float numbers[4];
} mote_input_param;

/* Appends the whole frame. */
void mote_put_input(mote_buffer *out, const mote_player_move *move, uint32_t milliseconds,
                    const mote_input_param *params, uint32_t param_count);
/* False when any of the payload is malformed. `input` points into it. */
bool mote_read_input(mote_reader payload, mote_input *input);
bool mote_next_input_param(mote_reader *params, mote_input_param *param);

#endif
