#include "server/net/json_request.h"

#include "protocol/document/json.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t from, to;
} span;

/* Finds the text of a top-level member's value without judging it; empty when there is none. */
static span find_member(const char *text, size_t size, const char *name) {
    span key = {0}, value = {0};
    size_t depth = 0, length = strlen(name);
    for (size_t at = 0; at < size; at++) {
        char c = text[at];
        if (c == '"') {
            for (key.from = ++at; at < size && text[at] != '"'; at++)
                at += text[at] == '\\';
            key.to = at;
        } else if (depth == 1 && value.from && (c == ',' || c == '}')) {
            for (value.to = at; value.to > value.from && isspace((unsigned char)text[value.to - 1]);)
                value.to--;
            while (value.from < value.to && isspace((unsigned char)text[value.from]))
                value.from++;
            return value;
        } else if (depth == 1 && c == ':' && key.to - key.from == length &&
                   strncasecmp(text + key.from, name, length) == 0) {
            value.from = at + 1;
        } else if (c == '{' || c == '[') {
            depth++;
        } else if (depth && (c == '}' || c == ']')) {
            depth--;
        }
    }
    return (span){0};
}

static char *copy_span(const char *text, span part) {
    char *copy = malloc(part.to - part.from + 1);
    if (copy) {
        memcpy(copy, text + part.from, part.to - part.from);
        copy[part.to - part.from] = 0;
    }
    return copy;
}

/* As the client wrote it, so that a 64-bit number comes back whole. False when out of memory. */
static bool read_id(const char *text, size_t size, char **copy) {
    span id = find_member(text, size, "id");
    mote_error error = {0};
    cJSON *json =
        id.to > id.from && text[id.from] != '\xef' ? mote_json_parse(text + id.from, id.to - id.from, &error) : NULL;
    *copy = json ? copy_span(text, id) : NULL;
    bool had_memory = json ? *copy != NULL : error.status != MOTE_NO_MEMORY;
    cJSON_Delete(json);
    return had_memory;
}

/* The body is blanked out, to be judged by the same reader as a body that came over HTTP. */
static cJSON *parse_without(const char *text, size_t size, span body, mote_error *error) {
    char *blanked = copy_span(text, (span){0, size});
    if (!blanked) {
        mote_fail_memory(error);
        return NULL;
    }
    for (size_t at = body.from; at < body.to; at++)
        if (blanked[at] != '\n')
            blanked[at] = at == body.from ? '0' : ' ';
    cJSON *json = mote_json_parse(blanked, size, error);
    free(blanked);
    return json;
}

static bool read_if_match(const cJSON *value, mote_incoming *incoming, mote_error *error) {
    if (!value || cJSON_IsNull(value))
        return true;
    char revision[32];
    double number;
    if (mote_json_number(value, &number) && number >= 0 && number < 1e18 && number == (double)(uint64_t)number)
        snprintf(revision, sizeof revision, "\"%.0f\"", number);
    else if (cJSON_IsString(value))
        return mote_incoming_add_header(incoming, "If-Match", value->valuestring, error);
    else
        return mote_fail(error, 400, NULL, "\"if_match\" must be a revision");
    return mote_incoming_add_header(incoming, "If-Match", revision, error);
}

static bool read_members(const cJSON *json, bool found_body, mote_incoming *incoming, mote_error *error) {
    enum { ID, METHOD, PATH, BODY, IF_MATCH, MEMBERS };
    static const char *const names[MEMBERS] = {"id", "method", "path", "body", "if_match"};
    const cJSON *members[MEMBERS] = {0};
    if (!cJSON_IsObject(json))
        return mote_fail(error, 400, NULL, "a request is an object with \"id\", \"method\", \"path\" and \"body\"");
    for (const cJSON *member = json->child; member; member = member->next) {
        int known = 0;
        while (known < MEMBERS && strcasecmp(member->string, names[known]) != 0)
            known++;
        if (known == MEMBERS)
            return mote_fail(error, 400, NULL, "a request has id, method, path, body and if_match, but no \"%s\"",
                             member->string);
        if (members[known])
            return mote_fail(error, 400, NULL, "\"%s\" is given twice", names[known]);
        members[known] = member;
    }
    for (int needed = METHOD; needed <= PATH; needed++)
        if (!members[needed] || !cJSON_IsString(members[needed]))
            return mote_fail(error, 400, NULL, "a request needs \"%s\", as a string", names[needed]);
    if (members[BODY] && !found_body)
        return mote_fail(error, 400, NULL, "write the key \"body\" without escapes");
    return read_if_match(members[IF_MATCH], incoming, error) &&
           mote_incoming_describe(incoming, members[METHOD]->valuestring, members[PATH]->valuestring, error);
}

bool mote_json_request_read(const char *text, size_t size, mote_incoming *incoming, char **id, mote_error *error) {
    if (!read_id(text, size, id))
        return mote_fail_memory(error);
    span body = find_member(text, size, "body");
    size_t body_size = body.to - body.from;
    cJSON *json = parse_without(text, size, body, error);
    bool described = json && read_members(json, body_size > 0, incoming, error);
    cJSON_Delete(json);
    if (!described)
        return false;
    /* Many JSON libraries write null for an absent field. Only to PUT and PATCH does it mean something. */
    bool writes_value = strcmp(incoming->method, "PUT") == 0 || strcmp(incoming->method, "PATCH") == 0;
    if (!body_size || (!writes_value && body_size == 4 && memcmp(text + body.from, "null", 4) == 0))
        return true;
    if (!(incoming->body = copy_span(text, body)))
        return mote_fail_memory(error);
    incoming->request.body = incoming->body;
    incoming->request.body_size = body_size;
    incoming->request.content_type = "application/json";
    return true;
}
