/* Filling the catalog at start-up, and emptying it. */
#include "server/catalog/catalog.h"

#include "protocol/document/presets.h"

#include <stdio.h>
#include <stdlib.h>

static bool load_scene(void *context, const mote_scene_row *row) {
    mote_scene_entry *scene = mote_scene_entry_hold(context, row->name);
    if (!scene)
        return false;
    scene->pending = mote_scene_version_from_row(row);
    scene->clock = row->clock;
    bool loaded = scene->pending && mote_scene_entry_commit(scene, scene->pending, false);
    mote_scene_entry_release(scene);
    return loaded;
}

static bool load_link(void *context, const mote_link_row *row) {
    mote_catalog *catalog = context;
    mote_scene_entry *scene = mote_index_find(&catalog->scenes, row->scene);
    mote_link *link = scene ? mote_link_add(scene, row) : NULL;
    if (link)
        link->committed = true;
    return link || !scene;
}

static bool load_asset(void *context, const mote_asset_row *row) {
    return mote_asset_add_committed(context, row);
}

bool mote_catalog_load(mote_catalog *catalog, mote_store *store, mote_store_error *error) {
    catalog->store = store;
    mote_store_loader loader = {load_scene, load_link, load_asset, catalog};
    bool loaded = mote_store_load(store, &loader, &catalog->retired, error);
    catalog->reserved = catalog->retired;
    return loaded;
}

bool mote_catalog_add_preset(mote_catalog *catalog, mote_store *store, const char *name, mote_store_error *error) {
    mote_preset preset;
    mote_document document;
    mote_error cause;
    if (!mote_preset_find(name, &preset, &cause) || !mote_preset_document(&preset, NULL, &document, &cause)) {
        snprintf(error->text, sizeof error->text, "%s", cause.detail);
        return false;
    }
    snprintf(error->text, sizeof error->text, "out of memory");
    /* Stored JSON ends with a line end; see kept_text.h. */
    char *json = mote_json_print(document.json, MOTE_JSON_COMPACT, NULL), *text = NULL;
    if (json && asprintf(&text, "%s\n", json) < 0)
        text = NULL;
    free(json);
    double now = mote_wall_time();
    mote_scene_row row = {name, document.scene->title, text, catalog->retired + 1, now, mote_clock_started_at(now)};
    bool added = false;
    if (text) {
        mote_store_begin(store);
        mote_store_save_scene(store, &row);
        added = mote_store_commit(store, error) && load_scene(catalog, &row);
    }
    free(text);
    mote_document_free(&document);
    return added;
}

void mote_catalog_free(mote_catalog *catalog) {
    while (catalog->scenes.count)
        mote_scene_entry_remove(catalog->scenes.items[catalog->scenes.count - 1]);
    while (catalog->assets.count)
        mote_asset_remove(catalog, catalog->assets.items[catalog->assets.count - 1]);
    mote_index_free(&catalog->scenes);
    mote_index_free(&catalog->links);
    mote_index_free(&catalog->assets);
}
