/* `mote render` and `mote view` are programs of their own beside this one, so that a server needs no graphics library.
 */
#include "cli/commands.h"
#include "platform/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

int mote_drawing_command(int argc, char **argv) {
    (void)argc;
    char helper[32];
    snprintf(helper, sizeof helper, "mote-%s", argv[0]);
    /* Mesa would warn of each device that it cannot use. */
    if (!getenv("EGL_LOG_LEVEL"))
        uv_os_setenv("EGL_LOG_LEVEL", "fatal");
    mote_os_become(helper, argv);
    fprintf(stderr, "mote %s: cannot run %s, which belongs beside mote: %s\n", argv[0], helper, strerror(errno));
    return MOTE_EXIT_FAILED;
}
