#include "convert/base/exif.h"

#include <endian.h>
#include <libexif/exif-data.h>
#include <string.h>

static const char exif_mark[6] = "Exif";

static bool skip_mark(mote_reader *in, const char *mark, size_t size) {
    return mote_remaining(in) >= size && memcmp(in->at, mark, size) == 0 && mote_get_bytes(in, size);
}

/* libexif finds it too, but gives up at a comment. */
static mote_reader find_in_jpeg(mote_reader in) {
    enum { MARKER = 0xff, APP1 = 0xe1, START_OF_SCAN = 0xda };
    for (uint8_t kind; mote_get_u8(&in) == MARKER;) {
        do
            kind = mote_get_u8(&in);
        while (kind == MARKER);
        uint32_t size = (uint32_t)mote_get_u8(&in) << 8;
        size |= mote_get_u8(&in);
        mote_reader segment = mote_read(mote_get_bytes(&in, size - 2), size - 2);
        if (kind == START_OF_SCAN)
            break;
        if (kind == APP1 && skip_mark(&segment, exif_mark, sizeof exif_mark))
            return segment;
    }
    return mote_read(NULL, 0);
}

static mote_reader find_in_png(mote_reader in) {
    while (!in.failed) {
        uint32_t size = be32toh(mote_get_u32(&in));
        if (skip_mark(&in, "eXIf", 4))
            return mote_read(mote_get_bytes(&in, size), size);
        mote_get_bytes(&in, 4 + (uint64_t)size + 4);
    }
    return mote_read(NULL, 0);
}

static mote_reader find_in_webp(mote_reader in) {
    mote_get_bytes(&in, 8);
    while (!in.failed) {
        bool is_exif = memcmp(&(uint32_t){mote_get_u32(&in)}, "EXIF", 4) == 0;
        uint64_t size = mote_get_u32(&in);
        if (is_exif)
            return mote_read(mote_get_bytes(&in, size), size);
        mote_get_bytes(&in, size + size % 2);
    }
    return mote_read(NULL, 0);
}

int mote_exif_orientation(const mote_buffer *file) {
    mote_reader in = mote_read(file->data, file->size);
    mote_reader tags = skip_mark(&in, "\xff\xd8", 2)            ? find_in_jpeg(in)
                       : skip_mark(&in, "\x89PNG\r\n\x1a\n", 8) ? find_in_png(in)
                       : skip_mark(&in, "RIFF", 4)              ? find_in_webp(in)
                                                                : mote_read(NULL, 0);
    /* Some programs write JPEG's mark in the other formats too. libexif always wants it. */
    skip_mark(&tags, exif_mark, sizeof exif_mark);
    if (mote_remaining(&tags) == 0)
        return MOTE_UPRIGHT;
    mote_buffer marked = {0};
    mote_put_bytes(&marked, exif_mark, sizeof exif_mark);
    mote_put_bytes(&marked, tags.at, mote_remaining(&tags));
    ExifData *data = exif_data_new_from_data(marked.data, marked.size);
    const ExifEntry *entry = data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : NULL;
    int orientation = entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2
                          ? exif_get_short(entry->data, exif_data_get_byte_order(data))
                          : MOTE_UPRIGHT;
    exif_data_unref(data);
    mote_buffer_free(&marked);
    return orientation >= 1 && orientation <= 8 ? orientation : MOTE_UPRIGHT;
}

mote_image mote_orient_image(mote_image stored, int orientation, uint8_t (*upright)[4]) {
    /* From 5 on, stored rows are upright columns. The mirrors are of the upright picture. */
    bool transposes = orientation >= 5;
    bool mirrors_x = orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
    bool mirrors_y = orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8;
    size_t columns = (size_t)stored.width, rows = (size_t)stored.height;
    size_t across = transposes ? rows : columns, down = transposes ? columns : rows;
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column++) {
            size_t x = transposes ? row : column, y = transposes ? column : row;
            memcpy(upright[(mirrors_y ? down - 1 - y : y) * across + (mirrors_x ? across - 1 - x : x)],
                   stored.pixels[row * columns + column], 4);
        }
    return (mote_image){(int)across, (int)down, upright};
}
