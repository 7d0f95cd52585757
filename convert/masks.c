/* Bakes an image into a mask for each measure, by area and by outline, each on the finest grid at which it fits. */
#include "convert/base/convert.h"
#include "convert/base/image.h"
#include "protocol/assets/baked.h"

#include <math.h>
#include <stdlib.h>

#define WORKING_SIDE 512
#define FINEST_SIDE 256
#define MOST_COLORS (128 * 96)
#define UNIT 16384
/* Fewer levels make longer runs, and leave a JPEG's faint noise out. */
#define LEVELS 31
#define EDGE_LEVEL 127.5

/* 0 to 255. `y` counts up from the bottom, and there is nothing beyond the sides. */
static int measure(const mote_image *image, uint32_t by, int x, int y) {
    if (x < 0 || y < 0 || x >= image->width || y >= image->height)
        return 0;
    const uint8_t *pixel = image->pixels[(image->height - 1 - y) * image->width + x];
    int brightness = (54 * pixel[0] + 183 * pixel[1] + 19 * pixel[2]) >> 8;
    return by == MOTE_BY_ALPHA ? pixel[3] : by == MOTE_BY_BRIGHTNESS ? brightness : pixel[3] - brightness;
}

typedef struct {
    double x, y;
} place;

typedef struct {
    const mote_image *image;
    uint32_t by, total;
    mote_buffer pieces;
} baking;

static int16_t coordinate(const mote_image *image, double cells, int side) {
    return (int16_t)lround((cells - side / 2.0) * UNIT / mote_longer_side(image));
}

static void put_piece(baking *mask, place from, place to, uint32_t weight) {
    const mote_image *image = mask->image;
    mote_mask_piece piece = {mask->total += weight, coordinate(image, from.x, image->width),
                             coordinate(image, from.y, image->height), coordinate(image, to.x, image->width),
                             coordinate(image, to.y, image->height)};
    if (weight)
        mote_put_bytes(&mask->pieces, &piece, sizeof piece);
}

static int level_at(const baking *mask, int x, int y) {
    return (measure(mask->image, mask->by, x, y) * LEVELS + 127) / 255;
}

static void put_runs(baking *mask) {
    for (int y = 0; y < mask->image->height; y++)
        for (int start = 0, end; start < mask->image->width; start = end) {
            int level = level_at(mask, start, y);
            for (end = start + 1; end < mask->image->width && level_at(mask, end, y) == level;)
                end++;
            put_piece(mask, (place){start, y}, (place){end, y + 1}, (uint32_t)(level * (end - start)));
        }
}

/* Marching squares, between the middles of four pixels. Going round them anticlockwise, an edge with the outside on its
 * left runs from where the way enters the figure to where it next leaves. */
static void put_square(baking *mask, int x, int y) {
    static const int right[] = {0, 1, 1, 0, 0}, up[] = {0, 0, 1, 1, 0};
    place crossings[4];
    int count = 0, first_entry = measure(mask->image, mask->by, x, y) > EDGE_LEVEL;
    for (int side = 0; side < 4; side++) {
        int from = measure(mask->image, mask->by, x + right[side], y + up[side]);
        int to = measure(mask->image, mask->by, x + right[side + 1], y + up[side + 1]);
        if ((from > EDGE_LEVEL) == (to > EDGE_LEVEL))
            continue;
        double share = (EDGE_LEVEL - from) / (to - from);
        crossings[count++] = (place){x + 0.5 + right[side] + share * (right[side + 1] - right[side]),
                                     y + 0.5 + up[side] + share * (up[side + 1] - up[side])};
    }
    for (int entry = first_entry; entry < count; entry += 2) {
        place from = crossings[entry], to = crossings[(entry + 1) % count];
        double across = to.x - from.x, rise = to.y - from.y;
        put_piece(mask, from, to, (uint32_t)(1024 * sqrt(across * across + rise * rise)));
    }
}

static void put_edges(baking *mask) {
    for (int y = -1; y < mask->image->height; y++)
        for (int x = -1; x < mask->image->width; x++)
            put_square(mask, x, y);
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

/* A clear cell borrows from those round it, since a particle on an outline may fall just inside one. */
static uint16_t color_at(const mote_image *grid, int x, int y) {
    int sums[4] = {0}, reach = grid->pixels[y * grid->width + x][3] < 32;
    for (int row = y - reach; row <= y + reach; row++)
        for (int column = x - reach; column <= x + reach; column++)
            for (int c = 0; c < 4 && row >= 0 && column >= 0 && row < grid->height && column < grid->width; c++)
                sums[c] += grid->pixels[row * grid->width + column][c];
    int alpha = sums[3] ? sums[3] : 1, half = alpha / 2;
    return (uint16_t)((sums[0] * 31 + half) / alpha << 11 | (sums[1] * 63 + half) / alpha << 5 |
                      (sums[2] * 31 + half) / alpha);
}

static void put_picture(mote_buffer *out, const mote_image *image) {
    double shrink = fmin(1, sqrt((double)MOST_COLORS / (image->width * image->height)));
    mote_image grid = mote_resize_image(image, (int)(mote_longer_side(image) * shrink));
    uint32_t start = out->size;
    out->failed |= !grid.pixels;
    mote_put_bytes(out, &(mote_picture_header){(uint16_t)grid.width, (uint16_t)grid.height},
                   sizeof(mote_picture_header));
    for (int y = grid.height - 1; grid.pixels && y >= 0; y--)
        for (int x = 0; x < grid.width; x++)
            mote_put_bytes(out, &(uint16_t){color_at(&grid, x, y)}, sizeof(uint16_t));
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
