/* The kinds of model file that are read, told by their contents. The server and the child both ask. */
#ifndef MOTE_BASE_MODEL_FORMATS_H
#define MOTE_BASE_MODEL_FORMATS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *type, *extension;
} mote_model_format;

/* NULL for anything else. */
const mote_model_format *mote_find_model_format(const void *bytes, size_t size);
bool mote_is_gltf(const mote_model_format *format);

#endif
