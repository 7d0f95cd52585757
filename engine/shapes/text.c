#include "engine/shapes/mask.h"

static const mote_field fields[] = {
    MOTE_FIELD(TEXT, mote_text_figure, text, "", "What it says, on one line or several.", .flags = MOTE_OPTIONAL),
    MOTE_FIELD(WORD, mote_text_figure, align, "", "How shorter lines stand against the longest.",
               MOTE_WORDS("center", "left", "right")),
    MOTE_FIGURE_FIELDS("The height of a capital letter."),
};

MOTE_SHAPE(text) = {MOTE_TYPE("text", mote_text_figure, fields,
                              "Letters that stand upright and face +Z, which is outward.", .roles = MOTE_SHAPE_EMITS),
                    .sample = MOTE_WIDE(mote_sample_figure)};
