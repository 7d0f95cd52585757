/* What the two socket programs share. Both stay on loopback. */
#ifndef BENCH_SOCKETS_H
#define BENCH_SOCKETS_H

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <unistd.h>

#define MOST_SOCKETS 8192

static inline void need(bool condition, const char *otherwise) {
    if (condition)
        return;
    fprintf(stderr, "%s\n", otherwise);
    exit(1);
}

static inline struct sockaddr_in loopback(uint16_t port) {
    return (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

static inline void allow_many_sockets(void) {
    struct rlimit files;
    need(!getrlimit(RLIMIT_NOFILE, &files), "cannot read the limit on open files");
    files.rlim_cur = files.rlim_max;
    need(!setrlimit(RLIMIT_NOFILE, &files), "cannot raise the limit on open files");
}

static inline void watch(int poll, int descriptor, uint32_t number) {
    need(!epoll_ctl(poll, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){EPOLLIN, {.u32 = number}}), "epoll failed");
}

#endif
