/* Makes pictures from views, whether they are a world's or a snapshot decoder's. */
#ifndef MOTE_PAINTER_H
#define MOTE_PAINTER_H

#include "engine/world/world.h"
#include "protocol/wire/meshes.h"
#include "protocol/wire/tailor.h"
#include "protocol/wire/trails.h"
#include "protocol/wire/turns.h"

typedef struct {
    const mote_scene *stage;
    double tick;
    uint32_t revision; /* changes whenever the stage, a look or the list of systems may have */
    uint32_t system_count;
    mote_view (*view)(void *source, uint32_t index, double tick);
    void *source;
    const mote_map *uploads; /* a snapshot stream's models; NULL for a world */
} mote_subject;

mote_subject mote_world_as_subject(mote_world *world);

typedef struct {
    uint32_t serial;
    mote_turn turn;
} mote_system_turn;

/* One for each system, in order. */
typedef struct {
    mote_system_turn *items;
    uint32_t count, capacity;
} mote_system_turns;

/* Zeroed, it is ready. */
typedef struct {
    mote_picture picture;
    mote_sprite *sprites;
    mote_batch *batches;
    uint32_t sprite_capacity, batch_capacity;
    mote_buffer description, next_description;
    mote_system_turns turns, last_turns;
    mote_trails trails;
    mote_tailor tailor;
    mote_meshes meshes;
    /* What the last picture was of. */
    bool has_painted;
    uint32_t subject_revision, subject_scales;
    mote_detail_limit detail;
} mote_painter;

void mote_painter_free(mote_painter *painter);
/* Call when the next subject has nothing to do with the last. */
void mote_painter_forget(mote_painter *painter);
/* NULL when it would be the last picture again, or memory runs out. `detail` may be NULL. */
const mote_picture *mote_paint(mote_painter *painter, const mote_subject *subject, const mote_detail_limit *detail);

#endif
