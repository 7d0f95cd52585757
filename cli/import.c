/* The importer cannot open files, so it names those that it lacks and is run again with them. A name is only ever
 * matched against a listing of the user's folders, so an effect can reach nothing outside them. */
#include "server/convert/import.h"
#include "cli/scene.h"
#include "platform/platform.h"

#include <errno.h>
#include <libgen.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#define SEARCH_DEPTH 3
#define MOST_LISTED 20000
#define MOST_ROUNDS 12

typedef struct listed {
    struct listed *next;
    int depth;
    bool is_folder, sent;
    char path[];
} listed;

typedef struct {
    listed *first, *last;
    int count;
} listing;

static bool add_path(listing *list, const char *folder, const char *name, int depth) {
    size_t size = strlen(folder) + strlen(name) + 2;
    listed *entry = calloc(1, sizeof *entry + size);
    if (!entry)
        return false;
    snprintf(entry->path, size, "%s/%s", folder, name);
    mote_os_file_kind kind = mote_os_kind_of(entry->path);
    if (kind != MOTE_OS_FOLDER && !(*name && kind == MOTE_OS_FILE)) {
        free(entry);
        return false;
    }
    entry->depth = depth;
    entry->is_folder = kind == MOTE_OS_FOLDER;
    *(list->last ? &list->last->next : &list->first) = entry;
    list->last = entry;
    list->count++;
    return true;
}

static bool add_folder(void *list, const char *folder) {
    return add_path(list, folder, "", 0);
}

/* Breadth first, so the nearest file of a name comes first. */
static void list_folders(listing *list) {
    for (const listed *folder = list->first; folder; folder = folder->next) {
        uv_fs_t scan;
        if (!folder->is_folder || folder->depth >= SEARCH_DEPTH || list->count >= MOST_LISTED)
            continue;
        uv_fs_scandir(NULL, &scan, folder->path, 0, NULL);
        for (uv_dirent_t entry; uv_fs_scandir_next(&scan, &entry) == 0;)
            if (entry.name[0] != '.')
                add_path(list, folder->path, entry.name, folder->depth + 1);
        uv_fs_req_cleanup(&scan);
    }
}

static bool add_file(mote_buffer *bundle, const char *path) {
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    mote_buffer bytes = {0};
    char part[1 << 16];
    bool fits = true;
    for (size_t size; file && fits && !feof(file) && !ferror(file);
         fits = bundle->size + bytes.size <= MOTE_LARGEST_IMPORT) {
        size = fread(part, 1, sizeof part, file);
        mote_put_bytes(&bytes, part, size);
    }
    bool ok = file && fits && !ferror(file) && !bytes.failed;
    if (ok)
        mote_add_import_file(bundle, file == stdin ? "imported" : path, bytes.data, bytes.size);
    else
        fprintf(stderr, "%s: %s\n", path, fits ? strerror(errno) : "an effect and its files may take at most 64 MiB");
    if (file && file != stdin)
        fclose(file);
    mote_buffer_free(&bytes);
    return ok;
}

/* Whether it found any. A want is a file's name, or a star and an ending. */
static bool add_wanted(mote_buffer *bundle, const listing *list, const cJSON *wants) {
    bool found = false;
    const cJSON *want;
    cJSON_ArrayForEach(want, wants) {
        const char *name = cJSON_IsString(want) ? want->valuestring : "";
        bool takes_all = strcmp(name, "*.material") == 0;
        for (listed *entry = list->first; entry; entry = entry->next) {
            const char *own = strrchr(entry->path, '/') + 1, *ending = strrchr(own, '.');
            if (entry->is_folder || entry->sent ||
                strcasecmp(name + takes_all, takes_all && ending ? ending : own) != 0)
                continue;
            entry->sent = true;
            found |= add_file(bundle, entry->path);
            if (!takes_all)
                break;
        }
    }
    return found;
}

static const char *text_of(const cJSON *owner, const char *key) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(owner, key));
    return text ? text : "";
}

