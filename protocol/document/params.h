/* What a param's table cannot tell: whether its name is free, and whether its value is within its own limits. Each
 * function has the walk at the param. */
#ifndef MOTE_DOCUMENT_PARAMS_H
#define MOTE_DOCUMENT_PARAMS_H

#include "protocol/document/walk.h"

bool mote_check_param_name(mote_walk *walk, const char *name);
/* `json` is the clean definition of an `entry` of params. */
bool mote_check_param(mote_walk *walk, const mote_field *entry, const cJSON *json);
/* Whether the clean `value` suits the definition `param`. */
bool mote_check_param_value(mote_walk *walk, const mote_variant *param, const cJSON *value);
/* Refuses a bare value for a name that `params`, which may be NULL, lacks. */
bool mote_no_such_param(mote_walk *walk, const cJSON *params, const char *name);

/* The NAME of a query argument that is spelled params.NAME, or NULL. */
const char *mote_param_argument(const char *argument);

#endif
