/* For free-form JSON, which no table describes. */
#include "protocol/document/merge.h"

static bool patch_member(mote_walk *walk, const cJSON *target, cJSON *merged, const cJSON *member) {
    const cJSON *old = mote_member(target, member->string);
    if (cJSON_IsNull(member)) {
        if (old)
            cJSON_DeleteItemFromObjectCaseSensitive(merged, member->string);
        return true;
    }
    cJSON *value = mote_merge_plain(walk, old, member);
    if (old)
        return mote_set_member(walk, merged, member->string, false, value);
    if (cJSON_AddItemToObject(merged, member->string, value))
        return true;
    cJSON_Delete(value);
    return false;
}

cJSON *mote_merge_plain(mote_walk *walk, const cJSON *target, const cJSON *patch) {
    if (!cJSON_IsObject(patch))
        return cJSON_Duplicate(patch, true);
    cJSON *merged = cJSON_IsObject(target) ? cJSON_Duplicate(target, true) : cJSON_CreateObject();
    for (const cJSON *member = patch->child; merged && member; member = member->next) {
        if (!patch_member(walk, target, merged, member)) {
            cJSON_Delete(merged);
            return NULL;
        }
    }
    return merged;
}
