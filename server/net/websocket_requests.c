/* A WebSocket's text messages as requests. Each is handed over as it comes, and may be answered in any order. A reply
 * is held until all earlier ones have been sent, so the client gets them in the order in which it asked. */
#include "protocol/document/json.h"
#include "protocol/document/text.h"
#include "server/net/json_request.h"
#include "server/net/websocket.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct mote_websocket_request {
    mote_incoming incoming;
    STAILQ_ENTRY(mote_websocket_request) link;
    char *id;
    size_t size;
    bool answered;
    mote_buffer reply;
} pending_request;

static void free_request(pending_request *pending) {
    mote_incoming_clear(&pending->incoming);
    free(pending->id);
    free(pending);
}

static void put(mote_buffer *out, const char *text) {
    mote_put_bytes(out, text, strlen(text));
}

static bool is_json(const mote_reply *reply) {
    const char *type = reply->content_type;
    size_t length = type ? strcspn(type, "; ") : 0;
    return length > 5 && (strncmp(type + length - 5, "/json", 5) == 0 || strncmp(type + length - 5, "+json", 5) == 0);
}

static void put_body(mote_buffer *out, const mote_reply *reply) {
    if (!reply->body_size) {
        put(out, "null");
    } else if (is_json(reply)) {
        mote_put_bytes(out, reply->body, reply->body_size);
    } else {
        char *text = strndup(reply->body, reply->body_size);
        cJSON *string = text ? cJSON_CreateStringReference(text) : NULL;
        char *quoted = cJSON_PrintUnformatted(string);
        put(out, quoted ? quoted : "null");
        free(quoted);
        cJSON_Delete(string);
        free(text);
    }
}

static mote_buffer format_reply(const pending_request *pending, const mote_reply *reply) {
    mote_buffer out = {0};
    char text[64] = "";
    mote_put_bytes(&out, text, MOTE_WEBSOCKET_HEADROOM);
    put(&out, "{\"id\":");
    put(&out, pending->id ? pending->id : "null");
    snprintf(text, sizeof text, ",\"status\":%d,\"body\":", reply->status);
    put(&out, text);
    put_body(&out, reply);
    if (reply->has_revision) {
        snprintf(text, sizeof text, ",\"revision\":%" PRIu64, reply->revision);
        put(&out, text);
    }
    put(&out, "}");
    return out;
}

static void answer(mote_request *request, const mote_reply *reply) {
    pending_request *pending = (pending_request *)request;
    mote_websocket *ws = pending->incoming.transport;
    if (!ws) {
        free_request(pending);
        return;
    }
    if (reply->body_size && !mote_is_utf8(reply->body, reply->body_size)) {
        mote_error error;
        mote_fail(&error, 406, NULL, "this is not text, so fetch it over HTTP");
        mote_incoming_refuse(&pending->incoming, &error);
        return;
    }
    pending->reply = format_reply(pending, reply);
    MOTE_ASSERT(!pending->answered);
    pending->answered = true;
    ws->request_bytes += reply->body_size;
    pending->size += reply->body_size;
    while ((pending = STAILQ_FIRST(&ws->requests)) && pending->answered) {
        STAILQ_REMOVE_HEAD(&ws->requests, link);
        MOTE_ASSERT(ws->request_count > 0 && ws->request_bytes >= pending->size);
        ws->request_count--;
        ws->request_bytes -= pending->size;
        mote_websocket_send_reply(ws, &pending->reply);
        free_request(pending);
    }
}

void mote_websocket_abandon_requests(mote_websocket *ws) {
    for (pending_request *pending = STAILQ_FIRST(&ws->requests), *next; pending; pending = next) {
        next = STAILQ_NEXT(pending, link);
        pending->incoming.transport = NULL;
        if (pending->answered) {
            mote_buffer_free(&pending->reply);
            free_request(pending);
        }
    }
}

/* Copies, since a request may outlive its socket. */
static bool inherit(mote_incoming *incoming, const mote_incoming *upgrade, mote_error *error) {
    static const mote_header kept[] = {MOTE_HEADER_ORIGIN, MOTE_HEADER_HOST, MOTE_HEADER_FORWARDED_PROTO,
                                       MOTE_HEADER_FORWARDED_PREFIX};
    memcpy(incoming->peer, upgrade->peer, sizeof incoming->peer);
    incoming->request.secure = upgrade->request.secure;
    incoming->request.over_websocket = true;
    for (size_t i = 0; i < MOTE_COUNT_OF(kept); i++)
        if (upgrade->headers[kept[i]] && !(incoming->headers[kept[i]] = strdup(upgrade->headers[kept[i]])))
            return mote_fail_memory(error);
    char *authorization = NULL;
    if (upgrade->request.token && asprintf(&authorization, "Bearer %s", upgrade->request.token) < 0)
        return mote_fail_memory(error);
    incoming->headers[MOTE_HEADER_AUTHORIZATION] = authorization;
    return true;
}

static void refuse(pending_request *pending, const mote_error *error) {
    mote_websocket *ws = pending->incoming.transport;
    /* Its sender would wait for ever for an answer with the id. */
    bool lost_id = error->status == MOTE_NO_MEMORY && !pending->id;
    mote_incoming_refuse(&pending->incoming, error);
    if (lost_id)
        mote_websocket_end(ws, MOTE_WS_INTERNAL_ERROR, "the server is out of memory");
}

void mote_websocket_take_request(mote_websocket *ws, const char *text, size_t size) {
    pending_request *pending = calloc(1, sizeof *pending);
    if (!pending) {
        mote_websocket_end(ws, MOTE_WS_INTERNAL_ERROR, "the server is out of memory");
        return;
    }
    pending->incoming.transport = ws;
    pending->incoming.request.answer = answer;
    pending->incoming.request.viewer = ws->viewer_number;
    pending->size = size;
    STAILQ_INSERT_TAIL(&ws->requests, pending, link);
    ws->request_count++;
    ws->request_bytes += size;
    mote_error error;
    if (inherit(&pending->incoming, ws->upgrade, &error) &&
        mote_json_request_read(text, size, &pending->incoming, &pending->id, &error))
        ws->net->handler.handle(ws->net->handler.context, &pending->incoming.request);
    else
        refuse(pending, &error);
}
