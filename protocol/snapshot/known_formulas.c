#include "protocol/snapshot/known_formulas.h"

#include "engine/looks/look.h"
#include "picture/rotation.h"
#include "protocol/snapshot/sections.h"

typedef struct {
    char name[MOTE_NAME_SIZE];
    uint32_t width;
    float value[4], last_value[4]; /* at this snapshot and the one before */
} known_param;

struct mote_known_formulas {
    mote_buffer code[MOTE_LOOK_PARTS];
    mote_attribute_layout attributes;
    known_param *params;
    uint32_t param_count, param_capacity;
    mote_frame frame, last_frame;
    float left; /* the share of the interval that is still to come, in the last scope */
    uint64_t clock;
    bool clock_runs, carries;
    bool is_new; /* in this snapshot, so nothing is known of the one before */
};

void mote_known_formulas_destroy(mote_known_formulas *formulas) {
    if (!formulas)
        return;
    for (mote_look_part part = 0; part < MOTE_LOOK_PARTS; part++)
        mote_buffer_free(&formulas->code[part]);
    mote_release(formulas->params);
    mote_release(formulas);
}

void mote_advance_formulas(mote_known_formulas *formulas, uint32_t span) {
    if (!formulas)
        return;
    formulas->is_new = false;
    formulas->clock += formulas->clock_runs ? span : 0;
    formulas->last_frame = formulas->frame;
    for (uint32_t i = 0; i < formulas->param_count; i++)
        mote_copy(formulas->params[i].last_value, formulas->params[i].value, sizeof formulas->params[i].value);
}

static bool get_name(mote_known_formulas *formulas, mote_reader *in) {
    known_param param = {0};
    if (!mote_get_text(in, param.name, sizeof param.name))
        return false;
    uint32_t kind = mote_get_u8(in);
    param.width = kind & ~MOTE_NAMES_AN_ATTRIBUTE;
    if (param.width < MOTE_FORMULA_NUMBER || param.width > MOTE_FORMULA_COLOR)
        return false;
    if (kind & MOTE_NAMES_AN_ATTRIBUTE)
        return mote_add_attribute(&formulas->attributes, param.name, param.width);
    if (!mote_reserve(&formulas->params, &formulas->param_capacity, formulas->param_count + 1, sizeof param))
        return false;
    formulas->params[formulas->param_count++] = param;
    return true;
}

static bool get_code_and_names(mote_known_formulas *formulas, mote_reader *in) {
    formulas->is_new = true;
    formulas->frame = mote_frame_identity();
    for (mote_look_part part = 0; part < MOTE_LOOK_PARTS; part++) {
        mote_get_block(in);
        mote_reader code = mote_get_block(in);
        mote_put_bytes(&formulas->code[part], code.at, mote_remaining(&code));
        if (formulas->code[part].failed)
            return false;
    }
    uint64_t count = mote_get_varint(in);
    bool ok = count <= (uint64_t)MOTE_LOOK_PARTS * MOTE_FORMULA_MAX_NAMES;
    for (; ok && count; count--)
        ok = get_name(formulas, in);
    return ok;
}

static bool get_frame(mote_known_formulas *formulas, mote_reader *in) {
    mote_frame *frame = &formulas->frame;
    mote_vec3 *const vectors[] = {&frame->origin, &frame->axis[0], &frame->axis[1], &frame->axis[2]};
    for (int i = 0; i < 12; i++)
        (&vectors[i / 3]->x)[i % 3] = mote_get_f32(in);
    frame->scale = mote_get_f32(in);
    formulas->carries = mote_get_u8(in);
    return frame->scale > 0;
}

bool mote_get_formula_section(mote_known_formulas **formulas, uint8_t type, mote_reader *in) {
    mote_known_formulas *known = *formulas;
    if (type == MOTE_SECTION_FORMULAS) {
        mote_known_formulas_destroy(known);
        *formulas = known = mote_remaining(in) ? mote_allocate_zeroed(sizeof *known) : NULL;
        return !mote_remaining(in) || (known && get_code_and_names(known, in));
    }
    if (!known)
        return false;
    if (type == MOTE_SECTION_FRAME)
        return get_frame(known, in);
    if (type == MOTE_SECTION_TIME) {
        known->clock = mote_get_varint(in);
        known->clock_runs = mote_get_u8(in);
        return true;
    }
    for (uint32_t i = 0; i < known->param_count; i++)
        for (uint32_t part = 0; part < known->params[i].width; part++)
            known->params[i].value[part] = mote_get_f32(in);
    return true;
}

bool mote_give_formulas(const mote_known_formulas *formulas, mote_variant *look) {
    static const char *const names[MOTE_LOOK_PARTS] = {"size", "color"};
    mote_drop_formulas(look->value, look->value, SIZE_MAX);
    for (mote_look_part part = 0; formulas && part < MOTE_LOOK_PARTS; part++) {
        const mote_buffer *code = &formulas->code[part];
        if (!code->size)
            continue;
        const mote_field *field = mote_type_field(mote_looks.types[look->kind], names[part]);
        mote_keys *keys = mote_look_keys(look, part);
        mote_formula *formula = mote_add_formula(look->value, field, keys, MOTE_WHOLE_FIELD, "", 0);
        if (formula)
            mote_put_bytes(&formula->code, code->data, code->size);
        if (!formula || formula->code.failed)
            return false;
        /* It may be a later version's. */
        if (!mote_accept_code(formula))
            mote_drop_formulas(look->value, keys, sizeof *keys);
    }
    return true;
}

static void read_param(const mote_look_scope *scope, const char *name, double value[4]) {
    const mote_known_formulas *formulas = scope->source;
    double left = formulas->left;
    for (uint32_t i = 0; i < formulas->param_count; i++) {
        const known_param *param = &formulas->params[i];
        for (uint32_t part = 0; part < param->width && mote_text_compare(param->name, name) == 0; part++)
            value[part] = param->value[part] + ((double)param->last_value[part] - param->value[part]) * left;
    }
}

mote_look_scope mote_scope_at(mote_known_formulas *formulas, mote_interpolation *interpolation) {
    interpolation->attribute_count = formulas ? formulas->attributes.count : 0;
    interpolation->is_carried = false;
    if (!formulas)
        return (mote_look_scope){0};
    const mote_frame *to = &formulas->frame, *from = formulas->is_new ? to : &formulas->last_frame;
    uint32_t span = interpolation->predictor->span;
    float left = formulas->left = span && !formulas->is_new ? interpolation->ticks_back / (float)span : 0;
    mote_rotation turn = mote_rotation_between(mote_rotation_of(from), mote_rotation_of(to), 1 - left);
    mote_frame frame = {mote_add(to->origin, mote_scale(mote_sub(from->origin, to->origin), left)),
                        {turn.axis[0], turn.axis[1], turn.axis[2]},
                        to->scale + (from->scale - to->scale) * left};
    if (formulas->carries && !mote_same_words(from, to, sizeof *to))
        mote_carry_interpolation(interpolation, from, to, &frame);
    double ticks = (double)formulas->clock - (formulas->clock_runs ? interpolation->ticks_back : 0);
    return (mote_look_scope){.time = ticks > 0 ? ticks / MOTE_TICK_RATE : 0,
                             .frame = frame,
                             .attributes = &formulas->attributes,
                             .read_param = read_param,
                             .source = formulas};
}
