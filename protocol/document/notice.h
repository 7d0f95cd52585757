/* A world's notices as the JSON events that clients get. */
#ifndef MOTE_NOTICE_H
#define MOTE_NOTICE_H

#include "engine/world/world.h"

#define MOTE_NOTICE_SIZE 1024

/* `tick` is the world's. Returns the length. */
size_t mote_print_notice(const mote_notification *notice, uint64_t tick, char text[MOTE_NOTICE_SIZE]);

#endif
