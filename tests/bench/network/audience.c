/* `audience PORT COUNT SCENES QUERY`: opens COUNT WebSockets on the scenes s0, s1 and so on, and reads them. Each line
 * of its input is answered with the messages and bytes so far. */
#include "tests/bench/network/sockets.h"

#include <string.h>

/* Sleeping between reads spares the sender the cost of waking this process for each message. */
#define NAP_MICROSECONDS 2000

typedef struct {
    int socket;
    uint8_t header[10], header_size;
    uint64_t payload_left;
} viewer;

static viewer viewers[MOST_SOCKETS];
static uint64_t messages, bytes;

static int join(uint16_t port, unsigned long scene, const char *query) {
    struct sockaddr_in address = loopback(port);
    int descriptor = socket(AF_INET, SOCK_STREAM, 0);
    need(!connect(descriptor, (struct sockaddr *)&address, sizeof address), "cannot connect");
    dprintf(descriptor,
            "GET /v1/scenes/s%lu/stream?%s HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nUpgrade: websocket\r\n"
            "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n",
            scene, query, port);
    return descriptor;
}

static void await_welcome(int descriptor) {
    char reply[1024] = {0}, *end = NULL;
    while (!end) {
        need(recv(descriptor, reply, sizeof reply - 1, MSG_PEEK) > 0, "the server hung up");
        end = strstr(reply, "\r\n\r\n");
    }
    need(!strncmp(reply, "HTTP/1.1 101", 12) && read(descriptor, reply, (size_t)(end + 4 - reply)) > 0, reply);
}

static void read_header_byte(viewer *v, uint8_t byte) {
    v->header[v->header_size++] = byte;
    int length = v->header[1], extra = length == 126 ? 2 : length == 127 ? 8 : 0;
    if (v->header_size < 2 + extra)
        return;
    v->payload_left = extra ? 0 : (uint64_t)length;
    for (int i = 0; i < extra; i++)
        v->payload_left = v->payload_left << 8 | v->header[2 + i];
    v->header_size = 0;
    messages++;
    bytes += v->payload_left;
}

static void drain(viewer *v) {
    static uint8_t data[1 << 18];
    ssize_t size = read(v->socket, data, sizeof data);
    need(size > 0, "the server closed a viewer");
    for (size_t at = 0; at < (size_t)size;) {
        size_t skipped = v->payload_left < (size_t)size - at ? v->payload_left : (size_t)size - at;
        v->payload_left -= skipped;
        at += skipped;
        if (at < (size_t)size)
            read_header_byte(v, data[at++]);
    }
}

int main(int argc, char **argv) {
    need(argc == 5, "usage: audience PORT COUNT SCENES QUERY");
    unsigned long port = strtoul(argv[1], NULL, 10), count = strtoul(argv[2], NULL, 10);
    unsigned long scenes = strtoul(argv[3], NULL, 10);
    need(scenes && count <= MOST_SOCKETS, "no scenes, or too many viewers");
    allow_many_sockets();
    int poll = epoll_create1(0);
    watch(poll, STDIN_FILENO, MOST_SOCKETS);
    /* A few handshakes overlap, since a busy server answers only between its rounds of writes. */
    for (uint32_t asked = 0, done = 0; done < count; done++) {
        for (; asked < count && asked < done + 32; asked++)
            viewers[asked].socket = join((uint16_t)port, asked % scenes, argv[4]);
        await_welcome(viewers[done].socket);
        watch(poll, viewers[done].socket, done);
    }
    for (;; usleep(NAP_MICROSECONDS)) {
        static struct epoll_event events[MOST_SOCKETS];
        char line[16];
        for (int i = 0, ready = epoll_wait(poll, events, MOST_SOCKETS, -1); i < ready; i++) {
            if (events[i].data.u32 < MOST_SOCKETS)
                drain(&viewers[events[i].data.u32]);
            else if (read(STDIN_FILENO, line, sizeof line) <= 0)
                return 0;
            else
                dprintf(STDOUT_FILENO, "{\"messages\": %ju, \"bytes\": %ju}\n", (uintmax_t)messages, (uintmax_t)bytes);
        }
    }
}
