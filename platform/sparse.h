/* Sparse files. */
#ifndef MOTE_PLATFORM_SPARSE_H
#define MOTE_PLATFORM_SPARSE_H

#include <stdbool.h>
#include <stdint.h>

/* Gives the disk back these bytes of the file, which then read as zeros. False where the file system cannot. */
bool mote_os_punch_hole(int file, int64_t offset, int64_t size);

#endif
