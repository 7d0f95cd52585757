#include "native/viewer/window.h"

#include <stdlib.h>

static bool start_video(mote_error *error) {
    /* Left to choose, SDL would settle for a driver that shows nothing, and say so at length. */
    const char *x11 = getenv("DISPLAY"), *wayland = getenv("WAYLAND_DISPLAY");
    bool has_x11 = x11 && *x11, has_wayland = wayland && *wayland;
    SDL_SetHint(SDL_HINT_VIDEODRIVER, has_x11 && has_wayland ? "x11,wayland"
                                      : has_x11              ? "x11"
                                      : has_wayland          ? "wayland"
                                                             : "kmsdrm");
    SDL_SetHint(SDL_HINT_OPENGL_ES_DRIVER, "1");
    if (SDL_Init(SDL_INIT_VIDEO) == 0)
        return true;
    if (has_x11 || has_wayland)
        return mote_fail(error, MOTE_NOT_FOUND, NULL, "cannot open the display %s; `mote render` draws without one",
                         has_x11 ? x11 : wayland);
    return mote_fail(error, MOTE_NOT_FOUND, NULL,
                     "there is no display (DISPLAY and WAYLAND_DISPLAY are not set); `mote render` draws without one");
}

SDL_Window *mote_window_open(int width, int height, bool full_screen, mote_error *error) {
    if (!start_video(error))
        return NULL;
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_ES);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 0);
    SDL_GL_SetAttribute(SDL_GL_RED_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_GREEN_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_BLUE_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);
    Uint32 flags = SDL_WINDOW_OPENGL | SDL_WINDOW_HIDDEN | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI |
                   (full_screen ? SDL_WINDOW_FULLSCREEN_DESKTOP : 0);
    SDL_Window *window = SDL_CreateWindow("Mote", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, width, height, flags);
    if (window && SDL_GL_CreateContext(window)) {
        SDL_GL_SetSwapInterval(1);
        return window;
    }
    mote_fail(error, MOTE_NOT_FOUND, NULL, "cannot open a window with OpenGL ES 3.0: %s", SDL_GetError());
    SDL_Quit();
    return NULL;
}

void mote_window_close(SDL_Window *window) {
    SDL_GL_DeleteContext(SDL_GL_GetCurrentContext());
    SDL_DestroyWindow(window);
    SDL_Quit();
}
