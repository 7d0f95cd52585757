#include "protocol/recording/encodings.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <string.h>

#define HASH_DIGITS ((size_t)2 * SHA256_DIGEST_LENGTH)

cJSON *mote_bytes_to_json(const void *bytes, size_t size) {
    unsigned char *text = size <= INT_MAX / 2 ? malloc((size + 2) / 3 * 4 + 1) : NULL;
    if (!text)
        return NULL;
    EVP_EncodeBlock(text, bytes, (int)size);
    cJSON *json = cJSON_CreateString((const char *)text);
    free(text);
    return json;
}

bool mote_bytes_from_json(const cJSON *json, mote_buffer *out) {
    const char *text = cJSON_GetStringValue(json);
    size_t length = text ? strlen(text) : 0;
    if (!length || length % 4 || length > INT_MAX)
        return text && !length;
    uint32_t start = out->size;
    uint8_t *bytes = mote_put_space(out, length / 4 * 3);
    /* It counts the padding as bytes. */
    int size = bytes ? EVP_DecodeBlock(bytes, (const unsigned char *)text, (int)length) : -1;
    out->size = size < 3 ? start : start + (uint32_t)size - (text[length - 1] == '=') - (text[length - 2] == '=');
    return size >= 3;
}

bool mote_is_hash(const char *text) {
    return strspn(text, "0123456789abcdef") == HASH_DIGITS && !text[HASH_DIGITS];
}

bool mote_has_hash(const void *bytes, size_t size, const char *hash) {
    unsigned char found[SHA256_DIGEST_LENGTH], named[SHA256_DIGEST_LENGTH];
    return mote_is_hash(hash) && OPENSSL_hexstr2buf_ex(named, sizeof named, NULL, hash, '\0') &&
           SHA256(bytes, size, found) && memcmp(found, named, sizeof found) == 0;
}
