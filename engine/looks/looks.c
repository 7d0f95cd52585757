#include "engine/looks/look.h"

static const mote_field blink_fields[] = {
    MOTE_FIELD(NUMBER, mote_blink, rate, "Hz", "Flashes a second; 0 for none.", .max = 60),
    MOTE_FIELD(NUMBER, mote_blink, duty, "", "The share of each period that is lit.", .initial = {0.5f}, .max = 1),
    MOTE_FIELD(NUMBER, mote_blink, depth, "", "How much alpha the dark part loses.", .initial = {1}, .max = 1),
    MOTE_FIELD(NUMBER, mote_blink, softness, "", "0 switches; 1 twinkles smoothly.", .max = 1),
    MOTE_FIELD(NUMBER, mote_blink, start, "", "The share of life that passes before it begins.", .max = 1),
};

const mote_type mote_blink_type = MOTE_TYPE("blink", mote_blink, blink_fields, "Flashing.", .roles = 0);

typedef struct {
    mote_look look;
    uint32_t blend;
} sprite;

static const mote_field sprite_fields[] = {
    MOTE_LOOK_FIELDS,
    MOTE_FIELD(WORD, sprite, blend, "", "How it combines with what is behind.", MOTE_WORDS("alpha", "additive")),
};

static const mote_type sprite_type =
    MOTE_TYPE("sprite", sprite, sprite_fields, "A picture that faces the camera.", .roles = 0);

static const mote_type *const types[] = {&sprite_type};
const mote_family mote_looks = {"look", types, MOTE_COUNT_OF(types)};
