/* cJSON accepts much that is not JSON and cannot say why it stops, so a strict scan goes over the text first. */
#include "protocol/document/json.h"

#include "protocol/document/text.h"
#include "protocol/document/walk.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

/* cJSON reads no more of a number than this. */
#define LONGEST_NUMBER 63

typedef struct {
    const char *at, *end;
    mote_error *error;
    size_t keys, stop_at_key; /* with the second set, the scan ends where that key begins, counting from 1 */
} scanner;

static int peek(const scanner *scan) {
    return scan->at < scan->end ? (unsigned char)*scan->at : -1;
}

static bool accept(scanner *scan, int character) {
    if (peek(scan) != character)
        return false;
    scan->at++;
    return true;
}

static void skip_spaces(scanner *scan) {
    for (int next; (next = peek(scan)) == ' ' || next == '\n' || next == '\r' || next == '\t';)
        scan->at++;
}

static bool malformed(scanner *scan, const char *cause) {
    return mote_fail(scan->error, MOTE_MALFORMED, NULL, "%s", cause);
}

static bool expected(scanner *scan, const char *what) {
    utf8proc_int32_t point;
    utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)scan->at, scan->end - scan->at, &point);
    if (size == 0)
        return mote_fail(scan->error, MOTE_MALFORMED, NULL, "expected %s, but the text ends", what);
    if (size < 0 || point == 0)
        return malformed(scan, "the text is not UTF-8; save it with that encoding");
    if (point == '/' || point == '#')
        return mote_fail(scan->error, MOTE_MALFORMED, NULL, "expected %s, found %c; JSON has no comments", what, point);
    if (point > ' ' && point < 0x7f)
        return mote_fail(scan->error, MOTE_MALFORMED, NULL, "expected %s, found %c", what, point);
    return mote_fail(scan->error, MOTE_MALFORMED, NULL, "expected %s, found the character U+%04X", what, point);
}

static bool scan_code_unit(scanner *scan, unsigned *unit) {
    *unit = 0;
    for (int i = 0; i < 4; i++, scan->at++) {
        int digit = peek(scan);
        if (!isxdigit(digit))
            return expected(scan, "four hex digits after \\u");
        *unit = *unit * 16 + (unsigned)(isdigit(digit) ? digit - '0' : tolower(digit) - 'a' + 10);
    }
    return true;
}

static bool scan_escape(scanner *scan) {
    const char *start = scan->at++;
    if (peek(scan) > 0 && strchr("\"\\/bfnrt", peek(scan)))
        return accept(scan, peek(scan));
    if (!accept(scan, 'u'))
        return expected(scan, "one of \" \\ / b f n r t u after \\");
    unsigned unit, low = 0;
    if (!scan_code_unit(scan, &unit))
        return false;
    bool is_high = (unit & 0xfc00) == 0xd800;
    if (is_high && accept(scan, '\\') && accept(scan, 'u') && !scan_code_unit(scan, &low))
        return false;
    if (is_high ? (low & 0xfc00) == 0xdc00 : unit != 0 && (unit & 0xfc00) != 0xdc00)
        return true;
    scan->at = start;
    return malformed(scan, unit ? "half of a surrogate pair is not a character" : "text cannot hold \\u0000");
}

static bool scan_string(scanner *scan) {
    scan->at++;
    while (!accept(scan, '"')) {
        utf8proc_int32_t point = peek(scan);
        utf8proc_ssize_t size = 1;
        if (point >= 0x80)
            size = utf8proc_iterate((const utf8proc_uint8_t *)scan->at, scan->end - scan->at, &point);
        if (point == '\n' || point == '\r')
            return malformed(scan, "the line ends inside a string; a closing \" may be missing");
        if (point < ' ')
            return expected(scan, "more text or a closing \"");
        if (point != '\\')
            scan->at += size;
        else if (!scan_escape(scan))
            return false;
    }
    return true;
}

static bool scan_digits(scanner *scan) {
    if (!isdigit(peek(scan)))
        return expected(scan, "a digit");
    while (isdigit(peek(scan)))
        scan->at++;
    return true;
}

static bool scan_number(scanner *scan) {
    const char *start = scan->at;
    accept(scan, '-');
    if (!accept(scan, '0') && !scan_digits(scan))
        return false;
    if (isdigit(peek(scan)))
        return malformed(scan, "a number cannot start with a spare 0");
    if (accept(scan, '.') && !scan_digits(scan))
        return false;
    if (accept(scan, 'e') || accept(scan, 'E')) {
        if (!accept(scan, '+'))
            accept(scan, '-');
        if (!scan_digits(scan))
            return false;
    }
    if (scan->at - start <= LONGEST_NUMBER)
        return true;
    scan->at = start;
    return malformed(scan, "the number has too many digits");
}

static bool accept_word(scanner *scan, const char *word) {
    size_t length = strlen(word);
    bool found = (size_t)(scan->end - scan->at) >= length && memcmp(scan->at, word, length) == 0;
    scan->at += found ? length : 0;
    return found;
}

static bool scan_key(scanner *scan) {
    if (peek(scan) != '"')
        return expected(scan, "a key in double quotes");
    if (++scan->keys == scan->stop_at_key || !scan_string(scan))
        return false;
    skip_spaces(scan);
    return accept(scan, ':') || expected(scan, "a colon");
}

static bool scan_value(scanner *scan, int depth);

