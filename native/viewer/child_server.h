/* A `mote serve` of the viewer's own, which plays one scene and keeps nothing. */
#ifndef MOTE_CHILD_SERVER_H
#define MOTE_CHILD_SERVER_H

#include "native/include/mote.h"
#include "protocol/document/error.h"

#include <limits.h>

#define MOTE_LINK_SIZE 512

/* As `mote serve` takes them. `assets` may be NULL. */
typedef struct {
    const char *scene, *name, *listen, *assets;
    const char *const *params;
    uint32_t param_count;
} mote_child_server_options;

typedef struct {
    int server;
    char folder[PATH_MAX - 16];
    char token[33];              /* the owner's */
    char own[MOTE_LINK_SIZE];    /* the scene's link from this machine, with no token */
    char public[MOTE_LINK_SIZE]; /* the same from others */
} mote_child_server;

/* `child` must be zeroed. Stop it whether or not this succeeds. */
bool mote_child_server_start(mote_child_server *child, const mote_child_server_options *options, mote_error *error);
/* Waits for `source`, which is open on `own` with `token`, and makes a link with which others can set off effects. */
bool mote_child_server_invite(const mote_child_server *child, mote_source *source, char link[2 * MOTE_LINK_SIZE],
                              mote_error *error);
void mote_child_server_stop(mote_child_server *child);

#endif
