/* One player's latest inputs, from which its pose is read at an even pace however unevenly they arrive.
 *
 * Each input is placed by its sender's clock. Reading at the server's time `now` gives the pose at the sender's time
 * `now - lag`, between the two inputs round it. `lag` is the least with which the next input has lately always come in
 * time, so a steady link pays only the gap between two inputs, and the clocks need not agree. */
#ifndef MOTE_LIVE_JITTER_BUFFER_H
#define MOTE_LIVE_JITTER_BUFFER_H

#include "engine/world/players.h"

#define MOTE_JITTER_SAMPLES 24

/* Zeroed, it is empty. Times are seconds. */
typedef struct {
    struct {
        double sent;
        mote_player_pose pose;
    } samples[MOTE_JITTER_SAMPLES]; /* oldest first */
    uint32_t count;
    double lag, arrived, read_until;
} mote_jitter_buffer;

/* `gap` is how long after the last input this one was sent. With `jumps`, the earlier ones are forgotten. */
void mote_jitter_buffer_add(mote_jitter_buffer *buffer, mote_player_pose pose, double gap, double now, bool jumps);
/* These two need an input. The first returns whether a later reading may differ. */
bool mote_jitter_buffer_read(mote_jitter_buffer *buffer, double now, mote_player_pose *pose);
mote_player_pose mote_jitter_buffer_newest(const mote_jitter_buffer *buffer);

#endif
