/* The floor, `epoll BYTES`: writes one ready-made WebSocket frame to every socket, 20 times a second. It reads nothing,
 * and its handshake is only what audience.c needs. */
#include "tests/bench/network/sockets.h"

#include <errno.h>
#include <signal.h>
#include <sys/timerfd.h>

int main(int argc, char **argv) {
    static uint8_t frame[4 + UINT16_MAX] = {0x82};
    static int sockets[MOST_SOCKETS];
    static const char welcome[] = "HTTP/1.1 101 Switching Protocols\r\n\r\n";
    size_t size = argc == 2 ? strtoul(argv[1], NULL, 10) : 0, count = 0;
    need(size && size <= UINT16_MAX, "usage: epoll BYTES");
    frame[1] = size < 126 ? (uint8_t)size : 126;
    frame[2] = (uint8_t)(size >> 8);
    frame[3] = (uint8_t)size;
    size += size < 126 ? 2 : 4;
    signal(SIGPIPE, SIG_IGN);
    allow_many_sockets();

    struct sockaddr_in address = loopback(0);
    int listener = socket(AF_INET, SOCK_STREAM, 0), timer = timerfd_create(CLOCK_MONOTONIC, 0), poll = epoll_create1(0);
    struct timespec period = {.tv_nsec = 50000000};
    need(!setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) &&
             !bind(listener, (struct sockaddr *)&address, sizeof address) && !listen(listener, SOMAXCONN) &&
             !getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) &&
             !timerfd_settime(timer, 0, &(struct itimerspec){period, period}, NULL),
         "cannot listen");
    watch(poll, listener, 0);
    watch(poll, timer, 1);
    printf("%d\n", ntohs(address.sin_port));
    fflush(stdout);

    for (struct epoll_event event;;) {
        uint64_t expiries;
        if (epoll_wait(poll, &event, 1, -1) != 1) {
            need(errno == EINTR, "epoll failed"); /* It was stopped while another contestant ran. */
            continue;
        }
        if (event.data.u32 == 0) {
            need(count < MOST_SOCKETS, "too many sockets");
            sockets[count] = accept(listener, NULL, NULL);
            need(write(sockets[count++], welcome, sizeof welcome - 1) > 0, "cannot accept");
        } else if (read(timer, &expiries, sizeof expiries) > 0) {
            for (size_t i = 0; i < count; i++)
                if (write(sockets[i], frame, size) < 0)
                    return 0;
        }
    }
}
