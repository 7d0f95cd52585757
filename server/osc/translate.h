/* An OSC message as the API request that it stands for. */
#ifndef MOTE_OSC_TRANSLATE_H
#define MOTE_OSC_TRANSLATE_H

#include "server/api/api.h"
#include "server/net/incoming.h"
#include "server/osc/packet.h"

typedef enum { MOTE_OSC_REFUSED, MOTE_OSC_IGNORED, MOTE_OSC_REQUEST } mote_osc_outcome;

/* Fills a zeroed `incoming`, which the caller clears whatever the outcome. */
mote_osc_outcome mote_osc_translate(const mote_api *api, const mote_osc_message *message, mote_incoming *incoming,
                                    mote_error *error);

#endif
