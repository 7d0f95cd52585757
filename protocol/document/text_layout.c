/* Makes a text shape's mask. The text is shaped, its lines are aligned, and each different glyph is cut into pieces
 * once and stamped wherever it stands. So a glyph is as crisp in a long text as in a short one. */
#include "protocol/document/text_layout.h"

#include "protocol/document/built_in_font.h"
#include "protocol/document/glyphs.h"

#include <stdlib.h>

/* Keeps the weights of the most glyphs, all solid, within 32 bits. */
#define WEIGHT_SHIFT 8

/* Pieces are as fine as fits, since every viewer is sent them. Lengths are in the font's units, 2048 to the em. */
typedef struct {
    int32_t pitch, shortest_edge;
    uint32_t most_pieces;
} grade;

static const grade grades[] = {{16, 0, 4000}, {32, 64, 24000}, {64, 128, 60000}, {128, 384, 60000}};

typedef struct {
    uint32_t weight;
    uint16_t first, count;
    int32_t left, right;
} cut_glyph;

/* Returns whether all the glyphs fit. Those that do not are left empty. */
static bool cut_glyphs(const mote_shaped_text *text, bool is_outline, grade fineness, cut_glyph *cuts,
                       mote_buffer *pieces) {
    const mote_shaped_glyph *glyphs = (const void *)text->glyphs.data;
    bool fits = true;
    mote_buffer_clear(pieces);
    for (uint32_t i = 0; i < MOTE_RECORDS_IN(text->glyphs, *glyphs); i++) {
        cuts[i] = (cut_glyph){0};
        if (!fits || !glyphs[i].point_count)
            continue;
        mote_outline outline = {(const mote_glyph_point *)text->points.data + glyphs[i].first_point,
                                glyphs[i].point_count};
        uint32_t first = MOTE_RECORDS_IN(*pieces, mote_mask_piece);
        uint32_t weight = is_outline ? mote_put_glyph_edges(pieces, outline, fineness.shortest_edge)
                                     : mote_put_glyph_ink(pieces, outline, fineness.pitch);
        uint32_t end = MOTE_RECORDS_IN(*pieces, mote_mask_piece);
        if (!(fits = end <= fineness.most_pieces)) {
            pieces->size = first * sizeof(mote_mask_piece);
            continue;
        }
        cuts[i] = (cut_glyph){weight >> WEIGHT_SHIFT, (uint16_t)first, (uint16_t)(end - first), INT16_MAX, INT16_MIN};
        for (const mote_glyph_point *point = outline.points; point && point < outline.points + outline.count; point++) {
            cuts[i].left = point->x != MOTE_PEN_UP && point->x < cuts[i].left ? point->x : cuts[i].left;
            cuts[i].right = point->x > cuts[i].right ? point->x : cuts[i].right;
        }
    }
    return fits;
}

/* The middle is halfway along the longest line, and halfway from the first line's capitals to the last's foot. */
static void center(mote_shaped_text *text, uint32_t align) {
    mote_glyph_use *uses = (void *)text->uses.data;
    const int32_t *widths = (const void *)text->lines.data;
    int32_t lines = (int32_t)MOTE_RECORDS_IN(text->lines, *widths), widest = 0;
    int32_t height = (lines - 1) * MOTE_FONT_LINE + MOTE_FONT_CAPITAL;
    for (int32_t line = 0; line < lines; line++)
        widest = widths[line] > widest ? widths[line] : widest;
    for (uint32_t i = 0; i < MOTE_RECORDS_IN(text->uses, *uses); i++) {
        int32_t spare = widest - widths[uses[i].line];
        uses[i].x += (align == MOTE_ALIGN_LEFT ? 0 : align == MOTE_ALIGN_RIGHT ? spare : spare / 2) - widest / 2;
        uses[i].y += height / 2 - MOTE_FONT_CAPITAL - uses[i].line * MOTE_FONT_LINE;
    }
}

