#include "server/live/flow_control.h"

#include "engine/base/assert.h"
#include "protocol/wire/frames.h"

#include <math.h>

/* Until it has been measured, a link is taken to carry 1 Mbit/s. */
#define ASSUMED_RATE 125e3
#define LEAST_WINDOW (128 << 10)
#define QUEUE_SECONDS 0.25
#define MEMORY_SECONDS 2.0
/* No receipt is timed more finely than this. */
#define LEAST_BUSY_SECONDS 0.0001

mote_flow_control mote_flow_control_begin(uint64_t sent) {
    return (mote_flow_control){.sent = sent, .received = sent, .round_trip = INFINITY};
}

double mote_flow_control_rate(const mote_flow_control *flow) {
    return flow->busy_seconds > 0 ? flow->busy_bytes / flow->busy_seconds : ASSUMED_RATE;
}

bool mote_flow_control_has_room(const mote_flow_control *flow) {
    return !flow->has_receipts ||
           (flow->sent - flow->received < MOTE_FLOW_MESSAGES &&
            (double)flow->bytes_in_flight <
                fmax(LEAST_WINDOW, mote_flow_control_rate(flow) * (flow->round_trip + QUEUE_SECONDS)));
}

static uint32_t take_oldest(mote_flow_control *flow) {
    uint32_t size = flow->in_flight[flow->received++ % MOTE_FLOW_MESSAGES].size;
    flow->bytes_in_flight -= size;
    return size;
}

void mote_flow_control_note_sent(mote_flow_control *flow, uint32_t size, double now) {
    if (flow->sent - flow->received == MOTE_FLOW_MESSAGES)
        take_oldest(flow);
    flow->in_flight[flow->sent % MOTE_FLOW_MESSAGES].sent_at = now;
    flow->in_flight[flow->sent++ % MOTE_FLOW_MESSAGES].size = size;
    flow->bytes_in_flight += size;
}

void mote_flow_control_note_receipt(mote_flow_control *flow, uint64_t received, double now) {
    MOTE_ASSERT(received <= flow->sent);
    if (received <= flow->received)
        return;
    flow->has_receipts = true;
    flow->round_trip = fmin(flow->round_trip, now - flow->in_flight[(received - 1) % MOTE_FLOW_MESSAGES].sent_at);
    /* Short messages wait for their receipt, so only long ones time the link. */
    double bytes = 0, first_sent_at = INFINITY;
    bool is_prompt = false;
    while (flow->received < received) {
        double sent_at = flow->in_flight[flow->received % MOTE_FLOW_MESSAGES].sent_at;
        uint32_t size = take_oldest(flow);
        is_prompt = size >= MOTE_PROMPT_RECEIPT_BYTES;
        bytes += is_prompt ? size : 0;
        first_sent_at = is_prompt ? fmin(first_sent_at, sent_at) : first_sent_at;
    }
    if (!is_prompt)
        return;
    /* They had the link from when they were sent, or from when those before them had left it. */
    double busy = now - fmax(first_sent_at + flow->round_trip, flow->last_receipt_at);
    double kept = exp((flow->last_receipt_at - now) / MEMORY_SECONDS);
    /* Jitter swamps the time of a few bytes, so each measurement is weighted by its size. */
    flow->busy_bytes = flow->busy_bytes * kept + bytes * bytes;
    flow->busy_seconds = flow->busy_seconds * kept + bytes * fmax(busy, LEAST_BUSY_SECONDS);
    flow->last_receipt_at = now;
}

double mote_flow_control_delay(const mote_flow_control *flow, double now) {
    if (!flow->has_receipts || flow->received == flow->sent)
        return 0;
    double age = now - flow->in_flight[flow->received % MOTE_FLOW_MESSAGES].sent_at;
    return fmax(age - flow->round_trip - MOTE_RECEIPT_SECONDS, 0);
}
