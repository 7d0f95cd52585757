/* Flow control for one viewer, by its receipts. A socket that takes a write says little, since a proxy
 * or a modem may queue many seconds behind it. A receipt counts the messages that have really arrived. That gives the
 * round trip, the rate while the link is busy, and a window that keeps those queues short. Times are in seconds. */
#ifndef MOTE_LIVE_FLOW_CONTROL_H
#define MOTE_LIVE_FLOW_CONTROL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MOTE_FLOW_MESSAGES 64

typedef struct {
    uint64_t sent, received; /* messages, since the socket opened */
    struct {
        double sent_at;
        uint32_t size;
    } in_flight[MOTE_FLOW_MESSAGES]; /* a ring of those between */
    size_t bytes_in_flight;
    bool has_receipts;               /* without them nothing is known, and nothing is held back */
    double round_trip;               /* the shortest so far */
    double last_receipt_at;          /* for a long message */
    double busy_bytes, busy_seconds; /* weighted sums, in which older receipts count less */
} mote_flow_control;

/* For a socket that has been sent `sent` messages. */
mote_flow_control mote_flow_control_begin(uint64_t sent);
bool mote_flow_control_has_room(const mote_flow_control *flow);
void mote_flow_control_note_sent(mote_flow_control *flow, uint32_t size, double now);
void mote_flow_control_note_receipt(mote_flow_control *flow, uint64_t received, double now);
/* Bytes a second. */
double mote_flow_control_rate(const mote_flow_control *flow);
/* How much longer than an idle link would need the oldest message has been on its way. */
double mote_flow_control_delay(const mote_flow_control *flow, double now);

#endif
