/* Draws pictures with OpenGL ES 3.0, as web/render/ does and from the same shaders. Every call needs the context that
 * was current when the renderer was made. */
#ifndef MOTE_RENDERER_H
#define MOTE_RENDERER_H

#include "native/render/camera.h"
#include "native/render/images.h"
#include "picture/picture.h"
#include "protocol/document/error.h"

typedef struct mote_renderer mote_renderer;

typedef struct {
    mote_asset_finder assets;
    bool transparent; /* leaves out the background, and writes straight alpha */
    bool hides_props;
    bool is_unlimited; /* draws every model, however long that takes */
} mote_renderer_options;

/* One frame. */
typedef struct {
    mote_camera camera;
    double tick; /* with its fraction */
    int width, height;
    bool skips_antialiasing; /* saves the time that antialiasing takes */
} mote_draw_settings;

/* NULL when out of memory. */
mote_renderer *mote_renderer_create(const mote_renderer_options *options);
void mote_renderer_destroy(mote_renderer *renderer);
/* Why the pictures can no longer be trusted, or NULL. */
const char *mote_renderer_failure(mote_renderer *renderer);

/* What to ask for, as a mote_detail_limit's `store`, to draw through `camera`. It may be NULL until there is one. */
mote_gpu_store_request mote_renderer_store_request(const mote_renderer *renderer, const mote_camera *camera);
/* Call with every picture that was asked for so, before its scene advances. Reads its arrays until the next call. */
void mote_renderer_set_picture(mote_renderer *renderer, const mote_picture *picture);
/* Draws the last picture into `framebuffer`, which holds sRGB. */
void mote_renderer_draw(mote_renderer *renderer, const mote_draw_settings *settings, GLuint framebuffer);
/* How many ticks of the past show in the trails and afterimages of the scene as it now is. */
double mote_renderer_lead(const mote_renderer *renderer);
/* Starts the afterimages afresh. */
void mote_renderer_clear_afterimages(mote_renderer *renderer);
/* Lets afterimages see a moment for which no frame is wanted. */
void mote_renderer_advance_afterimages(mote_renderer *renderer, const mote_draw_settings *settings);

/* The scene's camera `name`, or with NULL `main` or else the first. False when there is none. */
bool mote_renderer_find_camera(const mote_renderer *renderer, const char *name, mote_camera *camera);
/* The name of one of the scene's cameras. False past the last. */
bool mote_renderer_camera_name(const mote_renderer *renderer, uint32_t index, char name[MOTE_NAME_SIZE]);
/* Explains that there is no camera `wanted`, and returns false. */
bool mote_renderer_refuse_camera(const mote_renderer *renderer, const char *wanted, mote_error *error);
/* For a scene with no camera: one that holds the props and the particles of the last few seconds. */
mote_camera mote_renderer_framed_camera(mote_renderer *renderer, float aspect);
void mote_renderer_restart_framing(mote_renderer *renderer);
/* The place seen at (x, y), each from -1 to 1: on a prop or the hinted floor, or else as far away as the target. */
mote_vec3 mote_renderer_pick(const mote_renderer *renderer, const mote_draw_settings *settings, float x, float y);

#endif
