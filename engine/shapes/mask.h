/* A flat figure to emit from, as the compiler bakes it into `image` and `text` shapes. Little-endian: a header, its
 * stamps, then its pieces. Databases keep these, so a change needs a new format number. */
#ifndef MOTE_MASK_H
#define MOTE_MASK_H

#include "engine/shapes/shape.h"

#define MOTE_MASK_FORMAT 1

typedef struct {
    uint8_t format, is_outline;
    uint16_t stamp_count, piece_count;
    uint16_t unit; /* of the coordinates, how many make the shape's `size` */
} mote_mask_header;

/* A use of some pieces, such as one letter of a text. `weight_to` adds up the weights so far, its own included. */
typedef struct {
    uint32_t weight_to;
    int32_t x, y;
    uint16_t first, count;
} mote_mask_stamp;

/* A rectangle, or an edge with the outside on its left. `weight_to` adds up from the stamp's first piece. */
typedef struct {
    uint32_t weight_to;
    int16_t x0, y0, x1, y1;
} mote_mask_piece;

/* Colours for a mask: this, then RGB 5:6:5 from the bottom row up. It is centred, and its longer side is `size`. */
typedef struct {
    uint16_t columns, rows;
} mote_picture_header;

/* Colours for one stamp: a square, `length` a side from the corner (x, y), of `side` rows of `side` cells. They are RGB
 * 5:6:5, from the bottom row up. With no cells, the stamp has no colours of its own. */
typedef struct {
    int16_t x, y;
    uint16_t first_cell, length, side, unused;
} mote_stamp_picture;

/* How both shapes' structs start. */
typedef struct {
    mote_pose pose;
    float size;
    bool outline;
    mote_buffer mask;
} mote_figure;

enum { MOTE_BY_ALPHA, MOTE_BY_BRIGHTNESS, MOTE_BY_DARKNESS, MOTE_MASK_MEASURES };

typedef struct {
    mote_figure figure;
    char *image;
    uint32_t by;
    bool colors;
    mote_buffer picture;
} mote_image_figure;

enum { MOTE_ALIGN_CENTER, MOTE_ALIGN_LEFT, MOTE_ALIGN_RIGHT };

typedef struct {
    mote_figure figure;
    char *text, *font;
    uint32_t align;
    float max_width;
    mote_color color;
    bool colors;
    /* A uint32_t width, in the mask's units and even about its middle. Where any stamp has colours, a
     * mote_stamp_picture for each follows, and then all their cells. */
    mote_buffer layout;
} mote_text_figure;

extern MOTE_SHAPE(image);
extern MOTE_SHAPE(text);

#define MOTE_FIGURE_FIELDS(size_help)                                                                                  \
    MOTE_FIELD(NUMBER, mote_figure, size, "m", size_help, .initial = {1}, .max = MOTE_MAX_METERS),                     \
        MOTE_FIELD(BOOL, mote_figure, outline, "", "Emits from the edges only, and outward is then across them."),     \
        MOTE_FIELD(BYTES, mote_figure, mask, "", "The compiled figure.", .flags = MOTE_OPTIONAL), MOTE_SHAPE_FIELDS

/* False for one that is empty or malformed. */
static inline bool mote_open_mask(const mote_buffer *mask, mote_mask_header *header) {
    if (mask->size < sizeof *header)
        return false;
    __builtin_memcpy(header, mask->data, sizeof *header);
    return header->format == MOTE_MASK_FORMAT && header->unit && header->stamp_count &&
           mask->size == sizeof *header + header->stamp_count * sizeof(mote_mask_stamp) +
                             header->piece_count * sizeof(mote_mask_piece);
}

/* In the mask's units. */
typedef struct {
    vec3w place, origin; /* `origin` is the stamp's */
    vec3w way;           /* from the piece's first corner to its second */
    intw stamp;
} mote_mask_sample;

mote_mask_sample MOTE_WIDE(mote_sample_mask)(const mote_buffer *mask, const mote_mask_header *header, uintw id,
                                             uint32_t key);
/* A mask that is empty or malformed is a point. */
mote_shape_sample MOTE_WIDE(mote_sample_figure)(const void *parameters, uintw id, uint32_t key);

#endif
