/* Particle Designer's settings, under their names in a plist. A pex's <gravity x y> gives gravityx and gravityy. */
#ifndef MOTE_IMPORT_DESIGNER_H
#define MOTE_IMPORT_DESIGNER_H

#include "convert/import/import.h"

typedef struct mote_setting {
    struct mote_setting *next;
    const char *name, *value;
    int line;
    bool used;
} mote_setting;

/* The last in the file comes first. */
mote_setting *mote_read_settings(const mote_foreign_file *file, bool *is_pex);

#endif
