/* What happened in a local playback's last step, for JavaScript. */
#include "protocol/playback/playback.h"

#define EXPORT __attribute__((visibility("default")))

_Static_assert(offsetof(mote_notification, rule) == 135 && offsetof(mote_notification, tick) == 216 &&
                   offsetof(mote_notification, collider) == 240 && offsetof(mote_notification, count) == 436,
               "web/worker/notifications.ts reads this struct by offset");

/* NULL past the last. */
EXPORT const mote_notification *mote_js_playback_notification(mote_playback *playback, uint32_t index) {
    uint32_t count;
    const mote_notification *all = mote_world_notifications(mote_playback_world(playback), &count);
    return index < count ? &all[index] : NULL;
}
