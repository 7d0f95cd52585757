#include "convert/text/outlines.h"

#include "convert/base/contours.h"

#include FT_OUTLINE_H
#include <math.h>
#include <stdlib.h>

/* How far an edge may stray from its curve, in units. */
#define TOLERANCE 5.0
#define MOST_CURVE_STEPS 12
/* A picture's outline is traced on a grid this much finer than its colours. */
#define TRACING_FINENESS 1.5

typedef struct {
    mote_buffer *points;
    double scale;
    mote_image_place origin, last; /* `last` is before scaling */
} pen;

static void draw_to(pen *self, mote_image_place to) {
    mote_glyph_point point = {
        (int16_t)lround(fmax(-MOTE_FARTHEST_GLYPH_X, fmin(self->origin.x + to.x * self->scale, MOTE_FARTHEST_GLYPH_X))),
        (int16_t)lround(
            fmax(-MOTE_FARTHEST_GLYPH_Y, fmin(self->origin.y + to.y * self->scale, MOTE_FARTHEST_GLYPH_Y)))};
    mote_put_bytes(self->points, &point, sizeof point);
    self->last = to;
}

static void lift_to(pen *self, mote_image_place to) {
    mote_put_bytes(self->points, &(mote_glyph_point){MOTE_PEN_UP, 0}, sizeof(mote_glyph_point));
    draw_to(self, to);
}

static mote_image_place place_of(const FT_Vector *vector) {
    return (mote_image_place){(double)vector->x, (double)vector->y};
}

static mote_image_place between(mote_image_place a, mote_image_place b, double share) {
    return (mote_image_place){a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share};
}

/* A Bézier curve from the pen's place, with the number of steps that Wang's formula gives. */
static void draw_curve(pen *self, const FT_Vector *const *controls, int degree) {
    mote_image_place hull[4] = {self->last};
    double bend = 0;
    for (int i = 1; i <= degree; i++)
        hull[i] = place_of(controls[i - 1]);
    for (int i = 1; i < degree; i++)
        bend = fmax(
            bend, hypot(hull[i - 1].x - 2 * hull[i].x + hull[i + 1].x, hull[i - 1].y - 2 * hull[i].y + hull[i + 1].y));
    int steps = (int)fmin(1 + sqrt(degree * (degree - 1) * bend * self->scale / (8 * TOLERANCE)), MOST_CURVE_STEPS);
    for (int step = 1; step <= steps; step++) {
        mote_image_place at[4] = {hull[0], hull[1], hull[2], hull[3]};
        for (int level = degree; level > 0; level--)
            for (int i = 0; i < level; i++)
                at[i] = between(at[i], at[i + 1], (double)step / steps);
        draw_to(self, step == steps ? hull[degree] : at[0]);
    }
}

static int move_to(const FT_Vector *to, void *self) {
    lift_to(self, place_of(to));
    return 0;
}

static int line_to(const FT_Vector *to, void *self) {
    draw_to(self, place_of(to));
    return 0;
}

static int conic_to(const FT_Vector *control, const FT_Vector *to, void *self) {
    draw_curve(self, (const FT_Vector *[]){control, to}, 2);
    return 0;
}

static int cubic_to(const FT_Vector *first, const FT_Vector *second, const FT_Vector *to, void *self) {
    draw_curve(self, (const FT_Vector *[]){first, second, to}, 3);
    return 0;
}

static void add_outline(mote_shaped_text *text, const mote_font *font) {
    static const FT_Outline_Funcs moves = {move_to, line_to, conic_to, cubic_to, 0, 0};
    FT_Outline *outline = &font->face->glyph->outline;
    uint32_t first = MOTE_RECORDS_IN(text->points, mote_glyph_point);
    FT_Outline_Decompose(outline, &moves, &(pen){.points = &text->points, .scale = font->scale});
    if (FT_Outline_Get_Orientation(outline) != FT_ORIENTATION_FILL_LEFT)
        return;
    /* FT_Outline_Reverse can leave a contour starting on a cubic's control point, which FreeType then refuses. */
    mote_glyph_point *points = (mote_glyph_point *)text->points.data;
    for (uint32_t low = first + 1, end = MOTE_RECORDS_IN(text->points, *points); low + 1 < end; low++, end--) {
        mote_glyph_point held = points[low];
        points[low] = points[end - 1];
        points[end - 1] = held;
    }
}

