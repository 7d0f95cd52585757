/* What can cut a particle's flight short, for those who follow a world without simulating it. */
#ifndef MOTE_INTERRUPTIONS_H
#define MOTE_INTERRUPTIONS_H

#include "engine/world/world.h"

typedef struct {
    bool collides;   /* in its last step */
    bool ends_early; /* a rule may end a life before its time */
} mote_interruptions;

/* Of the system that mote_world_view gives for `index`. */
mote_interruptions mote_world_interruptions(const mote_world *world, uint32_t index);

#endif
