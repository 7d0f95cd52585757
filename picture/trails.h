/* Trails: where each particle has lately been. They are the viewer's own history, and never travel. */
#ifndef MOTE_PICTURE_TRAILS_H
#define MOTE_PICTURE_TRAILS_H

#include "engine/particles/view.h"

/* Added to a system's serial in the batch that holds its trails. */
#define MOTE_TRAIL_SERIAL 0x80000000u
/* The most points that one system's trails have. Beyond it, only a steady share of its particles leave one. */
#define MOTE_MAX_TRAIL_SPRITES 262144

typedef struct mote_trail_history mote_trail_history;

/* Zeroed, it is empty and ready. */
typedef struct {
    mote_trail_history *systems;
    uint32_t count, capacity;
    bool is_unlimited; /* by MOTE_MAX_TRAIL_SPRITES */
} mote_trails;

void mote_trails_free(mote_trails *trails);

/* Room enough for the trails of `count` sprites of `view`; 0 when its look leaves none. */
uint32_t mote_trails_room(const mote_trails *trails, const mote_view *view, uint32_t count);

/* Remembers `sprites`, which are `view`'s at `tick`, and writes their trails to `points` as runs of sprites: a run
 * shares its particle's id, and `progress` goes from the head to the end. A past that was not seen is worked back from
 * the view's acceleration and drag, or left out if the view `wanders`. Returns how many points it wrote: none when out
 * of memory. */
uint32_t mote_trails_draw(mote_trails *trails, const mote_view *view, double tick, const mote_sprite *sprites,
                          uint32_t count, mote_sprite *points);

/* Ends a picture: forgets the systems that were not drawn since the last call. */
void mote_trails_sweep(mote_trails *trails);

#endif
