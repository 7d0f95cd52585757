/* Microseconds to validate, compile and print one write to each scene preset, on one core. */
#include "protocol/document/presets.h"

#include <stdio.h>
#include <time.h>

#define ROUNDS 2000

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool measure(const mote_preset *preset, mote_error *error) {
    mote_context context = {.limits = mote_default_limits};
    mote_document document;
    if (!mote_preset_document(preset, &context, &document, error))
        return false;
    char pointer[128] = "/delay";
    if (document.scene->effects.count)
        snprintf(pointer, sizeof pointer, "/effects/%s/position/0", document.scene->effects.entries[0].name);
    size_t bytes = 0;
    double start = cpu_seconds();
    for (int round = 0; round < ROUNDS; round++) {
        cJSON value = {.type = cJSON_Number, .valuedouble = round / 1000.0};
        mote_change change;
        if (!mote_document_write(&document, &(mote_write){MOTE_PUT, pointer, &value, 0}, &context, &change, error))
            return false;
        mote_document_free(&document);
        document = change.document;
        change.document = (mote_document){0};
        bytes = change.text_size;
        mote_change_free(&change);
    }
    printf("{\"scene\":\"%s\",\"bytes\":%zu,\"cues\":%u,\"microseconds\":%.0f}\n", preset->name, bytes,
           document.scene->cues.count, (cpu_seconds() - start) * 1e6 / ROUNDS);
    mote_document_free(&document);
    return true;
}

int main(void) {
    mote_preset preset;
    mote_error error;
    for (uint32_t i = 0; mote_preset_at(i, &preset); i++) {
        if (preset.is_scene && !measure(&preset, &error)) {
            fprintf(stderr, "%s: %s: %s\n", preset.name, error.pointer, error.detail);
            return 1;
        }
    }
    return 0;
}
