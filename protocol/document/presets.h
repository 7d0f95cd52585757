/* The effects and scenes that are built into the program. */
#ifndef MOTE_PRESETS_H
#define MOTE_PRESETS_H

#include "protocol/document/document.h"

typedef struct {
    char name[MOTE_NAME_SIZE];
    bool is_scene;
    const char *text; /* JSON, followed by a NUL */
    size_t size;
} mote_preset;

/* Effects by name, then scenes by name. False past the last. */
bool mote_preset_at(uint32_t index, mote_preset *preset);
/* In any letter case. Without one: 404, naming the nearest. */
bool mote_preset_find(const char *name, mote_preset *preset, mote_error *error);

/* A scene preset as it is; an effect preset, under its own name, on its stage or else alone. */
bool mote_preset_document(const mote_preset *preset, const mote_context *context, mote_document *document,
                          mote_error *error);

#endif
