/* A desktop window with an OpenGL ES 3.0 context. */
#ifndef MOTE_WINDOW_H
#define MOTE_WINDOW_H

#include "protocol/document/error.h"

#include <SDL2/SDL.h>

/* Makes its context current. It stays hidden until SDL_ShowWindow. NULL on failure. */
SDL_Window *mote_window_open(int width, int height, bool full_screen, mote_error *error);
void mote_window_close(SDL_Window *window);

#endif
