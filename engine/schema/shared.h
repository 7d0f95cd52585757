/* Bytes that many fields may have alike, such as a mesh that is both a prop and a collider.
 *
 * In memory such fields share one copy, which never changes and counts its holders. In the binary form and in
 * recordings, a value spells those bytes out the first time, in the order of the field tables. Each repeat is a single
 * byte: their number among the distinct ones so far. */
#ifndef MOTE_SHARED_BYTES_H
#define MOTE_SHARED_BYTES_H

#include "engine/schema/place.h"

/* Fewer bytes are not worth sharing. */
#define MOTE_LEAST_SHARED 512

/* Zeroed, it is empty. It borrows what it lists, and any beyond its room are not shared. */
typedef struct {
    const mote_buffer *items[48];
    uint32_t count;
    uint8_t repeat; /* storage for the last that was written */
} mote_distinct_bytes;

/* What to write for a field's bytes: those, or the one that stands for a repeat. It is borrowed. */
mote_buffer mote_bytes_or_repeat(mote_distinct_bytes *written, const mote_field *field, const mote_buffer *bytes);
/* Whether `bytes` are listed. If not, it lists them. */
bool mote_is_repeat(mote_distinct_bytes *seen, const mote_buffer *bytes);

/* Makes the empty `to` another holder of `from`'s bytes. False when out of memory. */
bool mote_share_bytes(mote_buffer *from, mote_buffer *to);
/* Frees a buffer, whether it is shared or not. */
void mote_release_bytes(mote_buffer *bytes);
/* Fills in the repeats in a value, and makes equal bytes there share one copy. False when out of memory. */
bool mote_share_within(const mote_place *place);

#endif
