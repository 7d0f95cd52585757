/* Snapshot mode: quantised, predicted particle state, for viewers that do not simulate. */
#ifndef MOTE_SNAPSHOT_SNAPSHOT_H
#define MOTE_SNAPSHOT_SNAPSHOT_H

#include "picture/builder.h"
#include "protocol/wire/tiers.h"

#define MOTE_SNAPSHOT_TICKS 3

typedef struct mote_snapshot_encoder mote_snapshot_encoder;

/* An encoder follows one world. NULL when out of memory. */
mote_snapshot_encoder *mote_snapshot_encoder_create(void);
/* Before the first snapshot. The default is tier 0. */
void mote_snapshot_encoder_set_tier(mote_snapshot_encoder *encoder, uint32_t tier);
void mote_snapshot_encoder_destroy(mote_snapshot_encoder *encoder);
/* Call it before each step of the world. Snapshots then also show the particles and systems that come and go between
 * two of them, and keep the dying out of colliders. When memory runs out, the next snapshot fails. */
void mote_snapshot_observe(mote_snapshot_encoder *encoder, mote_world *world);
/* Appends a SNAPSHOT frame: the change since the last call. Meant for every MOTE_SNAPSHOT_TICKS ticks, and correct
 * after any number, 0 included. When memory runs out `out->failed` is set and the encoder is fit only to destroy. */
void mote_snapshot_encode(mote_snapshot_encoder *encoder, mote_world *world, mote_buffer *out);
/* The same in two steps. The first copies what is needed of the world. The second, and mote_snapshot_put_key, may then
 * run on another thread while the world is stepped and observed. Each capture must be encoded before the next. */
void mote_snapshot_capture(mote_snapshot_encoder *encoder, mote_world *world);
void mote_snapshot_encode_capture(mote_snapshot_encoder *encoder, mote_buffer *out);
/* About how many particles of the last capture an encoder of `tier` would hold. */
uint32_t mote_snapshot_particles_at_tier(const mote_snapshot_encoder *encoder, uint32_t tier);
/* The memory that it holds. Not during a capture. */
size_t mote_snapshot_encoder_bytes(const mote_snapshot_encoder *encoder);
/* Appends a KEY frame: the exact state of a decoder that has read every snapshot so far. */
void mote_snapshot_put_key(const mote_snapshot_encoder *encoder, mote_buffer *out);

typedef struct mote_snapshot_decoder mote_snapshot_decoder;

mote_snapshot_decoder *mote_snapshot_decoder_create(void);
void mote_snapshot_decoder_destroy(mote_snapshot_decoder *decoder);
/* Each takes a frame's payload, which starts with its tick as a varint.
 * False when it is malformed or memory runs out; the decoder is then fit only to destroy. */
bool mote_snapshot_read_key(mote_snapshot_decoder *decoder, mote_reader payload);
bool mote_snapshot_read(mote_snapshot_decoder *decoder, mote_reader payload);

/* Of the newest snapshot read. */
uint64_t mote_snapshot_tick(const mote_snapshot_decoder *decoder);
uint32_t mote_snapshot_span(const mote_snapshot_decoder *decoder);
uint32_t mote_snapshot_particles(const mote_snapshot_decoder *decoder);
/* The scene without its effects, operators and cues. */
const mote_scene *mote_snapshot_stage(const mote_snapshot_decoder *decoder);
/* Changes whenever the stage, a look or the list of systems has. */
uint32_t mote_snapshot_revision(const mote_snapshot_decoder *decoder);
uint32_t mote_snapshot_system_count(const mote_snapshot_decoder *decoder);
/* A system at `tick`, which is clamped to lie between the last two snapshots. `live` is an upper bound.
 * Valid until the next read, or view of that system. Its chunks are valid until the next of any system. */
mote_view mote_snapshot_view(mote_snapshot_decoder *decoder, uint32_t index, double tick);
/* What mote_build_picture needs to draw every system at `tick`. */
mote_picture_input mote_snapshot_picture_input(mote_snapshot_decoder *decoder, double tick);

#endif
