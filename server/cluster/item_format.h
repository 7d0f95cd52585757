/* Items of the log as bytes. A scene and its links are one item, so they change together or not at all. */
#ifndef MOTE_CLUSTER_ITEM_FORMAT_H
#define MOTE_CLUSTER_ITEM_FORMAT_H

#include "engine/base/bytes.h"
#include "server/store/store.h"

/* Text that may be NULL, kept with its terminator so that a reader need not copy it. */
void mote_put_string(mote_buffer *out, const char *text);
const char *mote_get_string(mote_reader *in);

/* A scene's item is its row, its links', and last its clock, which release 0.1.0 did not write. Getting the scene's row
 * reads the clock too, and leaves the links in `in`. Rows point into the reader's bytes. */
void mote_put_scene_row(mote_buffer *out, const mote_scene_row *row);
bool mote_get_scene_row(mote_reader *in, const char *name, mote_scene_row *row);
void mote_put_clock_row(mote_buffer *out, const mote_clock_row *row);
void mote_put_link_row(mote_buffer *out, const mote_link_row *row);
/* False at the end too. */
bool mote_get_link_row(mote_reader *in, const char *scene, mote_link_row *row);

/* An asset's item is its description and then its content. */
void mote_put_asset_row(mote_buffer *out, const mote_asset_row *row);
bool mote_get_asset_description(mote_reader *in, const char *hash, mote_asset_row *row);
bool mote_get_asset_content(mote_reader *in, mote_asset_row *row);

#endif
