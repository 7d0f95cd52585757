#include "convert/base/contours.h"

#include "engine/shapes/mask.h"

#define EDGE_LEVEL 127.5

int mote_measure_pixel(const mote_image *image, uint32_t by, int x, int y) {
    if (x < 0 || y < 0 || x >= image->width || y >= image->height)
        return 0;
    const uint8_t *pixel = image->pixels[(image->height - 1 - y) * image->width + x];
    int brightness = (54 * pixel[0] + 183 * pixel[1] + 19 * pixel[2]) >> 8;
    return by == MOTE_BY_ALPHA ? pixel[3] : by == MOTE_BY_BRIGHTNESS ? brightness : pixel[3] - brightness;
}

/* Marching squares, between the middles of four pixels. Going round them anticlockwise, an edge with the outside on its
 * left runs from where the way enters the figure to where it next leaves. */
static void trace_square(const mote_image *image, uint32_t by, int x, int y, mote_edge_visitor *visit, void *data) {
    static const int right[] = {0, 1, 1, 0, 0}, up[] = {0, 0, 1, 1, 0};
    mote_image_place crossings[4];
    int count = 0, first_entry = mote_measure_pixel(image, by, x, y) > EDGE_LEVEL;
    for (int side = 0; side < 4; side++) {
        int from = mote_measure_pixel(image, by, x + right[side], y + up[side]);
        int to = mote_measure_pixel(image, by, x + right[side + 1], y + up[side + 1]);
        if ((from > EDGE_LEVEL) == (to > EDGE_LEVEL))
            continue;
        double share = (EDGE_LEVEL - from) / (to - from);
        crossings[count++] = (mote_image_place){x + 0.5 + right[side] + share * (right[side + 1] - right[side]),
                                                y + 0.5 + up[side] + share * (up[side + 1] - up[side])};
    }
    for (int entry = first_entry; entry < count; entry += 2)
        visit(data, crossings[entry], crossings[(entry + 1) % count]);
}

void mote_trace_edges(const mote_image *image, uint32_t by, mote_edge_visitor *visit, void *data) {
    for (int y = -1; y < image->height; y++)
        for (int x = -1; x < image->width; x++)
            trace_square(image, by, x, y, visit, data);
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

void mote_put_colors(mote_buffer *out, const mote_image *image) {
    for (int y = image->height - 1; image->pixels && y >= 0; y--)
        for (int x = 0; x < image->width; x++)
            mote_put_bytes(out, &(uint16_t){color_at(image, x, y)}, sizeof(uint16_t));
}
