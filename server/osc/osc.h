/* OSC over UDP, as a third way into the API. Loop thread only. */
#ifndef MOTE_OSC_H
#define MOTE_OSC_H

#include "server/api/api.h"

typedef struct mote_osc mote_osc;

/* NULL, with the cause in `error`, when it cannot. */
mote_osc *mote_osc_listen(uv_loop_t *loop, mote_api *api, char *error, size_t error_size);
int mote_osc_port(const mote_osc *osc);
/* Once no call is open. Drops the messages that wait for their time, and frees itself as the loop runs dry. */
void mote_osc_close(mote_osc *osc);

#endif
