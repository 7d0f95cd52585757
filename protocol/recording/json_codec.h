/* The engine's values and edits as JSON, and back, without loss. Only names are written, never an engine's own numbers,
 * so another engine version can read them. Values are written as in a document, except that a colour which hex cannot
 * hold is [r, g, b, a], and what the compiler made is there too: a cue's edit, and other bytes as base64. A formula is
 * {"formula": text, "code": base64}. */
#ifndef MOTE_RECORDING_JSON_CODEC_H
#define MOTE_RECORDING_JSON_CODEC_H

#include "engine/schema/binary.h"
#include "engine/schema/place.h"
#include "engine/schema/shared.h"
#include "protocol/document/json.h"

typedef struct {
    mote_detail detail;
    bool as_document;                                 /* colours are rounded to hex, and nothing compiled is written */
    void (*note_asset)(void *data, const char *hash); /* may be NULL */
    void *data;
    bool failed; /* malformed input, or no memory */
    int depth;
    mote_distinct_bytes *written; /* in the value at hand */
} mote_json_encoder;

cJSON *mote_value_to_json(mote_json_encoder *encoder, mote_place place);
cJSON *mote_edit_to_json(mote_json_encoder *encoder, mote_reader edit);

typedef struct {
    bool lenient; /* skips the names that this engine lacks, instead of failing */
    mote_error *error;
} mote_json_decoder;

/* `place` holds its default, or for an entry is zeroed. It is safe to free afterwards in any case. */
bool mote_value_from_json(const mote_json_decoder *decoder, const cJSON *json, mote_place place);
bool mote_edit_from_json(const mote_json_decoder *decoder, const cJSON *json, mote_buffer *edit);
/* Fails for a name that this engine lacks, unless it is lenient. */
bool mote_unknown_name(const mote_json_decoder *decoder, const char *what, const char *name);
/* The number of the type `name` in the family of `field`; the family's count when there is none. */
uint32_t mote_kind_named(const mote_field *field, const char *name);

/* Makes `place`, whose `value` is NULL, hold its default in storage of its own; and frees that. */
bool mote_place_create(mote_place *place);
void mote_place_destroy(mote_place *place);

#endif
