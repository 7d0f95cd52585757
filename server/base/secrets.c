#include "server/base/secrets.h"

#include <openssl/rand.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <string.h>

static void write_hex(char *text, const unsigned char *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        snprintf(text + 2 * i, 3, "%02x", bytes[i]);
}

bool mote_digest(const void *bytes, size_t size, char digest[MOTE_DIGEST_SIZE]) {
    unsigned char hash[SHA256_DIGEST_LENGTH];
    if (!SHA256(bytes, size, hash))
        return false;
    write_hex(digest, hash, sizeof hash);
    return true;
}

bool mote_random_name(char *name, const char *prefix, size_t digits) {
    unsigned char bytes[32];
    if (RAND_bytes(bytes, (int)(digits / 2)) != 1)
        return false;
    write_hex(stpcpy(name, prefix), bytes, digits / 2);
    return true;
}
