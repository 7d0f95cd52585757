/* The requests that a scene with no server takes. */
#ifndef MOTE_LOCAL_REQUESTS_H
#define MOTE_LOCAL_REQUESTS_H

#include "protocol/playback/playback.h"
#include "protocol/recording/playable.h"

typedef struct {
    int status;
    cJSON *body; /* the caller deletes it */
} mote_local_answer;

/* For reading and changing `playable` in a library, which has no assets and no converter. */
mote_context mote_local_context(mote_playable *playable);

/* Applies a request to the playable's document and to the playback's world. `id` names a one-shot. */
bool mote_answer_locally(mote_playable *playable, mote_playback *playback, const char *method, const char *path,
                         const cJSON *body, uint64_t id, mote_local_answer *answer, mote_error *error);

#endif
