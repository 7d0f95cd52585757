/* The server's memory budget, --max-memory. Whatever holds memory that a client can make large has a charge, which it
 * raises before it allocates and lowers after it frees. There is one budget for the process. Any thread may call these,
 * but only one at a time may use a given charge.
 *
 * No kind of use can take it all. Scenes get at most three quarters and streams at most half, so each always leaves
 * room for the other, and the last sixteenth is kept for the owner's requests. */
#ifndef MOTE_BASE_MEMORY_BUDGET_H
#define MOTE_BASE_MEMORY_BUDGET_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    MOTE_MEMORY_WORLDS,    /* what awake scenes may come to hold: particles, systems, one-shots and parsed documents */
    MOTE_MEMORY_HISTORY,   /* checkpoints and edits */
    MOTE_MEMORY_SLEEPING,  /* compressed worlds */
    MOTE_MEMORY_DOCUMENTS, /* the text of every scene, and requests that wait */
    MOTE_MEMORY_ENCODERS,  /* snapshot encoders. This and the next are the streams. */
    MOTE_MEMORY_BASELINES, /* key frames and other messages on their way to viewers */
    MOTE_MEMORY_USES,
} mote_memory_use;

extern const char *const mote_memory_use_names[MOTE_MEMORY_USES];

/* Start with {use}, and end with mote_memory_release. */
typedef struct {
    mote_memory_use use;
    size_t bytes;
} mote_memory_charge;

/* Until this is called there is no limit. */
void mote_memory_set_limit(size_t bytes);
size_t mote_memory_limit(void);
size_t mote_memory_charged(mote_memory_use use);
size_t mote_memory_total(void);
/* All that scenes have ever given back, which wraps round. */
size_t mote_memory_freed(void);
/* How much a charge of this use could grow now. */
size_t mote_memory_room(mote_memory_use use);

/* Makes the charge `bytes` in all. False, with nothing changed, when that is more than before and does not fit. */
bool mote_memory_reserve(mote_memory_charge *charge, size_t bytes);
/* The same, but it may use up to a quarter of what is left of the owner's part, so that small things fit to the last.
 */
bool mote_memory_reserve_for_owner(mote_memory_charge *charge, size_t bytes);
/* The same for memory that is held already, so it cannot be refused. Others are refused until there is room again. */
void mote_memory_record(mote_memory_charge *charge, size_t bytes);
void mote_memory_release(mote_memory_charge *charge);

#endif
