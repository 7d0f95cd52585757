#include "engine/triggers/trigger.h"

#define DECLARE(name) extern MOTE_TRIGGER(name);
#define TRIGGER(name) &MOTE_WIDE(mote_##name##_trigger),
#define TYPE(name) &MOTE_WIDE(mote_##name##_trigger).type,

MOTE_TRIGGERS(DECLARE)

const mote_trigger *const MOTE_WIDE(mote_trigger_list)[] = {MOTE_TRIGGERS(TRIGGER)};
static const mote_type *const types[] = {MOTE_TRIGGERS(TYPE)};
const mote_family MOTE_WIDE(mote_triggers) = {"trigger", types, MOTE_COUNT_OF(types)};
