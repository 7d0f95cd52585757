#include "server/osc/translate.h"

#include "server/api/routes.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Three messages of a 60 Hz sender, so that a late one makes no kink. */
#define EASE_SECONDS "0.05"
#define MOST_ARGUMENTS 4
#define TARGET_SIZE 1024

typedef struct {
    int count, numbers;
    double number[MOST_ARGUMENTS];
    const char *text; /* may come first */
} arguments;

/* OSC aligns arguments to four bytes, and a lo_arg needs eight, so each is copied out. */
static bool read_number(char type, const void *bytes, double *number) {
    lo_arg value;
    if (type == LO_FLOAT || type == LO_INT32) {
        memcpy(&value, bytes, sizeof value.f);
        *number = type == LO_INT32 ? value.i : isfinite(value.f) ? mote_json_float(value.f) : NAN;
    } else if (type == LO_DOUBLE || type == LO_INT64) {
        memcpy(&value, bytes, sizeof value.d);
        *number = type == LO_DOUBLE ? value.d : (double)value.h;
    } else if (type == LO_TRUE || type == LO_FALSE || type == LO_INFINITUM) {
        *number = type != LO_FALSE;
    } else {
        return false;
    }
    return isfinite(*number);
}

static bool read_arguments(lo_message message, arguments *given, mote_error *error) {
    const char *types = lo_message_get_types(message);
    lo_arg **values = lo_message_get_argv(message);
    *given = (arguments){.count = lo_message_get_argc(message)};
    if (given->count > MOST_ARGUMENTS)
        return mote_fail(error, MOTE_INVALID, NULL, "a message may have %d arguments", MOST_ARGUMENTS);
    if (given->count && !values)
        return mote_fail_memory(error);
    for (int i = 0; i < given->count; i++) {
        if (i == 0 && (types[i] == LO_STRING || types[i] == LO_SYMBOL))
            given->text = (const char *)values[i];
        else if (!read_number(types[i], values[i], &given->number[given->numbers++]))
            return mote_fail(error, MOTE_INVALID, NULL, "argument %d is not a finite number", i + 1);
    }
    return true;
}

static bool is_scene_open(const mote_api *api, const char *scene) {
    const mote_allowed *scenes = &api->options->osc.scenes;
    for (uint32_t i = 0; i < scenes->count; i++)
        if (strcmp(scenes->items[i], "*") == 0 || strcmp(scenes->items[i], scene) == 0)
            return true;
    return false;
}

static bool is_color(const char *pointer) {
    const char *field = strrchr(pointer, '/');
    return field && (strcasecmp(field, "/tint") == 0 || strcasecmp(field, "/color") == 0);
}

static cJSON *color_of(const arguments *given, mote_error *error) {
    char text[2 * MOST_ARGUMENTS + 2] = "#";
    for (int i = 0; i < given->numbers; i++) {
        if (given->number[i] < 0 || given->number[i] > 1) {
            mote_fail(error, MOTE_INVALID, NULL, "a colour's parts run from 0 to 1");
            return NULL;
        }
        snprintf(text + 1 + 2 * i, 3, "%02x", (uint8_t)lround(given->number[i] * 255));
    }
    return cJSON_CreateString(text);
}

static cJSON *value_of(const char *pointer, const arguments *given, mote_error *error) {
    if (!given->count || (given->text && given->numbers)) {
        mote_fail(error, MOTE_INVALID, NULL, "a field takes one text, or one to four numbers");
        return NULL;
    }
    if (given->text)
        return cJSON_CreateString(given->text);
    if (given->numbers >= 3 && is_color(pointer))
        return color_of(given, error);
    return given->numbers == 1 ? cJSON_CreateNumber(given->number[0])
                               : cJSON_CreateDoubleArray(given->number, given->numbers);
}

static bool has_argument(const mote_request *request, const char *name) {
    for (size_t i = 0; i < request->query_count; i++)
        if (strcasecmp(request->query[i].name, name) == 0)
            return true;
    return false;
}

/* A one-shot takes a preset and a position. Another action takes its one number, or else the number is a press. */
static cJSON *fields_of(const mote_route *route, const mote_request *request, const arguments *given) {
    cJSON *fields = cJSON_CreateObject();
    bool made = fields != NULL;
    if (route->handler == mote_play_one_shot) {
        if (made && given->text)
            made = cJSON_AddStringToObject(fields, "preset", given->text);
        if (made && given->numbers > 1)
            made = cJSON_AddItemToObjectCS(fields, "position", cJSON_CreateDoubleArray(given->number, given->numbers));
    } else if (made && route->takes && given->numbers && !has_argument(request, route->arguments)) {
        made = cJSON_AddNumberToObject(fields, route->arguments, given->number[0]);
    }
    if (made)
        return fields;
    cJSON_Delete(fields);
    return NULL;
}

static bool describe_put(const char *address, mote_incoming *incoming, mote_error *error) {
    char target[TARGET_SIZE];
    const char *ease = has_argument(&incoming->request, "over") ? ""
                       : strchr(address, '?')                   ? "&over=" EASE_SECONDS
                                                                : "?over=" EASE_SECONDS;
    if (snprintf(target, sizeof target, "%s%s", address, ease) >= (int)sizeof target)
        return mote_fail(error, MOTE_TOO_LARGE, NULL, "the address is too long");
    mote_incoming_clear(incoming);
    *incoming = (mote_incoming){0};
    return mote_incoming_describe(incoming, "PUT", target, error);
}

static bool check_match(const mote_api *api, const mote_match *match, mote_error *error) {
    if (!match->route || !match->parts.scene[0] || match->route->role > MOTE_ROLE_EDIT ||
        (match->route->flags & MOTE_ROUTE_CREATES))
        return mote_fail(error, MOTE_NOT_FOUND, NULL, "an address is /v1/scenes/SCENE/ and then a field or an action");
    return is_scene_open(api, match->parts.scene) ||
           mote_fail(error, 403, NULL, "that scene is not open to OSC; see --osc-scene");
}

mote_osc_outcome mote_osc_translate(const mote_api *api, const mote_osc_message *message, mote_incoming *incoming,
                                    mote_error *error) {
    arguments given;
    if (!read_arguments(message->arguments, &given, error) ||
        !mote_incoming_describe(incoming, "POST", message->address, error))
        return MOTE_OSC_REFUSED;
    mote_match match = mote_match_route("POST", incoming->request.path);
    bool is_action = match.route != NULL;
    if (!is_action) {
        if (!describe_put(message->address, incoming, error))
            return MOTE_OSC_REFUSED;
        match = mote_match_route("PUT", incoming->request.path);
    }
    if (!check_match(api, &match, error))
        return MOTE_OSC_REFUSED;
    if (is_action && given.numbers == 1 && given.number[0] == 0)
        return MOTE_OSC_IGNORED;

    mote_fail_memory(error);
    cJSON *body =
        is_action ? fields_of(match.route, &incoming->request, &given) : value_of(match.parts.rest, &given, error);
    incoming->body = body ? mote_json_print(body, MOTE_JSON_COMPACT, &incoming->request.body_size) : NULL;
    cJSON_Delete(body);
    incoming->request.body = incoming->body;
    incoming->request.vouched_role = MOTE_ROLE_EDIT;
    return incoming->body ? MOTE_OSC_REQUEST : MOTE_OSC_REFUSED;
}
