#include "protocol/wire/snapshot/watch.h"

#include "engine/base/assert.h"
#include "protocol/wire/snapshot/quad.h"
#include "protocol/wire/snapshot/sample.h"

/* By its age alone, one born at the very end of a snapshot's tick could as well be born at the start of the next. So
 * those up to twice this age at the snapshot are noted as already sent. In ticks. */
#define AGE_MARGIN 0.005f

static uint32_t place_for(const mote_watches *watches, uint32_t serial) {
    uint32_t low = 0;
    for (uint32_t high = watches->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (watches->items[middle].serial < serial)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

mote_watch *mote_watch_find(const mote_watches *watches, uint32_t serial) {
    uint32_t place = place_for(watches, serial);
    return place < watches->count && watches->items[place].serial == serial ? &watches->items[place] : NULL;
}

mote_watch *mote_watch_add(mote_watches *watches, const mote_view *view) {
    if (!mote_reserve(&watches->items, &watches->capacity, watches->count + 1, sizeof *watches->items))
        return NULL;
    uint32_t place = place_for(watches, view->serial);
    for (uint32_t i = watches->count++; i > place; i--)
        watches->items[i] = watches->items[i - 1];
    mote_watch *watch = &watches->items[place];
    *watch = (mote_watch){.serial = view->serial};
    mote_copy(watch->effect, view->effect, mote_text_length(view->effect));
    mote_copy(watch->name, view->system, mote_text_length(view->system));
    return watch;
}

static void free_watch(mote_watch *watch) {
    mote_buffer_free(&watch->look);
    mote_release(watch->young);
    mote_release(watch->newborns);
    mote_release(watch->sightings);
}

void mote_watches_restart(mote_watches *watches) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < watches->count; i++) {
        mote_watch *watch = &watches->items[i];
        watch->next_tick = watch->young_count = watch->newborn_count = watch->sighting_count = 0;
        watch->had_particles = false;
        if (watch->has_left)
            free_watch(watch);
        else if (kept++ != i)
            watches->items[kept - 1] = *watch;
    }
    watches->count = kept;
}

void mote_watches_free(mote_watches *watches) {
    for (uint32_t i = 0; i < watches->count; i++)
        free_watch(&watches->items[i]);
    mote_release(watches->items);
}

static inline mote_vec3 vector_at(const mote_chunk *chunk, mote_channel first, uint32_t i) {
    return (mote_vec3){chunk->channel[first][i].number, chunk->channel[first + 1][i].number,
                       chunk->channel[first + 2][i].number};
}

static inline mote_sighting sight(const mote_view *view, const mote_chunk *chunk, uint32_t i, uint32_t tick) {
    mote_vec3 at = vector_at(chunk, MOTE_X, i);
    at = view->local ? mote_frame_point(&view->frame, at) : mote_add(at, view->origin);
    return (mote_sighting){{at.x, at.y, at.z}, tick};
}

static bool note_birth(mote_watch *watch, const mote_view *view, const mote_chunk *chunk, uint32_t i, uint32_t tick) {
    if (!mote_reserve(&watch->young, &watch->young_capacity, watch->young_count + 1, sizeof *watch->young))
        return false;
    mote_young *young = &watch->young[watch->young_count++];
    for (uint32_t channel = MOTE_AGE; channel < MOTE_FIRST_UNSEEN; channel++)
        young->channel[channel] = chunk->channel[channel] ? chunk->channel[channel][i] : chunk->uniform[channel];
    mote_vec3 velocity = vector_at(chunk, MOTE_VX, i);
    velocity = view->local ? mote_frame_vector(&view->frame, velocity) : velocity;
    young->first_tick = tick;
    young->last = sight(view, chunk, i, tick);
    mote_copy(young->channel + MOTE_X, young->last.position, sizeof young->last.position);
    mote_copy(young->channel + MOTE_VX, &velocity, sizeof velocity);
    return true;
}

/* The slot, counted through whole chunks, before which all are older than `age`. Ticks' births follow each other, but
 * those of one tick are in no order of age. */
