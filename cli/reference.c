#include "cli/options.h"
#include "protocol/document/schema.h"
#include "protocol/language/listing.h"

int mote_reference_command(int argc, char **argv) {
    int status;
    if (mote_parse_options(argc, argv, "Prints every field's unit, range, default and meaning, as Markdown.", NULL, 0,
                           &status)) {
        mote_print_reference(stdout);
        mote_print_formula_reference(stdout);
    }
    return status;
}
