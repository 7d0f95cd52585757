/* OGRE's scripts, with imports, inheritance and variables worked out. */
#ifndef MOTE_IMPORT_OGRE_H
#define MOTE_IMPORT_OGRE_H

#include "convert/import/import.h"

#define MOTE_MOST_WORDS 12

/* A line of words, and the block that follows it. Words past the last are "". */
typedef struct mote_statement {
    struct mote_statement *next, *children;
    const char *words[MOTE_MOST_WORDS + 1];
    int count;
    const char *parent;
    mote_file_line spot;
    int tight_commas; /* those between two digits */
    bool is_block, is_abstract, has_quotes, used;
} mote_statement;

typedef struct {
    mote_import *import;
    mote_statement *known, **end; /* the top level of every file read */
    bool has_materials;
    long copies;
} mote_scripts;

static inline bool mote_says(const mote_statement *statement, int word, const char *text) {
    return strcasecmp(statement->words[word], text) == 0;
}

/* Adds the file, and those that it imports, to what is known. */
void mote_read_script(mote_scripts *scripts, mote_foreign_file *file);
mote_statement *mote_find_object(const mote_scripts *scripts, const char *kind, const char *name);
/* A copy of the object with what it inherits, and its variables' values. */
mote_statement *mote_resolve_object(mote_scripts *scripts, const mote_statement *object);

/* The block's last line of that name, or NULL. All such lines count as used. */
mote_statement *mote_attribute(const mote_statement *block, const char *name);
/* The number that a word starts with. `line` may be NULL. */
double mote_word_number(const mote_statement *line, int word, double usual);

static inline double mote_ogre_number(const mote_statement *block, const char *name, double usual) {
    return mote_word_number(mote_attribute(block, name), 1, usual);
}

mote_vec3 mote_ogre_vector(const mote_statement *block, const char *name, mote_vec3 usual);
bool mote_ogre_flag(const mote_statement *block, const char *name);
void mote_ogre_color(const mote_statement *line, double rgba[4]);
/* The first block of that kind from `from` on. Given a `type`, it has that type too, and counts as used. */
mote_statement *mote_next_block(mote_statement *from, const char *kind, const char *type);

/* One of an OGRE system's emitters, and the Mote system that it becomes. */
typedef struct {
    mote_scripts *scripts;
    const mote_statement *script, *source;
    cJSON *system, *emitter;
    mote_range life;
} mote_ogre_part;

void mote_add_ogre_shape(const mote_ogre_part *part, mote_vec3 direction, bool may_split);
void mote_add_ogre_look(const mote_ogre_part *part);

#endif
