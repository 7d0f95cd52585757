#include "picture/pages.h"

#include "engine/looks/look.h"
#include "engine/step/step.h"

/* A system of more pages than this measures each stepped page only every few ticks, and guesses its bounds between. */
#define FEW_PAGES 32
#define GUESSED_TICKS 8
#define SAMPLED_AT_ONCE 64

void mote_pages_free(mote_pages *pages) {
    mote_release(pages->items);
}

static void set_coasting(mote_pages *pages, const mote_coasting *coasting) {
    bool is_known = pages->coasted[0].kept == 1 && pages->coasting.keep == coasting->keep;
    pages->coasting = *coasting;
    double kept = 1, summed = 0, summed_twice = 0;
    for (int ticks = 0; !is_known && ticks <= MOTE_MOST_FORESEEN_TICKS; ticks++) {
        pages->coasted[ticks] = (mote_coasted){(float)kept, (float)summed, (float)summed_twice, (float)ticks};
        summed_twice += summed;
        summed += kept;
        kept *= coasting->keep;
    }
}

/* Pages whose arrays are no longer those that blocks have are forgotten. */
static void set_channels(mote_pages *pages, const mote_view *view, const mote_particle_pool *pool) {
    uint32_t channels = pool ? pool->stored & ((1U << MOTE_FIRST_UNSEEN) - 1) : 0;
    mote_chunk chunk = {.uniform = pool ? pool->uniform : mote_channel_defaults};
    if (!pool && view->chunk_count)
        view->read_chunk(view, 0, &chunk);
    for (mote_channel channel = 0; channel < MOTE_FIRST_UNSEEN; channel++) {
        channels |= (uint32_t)(chunk.channel[channel] != NULL) << channel;
        pages->uniform[channel] = chunk.uniform[channel];
    }
    /* In a long gap between pictures, an operator may have come, changed what is fixed now, and gone. */
    if (!pool || channels != pages->channels || pool->ticks - pages->tick > MOTE_MOST_FORESEEN_TICKS)
        pages->count = 0;
    pages->channels = channels;
}

/* Blocks keep their order and new ones come last, so the pages of those that remain only move toward the front. */
static void match_blocks(mote_pages *pages, const mote_particle_pool *pool) {
    for (uint32_t i = 0, old = 0; i < pool->block_count; i++) {
        const mote_block *block = &pool->blocks[i];
        mote_page *page = &pages->items[i];
        while (old < pages->count && pages->items[old].serial != block->serial)
            old++;
        bool is_same = old < pages->count && pages->items[old].edits == block->edits;
        bool has_stepped = block->steps != (old < pages->count ? pages->items[old].steps : 0);
        pages->has_new_slots |= !is_same || old != i;
        if (!is_same)
            *page = (mote_page){.serial = block->serial, .edits = block->edits};
        else if (old != i)
            *page = pages->items[old];
        old++;
        page->steps = block->steps;
        page->has_stepped = has_stepped;
        page->has_strayed |= has_stepped;
        page->live = (uint16_t)block->lives.live;
    }
}

/* A dead slot's value is made a NaN, which floatw_min and floatw_max pass over. */
static void measure_channel(const mote_chunk *chunk, mote_channel channel, const intw *dead, float *low, float *high) {
    if (!chunk->channel[channel]) {
        *low = *high = chunk->uniform[channel].number;
        return;
    }
    const intw *values = (const intw *)chunk->channel[channel];
    floatw lows[2] = {floatw_splat(3e38f), floatw_splat(3e38f)}, highs[2] = {-lows[0], -lows[0]};
    for (uint32_t i = 0; i * MOTE_LANES < chunk->count; i += 2) {
#pragma GCC unroll 2
        for (uint32_t half = 0; half < 2; half++) {
            floatw value = (floatw)(values[i + half] | dead[i + half]);
            lows[half] = floatw_min(value, lows[half]);
            highs[half] = floatw_max(value, highs[half]);
        }
    }
    *low = 3e38f;
    *high = -3e38f;
    for (int lane = 0; lane < MOTE_LANES; lane++) {
        *low = mote_min(*low, mote_min(lows[0][lane], lows[1][lane]));
        *high = mote_max(*high, mote_max(highs[0][lane], highs[1][lane]));
    }
}

