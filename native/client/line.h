/* A scene's stream, kept open by a thread of its own, which reconnects and downloads assets. No call here waits on
 * the network. One thread at a time. */
#ifndef MOTE_LINE_H
#define MOTE_LINE_H

#include "native/client/connection.h"

#define MOTE_HASH_SIZE 65

typedef struct mote_line mote_line;

typedef enum {
    MOTE_PARCEL_OPENED,
    MOTE_PARCEL_BINARY,
    MOTE_PARCEL_TEXT,
    MOTE_PARCEL_LOST,    /* it will try again; the bytes say why */
    MOTE_PARCEL_REFUSED, /* it has given up; likewise */
    MOTE_PARCEL_ASSET,   /* checked against its hash */
    MOTE_PARCEL_NO_ASSET,
} mote_parcel_kind;

/* Something that came or happened. A NUL follows its bytes. */
typedef struct mote_parcel {
    struct mote_parcel *next;
    mote_parcel_kind kind;
    double time;         /* by mote_os_seconds */
    uint32_t connection; /* counts from 1 */
    char hash[MOTE_HASH_SIZE];
    size_t size;
    uint8_t bytes[];
} mote_parcel;

/* Unless `patient`, a first attempt that fails is final. `authorities_file` may be NULL. */
mote_line *mote_line_open(const mote_address *address, const char *authorities_file, bool patient, mote_error *error);
void mote_line_close(mote_line *line);

/* The oldest that is waiting, for the caller to free(), or NULL. */
mote_parcel *mote_line_take(mote_line *line);
/* It is dropped unless `connection` is still open. False when out of memory, or when too much is unsent. */
bool mote_line_send(mote_line *line, uint32_t connection, const void *bytes, size_t size, bool is_text);
/* An ASSET or NO_ASSET follows. */
bool mote_line_download(mote_line *line, const char *hash);
uint64_t mote_line_bytes(mote_line *line);

/* A parcel with a copy of `bytes`, or NULL. */
mote_parcel *mote_parcel_create(mote_parcel_kind kind, const void *bytes, size_t size);

/* Zeroed, it is empty. */
typedef struct {
    mote_parcel *first, *last;
    size_t bytes;
} mote_parcels;

void mote_parcels_add(mote_parcels *parcels, mote_parcel *parcel);
mote_parcel *mote_parcels_take(mote_parcels *parcels);
void mote_parcels_clear(mote_parcels *parcels);

#endif
