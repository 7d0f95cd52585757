/* The field tables of a scene's air and an effect's stir. */
#include "engine/schema/formulas.h"
#include "engine/schema/scene.h"

static const mote_field air_fields[] = {
    MOTE_FIELD(VECTOR, mote_air, size, "m",
               "The sides of its box. A 0 makes it flat, and the same at every depth. Absent: there is no air.",
               .max = MOTE_MAX_METERS, .flags = MOTE_OPTIONAL | MOTE_JUMPS),
    MOTE_FIELD(COUNT, mote_air, cells, "", "Along its longest side. Absent: 128 when it is flat, and 32 when solid.",
               .min = 4, .max = 256, .flags = MOTE_OPTIONAL),
    MOTE_FIELD(VECTOR, mote_air, center, "m", "Where its middle is.", MOTE_ANY_PLACE),
    MOTE_FIELD(VECTOR, mote_air, rotation, "°", "Euler XYZ, about its middle.", .min = -1e6, .max = 1e6,
               .flags = MOTE_WRAPS),
    MOTE_FIELD(NUMBER, mote_air, calm, "1/s", "Its speed decays as exp(−calm × time).", .initial = {0.5f}, .max = 60),
    MOTE_FIELD(NUMBER, mote_air, curl, "1/s",
               "How hard its eddies are spun up again. At several times `calm`, it never comes to rest.",
               .initial = {1}, .max = 60),
};

const mote_type mote_air_type =
    MOTE_TYPE("air", mote_air, air_fields, "A box of incompressible flow, which effects stir and particles follow.");

static const mote_field stir_fields[] = {
    MOTE_FIELD(NUMBER, mote_stir, radius, "m", "How far from the effect it reaches. Absent: it does not stir.",
               .max = MOTE_MAX_METERS, .flags = MOTE_OPTIONAL),
    MOTE_FIELD(NUMBER, mote_stir, strength, "",
               "How firmly the air is drawn along. At 1 it takes up most of the effect's speed as that passes.",
               .initial = {1}, .max = 100),
    MOTE_FIELD(VECTOR, mote_stir, velocity, "m/s", "Added to the effect's own, in its frame: a fan or a jet.",
               MOTE_ANY_PLACE),
};

const mote_type mote_stir_type =
    MOTE_TYPE("stir", mote_stir, stir_fields, "Pushes the scene's air as the effect moves.");

void mote_keep_from_others(mote_effect *effect) {
    mote_field_free(mote_type_field(&mote_effect_type, "influences"), &effect->influences);
    mote_drop_formulas(effect, &effect->stir, sizeof effect->stir);
    effect->stir.radius = MOTE_UNSET;
}
