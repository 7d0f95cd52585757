/* Lays out a renderer's store (gpu_store.h), and lists what one picture writes into it. Addresses count 32-bit words.
 *
 * The store's first rows are a ring, for what may stay from picture to picture. Whatever is sent goes at the ring's
 * head, so a picture writes one run of rows there, or two when it wraps. Nothing is freed: what is still wanted is sent
 * again before the head comes round to it. The other rows are for what passes. Pictures take turns at their two halves,
 * so a picture can also read what the last one put there. */
#ifndef MOTE_PICTURE_UPLOAD_H
#define MOTE_PICTURE_UPLOAD_H

#include "engine/base/bytes.h"
#include "picture/render_constants.h"

#define MOTE_STORE_ROW_WORDS (MOTE_STORE_TEXELS * 4U)

typedef struct {
    const void *data;
    uint32_t offset, size; /* in bytes */
} mote_upload_piece;

/* Copy each piece to its offset in a buffer, which then holds the rows of the runs, end to end. Nothing reads the gaps.
 */
typedef struct {
    uint32_t rows;     /* of the whole store */
    uint32_t is_whole; /* not 0 when nothing that was sent before is needed, as whenever `rows` changes */
    struct {
        uint32_t first, rows;
    } runs[3];
    uint32_t piece_count;
    const mote_upload_piece *pieces;
} mote_upload;

/* What one picture writes to the ring, or to the other rows. */
typedef struct {
    mote_upload_piece *pieces; /* those with no data yet follow each other in `staged` */
    uint32_t count, capacity;
    mote_buffer staged;
    uint64_t words;
} mote_upload_part;

/* Where something lies in the ring. Zeroed, it is nowhere. */
typedef struct {
    uint64_t at; /* as `head` was */
    uint32_t layout;
} mote_ring_place;

/* Zeroed, it is ready. */
typedef struct {
    mote_upload upload;
    mote_upload_part ring, passing;
    uint32_t ring_rows, passing_rows; /* the second is of each half */
    uint32_t serial; /* of the picture being written: one more than the last's only while the store still has that */
    uint32_t layout; /* rises whenever all that the ring holds is given up */
    uint64_t head;   /* words put in the ring since then, gaps included */
    /* Of the picture being written. */
    uint64_t start, oldest, lap_end, words_before_wrap, words_in_use;
    uint64_t needed_rows; /* the fewest that would hold it, once it has ended */
    bool has_sent;
} mote_uploader;

void mote_uploader_free(mote_uploader *uploader);
/* Gives up all that the ring holds. */
void mote_uploader_forget(mote_uploader *uploader);
void mote_uploader_begin(mote_uploader *uploader);

/* Keeps `words` at `place` for this picture. False when they must be sent again. */
bool mote_ring_keep(mote_uploader *uploader, mote_ring_place place, uint32_t words);
/* The place of the next `words` that are added to the ring's part. */
mote_ring_place mote_ring_claim(mote_uploader *uploader, uint32_t words);
uint32_t mote_ring_address(const mote_uploader *uploader, mote_ring_place place);
/* The address of the next words that are added to the passing part. */
uint32_t mote_passing_address(const mote_uploader *uploader);

/* Both take whole texels. The first adds words that stay where they are until the upload has been made. The second
 * gives room to fill before the part's next call, or NULL when out of memory. */
void mote_upload_refer(mote_upload_part *part, const void *data, uint32_t words);
uint32_t *mote_upload_stage(mote_upload_part *part, uint32_t words);

typedef enum {
    MOTE_UPLOAD_READY,
    MOTE_UPLOAD_AGAIN,     /* the store has been laid out afresh, so write the picture again */
    MOTE_UPLOAD_TOO_LARGE, /* for `max_rows`: write less */
    MOTE_UPLOAD_NO_MEMORY,
} mote_upload_result;

mote_upload_result mote_uploader_end(mote_uploader *uploader, uint32_t max_rows);

#endif
