#include "protocol/playback/compiled.h"

#include "engine/schema/binary.h"
#include "engine/schema/cbor.h"
#include "protocol/upgrade/upgrade.h"
#include "protocol/wire/frames.h"
#include "protocol/wire/seek.h"

#define LAST_TICK ((uint64_t)1 << 40)

static mote_take *add_take(mote_compiled *compiled, uint64_t first_tick) {
    uint64_t start = mote_compiled_length(compiled);
    if (!mote_reserve(&compiled->takes, &compiled->take_capacity, (size_t)compiled->take_count + 1, sizeof(mote_take)))
        return NULL;
    compiled->takes[compiled->take_count] = (mote_take){.start = start, .first_tick = first_tick};
    return &compiled->takes[compiled->take_count++];
}

static bool index_takes(mote_compiled *compiled, mote_reader frames) {
    mote_take *take = NULL;
    mote_reader payload;
    for (uint8_t type; mote_frame_next(&frames, &type, &payload);) {
        uint64_t tick = mote_get_varint(&payload);
        if (type == MOTE_FRAME_OPENING && (take = add_take(compiled, tick))) {
            take->scene = mote_get_block(&payload);
            take->seek = mote_get_block(&payload);
            take->frames = mote_read(frames.at, 0);
        }
        if (!take || payload.failed || tick >= LAST_TICK || tick < take->first_tick + take->length)
            return false;
        take->length = tick - take->first_tick;
        take->frames.end = frames.at;
    }
    return take && !frames.failed;
}

static uint64_t engine_of(mote_reader in) {
    char key[MOTE_NAME_SIZE];
    for (uint32_t left = mote_cbor_get(&in, MOTE_CBOR_MAP); left && mote_cbor_get_text(&in, key, sizeof key); left--) {
        if (mote_text_compare(key, "engine") == 0)
            return mote_cbor_get(&in, MOTE_CBOR_UNSIGNED);
        mote_cbor_skip(&in, 1);
    }
    /* Only engine 1 left it out, from the presets that its server compiled. */
    return 1;
}

static bool copy_upgraded(mote_compiled *compiled, mote_reader file) {
    compiled->engine = engine_of(file);
    if (compiled->engine != MOTE_ENGINE_VERSION)
        return mote_is_earlier_engine(compiled->engine) &&
               mote_upgrade_compiled(compiled->engine, file, &compiled->bytes);
    mote_put_bytes(&compiled->bytes, file.at, mote_remaining(&file));
    return !compiled->bytes.failed;
}

bool mote_compiled_read(mote_compiled *compiled, const uint8_t *bytes, size_t size) {
    *compiled = (mote_compiled){0};
    if (!copy_upgraded(compiled, mote_read(bytes, size)))
        return false;
    mote_reader file = mote_read(compiled->bytes.data, compiled->bytes.size), in = file, frames = {0};
    char key[MOTE_NAME_SIZE];
    for (uint32_t left = mote_cbor_get(&in, MOTE_CBOR_MAP); left && mote_cbor_get_text(&in, key, sizeof key); left--) {
        mote_reader value = in;
        mote_cbor_skip(&in, 1);
        if (mote_text_compare(key, "assets") == 0)
            compiled->assets = value;
        if (mote_text_compare(key, "recording") == 0) {
            frames = mote_get_byte_string(&value);
            compiled->is_recording = true;
        }
    }
    if (in.failed || compiled->is_recording)
        return !in.failed && index_takes(compiled, frames);
    mote_take *whole = add_take(compiled, 0);
    if (whole)
        whole->scene = file;
    return whole != NULL;
}

void mote_compiled_free(mote_compiled *compiled) {
    mote_buffer_free(&compiled->bytes);
    mote_release(compiled->takes);
    *compiled = (mote_compiled){0};
}

uint64_t mote_compiled_length(const mote_compiled *compiled) {
    return compiled->take_count
               ? compiled->takes[compiled->take_count - 1].start + compiled->takes[compiled->take_count - 1].length
               : 0;
}

const uint8_t *mote_compiled_asset(const mote_compiled *compiled, const char *hash, uint32_t *size) {
    mote_reader in = compiled->assets;
    char key[MOTE_NAME_SIZE];
    for (uint32_t left = mote_cbor_get(&in, MOTE_CBOR_MAP); left && mote_cbor_get_text(&in, key, sizeof key); left--) {
        mote_reader bytes = mote_get_byte_string(&in);
        *size = (uint32_t)mote_remaining(&bytes);
        if (!in.failed && mote_text_compare(key, hash) == 0)
            return bytes.at;
    }
    return NULL;
}

static mote_world *open_scene(const mote_take *take, const mote_world_options *options) {
    mote_reader in = take->scene;
    mote_scene *scene = mote_decode_new_record(&in, &mote_scene_type);
    mote_epoch_start epoch = {.tick = take->first_tick, .elapsed = take->first_tick};
    mote_world *world = scene ? mote_world_create(scene, &epoch, options) : NULL;
    mote_record_destroy(&mote_scene_type, scene);
    return world;
}

mote_world *mote_take_open(const mote_take *take, const mote_world_options *options) {
    mote_world *world =
        mote_remaining(&take->seek) ? mote_world_from_seek(take->seek, true, options) : open_scene(take, options);
    if (world && mote_world_tick(world) == take->first_tick && mote_world_prewarm(world))
        return world;
    mote_world_destroy(world);
    return NULL;
}
