/* What the server prints once it is listening. */
#ifndef MOTE_ANNOUNCE_H
#define MOTE_ANNOUNCE_H

#include "server/api/call.h"

/* The scene that an empty data folder gets, and the one that --welcome makes. Each is a preset's name too. */
#define MOTE_FIRST_SCENE "village"
#define MOTE_WELCOME_SCENE "stir"

/* One line for programs on standard output, then addresses for people on standard error. None holds a token. */
void mote_print_addresses(const mote_api *api);

#endif
