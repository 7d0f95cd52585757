#include "engine/schema/scene.h"

static const mote_field feedback_fields[] = {
    MOTE_FIELD(NUMBER, mote_feedback, seconds, "s", "The afterimage fades to 1% in this time; 0 for none.", .max = 30),
    MOTE_FIELD(NUMBER, mote_feedback, gain, "", "How much of the particles each tick adds to it.", .initial = {0.5f},
               .max = 100),
    MOTE_FIELD(NUMBER, mote_feedback, blur, "", "How far it spreads in its first second, in picture heights.",
               .initial = {0.01f}, .max = 0.1),
    MOTE_FIELD(VECTOR, mote_feedback, drift, "1/s", "Picture heights to the right and up, and growth from the centre.",
               .min = -10, .max = 10),
    MOTE_FIELD(NUMBER, mote_feedback, turn, "°/s", "Turns it anticlockwise about the centre.", .min = -3600,
               .max = 3600),
    MOTE_FIELD(GRADIENT, mote_feedback, palette, "", "Its colour by strength, faint to full. Absent: the particles'.",
               .flags = MOTE_OPTIONAL, .max = 1),
    MOTE_FIELD(NUMBER, mote_feedback, cycle, "Hz", "How often the palette rolls right round.", .min = -60, .max = 60),
};

const mote_type mote_feedback_type =
    MOTE_TYPE("feedback", mote_feedback, feedback_fields, "An afterimage that blurs, drifts and fades.", .roles = 0);

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, mote_post, exposure, "", "Multiplies all light.", .initial = {1}, .max = 100),
    MOTE_FIELD(NUMBER, mote_post, bloom, "", "How much the brightest parts glow; 0 for none.", .initial = {0.5f},
               .max = 10),
    MOTE_FIELD(WORD, mote_post, tone, "", "Light too bright for the screen rolls off, or is cut off.",
               MOTE_WORDS("soft", "clip")),
    MOTE_FIELD(NUMBER, mote_post, vignette, "", "How much the corners darken.", .max = 1),
    MOTE_FIELD(RECORD, mote_post, feedback, "", "An afterimage of the particles.", .type = &mote_feedback_type),
};

const mote_type mote_post_type = MOTE_TYPE("post", mote_post, fields, "The finish of the picture.", .roles = 0);
