/* The reader of engine 1's forms. What it reads is frozen: every number and order of that engine is written down here,
 * and today's tables are reached only by name. What it writes follows today's engine. */
#ifndef MOTE_UPGRADE_ENGINE1_H
#define MOTE_UPGRADE_ENGINE1_H

#include "engine/world/world.h"

typedef enum {
    MOTE_ENGINE1_FLOATS,          /* `number` of them */
    MOTE_ENGINE1_OPTIONAL_FLOATS, /* the same, but none by default */
    MOTE_ENGINE1_KEYS,            /* rows of `number` floats */
    MOTE_ENGINE1_RECORD,
    MOTE_ENGINE1_VARIANT, /* of type `number` by default */
    MOTE_ENGINE1_OPTIONAL_VARIANT,
    MOTE_ENGINE1_MAP,
    MOTE_ENGINE1_TYPED_MAP,
} mote_engine1_kind;

/* A field that could ease, or that held others. A list of them ends with a NULL name. */
typedef struct mote_engine1_field mote_engine1_field;
struct mote_engine1_field {
    const char *name;
    uint8_t kind, number;
    /* The fields of a record, or of a map's entries. Where things have a type: a record for each, by its number. */
    const mote_engine1_field *inside;
};

/* engine1_tables.c */
extern const mote_engine1_field mote_engine1_root;
/* One entry of `map`, as a record or a variant. */
mote_engine1_field mote_engine1_entry(const mote_engine1_field *map);
/* The one of `list` with that name, or NULL. */
const mote_engine1_field *mote_engine1_named(const mote_engine1_field *list, const char *name);

/* These four are a mote_upgrader's. */
bool mote_engine1_scene_field(const char *name, mote_reader *in, mote_buffer *out);
bool mote_engine1_edit(mote_reader edit, mote_buffer *out);
bool mote_engine1_json_edit(mote_reader edit, mote_buffer *out);
bool mote_engine1_seek(mote_reader seek, mote_buffer *out);

/* engine1_edits.c: a scene's CBOR map. */
bool mote_engine1_scene(mote_reader *in, mote_buffer *out);
/* engine1_show.c, for a recording's scene. */
bool mote_engine1_keep_cue_changes(mote_scene *scene);
/* engine1_checkpoint.c */
bool mote_engine1_checkpoint(mote_reader in, mote_buffer *out);
/* engine1_eases.c. `scene` is the CBOR map that the world's scene came from. */
bool mote_engine1_read_eases(mote_reader *in, mote_reader scene, mote_world *world);
/* engine1_plan.c. `world` has the control state of the plan's moment, and is left with the key frames' particles. */
bool mote_engine1_plan(mote_reader plan, mote_world *world, mote_buffer *out);

#endif
