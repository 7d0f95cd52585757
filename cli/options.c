#include "cli/options.h"

#include "cli/examples.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_OPTIONS 64

int mote_usage_error(const char *command, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "mote %s: ", command);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, "\nSee `mote %s --help`.\n", command);
    va_end(arguments);
    return MOTE_EXIT_USAGE;
}

static bool is_positional(const mote_option *option) {
    return option->name[0] != '-';
}

static int spell(const mote_option *option, char *text, size_t size) {
    return snprintf(text, size, "%s%s%s", option->name, option->value ? " " : "", option->value ? option->value : "");
}

static void print_help(const char *command, const char *summary, const mote_option *options, size_t count) {
    char spelling[80];
    int width = 0;
    bool has_optional = false;
    printf("Usage: mote %s", command);
    for (size_t i = 0; i < count; i++) {
        int length = spell(&options[i], spelling, sizeof spelling);
        width = length > width ? length : width;
        if (options[i].required || is_positional(&options[i]))
            printf(options[i].required ? " %s" : " [%s]", spelling);
        else
            has_optional = true;
    }
    printf("%s\n\n%s\n%s", has_optional ? " [OPTIONS]" : "", summary, count ? "\n" : "");
    for (size_t i = 0; i < count; i++) {
        spell(&options[i], spelling, sizeof spelling);
        printf("  %-*s  %s\n", width, spelling, options[i].help);
    }
    mote_print_examples(command);
}

static int take_number(const char *command, const mote_option *option, const char *value) {
    char *end;
    double number = strtod(value, &end);
    if (end == value || *end || !(number >= option->min && number <= option->max) ||
        (option->whole && number != floor(number)))
        return mote_usage_error(command, "%s takes a %snumber from %.15g to %.15g, not \"%s\"", option->name,
                                option->whole ? "whole " : "", option->min, option->max, value);
    *option->number = number;
    return MOTE_EXIT_OK;
}

static int take_word(const char *command, const mote_option *option, const char *value) {
    char list[256] = "";
    for (const char *const *word = option->words; *word; word++) {
        if (strcasecmp(*word, value) == 0) {
            *option->text = *word;
            return MOTE_EXIT_OK;
        }
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s", used ? " or " : "", *word);
    }
    return mote_usage_error(command, "%s takes %s, not \"%s\"", option->name, list, value);
}

static bool is_among(const char *word, const char *words) {
    size_t length = strlen(word);
    for (const char *at = words; *at; at += strcspn(at, " "), at += *at == ' ')
        if (strcspn(at, " ") == length && strncasecmp(at, word, length) == 0)
            return true;
    return false;
}

/* Endings that promise a format. Any other, such as .bak or .2024, is only a part of the name. */
static bool promises_other_format(const char *path, const char *endings) {
    static const char formats[] =
        "png apng gif jpg jpeg jpe jfif jxl jp2 webp avif heic heif bmp tif tiff tga exr hdr dds ktx ktx2 psd ico svg "
        "pdf eps ps ppm pgm pbm pnm pam pfm qoi dpx "
        "mp4 m4v mov webm mkv avi wmv flv mpg mpeg ts mts ogv ogg 3gp mxf y4m yuv h264 hevc m3u8 mp3 wav flac "
        "zip gz tgz bz2 xz zst lz4 br 7z rar tar "
        "json jsonl ndjson cbor mote xml yaml yml toml csv tsv txt md html htm js mjs wasm sql db sqlite sqlite3 "
        "glb gltf obj fbx ply stl abc usd usdz vdb pex plist particle efk";
    const char *dot = strrchr(path, '.');
    return dot && is_among(dot + 1, formats) && !is_among(dot + 1, endings);
}

static int take(const char *command, const mote_option *option, const char *value) {
    if (option->flag) {
        *option->flag = true;
        return value ? mote_usage_error(command, "%s takes no value", option->name) : MOTE_EXIT_OK;
    }
    if (!value)
        return mote_usage_error(command, "%s needs a value", option->name);
    if (option->number)
        return take_number(command, option, value);
    if (option->words)
        return take_word(command, option, value);
    if (option->endings && promises_other_format(value, option->endings))
        return mote_usage_error(command, "%s cannot write a %s file; end its name in .%.*s", option->name,
                                strrchr(value, '.'), (int)strcspn(option->endings, " "), option->endings);
    if (option->text)
        *option->text = value;
    else if (!option->each(option->data, value))
        return mote_usage_error(command, "%s cannot be \"%s\"", option->name, value);
    return MOTE_EXIT_OK;
}

static bool is_named(const mote_option *option, const char *argument) {
    size_t length = strcspn(argument, "=");
    return strlen(option->name) == length && strncmp(option->name, argument, length) == 0;
}

static int read_arguments(int argc, char **argv, const mote_option *options, size_t count) {
    bool seen[MAX_OPTIONS] = {false}, options_ended = false;
    for (int i = 1; i < argc; i++) {
        const char *value = argv[i];
        bool named = !options_ended && value[0] == '-' && value[1];
        if (named && strcmp(value, "--") == 0) {
            options_ended = true;
            continue;
        }
        size_t at = 0;
        while (at < count && !(named ? is_named(&options[at], value) : is_positional(&options[at]) && !seen[at]))
            at++;
        /* An unknown option's value is left out, in case it is a token. */
        if (at == count && named)
            return mote_usage_error(argv[0], "unknown option %.*s", (int)strcspn(value, "="), value);
        if (at == count)
            return mote_usage_error(argv[0], "unexpected argument \"%s\"", value);
        if (seen[at] && !options[at].each)
            return mote_usage_error(argv[0], "%s is given twice", options[at].name);
        seen[at] = true;
        if (named) {
            const char *equals = strchr(value, '=');
            value = equals ? equals + 1 : !options[at].flag && i + 1 < argc ? argv[++i] : NULL;
        }
        if (take(argv[0], &options[at], value) != MOTE_EXIT_OK)
            return MOTE_EXIT_USAGE;
    }
    for (size_t at = 0; at < count; at++)
        if (options[at].required && !seen[at])
            return mote_usage_error(argv[0], "%s is missing", options[at].name);
    return MOTE_EXIT_OK;
}

bool mote_parse_options(int argc, char **argv, const char *summary, const mote_option *options, size_t count,
                        int *status) {
    if (count > MAX_OPTIONS)
        abort();
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            print_help(argv[0], summary, options, count);
            *status = MOTE_EXIT_OK;
            return false;
        }
    }
    *status = read_arguments(argc, argv, options, count);
    return *status == MOTE_EXIT_OK;
}
