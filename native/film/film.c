#include "native/film/film.h"

#include "native/film/frame_files.h"
#include "native/film/headless.h"
#include "native/film/progress.h"
#include "native/render/framing.h"
#include "native/render/renderer.h"
#include "native/render/target.h"
#include "protocol/wire/player.h"

#include <math.h>
#include <stdlib.h>

/* A still with no camera is framed from this much of its past, as in the browser. */
#define FRAMED_TICKS 300
#define LEAST_LEAD MOTE_TICK_RATE

typedef struct {
    const mote_film *film;
    const mote_buffer *compiled;
    mote_player *player;
    mote_renderer *renderer;
    mote_shot shot;
    mote_target target;
    mote_frame_pixels frame;
    mote_progress progress;
    bool lacks_asset;
    mote_error *error;
} studio;

static double tick_of_frame(const mote_film *film, uint64_t frame) {
    return film->first + (double)frame * MOTE_TICK_RATE / film->rate;
}

static bool refuse_scene(studio *self) {
    return mote_fail(self->error, MOTE_MALFORMED, NULL,
                     "the scene or recording is damaged, or there is no memory to play it");
}

/* Also forgets the trails. */
static bool rewind_player(studio *self) {
    mote_player_destroy(self->player);
    self->player = mote_player_create(self->compiled->data, self->compiled->size);
    return self->player || refuse_scene(self);
}

static void refuse_asset(void *owner, const char *hash, const char *reason) {
    studio *self = owner;
    self->lacks_asset = !mote_fail(self->error, MOTE_INVALID, NULL, "cannot draw the asset %s: %s", hash, reason);
}

static const uint8_t *find_asset(void *owner, const char *hash, size_t *size) {
    studio *self = owner;
    uint32_t found = 0;
    const uint8_t *bytes = mote_reel_asset(mote_player_reel(self->player), hash, &found);
    if (!bytes)
        refuse_asset(self, hash, "it is not in the file; give its folder as --assets");
    *size = found;
    return bytes;
}

static bool visit(studio *self, uint64_t tick, const char *task, uint64_t goal) {
    while (mote_player_tick(self->player) != tick) {
        if (!mote_player_advance(self->player, tick, 1))
            return refuse_scene(self);
        if (task)
            mote_progress_show(&self->progress, task, mote_player_tick(self->player), goal);
    }
    const mote_picture *picture = mote_player_draw(self->player, &MOTE_FULL_DETAIL);
    if (picture)
        mote_renderer_show(self->renderer, picture);
    return true;
}

/* A scene with no camera gets one that stands still and holds all that the film will show. A recording's cameras may
 * have come after its start. */
static bool choose_camera(studio *self) {
    const mote_film *film = self->film;
    if (!visit(self, mote_player_reel(self->player)->is_recording ? (uint64_t)film->first : 0, "seeking",
               (uint64_t)film->first))
        return false;
    if (mote_renderer_find_camera(self->renderer, film->camera, &self->shot.camera))
        return rewind_player(self);
    if (film->camera)
        return mote_renderer_refuse_camera(self->renderer, film->camera, self->error);
    mote_renderer_restart_framing(self->renderer);
    if (!rewind_player(self))
        return false;
    uint64_t last = (uint64_t)ceil(tick_of_frame(film, film->frames - 1));
    uint64_t span = (uint64_t)fmin((double)last, fmax(FRAMED_TICKS, (double)last - film->first));
    uint64_t stride = (uint64_t)fmax(MOTE_GLANCE_TICKS, ceil((double)span / (MOTE_GLANCES - 1)));
    for (uint64_t tick = last - span / stride * stride; tick <= last; tick += stride)
        if (!visit(self, tick, "framing", last))
            return false;
    self->shot.camera = mote_renderer_frame(self->renderer, (float)film->width / (float)film->height);
    return rewind_player(self);
}

static void aim(studio *self, double tick) {
    self->shot.tick = tick;
    mote_renderer_find_camera(self->renderer, self->film->camera, &self->shot.camera);
}

