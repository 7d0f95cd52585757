/* Engine 1 named an eased number by its ordinal, counting from 1, in a visit to every float of the scene that could
 * ease, defaults included. This makes that visit again over the stored CBOR, with today's scene alongside. Each ease is
 * its ordinal, `from` and `to`, and the ticks elapsed and in all. An ordinal of 0 ends the list. */
#include "engine/schema/cbor.h"
#include "engine/world/state.h"
#include "protocol/upgrade/engine1.h"

typedef struct {
    mote_world *world;
    mote_reader *in;
    uint64_t visited, next;
} visit;

/* A failed reader stands for a value that was left out, as a default was. */
static mote_reader member(mote_reader map, const char *name) {
    char key[MOTE_NAME_SIZE];
    for (uint32_t left = mote_cbor_get(&map, MOTE_CBOR_MAP); left && mote_cbor_get_text(&map, key, sizeof key);
         left--) {
        if (mote_text_compare(key, name) == 0)
            return map;
        mote_cbor_skip(&map, 1);
    }
    mote_reject(&map);
    return map;
}

/* NULL when today's scene has no such number. */
static float *number_in(const mote_place *place, uint64_t index) {
    if (!place->value || place->is_entry)
        return NULL;
    const mote_keys *keys = place->value;
    if (mote_key_width(place->field))
        return index < (uint64_t)keys->count * mote_key_width(place->field) ? keys->rows + index : NULL;
    return index < mote_float_count(place->field) ? (float *)place->value + index : NULL;
}

static void visit_floats(visit *v, uint64_t count, const mote_place *place) {
    mote_world *world = v->world;
    for (uint64_t done = v->visited; v->next > done && v->next <= v->visited + count;) {
        mote_ease ease = {.number = number_in(place, v->next - v->visited - 1)};
        ease.from = mote_get_f32(v->in);
        ease.to = mote_get_f32(v->in);
        ease.elapsed = (uint32_t)mote_get_varint(v->in);
        ease.length = (uint32_t)mote_get_varint(v->in);
        if (!mote_reserve(&world->eases, &world->ease_capacity, world->ease_count + 1, sizeof ease))
            world->failed = true;
        else if (ease.number)
            world->eases[world->ease_count++] = ease;
        done = v->next;
        v->next = mote_get_varint(v->in);
        if (v->next && v->next <= done)
            mote_reject(v->in);
    }
    v->visited += count;
}

static void visit_field(visit *v, const mote_engine1_field *field, mote_reader value, const mote_place *place);

static void visit_record(visit *v, const mote_engine1_field *fields, mote_reader value, const mote_place *place) {
    for (const mote_engine1_field *field = fields; field->name && v->next; field++) {
        mote_place child = mote_place_child(place, field->name);
        visit_field(v, field, member(value, field->name), &child);
    }
}

static void visit_variant(visit *v, const mote_engine1_field *field, mote_reader value, const mote_place *place) {
    char name[MOTE_NAME_SIZE];
    mote_reader tag = member(value, "type");
    const mote_engine1_field *type = field->kind == MOTE_ENGINE1_VARIANT ? &field->inside[field->number] : NULL;
    if (mote_cbor_get_text(&tag, name, sizeof name))
        type = mote_engine1_named(field->inside, name);
    if (type)
        visit_record(v, type->inside, value, place);
}

static void visit_map(visit *v, const mote_engine1_field *field, mote_reader map, const mote_place *place) {
    mote_engine1_field entry = mote_engine1_entry(field);
    char name[MOTE_NAME_SIZE];
    for (uint32_t left = mote_cbor_get(&map, MOTE_CBOR_MAP); left && mote_cbor_get_text(&map, name, sizeof name);
         left--) {
        mote_place child = mote_place_child(place, name);
        visit_field(v, &entry, map, &child);
        mote_cbor_skip(&map, 1);
    }
}

static void visit_field(visit *v, const mote_engine1_field *field, mote_reader value, const mote_place *place) {
    bool is_given = !value.failed && !mote_cbor_take_null(&value);
    if (!is_given)
        mote_reject(&value);
    switch ((mote_engine1_kind)field->kind) {
    case MOTE_ENGINE1_FLOATS:
    case MOTE_ENGINE1_OPTIONAL_FLOATS:
        /* A direction that is a word has no floats. */
        if (is_given ? !mote_cbor_next_is(&value, MOTE_CBOR_TEXT) : field->kind == MOTE_ENGINE1_FLOATS)
            visit_floats(v, field->number, place);
        break;
    case MOTE_ENGINE1_KEYS:
        visit_floats(v, (uint64_t)mote_cbor_get(&value, MOTE_CBOR_ARRAY) * field->number, place);
        break;
    case MOTE_ENGINE1_RECORD:
        visit_record(v, field->inside, value, place);
        break;
    case MOTE_ENGINE1_VARIANT:
    case MOTE_ENGINE1_OPTIONAL_VARIANT:
        visit_variant(v, field, value, place);
        break;
    case MOTE_ENGINE1_MAP:
    case MOTE_ENGINE1_TYPED_MAP:
        visit_map(v, field, value, place);
        break;
    }
}

bool mote_engine1_read_eases(mote_reader *in, mote_reader scene, mote_world *world) {
    visit v = {world, in, 0, mote_get_varint(in)};
    mote_place root = mote_place_root(world->scene);
    visit_field(&v, &mote_engine1_root, scene, &root);
    return !v.next && !in->failed && !world->failed;
}