/* Writes a stamp for each use that shows, and its picture if the text has any. */
static void put_stamps(const mote_shaped_text *text, const cut_glyph *cuts, mote_buffer *stamps, mote_buffer *layout) {
    const mote_glyph_use *uses = (const void *)text->uses.data;
    uint32_t total = 0;
    int32_t reach = 0;
    mote_put_u32(layout, 0);
    for (const mote_glyph_use *use = uses; use && use < uses + MOTE_RECORDS_IN(text->uses, *uses); use++) {
        const cut_glyph *cut = &cuts[use->glyph];
        if (!cut->weight)
            continue;
        mote_mask_stamp stamp = {total += cut->weight, use->x, use->y, cut->first, cut->count};
        mote_put_bytes(stamps, &stamp, sizeof stamp);
        reach = -(use->x + cut->left) > reach ? -(use->x + cut->left) : reach;
        reach = use->x + cut->right > reach ? use->x + cut->right : reach;
        if (text->cells.size)
            mote_put_bytes(layout, &((const mote_shaped_glyph *)text->glyphs.data)[use->glyph].picture,
                           sizeof(mote_stamp_picture));
    }
    mote_put_bytes(layout, text->cells.data, text->cells.size);
    if (!layout->failed)
        mote_copy(layout->data, &(uint32_t){2 * (uint32_t)reach}, sizeof(uint32_t));
}

static bool write_mask(mote_shaped_text *text, mote_text_figure *shape) {
    mote_figure *figure = &shape->figure;
    cut_glyph *cuts = calloc(MOTE_RECORDS_IN(text->glyphs, mote_shaped_glyph) + 1, sizeof *cuts);
    if (!cuts)
        return false;
    mote_buffer pieces = {0}, stamps = {0};
    for (size_t i = 0; i < MOTE_COUNT_OF(grades) && !cut_glyphs(text, figure->outline, grades[i], cuts, &pieces);)
        i++;
    center(text, shape->align);
    put_stamps(text, cuts, &stamps, &shape->layout);
    mote_mask_header header = {MOTE_MASK_FORMAT, figure->outline, (uint16_t)MOTE_RECORDS_IN(stamps, mote_mask_stamp),
                               (uint16_t)MOTE_RECORDS_IN(pieces, mote_mask_piece), MOTE_FONT_CAPITAL};
    mote_put_bytes(&figure->mask, &header, sizeof header);
    mote_put_bytes(&figure->mask, stamps.data, stamps.size);
    mote_put_bytes(&figure->mask, pieces.data, pieces.size);
    bool failed = pieces.failed || stamps.failed || figure->mask.failed || shape->layout.failed;
    mote_buffer_free(&pieces);
    mote_buffer_free(&stamps);
    free(cuts);
    return !failed;
}

static bool shape_text(mote_walk *walk, const mote_text_figure *shape, mote_buffer *shaped) {
    const mote_context *context = walk->context;
    if (context && context->shape_text && !context->shape_text(context, shape->text, shape->font, shaped, walk->error))
        return mote_fail(walk->error, walk->error->status, walk->pointer, "%s", walk->error->detail);
    if (!shaped->size)
        mote_shape_in_built_in_font(shape->text, true, shaped);
    return !shaped->failed || mote_fail_memory(walk->error);
}

bool mote_bake_text(mote_walk *walk, mote_text_figure *shape) {
    mote_buffer shaped = {0};
    mote_shaped_text text = {0};
    bool ok =
        shape_text(walk, shape, &shaped) &&
        (mote_read_shaped_text(&shaped, &text) ||
         mote_fail(walk->error, 500, walk->pointer, "the shaped text is damaged, or there is no memory for it")) &&
        (write_mask(&text, shape) || mote_fail_memory(walk->error));
    mote_shaped_text_free(&text);
    mote_buffer_free(&shaped);
    return ok;
}
