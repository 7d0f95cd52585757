/* What JavaScript needs beyond the functions that make/web.mk exports as they are. Ticks cross as doubles. */
#include "engine/world/world.h"
#include "protocol/playback/playback.h"
#include "protocol/replica/replica.h"

#if __clang_major__ < 16 && !defined(__clang_analyzer__)
#error "Clang before 16 can reorder vector loads in wasm, so viewers would drift from the server."
#endif

#define EXPORT __attribute__((visibility("default")))

_Static_assert(sizeof(mote_sprite) == 48 && sizeof(mote_batch) == 40 && sizeof(mote_detail_limit) == 88 &&
                   offsetof(mote_picture, upload) == 44 && offsetof(mote_upload, pieces) == 36 &&
                   sizeof(mote_stored_batch) == 976 && MOTE_STORE_TEXELS == 2048 &&
                   offsetof(mote_picture, description) == 32 && offsetof(mote_replica_stats, checked_hash_low) == 120,
               "web/worker/ reads these structs by offset");

EXPORT uint32_t mote_js_engine_version(void) {
    return MOTE_ENGINE_VERSION;
}

EXPORT bool mote_js_playback_advance(mote_playback *playback, double tick, uint32_t max_ticks) {
    return mote_playback_advance(playback, (uint64_t)tick, max_ticks);
}

EXPORT double mote_js_playback_tick(mote_playback *playback) {
    return (double)mote_playback_tick(playback);
}

/* In ticks; -1 for a scene, which has no end. */
EXPORT double mote_js_playback_length(mote_playback *playback) {
    const mote_compiled *compiled = mote_playback_compiled(playback);
    return compiled->is_recording ? (double)mote_compiled_length(compiled) : -1;
}

EXPORT uint32_t mote_js_playback_particles(mote_playback *playback) {
    return mote_world_read_stats(mote_playback_world(playback)).particles;
}

EXPORT double mote_js_playback_emitted(mote_playback *playback) {
    return (double)mote_world_read_stats(mote_playback_world(playback)).emitted;
}

EXPORT uint64_t mote_js_playback_hash(mote_playback *playback) {
    return mote_world_hash(mote_playback_world(playback));
}
