#ifndef MOTE_CATALOG_PLAYS_H
#define MOTE_CATALOG_PLAYS_H

#include "protocol/recording/playable.h"
#include "server/catalog/catalog.h"

/* A file to serve under a name. It must outlast the server. */
typedef struct mote_play {
    char name[MOTE_NAME_SIZE];
    mote_playable playable;
    mote_compiled compiled; /* filled in when it is added */
} mote_play;

/* Stores its assets, and adds its scene. */
bool mote_catalog_add_play(mote_catalog *catalog, mote_store *store, mote_play *play, mote_error *error);

#endif
