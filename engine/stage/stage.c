#include "engine/stage/stage.h"

static const mote_field fields[] = {MOTE_FIELD(VECTOR, mote_prop, position, "m", "Where it stands.", MOTE_ANY_PLACE)};
const mote_type mote_camera_type = MOTE_TYPE("camera", mote_prop, fields, "A point of view.", .roles = 0);
static const mote_type *const types[] = {&mote_camera_type};
const mote_family mote_props = {"prop", types, 1}, mote_lights = {"light", types, 1},
                  mote_backgrounds = {"background", types, 1}, mote_posts = {"post", types, 1};
