/* A write or an action with a mistyped argument would do something other than was meant, so it is refused. */
#ifndef MOTE_API_ARGUMENTS_H
#define MOTE_API_ARGUMENTS_H

#include "server/api/call.h"

/* Refuses a query argument that the call's route does not take, and names the nearest that it does. */
bool mote_check_arguments(mote_call *call);

#endif