static uint32_t first_as_young_as(const mote_view *view, float age) {
    for (uint32_t index = view->chunk_count; index-- > 0;) {
        mote_chunk chunk;
        view->read_chunk(view, index, &chunk);
        const mote_word *ages = chunk.channel[MOTE_AGE];
        if (!chunk.count || ages[0].number <= age + 1)
            continue;
        uint32_t first = chunk.count;
        while (ages[first - 1].number <= age + 1)
            first--;
        return index * MOTE_CHUNK_SIZE + first;
    }
    return 0;
}

/* Survivors keep their order and births follow them, so one walk pairs the young with what was noted of them. */
static bool follow_young(mote_watch *watch, const mote_view *view, uint32_t tick, bool adds) {
    float oldest = tick == 0 ? 2 * AGE_MARGIN : (watch->young_count ? (float)tick : 1) + AGE_MARGIN;
    float longest =
        watch->interruptions.ends_early || watch->interruptions.collides ? __FLT_MAX__ : watch->longest_life;
    uint32_t first = first_as_young_as(view, oldest), next = 0, noted = watch->young_count;
    for (uint32_t index = first / MOTE_CHUNK_SIZE; index < view->chunk_count; index++, first = 0) {
        mote_chunk chunk;
        view->read_chunk(view, index, &chunk);
        const mote_word *age = chunk.channel[MOTE_AGE], *life = chunk.channel[MOTE_LIFE], *id = chunk.channel[MOTE_ID];
        for (uint32_t i = first % MOTE_CHUNK_SIZE; i < chunk.count; i++) {
            if (life[i].number > longest || age[i].number > oldest || age[i].number >= life[i].number ||
                !mote_sample_has(id[i].bits, watch->halvings))
                continue;
            while (next < noted &&
                   (watch->young[next].channel[MOTE_ID].bits != id[i].bits || watch->young[next].last.tick + 1 < tick))
                next++;
            if (next < noted)
                watch->young[next++].last = sight(view, &chunk, i, tick);
            else if (!adds || watch->young_count == MOTE_MOST_YOUNG)
                return true;
            else if (!note_birth(watch, view, &chunk, i, tick))
                return false;
        }
    }
    return true;
}

/* A place in a track, whose dead will have been forgotten when the sightings are read. */
typedef struct {
    uint32_t slot, living;
} cursor;

static bool find_in_track(const mote_track *track, cursor *at, uint32_t id, float age) {
    const mote_word *ids = track->column[MOTE_ID], *ages = track->column[MOTE_AGE];
    const uint8_t *fate = track->fate;
    uint32_t slot = at->slot, living = at->living;
    for (uint32_t count = track->count; slot < count; slot++) {
        for (uint32_t fates; slot + 4 < count && !int4_any(UINT4(ids + slot) == id); slot += 4) {
            __builtin_memcpy(&fates, fate + slot, sizeof fates);
            living += 4 - ((((fates | fates >> 1) & 0x01010101) * 0x01010101) >> 24);
        }
        living += fate[slot] == MOTE_ALIVE;
        if (ids[slot].bits == id && fate[slot] == MOTE_ALIVE &&
            mote_same_age(float4_splat(age), (uint4){ages[slot].bits})[0]) {
            *at = (cursor){slot + 1, living};
            return true;
        }
    }
    return false;
}

/* Whether the four from `i` are the next four of the track. Most are, where lives can end early. */
static bool lie_next_in_track(const mote_track *track, cursor at, const mote_chunk *chunk, uint32_t i, uint32_t tick) {
    uint32_t fates;
    if (at.slot + 4 > track->count)
        return false;
    __builtin_memcpy(&fates, track->fate + at.slot, sizeof fates);
    int4 same =
        (UINT4(chunk->channel[MOTE_ID] + i) == UINT4(track->column[MOTE_ID] + at.slot)) &
        mote_same_age(FLOAT4(chunk->channel[MOTE_AGE] + i) - (float)tick, UINT4(track->column[MOTE_AGE] + at.slot));
    return !fates && !int4_any(~same);
}

