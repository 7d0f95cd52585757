/* The order in which a system's particles are drawn, as a list of page << 9 | slot. It is a counting sort by
 * depth: linear, and stable so that ties do not flicker. */
#ifndef MOTE_PICTURE_ORDER_H
#define MOTE_PICTURE_ORDER_H

#include "picture/pages.h"

/* Zeroed, it is empty. */
typedef struct {
    uint32_t *entries; /* readable up to the next multiple of 4 */
    uint32_t count, capacity;
    /* What it was made for. */
    uint32_t tick, limit;
    mote_vec3 forward;
} mote_order;

/* Room for making one order at a time. Zeroed, it is ready. */
typedef struct {
    uint16_t *buckets; /* of each slot so far */
    uint32_t *starts;
    uint32_t count, capacity, start_capacity, bucket_count;
    uint32_t limit;
    bool leaves_out; /* the dead and the thinned; in a long list, finding the dead costs more than drawing nothing for
                        them */
    mote_vec3 forward;
    float far, per_metre;
} mote_sorter;

/* `forward` is the way that the camera looks, in the system's space, or zero to keep the order of birth. `limit` is
 * thinning's. An order holds until the particles change slots, or they or the camera have moved enough to show. */
bool mote_order_holds(const mote_order *order, const mote_pages *pages, mote_vec3 forward, uint32_t limit);

/* Begin, add each page's chunk, and end. `slots` lists those that the store has, or is NULL for all. Both return false
 * when out of memory. */
bool mote_sorter_begin(mote_sorter *sorter, const mote_pages *pages, mote_vec3 forward, uint32_t limit);
void mote_sorter_add(mote_sorter *sorter, const mote_chunk *chunk, const uint16_t *slots, uint32_t count);
bool mote_sorter_end(mote_sorter *sorter, const mote_pages *pages, mote_order *order);
void mote_sorter_free(mote_sorter *sorter);

#endif
