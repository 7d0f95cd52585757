/* What the importers share. Each builds effects in its file's own units, which finish.c then turns into metres. */
#ifndef MOTE_IMPORT_H
#define MOTE_IMPORT_H

#include "convert/base/convert.h"
#include "convert/base/image.h"
#include "engine/base/math.h"

#include <cjson/cJSON.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* The engines that these files come from work frame by frame. They are matched at this rate. */
#define MOTE_FRAME_RATE 60.0
#define MOTE_FOREVER 86400.0

typedef struct mote_foreign_file {
    struct mote_foreign_file *next;
    const char *name, *text; /* a NUL follows the text */
    size_t size;
    bool opened, is_effect;
} mote_foreign_file;

typedef struct {
    const mote_foreign_file *file;
    int line; /* 0 for none */
} mote_file_line;

typedef struct {
    mote_foreign_file *files; /* the first holds the effect */
    double scale;             /* metres in one of the file's units; 0 until it is known */
    const char *up;           /* as asked for, or "" */
    cJSON *effects, *notes, *wants, *known_textures;
    mote_buffer textures;
    int texture_count;
    const char *lack; /* why nothing came of it, when a wanted file may put that right */
} mote_import;

void mote_import_ogre(mote_import *import);
void mote_import_designer(mote_import *import);
void mote_import_quarks(mote_import *import, const cJSON *root);

/* import.c. All memory, cJSON's too, is zeroed and lasts until the import ends. Running out of it is a refusal. */
void *mote_import_allocate(size_t size);
/* For one thing at a time that a library owns: a refusal releases it, or else mote_run_cleanup. */
void mote_set_cleanup(void (*release)(void *held), void *data);
void mote_run_cleanup(void);
char *mote_copy_text(const char *text, size_t length);
/* Without the spaces round it. */
const char *mote_trim_copy(const char *text, size_t length);
__attribute__((format(printf, 1, 2))) char *mote_format(const char *format, ...);
__attribute__((format(printf, 2, 3))) _Noreturn void mote_import_fail(int line, const char *format, ...);
/* Names the file too, unless it is the effect's own. */
_Noreturn void mote_import_fail_at(mote_file_line spot, const char *cause);
__attribute__((format(printf, 3, 4))) void mote_note(mote_import *import, mote_file_line spot, const char *format, ...);
int mote_line_at(const mote_foreign_file *file, const char *at);
/* Where its text begins, past any byte order mark and spaces. */
const char *mote_first_mark(const mote_foreign_file *file);
const char *mote_base_name(const char *path);
/* Valid UTF-8 with no control characters, and not too long. */
const char *mote_printable(const char *text);
/* The handed-over file with the last part of `path` as its name. Failing that, it is wanted. */
mote_foreign_file *mote_find_file(mote_import *import, const char *path);
/* `title` is NULL for the file's name. */
cJSON *mote_add_effect(mote_import *import, const char *title);

/* finish.c */
cJSON *mote_finish_document(mote_import *import);

/* textures.c */
typedef struct {
    int columns, rows, first, count;
    bool is_upside_down; /* the whole image, before its tiles are counted */
    bool points_right;   /* it is turned to point up, as `velocity` facing needs; only for an image of one tile */
} mote_tiles;

/* Its text is NULL when the base64, or gzip inside it, is damaged. */
mote_foreign_file mote_unpack(const char *name, const char *base64);
/* Not premultiplied, and freed with the import. Its pixels are NULL when the file is. */
mote_image mote_read_bitmap(const mote_foreign_file *file);
/* Gives `look` those tiles of the image as its texture and flipbook. False, with a note, for a NULL or damaged file. */
bool mote_set_texture(mote_import *import, mote_file_line spot, cJSON *look, const char *name,
                      const mote_foreign_file *file, mote_tiles tiles);
/* The built-in texture that a name suggests. */
const char *mote_guess_texture(const char *name);

/* build.c. Setting a key replaces it. */
typedef struct {
    double low, high;
} mote_range;

static inline double mote_middle(mote_range range) {
    return (range.low + range.high) / 2;
}

static inline mote_range mote_around(double mean, double variance) {
    return (mote_range){mean - fabs(variance), mean + fabs(variance)};
}

static inline mote_range mote_times(mote_range range, double factor) {
    return (mote_range){range.low * factor, range.high * factor};
}

static inline double mote_limit_to(double value, double low, double high) {
    return fmin(fmax(value, low), high);
}

static inline mote_range mote_limit_range(mote_range range, double low, double high) {
    return (mote_range){mote_limit_to(range.low, low, high), mote_limit_to(range.high, low, high)};
}

/* Values at even steps from t = 0 to 1: one number, or RGBA. */
#define MOTE_STEPS 100
typedef struct {
    double at[MOTE_STEPS + 1][4];
} mote_samples;

/* The object at `key`, made if need be. */
cJSON *mote_object_at(cJSON *owner, const char *key);
/* A new object in the collection `key`, under a free name like `name`, with `type` unless that is NULL. */
cJSON *mote_add_entry(cJSON *owner, const char *key, const char *name, const char *type);
/* One that moves with the effect. */
cJSON *mote_add_operator(cJSON *system, const char *name, const char *type);
/* A rule that spawns into the system `into`. `seconds` is for the triggers `age` and `every`. */
cJSON *mote_add_spawn(cJSON *system, const char *trigger, double seconds, const cJSON *into, double count);
/* An unseen system, whose particles live for `life`, leave the place of their birth as the particles of `like` would
 * (or stay, for NULL), and are there to fire rules. */
cJSON *mote_add_carrier(cJSON *effect, const char *name, mote_range life, const cJSON *like);
void mote_set(cJSON *owner, const char *key, cJSON *value);
void mote_set_number(cJSON *owner, const char *key, double value);
void mote_set_text(cJSON *owner, const char *key, const char *text);
void mote_set_vector(cJSON *owner, const char *key, mote_vec3 vector);
void mote_set_range(cJSON *owner, const char *key, mote_range range);
/* Degrees a second, held within what an emitter allows. */
void mote_set_spin(cJSON *emitter, mote_range spin);
void mote_set_color(cJSON *owner, const char *key, const double rgba[4]);
/* Sets `color` and `color_var`. */
void mote_set_colors(cJSON *emitter, const double mean[4], const double variance[4]);
/* The fewest keys that follow the samples closely, as a curve (1 channel) or gradient (4), with t up to `end`. */
void mote_set_keys(cJSON *owner, const char *key, const mote_samples *samples, int channels, double end);
/* The emitter's shape, at `center`, with its X and Y along those unit vectors. */
cJSON *mote_set_shape(cJSON *emitter, const char *type, mote_vec3 center, mote_vec3 x, mote_vec3 y);
/* A steady, endless rate. A slow one becomes a repeating burst, since then it shows when the first particle comes,
 * which is after `wait` of the time between two. */
void mote_set_steady_rate(cJSON *emitter, double rate, double wait);
/* Shares the emitter's births among `parts` copies of it, which take its place and are returned in `copies`. */
void mote_split_emitter(cJSON *system, cJSON *emitter, int parts, cJSON **copies);

#endif
