/* Finds a point of view for a scene that has no camera, from where its particles have lately been. */
#ifndef MOTE_FRAMING_H
#define MOTE_FRAMING_H

#include "native/render/camera.h"
#include "picture/picture.h"

/* It remembers this many glances, at least this many ticks apart. */
#define MOTE_GLANCES 32
#define MOTE_GLANCE_TICKS 15

typedef struct mote_ball mote_ball;

/* Zeroed, it has seen nothing. */
typedef struct {
    mote_ball *balls;
    uint32_t count, capacity, glances;
    double tick;
} mote_framing;

void mote_framing_watch(mote_framing *framing, const mote_picture *picture);
/* Holds the particles and `props` in a viewport of the given width over height. */
mote_camera mote_framing_camera(mote_framing *framing, mote_box props, float aspect);
void mote_framing_free(mote_framing *framing);

#endif
