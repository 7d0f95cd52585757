#include "server/base/memory_budget.h"

#include "engine/base/assert.h"

#include <pthread.h>
#include <stdint.h>

const char *const mote_memory_use_names[] = {"worlds", "history", "sleeping", "documents", "encoders", "baselines"};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t limit = SIZE_MAX, charged[MOTE_MEMORY_USES], freed;

static size_t charged_between(mote_memory_use first, mote_memory_use end) {
    size_t sum = 0;
    for (mote_memory_use use = first; use < end; use++)
        sum += charged[use];
    return sum;
}

static size_t left_of(size_t most, size_t taken) {
    return most > taken ? most - taken : 0;
}

static size_t room_for(mote_memory_use use, bool for_owner) {
    size_t sixteenth = limit / 16, withheld = for_owner ? 0 : sixteenth;
    size_t scenes = charged_between(0, MOTE_MEMORY_ENCODERS);
    size_t streams = charged_between(MOTE_MEMORY_ENCODERS, MOTE_MEMORY_USES);
    size_t of_kind =
        use < MOTE_MEMORY_ENCODERS ? left_of(13 * sixteenth - withheld, scenes) : left_of(8 * sixteenth, streams);
    size_t of_all = left_of(limit - withheld, scenes + streams);
    return of_kind < of_all ? of_kind : of_all;
}

void mote_memory_set_limit(size_t bytes) {
    pthread_mutex_lock(&lock);
    limit = bytes;
    pthread_mutex_unlock(&lock);
}

static size_t read_locked(const size_t *value) {
    pthread_mutex_lock(&lock);
    size_t bytes = *value;
    pthread_mutex_unlock(&lock);
    return bytes;
}

size_t mote_memory_limit(void) {
    return read_locked(&limit);
}

size_t mote_memory_charged(mote_memory_use use) {
    return read_locked(&charged[use]);
}

size_t mote_memory_freed(void) {
    return read_locked(&freed);
}

size_t mote_memory_total(void) {
    pthread_mutex_lock(&lock);
    size_t bytes = charged_between(0, MOTE_MEMORY_USES);
    pthread_mutex_unlock(&lock);
    return bytes;
}

size_t mote_memory_room(mote_memory_use use) {
    pthread_mutex_lock(&lock);
    size_t bytes = room_for(use, false);
    pthread_mutex_unlock(&lock);
    return bytes;
}

typedef enum { IF_IT_FITS, IF_IT_FITS_FOR_OWNER, ALWAYS } condition;

static bool resize(mote_memory_charge *charge, size_t bytes, condition when) {
    if (bytes == charge->bytes)
        return true;
    pthread_mutex_lock(&lock);
    MOTE_ASSERT(charged[charge->use] >= charge->bytes);
    size_t growth = left_of(bytes, charge->bytes);
    bool fits = when == ALWAYS || growth <= room_for(charge->use, false) ||
                (when == IF_IT_FITS_FOR_OWNER && growth <= room_for(charge->use, true) / 4);
    if (fits) {
        freed += charge->use == MOTE_MEMORY_WORLDS ? left_of(charge->bytes, bytes) : 0;
        charged[charge->use] += bytes - charge->bytes;
        charge->bytes = bytes;
    }
    pthread_mutex_unlock(&lock);
    return fits;
}

bool mote_memory_reserve(mote_memory_charge *charge, size_t bytes) {
    return resize(charge, bytes, IF_IT_FITS);
}

bool mote_memory_reserve_for_owner(mote_memory_charge *charge, size_t bytes) {
    return resize(charge, bytes, IF_IT_FITS_FOR_OWNER);
}

void mote_memory_record(mote_memory_charge *charge, size_t bytes) {
    resize(charge, bytes, ALWAYS);
}

void mote_memory_release(mote_memory_charge *charge) {
    resize(charge, 0, ALWAYS);
}
