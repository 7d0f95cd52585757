#include "protocol/snapshot/observer.h"

#include "protocol/snapshot/float4.h"

/* By its age alone, one born at the very end of a snapshot's tick could as well be born at the start of the next. So
 * those up to twice this age at the snapshot are noted as already sent. In ticks. */
#define AGE_MARGIN 0.005f

static uint32_t place_for(const mote_observers *observers, uint32_t serial) {
    uint32_t low = 0;
    for (uint32_t high = observers->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (observers->items[middle].serial < serial)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

mote_observer *mote_observer_find(const mote_observers *observers, uint32_t serial) {
    uint32_t place = place_for(observers, serial);
    return place < observers->count && observers->items[place].serial == serial ? &observers->items[place] : NULL;
}

mote_observer *mote_observer_add(mote_observers *observers, const mote_view *view) {
    if (!mote_reserve(&observers->items, &observers->capacity, observers->count + 1, sizeof *observers->items))
        return NULL;
    uint32_t place = place_for(observers, view->serial);
    for (uint32_t i = observers->count++; i > place; i--)
        observers->items[i] = observers->items[i - 1];
    mote_observer *observer = &observers->items[place];
    *observer = (mote_observer){.serial = view->serial};
    mote_copy(observer->effect, view->effect, mote_text_length(view->effect));
    mote_copy(observer->name, view->system, mote_text_length(view->system));
    return observer;
}

void mote_observer_free(mote_observer *observer) {
    mote_buffer_free(&observer->look);
    mote_sent_formulas_free(&observer->formulas);
    mote_release(observer->attributes);
    mote_release(observer->recent);
    mote_release(observer->newborns);
    mote_release(observer->observations);
}

void mote_observers_restart(mote_observers *observers) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < observers->count; i++) {
        mote_observer *observer = &observers->items[i];
        observer->next_tick = observer->recent_count = observer->newborn_count = observer->observation_count = 0;
        observer->attribute_count = 0;
        observer->had_particles = false;
        if (observer->has_left)
            mote_observer_free(observer);
        else if (kept++ != i)
            observers->items[kept - 1] = *observer;
    }
    observers->count = kept;
}

void mote_observers_free(mote_observers *observers) {
    for (uint32_t i = 0; i < observers->count; i++)
        mote_observer_free(&observers->items[i]);
    mote_release(observers->items);
}

static inline mote_vec3 vector_at(const mote_chunk *chunk, mote_channel first, uint32_t i) {
    return (mote_vec3){chunk->channel[first][i].number, chunk->channel[first + 1][i].number,
                       chunk->channel[first + 2][i].number};
}

static inline mote_observation observe(const mote_view *view, const mote_chunk *chunk, uint32_t i, uint32_t tick) {
    mote_vec3 at = vector_at(chunk, MOTE_X, i);
    at = view->local ? mote_frame_point(&view->frame, at) : mote_add(at, view->origin);
    return (mote_observation){{at.x, at.y, at.z}, tick};
}

