/* A camera stores its sensor's rows, and says in the EXIF orientation, 1 to 8, how to stand them upright. */
#ifndef MOTE_BASE_EXIF_H
#define MOTE_BASE_EXIF_H

#include "convert/base/image.h"

/* Those that have a use by name: top to bottom, across the diagonal from the bottom left, and a quarter turn. */
enum { MOTE_UPRIGHT = 1, MOTE_FLIPPED = 4, MOTE_TRANSVERSE = 7, MOTE_ROTATED_LEFT = 8 };

/* Of a JPEG, PNG or WebP file. MOTE_UPRIGHT when it has none. web/render/exif.ts must agree. */
int mote_exif_orientation(const mote_buffer *file);

/* A copy whose pixels are in `upright`, turned and mirrored as `orientation` says. */
mote_image mote_orient_image(mote_image stored, int orientation, uint8_t (*upright)[4]);

#endif
