/* The child's three streams are files in memory, so neither side can ever wait on a full pipe. */
#include "convert/launcher/launcher.h"

#include "engine/models/mesh.h"
#include "protocol/assets/baked.h"
#include "protocol/document/text.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRAM "mote-convert"
#define STREAMS 3

static int fail(int status, char *reason, const char *what, const char *cause) {
    snprintf(reason, MOTE_REASON_SIZE, "%s%.*s", what, (int)(MOTE_REASON_SIZE - 1 - strlen(what)), cause);
    return status;
}

static bool find_program(char path[PATH_MAX]) {
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - sizeof PROGRAM);
    char *slash = length > 0 ? memrchr(path, '/', (size_t)length) : NULL;
    if (slash)
        memcpy(slash + 1, PROGRAM, sizeof PROGRAM);
    return slash != NULL;
}

/* It gets no other file and no environment, since those hold the server's secrets. Returns an errno. */
static int start(const char *command, const int streams[STREAMS], pid_t *child) {
    char path[PATH_MAX];
    if (!find_program(path))
        return ENOENT;
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    /* In a group of its own, it outlasts a Ctrl-C, so an upload in progress can finish. */
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
    int cause = 0;
    for (int i = 0; !cause && i < STREAMS; i++)
        cause = posix_spawn_file_actions_adddup2(&files, streams[i], i);
    cause = cause ? cause : posix_spawn_file_actions_addclosefrom_np(&files, STREAMS);
    cause = cause ? cause
                  : posix_spawn(child, path, &files, &attributes, (char *[]){PROGRAM, (char *)command, NULL},
                                (char *[]){NULL});
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

static bool fill(int file, const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(file, bytes + done, size - done, (off_t)done);
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

static void read_reason(int file, char *reason) {
    ssize_t size = pread(file, reason, MOTE_REASON_SIZE - 1, 0), length = 0;
    while (length < size && reason[length] >= ' ' && reason[length] <= '~')
        length++;
    reason[length] = '\0';
}

/* A name may be in any encoding, and notes go into JSON and onto terminals. */
static void read_notes(int file, mote_notes *notes) {
    char text[MOTE_MOST_NOTES * MOTE_NOTE_SIZE + 1], *rest;
    ssize_t size = pread(file, text, sizeof text - 1, 0);
    text[size > 0 ? size : 0] = '\0';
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

static int collect(int status, const int streams[STREAMS], mote_buffer *output, char *reason) {
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (signal == SIGXCPU || signal == SIGALRM)
        return fail(MOTE_CONVERT_REFUSED, reason, "it takes too long to read", "");
    if (signal == SIGBUS || signal == SIGSEGV || signal == SIGABRT || signal == SIGFPE)
        return fail(MOTE_CONVERT_REFUSED, reason,
                    "it is damaged or too large, and reading it ended with: ", sigdescr_np(signal));
    if (signal)
        return fail(signal == SIGXFSZ ? MOTE_CONVERT_NO_ROOM : MOTE_CONVERT_BROKE, reason,
                    PROGRAM " ended with: ", sigdescr_np(signal));
    if (WEXITSTATUS(status) != MOTE_CONVERTED) {
        char said[MOTE_REASON_SIZE];
        read_reason(streams[STDERR_FILENO], said);
        return WEXITSTATUS(status) == MOTE_CONVERT_REFUSED ? fail(MOTE_CONVERT_REFUSED, reason, "", said)
                                                           : fail(MOTE_CONVERT_BROKE, reason, PROGRAM ": ", said);
    }
    off_t size = lseek(streams[STDOUT_FILENO], 0, SEEK_END);
    uint8_t *space = size > 0 ? mote_put_space(output, (size_t)size) : NULL;
    if (!space || pread(streams[STDOUT_FILENO], space, (size_t)size, 0) != size)
        return fail(MOTE_CONVERT_BROKE, reason, "cannot read the output of ", PROGRAM);
    return MOTE_CONVERTED;
}

static int run(const char *command, const void *input, size_t size, mote_buffer *output, mote_notes *notes,
               char *reason) {
    int streams[STREAMS], cause = 0, status = 0;
    for (int i = 0; i < STREAMS; i++)
        if ((streams[i] = memfd_create(PROGRAM, MFD_CLOEXEC)) < 0)
            cause = errno;
    pid_t child = 0;
    cause = cause ? cause : fill(streams[STDIN_FILENO], input, size) ? start(command, streams, &child) : errno;
    while (!cause && waitpid(child, &status, 0) < 0)
        cause = errno == EINTR ? 0 : errno;
    int result = cause == EFBIG ? fail(MOTE_CONVERT_NO_ROOM, reason, "", strerrordesc_np(cause))
                 : cause        ? fail(MOTE_CONVERT_BROKE, reason,
                                       "cannot run " PROGRAM ", which belongs beside mote: ", strerrordesc_np(cause))
                                : collect(status, streams, output, reason);
    if (notes && result == MOTE_CONVERTED)
        read_notes(streams[STDERR_FILENO], notes);
    for (int i = 0; i < STREAMS; i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return result;
}

int mote_run_converter(const char *command, const void *input, size_t size, mote_buffer *output,
                       char reason[MOTE_REASON_SIZE]) {
    return run(command, input, size, output, NULL, reason);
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

static bool is_mesh(const mote_buffer *baked) {
    mote_buffer aligned = {0};
    mote_mesh mesh;
    mote_put_bytes(&aligned, baked->data + 1, baked->size - 1);
    bool fits = aligned.size <= MOTE_LARGEST_MESH && mote_open_mesh(&aligned, &mesh);
    mote_buffer_free(&aligned);
    return fits;
}

int mote_bake_asset(const char *type, const void *file, size_t size, mote_buffer *baked,
                    char reason[MOTE_REASON_SIZE]) {
    return mote_bake_asset_with_notes(type, file, size, baked, NULL, reason);
}

int mote_bake_asset_with_notes(const char *type, const void *file, size_t size, mote_buffer *baked, mote_notes *notes,
                               char reason[MOTE_REASON_SIZE]) {
    bool is_image = strncmp(type, "image/", strlen("image/")) == 0;
    mote_put_u8(baked, is_image ? MOTE_BAKED_MASKS : MOTE_BAKED_MESH);
    int result = run(is_image ? "masks" : "model", file, size, baked, notes, reason);
    if (result == MOTE_CONVERTED && !baked->failed && !(is_image ? parts_fit(baked) : is_mesh(baked)))
        result = fail(MOTE_CONVERT_BROKE, reason, PROGRAM, " gave something that this Mote cannot use");
    if (result == MOTE_CONVERT_REFUSED) {
        mote_buffer_clear(baked);
        mote_put_u8(baked, MOTE_BAKED_REFUSAL);
        mote_put_bytes(baked, reason, strlen(reason));
        result = is_image ? MOTE_CONVERTED : result;
    }
    return baked->failed ? fail(MOTE_CONVERT_BROKE, reason, "", "out of memory") : result;
}
