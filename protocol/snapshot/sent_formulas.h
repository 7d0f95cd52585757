/* The formulas of a system's look, and all that they read besides particles, as an encoder follows them. Only what a
 * formula reads is taken, and a look with none takes nothing. */
#ifndef MOTE_SNAPSHOT_SENT_FORMULAS_H
#define MOTE_SNAPSHOT_SENT_FORMULAS_H

#include "engine/particles/view.h"

/* The bodies of three sections, in the order of their types. */
enum { MOTE_FORMULAS_BODY, MOTE_PARAMS_BODY, MOTE_FRAME_BODY, MOTE_FORMULA_BODIES };

/* Zeroed, it has none. */
typedef struct {
    mote_buffer bodies[MOTE_FORMULA_BODIES];
    bool is_new[MOTE_FORMULA_BODIES]; /* since the last capture */
    bool reads_time, clock_runs, has_new_clock;
    uint64_t clock;
    uint32_t attribute_count;           /* numbers */
    uint8_t slots[MOTE_MAX_ATTRIBUTES]; /* where the world has each */
    bool sets_attributes;
} mote_sent_formulas;

/* Brings them `span` ticks on, to `view`, which has its scope. `scratch` is empty before and after. False when out of
 * memory. */
bool mote_take_formulas(mote_sent_formulas *formulas, const mote_view *view, uint32_t span, mote_buffer *scratch);
/* The same for a system that has left the world. */
void mote_continue_formulas(mote_sent_formulas *formulas, uint32_t span);
/* The sections for what is new, or for everything. */
void mote_put_formula_sections(mote_buffer *out, const mote_sent_formulas *formulas, bool is_whole);
void mote_sent_formulas_free(mote_sent_formulas *formulas);

#endif
