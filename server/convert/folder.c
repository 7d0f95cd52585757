#include "server/convert/folder.h"

#include "convert/launcher/launcher.h"
#include "server/base/secrets.h"
#include "server/convert/asset_type.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

/* A folder is an array of these, which ends with one that has no path. */
typedef struct {
    char *path;
    bool is_read;
    char hash[MOTE_DIGEST_SIZE];
    mote_buffer baked;
} asset_file;

/* False for what could not have been uploaded. */
static bool read_file(const char *path, mote_buffer *bytes) {
    uv_fs_t status;
    if (uv_fs_stat(NULL, &status, path, NULL) != 0 || !S_ISREG(status.statbuf.st_mode) ||
        status.statbuf.st_size > MOTE_LARGEST_CONVERT_INPUT)
        return false;
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    uint8_t *space = mote_put_space(bytes, status.statbuf.st_size);
    bool whole = space && fread(space, 1, status.statbuf.st_size, file) == status.statbuf.st_size;
    fclose(file);
    return whole;
}

/* Reads no more of the folder than it must. */
static asset_file *find(asset_file *folder, const char *hash) {
    for (asset_file *file = folder; file->path; file++) {
        mote_buffer bytes = {0};
        if (!file->is_read && read_file(file->path, &bytes) && !mote_digest(bytes.data, bytes.size, file->hash))
            file->hash[0] = '\0';
        mote_buffer_free(&bytes);
        file->is_read = true;
        if (strcmp(file->hash, hash) == 0)
            return file;
    }
    return NULL;
}

static bool has_asset(void *folder, const char *hash) {
    return find(folder, hash) != NULL;
}

static bool bake(asset_file *file) {
    const char *name = strrchr(file->path, '/') + 1;
    mote_buffer bytes = {0};
    char reason[MOTE_REASON_SIZE] = "it cannot be read";
    bool ok = read_file(file->path, &bytes);
    const char *type = ok ? mote_asset_type(bytes.data, bytes.size) : NULL;
    mote_notes notes = {0};
    int result =
        type ? mote_bake_asset_with_notes(type, bytes.data, bytes.size, &file->baked, &notes, reason) : MOTE_CONVERTED;
    for (uint32_t i = 0; i < notes.count; i++)
        fprintf(stderr, "%s: %s\n", name, notes.lines[i]);
    ok = ok && (result == MOTE_CONVERTED || result == MOTE_CONVERT_REFUSED);
    if (!ok)
        fprintf(stderr, "%s: %s\n", name, reason);
    mote_buffer_free(&bytes);
    return ok;
}

static bool read_baked(void *folder, const char *hash, mote_buffer *set) {
    asset_file *file = find(folder, hash);
    if (!file || (!file->baked.size && !bake(file)))
        return false;
    mote_put_bytes(set, file->baked.data, file->baked.size);
    return true;
}

static bool read_asset(void *folder, const char *hash, mote_buffer *bytes) {
    const asset_file *file = find(folder, hash);
    return file && read_file(file->path, bytes);
}

bool mote_open_asset_folder(const char *path, mote_context *context) {
    uv_fs_t scan;
    int count = uv_fs_scandir(NULL, &scan, path, 0, NULL);
    asset_file *folder = count < 0 ? NULL : calloc((size_t)count + 1, sizeof *folder), *end = folder;
    for (uv_dirent_t entry; end && uv_fs_scandir_next(&scan, &entry) == 0;) {
        char *joined;
        if (asprintf(&joined, "%s/%s", path, entry.name) >= 0)
            end++->path = joined;
    }
    uv_fs_req_cleanup(&scan);
    if (!folder) {
        fprintf(stderr, "--assets %s: %s\n", path, uv_strerror(count < 0 ? count : UV_ENOMEM));
        return false;
    }
    context->owner = folder;
    context->has_asset = has_asset;
    context->read_baked = read_baked;
    context->read_asset = read_asset;
    return true;
}

void mote_close_asset_folder(mote_context *context) {
    for (asset_file *file = context->owner; file && file->path; file++) {
        mote_buffer_free(&file->baked);
        free(file->path);
    }
    free(context->owner);
}
