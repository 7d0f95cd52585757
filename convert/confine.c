#include "convert/base/convert.h"

#include <errno.h>
#include <seccomp.h>
#include <sys/resource.h>
#include <unistd.h>

#define PROCESSOR_SECONDS 10
#define WALL_SECONDS 60
#define MEMORY_BYTES (768 << 20)
#define OUTPUT_BYTES (64 << 20)

/* A limit that is already lower stays. Time has a second to spare, so that its signal is SIGXCPU and not SIGKILL. */
static bool limit(int resource, rlim_t most) {
    struct rlimit now;
    return getrlimit(resource, &now) == 0 &&
           (now.rlim_max <= most || setrlimit(resource, &(struct rlimit){most, most + (resource == RLIMIT_CPU)}) == 0);
}

bool mote_enter_sandbox(void) {
    static const int allowed[] = {SCMP_SYS(read),   SCMP_SYS(write),  SCMP_SYS(brk),   SCMP_SYS(mmap),
                                  SCMP_SYS(munmap), SCMP_SYS(mremap), SCMP_SYS(futex), SCMP_SYS(exit_group)};
    alarm(WALL_SECONDS);
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    bool ok = filter && limit(RLIMIT_CPU, PROCESSOR_SECONDS) && limit(RLIMIT_AS, MEMORY_BYTES) &&
              limit(RLIMIT_FSIZE, OUTPUT_BYTES) && limit(RLIMIT_CORE, 0);
    for (size_t i = 0; ok && i < MOTE_COUNT_OF(allowed); i++)
        ok = seccomp_rule_add(filter, SCMP_ACT_ALLOW, allowed[i], 0) == 0;
    ok = ok && seccomp_load(filter) == 0;
    seccomp_release(filter);
    return ok;
}
