/* A pool's living particles, bit for bit and in order. */
#ifndef MOTE_KEY_FRAME_H
#define MOTE_KEY_FRAME_H

#include "engine/pool/pool.h"

void mote_put_key_frame(mote_buffer *out, mote_particle_pool *pool);
/* Appends them to `pool`. False when malformed or out of memory. */
bool mote_get_key_frame(mote_reader *in, mote_particle_pool *pool, const mote_kernels *kernels);

#endif
