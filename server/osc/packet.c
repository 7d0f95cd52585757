/* liblo opens bundles only inside a server of its own, which binds every interface, so they are opened here. */
#include "server/osc/packet.h"

#include <arpa/inet.h>
#include <string.h>

#define BUNDLE "#bundle"
#define BUNDLE_HEADER 16
#define DEEPEST 8

static uint32_t word_at(const char *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return ntohl(word);
}

static bool read_message(char *bytes, size_t size, lo_timetag time, mote_osc_packet *packet, mote_error *error) {
    if (packet->count == MOTE_OSC_MESSAGES)
        return mote_fail(error, MOTE_TOO_LARGE, NULL, "a packet may hold %d messages", MOTE_OSC_MESSAGES);
    bool fits = size >= 8 && size % 4 == 0 && bytes[0] == '/' && memchr(bytes, 0, size);
    lo_message arguments = fits ? lo_message_deserialise(bytes, size, NULL) : NULL;
    if (!arguments)
        return mote_fail(error, MOTE_MALFORMED, NULL, "it is neither an OSC message nor a bundle");
    packet->messages[packet->count++] = (mote_osc_message){bytes, arguments, time};
    return true;
}

static bool read_element(char *bytes, size_t size, lo_timetag time, int depth, mote_osc_packet *packet,
                         mote_error *error) {
    if (size < BUNDLE_HEADER || memcmp(bytes, BUNDLE, sizeof BUNDLE) != 0)
        return read_message(bytes, size, time, packet, error);
    if (depth == DEEPEST)
        return mote_fail(error, MOTE_MALFORMED, NULL, "bundles may nest %d deep", DEEPEST);
    lo_timetag own = {word_at(bytes + 8), word_at(bytes + 12)};
    time = own.sec ? own : time;
    for (size_t at = BUNDLE_HEADER, length; at < size; at += 4 + length) {
        length = size - at >= 4 ? word_at(bytes + at) : 1;
        if (length % 4 || length > size - at - 4)
            return mote_fail(error, MOTE_MALFORMED, NULL, "part of a bundle runs past its end");
        if (!read_element(bytes + at + 4, length, time, depth + 1, packet, error))
            return false;
    }
    return true;
}

bool mote_osc_read_packet(char *bytes, size_t size, mote_osc_packet *packet, mote_error *error) {
    if (read_element(bytes, size, LO_TT_IMMEDIATE, 0, packet, error))
        return true;
    mote_osc_clear_packet(packet);
    return false;
}

void mote_osc_clear_packet(mote_osc_packet *packet) {
    while (packet->count)
        lo_message_free(packet->messages[--packet->count].arguments);
}
