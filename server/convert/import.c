#include "server/convert/import.h"

#include "convert/launcher/launcher.h"
#include "server/base/secrets.h"

#include <ctype.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <stdlib.h>

const char *const mote_up_axes[] = {"y", "-y", "z", NULL};

void mote_begin_import(mote_buffer *bundle, double scale, const char *up) {
    mote_put_f64(bundle, scale);
    mote_put_text(bundle, up ? up : "");
}

void mote_add_import_file(mote_buffer *bundle, const char *name, const void *bytes, size_t size) {
    mote_put_text(bundle, name);
    mote_put_block(bundle, size ? bytes : "", size);
}

static bool add_texture(cJSON *textures, mote_reader *in) {
    mote_reader given = mote_get_block(in), file = mote_get_block(in);
    size_t size = mote_remaining(&file);
    char hash[MOTE_DIGEST_SIZE], stem[41] = "", name[64];
    /* It becomes a file's name, so only harmless characters are kept. */
    for (size_t length = 0; given.at < given.end && *given.at != '.' && length < sizeof stem - 1; given.at++)
        stem[length++] = (char)(isalnum(*given.at) ? *given.at : '_');
    char *data = in->failed ? NULL : malloc(size / 3 * 4 + 5);
    bool ok = data && mote_digest(file.at, size, hash);
    if (ok) {
        EVP_EncodeBlock((uint8_t *)data, file.at, (int)size);
        snprintf(name, sizeof name, "%s-%.12s.png", stem[0] ? stem : "texture", hash);
        cJSON *texture = cJSON_CreateObject();
        ok = cJSON_AddItemToArray(textures, texture) && cJSON_AddStringToObject(texture, "name", name) &&
             cJSON_AddStringToObject(texture, "hash", hash) && cJSON_AddStringToObject(texture, "data", data);
    }
    free(data);
    return ok;
}

static void name_textures(cJSON *part, const cJSON *textures) {
    const cJSON *index = cJSON_GetObjectItemCaseSensitive(part, "texture");
    if (cJSON_IsNumber(index)) {
        const cJSON *hash = cJSON_GetObjectItem(cJSON_GetArrayItem(textures, index->valueint), "hash");
        cJSON_ReplaceItemInObjectCaseSensitive(part, "texture", cJSON_Duplicate(hash, false));
    }
    for (cJSON *each = part->child; each; each = each->next)
        name_textures(each, textures);
}

static bool check_document(const cJSON *json, mote_error *error) {
    size_t size;
    char *text = mote_json_print(json, MOTE_JSON_COMPACT, &size);
    if (!text)
        return mote_fail_memory(error);
    mote_document document;
    mote_error fault;
    bool ok = mote_document_read(text, size, &(mote_context){.limits = mote_default_limits}, &document, &fault);
    free(text);
    if (!ok)
        return mote_fail(error, MOTE_INVALID, NULL, "Mote cannot play what it becomes: %s%s%s",
                         fault.has_pointer ? fault.pointer : "", fault.has_pointer ? ": " : "", fault.detail);
    mote_document_free(&document);
    return true;
}

static cJSON *read_result(const mote_buffer *output, cJSON **wants, mote_error *error) {
    mote_reader in = mote_read(output->data, output->size), text = mote_get_block(&in);
    cJSON *result = mote_json_parse((const char *)text.at, mote_remaining(&text), error);
    cJSON *document = cJSON_GetObjectItem(result, "document"), *wanted = cJSON_DetachItemFromObject(result, "wants");
    const char *lack = cJSON_GetStringValue(cJSON_GetObjectItem(result, "lack"));
    if (wants)
        *wants = wanted;
    else
        cJSON_Delete(wanted);
    cJSON *textures = document ? cJSON_AddArrayToObject(result, "textures") : NULL;
    bool ok = textures != NULL;
    while (ok && mote_remaining(&in))
        ok = add_texture(textures, &in);
    if (ok)
        name_textures(document, textures);
    else
        mote_fail(error, MOTE_INVALID, NULL, "%s", lack ? lack : "what it becomes is too large, or not a document");
    if (ok && check_document(document, error))
        return result;
    cJSON_Delete(result);
    return NULL;
}

cJSON *mote_run_import(const mote_buffer *bundle, cJSON **wants, mote_error *error) {
    if (wants)
        *wants = NULL;
    if (bundle->failed) {
        mote_fail_memory(error);
        return NULL;
    }
    mote_buffer output = {0};
    char reason[MOTE_REASON_SIZE];
    int status = mote_run_converter("import", bundle->data, bundle->size, &output, NULL, reason);
    cJSON *result = status == MOTE_CONVERTED ? read_result(&output, wants, error) : NULL;
    if (status != MOTE_CONVERTED)
        mote_fail(error, status == MOTE_CONVERT_REFUSED ? MOTE_INVALID : MOTE_NO_MEMORY, NULL, "%s", reason);
    mote_buffer_free(&output);
    return result;
}
