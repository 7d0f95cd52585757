/* Turns a connection's bytes into a request, and hands that to the handler or to the WebSocket side. */
#include "server/net/http.h"
#include "server/net/websocket.h"

#include <stdlib.h>
#include <string.h>

#define REFUSE(http, status, ...) (mote_fail(&(http)->refusal, status, NULL, __VA_ARGS__), -1)
#define CONTINUE "HTTP/1.1 100 Continue\r\n\r\n"
#define BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

static bool begin_request(mote_http *http) {
    mote_incoming *incoming = http->incoming = calloc(1, sizeof *incoming);
    if (!incoming)
        return false;
    incoming->transport = http;
    incoming->request.answer = mote_http_answer;
    incoming->request.secure = http->net->tls;
    memcpy(incoming->peer, http->peer, sizeof incoming->peer);
    http->head_only = false;
    http->name_at = http->value_at = http->head_size = 0;
    mote_buffer_clear(&http->text);
    return true;
}

static int on_begin(llhttp_t *parser) {
    mote_http_enter(parser->data, MOTE_HTTP_HEAD);
    return begin_request(parser->data) ? 0 : -1;
}

/* llhttp hands over the target, and each header's name and value, in as many pieces as they arrived in. Trailers, which
 * come after the body, only count against the limit. */
static int on_text(llhttp_t *parser, const char *bytes, size_t size) {
    mote_http *http = parser->data;
    if ((http->head_size += size) > MOTE_HEAD_LIMIT)
        return REFUSE(http, 431, "the URL and headers are longer than %d bytes", MOTE_HEAD_LIMIT);
    if (http->state == MOTE_HTTP_HEAD)
        mote_put_bytes(&http->text, bytes, size);
    return http->text.failed ? -1 : 0;
}

static int on_target_end(llhttp_t *parser) {
    mote_http *http = parser->data;
    mote_put_u8(&http->text, 0);
    http->name_at = http->text.size;
    return http->text.failed ? -1 : 0;
}

static int on_name_end(llhttp_t *parser) {
    mote_http *http = parser->data;
    http->head_size += strlen(": \r\n");
    mote_put_u8(&http->text, 0);
    http->value_at = http->text.size;
    return 0;
}

static int on_value_end(llhttp_t *parser) {
    mote_http *http = parser->data;
    mote_put_u8(&http->text, 0);
    http->text.size = (uint32_t)http->name_at;
    const char *text = (const char *)http->text.data;
    if (http->state != MOTE_HTTP_HEAD)
        return 0;
    return !http->text.failed &&
                   mote_incoming_add_header(http->incoming, text + http->name_at, text + http->value_at, &http->refusal)
               ? 0
               : -1;
}

static int refuse_as_too_large(mote_http *http) {
    return REFUSE(http, 413, "the body is larger than the limit of %zu bytes", http->body_limit);
}

static int on_head(llhttp_t *parser) {
    mote_http *http = parser->data;
    mote_net *net = http->net;
    char **headers = http->incoming->headers;
    http->head_only = parser->method == HTTP_HEAD;
    if (!mote_incoming_describe(http->incoming, llhttp_method_name(parser->method), (const char *)http->text.data,
                                &http->refusal))
        return -1;
    if (http->turned_away)
        return REFUSE(http, 503, "the server has reached its limit of %u connections", net->options.connection_limit);
    if (parser->http_major != 1)
        return REFUSE(http, 505, "Mote speaks HTTP/1.1");
    if (parser->http_minor && !headers[MOTE_HEADER_HOST])
        return REFUSE(http, 400, "the Host header is missing");
    if (headers[MOTE_HEADER_TRANSFER_ENCODING] && strcasecmp(headers[MOTE_HEADER_TRANSFER_ENCODING], "chunked") != 0)
        return REFUSE(http, 501, "the only Transfer-Encoding that Mote reads is chunked");

    uint64_t length = parser->flags & F_CONTENT_LENGTH ? parser->content_length : 0;
    if (length || parser->flags & F_CHUNKED) {
        http->body_limit = net->handler.body_limit(net->handler.context, &http->incoming->request);
        if (length > http->body_limit)
            return refuse_as_too_large(http);
        if (parser->http_minor && headers[MOTE_HEADER_EXPECT] &&
            strcasecmp(headers[MOTE_HEADER_EXPECT], "100-continue") == 0)
            mote_put_bytes(&http->output, CONTINUE, strlen(CONTINUE));
    }
    mote_http_enter(http, MOTE_HTTP_BODY);
    return 0;
}

