#include "platform/sparse.h"

#include <fcntl.h>

bool mote_os_punch_hole(int file, int64_t offset, int64_t size) {
    return fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, size) == 0;
}
