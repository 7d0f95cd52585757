/* cJSON's own printer loses the last bit of one number in six, and puts each number of a vector on a line. */
#include "protocol/document/json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LINE_WIDTH 100
#define INDENT 2

typedef struct {
    char *text;
    size_t size, capacity, line_start;
    bool readable, failed;
} printer;

static void put(printer *out, const char *bytes, size_t size) {
    if (out->size + size >= out->capacity) {
        size_t capacity = 2 * (out->size + size) + 256;
        char *grown = out->failed ? NULL : realloc(out->text, capacity);
        if (!grown) {
            out->failed = true;
            return;
        }
        out->text = grown;
        out->capacity = capacity;
    }
    memcpy(out->text + out->size, bytes, size);
    out->size += size;
}

static void put_text(printer *out, const char *text) {
    put(out, text, strlen(text));
}

static void put_string(printer *out, const char *text) {
    static const char special[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
    put(out, "\"", 1);
    while (*text) {
        size_t plain = 0;
        while ((unsigned char)text[plain] >= ' ' && text[plain] != '"' && text[plain] != '\\')
            plain++;
        put(out, text, plain);
        text += plain;
        if (!*text)
            break;
        char escape[12];
        const char *known = strchr(special, *text);
        if (known)
            snprintf(escape, sizeof escape, "\\%c", letters[known - special]);
        else
            snprintf(escape, sizeof escape, "\\u%04x", (unsigned)*text);
        put_text(out, escape);
        text++;
    }
    put(out, "\"", 1);
}

/* Most numbers are a short decimal, which is found without printf: a whole number under 2^53 divided by a power of ten
 * rounds once, just as reading its digits does. */
static bool put_short_decimal(printer *out, double value) {
    double size = fabs(value), scale = 1;
    for (int decimals = 0; decimals <= 6 && size * scale < 1e15; decimals++, scale *= 10) {
        uint64_t whole = (uint64_t)llrint(size * scale);
        if ((double)whole / scale != size)
            continue;
        char digits[24], *first = digits + sizeof digits;
        for (int place = 0; whole || place <= decimals; place++, whole /= 10) {
            if (place && place == decimals)
                *--first = '.';
            *--first = (char)('0' + whole % 10);
        }
        if (value < 0)
            *--first = '-';
        put(out, first, (size_t)(digits + sizeof digits - first));
        return true;
    }
    return false;
}

static void put_number(printer *out, double value) {
    if (!isfinite(value)) {
        put_text(out, "null");
    } else if (!put_short_decimal(out, value)) {
        char digits[32];
        for (int precision = 15; precision <= 17; precision++) {
            snprintf(digits, sizeof digits, "%.*g", precision, value);
            if (strtod(digits, NULL) == value)
                break;
        }
        put_text(out, digits);
    }
}

static void new_line(printer *out, int depth) {
    put(out, "\n", 1);
    out->line_start = out->size;
    for (int i = 0; i < depth * INDENT; i++)
        put(out, " ", 1);
}

static bool overflows(const printer *out) {
    return out->readable && out->size - out->line_start > LINE_WIDTH;
}

static void put_value(printer *out, const cJSON *json, int depth, bool one_line);

static void put_members(printer *out, const cJSON *json, int depth, bool one_line) {
    bool is_object = cJSON_IsObject(json), padded = out->readable && is_object && json->child;
    put(out, is_object ? "{" : "[", 1);
    for (const cJSON *child = json->child; child && !(one_line && overflows(out)); child = child->next) {
        if (child != json->child)
            put(out, ",", 1);
        if (!one_line)
            new_line(out, depth + 1);
        else if (out->readable && (padded || child != json->child))
            put(out, " ", 1);
        if (is_object) {
            put_string(out, child->string);
            put(out, ": ", out->readable ? 2 : 1);
        }
        put_value(out, child, depth + 1, one_line);
    }
    if (!one_line)
        new_line(out, depth);
    else if (padded)
        put(out, " ", 1);
    put(out, is_object ? "}" : "]", 1);
}

static void put_value(printer *out, const cJSON *json, int depth, bool one_line) {
    if (cJSON_IsNumber(json)) {
        put_number(out, json->valuedouble);
    } else if (cJSON_IsString(json)) {
        put_string(out, json->valuestring);
    } else if (cJSON_IsObject(json) || cJSON_IsArray(json)) {
        size_t start = out->size;
        put_members(out, json, depth, true);
        if (!one_line && json->child && overflows(out)) {
            out->size = start;
            put_members(out, json, depth, false);
        }
    } else if (cJSON_IsRaw(json)) {
        put_text(out, json->valuestring);
    } else {
        put_text(out, cJSON_IsTrue(json) ? "true" : cJSON_IsFalse(json) ? "false" : "null");
    }
}

char *mote_json_print(const cJSON *json, mote_json_style style, size_t *size) {
    printer out = {.readable = style == MOTE_JSON_READABLE};
    put_value(&out, json, 0, !out.readable);
    if (out.readable)
        put(&out, "\n", 1);
    if (out.failed) {
        free(out.text);
        return NULL;
    }
    out.text[out.size] = '\0';
    if (size)
        *size = out.size;
    return out.text;
}

double mote_json_float(float value) {
    for (int precision = 6; precision < 9; precision++) {
        char digits[32];
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        double shorter = strtod(digits, NULL);
        if ((float)shorter == value)
            return shorter;
    }
    char digits[32];
    snprintf(digits, sizeof digits, "%.9g", value);
    return strtod(digits, NULL);
}
