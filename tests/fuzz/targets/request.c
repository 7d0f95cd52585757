/* A request: a WebSocket's JSON, an OSC packet or HTTP, by its first byte. Each is then made of a small scene. */
#include "protocol/document/request.h"
#include "engine/schema/binary.h"
#include "engine/world/edit.h"
#include "protocol/assets/embedded.h"
#include "server/net/http.h"
#include "server/net/json_request.h"
#include "server/osc/translate.h"
#include "tests/fuzz/targets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define SCENE "/v1/scenes/s"

/* OSC looks at the routes, which bring in the pages. */
const mote_embedded_file mote_web_files[] = {{0}};

static mote_document base;

static bool make_change(const mote_scene_request *request, mote_change *change, mote_error *error) {
    const mote_context *context = &test_small_context;
    if (request->kind == MOTE_REQUEST_WRITE)
        return mote_document_write(&base, &request->write, context, change, error);
    if (request->kind == MOTE_REQUEST_ACTION)
        return mote_document_act(&base, request->action, request->effect, request->body, context, change, error);
    mote_effect *effect = mote_one_shot_compile(&base, request->body, context, NULL, error);
    if (!effect)
        return false;
    mote_edit_one_shot(&change->edit, "shot", effect);
    mote_record_destroy(&mote_effect_type, effect);
    return !change->edit.failed || mote_fail_memory(error);
}

static bool runs(const mote_change *change) {
    if (change->document.json)
        test_check_stored(&change->document);
    mote_world *world = mote_world_create(base.scene, &(mote_epoch_start){.budget = 64}, NULL);
    bool ran = world && mote_world_step(world) &&
               (!change->edit.size || mote_world_edit(world, change->edit.data, change->edit.size)) &&
               mote_world_step(world);
    test_require(ran, "a world accepts the edit of an accepted request");
    test_note(change->text, change->text_size);
    test_note(change->edit.data, change->edit.size);
    test_note(&(uint64_t){ran ? mote_world_hash(world) : 0}, sizeof(uint64_t));
    mote_world_destroy(world);
    return ran;
}

static bool carry_out(const mote_request *request) {
    if (strncmp(request->path, SCENE, strlen(SCENE)) != 0)
        return false;
    const char *pointer = request->path + strlen(SCENE);
    mote_error error = {0};
    if (strcmp(request->method, "GET") == 0) {
        cJSON *value = mote_document_get(&base, pointer, &error);
        cJSON_Delete(value);
        return value || test_refusal(&error);
    }
    char target[512];
    size_t used = (size_t)snprintf(target, sizeof target, "%s", pointer);
    for (size_t i = 0; i < request->query_count && used < sizeof target; i++)
        used += (size_t)snprintf(target + used, sizeof target - used, "%c%s=%s", i ? '&' : '?', request->query[i].name,
                                 request->query[i].value);
    if (used >= sizeof target)
        return false;
    cJSON *body = request->body_size ? mote_json_parse(request->body, request->body_size, &error) : NULL;
    if (request->body_size && !body)
        return test_refusal(&error);
    mote_scene_request parsed;
    mote_change change = {0};
    bool done = mote_scene_request_parse(request->method, target, body, &parsed, &error) &&
                        make_change(&parsed, &change, &error)
                    ? runs(&change)
                    : test_refusal(&error);
    mote_change_free(&change);
    mote_scene_request_free(&parsed);
    cJSON_Delete(body);
    return done;
}

static bool read_json_request(const uint8_t *bytes, size_t size) {
    mote_incoming incoming = {0};
    mote_error error = {0};
    char *id = NULL;
    bool done = mote_json_request_read((const char *)bytes, size, &incoming, &id, &error) ? carry_out(&incoming.request)
                                                                                          : test_refusal(&error);
    mote_incoming_clear(&incoming);
    free(id);
    return done;
}

static bool read_osc(const uint8_t *bytes, size_t size) {
    static const mote_server_options options = {.osc.scenes = {{"*"}, 1}};
    static mote_api api = {.options = &options};
    static mote_osc_packet packet;
    char *aligned = malloc(size);
    if (!aligned)
        return false;
    mote_error error = {0};
    bool done = mote_osc_read_packet(memcpy(aligned, bytes, size), size, &packet, &error) || test_refusal(&error);
    for (uint32_t i = 0; i < packet.count; i++) {
        mote_incoming incoming = {0};
        mote_osc_outcome outcome = mote_osc_translate(&api, &packet.messages[i], &incoming, &error);
        done &= outcome == MOTE_OSC_REQUEST ? carry_out(&incoming.request)
                                            : outcome == MOTE_OSC_IGNORED || test_refusal(&error);
        mote_incoming_clear(&incoming);
    }
    mote_osc_clear_packet(&packet);
    free(aligned);
    return done;
}