/* Sights the living that the next step may end. False from the first that the track lacks, as all are then newborn. */
static bool sight_chunk(mote_watch *watch, const mote_view *view, const mote_track *track, const mote_chunk *chunk,
                        cursor *at, uint32_t tick) {
    const mote_word *age = chunk->channel[MOTE_AGE], *life = chunk->channel[MOTE_LIFE], *id = chunk->channel[MOTE_ID];
    int32_t all = -watch->interruptions.ends_early;
    for (uint32_t i = 0, count = chunk->count; i < count; i += 4) {
        int4 chosen = (FLOAT4(age + i) < FLOAT4(life + i)) & ((FLOAT4(age + i) + 1 >= FLOAT4(life + i)) | all);
        if (!int4_any(chosen))
            continue;
        if (i + 4 <= count && !int4_any(~chosen) && lie_next_in_track(track, *at, chunk, i, tick)) {
            mote_sighting *sightings = watch->sightings + at->living;
#pragma GCC unroll 4
            for (uint32_t lane = 0; lane < 4; lane++)
                sightings[lane] = sight(view, chunk, i + lane, tick);
            *at = (cursor){at->slot + 4, at->living + 4};
            continue;
        }
        for (uint32_t n = i; n < i + 4 && n < count; n++) {
            if (!chosen[n - i] || !mote_sample_has(id[n].bits, watch->halvings))
                continue;
            if (!find_in_track(track, at, id[n].bits, age[n].number - (float)tick))
                return false;
            MOTE_ASSERT(at->living <= watch->sighting_count);
            watch->sightings[at->living - 1] = sight(view, chunk, n, tick);
        }
    }
    return true;
}

static bool sight_endangered(mote_watch *watch, const mote_view *view, const mote_track *track, uint32_t tick) {
    if (!watch->sighting_count) {
        if (!mote_reserve(&watch->sightings, &watch->sighting_capacity, track->capacity, sizeof *watch->sightings))
            return false;
        watch->sighting_count = track->count;
        mote_zero(watch->sightings, track->count * sizeof *watch->sightings);
    }
    cursor at = {0};
    for (uint32_t index = 0; index < view->chunk_count; index++) {
        mote_chunk chunk;
        view->read_chunk(view, index, &chunk);
        if (!sight_chunk(watch, view, track, &chunk, &at, tick))
            break;
    }
    return true;
}

bool mote_watch_tick(mote_watch *watch, const mote_view *view, const mote_track *track, uint32_t tick) {
    watch->empty = *view;
    watch->empty.effect = watch->empty.system = NULL;
    watch->empty.look = NULL;
    watch->empty.live = watch->empty.chunk_count = 0;
    watch->empty.topology = (mote_topology){0};
    watch->next_tick = tick + 1;
    watch->had_particles |= tick > 0 && view->live > 0;
    return follow_young(watch, view, tick, true) &&
           (!tick || !track || !track->count || !watch->interruptions.collides ||
            sight_endangered(watch, view, track, tick));
}

/* Out of memory, they are only drawn less well. */
static void list_newborns(mote_watch *watch, uint32_t span) {
    watch->newborn_count = 0;
    if (!watch->interruptions.collides || !watch->young_count ||
        !mote_reserve(&watch->newborns, &watch->newborn_capacity, watch->young_count, sizeof *watch->newborns))
        return;
    for (const mote_young *young = watch->young; young < watch->young + watch->young_count; young++) {
        const mote_word *at = young->channel + MOTE_X;
        if (young->first_tick > 0 && young->last.tick == span)
            watch->newborns[watch->newborn_count++] = (mote_newborn){
                young->channel[MOTE_ID].bits, {{at[0].number, at[1].number, at[2].number}, young->first_tick}};
    }
}

void mote_watch_finish(mote_watch *watch, const mote_view *view, uint32_t span) {
    if (watch->next_tick != span)
        watch->young_count = watch->sighting_count = 0;
    if (watch->young_count)
        follow_young(watch, view, span, false);
    list_newborns(watch, span);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < watch->young_count; i++)
        if (watch->young[i].first_tick > 0 && watch->young[i].last.tick < span)
            watch->young[kept++] = watch->young[i];
    watch->young_count = kept;
}
