#include "convert/launcher/launcher.h"

#include "engine/models/mesh.h"
#include "engine/models/vector_box.h"
#include "platform/process.h"
#include "protocol/assets/baked.h"
#include "protocol/document/text.h"

#include <string.h>

#define PROGRAM "mote-convert"

/* What each way of not exiting means. The system's own words follow the text. */
static const struct {
    int status;
    const char *text;
} failures[] = {
    [MOTE_OS_NOT_STARTED] = {MOTE_CONVERT_BROKE, "cannot run " PROGRAM ", which belongs beside mote: "},
    [MOTE_OS_NO_ROOM] = {MOTE_CONVERT_NO_ROOM, ""},
    [MOTE_OS_TIMED_OUT] = {MOTE_CONVERT_REFUSED, "it takes too long to read"},
    [MOTE_OS_CRASHED] = {MOTE_CONVERT_REFUSED, "it is damaged or too large, and reading it ended with: "},
    [MOTE_OS_KILLED] = {MOTE_CONVERT_BROKE, PROGRAM " ended with: "},
};

static int fail(int status, char *reason, const char *what, const char *cause) {
    snprintf(reason, MOTE_REASON_SIZE, "%s%.*s", what, (int)(MOTE_REASON_SIZE - 1 - strlen(what)), cause);
    return status;
}

/* A name may be in any encoding, and notes go into JSON and onto terminals. */
static void read_notes(char *text, mote_notes *notes) {
    char *rest;
    for (char *line = strtok_r(text, "\n", &rest); line && notes->count < MOTE_MOST_NOTES;
         line = strtok_r(NULL, "\n", &rest)) {
        char *note = notes->lines[notes->count++];
        snprintf(note, MOTE_NOTE_SIZE, "%s", line);
        bool is_text = mote_is_utf8(note, strlen(note));
        for (; *note; note++)
            if ((unsigned char)*note < ' ' || (!is_text && (unsigned char)*note > '~'))
                *note = '?';
    }
}

static int collect(const mote_os_outcome *child, mote_buffer *output, mote_notes *notes, char *reason) {
    if (child->how != MOTE_OS_EXITED)
        return fail(failures[child->how].status, reason, failures[child->how].text,
                    child->how == MOTE_OS_TIMED_OUT ? "" : child->cause);
    FILE *out = child->streams[1], *errors = child->streams[2];
    char said[MOTE_MOST_NOTES * MOTE_NOTE_SIZE + 1] = "";
    if (fseek(errors, 0, SEEK_SET) == 0)
        said[fread(said, 1, sizeof said - 1, errors)] = '\0';
    if (child->status != MOTE_CONVERTED) {
        size_t length = 0;
        while (said[length] >= ' ' && said[length] <= '~')
            length++;
        said[length] = '\0';
        return child->status == MOTE_CONVERT_REFUSED ? fail(MOTE_CONVERT_REFUSED, reason, "", said)
                                                     : fail(MOTE_CONVERT_BROKE, reason, PROGRAM ": ", said);
    }
    long size = fseek(out, 0, SEEK_END) == 0 ? ftell(out) : 0;
    uint8_t *space = size > 0 ? mote_put_space(output, (size_t)size) : NULL;
    if (!space || fseek(out, 0, SEEK_SET) != 0 || fread(space, (size_t)size, 1, out) != 1)
        return fail(MOTE_CONVERT_BROKE, reason, "cannot read the output of ", PROGRAM);
    if (notes)
        read_notes(said, notes);
    return MOTE_CONVERTED;
}

/* It gets no other file and no environment, since those hold the server's secrets. */
int mote_run_converter(const char *command, const void *input, size_t size, mote_buffer *output, mote_notes *notes,
                       char reason[MOTE_REASON_SIZE]) {
    mote_os_outcome child = mote_os_run_isolated(PROGRAM, (char *[]){PROGRAM, (char *)command, NULL}, input, size);
    int result = collect(&child, output, notes, reason);
    for (size_t i = 0; i < MOTE_COUNT_OF(child.streams) && child.streams[i]; i++)
        fclose(child.streams[i]);
    return result;
}

static bool parts_fit(const mote_buffer *set) {
    mote_reader in = mote_read(set->data + 1, set->size - 1);
    for (int part = 0; part < MOTE_MASK_PARTS; part++) {
        mote_reader block = mote_get_block(&in);
        if (mote_remaining(&block) > MOTE_LARGEST_MASK_PART)
            return false;
    }
    return !in.failed && mote_remaining(&in) == 0;
}

static bool meshes_fit(const mote_buffer *baked) {
    size_t mesh = mote_mesh_size(baked->data + 1, baked->size - 1), level = baked->size - 1 - mesh;
    return mesh && mesh <= MOTE_LARGEST_MESH && level <= MOTE_LARGEST_LEVEL &&
           mote_mesh_size(baked->data + 1 + mesh, level) == level;
}

static bool vectors_fit(const mote_buffer *baked) {
    return mote_open_vector_box(baked->data + 1, baked->size - 1, &(mote_vector_box){0});
}

/* By how a media type starts. The last takes all others. */
static const struct {
    const char *type, *command;
    uint8_t kind;
    bool (*fits)(const mote_buffer *baked);
} bakers[] = {
    {"image/", "masks", MOTE_BAKED_MASKS, parts_fit},
    {"font/", "font", MOTE_BAKED_FONT, NULL},
    {MOTE_FGA_TYPE, "fga", MOTE_BAKED_VECTORS, vectors_fit},
    {"", "model", MOTE_BAKED_MESH, meshes_fit},
};

int mote_bake_asset(const char *type, const void *file, size_t size, mote_buffer *baked,
                    char reason[MOTE_REASON_SIZE]) {
    return mote_bake_asset_with_notes(type, file, size, baked, NULL, reason);
}

int mote_bake_asset_with_notes(const char *type, const void *file, size_t size, mote_buffer *baked, mote_notes *notes,
                               char reason[MOTE_REASON_SIZE]) {
    size_t i = 0;
    while (strncmp(type, bakers[i].type, strlen(bakers[i].type)) != 0)
        i++;
    mote_put_u8(baked, bakers[i].kind);
    int result = mote_run_converter(bakers[i].command, file, size, baked, notes, reason);
    if (result == MOTE_CONVERTED && !baked->failed && bakers[i].fits && !bakers[i].fits(baked))
        result = fail(MOTE_CONVERT_BROKE, reason, PROGRAM, " gave something that this Mote cannot use");
    if (result == MOTE_CONVERT_REFUSED) {
        mote_buffer_clear(baked);
        mote_put_u8(baked, MOTE_BAKED_REFUSAL);
        mote_put_bytes(baked, reason, strlen(reason));
        result = bakers[i].kind == MOTE_BAKED_MASKS ? MOTE_CONVERTED : result;
    }
    return baked->failed ? fail(MOTE_CONVERT_BROKE, reason, "", "out of memory") : result;
}
