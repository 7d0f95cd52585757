/* What a viewer remembers of a system's blocks, so that a picture need not read them. A page stands for one block. It
 * has the block's bounds, and the places of its arrays in the renderer's store (gpu_store.h). A snapshot's chunks have
 * no past, so their pages are new in every picture.
 *
 * A block that coasts follows a closed form from any state that it has had. After n ticks,
 *
 *     velocity = v * kept + gain * summed
 *     position = p + (v * summed + gain * summed_twice) * reach + fall * n
 *
 * where `kept` is keep to the n, `summed` the sum of its earlier powers, and `summed_twice` the sum of the earlier
 * sums. That is the engine's own step (engine/step/plan.h) without its rounding. */
#ifndef MOTE_PICTURE_PAGES_H
#define MOTE_PICTURE_PAGES_H

#include "engine/pool/pool.h"
#include "picture/box.h"
#include "picture/upload.h"

/* Within 128 m of a system's origin, a step rounds each coordinate by at most 4 micrometres. Over this many ticks that
 * is under 0.7 mm in all, and the rounding of velocities adds under 0.3 mm at 100 m/s. */
#define MOTE_MOST_FORESEEN_TICKS 80

typedef struct {
    float kept, summed, summed_twice, ticks;
} mote_coasted;

/* Where a group of a page's arrays was last sent. */
typedef struct {
    mote_ring_place place;
    uint32_t passed_at, passed_in; /* if not to the ring: the address, and the uploader's serial */
    uint32_t tick;                 /* the pool's, when they were read */
    bool is_packed;                /* the positions (packing.h) */
} mote_page_arrays;

typedef struct {
    uint32_t serial, steps, edits; /* its block's, when last seen */
    uint16_t slots, live;          /* no slots: it has not been measured */
    uint16_t count, stride;        /* how many slots the store has, and the words from one of its arrays to the next */
    bool has_stepped;              /* since the last picture, other than by coasting */
    bool has_strayed;              /* likewise, since it was measured */
    uint32_t measured_at;
    mote_box positions, velocities; /* of the living, in the system's space */
    float size, aspect;             /* the largest */
    mote_page_arrays fixed, changing;
} mote_page;

/* Zeroed, it is ready. */
typedef struct {
    mote_page *items;
    uint32_t count, capacity;
    bool has_past;      /* they are a pool's */
    bool has_new_slots; /* since the last picture, particles have come or have changed places */
    uint32_t tick, live;
    uint32_t channels; /* a bit for each that looks read and that has arrays */
    mote_word uniform[MOTE_FIRST_UNSEEN];
    mote_coasting coasting;
    mote_coasted coasted[MOTE_MOST_FORESEEN_TICKS + 1];
    /* Of the living now, in the system's space. `size` is the most that the look can make of any. */
    mote_box box;
    float size, aspect, speed;
} mote_pages;

void mote_pages_free(mote_pages *pages);
/* Brings them up to date. `pool` is the view's, or NULL for a snapshot. False when out of memory. */
bool mote_pages_follow(mote_pages *pages, const mote_view *view, const mote_particle_pool *pool);

/* Whether the closed form still holds for what was read at `tick`. Pages that began together end apart. */
static inline bool mote_page_is_foreseen(const mote_pages *pages, const mote_page *page, uint32_t tick) {
    return pages->tick - tick <= MOTE_MOST_FORESEEN_TICKS - page->serial % 32;
}

/* A box in the world round the sprites, their size included. There must be some. Sizes that a formula
 * gives are known only from the `samples`. */
mote_box mote_pages_world_box(const mote_pages *pages, const mote_view *view, const mote_sprite *samples,
                              uint32_t sample_count);
/* Writes the sprites that mote_batch_sample would pick from all of them, at most `wanted`, and returns how many. */
uint32_t mote_pages_sample(const mote_pages *pages, const mote_view *view, uint32_t wanted, mote_sprite *sprites);

#endif
