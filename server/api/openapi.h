/* The API described for tools. */
#ifndef MOTE_OPENAPI_H
#define MOTE_OPENAPI_H

#include <cjson/cJSON.h>

#define MOTE_SCHEMA_PREFIX "#/components/schemas/"

/* OpenAPI 3.1, from the route and field tables. The caller deletes it. */
cJSON *mote_openapi(void);
/* Adds the schemas of the API's own requests and replies. */
void mote_add_api_schemas(cJSON *schemas);
/* Makes `schema` that of `type`: a JSON type, a schema's name, or either followed by [] for a list of it. */
void mote_describe_type(cJSON *schema, const char *type);

#endif
