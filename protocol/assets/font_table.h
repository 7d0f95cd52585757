/* The font as it is built into the program: a header, glyphs and kerning pairs in order of code, then points. */
#ifndef MOTE_ASSETS_FONT_TABLE_H
#define MOTE_ASSETS_FONT_TABLE_H

#include <stdint.h>

/* In the font's units. */
#define MOTE_FONT_CAPITAL 1493
#define MOTE_FONT_LINE 2384

/* Latin, Greek, Cyrillic and punctuation lie below this. */
#define MOTE_KERNED_CODES 0x2070

typedef struct {
    uint32_t glyph_count, pair_count;
} mote_font_header;

typedef struct {
    uint32_t codes; /* the left one in the upper half */
    int32_t shift;
} mote_kerning_pair;

typedef struct {
    uint32_t code, first_point;
    uint16_t point_count, advance;
} mote_glyph;

/* Strokes go clockwise round ink, and together close. A point with this `x` stands before each. */
#define MOTE_PEN_UP INT16_MIN

typedef struct {
    int16_t x, y;
} mote_glyph_point;

#endif
