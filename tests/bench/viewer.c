/* The viewer's CPU work for a frame of a million sprites, against one copy of their data: `viewer ROUNDS`. */
#include "engine/schema/binary.h"
#include "native/offline/headless.h"
#include "native/render/renderer.h"
#include "native/render/target.h"
#include "protocol/document/document.h"
#include "protocol/playback/player.h"
#include "tests/bench/engine/rounds.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#define SPRITES 1e6
#define TARGET 3
#define FRAMES_A_ROUND 5

static const char scene_form[] =
    "{\"systems\": {\"water\": {"
    " \"emitters\": {\"jet\": {\"rate\": 500000, \"spread\": 15, \"speed\": {\"mean\": 8, \"var\": 1},"
    "  \"life\": {\"mean\": 2, \"var\": 0.5}, \"size\": 0.01}},"
    " \"operators\": {\"gravity\": {\"type\": \"force\", \"acceleration\": [0, -9.81, 0]}},"
    " \"look\": {\"blend\": \"%s\", \"size\": [[0, 1], [1, 2]], \"color\": [[0, \"#ffffff\"], [1, \"#4080ff00\"]]}}}}";

/* A software driver does the GPU's work inside these two calls, so the linker sends them here to be left out. */
static bool rasterises;
/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names. */
void __real_glDrawArrays(GLenum mode, GLint first, GLsizei count);
void __wrap_glDrawArrays(GLenum mode, GLint first, GLsizei count) {
    if (rasterises)
        __real_glDrawArrays(mode, first, count);
}

void __real_glDrawElementsInstanced(GLenum mode, GLsizei count, GLenum type, const void *indices, GLsizei instances);
void __wrap_glDrawElementsInstanced(GLenum mode, GLsizei count, GLenum type, const void *indices, GLsizei instances) {
    if (rasterises)
        __real_glDrawElementsInstanced(mode, count, type, indices, instances);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void need(bool condition, const char *otherwise) {
    if (condition)
        return;
    fprintf(stderr, "viewer benchmark: %s\n", otherwise);
    exit(1);
}

static mote_player *play(const char *blend) {
    char text[sizeof scene_form + 16];
    mote_document document;
    mote_error error;
    need(mote_document_read(text, (size_t)snprintf(text, sizeof text, scene_form, blend), NULL, &document, &error),
         error.detail);
    mote_buffer compiled = {0};
    mote_encode_record(&compiled, &mote_scene_type, document.scene, MOTE_OMIT_DEFAULTS);
    mote_player *player = mote_player_create(compiled.data, compiled.size);
    need(player && mote_player_advance(player, WARM_UP_TICKS, WARM_UP_TICKS), "out of memory");
    mote_buffer_free(&compiled);
    mote_document_free(&document);
    return player;
}

/* Milliseconds, each the best seen. */
typedef struct {
    double copy, picture, submit, frame;
} times;

static times measure(const char *blend, int frames, const mote_target *target) {
    mote_player *player = play(blend);
    mote_renderer *renderer = mote_renderer_create(&(mote_renderer_options){0});
    void *volatile copy = malloc((size_t)(SPRITES * 1.02) * sizeof(mote_sprite));
    need(renderer && copy, "out of memory");
    mote_draw_settings settings = {
        .camera = {{0, 1, 9}, {0, 0, 0}, 45}, .width = target->width, .height = target->height};
    mote_detail_limit all = {settings.camera.position, 1304, 1e9f, 1e9f};
    times best = {INFINITY, INFINITY, INFINITY, INFINITY};
    for (int left = frames + 2; left > 0; left--) {
        rasterises = left <= 2;
        need(mote_player_advance(player, UINT64_MAX, 1), "out of memory");
        double wall = (double)uv_hrtime(), start = thread_nanoseconds();
        const mote_picture *picture = mote_player_draw(player, &all);
        double painted = thread_nanoseconds();
        need(picture && fabs(picture->sprite_count / SPRITES - 1) < 0.02,
             "the picture does not hold a million sprites");
        settings.tick = picture->tick;
        mote_renderer_set_picture(renderer, picture);
        mote_renderer_draw(renderer, &settings, target->framebuffer);
        double submitted = thread_nanoseconds();
        glFinish();
        if (rasterises) {
            best.frame = fmin(best.frame, ((double)uv_hrtime() - wall) / 1e6);
        } else if (submitted - start < (best.picture + best.submit) * 1e6) {
            best.picture = (painted - start) / 1e6;
            best.submit = (submitted - painted) / 1e6;
        }
        start = thread_nanoseconds();
        memcpy(copy, picture->sprites, picture->sprite_count * sizeof(mote_sprite));
        best.copy = fmin(best.copy, (thread_nanoseconds() - start) / 1e6);
    }
    need(!mote_renderer_failure(renderer), mote_renderer_failure(renderer));
    free(copy);
    mote_renderer_destroy(renderer);
    mote_player_destroy(player);
    return best;
}

static double report(const char *name, times best) {
    double ratio = (best.picture + best.submit) / best.copy;
    printf("| %s | %.1f | %.1f | %.1f | %.2f | %.0f |\n", name, best.copy, best.picture, best.submit, ratio,
           best.frame);
    return ratio;
}

int main(int argc, char **argv) {
    int frames = FRAMES_A_ROUND * (argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1);
    mote_error error;
    need(mote_headless_open(&error), error.detail);
    mote_target target = {0};
    mote_target_resize(&(mote_gpu){0}, &target, GL_RGBA8, 1920, 1080);
    printf("\nThe viewer, with a million sprites at 1920x1080, on %s\n\n", glGetString(GL_RENDERER));
    printf(
        "| Look | One copy, ms | Picture, ms | Upload and commands, ms | CPU work over one copy | Whole frame, ms |\n");
    printf("|---|--:|--:|--:|--:|--:|\n");
    double ratio = report("additive", measure("additive", frames, &target));
    report("alpha, sorted", measure("alpha", frames, &target));
    printf("\n| Target | Measured | Limit | Result |\n|---|--:|--:|---|\n");
    printf("| The viewer's CPU work for a million sprites, over one copy | %.2f | at most %d | %s |\n", ratio, TARGET,
           ratio <= TARGET ? "met" : "MISSED");
    mote_target_free(&target);
    mote_headless_close();
    return ratio > TARGET;
}
