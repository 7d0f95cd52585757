/* Bakes an image into a mask for each measure, by area and by outline, each on the finest grid at which it fits. */
#include "convert/base/contours.h"
#include "convert/base/convert.h"
#include "protocol/assets/baked.h"

#include <math.h>
#include <stdlib.h>

#define WORKING_SIDE 512
#define FINEST_SIDE 256
#define MOST_COLORS (128 * 96)
#define UNIT 16384
/* Fewer levels make longer runs, and leave a JPEG's faint noise out. */
#define LEVELS 31

typedef struct {
    const mote_image *image;
    uint32_t by, total;
    mote_buffer pieces;
} baking;

static int16_t coordinate(const mote_image *image, double cells, int side) {
    return (int16_t)lround((cells - side / 2.0) * UNIT / mote_longer_side(image));
}

static void put_piece(baking *mask, mote_image_place from, mote_image_place to, uint32_t weight) {
    const mote_image *image = mask->image;
    mote_mask_piece piece = {mask->total += weight, coordinate(image, from.x, image->width),
                             coordinate(image, from.y, image->height), coordinate(image, to.x, image->width),
                             coordinate(image, to.y, image->height)};
    if (weight)
        mote_put_bytes(&mask->pieces, &piece, sizeof piece);
}

static int level_at(const baking *mask, int x, int y) {
    return (mote_measure_pixel(mask->image, mask->by, x, y) * LEVELS + 127) / 255;
}

static void put_runs(baking *mask) {
    for (int y = 0; y < mask->image->height; y++)
        for (int start = 0, end; start < mask->image->width; start = end) {
            int level = level_at(mask, start, y);
            for (end = start + 1; end < mask->image->width && level_at(mask, end, y) == level;)
                end++;
            put_piece(mask, (mote_image_place){start, y}, (mote_image_place){end, y + 1},
                      (uint32_t)(level * (end - start)));
        }
}

static void put_edge(void *mask, mote_image_place from, mote_image_place to) {
    double across = to.x - from.x, rise = to.y - from.y;
    put_piece(mask, from, to, (uint32_t)(1024 * sqrt(across * across + rise * rise)));
}

static void put_edges(baking *mask) {
    mote_trace_edges(mask->image, mask->by, put_edge, mask);
}

static void put_mask(mote_buffer *out, const mote_image *image, uint32_t by, bool outline) {
    const size_t room = MOTE_LARGEST_MASK_PART - sizeof(mote_mask_header) - sizeof(mote_mask_stamp);
    /* A small picture's outline follows its pixels' corners when they are enlarged. */
    int side = mote_longer_side(image) > FINEST_SIDE ? FINEST_SIDE : mote_longer_side(image);
    side *= outline && side <= FINEST_SIDE / 8 ? FINEST_SIDE / side : 1;
    baking mask = {.by = by};
    do {
        mote_image grid = mote_resize_image(image, side);
        mask.image = &grid;
        mask.total = mask.pieces.size = 0;
        if (grid.pixels)
            (outline ? put_edges : put_runs)(&mask);
        out->failed |= !grid.pixels || mask.pieces.failed;
        free(grid.pixels);
        side = side * 7 / 8;
    } while (mask.pieces.size > room);
    uint16_t count = (uint16_t)(mask.pieces.size / sizeof(mote_mask_piece));
    uint32_t start = out->size;
    mote_put_bytes(out, &(mote_mask_header){MOTE_MASK_FORMAT, outline, 1, count, UNIT}, sizeof(mote_mask_header));
    mote_put_bytes(out, &(mote_mask_stamp){.weight_to = 1, .count = count}, sizeof(mote_mask_stamp));
    mote_put_bytes(out, mask.pieces.data, mask.pieces.size);
    mote_close_block(out, start);
    mote_buffer_free(&mask.pieces);
}

static void put_picture(mote_buffer *out, const mote_image *image) {
    double shrink = fmin(1, sqrt((double)MOST_COLORS / (image->width * image->height)));
    mote_image grid = mote_resize_image(image, (int)(mote_longer_side(image) * shrink));
    uint32_t start = out->size;
    out->failed |= !grid.pixels;
    mote_put_bytes(out, &(mote_picture_header){(uint16_t)grid.width, (uint16_t)grid.height},
                   sizeof(mote_picture_header));
    mote_put_colors(out, &grid);
    mote_close_block(out, start);
    free(grid.pixels);
}

const char *mote_convert_masks(const mote_buffer *input, mote_buffer *output) {
    mote_image image = {0};
    const char *fault = mote_decode_image(input, &image);
    if (!fault && mote_longer_side(&image) > WORKING_SIDE) {
        mote_image smaller = mote_resize_image(&image, WORKING_SIDE);
        free(image.pixels);
        image = smaller;
        output->failed |= !image.pixels;
    }
    if (!fault && image.pixels) {
        for (uint32_t by = 0; by < MOTE_MASK_MEASURES; by++) {
            put_mask(output, &image, by, false);
            put_mask(output, &image, by, true);
        }
        put_picture(output, &image);
    }
    free(image.pixels);
    return fault;
}
