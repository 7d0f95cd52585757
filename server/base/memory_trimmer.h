/* Returns freed memory to the operating system. The C library would keep it, in the arena of the thread that took it,
 * so the process would stay as large as it has ever been. Loop thread only. */
#ifndef MOTE_BASE_MEMORY_TRIMMER_H
#define MOTE_BASE_MEMORY_TRIMMER_H

#include <stdbool.h>
#include <uv.h>

typedef struct {
    uv_timer_t timer;
    uv_work_t work;
    size_t freed_when_trimmed;
    bool is_due, is_trimming;
} mote_memory_trimmer;

void mote_memory_trimmer_start(mote_memory_trimmer *trimmer, uv_loop_t *loop);
/* It must last until the loop has run dry. */
void mote_memory_trimmer_stop(mote_memory_trimmer *trimmer);

#endif
