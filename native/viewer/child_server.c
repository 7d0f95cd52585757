#include "native/viewer/child_server.h"

#include "native/library/source.h"
#include "platform/process.h"
#include "protocol/document/json.h"

#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#define SERVER_PREFIX "mote serve: "

static bool cannot(const char *what, mote_error *error) {
    return mote_fail(error, MOTE_INVALID, NULL, "cannot %s: %s", what, strerror(errno));
}

static bool repeat_complaint(FILE *log, mote_error *error) {
    char line[sizeof error->detail] = "the server stopped at once";
    rewind(log);
    if (fgets(line, sizeof line, log))
        line[strcspn(line, "\n")] = '\0';
    return mote_fail(error, MOTE_INVALID, NULL, "%s",
                     line + (strncmp(line, SERVER_PREFIX, strlen(SERVER_PREFIX)) == 0 ? strlen(SERVER_PREFIX) : 0));
}

/* Leaves `address` alone when this machine is on no network. */
static void find_own_address(char *address, size_t size) {
    uv_interface_address_t *interfaces;
    int count;
    if (uv_interface_addresses(&interfaces, &count) != 0)
        return;
    for (int i = count - 1; i >= 0; i--)
        if (!interfaces[i].is_internal && interfaces[i].address.address4.sin_family == AF_INET)
            uv_ip4_name(&interfaces[i].address.address4, address, size);
    uv_free_interface_addresses(interfaces, count);
}

static bool read_address(mote_child_server *child, const char *line, const char *name) {
    char own[64], public[64];
    char *port = sscanf(line, "listening on http://%63s", own) == 1 ? strrchr(own, ':') : NULL;
    if (!port)
        return false;
    *port++ = '\0';
    bool is_everywhere = strcmp(own, "0.0.0.0") == 0 || strcmp(own, "[::]") == 0;
    const char *reached = !is_everywhere ? own : own[0] == '[' ? "[::1]" : "127.0.0.1";
    snprintf(public, sizeof public, "%s", reached);
    if (is_everywhere)
        find_own_address(public, sizeof public);
    snprintf(child->own, sizeof child->own, "http://%s:%s/s/%s", reached, port, name);
    snprintf(child->public, sizeof child->public, "http://%s:%s/s/%s", public, port, name);
    return true;
}

/* The token goes in the environment, where other users cannot read it. */
static bool launch(mote_child_server *child, const mote_child_server_options *options, FILE *log, mote_error *error) {
    char play[PATH_MAX + 80], variable[64], line[128];
    snprintf(play, sizeof play, "%s=%s", options->name, options->scene);
    snprintf(variable, sizeof variable, "MOTE_TOKEN=%s", child->token);
    const char *const first[] = {"mote",     "serve",         "--quiet", "--data", child->folder,
                                 "--listen", options->listen, "--play",  play};
    const char **arguments =
        calloc(sizeof first / sizeof *first + 2 * (size_t)options->param_count + 3, sizeof *arguments);
    if (!arguments)
        return mote_fail_memory(error);
    memcpy(arguments, first, sizeof first);
    const char **next = arguments + sizeof first / sizeof *first;
    for (uint32_t i = 0; i < options->param_count; i++) {
        *next++ = "--param";
        *next++ = options->params[i];
    }
    *next++ = options->assets ? "--assets" : NULL;
    *next = options->assets;
    FILE *output = mote_os_start_child("mote", (char **)arguments, variable, log, &child->server);
    free(arguments);
    if (!output)
        return cannot("start the server", error);
    bool is_up = fgets(line, sizeof line, output) && read_address(child, line, options->name);
    fclose(output);
    return is_up || repeat_complaint(log, error);
}

bool mote_child_server_start(mote_child_server *child, const mote_child_server_options *options, mote_error *error) {
    uint64_t secret[2];
    char temporary[PATH_MAX / 2] = "/tmp";
    if (getentropy(secret, sizeof secret) != 0)
        return cannot("make a token", error);
    snprintf(child->token, sizeof child->token, "%016" PRIx64 "%016" PRIx64, secret[0], secret[1]);
    uv_os_tmpdir(temporary, &(size_t){sizeof temporary});
    snprintf(child->folder, sizeof child->folder, "%s/mote-host-XXXXXX", temporary);
    if (!mkdtemp(child->folder)) {
        child->folder[0] = '\0';
        return cannot("make a temporary folder", error);
    }
    FILE *log = tmpfile();
    if (!log)
        return cannot("make a temporary file", error);
    bool is_up = launch(child, options, log, error);
    fclose(log);
    return is_up;
}

bool mote_child_server_invite(const mote_child_server *child, mote_source *source, char link[2 * MOTE_LINK_SIZE],
                              mote_error *error) {
    mote_source_wait(source);
    if (mote_source_read_status(source)->error)
        return mote_fail(error, MOTE_INVALID, NULL, "%s", mote_source_read_status(source)->error);
    uint64_t request = mote_source_request(source, "POST", "/links", "{\"role\": \"trigger\"}");
    if (!request)
        return mote_fail_memory(error);
    const mote_source_event *answer = NULL;
    while (!answer || answer->request != request) {
        if ((answer = mote_source_next_event(source)))
            continue;
        uv_sleep(1);
        mote_source_update(source);
    }
    cJSON *body = cJSON_Parse(answer->json);
    const char *token = cJSON_GetStringValue(cJSON_GetObjectItem(body, "token"));
    bool is_made = token && snprintf(link, 2 * (size_t)MOTE_LINK_SIZE, "%s#token=%s", child->public, token) > 0;
    cJSON_Delete(body);
    return is_made || mote_fail(error, MOTE_INVALID, NULL, "the server made no link: %s", answer->json);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void mote_child_server_stop(mote_child_server *child) {
    if (child->server > 0)
        mote_os_stop_child(child->server);
    if (child->folder[0])
        nftw(child->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}
