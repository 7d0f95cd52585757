#include "protocol/recording/playable.h"

#include "engine/schema/binary.h"
#include "engine/schema/cbor.h"
#include "protocol/playback/compiled.h"

#include <errno.h>
#include <inttypes.h>

/* Indented, a scene takes several times the room that it does when stored. */
#define LARGEST_SCENE (16 << 20)

static void put_byte_string(mote_buffer *out, const char *key, const void *bytes, size_t size) {
    mote_cbor_put_text(out, key);
    mote_cbor_put(out, MOTE_CBOR_BYTES, (uint32_t)size);
    mote_put_bytes(out, bytes, size);
}

bool mote_asset_pack_add(mote_asset_pack *pack, const char *hash, const void *bytes, size_t size) {
    if (mote_map_find(&pack->hashes, hash))
        return true;
    put_byte_string(&pack->pairs, hash, bytes, size);
    return mote_map_insert(&pack->hashes, hash, (mote_variant){0}) && !pack->pairs.failed;
}

void mote_asset_pack_free(mote_asset_pack *pack) {
    mote_release(pack->hashes.entries);
    mote_buffer_free(&pack->pairs);
    *pack = (mote_asset_pack){0};
}

bool mote_put_compiled(mote_buffer *out, const mote_scene *scene, const mote_asset_pack *assets,
                       const mote_buffer *frames) {
    mote_buffer record = {0};
    mote_encode_record(&record, &mote_scene_type, scene, MOTE_OMIT_DEFAULTS);
    mote_reader fields = mote_read(record.data, record.size);
    mote_cbor_put(out, MOTE_CBOR_MAP, mote_cbor_get(&fields, MOTE_CBOR_MAP) + 2 + (frames != NULL));
    mote_cbor_put_text(out, "engine");
    mote_cbor_put(out, MOTE_CBOR_UNSIGNED, MOTE_ENGINE_VERSION);
    mote_put_bytes(out, fields.at, mote_remaining(&fields));
    mote_cbor_put_text(out, "assets");
    mote_cbor_put(out, MOTE_CBOR_MAP, assets->hashes.count);
    mote_put_bytes(out, assets->pairs.data, assets->pairs.size);
    if (frames)
        put_byte_string(out, "recording", frames->data, frames->size);
    bool ok = !record.failed && !out->failed && !(frames && frames->failed);
    mote_buffer_free(&record);
    return ok;
}

typedef struct {
    const mote_context *context;
    mote_asset_pack pack;
    mote_error *error;
    bool ok;
} packing;

static void pack_asset(void *data, const char *hash) {
    packing *p = data;
    if (!p->ok || mote_map_find(&p->pack.hashes, hash))
        return;
    mote_buffer bytes = {0};
    p->ok = (p->context->read_asset(p->context->owner, hash, &bytes) ||
             mote_fail(p->error, MOTE_NOT_FOUND, NULL, "asset %s cannot be read", hash)) &&
            (mote_asset_pack_add(&p->pack, hash, bytes.data, bytes.size) || mote_fail_memory(p->error));
    mote_buffer_free(&bytes);
}

bool mote_playable_compile(mote_playable *playable, const mote_context *context, mote_error *error) {
    packing p = {.context = context, .error = error, .ok = true};
    if (context && context->read_asset)
        mote_document_assets(&playable->document, pack_asset, &p);
    mote_buffer_free(&playable->compiled);
    bool ok = p.ok && (mote_put_compiled(&playable->compiled, playable->document.scene, &p.pack, NULL) ||
                       mote_fail_memory(error));
    mote_asset_pack_free(&p.pack);
    return ok;
}

static bool read_compiled(const char *bytes, size_t size, mote_playable *playable, mote_error *error) {
    mote_compiled compiled;
    bool is_sound = mote_compiled_read(&compiled, (const uint8_t *)bytes, size);
    uint64_t engine = compiled.engine;
    if (is_sound) {
        if (compiled.is_recording)
            mote_warn_of_engine(engine, playable->warning);
        playable->compiled = compiled.bytes;
        compiled.bytes = (mote_buffer){0};
    }
    mote_compiled_free(&compiled);
    if (engine > MOTE_ENGINE_VERSION)
        return mote_fail(error, MOTE_INVALID, NULL,
                         "this file was compiled for engine version %" PRIu64
                         ", and this release reads up to %d: upgrade Mote",
                         engine, MOTE_ENGINE_VERSION);
    return is_sound || mote_fail(error, MOTE_MALFORMED, NULL, "this compiled file is damaged");
}

/* No UTF-8 text begins with the byte that opens a CBOR map. */
static bool is_compiled(const char *bytes, size_t size) {
    mote_reader start = mote_read(bytes, size);
    return mote_cbor_next_is(&start, MOTE_CBOR_MAP);
}

size_t mote_largest_playable(const char *start, size_t size) {
    return is_compiled(start, size) || mote_is_recording(start, size) ? MOTE_LARGEST_RECORDING : LARGEST_SCENE;
}

static bool read_any(const char *bytes, size_t size, const mote_context *context, mote_playable *playable,
                     mote_error *error) {
    *playable = (mote_playable){0};
    size_t limit = mote_largest_playable(bytes, size);
    if (size > limit)
        return mote_fail(error, MOTE_TOO_LARGE, NULL, "the file is larger than %zu MiB", limit >> 20);
    if (is_compiled(bytes, size))
        return read_compiled(bytes, size, playable, error);
    if (mote_is_recording(bytes, size))
        return mote_recording_compile(bytes, size, &playable->compiled, playable->warning, error);
    return mote_document_read(bytes, size, context, &playable->document, error) &&
           mote_playable_compile(playable, context, error);
}

bool mote_playable_read(const char *bytes, size_t size, const mote_context *context, mote_playable *playable,
                        mote_error *error) {
    errno = 0;
    bool ok = read_any(bytes, size, context, playable, error);
    /* The engine's decoders give one answer for bad bytes and for no memory, and a sound file must not be blamed. */
    return (!ok || playable->warning[0]) && errno == ENOMEM ? mote_fail_memory(error) : ok;
}

void mote_playable_free(mote_playable *playable) {
    mote_buffer_free(&playable->compiled);
    mote_document_free(&playable->document);
}
