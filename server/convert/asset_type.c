#include "server/convert/asset_type.h"

#include "convert/base/model_formats.h"
#include "engine/base/memory.h"
#include "protocol/assets/baked.h"

#include <string.h>

/* In a signature, '?' stands for any byte, and '_' for a zero. */
static bool starts_with(const char *bytes, size_t size, const char *signature) {
    for (size_t i = 0; signature[i]; i++)
        if (i == size || (signature[i] != '?' && (signature[i] == '_' ? 0 : signature[i]) != bytes[i]))
            return false;
    return true;
}

/* An FGA file has no signature, but nothing else starts with nine numbers. It may be UTF-16, or have a byte order mark.
 */
static bool is_fga(const unsigned char *bytes, size_t size) {
    size_t numbers = 0;
    bool in_number = false;
    for (size_t i = 0; i < size && i < 1024 && numbers < 9; i++) {
        if (!bytes[i] || (bytes[i] >= 0x80 && i < 3))
            continue;
        bool is_separator = strchr(",; \t\r\n\"", bytes[i]);
        if (!is_separator && !strchr(in_number ? "0123456789+-.eE" : "0123456789+-.", bytes[i]))
            return false;
        numbers += in_number && is_separator;
        in_number = !is_separator;
    }
    return numbers == 9;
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
    return format ? format->type : is_fga(bytes, size) ? MOTE_FGA_TYPE : NULL;
}
