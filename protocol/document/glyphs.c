/* Stored scenes are baked again whenever they are read, so nothing here may round differently anywhere, or change. */
#include "protocol/document/glyphs.h"

#include "protocol/assets/embedded.h"

#include <math.h>
#include <string.h>

#define MOST_CROSSINGS 128

extern const mote_embedded_file mote_font_files[];

static uint32_t glyph_count(void) {
    uint32_t count;
    memcpy(&count, mote_font_files[0].data, sizeof count);
    return count;
}

static const char *glyph_record(size_t index) {
    return mote_font_files[0].data + sizeof(uint32_t) + index * sizeof(mote_glyph);
}

bool mote_find_glyph(uint32_t code, mote_glyph *glyph) {
    for (uint32_t low = 0, high = glyph_count(); low < high;) {
        uint32_t middle = (low + high) / 2;
        memcpy(glyph, glyph_record(middle), sizeof *glyph);
        if (glyph->code == code)
            return true;
        if (glyph->code < code)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

/* The edge that ends at a glyph's point number `index`, if one does. */
static bool edge_to(const mote_glyph *glyph, size_t index, mote_mask_piece *edge) {
    mote_glyph_point ends[2];
    memcpy(ends, glyph_record(glyph_count()) + (glyph->first_point + index - 1) * sizeof *ends, sizeof ends);
    *edge = (mote_mask_piece){0, ends[0].x, ends[0].y, ends[1].x, ends[1].y};
    return ends[0].x != MOTE_PEN_UP && ends[1].x != MOTE_PEN_UP;
}

uint32_t mote_put_glyph_edges(mote_buffer *pieces, const mote_glyph *glyph) {
    uint32_t total = 0;
    mote_mask_piece edge;
    for (size_t i = 1; i < glyph->point_count; i++) {
        if (!edge_to(glyph, i, &edge) || (edge.x0 == edge.x1 && edge.y0 == edge.y1))
            continue;
        double across = edge.x1 - edge.x0, up = edge.y1 - edge.y0;
        edge.weight_to = total += (uint32_t)(256 * sqrt(across * across + up * up));
        mote_put_bytes(pieces, &edge, sizeof edge);
    }
    return total;
}

typedef struct {
    int32_t x, winding;
} crossing;

/* Where the contours cross the height `y`, from left to right. */
static size_t find_crossings(const mote_glyph *glyph, int32_t y, crossing found[MOST_CROSSINGS]) {
    size_t count = 0;
    mote_mask_piece edge;
    for (size_t i = 1; i < glyph->point_count && count < MOST_CROSSINGS; i++) {
        if (!edge_to(glyph, i, &edge) || (edge.y0 <= y) == (edge.y1 <= y))
            continue;
        crossing next = {edge.x0 + (edge.x1 - edge.x0) * (y - edge.y0) / (edge.y1 - edge.y0), edge.y0 <= y ? 1 : -1};
        size_t place = count++;
        for (; place && found[place - 1].x > next.x; place--)
            found[place] = found[place - 1];
        found[place] = next;
    }
    return count;
}

/* A run straight above another, as in a stem, makes that one taller. */
static void put_run(mote_buffer *pieces, uint32_t start, mote_mask_piece run) {
    for (uint32_t end = pieces->size; end > start; end -= sizeof run) {
        mote_mask_piece *below = (mote_mask_piece *)(pieces->data + end) - 1;
        if (below->y1 == run.y0 && below->x0 == run.x0 && below->x1 == run.x1) {
            below->y1 = run.y1;
            return;
        }
    }
    mote_put_bytes(pieces, &run, sizeof run);
}

uint32_t mote_put_glyph_ink(mote_buffer *pieces, const mote_glyph *glyph, int32_t pitch) {
    int32_t bottom = 0, top = 0;
    mote_mask_piece edge;
    for (size_t i = 1; i < glyph->point_count; i++) {
        edge_to(glyph, i, &edge);
        bottom = edge.y1 < bottom ? edge.y1 : bottom;
        top = edge.y1 > top ? edge.y1 : top;
    }
    uint32_t start = pieces->size, total = 0;
    for (int32_t y = (bottom / pitch - 1) * pitch; y < top; y += pitch) {
        crossing found[MOST_CROSSINGS];
        int32_t winding = 0, left = 0;
        for (size_t i = 0, count = find_crossings(glyph, y + pitch / 2, found); i < count; i++) {
            left = winding ? left : found[i].x;
            winding += found[i].winding;
            if (!winding && found[i].x > left)
                put_run(pieces, start,
                        (mote_mask_piece){0, (int16_t)left, (int16_t)y, (int16_t)found[i].x, (int16_t)(y + pitch)});
        }
    }
    for (uint32_t at = start; at < pieces->size; at += sizeof edge) {
        mote_mask_piece *run = (mote_mask_piece *)(pieces->data + at);
        run->weight_to = total += (uint32_t)((run->x1 - run->x0) * (run->y1 - run->y0));
    }
    return total;
}
