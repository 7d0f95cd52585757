/* The --param option of the commands that play a scene. */
#ifndef MOTE_CLI_PARAMS_H
#define MOTE_CLI_PARAMS_H

#include "cli/options.h"
#include "protocol/recording/playable.h"

#define MOTE_MAX_PARAM_OPTIONS 64

/* Zeroed, it is empty. */
typedef struct {
    const char *items[MOTE_MAX_PARAM_OPTIONS]; /* [EFFECT.]NAME=VALUE */
    bool is_used[MOTE_MAX_PARAM_OPTIONS];
    uint32_t count;
    bool more_scenes_follow; /* a name that this scene lacks may be one of theirs */
} mote_param_options;

mote_option mote_param_option(mote_param_options *params);
/* Writes the values into the playable's document, and compiles it again. */
bool mote_apply_param_options(mote_param_options *params, const mote_context *context, mote_playable *playable,
                              mote_error *error);

#endif
