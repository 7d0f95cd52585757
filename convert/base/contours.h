/* The edges and colours of the figure that a picture shows. */
#ifndef MOTE_BASE_CONTOURS_H
#define MOTE_BASE_CONTOURS_H

#include "convert/base/image.h"

/* In pixels, from the bottom left corner. */
typedef struct {
    double x, y;
} mote_image_place;

typedef void mote_edge_visitor(void *data, mote_image_place from, mote_image_place to);

/* How much of the measure `by` (engine/shapes/mask.h) a pixel has, from 0 to 255. `y` counts up from the bottom, and
 * there is nothing beyond the sides. */
int mote_measure_pixel(const mote_image *image, uint32_t by, int x, int y);
/* Calls `visit` for each short edge along which the measure is one half, with the outside on its left. */
void mote_trace_edges(const mote_image *image, uint32_t by, mote_edge_visitor *visit, void *data);
/* Appends its colours as RGB 5:6:5, from the bottom row up. */
void mote_put_colors(mote_buffer *out, const mote_image *image);

#endif
