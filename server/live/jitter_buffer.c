#include "server/live/jitter_buffer.h"

#include <math.h>

/* After a longer gap than this the player had stopped, and did not creep all that while. */
#define LONGEST_GAP 0.12
/* No input waits longer than this, whatever its sender's clock does. */
#define LONGEST_WAIT 0.15
/* A lag that is no longer needed wears off in about this long. */
#define RECOVERY_SECONDS 2.0

static void drop_oldest(mote_jitter_buffer *buffer, uint32_t count) {
    buffer->count -= count;
    mote_copy(buffer->samples, buffer->samples + count, buffer->count * sizeof *buffer->samples);
}

mote_player_pose mote_jitter_buffer_newest(const mote_jitter_buffer *buffer) {
    MOTE_ASSERT(buffer->count > 0);
    return buffer->samples[buffer->count - 1].pose;
}

static void append(mote_jitter_buffer *buffer, double sent, mote_player_pose pose) {
    drop_oldest(buffer, buffer->count == MOTE_JITTER_SAMPLES);
    buffer->samples[buffer->count].sent = sent;
    buffer->samples[buffer->count++].pose = pose;
}

void mote_jitter_buffer_add(mote_jitter_buffer *buffer, mote_player_pose pose, double gap, double now, bool jumps) {
    bool is_first = !buffer->count;
    gap = fmax(gap, 0);
    double sent = is_first ? now : buffer->samples[buffer->count - 1].sent + gap;
    double needed = now - sent + (gap > LONGEST_GAP ? MOTE_TICK_SECONDS : gap);
    double worn = fmin((now - buffer->arrived) / RECOVERY_SECONDS, 1);
    buffer->lag = fmin(fmax(buffer->lag + (needed - buffer->lag) * worn, needed), now - sent + LONGEST_WAIT);
    buffer->arrived = now;
    if (jumps)
        buffer->count = 0;
    else if (!is_first && gap > LONGEST_GAP)
        append(buffer, sent - MOTE_TICK_SECONDS, mote_jitter_buffer_newest(buffer));
    append(buffer, sent, pose);
}

static float turn_toward(float from, float to, float share) {
    return from + remainderf(to - from, 360) * share;
}

bool mote_jitter_buffer_read(mote_jitter_buffer *buffer, double now, mote_player_pose *pose) {
    MOTE_ASSERT(buffer->count > 0);
    double time = fmin(fmax(buffer->read_until, now - buffer->lag), buffer->samples[buffer->count - 1].sent);
    buffer->read_until = time;
    uint32_t passed = 0;
    while (passed + 1 < buffer->count && buffer->samples[passed + 1].sent <= time)
        passed++;
    drop_oldest(buffer, passed);
    *pose = buffer->samples[0].pose;
    if (buffer->count == 1 || time <= buffer->samples[0].sent)
        return buffer->count > 1;
    float share = (float)((time - buffer->samples[0].sent) / (buffer->samples[1].sent - buffer->samples[0].sent));
    const mote_vec3 from = pose->rotation, to = buffer->samples[1].pose.rotation;
    pose->position = mote_lerp(pose->position, buffer->samples[1].pose.position, share);
    pose->rotation = (mote_vec3){turn_toward(from.x, to.x, share), turn_toward(from.y, to.y, share),
                                 turn_toward(from.z, to.z, share)};
    return true;
}
