/* A WebSocket's text messages as requests, and their answers in order. */
#include "protocol/document/json.h"
#include "server/net/envelope.h"
#include "server/net/websocket.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct mote_call {
    mote_incoming incoming;
    STAILQ_ENTRY(mote_call) link;
    char *id;
    size_t size;
    bool answered;
    mote_message *reply;
} call;

static void free_call(call *c) {
    mote_incoming_clear(&c->incoming);
    free(c->id);
    free(c);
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

static mote_message *write_reply(const call *c, const mote_reply *reply) {
    mote_buffer out = {0};
    char text[64];
    put(&out, "{\"id\":");
    put(&out, c->id ? c->id : "null");
    snprintf(text, sizeof text, ",\"status\":%d,\"body\":", reply->status);
    put(&out, text);
    put_body(&out, reply);
    if (reply->has_revision) {
        snprintf(text, sizeof text, ",\"revision\":%" PRIu64, reply->revision);
        put(&out, text);
    }
    put(&out, "}");
    mote_message *message = out.failed ? NULL : mote_message_create(out.data, out.size);
    mote_buffer_free(&out);
    return message;
}

static void answer(mote_request *request, const mote_reply *reply) {
    call *c = (call *)request;
    mote_websocket *socket = c->incoming.transport;
    if (!socket) {
        free_call(c);
        return;
    }
    if (reply->body_size && !mote_is_utf8(reply->body, reply->body_size)) {
        mote_error error;
        mote_fail(&error, 406, NULL, "this is not text, so fetch it over HTTP");
        mote_incoming_refuse(&c->incoming, &error);
        return;
    }
    c->reply = write_reply(c, reply);
    c->answered = true;
    socket->call_bytes += reply->body_size;
    c->size += reply->body_size;
    while ((c = STAILQ_FIRST(&socket->calls)) && c->answered) {
        STAILQ_REMOVE_HEAD(&socket->calls, link);
        socket->call_count--;
        socket->call_bytes -= c->size;
        mote_websocket_send_text(socket, c->reply, false);
        free_call(c);
    }
}

void mote_websocket_abandon_requests(mote_websocket *socket) {
    for (call *c = STAILQ_FIRST(&socket->calls), *next; c; c = next) {
        next = STAILQ_NEXT(c, link);
        c->incoming.transport = NULL;
        if (c->answered) {
            mote_message_release(c->reply);
            free_call(c);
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

static void refuse(call *c, const mote_error *error) {
    mote_websocket *socket = c->incoming.transport;
    /* Its sender would wait for ever for an answer with the id. */
    bool lost_id = error->status == MOTE_NO_MEMORY && !c->id;
    mote_incoming_refuse(&c->incoming, error);
    if (lost_id)
        mote_websocket_close(socket, MOTE_CLOSE_SERVER_ERROR, "the server is out of memory");
}

void mote_websocket_take_request(mote_websocket *socket, const char *text, size_t size) {
    call *c = calloc(1, sizeof *c);
    if (!c) {
        mote_websocket_close(socket, MOTE_CLOSE_SERVER_ERROR, "the server is out of memory");
        return;
    }
    c->incoming.transport = socket;
    c->incoming.request.answer = answer;
    c->incoming.request.viewer = socket->viewer ? mote_viewer_number(socket->viewer) : 0;
    c->size = size;
    STAILQ_INSERT_TAIL(&socket->calls, c, link);
    socket->call_count++;
    socket->call_bytes += size;
    mote_error error;
    if (inherit(&c->incoming, socket->upgrade, &error) && mote_envelope_read(text, size, &c->incoming, &c->id, &error))
        socket->net->handler.handle(socket->net->handler.context, &c->incoming.request);
    else
        refuse(c, &error);
}
