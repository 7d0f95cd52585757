/* What happened in a local player's last step, for JavaScript. */
#include "protocol/playback/player.h"

#define EXPORT __attribute__((visibility("default")))

_Static_assert(offsetof(mote_notification, rule) == 135 && offsetof(mote_notification, tick) == 216 &&
                   offsetof(mote_notification, collider) == 240 && offsetof(mote_notification, count) == 436,
               "web/worker/notifications.ts reads this struct by offset");

/* NULL past the last. */
EXPORT const mote_notification *mote_js_player_notification(mote_player *player, uint32_t index) {
    uint32_t count;
    const mote_notification *all = mote_world_notifications(mote_player_world(player), &count);
    return index < count ? &all[index] : NULL;
}
