#include "engine/schema/formulas.h"

#include "engine/bytecode/bytecode.h"

/* Room for the list's head that leaves a record aligned for any member. */
#define HEADER_SIZE 8

static mote_formula **head_of(void *record) {
    return (mote_formula **)record - 1;
}

static size_t offset_in(const void *record, const void *value) {
    return (size_t)((const char *)value - (const char *)record);
}

void *mote_record_allocate(size_t size) {
    char *memory = mote_allocate_zeroed(HEADER_SIZE + size);
    return memory ? memory + HEADER_SIZE : NULL;
}

void mote_record_release(void *record) {
    if (!record)
        return;
    mote_drop_formulas(record, record, SIZE_MAX);
    mote_release((char *)record - HEADER_SIZE);
}

/* The link to the first formula at or after `offset`. */
static mote_formula **link_to(void *record, size_t offset) {
    mote_formula **link = head_of(record);
    while (*link && (*link)->offset < offset)
        link = &(*link)->next;
    return link;
}

mote_formula *mote_formula_within(const void *record, const void *value, size_t size) {
    mote_formula *formula = record ? *link_to((void *)record, offset_in(record, value)) : NULL;
    return formula && formula->offset - offset_in(record, value) < size ? formula : NULL;
}

void mote_drop_formulas(void *record, const void *value, size_t size) {
    if (!record)
        return;
    size_t offset = offset_in(record, value);
    for (mote_formula **link = link_to(record, offset), *formula;
         (formula = *link) && formula->offset - offset < size;) {
        *link = formula->next;
        mote_buffer_free(&formula->code);
        mote_release(formula);
    }
}

void mote_move_formulas(void *record, const void *value, size_t size, void *copy) {
    MOTE_ASSERT(!mote_formulas_of(copy));
    size_t offset = offset_in(record, value);
    mote_formula **from = link_to(record, offset), **to = head_of(copy);
    for (mote_formula *formula; (formula = *from) && formula->offset - offset < size; to = &formula->next) {
        *from = formula->next;
        *to = formula;
        formula->next = NULL;
        formula->offset -= (uint32_t)offset;
    }
}

static uint32_t width_of(const mote_field *field) {
    return field->kind == MOTE_FIELD_COUNT ? 1
           : mote_key_width(field)         ? mote_key_width(field) - 1
                                           : mote_float_count(field);
}

bool mote_takes_formula(const mote_field *field) {
    if (field->kind == MOTE_FIELD_COUNT)
        return field->flags & MOTE_COMPUTED;
    return field->kind == MOTE_FIELD_FORMULA || (width_of(field) && !(field->flags & MOTE_LITERAL) &&
                                                 field->kind != MOTE_FIELD_TRACK && field->kind != MOTE_FIELD_TARGET);
}

bool mote_store_result(void *record, const mote_formula *formula, const double result[4]) {
    const mote_field *field = formula->field;
    void *value = (char *)record + formula->offset;
    bool is_variance = field->kind == MOTE_FIELD_RANDOM && formula->component == 1;
    double least = is_variance ? 0 : field->min, most = field->max;
    if (field->kind == MOTE_FIELD_COLOR || field->kind == MOTE_FIELD_GRADIENT)
        least = 0, most = 1;
    else if (field->kind == MOTE_FIELD_FORMULA)
        least = -MOTE_LARGEST_NUMBER, most = MOTE_LARGEST_NUMBER;
    if (mote_key_width(field))
        value = ((mote_keys *)value)->rows + 1;
    bool has_changed = false;
    for (uint32_t i = 0; i < formula->width; i++) {
        double kept = result[i] > most ? most : result[i] > least ? result[i] : least;
        if (field->kind == MOTE_FIELD_COUNT) {
            has_changed = *(uint32_t *)value != (uint32_t)(kept + 0.5);
            *(uint32_t *)value = (uint32_t)(kept + 0.5);
        } else {
            /* Adding 0 turns -0 into 0, so that equal values have equal bits. */
            float number = (float)kept + 0.0f;
            has_changed |= ((float *)value)[i] != number;
            ((float *)value)[i] = number;
        }
    }
    return has_changed;
}

