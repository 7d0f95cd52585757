/* The messages of one OSC packet, out of any bundles. */
#ifndef MOTE_OSC_PACKET_H
#define MOTE_OSC_PACKET_H

#include "protocol/document/error.h"

#include <lo/lo.h>

#define MOTE_OSC_MESSAGES 1024

typedef struct {
    const char *address; /* inside the packet's bytes */
    lo_message arguments;
    lo_timetag time;
} mote_osc_message;

typedef struct {
    uint32_t count;
    mote_osc_message messages[MOTE_OSC_MESSAGES];
} mote_osc_packet;

/* All of the packet or none of it. `bytes` is aligned to 4. */
bool mote_osc_read_packet(char *bytes, size_t size, mote_osc_packet *packet, mote_error *error);
void mote_osc_clear_packet(mote_osc_packet *packet);

#endif
