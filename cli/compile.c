#include "cli/scene.h"
#include "platform/platform.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

static bool write_all(FILE *file, const mote_buffer *bytes) {
    bool written = file && fwrite(bytes->data, 1, bytes->size, file) == bytes->size;
    return file && fclose(file) == 0 && written;
}

/* A file is replaced whole or not at all, since a web server may be handing it out. */
static bool save(const char *path, const mote_buffer *bytes) {
    if (mote_os_kind_of(path) > MOTE_OS_FILE)
        return write_all(fopen(path, "wb"), bytes);
    char *draft;
    if (asprintf(&draft, "%s.%d.part", path, getpid()) < 0)
        return false;
    bool saved = write_all(fopen(draft, "wbx"), bytes) && mote_os_replace_file(draft, path);
    int cause = errno;
    if (!saved)
        unlink(draft);
    free(draft);
    errno = cause;
    return saved;
}

static bool is_same_file(const char *one, const char *other) {
    uv_fs_t a, b;
    return uv_fs_stat(NULL, &a, one, NULL) == 0 && uv_fs_stat(NULL, &b, other, NULL) == 0 &&
           a.statbuf.st_dev == b.statbuf.st_dev && a.statbuf.st_ino == b.statbuf.st_ino;
}

static void note_asset(void *is_named, const char *hash) {
    (void)hash;
    *(bool *)is_named = true;
}

int mote_compile_command(int argc, char **argv) {
    const char *name = NULL, *assets = NULL, *out = NULL;
    mote_param_options params = {0};
    const mote_option options[] = {
        mote_scene_option(&name),
        mote_assets_option(&assets),
        mote_param_option(&params),
        {"--out", "FILE", "The file to write, or - for standard output.", .text = &out, .endings = "mote cbor",
         .required = true},
    };
    int status;
    if (!mote_parse_options(argc, argv,
                            "Writes a scene or recording in the binary form, which a client plays with no server.",
                            options, MOTE_COUNT_OF(options), &status))
        return status;
    if (is_same_file(name, out))
        return mote_usage_error(argv[0], "--out would overwrite %s itself", name);
    mote_playable playable;
    if (!mote_load_playable(name, mote_default_limits.particles, assets, &params, &playable))
        return MOTE_EXIT_FAILED;
    bool lacks_assets = false;
    if (!assets && playable.document.json)
        mote_document_assets(&playable.document, note_asset, &lacks_assets);
    if (lacks_assets)
        fprintf(stderr, "mote compile: the scene names assets, which are left out; --assets DIR puts them in\n");
    if (strcmp(out, "-") == 0) {
        fwrite(playable.compiled.data, 1, playable.compiled.size, stdout);
    } else if (!save(out, &playable.compiled)) {
        fprintf(stderr, "mote compile: cannot write %s: %s\n", out, strerror(errno));
        status = MOTE_EXIT_FAILED;
    }
    mote_playable_free(&playable);
    return status;
}
