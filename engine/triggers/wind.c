#include "engine/triggers/trigger.h"

typedef struct {
    mote_random above;
} wind;

static const mote_field fields[] = {
    MOTE_FIELD(RANDOM, wind, above, "m/s", "Each particle has its own, so a stronger gust takes more of them.",
               .initial = {2}, .max = 1e6),
};

static mote_condition test(const mote_binding *binding, const mote_chunk_step *step, uint32_t i) {
    uintw id = chunk_id(&step->chunk, i);
    floatw speed = step->has_wind ? vec3w_length(step->wind[i]) : floatw_splat(0);
    floatw limit = floatw_at_least(floatw_draw(((const wind *)binding->parameters)->above, id, binding->key, 0), 0);
    return holds_from(speed > limit * binding->frame.scale, floatw_random(id, binding->key, 1));
}

MOTE_TRIGGER(wind) = {
    MOTE_TYPE("wind", wind, fields, "The system's and the scene's winds, added up where it is, rise above a speed."),
    .test = test};
