#include "protocol/recording/recording.h"

#include "protocol/recording/encodings.h"
#include "protocol/recording/json_codec.h"
#include "protocol/recording/playable.h"
#include "protocol/upgrade/upgrade.h"
#include "protocol/wire/frames.h"
#include "protocol/wire/seek.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#define LONGEST_HEADING 4096
/* A recorder writes a line every few seconds, so a longer silence is a damaged tick, which could take years to
 * simulate. */
#define LONGEST_GAP ((uint64_t)3600 * MOTE_TICK_RATE)
#define LAST_TICK 1e12

typedef struct {
    mote_json_decoder decoder; /* lenient when the recording's engine is unknown, as a later one is */
    uint64_t engine, tick, ticks;
    bool has_heading, has_ended;
    mote_scene *first_scene;
    mote_buffer frames, scratch;
    mote_asset_pack assets;
} reading;

/* The next line that is not blank, without its ending. NULL after the last. */
static const char *next_line(const char **at, const char *end, size_t *size, uint32_t *number) {
    while (*at < end) {
        const char *line = *at, *stop = line;
        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        *size = (size_t)(stop - line);
        stop += end - stop > 1 && stop[0] == '\r' && stop[1] == '\n';
        *at = stop < end ? stop + 1 : end;
        ++*number;
        for (size_t i = 0; i < *size; i++)
            if (line[i] != ' ' && line[i] != '\t')
                return line;
    }
    return NULL;
}

bool mote_is_recording(const char *text, size_t size) {
    uint32_t number = 0;
    mote_error error;
    const char *line = next_line(&text, text + size, &size, &number);
    cJSON *heading = line && size <= LONGEST_HEADING ? mote_json_parse(line, size, &error) : NULL;
    bool is_recording = cJSON_GetObjectItem(heading, "recording") != NULL;
    cJSON_Delete(heading);
    return is_recording;
}

#define damaged(r, ...) mote_fail((r)->decoder.error, MOTE_INVALID, NULL, __VA_ARGS__)

static bool get_whole(reading *r, const cJSON *line, const char *key, uint64_t *value) {
    double number = cJSON_GetNumberValue(cJSON_GetObjectItem(line, key));
    bool is_whole = number >= 0 && number <= LAST_TICK && number == floor(number);
    *value = is_whole ? (uint64_t)number : 0;
    return is_whole || damaged(r, "\"%s\" must be a whole number", key);
}

static bool read_heading(reading *r, const cJSON *line) {
    uint64_t format;
    if (!get_whole(r, line, "recording", &format))
        return false;
    if (format < 1 || format > MOTE_RECORDING_VERSION)
        return damaged(r, "this recording is in format %" PRIu64 ", and this release reads up to %d: upgrade Mote",
                       format, MOTE_RECORDING_VERSION);
    r->has_heading = get_whole(r, line, "engine", &r->engine);
    r->decoder.lenient = r->engine != MOTE_ENGINE_VERSION && !mote_is_earlier_engine(r->engine);
    return r->has_heading;
}

static bool unpack(const cJSON *state, size_t most, mote_buffer *packed, mote_buffer *out) {
    if (!mote_bytes_from_json(state, packed))
        return false;
    unsigned long long size = ZSTD_getFrameContentSize(packed->data, packed->size);
    uint8_t *room = size && size <= most ? mote_put_space(out, size) : NULL;
    return room && ZSTD_decompress(room, size, packed->data, packed->size) == size;
}

/* Appends the payload of a SEEK, in today's form, to the frames. */
static bool read_state(reading *r, const cJSON *state) {
    uint32_t start = r->frames.size;
    bool is_old = mote_is_earlier_engine(r->engine);
    mote_buffer old = {0};
    bool is_read = start < MOTE_LARGEST_RECORDING &&
                   unpack(state, MOTE_LARGEST_RECORDING - start, &r->scratch, is_old ? &old : &r->frames) &&
                   (!is_old || mote_upgrade_seek(r->engine, mote_read(old.data, old.size), &r->frames));
    mote_buffer_free(&old);
    mote_world *world =
        is_read ? mote_world_from_seek(mote_read(r->frames.data + start, r->frames.size - start), false, NULL) : NULL;
    bool is_sound = world && mote_world_tick(world) == r->tick;
    mote_world_destroy(world);
    return is_sound || damaged(r, "the opening state is damaged");
}

static bool read_opening(reading *r, const cJSON *line) {
    mote_scene *scene = mote_record_create(&mote_scene_type);
    if (!scene)
        return mote_fail_memory(r->decoder.error);
    bool ok = get_whole(r, line, "tick", &r->tick) &&
              mote_value_from_json(&r->decoder, cJSON_GetObjectItem(line, "scene"), mote_place_root(scene));
    uint32_t frame = mote_frame_begin(&r->frames, MOTE_FRAME_OPENING);
    mote_put_varint(&r->frames, r->tick);
    uint32_t block = r->frames.size;
    mote_encode_record(&r->frames, &mote_scene_type, scene, MOTE_OMIT_DEFAULTS);
    mote_close_block(&r->frames, block);
    block = r->frames.size;
    const cJSON *state = r->decoder.lenient ? NULL : cJSON_GetObjectItem(line, "state");
    ok = ok && (!state || read_state(r, state));
    mote_close_block(&r->frames, block);
    mote_frame_end(&r->frames, frame);
    if (r->first_scene)
        mote_record_destroy(&mote_scene_type, scene);
    else
        r->first_scene = scene;
    return ok;
}

