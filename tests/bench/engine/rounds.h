/* A contestant warms up, then answers each line of its input with one round's figures as a line of JSON. */
#ifndef BENCH_ROUNDS_H
#define BENCH_ROUNDS_H

#include <stdio.h>
#include <time.h>

/* The fountain's longest life, and a little more. */
#define WARM_UP_TICKS 160

static inline double thread_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static inline int another_round(void) {
    char line[16];
    return fflush(stdout) == 0 && fgets(line, sizeof line, stdin);
}

#endif
