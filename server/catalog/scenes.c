/* The life of a scene's entry. */
#include "server/catalog/catalog.h"

#include "engine/schema/binary.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

mote_scene_entry *mote_scene_entry_hold(mote_catalog *catalog, const char *name) {
    mote_scene_entry *scene = mote_index_find(&catalog->scenes, name);
    if (!scene) {
        scene = calloc(1, sizeof *scene);
        if (!scene)
            return NULL;
        snprintf(scene->name, sizeof scene->name, "%s", name);
        scene->catalog = catalog;
        scene->memory = (mote_scene_memory){.awake.use = MOTE_MEMORY_WORLDS, .sleeping.use = MOTE_MEMORY_SLEEPING};
        TAILQ_INIT(&scene->links);
        if (!mote_index_add(&catalog->scenes, scene)) {
            free(scene);
            return NULL;
        }
    }
    scene->references++;
    return scene;
}

static void fell_asleep(void *owner);

void mote_scene_entry_release(mote_scene_entry *scene) {
    mote_scene_entry_settle_memory(scene);
    if (--scene->references)
        return;
    /* A request has read the document of a scene that had no room to wake. */
    if (scene->instance && !mote_instance_is_awake(scene->instance) && !mote_instance_is_relayed(scene->instance) &&
        scene->committed->document.json)
        fell_asleep(scene);
    if (scene->committed || scene->pending)
        return;
    if (scene->reserved)
        mote_instance_destroy(scene->reserved);
    mote_links_finish_revocation(scene, NULL, true);
    mote_index_remove(&scene->catalog->scenes, scene);
    free(scene);
}

static void free_handle(uv_handle_t *handle) {
    free(handle);
}

void mote_scene_entry_end(mote_scene_entry *scene) {
    mote_scene_entry_set_live_texts(scene, NULL);
    mote_instance *instance = scene->instance;
    scene->instance = NULL;
    scene->compiled = NULL;
    mote_scene_version_assign(&scene->committed, NULL);
    mote_usage_free(&scene->usage);
    if (scene->expiry)
        uv_close((uv_handle_t *)scene->expiry, free_handle);
    scene->expiry = NULL;
    if (instance)
        mote_instance_destroy(instance);
    mote_scene_entry_settle_memory(scene);
}

void mote_scene_entry_remove(mote_scene_entry *scene) {
    scene->references++;
    mote_scene_version_assign(&scene->pending, NULL);
    mote_scene_entry_end(scene);
    mote_scene_entry_release(scene);
}

static void expire(uv_timer_t *timer) {
    mote_scene_entry *scene = timer->data;
    if (mote_instance_is_awake(scene->instance) || !scene->committed->transient)
        return;
    if (scene->references || scene->catalog->delete_expired) {
        uv_timer_start(timer, expire, 1000, 0);
        if (!scene->references)
            scene->catalog->delete_expired(scene->catalog->context, scene->name);
        return;
    }
    if (scene->catalog->retired < scene->committed->revision)
        scene->catalog->retired = scene->committed->revision;
    mote_scene_entry_remove(scene);
}

static void fell_asleep(void *owner) {
    mote_scene_entry *scene = owner;
    mote_scene_version_close(scene->committed);
    mote_scene_entry_usage(scene)->lag = 0;
    mote_scene_entry_settle_memory(scene);
    if (!scene->committed->transient)
        return;
    if (!scene->expiry) {
        scene->expiry = malloc(sizeof *scene->expiry);
        if (!scene->expiry)
            return;
        uv_timer_init(scene->catalog->loop, scene->expiry);
        scene->expiry->data = scene;
    }
    uv_timer_start(scene->expiry, expire, (uint64_t)ceil(scene->committed->ttl * 1000.0), 0);
}

static void say(void *owner, const char *text) {
    const mote_scene_entry *scene = owner;
    if (scene->catalog->say)
        scene->catalog->say(scene->catalog->context, scene->name, text);
}

static bool may_wake(void *scene) {
    return mote_scene_entry_prepare_to_run(scene, false, &(mote_error){0});
}

