#include "server/store/journal.h"

static void begin(void *store) {
    mote_store_begin(store);
}

static void write_change(void *store, const mote_row_change *change) {
    switch (change->verb) {
    case MOTE_SAVE_SCENE:
        mote_store_save_scene(store, change->scene);
        break;
    case MOTE_SAVE_CLOCK:
        mote_store_save_clock(store, change->name, change->clock);
        break;
    case MOTE_DELETE_SCENE:
        mote_store_delete_scene(store, change->name);
        break;
    case MOTE_SAVE_LINK:
        mote_store_save_link(store, change->link);
        break;
    case MOTE_DELETE_LINK:
        mote_store_delete_link(store, change->link->id);
        break;
    case MOTE_SAVE_ASSET:
        mote_store_save_asset(store, change->asset);
        break;
    case MOTE_DELETE_ASSET:
        mote_store_delete_asset(store, change->name);
        break;
    case MOTE_RETIRE_REVISIONS:
        mote_store_retire_revisions(store, change->revision);
        break;
    }
}

static bool commit(void *store, mote_store_error *error) {
    return mote_store_commit(store, error);
}

mote_journal mote_store_journal(mote_store *store) {
    return (mote_journal){begin, write_change, commit, store};
}
