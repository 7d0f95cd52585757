#include "cli/scene.h"

#include "cli/commands.h"
#include "protocol/document/presets.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Indented, a scene takes several times the room that it does when stored. */
#define LARGEST_FILE (16 << 20)

static bool read_stream(FILE *file, const mote_context *context, mote_document *document, mote_error *error) {
    char *text = malloc(LARGEST_FILE + 1);
    if (!text)
        return mote_fail_memory(error);
    size_t size = fread(text, 1, LARGEST_FILE + 1, file);
    bool ok = ferror(file) ? mote_fail(error, MOTE_MALFORMED, NULL, "%s", strerror(errno))
              : size > LARGEST_FILE
                  ? mote_fail(error, MOTE_TOO_LARGE, NULL, "the file is larger than %d MiB", LARGEST_FILE >> 20)
                  : mote_document_read(text, size, context, document, error);
    free(text);
    return ok;
}

static bool load(const char *name, const mote_context *context, mote_document *document, mote_error *error) {
    if (strcmp(name, "-") == 0)
        return read_stream(stdin, context, document, error);
    struct stat status;
    if (mote_is_name(name) && (stat(name, &status) != 0 || S_ISDIR(status.st_mode))) {
        mote_preset preset;
        if (mote_preset_find(name, &preset, error))
            return mote_preset_document(&preset, context, document, error);
        return mote_fail(error, MOTE_NOT_FOUND, NULL, "no such file, and an %s", error->detail);
    }
    FILE *file = fopen(name, "rb");
    if (!file)
        return mote_fail(error, MOTE_NOT_FOUND, NULL, "%s", strerror(errno));
    bool ok = read_stream(file, context, document, error);
    fclose(file);
    return ok;
}

bool mote_load_scene(const char *name, double particle_budget, mote_document *document) {
    mote_context context = {.limits = mote_default_limits};
    context.limits.work *= fmax(1, particle_budget / context.limits.particles);
    context.limits.particles = particle_budget;
    mote_error error;
    if (load(name, &context, document, &error))
        return true;
    fprintf(stderr, "%s: ", strcmp(name, "-") == 0 ? "standard input" : name);
    if (error.line)
        fprintf(stderr, "line %u, column %u: ", error.line, error.column);
    fprintf(stderr, "%s%s%s\n", error.pointer, error.pointer[0] ? ": " : "", error.detail);
    return false;
}

int mote_print_json(const cJSON *json) {
    char *text = json ? mote_json_print(json, MOTE_JSON_READABLE, NULL) : NULL;
    if (!text) {
        fputs("mote: out of memory\n", stderr);
        return MOTE_EXIT_FAILED;
    }
    fputs(text, stdout);
    free(text);
    return MOTE_EXIT_OK;
}
