/* Which strand of a ribbon a particle belongs to. A ribbon has no use for an aspect, so births put a tag there, in
 * 256ths, which both kinds of stream carry exactly. It tells the emitter, and whether the particle came in a burst. */
#ifndef MOTE_RIBBON_TAGS_H
#define MOTE_RIBBON_TAGS_H

#include <stdbool.h>
#include <stdint.h>

/* Tags are below this. The first emitter's flow has the default aspect, so it takes no memory. */
#define MOTE_RIBBON_TAGS 512

static inline uint32_t mote_ribbon_tag(uint32_t emitter, bool is_burst) {
    return is_burst ? 255 - emitter % 255 : 256 + emitter % 256;
}

static inline bool mote_is_burst_tag(uint32_t tag) {
    return tag < 256;
}

#endif
