/* A particle's place among those that were born with it, as the channel MOTE_ORDER holds it. 0 is not known. */
#ifndef MOTE_ORDER_OF_BIRTH_H
#define MOTE_ORDER_OF_BIRTH_H

#include <stdint.h>

/* Below this bit are its index in a burst, and then the last index, in MOTE_ORDER_BITS each. */
#define MOTE_IN_BURST 0x80000000U
/* Below this one is its emitter's count of such births. */
#define MOTE_IN_FLOW 0x40000000U
#define MOTE_ORDER_BITS 15
#define MOTE_LONGEST_PASS (1U << MOTE_ORDER_BITS)

/* A burst that is too large for one pass makes several. */
static inline uint32_t mote_order_of_birth(uint64_t index, uint64_t burst_size) {
    if (burst_size <= 1)
        return MOTE_IN_FLOW | (uint32_t)(index % MOTE_IN_FLOW);
    uint32_t in_pass = (uint32_t)(index % MOTE_LONGEST_PASS);
    uint64_t left = burst_size - (index - in_pass);
    return MOTE_IN_BURST | in_pass << MOTE_ORDER_BITS |
           ((left < MOTE_LONGEST_PASS ? (uint32_t)left : MOTE_LONGEST_PASS) - 1);
}

#endif
