/* The --size option of the commands that draw. */
#ifndef MOTE_CLI_SIZE_H
#define MOTE_CLI_SIZE_H

#include "cli/options.h"

#include <stdio.h>
#include <stdlib.h>

/* Explains wrong usage when it returns false. */
static inline bool mote_read_size(const char *command, const char *text, int *width, int *height) {
    char across[6] = "", down[6] = "";
    int length = 0;
    bool whole = sscanf(text, " %5[0-9] %*1[xX] %5[0-9] %n", across, down, &length) == 2 && !text[length];
    *width = (int)strtol(across, NULL, 10);
    *height = (int)strtol(down, NULL, 10);
    if (whole && *width > 0 && *height > 0)
        return true;
    mote_usage_error(command, "--size takes a width and a height, such as 1920x1080, not \"%s\"", text);
    return false;
}

#endif
