/* The half of an encoder that reads the world. A capture is a copy of all that one snapshot needs, so the other half
 * (encoder.c) can work on another thread while the world steps on. Observing may overlap that work, since it only reads
 * what was captured and writes to observers of its own, which the next capture takes over. */
#ifndef MOTE_SNAPSHOT_CAPTURE_H
#define MOTE_SNAPSHOT_CAPTURE_H

#include "picture/rotation.h"
#include "protocol/snapshot/sections.h"
#include "protocol/wire/tiers.h"

/* What drawing a system takes besides its look and its particles. */
typedef struct {
    mote_rotation rotation;
    bool collides;    /* and leaves trails */
    uint8_t halvings; /* of its particles, by the tier */
} mote_drawing_hints;

#define MOTE_NO_HINTS ((mote_drawing_hints){.rotation = MOTE_NO_ROTATION})

typedef struct {
    char effect[MOTE_NAME_SIZE], name[MOTE_NAME_SIZE];
    mote_view view; /* with no names, look or particles */
    mote_subset particles;
    mote_observer observed; /* between the last two captures */
    mote_buffer look;
    mote_sent_formulas formulas;
    mote_drawing_hints hints;
    bool is_new, has_new_look;
    /* The rest is encoder.c's. */
    mote_drawing_hints sent_hints;
    mote_predictor predictor;
    uint32_t costly_snapshots, residual_snapshots;
} mote_followed_system;

typedef struct {
    mote_followed_system *items;
    uint32_t count, capacity;
} mote_system_list;

/* Zeroed, it is ready. */
typedef struct {
    uint32_t tier;
    /* As of the last capture. */
    bool started, failed;
    bool is_revised; /* the world has been edited since the capture before */
    uint64_t tick;
    uint32_t span, revision;
    float tolerance;
    mote_buffer stage, meshes;
    mote_buffer news; /* the sections for whichever of those two changed */
    mote_system_list systems, previous;
    uint32_t particles[MOTE_TIERS]; /* about how many each tier would hold */
    /* Since then. */
    mote_observers observers;
    mote_buffer mesh_names, scratch;
    mote_buffer new_meshes; /* MESHES sections; `failed` when observing ran out of memory */
} mote_capture;

void mote_capture_observe(mote_capture *capture, mote_world *world);
void mote_capture_take(mote_capture *capture, mote_world *world);
void mote_capture_free(mote_capture *capture);

#endif
