/* The SCENE argument that several commands take. */
#ifndef MOTE_CLI_SCENE_H
#define MOTE_CLI_SCENE_H

#include "cli/params.h"

static inline mote_option mote_scene_option(const char **name) {
    return (mote_option){"SCENE", NULL, "A scene or effect file, - for standard input, or a preset's name.",
                         .text = name, .required = true};
}

static inline mote_option mote_budget_option(double *budget) {
    return (mote_option){"--max-particles", "N",      "The scene's particle budget (default 4000000).",
                         .number = budget,  .min = 1, .max = 1e9,
                         .whole = true};
}

static inline mote_option mote_assets_option(const char **folder) {
    return (mote_option){"--assets", "DIR", "A folder of the files that the scene names by hash.", .text = folder};
}

/* Says on standard error what is wrong with the file `name`. */
void mote_report_fault(const char *name, const mote_error *error);

/* Reads a scene, a recording or a compiled file, or when there is no file `name` the preset. It reports a failure, and
 * a recording's warning. `params` may be NULL. */
bool mote_load_playable(const char *name, double particle_budget, const char *assets, mote_param_options *params,
                        mote_playable *playable);

/* Prints readable JSON on standard output, and returns the exit status. */
int mote_print_json(const cJSON *json);

#endif
