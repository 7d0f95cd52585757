/* Field tables: one row per field drives parsing, validation, the binary form, easing, the schema and the manual. */
#ifndef MOTE_FIELDS_H
#define MOTE_FIELDS_H

#include "engine/base/bytes.h"
#include "engine/base/math.h"

#define MOTE_NAME_SIZE 65
#define MOTE_MAX_KEYS 256
#define MOTE_MAX_TEXT 4096
/* What an absent MOTE_OPTIONAL field holds: in its first float, or as its count. */
#define MOTE_UNSET (-3e38f)
#define MOTE_UNSET_COUNT UINT32_MAX

/* Each kind, with the C type that stores it and its JSON form. */
typedef enum {
    MOTE_FIELD_BOOL,      /* bool */
    MOTE_FIELD_COUNT,     /* uint32_t; a whole number, which never eases */
    MOTE_FIELD_NUMBER,    /* float */
    MOTE_FIELD_VECTOR,    /* mote_vec3; [x, y, z] */
    MOTE_FIELD_DIRECTION, /* mote_direction; [x, y, z] or one of `words` */
    MOTE_FIELD_RANDOM,    /* mote_random; a number or {"mean", "var"}. The range bounds mean; var is 0 to max. */
    MOTE_FIELD_COLOR,     /* mote_color; "#rrggbb" or "#rrggbbaa" */
    MOTE_FIELD_WORD,      /* uint32_t, an index into `words` */
    MOTE_FIELD_TEXT,      /* char *, NULL when absent */
    MOTE_FIELD_CURVE,     /* mote_keys of (t, value); [[t, value], ...] */
    MOTE_FIELD_GRADIENT,  /* mote_keys of (t, r, g, b, a); [[t, colour], ...] */
    MOTE_FIELD_TRACK,     /* mote_keys of (t, x, y, z); [[t, [x, y, z]], ...] */
    MOTE_FIELD_TARGET,    /* mote_target; [x, y, z] or a name */
    MOTE_FIELD_FORMULA,   /* four floats; only ever a formula (formulas.h), of any type */
    MOTE_FIELD_RECORD,    /* the struct that `type` describes, inline */
    MOTE_FIELD_VARIANT,   /* mote_variant; an object whose "type" picks from `family` */
    MOTE_FIELD_MAP,       /* mote_map of `type`, or of `family`; an object keyed by name */
    MOTE_FIELD_BYTES,     /* mote_buffer; made by the compiler, never in a document */
    MOTE_FIELD_NOTE,      /* no storage; text that only the document holds */
    MOTE_FIELD_JSON,      /* no storage; JSON that only the document holds */
} mote_field_kind;

enum {
    MOTE_OPTIONAL = 1 << 0,   /* absent by default */
    MOTE_WRAPS = 1 << 1,      /* degrees that ease the short way */
    MOTE_IN_SECONDS = 1 << 2, /* keys are at seconds, 0 to MOTE_MAX_SECONDS, instead of 0 to 1 */
    MOTE_NONZERO = 1 << 3,    /* a vector that must have a direction */
    MOTE_REFERENCE = 1 << 4,  /* text that names something in the scene */
    MOTE_ASSET = 1 << 5,      /* text that is one of `words` or an uploaded asset's hash */
    MOTE_JUMPS = 1 << 6,      /* never eases */
    MOTE_UNTIMED = 1 << 7,    /* a track that documents spell [[x, y, z], ...]; its times are all 0 */
    MOTE_LITERAL = 1 << 8,    /* takes no formula */
    MOTE_COMPUTED = 1 << 9,   /* a count that takes one */
    /* Its formula may differ between particles, and a kernel runs it then. */
    MOTE_VARIES_AT_BIRTH = 1 << 10,
    MOTE_VARIES_AFTER_BIRTH = 1 << 11,
    MOTE_VARIES_IN_LIFE = 1 << 12,
    MOTE_SHARED = 1 << 15, /* bytes that are held and written once for all the fields that have them (shared.h) */
    MOTE_VARIES = MOTE_VARIES_AT_BIRTH | MOTE_VARIES_AFTER_BIRTH | MOTE_VARIES_IN_LIFE,
};

#define MOTE_MAX_SECONDS 86400
#define MOTE_MAX_METERS 1e6
/* For numbers with no unit of their own. */
#define MOTE_LARGEST_NUMBER 1e12

typedef struct {
    float mean, var;
} mote_random;

/* `word` is 0 for the vector, or 1 + an index into the field's `words`. */
typedef struct {
    mote_vec3 vector;
    uint32_t word;
} mote_direction;

/* A point in the world. With a `name`, it is where that effect is or last was, and `earlier` is the same a tick ago. */
typedef struct {
    mote_vec3 point, earlier;
    bool is_found; /* the effect has been seen */
    char name[MOTE_NAME_SIZE];
} mote_target;

/* Rows of floats whose first column never falls. With no rows, the value is the field's `initial`. */
typedef struct {
    float *rows;
    uint32_t count;
} mote_keys;

/* `value` is the struct that the family's type number `kind` describes; NULL when absent. */
typedef struct {
    void *value;
    uint32_t kind;
} mote_variant;

typedef struct {
    char name[MOTE_NAME_SIZE];
    mote_variant item;
} mote_entry;

/* Sorted by name. Each value is its own allocation, so its address outlives changes to the map. */
typedef struct {
    mote_entry *entries;
    uint32_t count, capacity;
} mote_map;

