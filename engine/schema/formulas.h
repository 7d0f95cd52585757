/* Formulas in fields. A formula does not take its field's place: it is kept in a list beside the record, and the world
 * writes its result into the field (world/formulas.c). Whatever reads fields therefore sees plain numbers, and a record
 * with no formulas costs one null pointer.
 *
 * That pointer lies just before the record, so a `record` here is one from mote_record_create or mote_record_allocate,
 * and never a copy of one. A record that is inline in another uses the list of the outer one. */
#ifndef MOTE_FORMULAS_H
#define MOTE_FORMULAS_H

#include "engine/schema/fields.h"

/* As a component: all of the field. */
#define MOTE_WHOLE_FIELD (-1)

typedef struct mote_formula mote_formula;
struct mote_formula {
    mote_formula *next; /* by offset */
    const mote_field *field;
    int component;   /* of a vector or a random quantity, or MOTE_WHOLE_FIELD */
    uint32_t offset; /* in the record, of the first number that it gives */
    uint32_t width;  /* how many it gives; 0 until a MOTE_FIELD_FORMULA has its code */
    char *text;
    mote_buffer code; /* empty until the document has compiled `text` */
    /* From the code. */
    bool varies; /* between particles, so the field does not hold its value */
    uint32_t inputs;
    uint64_t params; /* the mote_name_bit of each that it reads */
    float once_cost, particle_cost;
};

/* Names may share a bit, so a set of these tells only which names are certainly not in it. */
static inline uint64_t mote_name_bit(const char *name) {
    return (uint64_t)1 << mote_mix_text(0, name) % 64;
}

/* Zeroed storage with no formulas, or NULL. Releasing frees the formulas too, and does nothing for NULL. */
void *mote_record_allocate(size_t size);
void mote_record_release(void *record);

static inline mote_formula *mote_formulas_of(const void *record) {
    return ((mote_formula *const *)record)[-1];
}

/* The first formula in the `size` bytes at `value`, or NULL. `record` may be NULL. */
mote_formula *mote_formula_within(const void *record, const void *value, size_t size);

static inline mote_formula *mote_formula_at(const void *record, const void *value) {
    return mote_formula_within(record, value, 1);
}

bool mote_takes_formula(const mote_field *field);
/* Gives the field stored at `value`, or a component of it, a formula with no code yet, and a value that counts as set.
 * NULL when out of memory. */
mote_formula *mote_add_formula(void *record, const mote_field *field, void *value, int component, const char *text,
                               size_t length);
/* Call it once the formula has its `code`. False when that is malformed, or does not suit the field. */
bool mote_accept_code(mote_formula *formula);
/* `record` is NULL for a value that no record holds, which has none. */
void mote_drop_formulas(void *record, const void *value, size_t size);
/* Moves those in the `size` bytes at `value` to `copy`, a record with none that holds those bytes. */
void mote_move_formulas(void *record, const void *value, size_t size, void *copy);

/* Keeps `result` within the field's range and writes it there. Returns whether that changed the field. */
bool mote_store_result(void *record, const mote_formula *formula, const double result[4]);

/* The way down to a field, from its end. A step into a variant or a map's entry has the `item`. */
typedef struct mote_way mote_way;
struct mote_way {
    const mote_way *outer;
    const char *name;
    const mote_field *field;
    const mote_variant *item;
};

/* Stops at the first visit that returns false, and returns whether there was none. A visit may drop its formula. */
typedef bool mote_formula_visitor(void *context, void *record, mote_formula *formula, const mote_way *way);
bool mote_visit_formulas(const mote_type *type, void *record, mote_formula_visitor *visit, void *context);

#endif
