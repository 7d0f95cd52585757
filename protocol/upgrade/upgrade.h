/* Converts what an earlier engine stored into today's forms, so that nothing else needs to know the old ones.
 *
 * Scenes are CBOR keyed by name, and carry over almost as they are. Edits, checkpoints and plans use an engine's own
 * numbers and order of fields, which change between versions. So each earlier engine has a frozen reader here, with
 * its own copy of those numbers, which finds today's fields by name. An edit is rewritten operation by operation. A
 * checkpoint or a key frame is read into a world of today's engine, which then saves it in today's form.
 *
 * Only data is converted. It then plays with today's physics, so its hashes are dropped. Each call appends to `out`,
 * and is false when the input is malformed or memory runs out. */
#ifndef MOTE_UPGRADE_UPGRADE_H
#define MOTE_UPGRADE_UPGRADE_H

#include "engine/base/bytes.h"

/* Whether `engine` is an earlier version. The calls below take no other. */
bool mote_is_earlier_engine(uint64_t engine);
/* A whole compiled file (protocol/playback/compiled.h). */
bool mote_upgrade_compiled(uint64_t engine, mote_reader file, mote_buffer *out);
/* The payload of a SEEK. */
bool mote_upgrade_seek(uint64_t engine, mote_reader seek, mote_buffer *out);
/* An edit that was read from a recording's JSON, which has only names. It has today's form already, but may have meant
 * something else. */
bool mote_upgrade_json_edit(uint64_t engine, mote_reader edit, mote_buffer *out);

/* The frozen reader of one engine version's forms. Engine N's files are engineN_*.c. */
typedef struct {
    /* The CBOR value of the scene's field `name`. */
    bool (*scene_field)(const char *name, mote_reader *in, mote_buffer *out);
    bool (*edit)(mote_reader edit, mote_buffer *out);
    bool (*json_edit)(mote_reader edit, mote_buffer *out);
    bool (*seek)(mote_reader seek, mote_buffer *out);
} mote_upgrader;

#endif