static bool save_texture(const char *folder, const cJSON *texture) {
    const char *data = text_of(texture, "data");
    size_t length = strlen(data), size = length / 4 * 3 - (length - strcspn(data, "="));
    uint8_t *bytes = malloc(length + 1);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, text_of(texture, "name"));
    FILE *file = bytes && mote_os_make_folder(folder, false) ? fopen(path, "wb") : NULL;
    bool ok =
        file && EVP_DecodeBlock(bytes, (const uint8_t *)data, (int)length) >= 0 && fwrite(bytes, size, 1, file) == 1;
    ok = file && fclose(file) == 0 && ok;
    if (ok)
        fprintf(stderr, "wrote the texture %s\n", path);
    else
        fprintf(stderr, "mote import: cannot write %s: %s\n", path, strerror(errno));
    if (file && !ok)
        remove(path);
    free(bytes);
    return ok;
}

static int deliver(const cJSON *result, const char *assets) {
    const cJSON *notes = cJSON_GetObjectItem(result, "notes"), *textures = cJSON_GetObjectItem(result, "textures"),
                *each;
    cJSON_ArrayForEach(each, notes) {
        const cJSON *line = cJSON_GetObjectItem(each, "line");
        fprintf(stderr, "%s: ", text_of(each, "file"));
        if (line)
            fprintf(stderr, "line %d: ", line->valueint);
        fprintf(stderr, "%s\n", text_of(each, "text"));
    }
    cJSON_ArrayForEach(each, textures) {
        if (!save_texture(assets, each))
            return MOTE_EXIT_FAILED;
    }
    return mote_print_json(cJSON_GetObjectItem(result, "document"));
}

static int import(const char *name, mote_buffer *bundle, listing *list, const char *assets) {
    if (!add_file(bundle, name))
        return MOTE_EXIT_FAILED;
    char own[PATH_MAX];
    snprintf(own, sizeof own, "%s", name);
    if (strcmp(name, "-") != 0)
        add_folder(list, dirname(own));
    mote_error error;
    cJSON *wants, *result = mote_run_import(bundle, &wants, &error);
    if (cJSON_GetArraySize(wants))
        list_folders(list);
    for (int round = 0; round < MOST_ROUNDS && add_wanted(bundle, list, wants); round++) {
        cJSON_Delete(result);
        cJSON_Delete(wants);
        result = mote_run_import(bundle, &wants, &error);
    }
    cJSON_Delete(wants);
    if (!result)
        fprintf(stderr, "%s: %s\n", name, error.detail);
    int status = result ? deliver(result, assets) : MOTE_EXIT_FAILED;
    cJSON_Delete(result);
    return status;
}

int mote_import_command(int argc, char **argv) {
    const char *name = NULL, *up = NULL, *assets = "assets";
    double scale = 0;
    listing list = {0};
    const mote_option options[] = {
        {"FILE", NULL, "A .particle, .plist, .pex or three.quarks .json file, or - for standard input.", .text = &name,
         .required = true},
        {"--scale", "M", "Metres in one of the file's units (default: by its format and size).", .number = &scale,
         .min = MOTE_LEAST_IMPORT_SCALE, .max = MOTE_MOST_IMPORT_SCALE},
        {"--up", "AXIS", "What is up in the file: y, -y or z (default: by its format).", .text = &up,
         .words = mote_up_axes},
        {"--with", "DIR", "A folder to search for materials and images, as FILE's own is. May repeat.",
         .each = add_folder, .data = &list},
        {"--assets", "DIR", "Where to write its textures (default: assets).", .text = &assets},
    };
    int status;
    mote_buffer bundle = {0};
    if (mote_parse_options(argc, argv,
                           "Prints another program's effect as Mote's, and lists what was lost on standard error.",
                           options, MOTE_COUNT_OF(options), &status)) {
        mote_begin_import(&bundle, scale, up);
        status = import(name, &bundle, &list, assets);
    }
    mote_buffer_free(&bundle);
    for (listed *entry; (entry = list.first); free(entry))
        list.first = entry->next;
    return status;
}
