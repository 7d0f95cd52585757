/* A fader sends fractions, so OSC must know which fields cannot take one. */
#ifndef MOTE_OSC_WHOLE_H
#define MOTE_OSC_WHOLE_H

#include <stdbool.h>

/* Whether `pointer`, into a scene, names a whole number or a switch. */
bool mote_osc_is_whole(const char *pointer);

#endif
