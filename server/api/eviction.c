#include "server/api/eviction.h"

#include "engine/world/edit.h"
#include "server/live/players.h"

#include <math.h>
#include <stdlib.h>

/* An entry of the usage that could be ended. */
typedef struct {
    mote_usage_entry *entry;
    double held; /* by its player, in this one-shot and its later ones; infinite if it belongs to no present player */
} candidate;

static mote_usage *note_departures(mote_call *call) {
    mote_instance *instance = call->scene->instance;
    const mote_movers *movers = instance && !mote_instance_is_relayed(instance) ? mote_instance_movers(instance) : NULL;
    mote_usage *usage = mote_scene_entry_usage(call->scene);
    for (uint32_t i = 0; movers && i < usage->count; i++) {
        mote_usage_entry *entry = &usage->entries[i];
        if (entry->is_player && !entry->left && !mote_movers_find_player(movers, entry->name))
            entry->left = mote_instance_edits_queued(instance) + 1;
    }
    return usage;
}

static void keep_all(mote_usage *usage) {
    for (uint32_t i = 0; i < usage->count; i++)
        usage->entries[i].is_yielding = false;
}

mote_usage_totals mote_usage_without_departed(mote_call *call) {
    mote_usage *usage = note_departures(call);
    for (uint32_t i = 0; i < usage->count; i++)
        usage->entries[i].is_yielding = usage->entries[i].left != 0;
    mote_usage_totals totals = mote_usage_total(usage, call->grant);
    keep_all(usage);
    return totals;
}

static bool end_yielding(mote_call *call, const mote_scene *scene) {
    mote_usage *usage = &call->scene->usage;
    mote_buffer edit = {0};
    for (uint32_t i = usage->count; i-- > 0;) {
        mote_usage_entry *entry = &usage->entries[i];
        if (!entry->is_yielding)
            continue;
        /* The same edit would remove an effect of the document that has since been given this name. */
        if (!mote_map_find(&scene->effects, entry->name))
            mote_edit_remove_effect(&edit, entry->name);
        mote_usage_remove(usage, entry);
    }
    return mote_send_edit(call, &edit);
}

static int compare(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

/* Each socket's entries together: its player, and then its one-shots from the newest. */
static int by_socket(const void *first, const void *second) {
    const mote_usage_entry *a = ((const candidate *)first)->entry, *b = ((const candidate *)second)->entry;
    if (a->viewer != b->viewer)
        return compare(a->viewer, b->viewer);
    return a->is_player != b->is_player ? b->is_player - a->is_player : compare(b->edit, a->edit);
}

static int by_turn_to_go(const void *first, const void *second) {
    const candidate *a = first, *b = second;
    if (a->entry->is_player != b->entry->is_player)
        return b->entry->is_player - a->entry->is_player;
    if (a->held != b->held)
        return a->held > b->held ? -1 : 1;
    return a->entry->left != b->entry->left ? compare(a->entry->left, b->entry->left)
                                            : compare(a->entry->edit, b->entry->edit);
}

bool mote_evict_departed(mote_call *call, const mote_scene *scene, uint32_t most) {
    mote_usage *usage = note_departures(call);
    for (uint32_t count = mote_usage_count_players(usage); count > most; count--) {
        candidate first = {0};
        for (uint32_t i = 0; i < usage->count; i++) {
            candidate each = {.entry = &usage->entries[i]};
            if (each.entry->left && !each.entry->is_yielding && (!first.entry || by_turn_to_go(&each, &first) < 0))
                first = each;
        }
        if (first.entry)
            first.entry->is_yielding = true;
    }
    return end_yielding(call, scene);
}

/* The largest part that one one-shot takes of any limit. */
static double weigh(const mote_call *call, mote_load load) {
    const mote_server_options *options = call->api->options;
    return fmax(fmax(1.0 / options->one_shot_limit, load.bytes / (double)mote_memory_limit()),
                fmax(load.particles / options->scene_limits.particles, load.work / options->scene_limits.work));
}

/* Lists the link's one-shots that a player's `wanted` may push out, and returns their number. */
static uint32_t list_one_shots(const mote_call *call, mote_usage *usage, mote_load wanted, candidate *list) {
    uint32_t count = 0, kept = 0;
    for (uint32_t i = 0; i < usage->count; i++)
        if (usage->entries[i].grant == call->grant && !usage->entries[i].is_burst && !usage->entries[i].left)
            list[count++].entry = &usage->entries[i];
    qsort(list, count, sizeof *list, by_socket);
    double held = INFINITY, askers = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        const mote_usage_entry *entry = list[i].entry;
        if (i && entry->viewer != list[i - 1].entry->viewer)
            held = INFINITY;
        list[i].held = held = entry->is_player ? 0 : held + weigh(call, entry->load);
        if (entry->viewer == call->request->viewer)
            askers = held;
    }
    /* So that rounding does not decide between equals. */
    double would_hold = (askers + weigh(call, wanted)) * (1 + 1e-9);
    for (uint32_t i = 0; i < count; i++)
        if (list[i].held > would_hold)
            list[kept++] = list[i];
    return kept;
}

static bool is_charged(mote_load load) {
    return load.particles > 0 || load.work > 0 || load.bytes > 0 || load.influence > 0;
}

/* Lets the first `count` yield, and no others. */
static void let_yield(const candidate *list, uint32_t all, uint32_t count) {
    for (uint32_t i = 0; i < all; i++)
        list[i].entry->is_yielding = i < count;
}

bool mote_evict_until(mote_call *call, const mote_scene *scene, mote_usage_sum wanted, mote_room_taker *take) {
    mote_usage *usage = note_departures(call);
    candidate *list = calloc(usage->count + 1, sizeof *list);
    if (!list)
        return mote_fail_memory(&call->error);
    bool is_audience = wanted.one_shots && call->role < MOTE_ROLE_EDIT;
    uint32_t count = is_audience ? list_one_shots(call, usage, wanted.load, list) : 0;
    for (uint32_t i = 0; i < usage->count; i++)
        if (usage->entries[i].left && is_charged(usage->entries[i].load))
            list[count++] = (candidate){.entry = &usage->entries[i]};
    qsort(list, count, sizeof *list, by_turn_to_go);

    /* The refusal that stands is the one that tells of the scene as it is. */
    const mote_error refusal = call->error;
    usage->is_held = true;
    uint32_t too_few = 0, enough = count + 1;
    while (enough - too_few > 1) {
        uint32_t middle = (too_few + enough) / 2;
        let_yield(list, count, middle);
        *(take(call, scene, wanted) ? &enough : &too_few) = middle;
    }
    let_yield(list, count, enough <= count ? enough : 0);
    usage->is_held = false;
    call->error = refusal;
    free(list);
    return enough <= count && end_yielding(call, scene);
}
