#include "engine/shapes/mask.h"

static const mote_field fields[] = {
    MOTE_FIELD(TEXT, mote_text_figure, text, "", "What it says, on one line or several.", .flags = MOTE_OPTIONAL),
    MOTE_FIELD(TEXT, mote_text_figure, font, "", "A font to use first. Absent: DejaVu Sans Bold, then the server's.",
               .flags = MOTE_OPTIONAL | MOTE_ASSET),
    MOTE_FIELD(WORD, mote_text_figure, align, "", "How shorter lines stand against the longest.",
               MOTE_WORDS("center", "left", "right")),
    MOTE_FIELD(NUMBER, mote_text_figure, max_width, "m", "A wider text shrinks to this width.", .max = MOTE_MAX_METERS,
               .flags = MOTE_OPTIONAL),
    MOTE_FIELD(COLOR, mote_text_figure, color, "", "Multiplies the colour of particles in letters, and not in emoji.",
               .initial = {1, 1, 1, 1}),
    MOTE_FIELD(BOOL, mote_text_figure, colors, "", "Whether emoji have their own colours.", .initial = {1}),
    MOTE_FIELD(BYTES, mote_text_figure, layout, "", "The compiled width and colours.", .flags = MOTE_OPTIONAL),
    MOTE_FIGURE_FIELDS("The height of a capital letter."),
};

static mote_shape_sample sample(const void *parameters, uintw id, uint32_t key) {
    const mote_text_figure *text = parameters;
    mote_figure fitted = text->figure;
    mote_mask_header header;
    uint32_t width = 0;
    if (mote_is_set(text->max_width) && text->layout.size >= sizeof width && mote_open_mask(&fitted.mask, &header)) {
        __builtin_memcpy(&width, text->layout.data, sizeof width);
        fitted.size = mote_min(fitted.size, text->max_width * (float)header.unit / mote_max((float)width, 1));
    }
    return MOTE_WIDE(mote_sample_figure)(&fitted, id, key);
}

static size_t cell_at(float offset, const mote_stamp_picture *picture) {
    return (size_t)mote_clamp(offset * (float)picture->side / (float)picture->length, 0, (float)(picture->side - 1));
}

/* The colour at (x, y) from a stamp's origin. False where the stamp has no picture. */
static bool find_color(const mote_buffer *layout, size_t stamp_count, size_t stamp, float x, float y, uint16_t *color) {
    mote_stamp_picture picture;
    __builtin_memcpy(&picture, layout->data + sizeof(uint32_t) + stamp * sizeof picture, sizeof picture);
    if (!picture.side || !picture.length)
        return false;
    uint64_t cell = (uint64_t)picture.first_cell + cell_at(y - (float)picture.y, &picture) * picture.side +
                    cell_at(x - (float)picture.x, &picture);
    uint64_t at = sizeof(uint32_t) + stamp_count * sizeof picture + cell * sizeof *color;
    if (at + sizeof *color > layout->size)
        return false;
    __builtin_memcpy(color, layout->data + at, sizeof *color);
    return true;
}

static bool color(const void *parameters, uintw id, uint32_t key, colorw *tint) {
    const mote_text_figure *text = parameters;
    const mote_color *letters = &text->color;
    mote_mask_header header;
    /* With nothing to show, its particles are clear instead of heaped on a point. */
    if (!mote_open_mask(&text->figure.mask, &header)) {
        *tint = (colorw){0};
        return text->figure.mask.size != 0;
    }
    *tint = (colorw){
        {floatw_splat(letters->r), floatw_splat(letters->g), floatw_splat(letters->b), floatw_splat(letters->a)}};
    if (!text->colors || text->layout.size <= sizeof(uint32_t) + header.stamp_count * sizeof(mote_stamp_picture))
        return letters->r + letters->g + letters->b + letters->a != 4;
    mote_mask_sample at = MOTE_WIDE(mote_sample_mask)(&text->figure.mask, &header, id, key);
    for (int lane = 0; lane < MOTE_LANES; lane++) {
        uint16_t packed;
        if (!find_color(&text->layout, header.stamp_count, (size_t)at.stamp[lane], at.place.x[lane] - at.origin.x[lane],
                        at.place.y[lane] - at.origin.y[lane], &packed))
            continue;
        tint->channel[0][lane] = (float)(packed >> 11) / 31;
        tint->channel[1][lane] = (float)(packed >> 5 & 63) / 63;
        tint->channel[2][lane] = (float)(packed & 31) / 31;
        tint->channel[3][lane] = 1;
    }
    return true;
}

MOTE_SHAPE(text) = {MOTE_TYPE("text", mote_text_figure, fields,
                              "Letters that stand upright and face +Z, which is outward.", .roles = MOTE_SHAPE_EMITS),
                    .sample = sample, .color = color};
