/* A `mote serve` of the viewer's own, which plays one scene and keeps nothing. */
#ifndef MOTE_HOST_H
#define MOTE_HOST_H

#include "native/include/mote.h"
#include "protocol/document/error.h"

#include <limits.h>
#include <sys/types.h>

#define MOTE_LINK_SIZE 512

/* As `mote serve` takes them. `assets` may be NULL. */
typedef struct {
    const char *scene, *name, *listen, *assets;
} mote_hosting;

typedef struct {
    pid_t server;
    char folder[PATH_MAX - 16];
    char token[33];              /* the owner's */
    char own[MOTE_LINK_SIZE];    /* the scene's link from this machine, with no token */
    char public[MOTE_LINK_SIZE]; /* the same from others */
} mote_host;

/* `host` must be zeroed. Stop it whether or not this succeeds. */
bool mote_host_start(mote_host *host, const mote_hosting *hosting, mote_error *error);
/* Waits for `source`, which is open on `own` with `token`, and makes a link with which others can set off effects. */
bool mote_host_invite(const mote_host *host, mote_source *source, char link[2 * MOTE_LINK_SIZE], mote_error *error);
void mote_host_stop(mote_host *host);

#endif
