/* Preloaded into a server, it refuses a chosen allocation or database write, and moves the clocks.
 * mishaps.js drives it through the file that MOTE_MISHAPS names. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* The first two count down, and the call that brings one to 0 fails. The clocks' shifts are in seconds. */
static struct { _Atomic int32_t allocations, writes, wall_shift, steady_shift; } idle, *control = &idle;

/* libuv aborts when it has no memory, by design. */
static uintptr_t spared_from, spared_to;

static int find_libuv(struct dl_phdr_info *library, size_t size, void *data) {
    (void)size, (void)data;
    for (int i = 0; strstr(library->dlpi_name, "libuv.") && i < library->dlpi_phnum; i++) {
        if (library->dlpi_phdr[i].p_flags & PF_X) {
            spared_from = library->dlpi_addr + library->dlpi_phdr[i].p_vaddr;
            spared_to = spared_from + library->dlpi_phdr[i].p_memsz;
        }
    }
    return 0;
}

__attribute__((constructor)) static void attach(void) {
    const char *path = getenv("MOTE_MISHAPS");
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    void *shared = mmap(NULL, sizeof idle, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (shared == MAP_FAILED)
        abort();
    close(file);
    unsetenv("LD_PRELOAD");
    dl_iterate_phdr(find_libuv, NULL);
    control = shared;
}

static bool fails(_Atomic int32_t *countdown, int cause) {
    if (*countdown <= 0 || --*countdown != 0)
        return false;
    errno = cause;
    return true;
}

static bool refuses(const void *caller) {
    return ((uintptr_t)caller < spared_from || (uintptr_t)caller >= spared_to) && fails(&control->allocations, ENOMEM);
}

#define REFUSES refuses(__builtin_return_address(0))

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name): the C library's */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

void *malloc(size_t size) {
    return REFUSES ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    return REFUSES ? NULL : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size) {
    return size && REFUSES ? NULL : __libc_realloc(memory, size);
}

int posix_memalign(void **memory, size_t alignment, size_t size) {
    return !REFUSES && (*memory = __libc_memalign(alignment, size)) ? 0 : ENOMEM;
}

ssize_t pwrite64(int file, const void *bytes, size_t size, off64_t offset) {
    return fails(&control->writes, EIO) ? -1 : syscall(SYS_pwrite64, file, bytes, size, offset);
}

int fdatasync(int file) {
    return fails(&control->writes, EIO) ? -1 : (int)syscall(SYS_fdatasync, file);
}

int fsync(int file) {
    return fails(&control->writes, EIO) ? -1 : (int)syscall(SYS_fsync, file);
}

int clock_gettime(clockid_t clock, struct timespec *time) {
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    if (clock == CLOCK_REALTIME)
        time->tv_sec += control->wall_shift;
    if (clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_COARSE)
        time->tv_sec += control->steady_shift;
    return result;
}
/* NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
