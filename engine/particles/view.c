#include "engine/particles/view.h"

const mote_word mote_channel_defaults[MOTE_CHANNELS] = {
    [MOTE_SIZE] = {0.1f},      [MOTE_COLOR] = {.bits = 0xffffffffU}, [MOTE_ASPECT] = {1}, [MOTE_ENERGY] = {1},
    [MOTE_INVERSE_MASS] = {1}, [MOTE_WIND_RESPONSE] = {1},
};
