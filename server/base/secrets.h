/* Hashes and random names. */
#ifndef MOTE_BASE_SECRETS_H
#define MOTE_BASE_SECRETS_H

#include <stdbool.h>
#include <stddef.h>

/* SHA-256 as lower-case hex, with its terminator. */
#define MOTE_DIGEST_SIZE 65

bool mote_digest(const void *bytes, size_t size, char digest[MOTE_DIGEST_SIZE]);
/* Writes `prefix` and then `digits` unguessable hex digits: an even number, at most 64. */
bool mote_random_name(char *name, const char *prefix, size_t digits);

#endif