static void handle(void *done, mote_request *request) {
    *(bool *)done = carry_out(request);
    request->answer(request, &(mote_reply){.status = 200, .content_type = "text/plain", .body = "ok", .body_size = 2});
}

static void *admit(void *done, mote_request *request, mote_websocket *ws, uint64_t *viewer_number) {
    (void)ws;
    *viewer_number = 0;
    handle(done, request);
    return NULL;
}

static size_t body_limit(void *context, const mote_request *request) {
    (void)context, (void)request;
    return 2048;
}

static uv_loop_t loop;
static mote_net *net;
static bool http_done;

/* Through the server's own connection code, in two pieces. */
static bool read_http(const uint8_t *bytes, size_t size) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) != 0)
        abort();
    http_done = false;
    mote_http_open(net, ends[0], "127.0.0.1", false);
    size_t first = size * 7 % 11 * size / 11;
    send(ends[1], bytes, first, MSG_NOSIGNAL);
    uv_run(&loop, UV_RUN_NOWAIT);
    send(ends[1], bytes + first, size - first, MSG_NOSIGNAL);
    shutdown(ends[1], SHUT_WR);
    for (char reply[4096]; net->connections;) {
        uv_run(&loop, UV_RUN_NOWAIT);
        recv(ends[1], reply, sizeof reply, 0);
    }
    close(ends[1]);
    uv_run(&loop, UV_RUN_NOWAIT);
    /* The connection may have been dropped between two requests. */
    return http_done && !test_memory_was_refused;
}

static void prepare(void) {
    static const mote_net_handler handler = {handle, admit, body_limit, .context = &http_done};
    char cause[256];
    if (!net &&
        (uv_loop_init(&loop) != 0 ||
         !mote_document_read(test_small_scene, strlen(test_small_scene), NULL, &base, &(mote_error){0}) ||
         !(net = mote_net_listen(&loop, &(mote_net_options){.host = "127.0.0.1"}, &handler, cause, sizeof cause))))
        abort();
}

static bool read_request(const uint8_t *bytes, size_t size) {
    prepare();
    if (size && bytes[0] == '{')
        return read_json_request(bytes, size);
    return size && (bytes[0] == '/' || bytes[0] == '#') ? read_osc(bytes, size) : read_http(bytes, size);
}

#define TAKE(text) take((const uint8_t *)(text), sizeof(text) - 1)
#define JSON_REQUEST(method, path, body)                                                                               \
    TAKE("{\"id\": 1, \"method\": \"" method "\", \"path\": \"" SCENE path "\", \"body\": " body "}")
#define OSC_POSITION SCENE "/effects/jet/position\0\0\0,fif\0\0\0\0\x3f\x80\0\0\0\0\0\2\x40\0\0\0"

static void seed(const char *scene, test_seed_taker *take) {
    static char text[1 << 16];
    int size = snprintf(text, sizeof text, "{\"method\":\"PATCH\",\"path\":\"" SCENE "?over=1\",\"body\":%s}", scene);
    if (scene != test_small_scene) {
        take((const uint8_t *)text, (size_t)size < sizeof text ? (size_t)size : sizeof text - 1);
        return;
    }
    JSON_REQUEST("PUT", "/effects/jet/systems/drops/emitters/e/size?over=2", "{\"mean\": 1, \"var\": 0.5}");
    JSON_REQUEST("PATCH", "/effects/jet", "{\"tint\": \"#ff8000\", \"systems\": {\"few\": null}}");
    JSON_REQUEST("PUT", "/effects/fire", "{\"preset\": \"flame\", \"parent\": \"jet\", \"prewarm\": 0}");
    JSON_REQUEST("POST", "/effects/jet/burst", "{\"count\": 5}");
    JSON_REQUEST("POST", "/effects?position=1,2,3", "{\"systems\": {\"s\": {\"emitters\": {\"e\": {\"rate\": 9}}}}}");
    JSON_REQUEST("DELETE", "/effects/jet/systems/drops/operators/air", "null");
    TAKE(OSC_POSITION);
    TAKE("#bundle\0\0\0\0\0\0\0\0\1\0\0\0\x38" OSC_POSITION "\0\0\0\x24" SCENE "/effects/jet/stop\0\0\0,T\0\0");
    TAKE("GET " SCENE "/effects/j%65t?token=a+b HTTP/1.1\r\nHost: h\r\nIf-None-Match: \"1\"\r\n\r\n"
         "PUT " SCENE "/seed HTTP/1.1\r\nHost: h\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n12");
    TAKE("PATCH http://h" SCENE " HTTP/1.1\r\nHost: h\r\nAuthorization: Bearer t\r\nTransfer-Encoding: chunked\r\n\r\n"
         "5\r\n{\"see\r\n5\r\nd\":4}\r\n0\r\nTrailer: x\r\n\r\n");
    TAKE("GET " SCENE " HTTP/1.1\r\nHost: h\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
         "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n");
}

const test_target test_request_target = {"request", read_request, seed};
