/* What shaders/lib/textures.glsl needs from a renderer: the noise, and facts about the built-in textures. */
#ifndef MOTE_PICTURE_TEXTURES_H
#define MOTE_PICTURE_TEXTURES_H

#include "engine/base/math.h"
#include "picture/render_constants.h"

/* The tiling noise that smoke, flame, water and surfaces are cut from: MOTE_NOISE_SIZE squared texels of four bytes,
 * which the caller releases. NULL when out of memory. */
uint8_t *mote_noise_texels(void);
/* Uniform in [0, 1). */
double mote_unit_hash(uint32_t key);
/* Gives each named prop, light or effect a pattern or flicker of its own. */
uint32_t mote_seed_of(const char *name);
/* A built-in texture's mean alpha, which a sprite keeps when it is too small to show its shape. 0 for any other name.
 */
float mote_texture_coverage(const char *name);

#endif