static bool make_one_key(const mote_field *field, mote_keys *keys) {
    mote_field_free(field, keys);
    keys->rows = mote_allocate_zeroed(mote_key_width(field) * sizeof(float));
    keys->count = keys->rows != NULL;
    return keys->rows != NULL;
}

mote_formula *mote_add_formula(void *record, const mote_field *field, void *value, int component, const char *text,
                               size_t length) {
    MOTE_ASSERT(mote_takes_formula(field) && (field->kind != MOTE_FIELD_RANDOM || component != MOTE_WHOLE_FIELD));
    mote_formula *formula = mote_allocate_zeroed(sizeof *formula + length + 1);
    if (!formula || (mote_key_width(field) && !make_one_key(field, value))) {
        mote_release(formula);
        return NULL;
    }
    size_t first = component == MOTE_WHOLE_FIELD ? 0 : (size_t)component, offset = offset_in(record, value) + 4 * first;
    mote_formula **link = link_to(record, offset);
    *formula = (mote_formula){*link,
                              field,
                              component,
                              (uint32_t)offset,
                              component == MOTE_WHOLE_FIELD ? width_of(field) : 1,
                              .text = (char *)(formula + 1)};
    *link = formula;
    mote_copy(formula->text, text, length);
    double initial[4] = {0};
    for (uint32_t i = 0; i < formula->width; i++)
        initial[i] = field->initial[first + i];
    mote_store_result(record, formula, initial);
    return formula;
}

bool mote_accept_code(mote_formula *formula) {
    mote_formula_facts facts;
    const mote_field *field = formula->field;
    if (!mote_formula_check(&formula->code, &facts))
        return false;
    if (field->kind == MOTE_FIELD_FORMULA)
        formula->width = facts.type;
    formula->varies = facts.varies;
    formula->inputs = facts.inputs;
    formula->once_cost = facts.once_cost;
    formula->particle_cost = facts.particle_cost;
    formula->params = 0;
    for (uint32_t i = 0; i < facts.name_count; i++)
        formula->params |= facts.names[i].is_attribute ? 0 : mote_name_bit(facts.names[i].name);
    bool may_vary =
        field->flags & MOTE_VARIES && formula->component == (field->kind == MOTE_FIELD_RANDOM ? 0 : MOTE_WHOLE_FIELD);
    return facts.type == formula->width && (may_vary || !facts.varies);
}

typedef struct {
    mote_formula_visitor *visit;
    void *context;
} visiting;

static bool visit_fields(const visiting *run, const mote_type *type, void *record, void *fields, const mote_way *outer);

static bool visit_item(const visiting *run, const mote_way *way) {
    const mote_variant *item = way->item;
    return !item->value || visit_fields(run, mote_item_type(way->field, item), item->value, item->value, way);
}

static bool visit_fields(const visiting *run, const mote_type *type, void *record, void *fields,
                         const mote_way *outer) {
    bool goes_on = true, has_own = mote_formulas_of(record) != NULL;
    for (const mote_field *field = type->fields; goes_on && field && field < type->fields + type->field_count;
         field++) {
        void *value = mote_field_in(field, fields);
        mote_way way = {outer, field->name, field, field->kind == MOTE_FIELD_VARIANT ? value : NULL};
        if (way.item) {
            goes_on = visit_item(run, &way);
        } else if (field->kind == MOTE_FIELD_RECORD) {
            goes_on = visit_fields(run, field->type, record, value, &way);
        } else if (field->kind == MOTE_FIELD_MAP) {
            const mote_map *map = value;
            for (uint32_t i = 0; goes_on && i < map->count; i++)
                goes_on = visit_item(run, &(mote_way){&way, map->entries[i].name, field, &map->entries[i].item});
        } else if (has_own) {
            size_t end = offset_in(record, value) + mote_field_size(field);
            for (mote_formula *formula = *link_to(record, offset_in(record, value)), *next;
                 goes_on && formula && formula->offset < end; formula = next) {
                next = formula->next;
                goes_on = run->visit(run->context, record, formula, &way);
            }
        }
    }
    return goes_on;
}

bool mote_visit_formulas(const mote_type *type, void *record, mote_formula_visitor *visit, void *context) {
    return visit_fields(&(visiting){visit, context}, type, record, record, NULL);
}
