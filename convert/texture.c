/* An image for the native renderer: its width and height as 32 bits each, then RGBA from the top row down. */
#include "convert/base/convert.h"
#include "convert/base/image.h"

static const char *put_texture(mote_image image, mote_buffer *output) {
    if (mote_longer_side(&image) > MOTE_LARGEST_TEXTURE)
        image = mote_resize_image(&image, MOTE_LARGEST_TEXTURE);
    if (!image.pixels)
        return "it needs too much memory";
    mote_put_u32(output, (uint32_t)image.width);
    mote_put_u32(output, (uint32_t)image.height);
    mote_put_bytes(output, image.pixels, (size_t)image.width * (size_t)image.height * sizeof *image.pixels);
    return NULL;
}

const char *mote_convert_texture(const mote_buffer *input, mote_buffer *output) {
    mote_image image;
    const char *fault = mote_decode_image(input, &image);
    return fault ? fault : put_texture(image, output);
}

const char *mote_convert_raw_texture(const mote_buffer *input, mote_buffer *output) {
    mote_image image;
    const char *fault = mote_decode_raw_image(input, &image);
    return fault ? fault : put_texture(image, output);
}
