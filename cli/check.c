#include "cli/options.h"
#include "cli/scene.h"
#include "protocol/document/checks.h"

#include <math.h>
#include <stdio.h>

int mote_check_command(int argc, char **argv) {
    const char *name = NULL, *assets = NULL;
    double budget = mote_default_limits.particles;
    bool print = false;
    const mote_option options[] = {
        mote_scene_option(&name),
        {"--print", NULL, "Print the scene as a server would store it.", .flag = &print},
        mote_budget_option(&budget),
        mote_assets_option(&assets),
    };
    int status;
    if (!mote_parse_options(argc, argv, "Validates a scene, and names the place and cause of the first fault.", options,
                            MOTE_COUNT_OF(options), &status))
        return status;
    mote_playable playable;
    if (!mote_load_playable(name, budget, assets, NULL, &playable))
        return MOTE_EXIT_FAILED;
    const mote_document *document = &playable.document;
    if (!document->json)
        mote_report_fault(
            name, &(mote_error){.detail = "this is a recording or a compiled file, and a scene is needed here"});
    if (!document->json || document->tolerated) {
        status = MOTE_EXIT_FAILED;
    } else if (print) {
        status = mote_print_json(document->json);
    } else {
        uint32_t effects = document->scene->effects.count, cues = document->scene->cues.count;
        printf("%s: ok, %u effect%s with up to %.0f particles", name, effects, effects == 1 ? "" : "s",
               ceil(mote_scene_load(document->scene).particles));
        if (cues)
            printf(", and %u cue%s", cues, cues == 1 ? "" : "s");
        printf("\n");
    }
    mote_playable_free(&playable);
    return status;
}
