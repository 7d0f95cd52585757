/* One message of OSC 1.0, with its arguments as JSON. */
#ifndef MOTE_OSC_MESSAGE_H
#define MOTE_OSC_MESSAGE_H

#include "protocol/document/json.h"

/* `arguments` is a list. Numbers, true (1), false (0) and an impulse (1) are numbers; strings, symbols and characters
 * are texts; a colour is the text "#rrggbb" or "#rrggbbaa"; and an array is a list. Nil, blobs, time tags and MIDI
 * messages stand for no value of Mote's, and are left out. */
typedef struct {
    const char *address; /* inside the packet's bytes */
    cJSON *arguments;
    bool is_note_off;  /* it holds a MIDI message that releases a key or button */
    const char *fault; /* why this message is refused although its packet is sound, or NULL */
    uint64_t time;     /* its bundle's time tag: seconds since 1900, with 32 bits of fraction; 0 for at once */
} mote_osc_message;

/* False when the bytes are damaged. Otherwise the caller deletes `arguments`. */
bool mote_osc_read_message(const char *bytes, size_t size, mote_osc_message *message, mote_error *error);

#endif
