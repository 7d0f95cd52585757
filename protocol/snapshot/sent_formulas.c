#include "protocol/snapshot/sent_formulas.h"

#include "engine/looks/look.h"
#include "protocol/snapshot/sections.h"

#define MOTION_INPUTS ((1U << MOTE_INPUT_AGE) - 1)
#define VELOCITY_INPUTS (7U << MOTE_INPUT_VX)

/* What the formulas of one look read. */
typedef struct {
    uint32_t inputs, name_count;
    mote_formula_name names[MOTE_LOOK_PARTS * MOTE_FORMULA_MAX_NAMES];
} reading;

static bool has_name(const reading *read, const mote_formula_name *name) {
    for (const mote_formula_name *other = read->names; other < read->names + read->name_count; other++)
        if (other->is_attribute == name->is_attribute && mote_text_compare(other->name, name->name) == 0)
            return true;
    return false;
}

static void add_reading(reading *read, const mote_formula *formula, const mote_attribute_layout *layout) {
    mote_formula_facts facts;
    if (!formula || !mote_formula_check(&formula->code, &facts))
        return;
    read->inputs |= facts.inputs;
    for (const mote_formula_name *name = facts.names; name < facts.names + facts.name_count; name++)
        if (!has_name(read, name) &&
            (!name->is_attribute || mote_slot_of_attribute(layout, name->name, name->type) >= 0))
            read->names[read->name_count++] = *name;
}

static void put_texts_and_names(mote_buffer *out, const mote_view *view, const reading *read) {
    for (mote_look_part part = 0; part < MOTE_LOOK_PARTS; part++) {
        const mote_formula *formula = mote_look_formula_of(view->look, part);
        mote_put_text(out, formula ? formula->text : "");
        mote_put_block(out, formula ? formula->code.data : NULL, formula ? formula->code.size : 0);
    }
    mote_put_varint(out, read->name_count);
    for (const mote_formula_name *name = read->names; name < read->names + read->name_count; name++) {
        mote_put_text(out, name->name);
        mote_put_u8(out, (uint8_t)(name->type | (name->is_attribute ? MOTE_NAMES_AN_ATTRIBUTE : 0)));
    }
}

/* Also finds the attributes' slots. */
static void put_params(mote_buffer *out, mote_sent_formulas *formulas, const mote_look_scope *scope,
                       const reading *read) {
    formulas->attribute_count = 0;
    for (const mote_formula_name *name = read->names; name < read->names + read->name_count; name++) {
        double value[4] = {0};
        int slot = name->is_attribute ? mote_slot_of_attribute(scope->attributes, name->name, name->type) : -1;
        if (!name->is_attribute)
            scope->read_param(scope, name->name, value);
        for (int part = 0; part < (int)name->type; part++) {
            if (!name->is_attribute)
                mote_put_f32(out, (float)value[part]);
            else if (formulas->attribute_count < MOTE_MAX_ATTRIBUTES)
                formulas->slots[formulas->attribute_count++] = (uint8_t)(slot + part);
        }
    }
}

static void put_frame(mote_buffer *out, const mote_frame *frame, bool carries) {
    const mote_vec3 vectors[] = {frame->origin, frame->axis[0], frame->axis[1], frame->axis[2]};
    for (int i = 0; i < 12; i++)
        mote_put_f32(out, (&vectors[i / 3].x)[i % 3]);
    mote_put_f32(out, frame->scale);
    mote_put_u8(out, carries);
}

/* A FORMULAS section makes a viewer forget the others, so they are new with it. */
static bool keep(mote_sent_formulas *formulas, int body, mote_buffer *scratch) {
    bool is_whole = !scratch->failed, has_changed = mote_keep_body(&formulas->bodies[body], scratch);
    formulas->is_new[body] = has_changed || (body != MOTE_FORMULAS_BODY && formulas->is_new[MOTE_FORMULAS_BODY]);
    return is_whole && !formulas->bodies[body].failed;
}

bool mote_take_formulas(mote_sent_formulas *formulas, const mote_view *view, uint32_t span, mote_buffer *scratch) {
    const mote_look_scope *scope = &view->scope;
    uint64_t before = formulas->clock;
    mote_continue_formulas(formulas, span);
    if (!scope->read_param && !formulas->bodies[MOTE_FORMULAS_BODY].size)
        return true;
    reading read = {0};
    if (scope->read_param) {
        for (mote_look_part part = 0; part < MOTE_LOOK_PARTS; part++)
            add_reading(&read, mote_look_formula_of(view->look, part), scope->attributes);
        put_texts_and_names(scratch, view, &read);
    }
    bool ok = keep(formulas, MOTE_FORMULAS_BODY, scratch), is_new = formulas->is_new[MOTE_FORMULAS_BODY];
    put_params(scratch, formulas, scope, &read);
    ok &= keep(formulas, MOTE_PARAMS_BODY, scratch);
    if (read.inputs & MOTION_INPUTS)
        put_frame(scratch, &scope->frame, view->local && read.inputs & VELOCITY_INPUTS);
    ok &= keep(formulas, MOTE_FRAME_BODY, scratch);

    uint64_t clock = (uint64_t)(scope->time * MOTE_TICK_RATE + 0.5);
    formulas->reads_time = read.inputs & 1U << MOTE_INPUT_TIME;
    formulas->has_new_clock = is_new || clock != formulas->clock;
    formulas->clock_runs = formulas->has_new_clock ? is_new || clock != before : formulas->clock_runs;
    formulas->clock = clock;
    formulas->sets_attributes = scope->sets_attributes;
    return ok;
}

void mote_continue_formulas(mote_sent_formulas *formulas, uint32_t span) {
    mote_zero(formulas->is_new, sizeof formulas->is_new);
    formulas->has_new_clock = false;
    formulas->clock += formulas->clock_runs ? span : 0;
}

void mote_put_formula_sections(mote_buffer *out, const mote_sent_formulas *formulas, bool is_whole) {
    for (int body = 0; body < MOTE_FORMULA_BODIES; body++)
        if (is_whole || formulas->is_new[body])
            mote_put_section(out, MOTE_SECTION_FORMULAS + body, &formulas->bodies[body]);
    if (!is_whole && formulas->is_new[MOTE_FORMULAS_BODY] && !formulas->bodies[MOTE_FORMULAS_BODY].size)
        mote_close_block(out, mote_section_begin(out, MOTE_SECTION_FORMULAS));
    if (!formulas->reads_time || !(is_whole || formulas->has_new_clock))
        return;
    uint32_t start = mote_section_begin(out, MOTE_SECTION_TIME);
    mote_put_varint(out, formulas->clock);
    mote_put_u8(out, formulas->clock_runs);
    mote_close_block(out, start);
}

void mote_sent_formulas_free(mote_sent_formulas *formulas) {
    for (int body = 0; body < MOTE_FORMULA_BODIES; body++)
        mote_buffer_free(&formulas->bodies[body]);
}
