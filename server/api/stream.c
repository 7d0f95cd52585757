/* Admits a WebSocket to a scene: its mode, tier and events. live/viewer.h tells what follows. */
#include "server/api/call.h"

#include "protocol/document/text.h"
#include "protocol/wire/tiers.h"
#include "server/live/events.h"

#include <string.h>

static bool read_mode(mote_call *call, mote_admission *admission) {
    mote_mode *mode = &admission->mode;
    const char *word = mote_argument(call, "mode"), *engine = mote_argument(call, "engine");
    int index = word && word[0] ? mote_word_index(word, mote_mode_names) : MOTE_MODE_SEED;
    if (index < 0)
        return MOTE_REFUSE(call, 422, "?mode is seed, snapshot or none, not \"%s\"", word);
    *mode = (mote_mode)index;
    double version = MOTE_ENGINE_VERSION;
    if (engine && !mote_text_number(engine, &version))
        return MOTE_REFUSE(call, 422, "?engine is a version number, not \"%s\"", engine);
    if (version != MOTE_ENGINE_VERSION && *mode == MOTE_MODE_SEED) {
        *mode = MOTE_MODE_SNAPSHOT;
        admission->tier = MOTE_TIER_AUTO;
    }
    return true;
}

static bool read_tier(mote_call *call, mote_admission *admission) {
    const char *word = mote_argument(call, "tier");
    double tier = MOTE_TIER_AUTO;
    if (!word || !word[0])
        return true;
    if (strcasecmp(word, "auto") != 0 &&
        (!mote_text_number(word, &tier) || !(tier >= 0 && tier < MOTE_TIERS) || tier != (uint32_t)tier))
        return MOTE_REFUSE(call, 422, "?tier is auto, 0, 1, 2 or 3, not \"%s\"", word);
    admission->mode = admission->mode == MOTE_MODE_NONE ? MOTE_MODE_NONE : MOTE_MODE_SNAPSHOT;
    admission->tier = (uint32_t)tier;
    return true;
}

static bool read_events(mote_call *call, uint32_t *events) {
    static const struct {
        const char *name;
        uint32_t bit;
    } kinds[] = {{"edits", MOTE_EVENTS_EDITS},
                 {"presence", MOTE_EVENTS_PRESENCE},
                 {"notifications", MOTE_EVENTS_NOTIFICATIONS},
                 {"players", MOTE_EVENTS_PLAYERS}};
    const char *list = mote_argument(call, "events");
    while (list && *(list += strspn(list, ", "))) {
        size_t length = strcspn(list, ", "), i = 0;
        while (i < MOTE_COUNT_OF(kinds) &&
               (strlen(kinds[i].name) != length || strncasecmp(kinds[i].name, list, length) != 0))
            i++;
        if (i == MOTE_COUNT_OF(kinds))
            return MOTE_REFUSE(call, 422, "?events takes edits, presence, notifications and players, not \"%.*s\"",
                               (int)length, list);
        *events |= kinds[i].bit;
        list += length;
    }
    return true;
}

/* An unreadable scene is refused before the socket is upgraded. One that has been read before is left closed, since a
 * sleeping scene wakes from its world, and parsing here would hold up every other socket. */
static bool check_readable(mote_call *call) {
    mote_scene_version *version = call->scene->committed;
    return version->peak.bytes > 0 || mote_scene_version_open(version, &call->error);
}

bool mote_open_stream(mote_call *call) {
    mote_admission admission = {.instance = call->scene->instance,
                                .grant = call->grant,
                                .role = mote_role_names[call->role],
                                .may_have_many_players = call->role >= MOTE_ROLE_EDIT};
    if (!read_mode(call, &admission) || !read_tier(call, &admission) || !read_events(call, &admission.events) ||
        !check_readable(call))
        return false;
    if (!call->admission) {
        mote_add_header(call, "Upgrade", "websocket");
        return MOTE_REFUSE(call, 426, "the stream is a WebSocket; open one at this address");
    }
    *call->admission = admission;
    mote_call_end(call, 101);
    return true;
}