static bool scan_members(scanner *scan, int closer, int depth) {
    if (depth > MOTE_JSON_DEPTH)
        return mote_fail(scan->error, MOTE_MALFORMED, NULL, "nested more than %d deep", MOTE_JSON_DEPTH);
    scan->at++;
    skip_spaces(scan);
    if (accept(scan, closer))
        return true;
    for (size_t count = 1;; count++) {
        if (closer == '}' && count > MOTE_JSON_KEYS)
            return mote_fail(scan->error, MOTE_TOO_LARGE, NULL, "an object has more than %d keys", MOTE_JSON_KEYS);
        if ((closer == '}' && !scan_key(scan)) || !scan_value(scan, depth))
            return false;
        skip_spaces(scan);
        if (accept(scan, closer))
            return true;
        const char *comma = scan->at;
        if (!accept(scan, ','))
            return expected(scan, closer == '}' ? "a comma or }" : "a comma or ]");
        skip_spaces(scan);
        if (peek(scan) == closer) {
            scan->at = comma;
            return malformed(scan, "JSON allows no comma after the last item");
        }
    }
}

static bool scan_value(scanner *scan, int depth) {
    skip_spaces(scan);
    int first = peek(scan);
    if (first == '{' || first == '[')
        return scan_members(scan, first == '{' ? '}' : ']', depth + 1);
    if (first == '"')
        return scan_string(scan);
    if (first == '-' || isdigit(first))
        return scan_number(scan);
    return accept_word(scan, "true") || accept_word(scan, "false") || accept_word(scan, "null") ||
           expected(scan, "a value");
}

static bool scan_text(scanner *scan) {
    if (!scan_value(scan, 0))
        return false;
    skip_spaces(scan);
    return scan->at == scan->end || expected(scan, "the end of the text");
}

static void locate(const char *text, const scanner *scan) {
    mote_error *error = scan->error;
    error->line = error->column = 1;
    for (; text < scan->at; text++) {
        if (*text == '\n' || (*text == '\r' && text + 1 < scan->end && text[1] != '\n')) {
            error->line++;
            error->column = 1;
        } else if ((*text & 0xc0) != 0x80) {
            error->column++;
        }
    }
}

typedef struct {
    const cJSON *member;
    size_t order;
} sorted_key;

static int by_key_then_order(const void *a, const void *b) {
    const sorted_key *x = a, *y = b;
    int order = strcmp(x->member->string, y->member->string);
    return order ? order : x->order < y->order ? -1 : 1;
}

/* `scratch` has room for every key. Sorting keeps this quick however many there are. */
static const cJSON *repeated_member(const cJSON *object, sorted_key *scratch) {
    size_t count = 0;
    for (const cJSON *member = object->child; member; member = member->next, count++)
        scratch[count] = (sorted_key){member, count};
    qsort(scratch, count, sizeof *scratch, by_key_then_order);
    for (size_t i = 1; i < count; i++)
        if (strcmp(scratch[i - 1].member->string, scratch[i].member->string) == 0)
            return scratch[i].member;
    return NULL;
}

/* Counts `keys` in the order of the text, up to one that is given twice. */
static bool keys_are_unique(mote_walk *walk, const cJSON *json, sorted_key *scratch, size_t *keys) {
    const cJSON *repeated = cJSON_IsObject(json) ? repeated_member(json, scratch) : NULL;
    int index = 0;
    for (const cJSON *child = json->child; child; child = child->next, index++) {
        *keys += child->string != NULL;
        if (!child->child && child != repeated)
            continue;
        size_t mark = child->string ? mote_enter(walk, child->string) : mote_enter_index(walk, index);
        if (child == repeated)
            return mote_fail(walk->error, MOTE_MALFORMED, walk->pointer, "\"%.64s\" is given twice", child->string);
        if (!keys_are_unique(walk, child, scratch, keys))
            return false;
        mote_leave(walk, mark);
    }
    return true;
}

cJSON *mote_json_parse(const char *text, size_t size, mote_error *error) {
    scanner scan = {.at = text, .end = text + size, .error = error};
    accept_word(&scan, "\xef\xbb\xbf");
    text = scan.at;
    if (!scan_text(&scan)) {
        locate(text, &scan);
        return NULL;
    }
    cJSON *json = cJSON_ParseWithLength(text, (size_t)(scan.end - text));
    sorted_key *scratch = malloc(((scan.keys < MOTE_JSON_KEYS ? scan.keys : MOTE_JSON_KEYS) + 1) * sizeof *scratch);
    mote_walk walk = {.error = error};
    scanner again = {.at = text, .end = scan.end, .error = error};
    bool ok = json && scratch ? keys_are_unique(&walk, json, scratch, &again.stop_at_key) : mote_fail_memory(error);
    free(scratch);
    if (ok)
        return json;
    if (again.stop_at_key && !scan_text(&again))
        locate(text, &again);
    cJSON_Delete(json);
    return NULL;
}

bool mote_text_number(const char *text, double *value) {
    char digits[LONGEST_NUMBER + 1], *end;
    /* strtod would take "nan" and hexadecimal too. */
    if (!mote_copy_trimmed(text, digits, sizeof digits) || digits[strspn(digits, "0123456789+-.eE")])
        return false;
    *value = strtod(digits, &end);
    return end != digits && !*end && isfinite(*value);
}

bool mote_json_number(const cJSON *json, double *value) {
    if (cJSON_IsString(json))
        return mote_text_number(json->valuestring, value);
    *value = cJSON_IsNumber(json) ? json->valuedouble : NAN;
    return isfinite(*value);
}
