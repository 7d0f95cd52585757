/* What a running scene may cost, beyond what its document alone is checked for: room in its own budget, a link's share
 * of that, and room in the server's memory.
 *
 * Links together get three quarters of what the document and the owner leave of a scene's budget, and each gets half of
 * what the others leave of that. Of the server's memory, a link gets as much as it leaves free. So however hard one
 * tries, the next link and the owner still find room. eviction.h tells what ends early to make room. */
#include "server/api/eviction.h"

#include "engine/estimate/bounds.h"
#include "engine/estimate/estimate.h"
#include "engine/world/edit.h"
#include "protocol/document/checks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SHARE_OF_ALL_LINKS 0.75
/* A link's write may fill this much of the scene's budget. */
#define SHARE_OF_WRITES (15.0 / 16)

static bool is_link(const mote_call *call) {
    return call->grant != 0;
}

static mote_usage_totals read_usage(mote_call *call) {
    return mote_usage_total(mote_scene_entry_usage(call->scene), call->grant);
}

/* One measure of a scene's budget, and who has how much of it. */
typedef struct {
    const char *things;
    double limit, document, all, links, own, wanted;
} measure;

static bool check_share(mote_call *call, measure is) {
    double for_links = floor((is.limit - is.document - (is.all - is.links)) * SHARE_OF_ALL_LINKS);
    double share = fmax(ceil((for_links - (is.links - is.own)) / 2), 0);
    if (is.wanted <= 0 || is.own + is.wanted <= share)
        return true;
    return MOTE_REFUSE(
        call, is.all > 0 ? 429 : 422,
        "with this, the link would have %.15g %s playing, over its share of the scene's budget, which is "
        "now %.15g; the rest is kept for the owner and other links",
        ceil(is.own + is.wanted), is.things, share);
}

static bool check_shares(mote_call *call, mote_load document, const mote_usage_totals *usage, mote_usage_sum wanted) {
    const mote_server_options *options = call->api->options;
    const mote_load *all = &usage->all.load, *links = &usage->links.load, *own = &usage->own.load;
    return check_share(call, (measure){"one-shots", options->one_shot_limit, 0, usage->all.one_shots,
                                       usage->links.one_shots, usage->own.one_shots, wanted.one_shots}) &&
           check_share(call, (measure){"particles", options->scene_limits.particles, document.particles, all->particles,
                                       links->particles, own->particles, wanted.load.particles}) &&
           check_share(call, (measure){"plain particles of work", options->scene_limits.work, document.work, all->work,
                                       links->work, own->work, wanted.load.work});
}

/* What links' writes have added since the owner's last counts against each link that may write. */
static bool check_memory_share(mote_call *call, const mote_usage_totals *usage, double more) {
    const mote_scene_entry *scene = call->scene;
    double written = call->role == MOTE_ROLE_EDIT && scene->pending ? scene->pending->bytes_added_by_links : 0;
    double held = usage->own.load.bytes + written, room = (double)mote_memory_room(MOTE_MEMORY_WORLDS);
    return more <= 0 || more > room || held + more <= room - more ||
           MOTE_REFUSE(
               call, 507,
               "with this, the link would hold %.1f MiB of memory, over its share of the server's budget, which "
               "is now %.1f MiB; see --max-memory",
               (held + more) / (1 << 20), (held + room) / (2 << 20));
}

static bool check_room(mote_call *call, const mote_scene *scene, mote_usage_sum wanted) {
    mote_context context = mote_call_context(call);
    mote_walk walk = {.context = &context, .error = &call->error};
    mote_usage_totals usage = read_usage(call);
    uint32_t limit = call->api->options->one_shot_limit;
    if (wanted.one_shots && usage.all.one_shots >= limit)
        return MOTE_REFUSE(call, 429, "the scene is already playing its limit of %u one-shots; see --max-one-shots",
                           limit);
    mote_load document = mote_scene_load(scene);
    return mote_check_load(&walk, "with this, and the one-shots and bursts now playing, the scene implies",
                           mote_add_load(document, mote_add_load(wanted.load, usage.all.load, 1), 1)) &&
           (!is_link(call) ||
            (check_shares(call, document, &usage, wanted) && check_memory_share(call, &usage, wanted.load.bytes)));
}

