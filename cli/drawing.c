/* `mote render` and `mote view` are programs of their own beside this one, so that a server needs no graphics library.
 */
#include "cli/commands.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

int mote_drawing_command(int argc, char **argv) {
    (void)argc;
    char self[PATH_MAX] = "mote", helper[PATH_MAX + 16];
    uv_exepath(self, &(size_t){sizeof self});
    const char *name = strrchr(self, '/');
    snprintf(helper, sizeof helper, "%.*smote-%s", name ? (int)(name + 1 - self) : 0, self, argv[0]);
    execv(helper, argv);
    fprintf(stderr, "mote %s: cannot run %s: %s\n", argv[0], helper, strerror(errno));
    return MOTE_EXIT_FAILED;
}