static bool save_frame(studio *self, uint64_t number) {
    mote_renderer_draw(self->renderer, &self->shot, self->target.framebuffer);
    glReadPixels(0, 0, self->frame.width, self->frame.height, GL_RGBA, GL_UNSIGNED_BYTE, self->frame.pixels);
    const char *failure = mote_renderer_failure(self->renderer);
    if (failure)
        return mote_fail(self->error, MOTE_NO_MEMORY, NULL, "%s", failure);
    if (self->lacks_asset)
        return false;
    char name[PATH_MAX];
    mote_frame_name(self->film->out, number, name);
    return mote_frame_make_way(name, self->error) && mote_frame_write(name, &self->frame, self->error);
}

/* Sees the ticks before the first frame's. A system may come on the way that needs more of them, and then it starts
 * again. */
static bool lead_in(studio *self) {
    const mote_film *film = self->film;
    uint64_t first = (uint64_t)ceil(film->first);
    double lead = film->lead < 0 ? fmax(LEAST_LEAD, mote_renderer_lead(self->renderer)) : film->lead;
    for (;;) {
        uint64_t start = (uint64_t)fmax(0, film->first - lead);
        double needed = 0;
        for (uint64_t tick = start; tick < first; tick++) {
            if (!visit(self, tick, "ticks", first))
                return false;
            aim(self, (double)tick);
            mote_renderer_pass_by(self->renderer, &self->shot);
            needed = fmax(needed, mote_renderer_lead(self->renderer));
        }
        if (film->lead >= 0 || !start || needed <= lead)
            return true;
        lead = needed;
        mote_renderer_forget(self->renderer);
        if (!rewind_player(self))
            return false;
    }
}

/* Every tick is seen, so that trails and afterimages are the same at any frame rate. A frame between two ticks is drawn
 * back from the later, which has the particles that were born in between. */
static bool shoot_frames(studio *self) {
    const mote_film *film = self->film;
    uint64_t frame = 0, first = (uint64_t)ceil(film->first);
    for (uint64_t tick = first; frame < film->frames; tick++) {
        if (!visit(self, tick, frame ? NULL : "ticks", first))
            return false;
        for (; frame < film->frames && tick_of_frame(film, frame) <= (double)tick; frame++) {
            mote_progress_show(&self->progress, "frames", frame, film->frames);
            aim(self, tick_of_frame(film, frame));
            if (!save_frame(self, frame))
                return false;
        }
        if (self->shot.tick != (double)tick && frame < film->frames) {
            aim(self, (double)tick);
            mote_renderer_pass_by(self->renderer, &self->shot);
        }
    }
    mote_progress_show(&self->progress, "frames", frame, film->frames);
    return true;
}

static bool set_up(studio *self) {
    const mote_film *film = self->film;
    GLint largest = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &largest);
    if (film->width > largest || film->height > largest)
        return mote_fail(self->error, MOTE_TOO_LARGE, NULL, "this OpenGL driver draws at most %dx%d", largest, largest);
    self->shot = (mote_shot){.tick = -1, .width = film->width, .height = film->height};
    self->frame = (mote_frame_pixels){malloc((size_t)film->width * film->height * 4), film->width, film->height,
                                      film->transparent};
    self->renderer = mote_renderer_create(&(mote_renderer_options){
        {find_asset, refuse_asset, self}, film->transparent, film->hides_props, .is_unlimited = true});
    if (!self->frame.pixels || !self->renderer)
        return mote_fail_memory(self->error);
    mote_gpu trial = {0};
    mote_target_resize(&trial, &self->target, GL_RGBA8, film->width, film->height);
    return !trial.failure[0] || mote_fail(self->error, MOTE_NO_MEMORY, NULL, "%s", trial.failure);
}

bool mote_film_shoot(const mote_film *film, const mote_buffer *compiled, mote_error *error) {
    char first_name[PATH_MAX];
    mote_frame_name(film->out, 0, first_name);
    if (!mote_frame_make_way(first_name, error) || !mote_headless_open(error))
        return false;
    studio self = {.film = film, .compiled = compiled, .error = error};
    bool done = set_up(&self) && rewind_player(&self) && choose_camera(&self) && lead_in(&self) && shoot_frames(&self);
    mote_progress_clear(&self.progress);
    mote_player_destroy(self.player);
    mote_renderer_destroy(self.renderer);
    mote_target_free(&self.target);
    free(self.frame.pixels);
    mote_headless_close();
    return done;
}
