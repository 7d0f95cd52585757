#include "protocol/snapshot/subset.h"

#include "protocol/snapshot/float4.h"

/* Enlarging the subset sends it all again, so that waits until it has shrunk to half of what a halving leaves. */
#define FEWEST_LEFT 256

uint32_t mote_subset_halvings(uint32_t live, uint32_t before, uint32_t most) {
    uint32_t halvings = before;
    while (halvings < most && live >> (halvings + 1) >= FEWEST_LEFT)
        halvings++;
    while (halvings > 0 && live >> halvings < FEWEST_LEFT / 2)
        halvings--;
    return halvings;
}

/* Those left out lie at random, so they are skipped with no branch. */
static uint32_t choose(const mote_chunk *chunk, uint32_t halvings, uint32_t *chosen) {
    const mote_word *age = chunk->channel[MOTE_AGE], *life = chunk->channel[MOTE_LIFE], *id = chunk->channel[MOTE_ID];
    uint32_t count = chunk->count, shared = 0, found = 0;
    if (!halvings) {
        /* Most chunks have lost nobody. */
        for (; found + 4 <= count && !int4_any(~(FLOAT4(age + found) < FLOAT4(life + found))); found += 4)
            UINT4(chosen + found) = (uint4){0, 1, 2, 3} + found;
#pragma GCC unroll 4
        for (uint32_t i = found; i < count; i++) {
            chosen[found] = i;
            found += age[i].number < life[i].number ? 1 : 0;
        }
        return found;
    }
    for (uint32_t i = 0; i < count; i++) {
        chosen[shared] = i;
        shared += mote_subset_has(id[i].bits, halvings);
    }
    for (uint32_t n = 0; n < shared; n++) {
        uint32_t i = chosen[found] = chosen[n];
        found += age[i].number < life[i].number ? 1 : 0;
    }
    return found;
}

/* A chunk must be readable to the next multiple of 8 slots. */
static bool make_room(mote_subset *subset, uint32_t column, uint32_t count) {
    return mote_reserve(&subset->column[column], &subset->capacity[column], (size_t)count + 8, sizeof(mote_word));
}

static void fill(mote_word *to, mote_word value, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        to[i] = value;
}

static bool copy_channel(mote_subset *subset, uint32_t channel, const mote_chunk *chunk, const uint32_t *chosen,
                         uint32_t found, uint32_t expected) {
    const mote_word *from = chunk->channel[channel];
    uint32_t end = subset->count + found;
    if (!from && !subset->varies[channel] && chunk->uniform[channel].bits == subset->uniform[channel].bits)
        return true;
    /* With some to spare at first, since a steady flow varies and growing is dear. */
    if (!make_room(subset, channel, subset->capacity[channel] ? end : end + expected + expected / 8))
        return false;
    if (!subset->varies[channel])
        fill(subset->column[channel], subset->uniform[channel], subset->count);
    subset->varies[channel] = true;
    mote_word *to = subset->column[channel] + subset->count;
    if (!from)
        fill(to, chunk->uniform[channel], found);
    else if (found == chunk->count)
        mote_copy(to, from, found * sizeof *to);
    else
        mote_gather_words(to, from, chosen, found);
    return true;
}

static bool copy_topology(mote_subset *subset, const mote_topology *topology, uint32_t first, const uint32_t *chosen,
                          uint32_t found) {
    if (first >= topology->count)
        return true;
    if (!make_room(subset, MOTE_SUBSET_SITE, topology->count) ||
        !make_room(subset, MOTE_SUBSET_CORNER, topology->count))
        return false;
    for (uint32_t n = 0; n < found && first + chosen[n] < topology->count; n++) {
        subset->column[MOTE_SUBSET_SITE][subset->body_count].bits = topology->site[first + chosen[n]];
        subset->column[MOTE_SUBSET_CORNER][subset->body_count++].bits = topology->corner[first + chosen[n]];
    }
    return true;
}

bool mote_subset_copy(mote_subset *subset, const mote_view *whole, const uint8_t *slots, uint32_t slot_count) {
    uint32_t expected = whole->live >> subset->halvings, chosen[MOTE_CHUNK_SIZE] = {0};
    /* A system that has shrunk gives its memory back. */
    if (subset->capacity[MOTE_ID] / 4 > expected + MOTE_CHUNK_SIZE)
        mote_subset_free(subset);
    subset->count = subset->chunk_count = subset->body_count = 0;
    mote_zero(subset->varies, sizeof subset->varies);
    for (uint32_t index = 0; index < whole->chunk_count; index++) {
        mote_chunk chunk;
        whole->read_chunk(whole, index, &chunk);
        if (index == 0)
            mote_copy(subset->uniform, chunk.uniform, sizeof subset->uniform);
        uint32_t found = choose(&chunk, subset->halvings, chosen);
        for (uint32_t channel = 0; channel < MOTE_FIRST_UNSEEN; channel++)
            if (!copy_channel(subset, channel, &chunk, chosen, found, expected))
                return false;
        if (!copy_topology(subset, &whole->topology, index * MOTE_CHUNK_SIZE, chosen, found))
            return false;
        for (uint32_t i = 0; i < slot_count; i++) {
            if (!make_room(subset, MOTE_SUBSET_ATTRIBUTE + i, subset->count + found))
                return false;
            mote_gather_words(subset->column[MOTE_SUBSET_ATTRIBUTE + i] + subset->count,
                              mote_attribute_array(&chunk, slots[i]), chosen, found);
        }
        subset->count += found;
    }
    /* Even an empty chunk tells the uniform values. */
    subset->chunk_count = subset->count ? (subset->count - 1) / MOTE_CHUNK_SIZE + 1 : whole->chunk_count > 0;
    return true;
}

static void read_chunk(const mote_view *view, uint32_t index, mote_chunk *chunk) {
    mote_subset *subset = view->source;
    uint32_t first = index * MOTE_CHUNK_SIZE, left = subset->count - first;
    *chunk = (mote_chunk){.count = left < MOTE_CHUNK_SIZE ? left : MOTE_CHUNK_SIZE, .uniform = subset->uniform};
    for (uint32_t channel = 0; channel < MOTE_FIRST_UNSEEN; channel++)
        chunk->channel[channel] = subset->varies[channel] ? subset->column[channel] + first : NULL;
}

mote_view mote_subset_view(mote_subset *subset, mote_view view) {
    view.read_chunk = read_chunk;
    view.source = subset;
    view.chunk_count = subset->chunk_count;
    view.topology = (mote_topology){(const uint32_t *)subset->column[MOTE_SUBSET_SITE],
                                    (const uint32_t *)subset->column[MOTE_SUBSET_CORNER], subset->body_count};
    return view;
}

size_t mote_subset_bytes(const mote_subset *subset) {
    size_t words = 0;
    for (uint32_t column = 0; column < MOTE_SUBSET_COLUMNS; column++)
        words += subset->capacity[column];
    return words * sizeof(mote_word);
}

void mote_subset_free(mote_subset *subset) {
    for (uint32_t column = 0; column < MOTE_SUBSET_COLUMNS; column++)
        mote_release(subset->column[column]);
    *subset = (mote_subset){.halvings = subset->halvings};
}
