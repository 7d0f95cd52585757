#include "cli/drawing/size.h"
#include "cli/scene.h"
#include "native/film/film.h"
#include "native/film/frame_files.h"
#include "native/library/files.h"

#include <math.h>
#include <signal.h>

#define COMMAND "render"
#define MOST_TICKS 1e9
#define UNSET (-1)

typedef struct {
    double ticks, from, rate;
} timing;

static int plan_frames(mote_film *film, timing given) {
    char name[PATH_MAX];
    int numbers = mote_frame_name(film->out, 0, name);
    if (numbers < 0 || numbers > 1 || !name[0])
        return mote_usage_error(COMMAND, "--out takes a file's name, with at most one number such as %%04d in it");
    if (!numbers && (given.from != UNSET || given.rate != UNSET))
        return mote_usage_error(COMMAND,
                                "--from and --fps are for a sequence, so --out needs a number, as in frames/%%04d.png");
    film->rate = given.rate == UNSET ? MOTE_TICK_RATE : given.rate;
    film->first = numbers ? fmax(given.from, 0) : given.ticks;
    if (numbers && film->first >= given.ticks)
        return mote_usage_error(COMMAND, "a sequence ends before --ticks, which must be above --from (%.0f)",
                                film->first);
    film->frames = numbers ? (uint64_t)ceil((given.ticks - film->first) * film->rate / MOTE_TICK_RATE - 1e-9) : 1;
    return MOTE_EXIT_OK;
}

int main(int argc, char **argv) {
    const char *name = NULL, *assets = NULL, *size = "1280x720";
    timing given = {0, UNSET, UNSET};
    double budget = mote_default_limits.particles;
    mote_film film = {.lead = UNSET};
    const mote_option options[] = {
        mote_scene_option(&name),
        {"--ticks", "N", "The tick to draw, at 60 a second; or where a sequence ends.", .number = &given.ticks,
         .max = MOST_TICKS, .whole = true, .required = true},
        {"--out", "FILE", "A PNG file; or, with a number as in frames/%04d.png, a sequence.", .text = &film.out,
         .endings = "png", .required = true},
        {"--size", "WxH", "Default 1280x720.", .text = &size},
        {"--transparent", NULL, "Leaves out the background and a preset's props, and writes an alpha channel.",
         .flag = &film.transparent},
        {"--camera", "NAME", "One of the scene's cameras.", .text = &film.camera},
        {"--from", "N", "The tick where a sequence starts. Default 0.", .number = &given.from, .max = MOST_TICKS,
         .whole = true},
        {"--fps", "RATE", "A sequence's frames a second. Default 60.", .number = &given.rate, .min = 0.001,
         .max = 100000},
        {"--lead", "N", "Ticks in which trails and afterimages build up first. Default: all they need.",
         .number = &film.lead, .max = MOST_TICKS, .whole = true},
        mote_budget_option(&budget),
        mote_assets_option(&assets),
    };
    int status;
    argv[0] = COMMAND;
    if (!mote_parse_options(argc, argv,
                            "Draws a scene or recording to a PNG file or a numbered sequence, with no display.",
                            options, MOTE_COUNT_OF(options), &status))
        return status;
    if (!mote_read_size(COMMAND, size, &film.width, &film.height) || plan_frames(&film, given) != MOTE_EXIT_OK)
        return MOTE_EXIT_USAGE;
    mote_playable playable = {0};
    if (!mote_load_playable(name, budget, assets, &playable))
        return MOTE_EXIT_FAILED;
    film.hides_props = film.transparent && mote_names_preset(name);
    signal(SIGXFSZ, SIG_IGN);
    mote_error error;
    bool done = mote_film_shoot(&film, &playable.compiled, &error);
    mote_playable_free(&playable);
    if (!done)
        fprintf(stderr, "mote " COMMAND ": %s\n", error.detail);
    return done ? MOTE_EXIT_OK : MOTE_EXIT_FAILED;
}
