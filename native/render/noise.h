/* The tiling noise that smoke, flame, water and surfaces are cut from: the same as web/render/noise.ts makes. */
#ifndef MOTE_NOISE_H
#define MOTE_NOISE_H

#include "native/render/gpu.h"

/* Uniform in [0, 1). */
double mote_unit_hash(uint32_t key);
/* Sets a named thing apart from its like. */
uint32_t mote_seed_of(const char *name);

GLuint mote_noise_create(mote_gpu *gpu);

#endif