static void draw_edge(void *self, mote_image_place from, mote_image_place to) {
    lift_to(self, from);
    draw_to(self, to);
}

/* FreeType's colours are premultiplied too. The picture is put in the top left of a square, so that cells stay square.
 */
static mote_image square_image_of(const FT_Bitmap *bitmap) {
    int side = (int)(bitmap->width > bitmap->rows ? bitmap->width : bitmap->rows);
    mote_image image = {side, side, calloc((size_t)side * (size_t)side, sizeof *image.pixels)};
    for (size_t y = 0; image.pixels && y < bitmap->rows; y++)
        for (size_t x = 0; x < bitmap->width; x++) {
            const uint8_t *from = bitmap->buffer + y * (size_t)bitmap->pitch + 4 * x;
            mote_copy(image.pixels[y * (size_t)side + x], (uint8_t[]){from[2], from[1], from[0], from[3]}, 4);
        }
    return image;
}

static mote_stamp_picture add_picture(mote_shaped_text *text, const mote_font *font, int color_side) {
    FT_GlyphSlot slot = font->face->glyph;
    mote_image image = square_image_of(&slot->bitmap), colors = {0}, traced = {0};
    mote_stamp_picture picture = {0};
    double pixel = 64 * font->scale, side = image.width * pixel;
    mote_image_place origin = {slot->bitmap_left * pixel, slot->bitmap_top * pixel - side};
    uint32_t first_cell = MOTE_RECORDS_IN(text->cells, uint16_t);
    if (image.pixels && fmax(fabs(origin.x), fabs(origin.y)) < MOTE_FARTHEST_GLYPH_Y && side < MOTE_FARTHEST_GLYPH_X) {
        colors = mote_resize_image(&image, color_side);
        traced = mote_resize_image(&image, (int)(color_side * TRACING_FINENESS));
    }
    if (traced.pixels)
        mote_trace_edges(&traced, MOTE_BY_ALPHA, draw_edge, &(pen){&text->points, side / traced.width, origin, {0, 0}});
    if (colors.pixels && first_cell + color_side * color_side <= MOTE_MOST_TEXT_CELLS) {
        picture = (mote_stamp_picture){(int16_t)lround(origin.x), (int16_t)lround(origin.y), (uint16_t)first_cell,
                                       (uint16_t)lround(side),    (uint16_t)color_side,      0};
        mote_put_colors(&text->cells, &colors);
    }
    free(image.pixels);
    free(colors.pixels);
    free(traced.pixels);
    return picture;
}

void mote_add_glyph(mote_shaped_text *text, const mote_font *font, uint32_t index, int color_side) {
    FT_Face face = font->face;
    mote_shaped_glyph glyph = {.first_point = MOTE_RECORDS_IN(text->points, mote_glyph_point)};
    if (FT_HAS_COLOR(face) && FT_Load_Glyph(face, index, FT_LOAD_NO_HINTING | FT_LOAD_COLOR | FT_LOAD_RENDER) == 0 &&
        face->glyph->bitmap.pixel_mode == FT_PIXEL_MODE_BGRA && face->glyph->bitmap.pitch > 0)
        glyph.picture = add_picture(text, font, color_side);
    else if (FT_Load_Glyph(face, index, FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP) == 0 &&
             face->glyph->format == FT_GLYPH_FORMAT_OUTLINE)
        add_outline(text, font);
    if (MOTE_RECORDS_IN(text->points, mote_glyph_point) > MOTE_MOST_TEXT_POINTS)
        text->points.size = glyph.first_point * sizeof(mote_glyph_point);
    glyph.point_count = MOTE_RECORDS_IN(text->points, mote_glyph_point) - glyph.first_point;
    mote_put_bytes(&text->glyphs, &glyph, sizeof glyph);
}
