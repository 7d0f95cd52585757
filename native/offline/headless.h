/* An OpenGL ES 3.0 context that needs no display. */
#ifndef MOTE_HEADLESS_H
#define MOTE_HEADLESS_H

#include "protocol/document/error.h"

/* Makes one current, on the first device that offers it. Software drivers come last. */
bool mote_headless_open(mote_error *error);
void mote_headless_close(void);

#endif