static bool note_birth(mote_observer *observer, const mote_view *view, const mote_chunk *chunk, uint32_t i,
                       uint32_t tick) {
    uint32_t attributes = view->scope.attributes ? chunk->attribute_count : 0;
    if (!mote_reserve(&observer->recent, &observer->recent_capacity, observer->recent_count + 1,
                      sizeof *observer->recent) ||
        (attributes && !mote_reserve(&observer->attributes, &observer->attribute_capacity,
                                     observer->attribute_count + attributes, sizeof(mote_word))))
        return false;
    mote_recent_birth *recent = &observer->recent[observer->recent_count++];
    recent->first_attribute = observer->attribute_count;
    recent->attribute_count = attributes;
    for (uint32_t slot = 0; slot < attributes; slot++)
        observer->attributes[observer->attribute_count++] = mote_attribute_array(chunk, slot)[i];
    for (uint32_t channel = MOTE_AGE; channel < MOTE_FIRST_UNSEEN; channel++)
        recent->channel[channel] = chunk->channel[channel] ? chunk->channel[channel][i] : chunk->uniform[channel];
    mote_vec3 velocity = vector_at(chunk, MOTE_VX, i);
    velocity = view->local ? mote_frame_vector(&view->frame, velocity) : velocity;
    recent->first_tick = tick;
    recent->last = observe(view, chunk, i, tick);
    mote_copy(recent->channel + MOTE_X, recent->last.position, sizeof recent->last.position);
    mote_copy(recent->channel + MOTE_VX, &velocity, sizeof velocity);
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

/* Survivors keep their order and births follow them, so one walk pairs recent births with what was noted of them. */
static bool follow_recent(mote_observer *observer, const mote_view *view, uint32_t tick, bool adds) {
    float oldest = tick == 0 ? 2 * AGE_MARGIN : (observer->recent_count ? (float)tick : 1) + AGE_MARGIN;
    float longest =
        observer->interruptions.ends_early || observer->interruptions.collides ? __FLT_MAX__ : observer->longest_life;
    uint32_t first = first_as_young_as(view, oldest), next = 0, noted = observer->recent_count;
    for (uint32_t index = first / MOTE_CHUNK_SIZE; index < view->chunk_count; index++, first = 0) {
        mote_chunk chunk;
        view->read_chunk(view, index, &chunk);
        const mote_word *age = chunk.channel[MOTE_AGE], *life = chunk.channel[MOTE_LIFE], *id = chunk.channel[MOTE_ID];
        for (uint32_t i = first % MOTE_CHUNK_SIZE; i < chunk.count; i++) {
            if (life[i].number > longest || age[i].number > oldest || age[i].number >= life[i].number ||
                !mote_subset_has(id[i].bits, observer->halvings))
                continue;
            while (next < noted && (observer->recent[next].channel[MOTE_ID].bits != id[i].bits ||
                                    observer->recent[next].last.tick + 1 < tick))
                next++;
            if (next < noted)
                observer->recent[next++].last = observe(view, &chunk, i, tick);
            else if (!adds || observer->recent_count == MOTE_MAX_RECENT_BIRTHS)
                return true;
            else if (!note_birth(observer, view, &chunk, i, tick))
                return false;
        }
    }
    return true;
}

/* An id can repeat, so the age must agree too. */
static inline int4 same_age(float4 age, float4 captured) {
    return float4_abs(age - captured) <= age * 1e-6f + 0.125f;
}

/* Moves `*next` past the particle. */
static bool find_captured(const mote_subset *captured, uint32_t *next, uint32_t id, float age) {
    const mote_word *ids = captured->column[MOTE_ID], *ages = captured->column[MOTE_AGE];
    for (uint32_t slot = *next, count = captured->count; slot < count; slot++) {
        while (slot + 4 < count && !int4_any(UINT4(ids + slot) == id))
            slot += 4;
        if (ids[slot].bits == id && same_age(float4_splat(age), float4_splat(ages[slot].number))[0]) {
            *next = slot + 1;
            return true;
        }
    }
    return false;
}

/* Whether the four from `i` are the next four that were captured. Most are, where lives can end early. */
static bool lie_next(const mote_subset *captured, uint32_t next, const mote_chunk *chunk, uint32_t i, uint32_t tick) {
    return next + 4 <= captured->count &&
           !int4_any((UINT4(chunk->channel[MOTE_ID] + i) != UINT4(captured->column[MOTE_ID] + next)) |
                     ~same_age(FLOAT4(chunk->channel[MOTE_AGE] + i) - (float)tick,
                               FLOAT4(captured->column[MOTE_AGE] + next)));
}

/* Observes the particles that may die in the next step. False at the first that was not captured, since all from there
 * on are newborn. */
static bool observe_chunk(mote_observer *observer, const mote_view *view, const mote_subset *captured,
                          const mote_chunk *chunk, uint32_t *next, uint32_t tick) {
    const mote_word *age = chunk->channel[MOTE_AGE], *life = chunk->channel[MOTE_LIFE], *id = chunk->channel[MOTE_ID];
    int32_t all = -observer->interruptions.ends_early;
    for (uint32_t i = 0, count = chunk->count; i < count; i += 4) {
        int4 chosen = (FLOAT4(age + i) < FLOAT4(life + i)) & ((FLOAT4(age + i) + 1 >= FLOAT4(life + i)) | all);
        if (!int4_any(chosen))
            continue;
        if (i + 4 <= count && !int4_any(~chosen) && lie_next(captured, *next, chunk, i, tick)) {
            mote_observation *observations = observer->observations + *next;
#pragma GCC unroll 4
            for (uint32_t lane = 0; lane < 4; lane++)
                observations[lane] = observe(view, chunk, i + lane, tick);
            *next += 4;
            continue;
        }
        for (uint32_t n = i; n < i + 4 && n < count; n++) {
            if (!chosen[n - i] || !mote_subset_has(id[n].bits, observer->halvings))
                continue;
            if (!find_captured(captured, next, id[n].bits, age[n].number - (float)tick))
                return false;
            MOTE_ASSERT(*next <= observer->observation_count);
            observer->observations[*next - 1] = observe(view, chunk, n, tick);
        }
    }
    return true;
}

static bool observe_dying(mote_observer *observer, const mote_view *view, const mote_subset *captured, uint32_t tick) {
    if (!observer->observation_count) {
        if (!mote_reserve(&observer->observations, &observer->observation_capacity, captured->capacity[MOTE_ID],
                          sizeof *observer->observations))
            return false;
        observer->observation_count = captured->count;
        mote_zero(observer->observations, captured->count * sizeof *observer->observations);
    }
    for (uint32_t index = 0, next = 0; index < view->chunk_count; index++) {
        mote_chunk chunk;
        view->read_chunk(view, index, &chunk);
        if (!observe_chunk(observer, view, captured, &chunk, &next, tick))
            break;
    }
    return true;
}

bool mote_observer_tick(mote_observer *observer, const mote_view *view, const mote_subset *captured, uint32_t tick) {
    observer->empty = *view;
    observer->empty.effect = observer->empty.system = NULL;
    observer->empty.look = NULL;
    observer->empty.scope = (mote_look_scope){0};
    observer->empty.live = observer->empty.chunk_count = 0;
    observer->empty.topology = (mote_topology){0};
    observer->next_tick = tick + 1;
    observer->had_particles |= tick > 0 && view->live > 0;
    return follow_recent(observer, view, tick, true) &&
           (!tick || !captured || !captured->count || !observer->interruptions.collides ||
            observe_dying(observer, view, captured, tick));
}

/* Out of memory, they are only drawn less well. */
static void list_newborns(mote_observer *observer, uint32_t span) {
    observer->newborn_count = 0;
    if (!observer->interruptions.collides || !observer->recent_count ||
        !mote_reserve(&observer->newborns, &observer->newborn_capacity, observer->recent_count,
                      sizeof *observer->newborns))
        return;
    for (const mote_recent_birth *recent = observer->recent; recent < observer->recent + observer->recent_count;
         recent++) {
        const mote_word *at = recent->channel + MOTE_X;
        if (recent->first_tick > 0 && recent->last.tick == span)
            observer->newborns[observer->newborn_count++] = (mote_newborn){
                recent->channel[MOTE_ID].bits, {{at[0].number, at[1].number, at[2].number}, recent->first_tick}};
    }
}

void mote_observer_finish(mote_observer *observer, const mote_view *view, uint32_t span) {
    if (observer->next_tick != span)
        observer->recent_count = observer->observation_count = 0;
    if (observer->recent_count)
        follow_recent(observer, view, span, false);
    list_newborns(observer, span);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < observer->recent_count; i++)
        if (observer->recent[i].first_tick > 0 && observer->recent[i].last.tick < span)
            observer->recent[kept++] = observer->recent[i];
    observer->recent_count = kept;
}

void mote_observer_hand_over(mote_observer *observer, mote_observer *to) {
    mote_observer spent = *to;
    *to = *observer;
    to->look = spent.look;
    to->formulas = spent.formulas;
    observer->attributes = spent.attributes;
    observer->attribute_capacity = spent.attribute_capacity;
    observer->recent = spent.recent;
    observer->recent_capacity = spent.recent_capacity;
    observer->newborns = spent.newborns;
    observer->newborn_capacity = spent.newborn_capacity;
    observer->observations = spent.observations;
    observer->observation_capacity = spent.observation_capacity;
    observer->recent_count = observer->attribute_count = observer->newborn_count = observer->observation_count = 0;
}

size_t mote_observer_bytes(const mote_observer *observer) {
    return sizeof *observer + observer->recent_capacity * sizeof *observer->recent +
           observer->attribute_capacity * sizeof(mote_word) + observer->newborn_capacity * sizeof *observer->newborns +
           observer->observation_capacity * sizeof *observer->observations;
}
