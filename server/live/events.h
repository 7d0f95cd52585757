/* The JSON events that a running scene sends by itself. */
#ifndef MOTE_LIVE_EVENTS_H
#define MOTE_LIVE_EVENTS_H

#include "server/live/instance.h"
#include "server/live/message.h"

/* By mote_mode, and then NULL. */
extern const char *const mote_mode_names[];

/* Adds an event for each notice of the world's last step that is of a kind in `wanted`. */
void mote_add_notice_events(mote_message_list *events, const mote_world *world, uint32_t wanted);
/* NULL when out of memory. */
mote_message *mote_dropped_event(uint32_t count, uint64_t tick);

/* Who came and went since the last presence event. Zeroed, it is empty. */
typedef struct {
    mote_buffer joined, left, states;
} mote_presence;

void mote_presence_note(mote_buffer *joined_or_left, uint64_t viewer, const char *role, mote_mode mode);
void mote_presence_note_state(mote_presence *presence, uint64_t viewer, const char *role, const char *json);
/* Empties `presence`. NULL when nothing happened, or memory ran out. */
mote_message *mote_presence_take_event(mote_presence *presence, uint32_t viewers);

#endif
