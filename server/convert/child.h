/* Runs mote-convert, which stands beside this program. These wait for it, so the server calls them off its loop. */
#ifndef MOTE_CONVERT_CHILD_H
#define MOTE_CONVERT_CHILD_H

#include "convert/convert.h"

#define MOTE_REASON_SIZE 200

/* Returns MOTE_CONVERTED and appends to `output`, or another of the exit statuses and fills `reason`. Whatever the
 * child prints is as little to be trusted as its input. */
int mote_run_converter(const char *command, const void *input, size_t size, mote_buffer *output,
                       char reason[MOTE_REASON_SIZE]);

/* Makes an image's mask set, which for a bad image holds the reason. It fails only for faults that are not the image's.
 */
int mote_make_mask_set(const void *image, size_t size, mote_buffer *set, char reason[MOTE_REASON_SIZE]);

#endif
