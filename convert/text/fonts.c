#include "convert/text/fonts.h"

#include "platform/process.h"
#include "protocol/assets/embedded.h"
#include "protocol/assets/emoji.h"
#include "protocol/assets/font_table.h"

#include FT_TRUETYPE_TABLES_H
#include <fontconfig/fontconfig.h>
#include <string.h>

#define MOST_SYSTEM_FONTS 128
/* Outlines are not hinted, so this decides only how finely they are rounded, and how layered emoji are drawn. */
#define PIXELS_PER_EM 128
#define UNITS_PER_EM 2048
#define ASKS_FOR_TEXT 0xfe0e
#define ASKS_FOR_EMOJI 0xfe0f
#define BEST_FIT 4

extern const mote_embedded_file mote_typeface_files[];

static struct {
    const FcPattern *pattern;
    const void *bytes;
    size_t size;
    int index;
} found[MOST_SYSTEM_FONTS];
static size_t found_count;

/* In order of preference. */
static mote_font fonts[2 + MOST_SYSTEM_FONTS];
static size_t font_count;
static bool has_upload;

mote_grapheme mote_first_grapheme(const uint32_t *codes, size_t count) {
    mote_grapheme grapheme = {codes, 1};
    int32_t state = 0;
    while (grapheme.count < count && !utf8proc_grapheme_break_stateful((int32_t)codes[grapheme.count - 1],
                                                                       (int32_t)codes[grapheme.count], &state))
        grapheme.count++;
    return grapheme;
}

static bool wants_color(mote_grapheme grapheme) {
    bool wants = false;
    for (size_t i = 0; i < grapheme.count; i++) {
        if (grapheme.codes[i] == ASKS_FOR_TEXT)
            return false;
        wants |= grapheme.codes[i] == ASKS_FOR_EMOJI || mote_is_emoji((int32_t)grapheme.codes[i]);
    }
    return wants;
}

/* Joiners, selectors and marks of direction steer the shaping, and need no glyph. */
static bool is_invisible(uint32_t code) {
    return utf8proc_get_property((int32_t)code)->ignorable;
}

/* How well a font suits a grapheme, up to BEST_FIT, or 0 when it lacks the first character. */
static int suitability(mote_grapheme grapheme, bool is_colored, bool (*has)(const void *font, uint32_t code),
                       const void *font) {
    size_t held = 0;
    while (held < grapheme.count && (is_invisible(grapheme.codes[held]) || has(font, grapheme.codes[held])))
        held++;
    return held ? 1 + 2 * (held == grapheme.count) + (is_colored == wants_color(grapheme)) : 0;
}

static bool charset_has(const void *charset, uint32_t code) {
    return FcCharSetHasChar(charset, code);
}

/* Chinese, Japanese and Korean share characters that each writes in its own way, so kana or hangul decide. */
static FcPattern *describe_wanted_font(const uint32_t *codes, size_t count) {
    const char *name = "Noto Sans CJK SC,sans\\-serif:bold:lang=zh-cn";
    for (size_t i = 0; i < count; i++)
        if (codes[i] >= 0x3041 && codes[i] <= 0x30fa)
            name = "Noto Sans CJK JP,sans\\-serif:bold:lang=ja";
        else if (codes[i] >= 0xac00 && codes[i] <= 0xd7a3)
            name = "Noto Sans CJK KR,sans\\-serif:bold:lang=ko";
    return FcNameParse((const FcChar8 *)name);
}

/* Noto has several families for most scripts, which Fontconfig cannot tell apart. Its sans go with the built-in font.
 */
static bool is_noto_sans(const FcPattern *pattern) {
    FcChar8 *family;
    return FcPatternGetString(pattern, FC_FAMILY, 0, &family) == FcResultMatch &&
           strncmp((const char *)family, "Noto Sans", strlen("Noto Sans")) == 0 &&
           !strstr((const char *)family, "Looped") && !strstr((const char *)family, " UI");
}

static const FcPattern *best_of(const FcFontSet *candidates, mote_grapheme grapheme) {
    const FcPattern *best = NULL;
    for (int i = 0, most = 0; i < candidates->nfont; i++) {
        const FcPattern *pattern = candidates->fonts[i];
        FcCharSet *charset;
        FcBool is_colored = FcFalse, has_outlines = FcFalse;
        FcPatternGetBool(pattern, FC_COLOR, 0, &is_colored);
        FcPatternGetBool(pattern, FC_OUTLINE, 0, &has_outlines);
        if ((!is_colored && !has_outlines) || FcPatternGetCharSet(pattern, FC_CHARSET, 0, &charset) != FcResultMatch)
            continue;
        int score = 2 * suitability(grapheme, is_colored, charset_has, charset);
        score += score && is_noto_sans(pattern);
        if (score > most) {
            most = score;
            best = pattern;
        }
    }
    return best;
}

