/* A batch of births into one system: the way from ids to particles in its pool. */
#ifndef MOTE_BIRTHS_H
#define MOTE_BIRTHS_H

#include "engine/world/state.h"

typedef struct {
    mote_spawn_batch batch;
    mote_world *world;
    mote_effect_state *effect;
    mote_system_state *system;
    mote_emit_source source;
    mote_vec3 headings[MOTE_CHUNK_SIZE]; /* of bodies: the way each was thrown, in the effect's frame */
    bool has_formulas;                   /* in the emitter, its shape or the system's attributes */
    bool needs_order;                    /* the emitter's shape, or an operator's, is ordered */
    double first_index, burst_size;
    uint32_t inherited_attributes; /* a bit for each slot that parents fill */
} mote_births;

void mote_births_begin(mote_births *births, mote_world *world, mote_effect_state *effect, mote_system_state *system);
void mote_births_take_emitter(mote_births *births, const mote_emitter *emitter, uint32_t key);
/* How many more the batch can take before it must be drawn and delivered. With 0 and an empty batch, drop the rest. */
uint32_t mote_births_room(const mote_births *births);
void mote_births_drop(mote_births *births, uint64_t count);

/* Adds `count` with ids from `id` up. The first has `ticks_left` of the tick to live, and each next `gap` less. */
void mote_births_add(mote_births *births, uint32_t id, uint32_t count, float ticks_left, float gap);
/* Before drawing. */
void mote_births_remove_first(mote_births *births, uint32_t count);

/* Gives `count` of the batch, from slot `at`, indexes that start `offset` after `first_index`. */
static inline void mote_births_number(mote_births *births, uint32_t at, uint32_t count, uint32_t offset) {
    for (uint32_t i = 0; (births->has_formulas || births->needs_order) && i < count; i++)
        births->batch.indexes[at + i] = (float)(offset + i);
}

/* Runs the kernel `emit` on the batch. The source's emitter is the births' own, or a copy of it. */
void mote_births_emit(mote_births *births, const mote_emit_source *source);
/* Gives the batch its values from `source`. */
void mote_births_draw(mote_births *births);
/* After drawing: one channel's values, as an array that may be changed. */
mote_word *mote_births_channel(mote_births *births, mote_channel channel);
/* Steps the batch to the end of the tick, adds it to the pool and empties it. Its events go to `world->events`. */
void mote_births_deliver(mote_births *births);
/* The same for any spawn batch that has the channels which the step writes. */
void mote_births_release(mote_births *births, mote_spawn_batch *batch);

/* spawn_bodies.c, for a system of bodies: noting the headings before the batch is drawn, and delivering it. */
void mote_births_aim(mote_births *births);
void mote_births_spawn_bodies(mote_births *births);

#endif
