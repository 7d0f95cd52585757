#include "protocol/document/presets.h"
#include "cli/options.h"

#include <stdio.h>

static void list_presets(void) {
    mote_preset preset;
    for (uint32_t i = 0; mote_preset_at(i, &preset); i++) {
        mote_error error;
        cJSON *json = mote_json_parse(preset.text, preset.size, &error);
        const char *title = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(json, "title"));
        printf("%-16s %-7s %s\n", preset.name, preset.is_scene ? "scene" : "effect", title ? title : "");
        cJSON_Delete(json);
    }
}

int mote_presets_command(int argc, char **argv) {
    const char *name = NULL;
    const mote_option options[] = {{"NAME", NULL, "The preset to print.", .text = &name}};
    int status;
    if (!mote_parse_options(argc, argv, "Lists the built-in effects and scenes, or prints one to start from.", options,
                            MOTE_COUNT_OF(options), &status))
        return status;
    mote_preset preset;
    mote_error error;
    if (!name) {
        list_presets();
    } else if (mote_preset_find(name, &preset, &error)) {
        fputs(preset.text, stdout);
    } else {
        fprintf(stderr, "mote presets: %s\n", error.detail);
        return MOTE_EXIT_FAILED;
    }
    return MOTE_EXIT_OK;
}
