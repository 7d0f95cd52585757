/* The formulas that a world works out once a tick, and the params that they read. formulas.c explains the method. */
#ifndef MOTE_WORLD_FORMULAS_H
#define MOTE_WORLD_FORMULAS_H

#include "engine/formula/formula.h"
#include "engine/schema/params.h"
#include "engine/shapes/shape.h"
#include "engine/world/state.h"

/* Every param, as a set of mote_name_bit. */
#define MOTE_ALL_PARAMS UINT64_MAX

/* What a context points at. */
typedef struct {
    const mote_scene *scene;
    const mote_effect *effect;
    const mote_frame *frame;
    bool reads_earlier; /* the place that a followed effect had a tick ago */
} mote_param_reader;

/* The time and the params of `effect`, or with NULL of the scene, for a field whose frame in the world is `frame`. The
 * result points at `reader`, and that at `frame`. */
mote_formula_context mote_context_in(mote_param_reader *reader, const mote_world *world,
                                     const mote_effect_state *effect, const mote_frame *frame);
/* The frame in the world of an operator's or a trigger's fields; or, with no `placement`, of any other of a system's.
 */
mote_frame mote_frame_of_fields(const mote_effect_state *effect, const mote_system_state *system,
                                const mote_placement *placement);

/* Lists the formulas of each definition that is new or has been written to. False when out of memory. */
bool mote_list_formulas(mote_world *world);
void mote_free_formula_list(mote_formula_list *list);
/* Replaces with its result each formula of a one-shot that sets a time. Whether a one-shot has finished must not depend
 * on later changes to params, since copies of a world drop it in different ticks. */
void mote_settle_formulas(const mote_scene *scene, mote_effect *effect);

/* Brings formulas and poses up to date after a change that took no time. `changed` is the params that it touched. */
void mote_refresh_formulas(mote_world *world, uint64_t changed);
/* The same, with targets too. This changes the control state, so only what every copy of a world does may call it. */
void mote_refresh_targets(mote_world *world, uint64_t changed);
/* Moves the effects to the end of a tick whose clocks and eases have been advanced, with their formulas. */
void mote_step_formulas(mote_world *world, uint64_t changed, bool has_eases);
/* Poses or moves one effect with its formulas, as it prewarms. `ticks_ago` counts back from the present. */
void mote_prewarm_formulas(mote_world *world, mote_effect_state *effect, uint64_t ticks_ago, bool moves);

/* Whether a formula may change its births from tick to tick. */
bool mote_formulas_vary_emission(const mote_world *world, const mote_effect_state *effect);

/* targets.c. Listing is false when out of memory. Following returns whether it found an effect for the first time. */
bool mote_list_targets(mote_world *world);
void mote_age_targets(mote_world *world);
bool mote_follow_targets(mote_world *world);
/* A one-shot that is followed stays, whatever its particles do. */
bool mote_is_followed(const mote_world *world, const mote_effect_state *effect);
/* Ticks until the first and the last of the followed effects that will end do so; MOTE_NO_TICK and 0 when none will.
 * False when no effect is followed. */
bool mote_ticks_left_to_follow(const mote_world *world, uint64_t *first, uint64_t *last);

#endif
