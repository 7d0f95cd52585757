#include "server/convert/folder.h"

#include "convert/launcher/launcher.h"
#include "server/base/secrets.h"
#include "server/convert/asset_type.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct asset_file {
    struct asset_file *next;
    char hash[MOTE_DIGEST_SIZE], name[NAME_MAX + 1];
    mote_buffer baked;
} asset_file;

typedef struct {
    DIR *entries;
    asset_file *seen;
} asset_folder;

/* False for what could not have been uploaded. */
static bool read_file(const asset_folder *folder, const char *name, mote_buffer *bytes) {
    struct stat status;
    if (fstatat(dirfd(folder->entries), name, &status, 0) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > MOTE_LARGEST_CONVERT_INPUT)
        return false;
    int file = openat(dirfd(folder->entries), name, O_RDONLY);
    if (file < 0)
        return false;
    uint8_t *space = mote_put_space(bytes, (size_t)status.st_size);
    bool whole = space && read(file, space, bytes->size) == status.st_size;
    close(file);
    return whole;
}

/* Reads no more of the folder than it must. */
static asset_file *find(asset_folder *folder, const char *hash) {
    for (asset_file *file = folder->seen; file; file = file->next)
        if (strcmp(file->hash, hash) == 0)
            return file;
    for (const struct dirent *entry; (entry = readdir(folder->entries));) {
        asset_file *file = calloc(1, sizeof *file);
        if (!file)
            return NULL;
        file->next = folder->seen;
        folder->seen = file;
        snprintf(file->name, sizeof file->name, "%s", entry->d_name);
        mote_buffer bytes = {0};
        bool hashed = read_file(folder, file->name, &bytes) && mote_digest(bytes.data, bytes.size, file->hash);
        mote_buffer_free(&bytes);
        if (hashed && strcmp(file->hash, hash) == 0)
            return file;
    }
    return NULL;
}

static bool has_asset(void *folder, const char *hash) {
    return find(folder, hash) != NULL;
}

static bool bake(const asset_folder *folder, asset_file *file) {
    mote_buffer bytes = {0};
    char reason[MOTE_REASON_SIZE] = "it cannot be read";
    bool ok = read_file(folder, file->name, &bytes);
    const char *type = ok ? mote_asset_type(bytes.data, bytes.size) : NULL;
    mote_notes notes = {0};
    int result =
        type ? mote_bake_asset_with_notes(type, bytes.data, bytes.size, &file->baked, &notes, reason) : MOTE_CONVERTED;
    for (uint32_t i = 0; i < notes.count; i++)
        fprintf(stderr, "%s: %s\n", file->name, notes.lines[i]);
    ok = ok && (result == MOTE_CONVERTED || result == MOTE_CONVERT_REFUSED);
    if (!ok)
        fprintf(stderr, "%s: %s\n", file->name, reason);
    mote_buffer_free(&bytes);
    return ok;
}

static bool read_baked(void *folder, const char *hash, mote_buffer *set) {
    asset_file *file = find(folder, hash);
    if (!file || (!file->baked.size && !bake(folder, file)))
        return false;
    mote_put_bytes(set, file->baked.data, file->baked.size);
    return true;
}

static bool read_asset(void *folder, const char *hash, mote_buffer *bytes) {
    const asset_file *file = find(folder, hash);
    return file && read_file(folder, file->name, bytes);
}

bool mote_open_asset_folder(const char *path, mote_context *context) {
    asset_folder *folder = calloc(1, sizeof *folder);
    if (!folder || !(folder->entries = opendir(path))) {
        fprintf(stderr, "--assets %s: %s\n", path, strerror(errno));
        free(folder);
        return false;
    }
    context->owner = folder;
    context->has_asset = has_asset;
    context->read_baked = read_baked;
    context->read_asset = read_asset;
    return true;
}

void mote_close_asset_folder(mote_context *context) {
    asset_folder *folder = context->owner;
    if (!folder)
        return;
    for (asset_file *file; (file = folder->seen);) {
        folder->seen = file->next;
        mote_buffer_free(&file->baked);
        free(file);
    }
    closedir(folder->entries);
    free(folder);
}
