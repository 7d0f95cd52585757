#include "cli/drawing/size.h"
#include "cli/scene.h"
#include "native/viewer/child_server.h"
#include "native/viewer/viewer.h"

#include <inttypes.h>
#include <stdlib.h>

#define COMMAND "view"
#define EVERYWHERE "0.0.0.0:7420"

typedef struct {
    const char *what, *assets, *listen;
    char name[MOTE_NAME_SIZE];
    int width, height;
    bool full_screen, hosts;
    mote_param_options params;
    mote_source_options opening;
    mote_desktop_viewer_options viewing;
} view_arguments;

static bool is_link(const char *what) {
    return strstr(what, "://") != NULL;
}

/* "shows/My show.mote" becomes "My-show". A link's query and fragment, which may hold a token, are left out. */
static void name_of(const char *what, char name[MOTE_NAME_SIZE]) {
    size_t start = is_link(what) ? strcspn(what, "?#") : strlen(what);
    while (start > 0 && what[start - 1] != '/')
        start--;
    int length = (int)strcspn(what + start, ".?#");
    snprintf(name, MOTE_NAME_SIZE, "%.*s", length ? length : INT_MAX, length ? what + start : "scene");
    for (char *at = name; *at; at++)
        if (!mote_is_name((char[]){*at, '\0'}))
            *at = '-';
}

static int check(view_arguments *given, const char *size) {
    if (!mote_read_size(COMMAND, size, &given->width, &given->height))
        return MOTE_EXIT_USAGE;
    if (given->viewing.effect && !mote_is_name(given->viewing.effect))
        return mote_usage_error(COMMAND, "--effect takes a preset's name, not \"%s\"", given->viewing.effect);
    if ((given->hosts || given->assets || given->params.count) && is_link(given->what))
        return mote_usage_error(COMMAND, "--host, --assets and --param take a file or a preset, not a link");
    if (given->listen && !given->hosts)
        return mote_usage_error(COMMAND, "--listen goes with --host");
    name_of(given->what, given->name);
    return MOTE_EXIT_OK;
}

static bool read_arguments(int argc, char **argv, view_arguments *given, int *status) {
    static const char *const modes[] = {"seed", "snapshot", NULL};
    const char *size = "1280x720";
    const mote_option options[] = {
        {"SCENE", NULL, "A scene's link, a preset's name, or a scene, effect or recording file.", .text = &given->what,
         .required = true},
        {"--host", NULL, "Also serves the scene, and prints the link for others.", .flag = &given->hosts},
        {"--listen", "HOST:PORT", "Where to serve it. Default " EVERYWHERE ".", .text = &given->listen},
        {"--size", "WxH", "Of the window. Default 1280x720.", .text = &size},
        {"--fullscreen", NULL, "Starts in full screen.", .flag = &given->full_screen},
        {"--camera", "NAME", "Starts at one of the scene's cameras.", .text = &given->viewing.camera},
        {"--walk", NULL, "Starts walking instead of orbiting.", .flag = &given->viewing.walks},
        {"--play", NULL, "Joins as a player, who follows the pointer.", .flag = &given->viewing.plays},
        {"--effect", "NAME", "The preset that a click sets off. Default: explosion, or a player's first.",
         .text = &given->viewing.effect},
        {"--seconds", "S", "Closes after this long.", .number = &given->viewing.seconds, .min = 0.001, .max = 1e9},
        {"--mode", "M", "seed or snapshot. Default: the link's, or seed.", .text = &given->opening.mode,
         .words = modes},
        {"--token", "T", "Default: the link's, or $MOTE_TOKEN.", .text = &given->opening.token},
        {"--ca", "FILE", "PEM certificates to trust for https.", .text = &given->opening.ca_file},
        mote_assets_option(&given->assets),
        mote_param_option(&given->params),
    };
    return mote_parse_options(argc, argv, "Shows a live scene, a file or a preset in a window. F1 lists its keys.",
                              options, MOTE_COUNT_OF(options), status) &&
           (*status = check(given, size)) == MOTE_EXIT_OK;
}