static bool take_room(mote_call *call, const mote_scene *scene, mote_usage_sum wanted) {
    return check_room(call, scene, wanted) &&
           mote_scene_entry_reserve_memory(call->scene, wanted.load.bytes, !is_link(call),
                                           wanted.one_shots ? "the one-shot" : "the burst", &call->error);
}

bool mote_reserve_room(mote_call *call, const mote_scene *scene, mote_usage_sum wanted) {
    return take_room(call, scene, wanted) || mote_evict_until(call, scene, wanted, take_room);
}

static bool check_written_share(mote_call *call, const char *things, double before, double after, double playing,
                                double limit) {
    return after <= before || after + playing <= limit * SHARE_OF_WRITES ||
           MOTE_REFUSE(call, 422,
                       "with this write the scene implies %.15g %s, and a link may fill its budget only to %.15g; the "
                       "rest is kept for the owner",
                       ceil(after + playing), things, floor(limit * SHARE_OF_WRITES));
}

static bool check_link_write(mote_call *call, mote_load before, mote_load after) {
    const mote_limits *limits = &call->api->options->scene_limits;
    mote_usage_totals usage = mote_usage_without_departed(call);
    return check_written_share(call, "particles", before.particles, after.particles, usage.all.load.particles,
                               limits->particles) &&
           check_written_share(call, "plain particles of work", mote_whole_work(before), mote_whole_work(after),
                               usage.all.load.work, limits->work) &&
           check_memory_share(call, &usage, after.bytes - before.bytes);
}

static bool is_playing(const mote_scene *scene, const char *name) {
    for (uint32_t depth = 0; name && depth <= MOTE_MAX_PARENTS; depth++) {
        const mote_entry *entry = mote_map_find(&scene->effects, name);
        const mote_effect *effect = entry ? entry->item.value : NULL;
        if (!effect || !effect->playing)
            return false;
        name = effect->parent;
    }
    return true;
}

/* What an effect makes again at each start, however soon it is stopped: its bursts and its prewarming. */
static bool estimate_start(const mote_scene *scene, const mote_effect *effect, mote_load *load) {
    /* A record, since estimates look for its formulas. It has none, and its parts stay the effect's. */
    mote_effect *opening = mote_record_allocate(sizeof *opening);
    if (!opening)
        return false;
    *opening = mote_highest_effect(scene, effect);
    opening->duration = mote_is_set(opening->duration) ? fminf(opening->duration, opening->prewarm) : opening->prewarm;
    mote_estimate with = mote_estimate_effect(scene, opening);
    opening->intensity = 0;
    mote_estimate without = mote_estimate_effect(scene, opening);
    mote_record_release(opening);
    *load = (mote_load){with.particles - without.particles, with.work - without.work,
                        fmin(with.last_burst + with.lifetime, MOTE_MAX_SECONDS), with.bytes - without.bytes,
                        .exposure = with.exposure - without.exposure};
    return true;
}

static bool read_step(mote_reader *path, char name[MOTE_NAME_SIZE]) {
    if (!mote_get_text(path, name, MOTE_NAME_SIZE) || !name[0])
        return false;
    mote_get_varint(path);
    return true;
}

/* Marks, by its place in the scene, each effect whose `playing` the edit sets. `start`, a PUT and a PATCH all come to
 * this, so it is read from the edit and not from the request. */
static void mark_started(const mote_scene *scene, const mote_buffer *edit, bool *is_started) {
    for (mote_reader in = mote_read(edit->data, edit->size); mote_remaining(&in) && !in.failed;) {
        bool sets = mote_get_u8(&in) == MOTE_EDIT_SET;
        mote_reader path = mote_get_block(&in);
        char first[MOTE_NAME_SIZE], name[MOTE_NAME_SIZE], field[MOTE_NAME_SIZE];
        if (!sets || !read_step(&path, first) || !read_step(&path, name) || !read_step(&path, field) ||
            strcmp(first, "effects") != 0 || strcmp(field, "playing") != 0)
            continue;
        const mote_entry *entry = mote_map_find(&scene->effects, name);
        if (entry)
            is_started[entry - scene->effects.entries] = true;
    }
}

