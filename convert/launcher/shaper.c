#include "convert/launcher/shaper.h"

#include "convert/launcher/launcher.h"
#include "engine/base/math.h"
#include "protocol/document/built_in_font.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* The same name comes again and again, and a cue's text is baked several times over, so short results are kept. A
 * result takes the place that its key's hash gives it. */
#define REMEMBERED 64
#define LARGEST_REMEMBERED (32 << 10)

static struct { mote_buffer key, shaped; } memories[REMEMBERED];
static pthread_mutex_t memory_lock = PTHREAD_MUTEX_INITIALIZER;

static bool recall(size_t place, const mote_buffer *key, mote_buffer *shaped) {
    pthread_mutex_lock(&memory_lock);
    bool found = memories[place].key.size == key->size && !memories[place].shaped.failed &&
                 mote_same_bytes(memories[place].key.data, key->data, key->size);
    if (found)
        mote_put_bytes(shaped, memories[place].shaped.data, memories[place].shaped.size);
    pthread_mutex_unlock(&memory_lock);
    return found;
}

static void remember(size_t place, const mote_buffer *key, const mote_buffer *shaped) {
    if (shaped->size > LARGEST_REMEMBERED)
        return;
    pthread_mutex_lock(&memory_lock);
    mote_buffer_free(&memories[place].key);
    mote_buffer_free(&memories[place].shaped);
    mote_put_bytes(&memories[place].key, key->data, key->size);
    mote_put_bytes(&memories[place].shaped, shaped->data, shaped->size);
    pthread_mutex_unlock(&memory_lock);
}

static bool put_request(const mote_context *context, const char *text, const char *font, mote_buffer *request,
                        mote_error *error) {
    static const char *const variables[] = {MOTE_FONT_VARIABLES};
    for (size_t i = 0; i < MOTE_COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        mote_put_text(request, value ? value : "");
    }
    mote_put_text(request, text);
    uint32_t start = request->size;
    if (font && !(context->read_asset && context->read_asset(context->owner, font, request)))
        return mote_fail(error, 500, NULL, "the font %s could not be read", font);
    mote_close_block(request, start);
    return !request->failed || mote_fail_memory(error);
}

static bool convert(const mote_context *context, const char *text, const char *font, mote_buffer *shaped,
                    mote_error *error) {
    mote_buffer request = {0};
    char reason[MOTE_REASON_SIZE];
    bool ok = put_request(context, text, font, &request, error);
    int result = ok ? mote_run_converter("text", request.data, request.size, shaped, NULL, reason) : MOTE_CONVERTED;
    mote_buffer_free(&request);
    if (result != MOTE_CONVERTED)
        return mote_fail(error, font && result == MOTE_CONVERT_REFUSED ? MOTE_INVALID : 500, NULL,
                         "the text cannot be set%s: %s", font ? " in this font" : "", reason);
    return ok;
}

bool mote_shape_text(const mote_context *context, const char *text, const char *font, mote_buffer *shaped,
                     mote_error *error) {
    char *normalized = mote_normalize_text(text);
    if (!normalized)
        return mote_fail_memory(error);
    bool ok = true;
    if (font || !mote_is_plain_text(normalized)) {
        mote_buffer key = {0};
        mote_put_text(&key, font ? font : "");
        mote_put_text(&key, normalized);
        size_t place = mote_mix_text(mote_mix_text(0, font ? font : ""), normalized) % REMEMBERED;
        if (key.failed)
            ok = mote_fail_memory(error);
        else if (!recall(place, &key, shaped) && (ok = convert(context, normalized, font, shaped, error)))
            remember(place, &key, shaped);
        mote_buffer_free(&key);
    }
    free(normalized);
    return ok;
}