static void print_report(const mote_source_status *status, const mote_desktop_viewer_report *report) {
    printf("{\"mode\":\"%s\",\"tick\":%" PRIu64 ",\"particles\":%" PRIu32 ",\"frames\":%" PRIu64
           ",\"hash_checks\":%" PRIu64 ",\"hash_mismatches\":%" PRIu64,
           status->mode, status->tick, status->particles, report->frames, status->hash_checks, status->hash_mismatches);
    if (status->hash_checks > status->hash_mismatches)
        printf(",\"checked_tick\":%" PRIu64 ",\"checked_hash\":\"%016" PRIx64 "\"", status->checked_tick,
               status->checked_hash);
    mote_vec3 from = report->position, to = report->target;
    printf(",\"camera\":{\"position\":[%.7g,%.7g,%.7g],\"target\":[%.7g,%.7g,%.7g]}}\n", from.x, from.y, from.z, to.x,
           to.y, to.z);
}

static bool invite(const mote_child_server *host, mote_source *source, mote_error *error) {
    char link[2 * MOTE_LINK_SIZE];
    if (!mote_child_server_invite(host, source, link, error))
        return false;
    printf("hosting at %s\n", link);
    fflush(stdout);
    return true;
}

static bool show(view_arguments *given, const mote_child_server *host, const mote_buffer *compiled, mote_error *error) {
    SDL_Window *window = mote_window_open(given->width, given->height, given->full_screen, error);
    if (!window)
        return false;
    if (given->hosts)
        given->opening.token = host->token;
    mote_source *source = compiled->size ? mote_source_open_bytes(compiled->data, compiled->size, &given->opening)
                                         : mote_source_open(given->hosts ? host->own : given->what, &given->opening);
    mote_desktop_viewer_report report = {0};
    bool shown = (source || mote_fail_memory(error)) && (!given->hosts || invite(host, source, error)) &&
                 mote_desktop_viewer_run(window, source, &given->viewing, &report, error);
    if (shown)
        print_report(mote_source_read_status(source), &report);
    mote_source_close(source);
    mote_window_close(window);
    return shown;
}

/* Leaves in `compiled` what the source is to open. A document still takes the requests that a click makes. */
static bool load(view_arguments *given, mote_playable *playable) {
    if (!mote_load_playable(given->what, mote_default_limits.particles, given->assets, &given->params, playable))
        return false;
    size_t size;
    char *text = given->assets ? NULL : mote_json_print(playable->document.json, MOTE_JSON_COMPACT, &size);
    if (text) {
        mote_buffer_clear(&playable->compiled);
        mote_put_bytes(&playable->compiled, text, size);
    }
    free(text);
    return true;
}

int main(int argc, char **argv) {
    view_arguments given = {.opening = {.size = sizeof given.opening, .tier = "auto"}, .viewing = {.name = given.name}};
    int status;
    argv[0] = COMMAND;
    if (!read_arguments(argc, argv, &given, &status))
        return status;
    mote_playable playable = {0};
    if ((given.assets || given.params.count) && !given.hosts && !load(&given, &playable))
        return MOTE_EXIT_FAILED;
    mote_child_server_options hosting = {given.what,   given.name,         given.listen ? given.listen : EVERYWHERE,
                                         given.assets, given.params.items, given.params.count};
    mote_child_server host = {0};
    mote_error error;
    bool shown = (!given.hosts || mote_child_server_start(&host, &hosting, &error)) &&
                 show(&given, &host, &playable.compiled, &error);
    mote_child_server_stop(&host);
    mote_playable_free(&playable);
    if (!shown)
        fprintf(stderr, "mote " COMMAND ": %s\n", error.detail);
    return shown ? MOTE_EXIT_OK : MOTE_EXIT_FAILED;
}