static bool descends_from_any(const mote_scene *scene, const mote_entry *entry, const bool *is_head) {
    for (uint32_t depth = 0; entry && depth <= MOTE_MAX_PARENTS; depth++) {
        if (is_head[entry - scene->effects.entries])
            return true;
        const char *parent = ((const mote_effect *)entry->item.value)->parent;
        entry = parent ? mote_map_find(&scene->effects, parent) : NULL;
    }
    return false;
}

/* Setting `playing` also plays an effect again that is still playing, once its emission has ended. */
static bool starts(const mote_scene *before, const mote_scene *after, const bool *is_started, const mote_entry *entry) {
    const mote_effect *effect = entry->item.value;
    if (!is_playing(after, entry->name))
        return false;
    return !is_playing(before, entry->name) ||
           (descends_from_any(after, entry, is_started) &&
            (mote_is_set(effect->duration) || !mote_estimate_effect(after, effect).endless));
}

/* The document pays for one run of each effect, but a start piles a new run on the particles of the last. So while
 * those of a link's start live, its next counts as a burst. A restart removes them, and is free. */
static bool reserve_room_for_starts(mote_call *call, const mote_scene *before, const mote_scene *after,
                                    const bool *is_started) {
    mote_usage *usage = mote_scene_entry_usage(call->scene);
    uint64_t edit = mote_instance_edits_queued(call->scene->instance);
    for (uint32_t i = 0; i < after->effects.count; i++) {
        const mote_entry *entry = &after->effects.entries[i];
        mote_load load = {0};
        if (starts(before, after, is_started, entry) && !estimate_start(after, entry->item.value, &load))
            return mote_fail_memory(&call->error);
        if (load.particles < 1)
            continue;
        bool piles_up = mote_usage_has_run(usage, entry->name);
        if (piles_up && !mote_reserve_room(call, after, (mote_usage_sum){load, 0}))
            return false;
        if ((piles_up && !mote_usage_add_burst(usage, entry->name, call->grant, edit, load)) ||
            !mote_usage_note_run(usage, entry->name, edit, load.seconds))
            return mote_fail_memory(&call->error);
    }
    return true;
}

static bool check_link_starts(mote_call *call, const mote_scene *after, const mote_buffer *edit) {
    if (!call->scene->instance || call->match.route->handler == mote_post_restart)
        return true;
    const mote_document *before = mote_scene_version_open(call->scene->pending, &call->error);
    bool *is_started = before ? calloc(after->effects.count + 1, sizeof *is_started) : NULL;
    if (!is_started)
        return before && mote_fail_memory(&call->error);
    mark_started(after, edit, is_started);
    bool has_room = reserve_room_for_starts(call, before->scene, after, is_started);
    free(is_started);
    return has_room;
}

bool mote_reserve_room_for_write(mote_call *call, mote_scene_version *after, const mote_buffer *edit) {
    mote_scene_entry *scene = call->scene;
    const mote_scene_version *before = scene->pending;
    double growth = after->peak.bytes - (before ? before->peak.bytes : 0);
    /* Each write that waits for the disk holds a whole document. */
    size_t spare = mote_memory_room(MOTE_MEMORY_DOCUMENTS) / 4 + mote_memory_limit() / 256;
    if (scene->lane * after->size > spare)
        return MOTE_REFUSE(call, 503, "too many changes to this scene are waiting for the disk");
    if (is_link(call) && before) {
        after->bytes_added_by_links = fmax(before->bytes_added_by_links + growth, 0);
        if (!check_link_write(call, before->peak, after->peak) || !check_link_starts(call, after->document.scene, edit))
            return false;
    }
    /* A write that needs no more is always taken, so a scene that is too large to wake can be made smaller. */
    double covered = fmax(before ? before->peak.bytes : 0, scene->committed ? scene->committed->peak.bytes : 0);
    return growth <= 0 || mote_scene_entry_reserve_memory(scene, fmax(after->peak.bytes - covered, 0), false,
                                                          before ? "this write" : "the scene", &call->error);
}
