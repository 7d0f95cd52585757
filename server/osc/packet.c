#include "server/osc/packet.h"

#include <string.h>
#include <uv.h>

#define BUNDLE "#bundle"
#define BUNDLE_HEADER 16
#define DEEPEST 8

static uint32_t word_at(const char *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return ntohl(word);
}

static bool read_message(const char *bytes, size_t size, uint64_t time, mote_osc_packet *packet, mote_error *error) {
    if (packet->count == MOTE_OSC_MESSAGES)
        return mote_fail(error, MOTE_TOO_LARGE, NULL, "a packet may hold %d messages", MOTE_OSC_MESSAGES);
    if (!mote_osc_read_message(bytes, size, &packet->messages[packet->count], error))
        return false;
    packet->messages[packet->count++].time = time;
    return true;
}

static bool read_element(const char *bytes, size_t size, uint64_t time, int depth, mote_osc_packet *packet,
                         mote_error *error) {
    if (size < BUNDLE_HEADER || memcmp(bytes, BUNDLE, sizeof BUNDLE) != 0)
        return read_message(bytes, size, time, packet, error);
    if (depth == DEEPEST)
        return mote_fail(error, MOTE_MALFORMED, NULL, "bundles may nest %d deep", DEEPEST);
    if (word_at(bytes + 8))
        time = (uint64_t)word_at(bytes + 8) << 32 | word_at(bytes + 12);
    for (size_t at = BUNDLE_HEADER, length; at < size; at += 4 + length) {
        length = size - at >= 4 ? word_at(bytes + at) : 1;
        if (length % 4 || length > size - at - 4)
            return mote_fail(error, MOTE_MALFORMED, NULL, "part of a bundle runs past its end");
        if (!read_element(bytes + at + 4, length, time, depth + 1, packet, error))
            return false;
    }
    return true;
}

bool mote_osc_read_packet(const char *bytes, size_t size, mote_osc_packet *packet, mote_error *error) {
    if (read_element(bytes, size, 0, 0, packet, error))
        return true;
    mote_osc_clear_packet(packet);
    return false;
}

void mote_osc_clear_packet(mote_osc_packet *packet) {
    while (packet->count)
        cJSON_Delete(packet->messages[--packet->count].arguments);
}
