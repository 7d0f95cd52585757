#include "server/api/openapi.h"

#include "protocol/document/schema.h"
#include "protocol/document/version.h"
#include "protocol/language/listing.h"
#include "server/api/call.h"

#include <stdlib.h>
#include <string.h>

static cJSON *append_object(cJSON *list) {
    cJSON *item = list ? cJSON_CreateObject() : NULL;
    cJSON_AddItemToArray(list, item);
    return item;
}

static void add_parameter(cJSON *list, const mote_parameter *parameter, const char *place) {
    cJSON *item = append_object(list);
    cJSON_AddStringToObject(item, "name", parameter->name);
    cJSON_AddStringToObject(item, "in", place);
    cJSON_AddBoolToObject(item, "required", strcmp(place, "path") == 0);
    cJSON_AddStringToObject(item, "description", parameter->help);
    mote_describe_type(cJSON_AddObjectToObject(item, "schema"), parameter->type);
}

static bool writes_scene(const mote_route *route) {
    return (route->flags & MOTE_ROUTE_WRITES) && strstr(route->pattern, "{scene}") && route->role != MOTE_ROLE_OWNER;
}

static void add_parameters(cJSON *operation, const mote_route *route) {
    static const mote_parameter if_match = {"If-Match", "string", "Gives 412 unless the scene is at this revision."};
    cJSON *list = cJSON_AddArrayToObject(operation, "parameters");
    for (const char *at = strchr(route->pattern, '{'); at; at = strchr(at + 1, '{'))
        add_parameter(list, mote_find_parameter(at + 1, strcspn(at + 1, ".}")), "path");
    for (const char *at = route->arguments; at && *(at += strspn(at, " ")); at += strcspn(at, " "))
        add_parameter(list, mote_find_parameter(at, strcspn(at, " ")), "query");
    if (writes_scene(route) || route->handler == mote_delete_scene)
        add_parameter(list, &if_match, "header");
}

/* `type` is a schema's name, or a media type. */
static void add_content(cJSON *owner, const char *json_media_type, const char *type) {
    bool is_media_type = strchr(type, '/') != NULL;
    cJSON *content = cJSON_AddObjectToObject(owner, "content");
    cJSON *media = cJSON_AddObjectToObject(content, is_media_type ? type : json_media_type);
    if (!is_media_type)
        mote_describe_type(cJSON_AddObjectToObject(media, "schema"), type);
}

static void add_response(cJSON *responses, const mote_route *route, int status, const char *description) {
    char key[16];
    snprintf(key, sizeof key, "%d", status);
    cJSON *response = cJSON_AddObjectToObject(responses, key);
    cJSON_AddStringToObject(response, "description", description);
    if (route->gives && status != 304)
        add_content(response, "application/json", route->gives);
    if (writes_scene(route) || route->handler == mote_get_document) {
        cJSON *tag = cJSON_AddObjectToObject(cJSON_AddObjectToObject(response, "headers"), "ETag");
        cJSON_AddStringToObject(tag, "description", "The scene's revision.");
        mote_describe_type(cJSON_AddObjectToObject(tag, "schema"), "string");
    }
}

static void add_responses(cJSON *operation, const mote_route *route) {
    cJSON *responses = cJSON_AddObjectToObject(operation, "responses");
    add_response(responses, route, route->status ? route->status : 200, "Done.");
    if (route->handler == mote_write_document && route->takes)
        add_response(responses, route, 201, "Created.");
    if (route->handler == mote_get_document)
        add_response(responses, route, 304, "Still at the revision in If-None-Match.");
    if (route->handler == mote_upload_asset)
        add_response(responses, route, 200, "Already stored.");
    cJSON *refusal = cJSON_AddObjectToObject(responses, "default");
    cJSON_AddStringToObject(refusal, "description", "Refused, with nothing changed.");
    add_content(refusal, "application/problem+json", "Problem");
}

static void add_operation(cJSON *paths, const mote_route *route) {
    char path[128], method[16] = "";
    const char *dots = strstr(route->pattern, "...");
    snprintf(path, sizeof path, "%.*s%s", dots ? (int)(dots - route->pattern) : (int)sizeof path - 2, route->pattern,
             dots ? "}" : "");
    for (size_t i = 0; route->method[i]; i++)
        method[i] = (char)(route->method[i] - 'A' + 'a');
    cJSON *item = cJSON_GetObjectItemCaseSensitive(paths, path);
    cJSON *operation = cJSON_AddObjectToObject(item ? item : cJSON_AddObjectToObject(paths, path), method);
    cJSON_AddStringToObject(operation, "operationId", route->id);
    cJSON_AddStringToObject(operation, "summary", route->summary);
    cJSON_AddStringToObject(operation, "x-role", mote_role_names[route->role]);
    if (route->role == MOTE_ROLE_ANYONE)
        cJSON_AddArrayToObject(operation, "security");
    add_parameters(operation, route);
    if (route->takes) {
        cJSON *body = cJSON_AddObjectToObject(operation, "requestBody");
        cJSON_AddBoolToObject(body, "required", !(route->flags & MOTE_ROUTE_BODY_OPTIONAL));
        add_content(body, "application/json", route->takes);
    }
    add_responses(operation, route);
}

/* The server's URL is relative to this document, so that it holds behind a path prefix. */
static const char outline[] =
    "{\"openapi\":\"3.1.0\",\"info\":{\"title\":\"Mote\",\"version\":\"" MOTE_VERSION "\",\"description\":"
    "\"Controls live particle scenes. Each operation's x-role is the least role that may use it: "
    "anyone, view, trigger, edit, or owner (the server's token).\"},\"servers\":[{\"url\":\"..\"}],\"paths\":{},"
    "\"components\":{\"schemas\":{},\"securitySchemes\":{\"bearer\":{\"type\":\"http\",\"scheme\":\"bearer\"},"
    "\"query\":{\"type\":\"apiKey\",\"in\":\"query\",\"name\":\"token\"}}},"
    "\"security\":[{\"bearer\":[]},{\"query\":[]}]}";

cJSON *mote_openapi(void) {
    cJSON *document = cJSON_Parse(outline);
    for (size_t i = 0; i < mote_route_count; i++)
        add_operation(cJSON_GetObjectItem(document, "paths"), &mote_routes[i]);
    cJSON *schemas = document ? mote_schema_definitions(MOTE_SCHEMA_PREFIX) : NULL;
    mote_add_api_schemas(schemas);
    cJSON_ReplaceItemInObject(cJSON_GetObjectItem(document, "components"), "schemas", schemas);
    return document;
}

static void print_json(FILE *out, cJSON *json) {
    char *text = json ? mote_json_print(json, MOTE_JSON_READABLE, NULL) : NULL;
    if (text)
        fputs(text, out);
    free(text);
    cJSON_Delete(json);
}

static void print_openapi(FILE *out, const mote_api *api) {
    (void)api;
    print_json(out, mote_openapi());
}

static void print_schema(FILE *out, const mote_api *api) {
    (void)api;
    print_json(out, mote_schema());
}

bool mote_get_openapi(mote_call *call) {
    return mote_answer_printed(call, "application/json", print_openapi, &call->api->openapi);
}

bool mote_get_formulas(mote_call *call) {
    return mote_answer_json(call, 200, mote_formula_listing());
}

bool mote_get_schema(mote_call *call) {
    return mote_answer_printed(call, "application/json", print_schema, &call->api->schema);
}
