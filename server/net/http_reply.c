/* Formats and writes a reply. */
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
    strftime(text, sizeof text, "%a, %d %b %Y %H:%M:%S GMT", gmtime(&(time_t){time(NULL)}));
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

void mote_http_discard_output(mote_http *http) {
    release_body(http->net, http->body);
    mote_buffer_free(&http->output);
    http->body = NULL;
    http->sent = 0;
}

bool mote_http_write(mote_http *http) {
    size_t head = http->output.size, total = head + (http->body ? http->body->size : 0);
    MOTE_ASSERT(http->sent <= total);
    ptrdiff_t count = http->output.failed ? MOTE_OS_FAILED : 0;
    while (count >= 0 && http->sent < total) {
        count = http->sent < head
                    ? mote_socket_write(http->socket, http->output.data + http->sent, head - http->sent)
                    : mote_socket_write(http->socket, http->body->bytes + http->sent - head, total - http->sent);
        http->sent += count > 0 ? (size_t)count : 0;
        if (count > 0 && http->state == MOTE_HTTP_WRITING)
            mote_http_enter(http, MOTE_HTTP_WRITING);
    }
    if (count == MOTE_OS_FAILED)
        mote_http_close(http);
    else if (count >= 0)
        mote_http_discard_output(http);
    return count >= 0;
}

void mote_http_answer(mote_request *request, const mote_reply *reply) {
    mote_incoming *incoming = (mote_incoming *)request;
    mote_http *http = incoming->transport;
    if (http) {
        MOTE_ASSERT(http->state == MOTE_HTTP_HANDLING && http->incoming == incoming && !http->body);
        size_t body_size = http->head_only || !may_have_body(reply->status) ? 0 : reply->body_size;
        if (body_size > MOTE_LARGE_BODY && !(http->body = hold_body(http->net, reply->body, body_size))) {
            mote_fail(&http->refusal, 503, NULL, "the server is carrying too many large bodies at once");
            mote_http_refuse(http);
            return;
        }
        mote_http_take_request(http);
        mote_http_enter(http, MOTE_HTTP_WRITING);
        put_head(&http->output, http, reply);
        if (body_size && !http->body)
            mote_put_bytes(&http->output, reply->body, body_size);
        mote_http_flush(http);
    }
    mote_incoming_free(incoming);
}
