/* The feedback pass: an image that particles are added to, which blurs, drifts and fades by the scene's clock. */
#ifndef MOTE_AFTERIMAGE_H
#define MOTE_AFTERIMAGE_H

#include "native/render/target.h"

/* A mote_feedback with its palette as texels. Equal settings have equal bytes. */
typedef struct {
    float seconds, gain, blur, turn, cycle;
    mote_vec3 drift;
    uint32_t has_palette;
    uint8_t palette[MOTE_PALETTE_SIZE * 4];
} mote_afterimage_settings;

/* Zeroed, it is unused. */
typedef struct {
    bool in_use, has_begun;
    uint32_t owner; /* the serial of the system that last fed it */
    mote_afterimage_settings settings;
    mote_render_target newer, older;
    GLuint palette;
    double tick, fed_at;
} mote_afterimage;

/* Draws the particles as they are at `tick` into `target`, times `strength`. */
typedef void mote_deposit(void *data, const mote_afterimage *image, const mote_render_target *target, double tick,
                          float strength);

mote_afterimage_settings mote_afterimage_settings_of(const mote_feedback *feedback);
void mote_afterimage_set(mote_afterimage *image, const mote_afterimage_settings *settings);
/* Brings it up to `tick`, in the shape of `scene`. `deposit` may be NULL. */
void mote_afterimage_advance(mote_gpu *gpu, mote_afterimage *image, const mote_render_target *scene, double tick,
                             mote_deposit *deposit, void *data);
/* Draws it over the bound target. */
void mote_afterimage_show(mote_gpu *gpu, const mote_afterimage *image, double tick);
/* Whether all that was ever added has faded away. */
bool mote_afterimage_is_spent(const mote_afterimage *image);
void mote_afterimage_free(mote_afterimage *image);

#endif
