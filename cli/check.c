#include "cli/options.h"
#include "cli/scene.h"
#include "protocol/document/checks.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static int print_document(const mote_document *document) {
    char *text = mote_json_print(document->json, MOTE_JSON_READABLE, NULL);
    fputs(text ? text : "mote check: out of memory\n", text ? stdout : stderr);
    int status = text ? MOTE_EXIT_OK : MOTE_EXIT_FAILED;
    free(text);
    return status;
}

int mote_check_command(int argc, char **argv) {
    const char *name = NULL;
    double budget = mote_default_limits.particles;
    bool print = false;
    const mote_option options[] = {
        MOTE_SCENE_OPTION(&name),
        {"--print", NULL, "Print the scene as a server would store it.", .flag = &print},
        MOTE_BUDGET_OPTION(&budget),
    };
    int status;
    if (!mote_parse_options(argc, argv, "Validates a scene, and names the place and cause of the first fault.", options,
                            MOTE_COUNT_OF(options), &status))
        return status;
    mote_document document;
    if (!mote_load_scene(name, budget, &document))
        return MOTE_EXIT_FAILED;
    uint32_t effects = document.scene->effects.count, cues = document.scene->cues.count;
    if (print) {
        status = print_document(&document);
    } else {
        printf("%s: ok, %u effect%s with up to %.0f particles", name, effects, effects == 1 ? "" : "s",
               ceil(mote_scene_load(document.scene).particles));
        if (cues)
            printf(", and %u cue%s", cues, cues == 1 ? "" : "s");
        printf("\n");
    }
    mote_document_free(&document);
    return status;
}
