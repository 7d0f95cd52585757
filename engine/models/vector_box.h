/* A vector field as it is baked. Little-endian: this header, then four floats for each cell, with x running fastest and
 * z slowest. The first three are the vector at the cell's middle. Databases keep these, so a change needs a new format
 * number. */
#ifndef MOTE_VECTOR_BOX_H
#define MOTE_VECTOR_BOX_H

#include "engine/base/bytes.h"

#define MOTE_VECTOR_BOX_FORMAT 1
#define MOTE_MOST_VECTOR_CELLS (64 * 64 * 64)
#define MOTE_VECTOR_CELL_BYTES sizeof(float[4])

typedef struct {
    uint32_t format, cells[3]; /* at least two each way */
    float low[3], high[3];
    uint32_t unused[2];
} mote_vector_box;

/* False when the bytes are not one. Its floats may still be anything. */
static inline bool mote_open_vector_box(const uint8_t *bytes, size_t size, mote_vector_box *box) {
    if (size < sizeof *box)
        return false;
    __builtin_memcpy(box, bytes, sizeof *box);
    uint64_t cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (box->cells[axis] < 2 || box->cells[axis] > MOTE_MOST_VECTOR_CELLS)
            return false;
        cells *= box->cells[axis];
    }
    return box->format == MOTE_VECTOR_BOX_FORMAT && cells <= MOTE_MOST_VECTOR_CELLS &&
           size == sizeof *box + cells * MOTE_VECTOR_CELL_BYTES;
}

#endif
