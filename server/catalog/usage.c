#include "server/catalog/usage.h"

#include "protocol/document/checks.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Bursts that end at about the same time share an entry, so their number never slows a request. */
#define BURST_ENTRIES_A_LIFETIME 16
/* A one-shot that is seen in the world counts for at least this much longer. */
#define SECONDS_TO_NEXT_SIGHTING 1

void mote_usage_free(mote_usage *usage) {
    mote_release(usage->entries);
    *usage = (mote_usage){0};
}

void mote_usage_advance(mote_usage *usage, double now) {
    if (usage->is_held)
        return;
    usage->scene_time += (now - usage->wall_time) * usage->speed * (1 - usage->lag);
    usage->wall_time = now;
    for (uint32_t i = usage->count; i-- > 0;)
        if (usage->entries[i].until < usage->scene_time && (!usage->entries[i].is_player || usage->entries[i].left))
            mote_usage_remove(usage, &usage->entries[i]);
}

void mote_usage_follow_world(mote_usage *usage, const mote_world *world, uint64_t edits) {
    for (uint32_t i = usage->count; i-- > 0;) {
        mote_usage_entry *entry = &usage->entries[i];
        if (entry->edit >= edits)
            continue;
        if (!(entry->is_burst ? mote_world_has_particles_of : mote_world_has_one_shot)(world, entry->name))
            mote_usage_remove(usage, entry);
        else if (!entry->is_burst)
            entry->until = fmax(entry->until, usage->scene_time + SECONDS_TO_NEXT_SIGHTING);
    }
}

static void add_to(mote_usage_sum *sum, const mote_usage_entry *entry) {
    sum->load = mote_add_load(sum->load, entry->load, 1);
    sum->one_shots += !entry->is_burst && !entry->is_player;
}

mote_usage_totals mote_usage_total(const mote_usage *usage, uint64_t grant) {
    mote_usage_totals totals = {0};
    for (uint32_t i = 0; i < usage->count; i++) {
        const mote_usage_entry *entry = &usage->entries[i];
        if (entry->is_yielding)
            continue;
        add_to(&totals.all, entry);
        if (entry->grant)
            add_to(&totals.links, entry);
        if (entry->grant == grant)
            add_to(&totals.own, entry);
    }
    return totals;
}

static bool add(mote_usage *usage, const char *name, mote_usage_entry entry) {
    if (!mote_reserve((void *)&usage->entries, &usage->capacity, usage->count + 1, sizeof *usage->entries))
        return false;
    snprintf(entry.name, sizeof entry.name, "%s", name);
    entry.until = usage->scene_time + entry.load.seconds;
    usage->entries[usage->count++] = entry;
    return true;
}

bool mote_usage_add_one_shot(mote_usage *usage, const char *name, uint64_t grant, uint64_t viewer, uint64_t edit,
                             mote_load load, mote_load burst) {
    return add(usage, name,
               (mote_usage_entry){.grant = grant, .viewer = viewer, .edit = edit, .load = load, .burst = burst});
}

bool mote_usage_add_burst(mote_usage *usage, const char *name, uint64_t grant, uint64_t edit, mote_load load) {
    double until = usage->scene_time + load.seconds, slack = load.seconds / BURST_ENTRIES_A_LIFETIME;
    mote_usage_entry *one_shot = mote_usage_find(usage, name);
    if (one_shot)
        one_shot->until = fmax(one_shot->until, until);
    for (uint32_t i = 0; i < usage->count; i++) {
        mote_usage_entry *entry = &usage->entries[i];
        if (entry->is_burst && !entry->is_run && entry->grant == grant && entry->until >= until &&
            entry->until <= until + slack && strcmp(entry->name, name) == 0) {
            entry->load = mote_add_load(entry->load, load, 1);
            entry->edit = edit;
            return true;
        }
    }
    load.seconds += slack;
    return add(usage, name, (mote_usage_entry){.is_burst = true, .grant = grant, .edit = edit, .load = load});
}

bool mote_usage_add_player(mote_usage *usage, const char *name, uint64_t grant, uint64_t viewer, uint64_t edit,
                           mote_load load) {
    return add(usage, name,
               (mote_usage_entry){.is_player = true, .grant = grant, .viewer = viewer, .edit = edit, .load = load});
}

uint32_t mote_usage_count_players(const mote_usage *usage) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < usage->count; i++)
        count += usage->entries[i].is_player;
    return count;
}

void mote_usage_clear(mote_usage *usage) {
    for (uint32_t i = usage->count; i-- > 0;)
        if (!usage->entries[i].is_player)
            mote_usage_remove(usage, &usage->entries[i]);
}

static mote_usage_entry *find_run(const mote_usage *usage, const char *name) {
    for (uint32_t i = 0; i < usage->count; i++)
        if (usage->entries[i].is_run && strcmp(usage->entries[i].name, name) == 0)
            return &usage->entries[i];
    return NULL;
}

bool mote_usage_note_run(mote_usage *usage, const char *name, uint64_t edit, double seconds) {
    mote_usage_entry *earlier = find_run(usage, name);
    if (earlier)
        mote_usage_remove(usage, earlier);
    return add(usage, name,
               (mote_usage_entry){.is_burst = true, .is_run = true, .edit = edit, .load.seconds = seconds});
}

bool mote_usage_has_run(const mote_usage *usage, const char *name) {
    return find_run(usage, name) != NULL;
}

mote_usage_entry *mote_usage_find(const mote_usage *usage, const char *name) {
    for (uint32_t i = 0; i < usage->count; i++)
        if (!usage->entries[i].is_burst && !usage->entries[i].is_player && strcmp(usage->entries[i].name, name) == 0)
            return &usage->entries[i];
    return NULL;
}

void mote_usage_remove(mote_usage *usage, mote_usage_entry *entry) {
    *entry = usage->entries[--usage->count];
}
