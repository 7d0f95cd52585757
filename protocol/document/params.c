#include "protocol/document/params.h"

#include "engine/schema/params.h"
#include "protocol/document/compile.h"
#include "protocol/document/text.h"
#include "protocol/language/language.h"

#include <string.h>
#include <strings.h>

bool mote_check_param_name(mote_walk *walk, const char *name) {
    if (!mote_formula_is_identifier(name))
        return mote_refuse(walk, "\"%s\" cannot name a param: use letters, digits and _, and do not start with a digit",
                           name);
    return !mote_formula_is_built_in(name) ||
           mote_refuse(walk, "\"%s\" already means something in formulas; give the param another name", name);
}

static bool check_number(mote_walk *walk, const mote_param *param, double value) {
    if ((float)value < param->min)
        return mote_refuse(walk, "%.15g is below this param's \"min\", %.15g", value, mote_json_float(param->min));
    if ((float)value > param->max)
        return mote_refuse(walk, "%.15g is above this param's \"max\", %.15g", value, mote_json_float(param->max));
    return true;
}

static bool check_length(mote_walk *walk, const mote_param *param, const char *text) {
    size_t characters = 0;
    for (; *text; text++)
        characters += (*text & 0xc0) != 0x80;
    return characters <= param->max_length ||
           mote_refuse(walk, "%zu characters are more than this param's \"max_length\", %u", characters,
                       param->max_length);
}

bool mote_check_param_value(mote_walk *walk, const mote_variant *param, const cJSON *value) {
    size_t mark = mote_enter(walk, "value");
    if (param->kind == MOTE_PARAM_NUMBER && !check_number(walk, param->value, value->valuedouble))
        return false;
    if (param->kind == MOTE_PARAM_TEXT && !check_length(walk, param->value, value->valuestring))
        return false;
    for (const cJSON *part = param->kind == MOTE_PARAM_VECTOR ? value->child : NULL; part; part = part->next)
        if (!check_number(walk, param->value, part->valuedouble))
            return false;
    mote_leave(walk, mark);
    return true;
}

static bool check_limits(mote_walk *walk, const mote_param *param) {
    if (param->min <= param->max)
        return true;
    mote_enter(walk, "min");
    return mote_refuse(walk, "\"min\", %.15g, is above \"max\", %.15g", mote_json_float(param->min),
                       mote_json_float(param->max));
}

bool mote_check_param(mote_walk *walk, const mote_field *entry, const cJSON *json) {
    const cJSON *value = mote_member(json, "value");
    mote_variant param = {0};
    bool ok = mote_compile_item(entry, json, &param)
                  ? check_limits(walk, param.value) && (!value || mote_check_param_value(walk, &param, value))
                  : mote_fail_memory(walk->error);
    mote_item_free(entry, &param);
    return ok;
}

bool mote_no_such_param(mote_walk *walk, const cJSON *params, const char *name) {
    mote_nearest nearest = {.typed = name};
    for (const cJSON *param = params ? params->child : NULL; param; param = param->next)
        mote_consider(&nearest, param->string);
    return mote_refuse(walk, "there is no param \"%.64s\" to set%s", name,
                       *nearest.hint ? nearest.hint : "; a new one is defined as {\"value\": …}");
}

const char *mote_param_argument(const char *argument) {
    static const char prefix[] = "params.";
    return strncasecmp(argument, prefix, strlen(prefix)) == 0 ? argument + strlen(prefix) : NULL;
}
