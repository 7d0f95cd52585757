/* The font as it is built into the program: a uint32_t count, that many glyphs in order of code, then their points. */
#ifndef MOTE_ASSETS_FONT_TABLE_H
#define MOTE_ASSETS_FONT_TABLE_H

#include <stdint.h>

/* In the font's units. */
#define MOTE_FONT_CAPITAL 1493
#define MOTE_FONT_LINE 2384

typedef struct {
    uint32_t code, first_point;
    uint16_t point_count, advance;
} mote_glyph;

/* A contour goes clockwise round ink, and ends where it began. A point with this `x` stands before each. */
#define MOTE_PEN_UP INT16_MIN

typedef struct {
    int16_t x, y;
} mote_glyph_point;

#endif
