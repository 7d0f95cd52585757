#include "protocol/document/notice.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Every string here is a name, so none needs escaping and all of them fit. */
size_t mote_print_notice(const mote_notification *notice, uint64_t tick, char text[MOTE_NOTICE_SIZE]) {
    if (notice->kind == MOTE_NOTIFICATIONS_DROPPED)
        return (size_t)snprintf(text, MOTE_NOTICE_SIZE,
                                "{\"event\":\"dropped\",\"count\":%" PRIu32 ",\"tick\":%" PRIu64 "}", notice->count,
                                tick);
    bool finished = notice->kind == MOTE_EFFECT_FINISHED;
    size_t used =
        (size_t)snprintf(text, MOTE_NOTICE_SIZE, "{\"event\":\"%s\",\"effect\":\"%s\",\"one_shot\":%s,",
                         finished ? "finished" : "notification", notice->effect, notice->one_shot ? "true" : "false");
    if (finished)
        snprintf(text + used, MOTE_NOTICE_SIZE - used, "\"tick\":%" PRIu64 "}", tick);
    else
        snprintf(text + used, MOTE_NOTICE_SIZE - used,
                 "\"system\":\"%s\",\"rule\":\"%s\",\"position\":[%.7g,%.7g,%.7g],\"tick\":%.3f}", notice->system,
                 notice->rule, notice->position.x, notice->position.y, notice->position.z, notice->tick);
    return strlen(text);
}
