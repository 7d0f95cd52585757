#include "tests/determinism/trace.h"

#include "engine/schema/binary.h"
#include "engine/world/look_scope.h"
#include "protocol/snapshot/snapshot.h"

#define TICKS 180
#define CHECK_EVERY 30
#define SNAPSHOTS 5
/* A particle that feels others costs a thousand plain ones, so a large solver ends the run after this many steps. */
#define SWARM_STEPS 40000
/* The steps of a solver with more particles than this count four times. Small scenes are the ones that cover the code.
 */
#define LARGE_SWARM 600

static void absorb(uint64_t *digest, uint64_t value) {
    *digest = (*digest ^ value) * 0x9e3779b97f4a7c15u;
    *digest ^= *digest >> 32;
}

static void absorb_sprites(uint64_t *digest, mote_world *world) {
    static mote_sprite sprites[MOTE_CHUNK_SIZE];
    for (uint32_t system = 0; system < mote_world_system_count(world); system++) {
        mote_view view = mote_world_view_to_draw(world, system);
        for (uint32_t index = 0; index < view.chunk_count; index++) {
            mote_chunk chunk;
            view.read_chunk(&view, index, &chunk);
            size_t size = mote_draw_chunk(mote_kernels_best(), &view, &chunk, sprites) * sizeof *sprites;
            for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
                uint64_t word;
                __builtin_memcpy(&word, (const char *)sprites + at, sizeof word);
                absorb(digest, word);
            }
        }
    }
}

static uint32_t interacting_particles(const mote_scene *scene, mote_world *world) {
    uint32_t particles = 0;
    for (uint32_t index = 0; index < mote_world_system_count(world); index++) {
        mote_view view = mote_world_view(world, index);
        const mote_entry *effect = mote_map_find(&scene->effects, view.effect);
        const mote_entry *system =
            effect ? mote_map_find(&((mote_effect *)effect->item.value)->systems, view.system) : NULL;
        particles += system && ((mote_system *)system->item.value)->interaction.value ? view.live : 0;
    }
    return particles;
}

static bool run(const mote_scene *scene, mote_world *world, mote_snapshot_encoder *encoder, mote_buffer *frames,
                test_trace *trace) {
    for (uint32_t tick = 1, last = TICKS, steps = 0; tick <= last; tick++) {
        if (!mote_world_step(world))
            return false;
        uint32_t size = interacting_particles(scene, world);
        steps += size > LARGE_SWARM ? 4 * size : size;
        last = steps > SWARM_STEPS && tick % MOTE_SNAPSHOT_TICKS == 0 ? tick : last;
        if (tick % CHECK_EVERY == 0 || tick == last) {
            absorb(&trace->state, mote_world_hash(world));
            absorb_sprites(&trace->sprites, world);
        }
        if (tick % MOTE_SNAPSHOT_TICKS == 0 && tick + SNAPSHOTS * MOTE_SNAPSHOT_TICKS > last && !frames->failed)
            mote_snapshot_encode(encoder, world, frames);
    }
    if (frames->failed)
        return false;
    mote_snapshot_put_key(encoder, frames);
    for (uint32_t i = 0; i < frames->size; i++)
        absorb(&trace->snapshots, frames->data[i]);
    trace->emitted = mote_world_read_stats(world).emitted;
    return !frames->failed;
}

const test_trace *test_trace_scene(const uint8_t *compiled, size_t size) {
    static test_trace trace;
    trace = (test_trace){.lanes = mote_kernels_lanes(mote_kernels_best())};
    mote_reader in = mote_read(compiled, size);
    mote_scene *scene = mote_record_create(&mote_scene_type);
    bool decoded = scene && mote_decode_record(&in, &mote_scene_type, scene);
    mote_world *world = decoded ? mote_world_create(scene, NULL, NULL) : NULL;
    mote_snapshot_encoder *encoder = mote_snapshot_encoder_create();
    mote_buffer frames = {0};
    bool ran = world && encoder && run(scene, world, encoder, &frames, &trace);
    mote_buffer_free(&frames);
    mote_snapshot_encoder_destroy(encoder);
    if (world)
        mote_world_destroy(world);
    mote_record_destroy(&mote_scene_type, scene);
    return ran ? &trace : NULL;
}
