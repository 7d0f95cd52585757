/* Frees disk space in a database that SQLite cannot shrink without room for a second copy: one made without
 * auto_vacuum. SQLite has no call that lists free or logged pages, so this reads them as its documents fileformat2.html
 * and walformat.html lay them out. It changes only bytes that no reader will use. */
#include "platform/sparse.h"
#include "server/store/database.h"

#include <stdlib.h>
#include <string.h>

#define LOG_HEADER_BYTES 32
#define FRAME_HEADER_BYTES 24
#define FIRST_TRUNK_OFFSET 32
/* The log's index, in shared memory: its size, where two of its numbers are, and which of its locks readers take. */
#define INDEX_REGION_BYTES 32768
#define LAST_FRAME_WORD 4
#define CHECKPOINTED_WORD 24
#define FIRST_READ_LOCK 3
#define READ_LOCKS 5

/* Where each page's newest content is. */
typedef struct {
    sqlite3_file *file, *log;
    int64_t page_size, page_count;
    uint32_t *frames; /* by page; 0 when it is in the file */
} page_map;

sqlite3_file *mote_database_file(sqlite3 *database) {
    sqlite3_file *file = NULL;
    sqlite3_file_control(database, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    return file;
}

static uint32_t big_endian(const uint8_t *bytes) {
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

static int64_t frame_offset(const page_map *map, uint32_t frame) {
    return LOG_HEADER_BYTES + (int64_t)(frame - 1) * (FRAME_HEADER_BYTES + map->page_size);
}

/* Free `map->frames` whatever the result. */
static bool map_pages(mote_store *store, page_map *map) {
    *map = (page_map){.file = mote_database_file(store->writer), .page_size = store->page_size};
    sqlite3_file_control(store->writer, "main", SQLITE_FCNTL_JOURNAL_POINTER, (void *)&map->log);
    volatile void *index = NULL;
    if (!mote_database_number(store->writer, "PRAGMA page_count", &map->page_count) || !map->log ||
        !map->log->pMethods || map->file->pMethods->xShmMap(map->file, 0, INDEX_REGION_BYTES, 0, &index) || !index ||
        !(map->frames = calloc((size_t)map->page_count + 1, sizeof *map->frames)))
        return false;
    const volatile uint32_t *words = index;
    for (uint32_t frame = words[CHECKPOINTED_WORD] + 1, last = words[LAST_FRAME_WORD]; frame <= last; frame++) {
        uint8_t page[4];
        if (map->log->pMethods->xRead(map->log, page, sizeof page, frame_offset(map, frame)) != SQLITE_OK)
            return false;
        if (big_endian(page) <= map->page_count)
            map->frames[big_endian(page)] = frame;
    }
    return true;
}

static bool read_page(const page_map *map, uint32_t page, uint8_t *bytes) {
    if (!page || page > map->page_count)
        return false;
    uint32_t frame = map->frames[page];
    sqlite3_file *from = frame ? map->log : map->file;
    int64_t offset = frame ? frame_offset(map, frame) + FRAME_HEADER_BYTES : (page - 1) * map->page_size;
    return from->pMethods->xRead(from, bytes, (int)map->page_size, offset) == SQLITE_OK;
}

void mote_undo_partial_checkpoint(mote_store *store) {
    page_map map;
    sqlite3_int64 size = 0;
    if (map_pages(store, &map) && map.file->pMethods->xFileSize(map.file, &size) == SQLITE_OK) {
        /* The first page stays, since SQLite deletes the log of an empty file. */
        int64_t kept = map.page_count;
        while (kept > 1 && map.frames[kept])
            kept--;
        if (kept && kept * map.page_size < size)
            map.file->pMethods->xTruncate(map.file, kept * map.page_size);
    }
    free(map.frames);
}

/* A reader that starts after this sees the newest commit. */
static bool has_no_readers(sqlite3_file *file) {
    const sqlite3_io_methods *methods = file->pMethods;
    if (methods->xShmLock(file, FIRST_READ_LOCK, READ_LOCKS, SQLITE_SHM_LOCK | SQLITE_SHM_EXCLUSIVE) != SQLITE_OK)
        return false;
    methods->xShmLock(file, FIRST_READ_LOCK, READ_LOCKS, SQLITE_SHM_UNLOCK | SQLITE_SHM_EXCLUSIVE);
    return true;
}

/* The free list is a chain of trunk pages. Each holds the next one's number, a count, and that many leaf pages, whose
 * content means nothing. False when the list is damaged. */
static bool find_leaves(const page_map *map, uint8_t *bytes, bool *is_unused) {
    if (!read_page(map, 1, bytes))
        return false;
    uint32_t trunk = big_endian(bytes + FIRST_TRUNK_OFFSET);
    for (int64_t seen = 0; trunk; trunk = big_endian(bytes)) {
        if (++seen > map->page_count || !read_page(map, trunk, bytes) || big_endian(bytes + 4) > map->page_size / 4 - 2)
            return false;
        for (size_t i = 0; i < big_endian(bytes + 4); i++) {
            uint32_t leaf = big_endian(bytes + 8 + 4 * i);
            if (leaf < 2 || leaf > map->page_count)
                return false;
            is_unused[leaf] = true;
        }
    }
    return true;
}

bool mote_punch_unused_pages(mote_store *store) {
    page_map map;
    bool is_safe = map_pages(store, &map) && has_no_readers(map.file);
    uint8_t *bytes = malloc((size_t)map.page_size);
    bool *is_unused = calloc((size_t)map.page_count + 2, sizeof *is_unused);
    bool punching = is_safe && bytes && is_unused && find_leaves(&map, bytes, is_unused);
    for (int64_t page = 2; punching && page <= map.page_count; page++)
        is_unused[page] |= map.frames[page] != 0;
    for (int64_t first = 1, end = 1; punching && first <= map.page_count; first = ++end) {
        while (is_unused[end])
            end++;
        punching =
            end == first || mote_os_punch_hole(store->file, (first - 1) * map.page_size, (end - first) * map.page_size);
    }
    free(is_unused);
    free(bytes);
    free(map.frames);
    return is_safe;
}
