#include "server/catalog/usage.h"

#include <stdio.h>
#include <string.h>

/* Bursts that end at about the same time share an entry, so their number never slows a request. */
#define BURST_ENTRIES_A_LIFETIME 16

void mote_usage_free(mote_usage *usage) {
    mote_release(usage->entries);
    *usage = (mote_usage){0};
}

void mote_usage_advance(mote_usage *usage, double now) {
    usage->scene_time += (now - usage->wall_time) * usage->speed;
    usage->wall_time = now;
    for (uint32_t i = usage->count; i-- > 0;)
        if (usage->entries[i].until < usage->scene_time)
            mote_usage_remove(usage, &usage->entries[i]);
}

mote_usage_totals mote_usage_total(const mote_usage *usage) {
    mote_usage_totals totals = {0};
    for (uint32_t i = 0; i < usage->count; i++) {
        totals.load.particles += usage->entries[i].load.particles;
        totals.load.work += usage->entries[i].load.work;
        totals.one_shots += usage->entries[i].name[0] != '\0';
    }
    return totals;
}

bool mote_usage_add_one_shot(mote_usage *usage, const char *name, mote_load load, mote_load burst) {
    if (!mote_reserve((void *)&usage->entries, &usage->capacity, usage->count + 1, sizeof *usage->entries))
        return false;
    mote_usage_entry *entry = &usage->entries[usage->count++];
    *entry = (mote_usage_entry){.load = load, .burst = burst, .until = usage->scene_time + load.seconds};
    snprintf(entry->name, sizeof entry->name, "%s", name);
    return true;
}

bool mote_usage_add_burst(mote_usage *usage, mote_load load) {
    double until = usage->scene_time + load.seconds, slack = load.seconds / BURST_ENTRIES_A_LIFETIME;
    for (uint32_t i = 0; i < usage->count; i++) {
        mote_usage_entry *entry = &usage->entries[i];
        if (!entry->name[0] && entry->until >= until && entry->until <= until + slack) {
            entry->load.particles += load.particles;
            entry->load.work += load.work;
            return true;
        }
    }
    load.seconds += slack;
    return mote_usage_add_one_shot(usage, "", load, (mote_load){0});
}

mote_usage_entry *mote_usage_find(const mote_usage *usage, const char *name) {
    for (uint32_t i = 0; name[0] && i < usage->count; i++)
        if (strcmp(usage->entries[i].name, name) == 0)
            return &usage->entries[i];
    return NULL;
}

void mote_usage_remove(mote_usage *usage, mote_usage_entry *entry) {
    *entry = usage->entries[--usage->count];
}
