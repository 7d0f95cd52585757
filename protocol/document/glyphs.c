/* Stored scenes are baked again whenever they are read, so nothing here may round differently anywhere. */
#include "protocol/document/glyphs.h"

#include <math.h>

#define MOST_CROSSINGS 128

/* The edge that ends at the point number `index`, if one does. */
static bool edge_to(mote_outline outline, size_t index, mote_mask_piece *edge) {
    const mote_glyph_point *ends = outline.points + index - 1;
    *edge = (mote_mask_piece){0, ends[0].x, ends[0].y, ends[1].x, ends[1].y};
    return ends[0].x != MOTE_PEN_UP && ends[1].x != MOTE_PEN_UP;
}

uint32_t mote_put_glyph_edges(mote_buffer *pieces, mote_outline outline, int32_t shortest) {
    uint32_t total = 0;
    const mote_glyph_point *from = outline.points, *end = outline.points + outline.count;
    for (const mote_glyph_point *to = from; to < end; to++) {
        if (from->x == MOTE_PEN_UP || to->x == MOTE_PEN_UP) {
            from = to;
            continue;
        }
        double across = to->x - from->x, up = to->y - from->y, length = sqrt(across * across + up * up);
        bool is_last = to + 1 == end || to[1].x == MOTE_PEN_UP;
        if (length == 0 || (length < shortest && !is_last))
            continue;
        mote_mask_piece edge = {total += (uint32_t)(256 * length), from->x, from->y, to->x, to->y};
        mote_put_bytes(pieces, &edge, sizeof edge);
        from = to;
    }
    return total;
}

typedef struct {
    int32_t x, winding;
} crossing;

/* Where the contours cross the height `y`, from left to right. */
static size_t find_crossings(mote_outline outline, int32_t y, crossing found[MOST_CROSSINGS]) {
    size_t count = 0;
    mote_mask_piece edge;
    for (size_t i = 1; i < outline.count && count < MOST_CROSSINGS; i++) {
        if (!edge_to(outline, i, &edge) || (edge.y0 <= y) == (edge.y1 <= y))
            continue;
        crossing next = {edge.x0 + (edge.x1 - edge.x0) * (y - edge.y0) / (edge.y1 - edge.y0), edge.y0 <= y ? 1 : -1};
        size_t place = count++;
        for (; place && found[place - 1].x > next.x; place--)
            found[place] = found[place - 1];
        found[place] = next;
    }
    return count;
}

/* The pieces that a row of ink is made of, as offsets. */
typedef struct {
    uint32_t count, pieces[MOST_CROSSINGS / 2];
} row;

/* A run straight above another, as in a stem, makes that one taller. Returns the piece's offset. */
static uint32_t put_run(mote_buffer *pieces, const row *below, mote_mask_piece run) {
    for (uint32_t i = 0; i < below->count && !pieces->failed; i++) {
        mote_mask_piece *piece = (mote_mask_piece *)(pieces->data + below->pieces[i]);
        if (piece->x0 == run.x0 && piece->x1 == run.x1) {
            piece->y1 = run.y1;
            return below->pieces[i];
        }
    }
    uint32_t offset = pieces->size;
    mote_put_bytes(pieces, &run, sizeof run);
    return offset;
}

uint32_t mote_put_glyph_ink(mote_buffer *pieces, mote_outline outline, int32_t pitch) {
    int32_t bottom = 0, top = 0;
    for (size_t i = 0; i < outline.count; i++) {
        bottom = outline.points[i].y < bottom ? outline.points[i].y : bottom;
        top = outline.points[i].y > top ? outline.points[i].y : top;
    }
    uint32_t start = pieces->size, total = 0;
    row below = {0};
    for (int32_t y = (bottom / pitch - 1) * pitch; y < top; y += pitch) {
        crossing found[MOST_CROSSINGS];
        row runs = {0};
        int32_t winding = 0, left = 0;
        for (size_t i = 0, count = find_crossings(outline, y + pitch / 2, found); i < count; i++) {
            left = winding ? left : found[i].x;
            winding += found[i].winding;
            mote_mask_piece run = {0, (int16_t)left, (int16_t)y, (int16_t)found[i].x, (int16_t)(y + pitch)};
            if (!winding && run.x1 > run.x0)
                runs.pieces[runs.count++] = put_run(pieces, &below, run);
        }
        below = runs;
    }
    for (uint32_t at = start; at < pieces->size; at += sizeof(mote_mask_piece)) {
        mote_mask_piece *run = (mote_mask_piece *)(pieces->data + at);
        run->weight_to = total += (uint32_t)((run->x1 - run->x0) * (run->y1 - run->y0));
    }
    return total;
}
