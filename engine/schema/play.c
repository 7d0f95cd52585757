/* The field table of a scene's `play`. */
#include "engine/schema/scene.h"

typedef struct {
    bool allowed;
} permission;

static const mote_field permission_fields[] = {
    MOTE_FIELD(BOOL, permission, allowed, "", "Whether players may play it."),
};

static const mote_type permission_type =
    MOTE_TYPE("permission", permission, permission_fields, "True for a preset that players may play.", .is_bare = true);

static const mote_field fields[] = {
    MOTE_FIELD(TEXT, mote_play_settings, preset, "",
               "The effect that each player is. Absent: the scene takes no players.",
               .flags = MOTE_OPTIONAL | MOTE_REFERENCE),
    MOTE_FIELD(COUNT, mote_play_settings, max, "", "The most players at once. The budget counts this many.",
               .initial = {32}, .max = MOTE_MAX_PLAYERS),
    MOTE_FIELD(VARIANT, mote_play_settings, region, "",
               "Players are kept inside this shape. Absent: within 1,000 m of the origin on each axis.",
               .family = &mote_shapes, .role = MOTE_SHAPE_HOLDS_PLAYERS, .flags = MOTE_OPTIONAL),
    MOTE_FIELD(MAP, mote_play_settings, presets, "", "The presets that the role `play` may play as one-shots.",
               .type = &permission_type),
    MOTE_FIELD(TEXT, mote_play_settings, shared, "",
               "An effect of the scene that emits at every player, in its tint, so that a crowd shares its systems.",
               .flags = MOTE_OPTIONAL | MOTE_REFERENCE),
};

const mote_type mote_play_type =
    MOTE_TYPE("play", mote_play_settings, fields, "Lets people join the scene as players.");