static void map_font(const FcPattern *pattern) {
    FcChar8 *path;
    for (size_t i = 0; i < found_count; i++)
        if (found[i].pattern == pattern)
            return;
    if (found_count == MOST_SYSTEM_FONTS || FcPatternGetString(pattern, FC_FILE, 0, &path) != FcResultMatch)
        return;
    found[found_count].pattern = pattern;
    FcPatternGetInteger(pattern, FC_INDEX, 0, &found[found_count].index);
    found[found_count].bytes = mote_os_map_file((const char *)path, &found[found_count].size);
    found_count += found[found_count].bytes != NULL;
}

static FT_Library library;

static bool open_font(const void *bytes, size_t size, int index) {
    mote_font *font = &fonts[font_count];
    if ((!library && FT_Init_FreeType(&library)) || FT_New_Memory_Face(library, bytes, (long)size, index, &font->face))
        return false;
    FT_Face face = font->face;
    int largest = 0;
    for (int i = 1; i < face->num_fixed_sizes; i++)
        largest = face->available_sizes[i].y_ppem > face->available_sizes[largest].y_ppem ? i : largest;
    bool has_pictures = FT_HAS_COLOR(face) && face->num_fixed_sizes;
    if (!face->charmap || (has_pictures ? FT_Select_Size(face, largest) != 0
                                        : !FT_IS_SCALABLE(face) || FT_Set_Pixel_Sizes(face, 0, PIXELS_PER_EM)))
        return false;
    font->scale = UNITS_PER_EM / (64.0 * face->size->metrics.y_ppem);
    font_count += face->size->metrics.y_ppem != 0;
    return face->size->metrics.y_ppem != 0;
}

static bool font_has(const void *font, uint32_t code) {
    return FT_Get_Char_Index(((const mote_font *)font)->face, code) != 0;
}

static bool open_built_in_font(void) {
    return open_font(mote_typeface_files[0].data, mote_typeface_files[0].size, 0);
}

static FcFontSet *sort_system_fonts(const uint32_t *codes, size_t count) {
    FcPattern *wanted = describe_wanted_font(codes, count);
    if (!wanted || !FcConfigSubstitute(NULL, wanted, FcMatchPattern))
        return NULL;
    FcDefaultSubstitute(wanted);
    return FcFontSort(NULL, wanted, FcFalse, NULL, &(FcResult){0});
}

void mote_find_system_fonts(const uint32_t *codes, size_t count) {
    FcFontSet *candidates = NULL;
    if (!open_built_in_font())
        return;
    for (size_t at = 0; at < count;) {
        mote_grapheme grapheme = mote_first_grapheme(codes + at, count - at);
        at += grapheme.count;
        if (grapheme.codes[0] == '\n' || suitability(grapheme, false, font_has, &fonts[0]) == BEST_FIT)
            continue;
        if (!candidates && !(candidates = sort_system_fonts(codes, count)))
            return;
        const FcPattern *best = best_of(candidates, grapheme);
        if (best)
            map_font(best);
    }
}

/* In ems, or 0 when the font does not say and has no H. */
static double capital_height(FT_Face face) {
    const TT_OS2 *table = FT_Get_Sfnt_Table(face, FT_SFNT_OS2);
    if (FT_Get_Char_Index(face, 'H') && FT_Load_Char(face, 'H', FT_LOAD_NO_SCALE) == 0 && face->units_per_EM)
        return (double)face->glyph->metrics.horiBearingY / face->units_per_EM;
    return table && table->version >= 2 && face->units_per_EM ? (double)table->sCapHeight / face->units_per_EM : 0;
}

const char *mote_open_fonts(mote_reader upload) {
    double capital = 0;
    if (!font_count && !open_built_in_font())
        return "it needs too much memory";
    if (mote_remaining(&upload)) {
        if (!open_font(upload.at, mote_remaining(&upload), 0))
            return "it is damaged, or has neither outlines nor colour pictures for Unicode characters";
        mote_font built_in = fonts[0];
        fonts[0] = fonts[1];
        fonts[1] = built_in;
        capital = capital_height(fonts[0].face);
    }
    for (size_t i = 0; i < found_count; i++)
        open_font(found[i].bytes, found[i].size, found[i].index);
    /* All share one em, at which the first font's capitals have the shape's size. */
    for (size_t i = 0; capital > 0.3 && capital < 1.5 && i < font_count; i++)
        fonts[i].scale *= MOTE_FONT_CAPITAL / (capital * UNITS_PER_EM);
    has_upload = mote_remaining(&upload) != 0;
    return NULL;
}

const mote_font *mote_choose_font(mote_grapheme grapheme) {
    const mote_font *best = NULL;
    int most = 0;
    for (size_t i = 0; i < font_count; i++) {
        /* An uploaded font may well colour its letters. */
        bool is_colored = FT_HAS_COLOR(fonts[i].face) && (i > 0 || !has_upload || wants_color(grapheme));
        int score = suitability(grapheme, is_colored, font_has, &fonts[i]);
        if (score > most) {
            most = score;
            best = &fonts[i];
        }
    }
    return best;
}

bool mote_font_has(const mote_font *font, uint32_t code) {
    return is_invisible(code) || font_has(font, code);
}
