/* The messages of one OSC packet, out of any bundles. */
#ifndef MOTE_OSC_PACKET_H
#define MOTE_OSC_PACKET_H

#include "server/osc/message.h"

#define MOTE_OSC_MESSAGES 1024

typedef struct {
    uint32_t count;
    mote_osc_message messages[MOTE_OSC_MESSAGES];
} mote_osc_packet;

/* All of the packet or none of it. */
bool mote_osc_read_packet(const char *bytes, size_t size, mote_osc_packet *packet, mote_error *error);
void mote_osc_clear_packet(mote_osc_packet *packet);

#endif
