/* What every look has: the part that becomes each sprite's size and colour. The rest of a look is for renderers. */
#ifndef MOTE_LOOK_H
#define MOTE_LOOK_H

#include "engine/models/models.h"
#include "engine/schema/scene.h"

typedef struct {
    float rate, duty, depth, softness, start;
} mote_blink;

/* Every look's struct starts with one. */
typedef struct {
    mote_keys size, size_alt;
    mote_keys color, color_alt;
    mote_keys heat_color;
    mote_blink blink;
} mote_look;

typedef struct {
    float seconds, width, brightness;
    uint32_t points;
    mote_keys color;
} mote_trail;

/* The part of `strands` and `surface` that shapes their geometry. A surface has no fibers. */
typedef struct {
    uint32_t fibers, flutes;
    float spread, taper;
} mote_body_look;

/* NULL for any other look. */
const mote_body_look *mote_look_of_body(const mote_variant *look);

#define MOTE_MAX_TRAIL_POINTS 64

extern const mote_type mote_blink_type;

/* Writes the look for a viewer, with every default, and with its lengths and speeds times its effect's `scale`. */
void mote_describe_look(mote_buffer *out, const mote_variant *look, float scale);
bool mote_look_is_ribbon(const mote_variant *look);
bool mote_look_is_fragments(const mote_variant *look);
/* Whether it is a sprite that `axis` aims. */
bool mote_look_has_axis(const mote_variant *look);
/* The trail that each particle of this look leaves, or NULL for none. */
const mote_trail *mote_look_trail(const mote_variant *look);
/* The model that this look shows and into how many pieces it is broken, or NULL for none. */
mote_model_use *mote_look_model(const mote_variant *look, uint32_t *pieces);

#define MOTE_LOOK_FIELDS                                                                                               \
    MOTE_FIELD(CURVE, mote_look, size, "", "Multiplies the particle's size over its life.", .initial = {1},            \
               .max = 1e4),                                                                                            \
        MOTE_FIELD(CURVE, mote_look, size_alt, "", "Each particle takes its own random blend of `size` and this.",     \
                   .flags = MOTE_OPTIONAL, .max = 1e4),                                                                \
        MOTE_FIELD(GRADIENT, mote_look, color, "", "Multiplies the particle's colour over its life.",                  \
                   .initial = {1, 1, 1, 1}, .max = 1),                                                                 \
        MOTE_FIELD(GRADIENT, mote_look, color_alt, "",                                                                 \
                   "Each particle takes its own random blend of `color` and this.", .flags = MOTE_OPTIONAL, .max = 1), \
        MOTE_FIELD(GRADIENT, mote_look, heat_color, "", "Multiplies the particle's colour by its heat, 0 to 1.",       \
                   .flags = MOTE_OPTIONAL, .max = 1),                                                                  \
        MOTE_FIELD(RECORD, mote_look, blink, "", "Flashes each particle at its own phase.", .type = &mote_blink_type)

#endif
