/* What the CPU works out of a stored system's sizes and colours (gpu_store.h), and sends in place of those channels.
 *
 * For most looks that is nothing. A formula is multiplied into its channel, and the shader does the rest of the look.
 * One that reads only what a particle keeps for life is *steady*: it is worked out when its page's fixed arrays are
 * sent, and costs nothing after that. Any other is left to the shader (look_code.h) once a system of sprites is large
 * enough to be worth a program of its own. A look that the shader cannot finish is shaded whole, in every picture. */
#ifndef MOTE_PICTURE_SHADING_H
#define MOTE_PICTURE_SHADING_H

#include "engine/step/kernels.h"
#include "picture/look_code.h"

#define MOTE_SHADED_CHANNELS (1U << MOTE_SIZE | 1U << MOTE_COLOR)

/* Zeroed, it is ready. */
typedef struct {
    bool is_whole;
    uint32_t channels, changing; /* a bit for each that the CPU makes, and for those of them that are not steady */
    mote_look_formula formulas[MOTE_LOOK_PARTS];
    uint32_t hashes[MOTE_LOOK_PARTS];    /* of all that each reads but particles; 0 for no formula */
    uint32_t waits[MOTE_LOOK_PARTS];     /* how many more pictures that must stay the same for it to be steady */
    bool is_translated[MOTE_LOOK_PARTS]; /* it is in `code` */
    mote_look_code code;
    uint32_t attribute_channels; /* a bit for each channel that stands for an attribute which the code reads */
} mote_shading;

void mote_shading_free(mote_shading *shading);

/* Once for each picture. */
void mote_shading_follow(mote_shading *shading, const mote_view *view);

/* Points those `channels` of `chunk` that the CPU makes into `shades`, and the attributes' channels at
 * their arrays. Only the `count` in `slots` are wanted, or with
 * NULL all. Returns a bit for each channel that now holds just those, closed up. */
uint32_t mote_shading_apply(const mote_shading *shading, const mote_view *view, uint32_t channels,
                            const uint16_t *slots, uint32_t count, mote_chunk *chunk, mote_shades *shades);

#endif
