#include "engine/shapes/mask.h"

static const mote_field fields[] = {
    MOTE_FIELD(TEXT, mote_image_figure, image, "", "The picture.", .flags = MOTE_OPTIONAL | MOTE_ASSET),
    MOTE_FIELD(WORD, mote_image_figure, by, "", "What makes a part of the picture emit more.",
               MOTE_WORDS("alpha", "brightness", "darkness")),
    MOTE_FIELD(BOOL, mote_image_figure, colors, "",
               "Multiplies each particle's colour by the picture's where it is born."),
    MOTE_FIELD(BYTES, mote_image_figure, picture, "", "The compiled colours.", .flags = MOTE_OPTIONAL),
    MOTE_FIGURE_FIELDS("The length of its longer side."),
};

static bool read_header(const mote_buffer *picture, mote_picture_header *header) {
    if (picture->size <= sizeof *header)
        return false;
    __builtin_memcpy(header, picture->data, sizeof *header);
    return picture->size == sizeof *header + (uint64_t)header->columns * header->rows * sizeof(uint16_t);
}

MOTE_INLINE intw cell_at(floatw from_middle, uint32_t cells) {
    return floatw_to_int(floatw_clamp(from_middle + (float)cells / 2, 0, (float)(cells - 1)));
}

static bool color(const void *parameters, uintw id, uint32_t key, colorw *tint) {
    const mote_image_figure *image = parameters;
    mote_picture_header header;
    if (!read_header(&image->picture, &header))
        return false;
    vec3w place = MOTE_WIDE(mote_sample_figure)(parameters, id, key).position;
    float per_meter = mote_max(header.columns, header.rows) / mote_max(image->figure.size, 1e-12f);
    intw column = cell_at(place.x * per_meter, header.columns), row = cell_at(place.y * per_meter, header.rows),
         packed = {0};
    for (int lane = 0; lane < MOTE_LANES; lane++) {
        const uint8_t *cell =
            image->picture.data + sizeof header + 2 * ((size_t)row[lane] * header.columns + (size_t)column[lane]);
        packed[lane] = cell[0] | cell[1] << 8;
    }
    *tint = (colorw){{floatw_from_int(packed >> 11) / 31, floatw_from_int(packed >> 5 & 63) / 63,
                      floatw_from_int(packed & 31) / 31, floatw_splat(1)}};
    return true;
}

MOTE_SHAPE(image) = {MOTE_TYPE("image", mote_image_figure, fields,
                               "An uploaded picture that stands upright and faces +Z, which is outward.",
                               .roles = MOTE_SHAPE_EMITS),
                     .sample = MOTE_WIDE(mote_sample_figure), .color = color};
