#include "server/convert/asset_type.h"

#include "convert/base/model_formats.h"
#include "engine/base/memory.h"

/* In a signature, '?' stands for any byte, and '_' for a zero. */
static bool starts_with(const char *bytes, size_t size, const char *signature) {
    for (size_t i = 0; signature[i]; i++)
        if (i == size || (signature[i] != '?' && (signature[i] == '_' ? 0 : signature[i]) != bytes[i]))
            return false;
    return true;
}

const char *mote_asset_type(const void *bytes, size_t size) {
    static const struct {
        const char *signature, *type;
    } kinds[] = {
        {"\x89PNG\r\n\x1a\n", "image/png"},
        {"\xff\xd8\xff", "image/jpeg"},
        {"RIFF????WEBP", "image/webp"},
        {"GIF87a", "image/gif"},
        {"GIF89a", "image/gif"},
        {"_\x01___", "font/ttf"},
        {"true_", "font/ttf"},
        {"OTTO_", "font/otf"},
        {"ttcf_", "font/collection"},
        {"wOFF", "font/woff"},
        {"wOF2", "font/woff2"},
    };
    for (size_t i = 0; i < MOTE_COUNT_OF(kinds); i++)
        if (starts_with(bytes, size, kinds[i].signature))
            return kinds[i].type;
    const mote_model_format *format = mote_find_model_format(bytes, size);
    return format ? format->type : NULL;
}
