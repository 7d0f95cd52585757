/* The viewer's state, which its frame loop and its input handling share. */
#ifndef MOTE_VIEWER_STATE_H
#define MOTE_VIEWER_STATE_H

#include "native/render/renderer.h"
#include "native/viewer/camera_control.h"
#include "native/viewer/sprite_budget.h"
#include "native/viewer/status_line.h"
#include "native/viewer/viewer.h"

typedef struct {
    SDL_Window *window;
    mote_source *source;
    mote_renderer *renderer;
    const mote_desktop_viewer_options *options;
    mote_camera_control control;
    mote_draw_settings settings;
    mote_sprite_budget budget;
    mote_status_line status_line;
    char camera[MOTE_NAME_SIZE]; /* empty for the scene's usual one */
    char effect[MOTE_NAME_SIZE];
    char status[MOTE_STATUS_SIZE];
    char message[MOTE_STATUS_SIZE]; /* replaces the status line for a while */
    double now, message_until;
    float dragged; /* pixels since a button went down */
    bool hides_status, is_closing, has_warned, has_picture;
    mote_camera framed; /* for a scene with no camera */
    double opened_at, shown_at, framed_at, status_at;
    uint64_t frames, status_frames;
    uint32_t revision;
    bool has_joined;
    uint64_t one_shot; /* the id of the last click's request */
} mote_desktop_viewer;

__attribute__((format(printf, 2, 3))) void mote_desktop_viewer_say(mote_desktop_viewer *viewer, const char *format,
                                                                   ...);
/* Takes the window's events, and the keys that have been held for `seconds`. */
void mote_desktop_viewer_take_input(mote_desktop_viewer *viewer, float seconds);

#endif
