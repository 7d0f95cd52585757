#include "server/catalog/ledger.h"

#include <stdio.h>
#include <string.h>

/* Bursts that end at about the same time share an entry, so their number never slows a request. */
#define BURST_ENTRIES_A_LIFETIME 16

void mote_ledger_free(mote_ledger *ledger) {
    mote_release(ledger->entries);
    *ledger = (mote_ledger){0};
}

void mote_ledger_advance(mote_ledger *ledger, double now) {
    ledger->scene_time += (now - ledger->wall_time) * ledger->speed;
    ledger->wall_time = now;
    for (uint32_t i = ledger->count; i-- > 0;)
        if (ledger->entries[i].until < ledger->scene_time)
            mote_ledger_remove(ledger, &ledger->entries[i]);
}

mote_ledger_totals mote_ledger_total(const mote_ledger *ledger) {
    mote_ledger_totals totals = {0};
    for (uint32_t i = 0; i < ledger->count; i++) {
        totals.load.particles += ledger->entries[i].load.particles;
        totals.load.work += ledger->entries[i].load.work;
        totals.one_shots += ledger->entries[i].name[0] != '\0';
    }
    return totals;
}

bool mote_ledger_add_one_shot(mote_ledger *ledger, const char *name, mote_load load, mote_load burst) {
    if (!mote_reserve((void *)&ledger->entries, &ledger->capacity, ledger->count + 1, sizeof *ledger->entries))
        return false;
    mote_ledger_entry *entry = &ledger->entries[ledger->count++];
    *entry = (mote_ledger_entry){.load = load, .burst = burst, .until = ledger->scene_time + load.seconds};
    snprintf(entry->name, sizeof entry->name, "%s", name);
    return true;
}

bool mote_ledger_add_burst(mote_ledger *ledger, mote_load load) {
    double until = ledger->scene_time + load.seconds, slack = load.seconds / BURST_ENTRIES_A_LIFETIME;
    for (uint32_t i = 0; i < ledger->count; i++) {
        mote_ledger_entry *entry = &ledger->entries[i];
        if (!entry->name[0] && entry->until >= until && entry->until <= until + slack) {
            entry->load.particles += load.particles;
            entry->load.work += load.work;
            return true;
        }
    }
    load.seconds += slack;
    return mote_ledger_add_one_shot(ledger, "", load, (mote_load){0});
}

mote_ledger_entry *mote_ledger_find(const mote_ledger *ledger, const char *name) {
    for (uint32_t i = 0; name[0] && i < ledger->count; i++)
        if (strcmp(ledger->entries[i].name, name) == 0)
            return &ledger->entries[i];
    return NULL;
}

void mote_ledger_remove(mote_ledger *ledger, mote_ledger_entry *entry) {
    *entry = ledger->entries[--ledger->count];
}
