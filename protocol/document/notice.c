#include "protocol/document/notice.h"

#include <inttypes.h>
#include <stdio.h>

/* These two append at `used`, and return the new length. */
static size_t print_name(const char *key, const char *name, char *text, size_t used) {
    return name[0] ? used + (size_t)snprintf(text + used, MOTE_NOTICE_SIZE - used, ",\"%s\":\"%s\"", key, name) : used;
}

static size_t print_hit(const mote_notification *notice, char *text, size_t used) {
    /* Adding 0 turns -0 into 0. */
    mote_vec3 normal = mote_add(notice->normal, (mote_vec3){0});
    used += (size_t)snprintf(text + used, MOTE_NOTICE_SIZE - used,
                             "\"normal\":[%.5g,%.5g,%.5g],\"hit\":{\"collider\":\"%s\"", normal.x, normal.y, normal.z,
                             notice->collider);
    used = print_name("effect", notice->influencer, text, print_name("prop", notice->prop, text, used));
    return used + (size_t)snprintf(text + used, MOTE_NOTICE_SIZE - used, "},");
}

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
        return used + (size_t)snprintf(text + used, MOTE_NOTICE_SIZE - used, "\"tick\":%" PRIu64 "}", tick);
    used += (size_t)snprintf(
        text + used, MOTE_NOTICE_SIZE - used,
        "\"system\":\"%s\",\"rule\":\"%s\",\"particle\":%" PRIu32 ",\"position\":[%.7g,%.7g,%.7g],", notice->system,
        notice->rule, notice->particle, notice->position.x, notice->position.y, notice->position.z);
    if (notice->collider[0])
        used = print_hit(notice, text, used);
    return used + (size_t)snprintf(text + used, MOTE_NOTICE_SIZE - used, "\"tick\":%.3f}", notice->tick);
}
