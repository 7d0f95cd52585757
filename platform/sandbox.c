#include "platform/process.h"

#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

const void *mote_os_map_file(const char *path, size_t *size) {
    int file = open(path, O_RDONLY);
    if (file < 0)
        return NULL;
    *size = (size_t)lseek(file, 0, SEEK_END);
    const void *bytes = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    return bytes == MAP_FAILED ? NULL : bytes;
}

/* A limit that is already lower stays. Time has a second to spare, so that its signal is SIGXCPU and not SIGKILL. */
static bool limit(int resource, rlim_t most) {
    struct rlimit now;
    return getrlimit(resource, &now) == 0 &&
           (now.rlim_max <= most || setrlimit(resource, &(struct rlimit){most, most + (resource == RLIMIT_CPU)}) == 0);
}

bool mote_os_enter_sandbox(unsigned processor_seconds, unsigned wall_seconds, size_t memory_bytes,
                           size_t output_bytes) {
    static const int allowed[] = {SCMP_SYS(read),   SCMP_SYS(write),  SCMP_SYS(brk),   SCMP_SYS(mmap),
                                  SCMP_SYS(munmap), SCMP_SYS(mremap), SCMP_SYS(futex), SCMP_SYS(exit_group)};
    alarm(wall_seconds);
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    bool ok = filter && limit(RLIMIT_CPU, processor_seconds) && limit(RLIMIT_AS, memory_bytes) &&
              limit(RLIMIT_FSIZE, output_bytes) && limit(RLIMIT_CORE, 0);
    for (size_t i = 0; ok && i < sizeof allowed / sizeof *allowed; i++)
        ok = seccomp_rule_add(filter, SCMP_ACT_ALLOW, allowed[i], 0) == 0;
    ok = ok && seccomp_load(filter) == 0;
    seccomp_release(filter);
    return ok;
}