static void measure(const mote_pages *pages, mote_page *page, const mote_view *view, uint32_t index) {
    mote_chunk chunk;
    view->read_chunk(view, index, &chunk);
    intw dead[MOTE_VECTORS], living = {0};
    for (uint32_t i = 0, vectors = (vectors_for(chunk.count) + 1) & ~1U; i < vectors; i++) {
        intw alive = chunk_alive(&chunk, i) & ((intw)uintw_lanes() < (int32_t)(chunk.count - i * MOTE_LANES));
        dead[i] = ~alive;
        living -= alive;
    }
    page->slots = (uint16_t)chunk.count;
    page->live = (uint16_t)uintw_sum((uintw)living);
    page->measured_at = pages->tick;
    page->has_strayed = false;
    for (int axis = 0; axis < 3; axis++) {
        measure_channel(&chunk, MOTE_X + axis, dead, &page->positions.low.x + axis, &page->positions.high.x + axis);
        measure_channel(&chunk, MOTE_VX + axis, dead, &page->velocities.low.x + axis, &page->velocities.high.x + axis);
    }
    float least;
    measure_channel(&chunk, MOTE_SIZE, dead, &least, &page->size);
    measure_channel(&chunk, MOTE_ASPECT, dead, &least, &page->aspect);
}

static bool needs_measuring(const mote_pages *pages, const mote_page *page) {
    if (!page->slots || !mote_page_is_foreseen(pages, page, page->measured_at))
        return true;
    uint32_t guessed = pages->count > FEW_PAGES ? GUESSED_TICKS + page->serial % GUESSED_TICKS : 0;
    return page->has_strayed && pages->tick - page->measured_at > guessed;
}

/* The closed form rises with both position and velocity, so it takes a box's corners to the new box's. */
static mote_box box_now(const mote_pages *pages, const mote_page *page) {
    const mote_coasting *motion = &pages->coasting;
    mote_coasted by = pages->coasted[pages->tick - page->measured_at];
    float reach = by.summed * motion->reach;
    mote_vec3 shared =
        mote_add(mote_scale(motion->gain, by.summed_twice * motion->reach), mote_scale(motion->fall, by.ticks));
    mote_box box = {mote_add(mote_add(page->positions.low, mote_scale(page->velocities.low, reach)), shared),
                    mote_add(mote_add(page->positions.high, mote_scale(page->velocities.high, reach)), shared)};
    return page->has_strayed ? mote_box_join(box, page->positions) : box;
}

static float peak_of(const mote_keys *curve, float absent) {
    float peak = curve->count ? 0 : absent;
    for (size_t i = 0; i < curve->count; i++)
        peak = mote_max(peak, curve->rows[2 * i + 1]);
    return peak;
}

static void sum_up(mote_pages *pages, const mote_view *view) {
    mote_box box = MOTE_NO_BOX, velocities = {0};
    float size = 0, aspect = 0;
    uint32_t live = 0;
    for (uint32_t i = 0; i < pages->count; i++) {
        mote_page *page = &pages->items[i];
        if (needs_measuring(pages, page))
            measure(pages, page, view, i);
        if (!page->live)
            continue;
        live += page->live;
        box = mote_box_join(box, box_now(pages, page));
        velocities = mote_box_join(velocities, page->velocities);
        size = mote_max(size, page->size);
        aspect = mote_max(aspect, page->aspect);
    }
    const mote_look *look = view->look->value;
    pages->box = box;
    pages->live = live;
    pages->size = size * mote_max(peak_of(&look->size, 1), peak_of(&look->size_alt, 0));
    pages->aspect = aspect;
    pages->speed = mote_length(mote_sub(velocities.high, velocities.low));
}

bool mote_pages_follow(mote_pages *pages, const mote_view *view, const mote_particle_pool *pool) {
    if (!mote_reserve(&pages->items, &pages->capacity, view->chunk_count, sizeof *pages->items))
        return false;
    set_channels(pages, view, pool);
    set_coasting(pages, pool ? &pool->coasting : &(mote_coasting){0});
    pages->has_past = pool != NULL;
    pages->has_new_slots = !pool || pages->count != view->chunk_count;
    pages->tick = pool ? pool->ticks : 0;
    if (pool)
        match_blocks(pages, pool);
    else
        mote_zero(pages->items, view->chunk_count * sizeof *pages->items);
    pages->count = view->chunk_count;
    sum_up(pages, view);
    return true;
}

mote_box mote_pages_world_box(const mote_pages *pages, const mote_view *view, const mote_sprite *samples,
                              uint32_t sample_count) {
    mote_box box = MOTE_NO_BOX;
    for (int corner = 0; corner < 8; corner++) {
        const mote_vec3 *sides = &pages->box.low;
        mote_vec3 point = {sides[corner & 1].x, sides[corner >> 1 & 1].y, sides[corner >> 2].z};
        point = view->local ? mote_frame_point(&view->frame, point) : mote_add(point, view->origin);
        box = mote_box_join(box, (mote_box){point, point});
    }
    float size = pages->size * (view->local ? view->frame.scale : 1);
    if (mote_look_formula_of(view->look, MOTE_LOOK_SIZE)) {
        size = 0;
        for (uint32_t i = 0; i < sample_count; i++)
            size = mote_max(size, samples[i].size);
    }
    float reach = size * 0.5f * __builtin_sqrtf(1 + pages->aspect * pages->aspect);
    return (mote_box){mote_sub(box.low, (mote_vec3){reach, reach, reach}),
                      mote_add(box.high, (mote_vec3){reach, reach, reach})};
}

