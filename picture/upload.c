#include "picture/upload.h"

#define ROW MOTE_STORE_ROW_WORDS
/* A store of up to this many rows is not worth making smaller. */
#define SMALL_ROWS 32

static void free_part(mote_upload_part *part) {
    mote_release(part->pieces);
    mote_buffer_free(&part->staged);
}

void mote_uploader_free(mote_uploader *uploader) {
    free_part(&uploader->ring);
    free_part(&uploader->passing);
    *uploader = (mote_uploader){0};
}

void mote_uploader_forget(mote_uploader *uploader) {
    uploader->layout++;
    uploader->serial += 2;
    uploader->head = 0;
    uploader->has_sent = false;
}

static uint64_t rows_for(uint64_t words) {
    return (words + ROW - 1) / ROW;
}

/* Until the first layout, any size will do to find out what is needed. */
static uint64_t ring_words(const mote_uploader *uploader) {
    return (uint64_t)(uploader->ring_rows ? uploader->ring_rows : 1) * ROW;
}

static void clear_part(mote_upload_part *part) {
    part->words = part->count = 0;
    mote_buffer_clear(&part->staged);
}

void mote_uploader_begin(mote_uploader *uploader) {
    clear_part(&uploader->ring);
    clear_part(&uploader->passing);
    uploader->start = uploader->oldest = uploader->head;
    uploader->lap_end = (uploader->head / ring_words(uploader) + 1) * ring_words(uploader);
    uploader->words_before_wrap = UINT64_MAX;
    uploader->words_in_use = 0;
}

/* What lies in the quarter of the ring that the head is about to reach is sent again. That moves the head on by as much
 * as it frees, so a long run of old pages is moved a little in each picture. */
bool mote_ring_keep(mote_uploader *uploader, mote_ring_place place, uint32_t words) {
    if (place.layout != uploader->layout || uploader->start - place.at > ring_words(uploader) / 4 * 3)
        return false;
    uploader->oldest = place.at < uploader->oldest ? place.at : uploader->oldest;
    uploader->words_in_use += words;
    return true;
}

mote_ring_place mote_ring_claim(mote_uploader *uploader, uint32_t words) {
    MOTE_ASSERT(uploader->layout && words % 4 == 0);
    if (uploader->head + words > uploader->lap_end && uploader->words_before_wrap == UINT64_MAX) {
        uploader->words_before_wrap = uploader->ring.words = rows_for(uploader->ring.words) * ROW;
        uploader->head = uploader->lap_end;
    }
    uploader->head += words;
    uploader->words_in_use += words;
    return (mote_ring_place){uploader->head - words, uploader->layout};
}

uint32_t mote_ring_address(const mote_uploader *uploader, mote_ring_place place) {
    /* Whatever is in use lies within one lap either side of the lap's start, which saves a division for each page. */
    uint64_t size = ring_words(uploader), past = place.at + 2 * size - uploader->lap_end;
    return (uint32_t)(past - (past >= 2 * size ? 2 * size : past >= size ? size : 0));
}

static uint32_t first_passing_row(const mote_uploader *uploader) {
    return (uint32_t)(ring_words(uploader) / ROW) + uploader->serial % 2 * uploader->passing_rows;
}

uint32_t mote_passing_address(const mote_uploader *uploader) {
    return first_passing_row(uploader) * ROW + (uint32_t)uploader->passing.words;
}

void mote_upload_refer(mote_upload_part *part, const void *data, uint32_t words) {
    MOTE_ASSERT(words % 4 == 0);
    mote_upload_piece piece = {data, (uint32_t)part->words * 4, words * 4};
    mote_upload_piece *last = part->count ? &part->pieces[part->count - 1] : NULL;
    part->words += words;
    bool follows = last && last->offset + last->size == piece.offset &&
                   (last->data ? (const char *)last->data + last->size == data : !data);
    if (follows)
        last->size += piece.size;
    else if (!mote_reserve(&part->pieces, &part->capacity, (size_t)part->count + 1, sizeof piece))
        part->staged.failed = true;
    else if (words)
        part->pieces[part->count++] = piece;
}

uint32_t *mote_upload_stage(mote_upload_part *part, uint32_t words) {
    mote_upload_refer(part, NULL, words);
    return (uint32_t *)mote_put_space(&part->staged, (size_t)words * 4);
}

static void find_staged(mote_upload_part *part) {
    for (size_t i = 0, at = 0; i < part->count; i++)
        if (!part->pieces[i].data) {
            part->pieces[i].data = part->staged.data + at;
            at += part->pieces[i].size;
        }
}

static bool list_pieces(mote_uploader *uploader) {
    mote_upload_part *ring = &uploader->ring, *passing = &uploader->passing;
    size_t count = (size_t)ring->count + passing->count;
    if (!mote_reserve(&ring->pieces, &ring->capacity, count, sizeof *ring->pieces))
        return false;
    find_staged(ring);
    find_staged(passing);
    uint32_t rows = (uint32_t)rows_for(ring->words);
    for (uint32_t i = 0; i < passing->count; i++) {
        ring->pieces[ring->count + i] = passing->pieces[i];
        ring->pieces[ring->count + i].offset += rows * ROW * 4;
    }
    uint32_t before_wrap =
        uploader->words_before_wrap == UINT64_MAX ? rows : (uint32_t)(uploader->words_before_wrap / ROW);
    uploader->upload = (mote_upload){uploader->ring_rows + 2 * uploader->passing_rows,
                                     !uploader->has_sent,
                                     {{(uint32_t)(uploader->start / ROW % uploader->ring_rows), before_wrap},
                                      {0, rows - before_wrap},
                                      {first_passing_row(uploader), (uint32_t)rows_for(passing->words)}},
                                     (uint32_t)count,
                                     ring->pieces};
    uploader->has_sent = true;
    uploader->serial++;
    return true;
}

mote_upload_result mote_uploader_end(mote_uploader *uploader, uint32_t max_rows) {
    if (uploader->ring.staged.failed || uploader->passing.staged.failed)
        return MOTE_UPLOAD_NO_MEMORY;
    uploader->head = rows_for(uploader->head) * ROW;
    /* A ring more than two thirds full would have to send the same pages round and round. */
    uint64_t ring = rows_for(uploader->words_in_use / 2 * 3) + 2, passing = rows_for(uploader->passing.words) + 1;
    uint32_t rows = uploader->ring_rows + 2 * uploader->passing_rows;
    uint64_t needed = uploader->needed_rows = ring + 2 * passing;
    bool suits = ring <= uploader->ring_rows && passing <= uploader->passing_rows && rows <= max_rows &&
                 rows <= 5 * needed + SMALL_ROWS;
    if (suits && uploader->head - uploader->oldest <= ring_words(uploader))
        return list_pieces(uploader) ? MOTE_UPLOAD_READY : MOTE_UPLOAD_NO_MEMORY;
    mote_uploader_forget(uploader);
    if (needed > max_rows)
        return MOTE_UPLOAD_TOO_LARGE;
    if (!suits) {
        /* A new layout has room to spare, since the next one costs a whole upload. */
        uint64_t roomy = needed * 8 / 5 < max_rows ? needed * 8 / 5 : max_rows;
        uploader->passing_rows = (uint32_t)(passing * roomy / needed);
        uploader->ring_rows = (uint32_t)roomy - 2 * uploader->passing_rows;
    }
    return MOTE_UPLOAD_AGAIN;
}
