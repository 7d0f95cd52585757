/* The --play option of mote serve. */
#ifndef MOTE_CLI_PLAYS_H
#define MOTE_CLI_PLAYS_H

#include "cli/params.h"
#include "server/server.h"

/* Each argument is [NAME=]SCENE. When that fails, it says why on standard error. Free them in either case. */
bool mote_load_plays(const mote_allowed *arguments, const char *assets, mote_param_options *params,
                     mote_server_options *server);
void mote_free_plays(mote_server_options *server);

#endif
