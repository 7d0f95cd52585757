/* A camera stores its sensor's rows, and says in the EXIF orientation, 1 to 8, how to stand them upright. */
#ifndef MOTE_BASE_EXIF_H
#define MOTE_BASE_EXIF_H

#include "engine/base/bytes.h"

#define MOTE_UPRIGHT 1

/* Of a JPEG, PNG or WebP file. MOTE_UPRIGHT when it has none. web/render/exif.ts must agree. */
int mote_exif_orientation(const mote_buffer *file);

/* Copies RGBA pixels to `upright`, turned and mirrored as `orientation` says, and gives their new size. */
void mote_orient_pixels(const uint8_t (*stored)[4], int orientation, uint8_t (*upright)[4], int *width, int *height);

#endif