/* Walks through the living in order, and reads only the blocks that it stops in. */
typedef struct {
    const mote_particle_pool *peeked; /* set when it stops so seldom that blocks are not worth flushing */
    uint32_t page, first_rank;        /* the rank of the page's first */
    uint32_t vector, rank;            /* `rank` counts the living before `vector` */
    uint32_t slot;
    bool is_read;
    mote_chunk chunk;
} cursor;

static void go_to_rank(cursor *at, const mote_pages *pages, const mote_view *view, uint32_t rank) {
    for (; rank >= at->first_rank + pages->items[at->page].live; at->is_read = false)
        at->first_rank += pages->items[at->page++].live;
    if (!at->is_read) {
        if (at->peeked)
            mote_particles_peek(at->peeked, at->page, &at->chunk);
        else
            view->read_chunk(view, at->page, &at->chunk);
        at->is_read = true;
        at->vector = 0;
        at->rank = at->first_rank;
    }
    if (pages->items[at->page].live == at->chunk.count) {
        at->slot = rank - at->first_rank;
        return;
    }
    const floatw *age = chunk_array(&at->chunk, MOTE_AGE), *life = chunk_array(&at->chunk, MOTE_LIFE);
    const mote_block block = at->peeked ? at->peeked->blocks[at->page] : (mote_block){0};
    uint32_t vector = at->vector, passed = at->rank, living;
    for (;; vector++, passed += (uint32_t)__builtin_popcount(living)) {
        living = mask_bits(age[vector] + (float)mote_block_ticks_behind(&block, vector * MOTE_LANES) < life[vector]);
        if (passed + (uint32_t)__builtin_popcount(living) > rank || vector + 1 == vectors_for(at->chunk.count))
            break;
    }
    at->vector = vector;
    at->rank = passed;
    for (; passed < rank; passed++)
        living &= living - 1;
    /* Ages that are added to in one step can round otherwise than the engine's, so the last may not be found. */
    at->slot = vector * MOTE_LANES + (living ? (uint32_t)__builtin_ctz(living) : 0);
}

uint32_t mote_pages_sample(const mote_pages *pages, const mote_view *view, uint32_t wanted, mote_sprite *sprites) {
    uint32_t count = pages->live < wanted ? pages->live : wanted, drawn = 0;
    _Alignas(MOTE_ALIGNMENT) mote_word arrays[MOTE_FIRST_UNSEEN][SAMPLED_AT_ONCE] = {0};
    _Alignas(MOTE_ALIGNMENT) mote_word attributes[MOTE_MAX_ATTRIBUTES][MOTE_CHUNK_SIZE];
    mote_chunk picked = {.uniform = pages->uniform, .attributes = attributes[0]};
    picked.attribute_count = view->scope.attributes ? view->scope.attributes->count : 0;
    for (uint32_t slot = 0; slot < picked.attribute_count; slot++)
        mote_zero(attributes[slot], sizeof arrays[0]);
    for (uint32_t rest = pages->channels; rest; rest &= rest - 1)
        picked.channel[__builtin_ctz(rest)] = arrays[__builtin_ctz(rest)];
    cursor at = {.peeked = pages->has_past && count <= 8 * pages->count ? view->source : NULL};
    for (uint32_t i = 0; i < count; i++) {
        go_to_rank(&at, pages, view, (uint32_t)((2 * (uint64_t)i + 1) * pages->live / (2 * (uint64_t)count)));
        for (uint32_t rest = pages->channels; rest; rest &= rest - 1)
            arrays[__builtin_ctz(rest)][picked.count] = at.chunk.channel[__builtin_ctz(rest)][at.slot];
        for (uint32_t slot = 0; slot < picked.attribute_count; slot++)
            attributes[slot][picked.count] = mote_attribute_array(&at.chunk, slot)[at.slot];
        if (at.peeked)
            mote_particles_catch_up(at.peeked, at.page, at.slot, &picked, picked.count);
        if (++picked.count == SAMPLED_AT_ONCE || i + 1 == count) {
            drawn += mote_draw_chunk(mote_kernels_best(), view, &picked, sprites + drawn);
            picked.count = 0;
        }
    }
    return drawn;
}
