/* Draco's decoder, which has only a C++ interface. */
#ifndef MOTE_CONVERT_DRACO_H
#define MOTE_CONVERT_DRACO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct mote_draco mote_draco;

/* NULL when it is damaged or needs too much memory. */
mote_draco *mote_draco_decode(const void *bytes, size_t size, size_t *points, size_t *triangles);
void mote_draco_free(mote_draco *mesh);

/* Three for each triangle. */
void mote_draco_read_indices(const mote_draco *mesh, float *indices);
/* `width` numbers for each point. Whole numbers are not normalised. False when it has no such attribute. */
bool mote_draco_read_attribute(mote_draco *mesh, uint32_t id, size_t width, float *numbers, bool *is_whole);

#endif
