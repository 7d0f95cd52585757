/* The allocator in wasm, whose memory never shrinks: freed blocks merge with their neighbours and are used again.
 * Free blocks wait in lists by size, four lists to each power of two. */
#include "engine/base/memory.h"

#define PAGE_SIZE 65536u
#define HEADER_SIZE 8u
#define LARGEST_REQUEST (1u << 31)
#define BINS (32 * 4)
#define IN_USE 1u

/* Blocks lie end to end, each a multiple of MOTE_ALIGNMENT long, up to a last header that is always in use. */
typedef struct block {
    uint32_t size_before; /* 0 for the first block */
    uint32_t size;        /* with IN_USE */
    /* The caller's memory starts here; only free blocks have these. */
    struct block *next, *previous;
} block;

_Static_assert(offsetof(block, next) == HEADER_SIZE, "the header is all that precedes the caller's memory");

static block *bins[BINS];
static block *last;

static block *block_at(void *base, uint32_t offset) {
    return (block *)((char *)base + offset);
}

static uint32_t bin_of(uint32_t size) {
    uint32_t power = 31 - (uint32_t)__builtin_clz(size);
    return power * 4 + ((size >> (power - 2)) & 3);
}

static void set_size(block *b, uint32_t size, uint32_t flags) {
    b->size = size | flags;
    block_at(b, size)->size_before = size;
}

static void unlist(block *b) {
    *(b->previous ? &b->previous->next : &bins[bin_of(b->size)]) = b->next;
    if (b->next)
        b->next->previous = b->previous;
}

/* Frees the `size` bytes at `b`, merging them with any free block on either side. */
static void merge_and_list(block *b, uint32_t size) {
    block *after = block_at(b, size);
    if (!(after->size & IN_USE)) {
        unlist(after);
        size += after->size;
    }
    block *before = (block *)((char *)b - b->size_before);
    if (before != b && !(before->size & IN_USE)) {
        unlist(before);
        size += before->size;
        b = before;
    }
    set_size(b, size, 0);
    block **bin = &bins[bin_of(size)];
    b->previous = NULL;
    b->next = *bin;
    if (b->next)
        b->next->previous = b;
    *bin = b;
}

/* Only the first list can hold blocks that are too small. */
static block *find_free(uint32_t size) {
    for (uint32_t bin = bin_of(size); bin < BINS; bin++)
        for (block *b = bins[bin]; b; b = b->next)
            if (b->size >= size)
                return b;
    return NULL;
}

/* Makes the heap end in a free block of at least `size` bytes. Nothing else grows the memory, so it is contiguous. */
static bool grow(uint32_t size) {
    uint32_t spare = 0;
    if (last) {
        const block *top = (const block *)((char *)last - last->size_before);
        spare = top->size & IN_USE ? 0 : top->size;
    }
    uint32_t pages = (size - spare + MOTE_ALIGNMENT + PAGE_SIZE - 1) / PAGE_SIZE;
    size_t old_pages = __builtin_wasm_memory_grow(0, pages);
    if (old_pages == SIZE_MAX)
        return false;

    uint32_t added = pages * PAGE_SIZE;
    if (!last) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): wasm gives new memory as a page number */
        last = (block *)(old_pages * PAGE_SIZE + MOTE_ALIGNMENT - HEADER_SIZE);
        added -= MOTE_ALIGNMENT;
    }
    block *fresh = last;
    last = block_at(fresh, added);
    last->size = IN_USE;
    merge_and_list(fresh, added);
    return true;
}

void *mote_allocate(size_t size) {
    if (size > LARGEST_REQUEST)
        return NULL;
    uint32_t needed = (size + HEADER_SIZE + MOTE_ALIGNMENT - 1) & ~(MOTE_ALIGNMENT - 1u);
    block *b = find_free(needed);
    if (!b && grow(needed))
        b = find_free(needed);
    if (!b)
        return NULL;

    unlist(b);
    uint32_t rest = b->size - needed;
    set_size(b, needed, IN_USE);
    if (rest)
        merge_and_list(block_at(b, needed), rest);
    return (char *)b + HEADER_SIZE;
}

void mote_release(void *memory) {
    if (!memory)
        return;
    block *b = (block *)((char *)memory - HEADER_SIZE);
    merge_and_list(b, b->size & ~IN_USE);
}
