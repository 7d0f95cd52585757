/* Command-line arguments, read and explained from one table for each command. */
#ifndef MOTE_OPTIONS_H
#define MOTE_OPTIONS_H

#include "cli/commands.h"

#include <stdbool.h>
#include <stddef.h>

/* Set exactly one of `flag`, `text`, `number` and `each`. What they point to keeps its value when the option is absent.
 *   {"--ticks", "N", "How many ticks to run.", .number = &ticks, .max = 1e9, .whole = true, .required = true}
 *   {"SCENE", NULL, "A file or a preset's name.", .text = &scene, .required = true} */
typedef struct {
    const char *name;  /* "--name", or an upper-case word for an argument that is known by its position */
    const char *value; /* what help calls an option's value */
    const char *help;
    bool *flag;
    const char **text;
    double *number;
    bool (*each)(void *data, const char *value); /* for an option that may repeat; false refuses the value */
    void *data;
    const char *const *words; /* if given, `text` becomes one of these; ends with NULL */
    /* For a file to write: the endings of its format, with spaces between. One that means another format is refused. */
    const char *endings;
    double min, max;
    bool whole, required;
} mote_option;

/* Takes `--name value` and `--name=value`. False when the command should return `*status` at once: after printing help,
 * or after explaining wrong usage. */
bool mote_parse_options(int argc, char **argv, const char *summary, const mote_option *options, size_t count,
                        int *status);

/* Explains wrong usage of `command` on standard error and returns MOTE_EXIT_USAGE. */
__attribute__((format(printf, 2, 3))) int mote_usage_error(const char *command, const char *format, ...);

#endif
