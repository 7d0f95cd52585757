#include "protocol/document/walk.h"

#include "protocol/document/text.h"

#include <string.h>

/* A value costs 1, and so does each run of this many bytes of text. */
#define TEXT_PER_EFFORT 64

size_t mote_enter(mote_walk *walk, const char *key) {
    size_t mark = walk->length, at = mark;
    const size_t last = sizeof walk->pointer - sizeof "~0";
    if (at <= last)
        walk->pointer[at++] = '/';
    for (; *key && at <= last; key++) {
        if (*key == '~' || *key == '/') {
            walk->pointer[at++] = '~';
            walk->pointer[at++] = *key == '~' ? '0' : '1';
        } else {
            walk->pointer[at++] = *key;
        }
    }
    mote_leave(walk, at);
    return mark;
}

size_t mote_enter_index(mote_walk *walk, int index) {
    char digits[12], *first = digits + sizeof digits - 1;
    *first = '\0';
    do
        *--first = (char)('0' + index % 10);
    while (index /= 10);
    return mote_enter(walk, first);
}

void mote_leave(mote_walk *walk, size_t mark) {
    walk->length = mark;
    walk->pointer[mark] = '\0';
}

void mote_touch(mote_walk *walk) {
    if (!walk->covered)
        mote_put_bytes(&walk->touched, walk->pointer, walk->length + 1);
}

const char *mote_next_touched(const mote_walk *walk, const char *previous) {
    const char *first = (const char *)walk->touched.data;
    size_t offset = previous ? (size_t)(previous - first) + strlen(previous) + 1 : 0;
    return offset < walk->touched.size ? first + offset : NULL;
}

bool mote_is_within(const char *pointer, const char *ancestor) {
    size_t length = strlen(ancestor);
    return strncmp(pointer, ancestor, length) == 0 && (pointer[length] == '\0' || pointer[length] == '/');
}

bool mote_is_touched(const mote_walk *walk, const char *pointer) {
    for (const char *touched = NULL; (touched = mote_next_touched(walk, touched));)
        if (mote_is_within(touched, pointer) || mote_is_within(pointer, touched))
            return true;
    return false;
}

bool mote_is_covered(const mote_walk *walk) {
    for (const char *touched = NULL; (touched = mote_next_touched(walk, touched));)
        if (mote_is_within(walk->pointer, touched))
            return true;
    return false;
}

static size_t effort_of(const cJSON *json) {
    size_t effort = 1 + (json->valuestring ? strlen(json->valuestring) / TEXT_PER_EFFORT : 0);
    for (const cJSON *child = json->child; child; child = child->next)
        effort += effort_of(child);
    return effort;
}

bool mote_charge(mote_walk *walk, size_t values) {
    walk->effort += values;
    /* A document holds at most one value for every two bytes. */
    if (!walk->context || walk->effort <= walk->context->limits.bytes / 2)
        return true;
    return mote_fail(
        walk->error, MOTE_TOO_LARGE, walk->pointer,
        "the presets and cues expand to more than a scene of %zu bytes could hold; use fewer or smaller ones",
        walk->context->limits.bytes);
}

bool mote_spend(mote_walk *walk, const cJSON *json) {
    return !walk->context || !json || mote_charge(walk, effort_of(json));
}

cJSON *mote_member(const cJSON *object, const char *key) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

cJSON *mote_loose_member(const cJSON *object, const char *word) {
    for (cJSON *member = cJSON_IsObject(object) ? object->child : NULL; member; member = member->next)
        if (mote_is_word(member->string, word))
            return member;
    return NULL;
}

bool mote_set_member(mote_walk *walk, cJSON *object, const char *key, bool is_static, cJSON *value) {
    cJSON *old = mote_member(object, key);
    if (!(is_static ? cJSON_AddItemToObjectCS : cJSON_AddItemToObject)(object, key, value)) {
        cJSON_Delete(value);
        return mote_fail_memory(walk->error);
    }
    if (old)
        cJSON_ReplaceItemViaPointer(object, old, cJSON_DetachItemViaPointer(object, value));
    return true;
}
