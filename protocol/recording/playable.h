/* Whatever plays with no server: a scene or effect file, a recording, or the compiled form of either. */
#ifndef MOTE_PLAYABLE_H
#define MOTE_PLAYABLE_H

#include "protocol/document/document.h"
#include "protocol/recording/recording.h"

/* Zeroed, it is empty. */
typedef struct {
    mote_buffer compiled;   /* for mote_playback_create */
    mote_document document; /* absent unless it was read from a scene or effect */
    char warning[MOTE_WARNING_SIZE];
} mote_playable;

/* How many bytes a file that begins so may have. */
size_t mote_largest_playable(const char *start, size_t size);
/* Free it whether or not these succeed. */
bool mote_playable_read(const char *bytes, size_t size, const mote_context *context, mote_playable *playable,
                        mote_error *error);
/* Compiles the playable's document again, with the assets that `context` can read. */
bool mote_playable_compile(mote_playable *playable, const mote_context *context, mote_error *error);
void mote_playable_free(mote_playable *playable);

/* The assets that go into a compiled file. Zeroed, it is empty. */
typedef struct {
    mote_map hashes;
    mote_buffer pairs;
} mote_asset_pack;

bool mote_asset_pack_add(mote_asset_pack *pack, const char *hash, const void *bytes, size_t size);
void mote_asset_pack_free(mote_asset_pack *pack);

/* Writes the compiled form (protocol/playback/compiled.h) to the empty `out`. `frames` is NULL unless it is a
 * recording. */
bool mote_put_compiled(mote_buffer *out, const mote_scene *scene, const mote_asset_pack *assets,
                       const mote_buffer *frames);

#endif
