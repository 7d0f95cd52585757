/* Writes a reply. The connection goes on only from libuv's callback, so answering never runs another request. */
#include "server/net/http.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Clients that download the same large body at once share one copy of it. */
typedef struct mote_shared_body {
    LIST_ENTRY(mote_shared_body) link;
    size_t holders, size;
    char bytes[];
} shared_body;

typedef struct {
    uv_write_t write;
    mote_buffer head; /* and the body, when it is small */
    shared_body *body;
} outgoing;

static shared_body *hold_body(mote_net *net, const void *bytes, size_t size) {
    shared_body *body;
    LIST_FOREACH (body, &net->bodies, link) {
        if (body->size == size && memcmp(body->bytes, bytes, size) == 0) {
            body->holders++;
            return body;
        }
    }
    if (net->buffered + size > MOTE_BUFFER_BUDGET || !(body = malloc(sizeof *body + size)))
        return NULL;
    body->holders = 1;
    body->size = size;
    memcpy(body->bytes, bytes, size);
    LIST_INSERT_HEAD(&net->bodies, body, link);
    net->buffered += size;
    return body;
}

static void release_body(mote_net *net, shared_body *body) {
    if (!body || --body->holders)
        return;
    net->buffered -= body->size;
    LIST_REMOVE(body, link);
    free(body);
}

static void put(mote_buffer *out, const char *text) {
    mote_put_bytes(out, text, strlen(text));
}

static void put_header(mote_buffer *out, const char *name, const char *value) {
    if (!value || strpbrk(value, "\r\n"))
        return;
    put(out, name);
    put(out, ": ");
    put(out, value);
    put(out, "\r\n");
}

static bool may_have_body(int status) {
    return status != 204 && status != 304;
}

static void put_head(mote_buffer *out, const mote_http *http, const mote_reply *reply) {
    char text[128];
    snprintf(text, sizeof text, "HTTP/1.1 %d %s\r\n", reply->status, mote_status_text(reply->status));
    put(out, text);
    strftime(text, sizeof text, "%a, %d %b %Y %H:%M:%S GMT", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    put_header(out, "Date", text);
    if (may_have_body(reply->status)) {
        put_header(out, "Content-Type", reply->content_type);
        snprintf(text, sizeof text, "%zu", reply->body_size);
        put_header(out, "Content-Length", text);
    }
    if (reply->has_revision) {
        snprintf(text, sizeof text, "\"%" PRIu64 "\"", reply->revision);
        put_header(out, "ETag", text);
    }
    for (size_t i = 0; i < reply->header_count; i++)
        put_header(out, reply->headers[i].name, reply->headers[i].value);
    if (!http->keep_alive || http->net->stopping)
        put_header(out, "Connection", "close");
    else if (http->parser.http_minor == 0)
        put_header(out, "Connection", "keep-alive");
    put(out, "\r\n");
}

static void written(uv_write_t *write, int status) {
    mote_http *http = write->data;
    outgoing *out = (outgoing *)write;
    release_body(http->net, out->body);
    mote_buffer_free(&out->head);
    free(out);
    if (status != 0)
        mote_http_close(http);
    else if (http->state == MOTE_HTTP_WRITING)
        mote_http_replied(http);
}

static void send_reply(mote_http *http, const mote_reply *reply, size_t body_size, shared_body *body) {
    outgoing *out = calloc(1, sizeof *out);
    if (!out) {
        release_body(http->net, body);
        mote_http_close(http);
        return;
    }
    out->write.data = http;
    out->body = body;
    put_head(&out->head, http, reply);
    if (body_size && !body)
        mote_put_bytes(&out->head, reply->body, body_size);
    uv_buf_t parts[] = {{(char *)out->head.data, out->head.size}, {body ? body->bytes : NULL, body_size}};
    if (out->head.failed || uv_write(&out->write, (uv_stream_t *)&http->stream, parts, body ? 2 : 1, written) != 0)
        written(&out->write, UV_ENOMEM);
}

void mote_http_answer(mote_request *request, const mote_reply *reply) {
    mote_incoming *incoming = (mote_incoming *)request;
    mote_http *http = incoming->transport;
    if (http) {
        size_t body_size = http->head_only || !may_have_body(reply->status) ? 0 : reply->body_size;
        shared_body *body = body_size > MOTE_LARGE_BODY ? hold_body(http->net, reply->body, body_size) : NULL;
        if (body_size > MOTE_LARGE_BODY && !body) {
            mote_fail(&http->refusal, 503, NULL, "the server is carrying too many large bodies at once");
            mote_http_refuse(http);
            return;
        }
        mote_http_take_request(http);
        mote_http_enter(http, MOTE_HTTP_WRITING);
        send_reply(http, reply, body_size, body);
    }
    mote_incoming_clear(incoming);
    free(incoming);
}

static void free_write(uv_write_t *write, int status) {
    (void)status;
    free(write);
}

void mote_http_send_continue(mote_http *http) {
    static char line[] = "HTTP/1.1 100 Continue\r\n\r\n";
    uv_write_t *write = malloc(sizeof *write);
    if (write && uv_write(write, (uv_stream_t *)&http->stream, &(uv_buf_t){line, sizeof line - 1}, 1, free_write) != 0)
        free(write);
}
