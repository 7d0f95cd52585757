/* The desktop viewer: shows a source in a window until it is closed. */
#ifndef MOTE_DESKTOP_VIEWER_H
#define MOTE_DESKTOP_VIEWER_H

#include "engine/base/math.h"
#include "native/include/mote.h"
#include "native/viewer/window.h"

typedef struct {
    const char *name;   /* for the title, when the scene has none */
    const char *camera; /* NULL for the scene's usual one */
    const char *effect; /* the preset that a click sets off; NULL for the usual one */
    double seconds;     /* closes this long after the first picture; 0 for never */
    bool walks;
    bool plays; /* the pointer is a player */
} mote_desktop_viewer_options;

/* What it was showing when it closed. */
typedef struct {
    uint64_t frames;
    mote_vec3 position, target;
} mote_desktop_viewer_report;

bool mote_desktop_viewer_run(SDL_Window *window, mote_source *source, const mote_desktop_viewer_options *options,
                             mote_desktop_viewer_report *report, mote_error *error);

#endif
