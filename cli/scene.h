/* The SCENE argument that several commands take. */
#ifndef MOTE_CLI_SCENE_H
#define MOTE_CLI_SCENE_H

#include "protocol/document/document.h"

#define MOTE_SCENE_OPTION(target)                                                                                      \
    {                                                                                                                  \
        "SCENE", NULL, "A scene or effect file, - for standard input, or a preset's name.", .text = (target),          \
                                                                                            .required = true           \
    }
#define MOTE_BUDGET_OPTION(target)                                                                                     \
    {                                                                                                                  \
        "--max-particles", "N", "The scene's particle budget (default 4000000).", .number = (target), .min = 1,        \
                                                                                  .max = 1e9, .whole = true            \
    }

/* Reads the file `name` or, when there is none, the preset. When that fails, it says why on standard error. */
bool mote_load_scene(const char *name, double particle_budget, mote_document *document);

#endif
