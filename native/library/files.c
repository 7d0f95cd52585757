#include "native/library/files.h"

#include "protocol/document/presets.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define PIECE (1 << 16)

static bool read_stream(FILE *file, const mote_context *context, mote_playable *playable, mote_error *error) {
    mote_buffer text = {0};
    size_t limit = MOTE_LARGEST_RECORDING;
    for (uint8_t *room; text.size <= limit && !feof(file) && !ferror(file) && (room = mote_put_space(&text, PIECE));) {
        text.size -= PIECE - (uint32_t)fread(room, 1, PIECE, file);
        if (room == text.data)
            limit = mote_largest_playable((const char *)text.data, text.size);
    }
    bool ok = ferror(file)  ? mote_fail(error, MOTE_MALFORMED, NULL, "%s", strerror(errno))
              : text.failed ? mote_fail_memory(error)
                            : mote_playable_read((const char *)text.data, text.size, context, playable, error);
    mote_buffer_free(&text);
    return ok;
}

bool mote_names_preset(const char *name) {
    struct stat status;
    return strcmp(name, "-") != 0 && mote_is_name(name) && (stat(name, &status) != 0 || S_ISDIR(status.st_mode));
}

bool mote_playable_load(const char *name, const mote_context *context, mote_playable *playable, mote_error *error) {
    *playable = (mote_playable){0};
    if (strcmp(name, "-") == 0)
        return read_stream(stdin, context, playable, error);
    if (mote_names_preset(name)) {
        mote_preset preset;
        if (!mote_preset_find(name, &preset, error))
            return mote_fail(error, MOTE_NOT_FOUND, NULL, "no such file, and an %s", error->detail);
        return mote_preset_document(&preset, context, &playable->document, error) &&
               mote_playable_compile(playable, context, error);
    }
    FILE *file = fopen(name, "rbe");
    if (!file)
        return mote_fail(error, MOTE_NOT_FOUND, NULL, "%s", strerror(errno));
    bool ok = read_stream(file, context, playable, error);
    fclose(file);
    return ok;
}

void mote_complain(const char *name, const mote_error *error, char complaint[MOTE_COMPLAINT_SIZE]) {
    char place[64] = "", column[32] = "";
    if (error->line)
        snprintf(place, sizeof place, error->column ? "line %u, column %u: " : "line %u: ", error->line, error->column);
    else if (error->column)
        snprintf(column, sizeof column, ", column %u", error->column);
    snprintf(complaint, MOTE_COMPLAINT_SIZE, "%.400s%s%s%s%s%s%s", strcmp(name, "-") == 0 ? "standard input" : name,
             name[0] ? ": " : "", place, error->pointer, column, error->pointer[0] ? ": " : "", error->detail);
}
