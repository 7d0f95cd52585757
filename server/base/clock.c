#include "server/base/clock.h"

#include <uv.h>

static double boot_time;

double mote_wall_time(void) {
    uv_timeval64_t now;
    uv_gettimeofday(&now);
    return (double)now.tv_sec + now.tv_usec / 1e6;
}

static void find_boot_time(void) {
    boot_time = mote_wall_time() - (double)uv_hrtime() / 1e9;
}

double mote_server_time(void) {
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, find_boot_time);
    return boot_time + (double)uv_hrtime() / 1e9;
}