typedef struct mote_type mote_type;

/* The types that a "type" key can name. */
typedef struct {
    const char *name;
    const mote_type *const *types;
    uint32_t count;
} mote_family;

typedef struct {
    const char *name, *unit, *help;
    mote_field_kind kind;
    uint32_t offset, flags;
    uint32_t role;    /* a variant's type must have this bit in its `roles` */
    float initial[4]; /* for a word, its index; a variant starts as the first type with the role */
    double min, max;
    const char *const *words; /* ends with NULL */
    const mote_type *type;
    const mote_family *family;
} mote_field;

struct mote_type {
    const char *name, *help;
    const mote_field *fields;
    uint32_t field_count, size, roles;
    bool is_bare; /* it has one field, and a document spells a map's entry as the value of that */
};

/* Viewers never show help, so the wasm build leaves it out. */
#ifdef __wasm__
#define MOTE_HELP(text) NULL
#else
#define MOTE_HELP(text) (text)
#endif

/* A row: MOTE_FIELD(NUMBER, attract, strength, "m/s²", "Negative repels.", .initial = {1}, .min = -1e6, .max = 1e6) */
#define MOTE_FIELD(kind_, owner, member, unit_, help_, ...)                                                            \
    MOTE_FIELD_AS(#member, kind_, owner, member, unit_, help_, __VA_ARGS__)
#define MOTE_FIELD_AS(name_, kind_, owner, member, unit_, help_, ...)                                                  \
    {                                                                                                                  \
        .name = (name_), .unit = MOTE_HELP(unit_), .help = MOTE_HELP(help_), .kind = MOTE_FIELD_##kind_,               \
        .offset = offsetof(owner, member), __VA_ARGS__                                                                 \
    }
#define MOTE_DOCUMENT_FIELD(kind_, name_, help_)                                                                       \
    {                                                                                                                  \
        .name = (name_), .unit = MOTE_HELP(""), .help = MOTE_HELP(help_), .kind = MOTE_FIELD_##kind_,                  \
        .flags = MOTE_OPTIONAL                                                                                         \
    }
#define MOTE_TITLE MOTE_DOCUMENT_FIELD(NOTE, "title", "A label for people. Any text.")
#define MOTE_WORDS(...) .words = ((const char *const[]){__VA_ARGS__, NULL})
#define MOTE_ANY_PLACE .min = -MOTE_MAX_METERS, .max = MOTE_MAX_METERS
#define MOTE_TYPE(name_, owner, fields_, help_, ...)                                                                   \
    {                                                                                                                  \
        .name = (name_), .help = MOTE_HELP(help_), .fields = (fields_), .field_count = MOTE_COUNT_OF(fields_),         \
        .size = sizeof(owner), __VA_ARGS__                                                                             \
    }

static inline mote_vec3 mote_within_world(mote_vec3 a) {
    const float most = MOTE_MAX_METERS;
    return (mote_vec3){mote_clamp(a.x, -most, most), mote_clamp(a.y, -most, most), mote_clamp(a.z, -most, most)};
}

static inline bool mote_is_set(float first) {
    return first != MOTE_UNSET;
}

static inline void *mote_field_in(const mote_field *field, const void *record) {
    return (char *)record + field->offset;
}

/* The type of a variant, or of a map's entry, in `field`. */
static inline const mote_type *mote_item_type(const mote_field *field, const mote_variant *item) {
    return field->family ? field->family->types[item->kind] : field->type;
}

const mote_field *mote_type_field(const mote_type *type, const char *name);
/* Bytes of storage; 0 for a field that only the document holds. */
size_t mote_field_size(const mote_field *field);
/* Floats that a number, random, vector, direction, target or colour starts with; 0 for other kinds. */
uint32_t mote_float_count(const mote_field *field);
/* The type that a variant has when nothing says otherwise. */
uint32_t mote_default_kind(const mote_field *field);
/* Floats in one row of a curve, gradient or track; 0 for other kinds. */
uint32_t mote_key_width(const mote_field *field);
/* Writes the `width` - 1 values at `t`, linear between keys and held beyond them. `keys` has at least one row. */
void mote_keys_at(const mote_keys *keys, uint32_t width, float t, float *values);

/* A new record holding every default, or NULL when out of memory. Destroying NULL does nothing. */
void *mote_record_create(const mote_type *type);
void mote_record_destroy(const mote_type *type, void *record);
/* Gives the zeroed or freed storage of one field its default. */
bool mote_field_init(const mote_field *field, void *value);
/* Frees what one field holds and zeroes it. Its own formulas are its record's to free. */
void mote_field_free(const mote_field *field, void *value);
/* The same for a variant, or a map's entry. */
void mote_item_free(const mote_field *field, mote_variant *item);
/* Replaces a variant with type number `kind` at its defaults, and returns the record. */
void *mote_variant_reset(const mote_field *field, mote_variant *variant, uint32_t kind);

mote_entry *mote_map_find(const mote_map *map, const char *name);
/* Adds or replaces the entry `name` with type number `kind` at its defaults, and returns the record. */
void *mote_map_add(const mote_field *field, mote_map *map, const char *name, uint32_t kind);
/* Takes `item` in as the entry `name`, which must be new. */
bool mote_map_insert(mote_map *map, const char *name, mote_variant item);
void mote_map_remove(const mote_field *field, mote_map *map, const char *name);

#endif
