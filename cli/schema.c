#include "protocol/document/schema.h"
#include "cli/options.h"
#include "cli/scene.h"

int mote_schema_command(int argc, char **argv) {
    int status;
    if (!mote_parse_options(argc, argv, "Prints the JSON Schema of scene and effect files.", NULL, 0, &status))
        return status;
    cJSON *schema = mote_schema();
    status = mote_print_json(schema);
    cJSON_Delete(schema);
    return status;
}
