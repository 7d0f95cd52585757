/* A build tool: `flatten FONT.ttf` prints the font's table. FreeType only reads the unscaled outlines, and the rest is
 * whole numbers, so the table depends on the font alone. */
#include "protocol/assets/font_table.h"

#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_OUTLINE_H
#include <stdio.h>

#define CURVE_STEPS 4L

static mote_glyph glyphs[1 << 16];
static mote_glyph_point points[1 << 21];
static mote_kerning_pair pairs[1 << 16];
static uint32_t glyph_count, point_count, pair_count;

static int add_point(long x, long y) {
    if (point_count == sizeof points / sizeof *points)
        return 1;
    points[point_count++] = (mote_glyph_point){(int16_t)x, (int16_t)y};
    return 0;
}

static int move_to(const FT_Vector *to, void *unused) {
    (void)unused;
    return add_point(MOTE_PEN_UP, 0) || add_point(to->x, to->y);
}

static int line_to(const FT_Vector *to, void *unused) {
    (void)unused;
    return add_point(to->x, to->y);
}

static int conic_to(const FT_Vector *control, const FT_Vector *to, void *unused) {
    (void)unused;
    mote_glyph_point from = points[point_count - 1];
    for (long t = 1; t <= CURVE_STEPS; t++) {
        long s = CURVE_STEPS - t, whole = CURVE_STEPS * CURVE_STEPS;
        if (add_point((s * s * from.x + 2 * s * t * control->x + t * t * to->x) / whole,
                      (s * s * from.y + 2 * s * t * control->y + t * t * to->y) / whole))
            return 1;
    }
    return 0;
}

/* TrueType has no cubic curves. */
static int add_glyph(FT_Face face, FT_ULong code) {
    static const FT_Outline_Funcs pen = {.move_to = move_to, .line_to = line_to, .conic_to = conic_to};
    uint32_t first = point_count;
    if (glyph_count == sizeof glyphs / sizeof *glyphs || FT_Load_Char(face, code, FT_LOAD_NO_SCALE))
        return 1;
    if (FT_Outline_Get_Orientation(&face->glyph->outline) == FT_ORIENTATION_FILL_LEFT)
        FT_Outline_Reverse(&face->glyph->outline);
    if (FT_Outline_Decompose(&face->glyph->outline, &pen, NULL))
        return 1;
    glyphs[glyph_count++] = (mote_glyph){(uint32_t)code, first, (uint16_t)(point_count - first),
                                         (uint16_t)face->glyph->metrics.horiAdvance};
    return 0;
}

static void add_pairs(FT_Face face) {
    static FT_UInt indices[MOTE_KERNED_CODES];
    for (uint32_t code = 0; code < MOTE_KERNED_CODES; code++)
        indices[code] = FT_Get_Char_Index(face, code);
    for (uint32_t left = 0; left < MOTE_KERNED_CODES; left++)
        for (uint32_t right = 0; indices[left] && right < MOTE_KERNED_CODES; right++) {
            FT_Vector shift = {0};
            if (indices[right])
                FT_Get_Kerning(face, indices[left], indices[right], FT_KERNING_UNSCALED, &shift);
            if (shift.x && pair_count < sizeof pairs / sizeof *pairs)
                pairs[pair_count++] = (mote_kerning_pair){left << 16 | right, (int32_t)shift.x};
        }
}

int main(int argc, char **argv) {
    FT_Library library;
    FT_Face face;
    if (argc != 2 || FT_Init_FreeType(&library) || FT_New_Face(library, argv[1], 0, &face)) {
        fputs("flatten: cannot read the font\n", stderr);
        return 1;
    }
    FT_UInt index;
    for (FT_ULong code = FT_Get_First_Char(face, &index); index; code = FT_Get_Next_Char(face, code, &index))
        if (add_glyph(face, code)) {
            fprintf(stderr, "flatten: cannot read U+%04lX\n", code);
            return 1;
        }
    add_pairs(face);
    fwrite(&(mote_font_header){glyph_count, pair_count}, sizeof(mote_font_header), 1, stdout);
    fwrite(glyphs, sizeof *glyphs, glyph_count, stdout);
    fwrite(pairs, sizeof *pairs, pair_count, stdout);
    fwrite(points, sizeof *points, point_count, stdout);
    return fflush(stdout) != 0 || ferror(stdout);
}
