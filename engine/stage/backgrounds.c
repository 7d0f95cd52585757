#include "engine/stage/stage.h"

static const mote_field sky_fields[] = {
    MOTE_FIELD(COLOR, mote_background, zenith, "", "The colour overhead.", .initial = {0.02f, 0.027f, 0.055f, 1}),
    MOTE_FIELD(COLOR, mote_background, horizon, "", "The colour at the horizon, and of fog.",
               .initial = {0.1f, 0.12f, 0.18f, 1}),
    MOTE_FIELD(COLOR, mote_background, glow, "", "Added low in the sky round `sun`, as at dusk.",
               .initial = {0, 0, 0, 1}),
    MOTE_FIELD(VECTOR, mote_background, sun, "", "Points toward the glow.", .initial = {0, 0, -1},
               .flags = MOTE_NONZERO, MOTE_ANY_PLACE),
    MOTE_FIELD(NUMBER, mote_background, stars, "", "How bright the stars are.", .max = 10),
    MOTE_FIELD(NUMBER, mote_background, clouds, "", "How much thin cloud there is.", .max = 1),
    MOTE_FIELD(NUMBER, mote_background, fog, "1/m", "What lies d metres away keeps exp(-fog × d) of its colour.",
               .max = 10),
    MOTE_FIELD(BOOL, mote_background, floor, "", "Hints at the ground, at y = 0, while the scene has no props.",
               .initial = {1}),
};

static const mote_field color_fields[] = {
    MOTE_FIELD(COLOR, mote_background, color, "", "The colour.", .initial = {0, 0, 0, 1}),
};

static const mote_type sky =
    MOTE_TYPE("sky", mote_background, sky_fields, "A sky that shades to the horizon.", .roles = 0);
static const mote_type color = MOTE_TYPE("color", mote_background, color_fields, "One flat colour.", .roles = 0);

static const mote_type *const types[] = {&sky, &color};
const mote_family mote_backgrounds = {"background", types, MOTE_COUNT_OF(types)};
