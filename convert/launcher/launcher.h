/* Runs mote-convert, which stands beside this program. These wait for it, so the server calls them off its loop. */
#ifndef MOTE_LAUNCHER_LAUNCHER_H
#define MOTE_LAUNCHER_LAUNCHER_H

#include "convert/base/convert.h"

#define MOTE_REASON_SIZE 200

/* Sentences about what a model loses, such as a texture in another file. Zeroed, there are none. */
typedef struct {
    char lines[MOTE_MOST_NOTES][MOTE_NOTE_SIZE];
    uint32_t count;
} mote_notes;

/* Returns MOTE_CONVERTED and appends to `output`, or another of the exit statuses and fills `reason`. Whatever the
 * child prints is as little to be trusted as its input. `notes` may be NULL. */
int mote_run_converter(const char *command, const void *input, size_t size, mote_buffer *output, mote_notes *notes,
                       char reason[MOTE_REASON_SIZE]);

/* Fills the empty `baked` (protocol/assets/baked.h) from a file of the media type `type`. An image is never refused,
 * since a browser may still draw it as a texture: its refusal is what is baked. */
int mote_bake_asset(const char *type, const void *file, size_t size, mote_buffer *baked, char reason[MOTE_REASON_SIZE]);

int mote_bake_asset_with_notes(const char *type, const void *file, size_t size, mote_buffer *baked, mote_notes *notes,
                               char reason[MOTE_REASON_SIZE]);

#endif
