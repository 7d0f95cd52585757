#include "cli/drawing/size.h"
#include "cli/scene.h"
#include "native/library/files.h"
#include "native/offline/frame_files.h"
#include "native/offline/render_job.h"
#include "platform/platform.h"

#include <math.h>

#define COMMAND "render"
#define MOST_TICKS 1e9
#define UNSET (-1)

typedef struct {
    double ticks, from, rate;
} timing;

static int plan_frames(mote_render_job *job, timing given) {
    char name[PATH_MAX];
    int numbers = mote_frame_file_name(job->out, 0, name);
    if (numbers < 0 || numbers > 1 || !name[0])
        return mote_usage_error(COMMAND, "--out takes a file's name, with at most one number such as %%04d in it");
    if (!numbers && (given.from != UNSET || given.rate != UNSET))
        return mote_usage_error(COMMAND,
                                "--from and --fps are for a sequence, so --out needs a number, as in frames/%%04d.png");
    job->rate = given.rate == UNSET ? MOTE_TICK_RATE : given.rate;
    job->first = numbers ? fmax(given.from, 0) : given.ticks;
    if (numbers && job->first >= given.ticks)
        return mote_usage_error(COMMAND, "a sequence ends before --ticks, which must be above --from (%.0f)",
                                job->first);
    job->frames = numbers ? (uint64_t)ceil((given.ticks - job->first) * job->rate / MOTE_TICK_RATE - 1e-9) : 1;
    return MOTE_EXIT_OK;
}

int main(int argc, char **argv) {
    const char *name = NULL, *assets = NULL, *size = "1280x720";
    timing given = {0, UNSET, UNSET};
    double budget = mote_default_limits.particles;
    mote_render_job job = {.lead = UNSET};
    mote_param_options params = {0};
    const mote_option options[] = {
        mote_scene_option(&name),
        {"--ticks", "N", "The tick to draw, at 60 a second; or where a sequence ends.", .number = &given.ticks,
         .max = MOST_TICKS, .whole = true, .required = true},
        {"--out", "FILE", "A PNG file; or, with a number as in frames/%04d.png, a sequence.", .text = &job.out,
         .endings = "png", .required = true},
        {"--size", "WxH", "Default 1280x720.", .text = &size},
        {"--transparent", NULL, "Leaves out the background and a preset's props, and writes an alpha channel.",
         .flag = &job.transparent},
        {"--camera", "NAME", "One of the scene's cameras.", .text = &job.camera},
        {"--from", "N", "The tick where a sequence starts. Default 0.", .number = &given.from, .max = MOST_TICKS,
         .whole = true},
        {"--fps", "RATE", "A sequence's frames a second. Default 60.", .number = &given.rate, .min = 0.001,
         .max = 100000},
        {"--lead", "N", "Ticks in which trails and afterimages build up first. Default: all they need.",
         .number = &job.lead, .max = MOST_TICKS, .whole = true},
        mote_budget_option(&budget),
        mote_assets_option(&assets),
        mote_param_option(&params),
    };
    int status;
    argv[0] = COMMAND;
    if (!mote_parse_options(argc, argv,
                            "Draws a scene or recording to a PNG file or a numbered sequence, with no display.",
                            options, MOTE_COUNT_OF(options), &status))
        return status;
    if (!mote_read_size(COMMAND, size, &job.width, &job.height) || plan_frames(&job, given) != MOTE_EXIT_OK)
        return MOTE_EXIT_USAGE;
    mote_playable playable = {0};
    if (!mote_load_playable(name, budget, assets, &params, &playable))
        return MOTE_EXIT_FAILED;
    job.hides_props = job.transparent && mote_names_preset(name);
    mote_os_survive_failed_writes();
    mote_error error;
    bool done = mote_render_job_run(&job, &playable.compiled, &error);
    mote_playable_free(&playable);
    if (!done)
        fprintf(stderr, "mote " COMMAND ": %s\n", error.detail);
    return done ? MOTE_EXIT_OK : MOTE_EXIT_FAILED;
}