/* Leaves it in the scratch buffer. */
static bool read_edit(reading *r, const cJSON *json) {
    if (!mote_is_earlier_engine(r->engine))
        return mote_edit_from_json(&r->decoder, json, &r->scratch);
    mote_buffer old = {0};
    bool ok = mote_edit_from_json(&r->decoder, json, &old) &&
              (mote_upgrade_json_edit(r->engine, mote_read(old.data, old.size), &r->scratch) ||
               mote_fail_memory(r->decoder.error));
    mote_buffer_free(&old);
    return ok;
}

static bool read_moment(reading *r, const cJSON *line) {
    uint64_t tick;
    if (!get_whole(r, line, "tick", &tick))
        return false;
    if (!r->first_scene)
        return damaged(r, "a tick comes before the first scene");
    if (tick < r->tick || tick > r->tick + LONGEST_GAP)
        return damaged(r, "tick %" PRIu64 " cannot follow tick %" PRIu64, tick, r->tick);
    r->ticks += tick - r->tick;
    r->tick = tick;
    const cJSON *edit = cJSON_GetObjectItem(line, "edit"), *hash = cJSON_GetObjectItem(line, "hash");
    const char *digits = cJSON_GetStringValue(hash);
    if (edit && !read_edit(r, edit))
        return false;
    if (hash && (!digits || strspn(digits, "0123456789abcdefABCDEF") != 16 || digits[16]))
        return damaged(r, "a hash is 16 hex digits");
    if (edit)
        mote_put_edit(&r->frames, tick, r->scratch.data, r->scratch.size);
    else if (hash && r->engine == MOTE_ENGINE_VERSION)
        mote_put_hash(&r->frames, tick, strtoull(digits, NULL, 16));
    else
        mote_put_confirm(&r->frames, tick);
    return true;
}

static bool read_asset(reading *r, const cJSON *line) {
    const char *hash = cJSON_GetStringValue(cJSON_GetObjectItem(line, "asset"));
    if (!hash || !mote_bytes_from_json(cJSON_GetObjectItem(line, "bytes"), &r->scratch) ||
        !mote_has_hash(r->scratch.data, r->scratch.size, hash))
        return damaged(r, "an asset is damaged: its bytes do not have its hash");
    return mote_asset_pack_add(&r->assets, hash, r->scratch.data, r->scratch.size) ||
           mote_fail_memory(r->decoder.error);
}

static bool read_line(reading *r, const cJSON *line) {
    mote_buffer_clear(&r->scratch);
    r->has_ended = cJSON_GetObjectItem(line, "end") != NULL;
    if (!r->has_heading)
        return read_heading(r, line);
    if (cJSON_GetObjectItem(line, "recording"))
        return damaged(r, "a second recording starts here");
    if (cJSON_GetObjectItem(line, "asset"))
        return read_asset(r, line);
    return cJSON_GetObjectItem(line, "scene") ? read_opening(r, line) : read_moment(r, line);
}

static bool read_lines(reading *r, const char *text, const char *end) {
    mote_error *error = r->decoder.error;
    uint32_t number = 0;
    size_t size;
    for (const char *line; (line = next_line(&text, end, &size, &number));) {
        cJSON *json = mote_json_parse(line, size, error);
        /* Only a last line with no ending can be one that a crash cut off. */
        if (!json && line + size == end && error->status != MOTE_NO_MEMORY) {
            r->has_ended = false;
            break;
        }
        bool ok = json && read_line(r, json);
        cJSON_Delete(json);
        if (!ok) {
            error->line = number;
            return false;
        }
    }
    return r->first_scene || damaged(r, "the recording ends before its first scene");
}

void mote_warn_of_engine(uint64_t engine, char warning[MOTE_WARNING_SIZE]) {
    warning[0] = 0;
    if (engine != MOTE_ENGINE_VERSION)
        snprintf(warning, MOTE_WARNING_SIZE,
                 "recorded with engine version %" PRIu64 " and played with %d, so it is alike but not identical%s",
                 engine, MOTE_ENGINE_VERSION,
                 engine > MOTE_ENGINE_VERSION ? ", and lacks what was under way when it began: upgrade Mote" : "");
}

static void warn(const reading *r, char warning[MOTE_WARNING_SIZE]) {
    mote_warn_of_engine(r->has_heading ? r->engine : MOTE_ENGINE_VERSION, warning);
    size_t used = strlen(warning);
    if (!r->has_ended)
        snprintf(warning + used, MOTE_WARNING_SIZE - used, "%sthe recording is cut off after %.1f s", used ? "; " : "",
                 (double)r->ticks / MOTE_TICK_RATE);
}

bool mote_recording_compile(const char *text, size_t size, mote_buffer *compiled, char warning[MOTE_WARNING_SIZE],
                            mote_error *error) {
    reading r = {.decoder.error = error};
    bool ok = read_lines(&r, text, text + size) &&
              (mote_put_compiled(compiled, r.first_scene, &r.assets, &r.frames) || mote_fail_memory(error));
    warn(&r, warning);
    mote_record_destroy(&mote_scene_type, r.first_scene);
    mote_buffer_free(&r.frames);
    mote_buffer_free(&r.scratch);
    mote_asset_pack_free(&r.assets);
    return ok;
}