static int on_body(llhttp_t *parser, const char *bytes, size_t size) {
    mote_http *http = parser->data;
    mote_incoming *incoming = http->incoming;
    size_t total = incoming->request.body_size + size;
    if (total > http->body_limit)
        return refuse_as_too_large(http);
    if (total >= http->body_capacity) {
        size_t capacity = (2 * total < http->body_limit ? 2 * total : http->body_limit) + 1;
        size_t buffered = http->net->buffered - http->body_capacity + capacity;
        char *body = total <= MOTE_LARGE_BODY || buffered <= MOTE_BUFFER_BUDGET ? realloc(incoming->body, capacity) : 0;
        if (!body)
            return REFUSE(http, 503, "the server is carrying too many large bodies at once");
        incoming->request.body = incoming->body = body;
        http->body_capacity = capacity;
        http->net->buffered = buffered;
    }
    memcpy(incoming->body + incoming->request.body_size, bytes, size);
    incoming->body[total] = 0;
    incoming->request.body_size = total;
    mote_http_enter(http, MOTE_HTTP_BODY);
    return 0;
}

static int on_end(llhttp_t *parser) {
    ((mote_http *)parser->data)->keep_alive = llhttp_should_keep_alive(parser);
    return HPE_PAUSED;
}

void mote_http_refuse(mote_http *http) {
    if (!http->incoming && !begin_request(http)) {
        mote_http_close(http);
        return;
    }
    http->keep_alive = false;
    mote_http_enter(http, MOTE_HTTP_HANDLING);
    mote_incoming_refuse(http->incoming, &http->refusal);
}

static bool check_upgrade(mote_http *http) {
    const char *version = http->incoming->headers[MOTE_HEADER_WEBSOCKET_VERSION];
    const char *key = http->incoming->headers[MOTE_HEADER_WEBSOCKET_KEY];
    if (http->parser.method != HTTP_GET)
        return mote_fail(&http->refusal, 400, NULL, "a WebSocket is opened with GET");
    if (!version || strcmp(version, "13") != 0)
        return mote_fail(&http->refusal, 426, NULL, "Sec-WebSocket-Version must be 13");
    if (!key || strspn(key, BASE64) != 22 || strcmp(key + 22, "==") != 0)
        return mote_fail(&http->refusal, 400, NULL, "Sec-WebSocket-Key must be 16 bytes in base64");
    return true;
}

static void upgrade(mote_http *http) {
    mote_net *net = http->net;
    if (!check_upgrade(http)) {
        mote_http_refuse(http);
        return;
    }
    http->keep_alive = false;
    mote_websocket *ws = mote_websocket_admit(net, http->incoming);
    if (!ws)
        return;
    mote_http_take_request(http);
    mote_websocket_open(ws, mote_http_take_socket(http));
}

static void dispatch(mote_http *http) {
    const char *protocol = http->incoming->headers[MOTE_HEADER_UPGRADE];
    mote_http_enter(http, MOTE_HTTP_HANDLING);
    /* An offer of any other protocol, such as h2c, is declined by ignoring it. */
    if (http->parser.upgrade && protocol && strcasecmp(protocol, "websocket") == 0)
        upgrade(http);
    else
        http->net->handler.handle(http->net->handler.context, &http->incoming->request);
}

static void explain(mote_http *http, llhttp_errno_t fault, char first_byte) {
    if (http->refusal.status)
        return;
    if (http->text.failed || fault == HPE_CB_MESSAGE_BEGIN)
        mote_fail_memory(&http->refusal);
    else if (fault == HPE_INVALID_METHOD && first_byte == 0x16) /* a TLS handshake */
        mote_fail(&http->refusal, 400, NULL, "this port speaks plain HTTP, not HTTPS");
    else
        mote_fail(&http->refusal, 400, NULL, "malformed HTTP: %s", llhttp_get_error_reason(&http->parser));
}

void mote_http_reset_parser(mote_http *http) {
    static const llhttp_settings_t settings = {.on_message_begin = on_begin,
                                               .on_url = on_text,
                                               .on_url_complete = on_target_end,
                                               .on_header_field = on_text,
                                               .on_header_field_complete = on_name_end,
                                               .on_header_value = on_text,
                                               .on_header_value_complete = on_value_end,
                                               .on_headers_complete = on_head,
                                               .on_body = on_body,
                                               .on_message_complete = on_end};
    llhttp_init(&http->parser, HTTP_REQUEST, &settings);
    http->parser.data = http;
    /* on_head judges the version, and answers 505 where llhttp would only fail. */
    http->parser.lenient_flags = LENIENT_VERSION;
}

void mote_http_parse(mote_http *http, const char *bytes, size_t size) {
    MOTE_ASSERT(http->state <= MOTE_HTTP_BODY && !http->pipelined.size && size > 0);
    llhttp_errno_t fault = llhttp_execute(&http->parser, bytes, size);
    if (fault == HPE_PAUSED) {
        const char *rest = llhttp_get_error_pos(&http->parser);
        if (rest < bytes + size)
            mote_put_bytes(&http->pipelined, rest, (size_t)(bytes + size - rest));
        dispatch(http);
    } else if (fault != HPE_OK) {
        explain(http, fault, bytes[0]);
        mote_http_refuse(http);
    }
}
