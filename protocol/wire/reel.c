#include "protocol/wire/reel.h"

#include "engine/schema/binary.h"
#include "engine/schema/cbor.h"
#include "protocol/wire/frames.h"
#include "protocol/wire/upgrade.h"

/* A server's history is shorter than this, so a longer replay is damage. */
#define LONGEST_REPLAY ((uint64_t)2 * MOTE_REPLAY_TICKS)
#define LAST_TICK ((uint64_t)1 << 40)

mote_reader mote_get_byte_string(mote_reader *in) {
    uint32_t size = mote_cbor_get(in, MOTE_CBOR_BYTES);
    return mote_read(mote_get_bytes(in, size), size);
}

static mote_take *add_take(mote_reel *reel, uint64_t first_tick) {
    uint64_t start = mote_reel_length(reel);
    if (!mote_reserve(&reel->takes, &reel->take_capacity, (size_t)reel->take_count + 1, sizeof(mote_take)))
        return NULL;
    reel->takes[reel->take_count] = (mote_take){.start = start, .first_tick = first_tick};
    return &reel->takes[reel->take_count++];
}

static bool index_takes(mote_reel *reel, mote_reader frames) {
    mote_take *take = NULL;
    mote_reader payload;
    for (uint8_t type; mote_frame_next(&frames, &type, &payload);) {
        uint64_t tick = mote_get_varint(&payload);
        if (type == MOTE_FRAME_OPENING && (take = add_take(reel, tick))) {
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

static bool take_bytes(mote_reel *reel, mote_reader file) {
    reel->engine = engine_of(file);
    if (reel->engine != MOTE_ENGINE_VERSION)
        return mote_is_earlier_engine(reel->engine) && mote_upgrade_compiled(reel->engine, file, &reel->bytes);
    mote_put_bytes(&reel->bytes, file.at, mote_remaining(&file));
    return !reel->bytes.failed;
}

bool mote_reel_read(mote_reel *reel, const uint8_t *compiled, size_t size) {
    *reel = (mote_reel){0};
    if (!take_bytes(reel, mote_read(compiled, size)))
        return false;
    mote_reader file = mote_read(reel->bytes.data, reel->bytes.size), in = file, frames = {0};
    char key[MOTE_NAME_SIZE];
    for (uint32_t left = mote_cbor_get(&in, MOTE_CBOR_MAP); left && mote_cbor_get_text(&in, key, sizeof key); left--) {
        mote_reader value = in;
        mote_cbor_skip(&in, 1);
        if (mote_text_compare(key, "assets") == 0)
            reel->assets = value;
        if (mote_text_compare(key, "recording") == 0) {
            frames = mote_get_byte_string(&value);
            reel->is_recording = true;
        }
    }
    if (in.failed || reel->is_recording)
        return !in.failed && index_takes(reel, frames);
    mote_take *whole = add_take(reel, 0);
    if (whole)
        whole->scene = file;
    return whole != NULL;
}

void mote_reel_free(mote_reel *reel) {
    mote_buffer_free(&reel->bytes);
    mote_release(reel->takes);
    *reel = (mote_reel){0};
}

uint64_t mote_reel_length(const mote_reel *reel) {
    return reel->take_count ? reel->takes[reel->take_count - 1].start + reel->takes[reel->take_count - 1].length : 0;
}

const uint8_t *mote_reel_asset(const mote_reel *reel, const char *hash, uint32_t *size) {
    mote_reader in = reel->assets;
    char key[MOTE_NAME_SIZE];
    for (uint32_t left = mote_cbor_get(&in, MOTE_CBOR_MAP); left && mote_cbor_get_text(&in, key, sizeof key); left--) {
        mote_reader bytes = mote_get_byte_string(&in);
        *size = (uint32_t)mote_remaining(&bytes);
        if (!in.failed && mote_text_compare(key, hash) == 0)
            return bytes.at;
    }
    return NULL;
}

bool mote_next_due(mote_reader *frames, uint64_t tick, uint8_t *type, mote_reader *payload) {
    mote_reader rest = *frames;
    if (!mote_frame_next(&rest, type, payload) || mote_get_varint(payload) != tick)
        return false;
    *frames = rest;
    return true;
}

static bool replay(mote_world *world, mote_reader edits, uint64_t end) {
    if (end - mote_world_tick(world) > LONGEST_REPLAY)
        return false;
    for (;;) {
        mote_reader edit;
        for (uint8_t type; mote_next_due(&edits, mote_world_tick(world), &type, &edit);)
            if (type != MOTE_FRAME_EDIT || !mote_world_edit(world, edit.at, mote_remaining(&edit)))
                return false;
        if (mote_world_tick(world) == end)
            return !mote_remaining(&edits);
        if (!mote_world_step(world))
            return false;
    }
}

mote_world *mote_world_from_seek(mote_reader seek, bool particles, const mote_world_options *options) {
    uint64_t end = mote_get_varint(&seek);
    mote_reader plan = mote_get_block(&seek), checkpoint = mote_get_block(&seek);
    mote_world *world = seek.failed ? NULL : mote_world_restore(checkpoint.at, mote_remaining(&checkpoint), options);
    /* An effect that the plan does not list is not simulated. */
    if (world && mote_world_begin_seek(world, plan.at, particles ? mote_remaining(&plan) : 0) &&
        replay(world, seek, end) && (!particles || mote_world_finish_seek(world)))
        return world;
    mote_world_destroy(world);
    return NULL;
}

static mote_world *open_scene(const mote_take *take, const mote_world_options *options) {
    mote_reader in = take->scene;
    mote_scene *scene = mote_decode_new_record(&in, &mote_scene_type);
    mote_epoch epoch = {.tick = take->first_tick, .elapsed = take->first_tick};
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
