#include "protocol/wire/player.h"

#include "engine/schema/binary.h"
#include "protocol/wire/painter.h"

struct mote_player {
    mote_world *world;
    mote_painter painter;
};

mote_player *mote_player_create(const uint8_t *compiled, size_t size) {
    mote_reader in = mote_read(compiled, size);
    mote_scene *scene = mote_decode_new_record(&in, &mote_scene_type);
    mote_player *player = scene ? mote_allocate_zeroed(sizeof *player) : NULL;
    if (player)
        player->world = mote_world_create(scene, NULL, NULL);
    mote_record_destroy(&mote_scene_type, scene);
    if (player && player->world && mote_world_prewarm(player->world))
        return player;
    mote_player_destroy(player);
    return NULL;
}

void mote_player_destroy(mote_player *player) {
    if (!player)
        return;
    mote_world_destroy(player->world);
    mote_painter_free(&player->painter);
    mote_release(player);
}

bool mote_player_advance(mote_player *player, uint64_t tick, uint32_t max_ticks) {
    for (; max_ticks && mote_world_tick(player->world) < tick; max_ticks--)
        if (!mote_world_step(player->world))
            return false;
    return true;
}

const mote_picture *mote_player_draw(mote_player *player, const mote_detail_limit *detail) {
    mote_subject subject = mote_world_as_subject(player->world);
    return mote_paint(&player->painter, &subject, detail);
}

mote_world *mote_player_world(mote_player *player) {
    return player->world;
}