static void report(void *scene, const mote_world *world, uint64_t edits) {
    mote_scene_entry_measure(scene, world, edits);
}

static bool may_restart(void *scene) {
    return mote_scene_entry_may_restart(scene);
}

bool mote_scene_entry_wake(mote_scene_entry *scene, bool for_owner, mote_error *error) {
    if (!mote_instance_is_relayed(scene->instance) && !mote_scene_entry_prepare_to_run(scene, for_owner, error))
        return false;
    mote_instance_keep_awake(scene->instance);
    return true;
}

/* A scene that moves here from another node is awake already, so it is charged only now. */
static mote_scene *compile(void *owner) {
    mote_scene_entry *scene = owner;
    mote_error error;
    const mote_document *document = may_wake(scene) ? mote_scene_version_open(scene->committed, &error) : NULL;
    return document ? mote_record_clone(&mote_scene_type, document->scene) : NULL;
}

/* Extrapolates the stored clock by wall time. After a takeover that assumes that the nodes' clocks agree. */
mote_clock_row mote_scene_entry_clock(const mote_scene_entry *scene) {
    mote_clock_row clock = scene->clock;
    double now = mote_wall_time();
    uint64_t ticks = (uint64_t)(fmax(now - clock.time, 0) * MOTE_TICK_RATE * clock.speed);
    clock.time = now;
    clock.tick += ticks;
    clock.show_clock += ticks;
    return clock;
}

static mote_scene_progress progress(void *owner) {
    mote_clock_row clock = mote_scene_entry_clock(owner);
    return (mote_scene_progress){clock.tick, clock.show_clock, clock.speed};
}

static void take_speeds_from_clock(mote_scene_entry *scene) {
    mote_scene_entry_usage(scene)->speed = scene->clock.speed;
    scene->speed_when_resumed = scene->clock.speed_when_resumed;
}

bool mote_scene_entry_reserve(mote_scene_entry *scene) {
    if (!scene->reserved)
        scene->reserved = mote_instance_reserve(scene->catalog->scheduler);
    return scene->reserved != NULL;
}

bool mote_scene_entry_commit(mote_scene_entry *scene, mote_scene_version *version, bool is_new) {
    version->context = mote_stored_context(scene->catalog);
    mote_scene_version_assign(&scene->committed, version);
    if (scene->instance)
        return true;
    take_speeds_from_clock(scene);
    mote_instance_hooks hooks = {.copy_scene = compile,
                                 .progress = progress,
                                 .fell_asleep = fell_asleep,
                                 .may_wake = may_wake,
                                 .report = report,
                                 .may_restart = may_restart,
                                 .say = say,
                                 .owner = scene,
                                 .recording = scene->compiled};
    if (!mote_scene_entry_reserve(scene)) {
        mote_scene_version_assign(&scene->committed, NULL);
        return false;
    }
    scene->instance = scene->reserved;
    scene->reserved = NULL;
    mote_instance_begin(scene->instance, &hooks, is_new);
    return true;
}

void mote_scene_entry_set_live_texts(mote_scene_entry *scene, cJSON *texts) {
    cJSON_Delete(scene->live_texts);
    scene->live_texts = texts;
}

void mote_scene_entry_set_source(mote_scene_entry *scene, uint64_t node) {
    mote_scene_entry_set_live_texts(scene, NULL);
    mote_usage_free(&scene->usage);
    take_speeds_from_clock(scene);
    if (scene->expiry)
        uv_timer_stop(scene->expiry);
    mote_instance_set_source(scene->instance, node);
    mote_scene_entry_settle_memory(scene);
    /* A scene that comes to this node asleep needs its ttl timer started here. */
    if (!node && !mote_instance_is_awake(scene->instance))
        fell_asleep(scene);
}

mote_usage *mote_scene_entry_usage(mote_scene_entry *scene) {
    mote_usage_advance(&scene->usage, (double)uv_hrtime() / 1e9);
    return &scene->usage;
}
