/* liblo refuses colours, arrays and messages with no type tags, all of which OSC 1.0 lists, so they are read here. */
#include "server/osc/message.h"

#include "engine/base/bytes.h"

#include <ctype.h>
#include <endian.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define DEEPEST_ARRAY 4
/* With no type tags, a word is taken for a number only if it is one that a person might send. */
#define LARGEST_UNTAGGED 1000000

typedef struct {
    mote_reader in;
    mote_osc_message *message;
    cJSON *lists[DEEPEST_ARRAY + 1]; /* the arguments, and the arrays that are open */
    int depth;
    bool out_of_memory;
} decoder;

static uint32_t get_word(mote_reader *in) {
    return be32toh(mote_get_u32(in));
}

static uint64_t get_long_word(mote_reader *in) {
    return be64toh(mote_get_u64(in));
}

static const char *get_string(mote_reader *in) {
    size_t length = strnlen((const char *)in->at, mote_remaining(in));
    const char *text = (const char *)mote_get_bytes(in, length / 4 * 4 + 4);
    return text ? text : "";
}

static void add(decoder *self, cJSON *value) {
    if (cJSON_AddItemToArray(self->lists[self->depth], value))
        return;
    cJSON_Delete(value);
    self->out_of_memory = true;
}

static void add_number(decoder *self, double number) {
    if (!isfinite(number))
        self->message->fault = "an argument is not a finite number";
    add(self, cJSON_CreateNumber(isfinite(number) ? number : 0));
}

static float float_of(uint32_t bits) {
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static double double_of(uint64_t bits) {
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static void add_color(decoder *self, uint32_t rgba) {
    char text[sizeof "#rrggbbaa"];
    snprintf(text, sizeof text, "#%08x", rgba);
    if ((rgba & 0xff) == 0xff)
        text[strlen("#rrggbb")] = '\0';
    add(self, cJSON_CreateString(text));
}

/* A port, a status and two data bytes. A note or control at 0 is a release too. */
static bool is_note_off(uint32_t midi) {
    enum { NOTE_OFF = 0x8, NOTE_ON = 0x9, CONTROL_CHANGE = 0xb };
    uint32_t kind = midi >> 20 & 0xf;
    return kind == NOTE_OFF || ((kind == NOTE_ON || kind == CONTROL_CHANGE) && (midi & 0xff) == 0);
}

static void open_array(decoder *self) {
    if (self->depth == DEEPEST_ARRAY) {
        self->message->fault = "its arrays nest too deep";
        return;
    }
    cJSON *list = cJSON_CreateArray();
    add(self, list);
    self->lists[++self->depth] = list;
}

static void read_argument(decoder *self, char type) {
    mote_reader *in = &self->in;
    switch (type) {
    case 'i':
        add_number(self, (int32_t)get_word(in));
        break;
    case 'h':
        add_number(self, (double)(int64_t)get_long_word(in));
        break;
    case 'f': {
        float number = float_of(get_word(in));
        add_number(self, isfinite(number) ? mote_json_float(number) : NAN);
        break;
    }
    case 'd':
        add_number(self, double_of(get_long_word(in)));
        break;
    case 'T':
    case 'F':
    case 'I':
        add_number(self, type != 'F');
        break;
    case 's':
    case 'S':
        add(self, cJSON_CreateString(get_string(in)));
        break;
    case 'c':
        add(self, cJSON_CreateString((char[]){(char)get_word(in), '\0'}));
        break;
    case 'r':
        add_color(self, get_word(in));
        break;
    case 'm':
        self->message->is_note_off |= is_note_off(get_word(in));
        break;
    case 'b':
        mote_get_bytes(in, ((uint64_t)get_word(in) + 3) / 4 * 4);
        break;
    case 't':
        get_long_word(in);
        break;
    case 'N':
        break;
    case '[':
        open_array(self);
        break;
    case ']':
        if (self->depth-- == 0)
            self->message->fault = "its type tags close an array that is not open";
        break;
    default:
        self->message->fault = "an argument has a type that OSC 1.0 does not list";
    }
}

/* As bits, small integers are floats next to 0, and a string's first letters are a huge float or a huge integer. */
static char guess_type(mote_reader in) {
    uint32_t word = get_word(&in);
    if ((int32_t)word >= -LARGEST_UNTAGGED && (int32_t)word <= LARGEST_UNTAGGED)
        return 'i';
    float size = fabsf(float_of(word));
    bool is_text = isprint((int)(word >> 24));
    for (int shift = 16; shift >= 0; shift -= 8)
        is_text &= isalnum((int)(word >> shift & 0xff)) != 0;
    /* "#ff8" is a float of 1e-17, and "Fire" one of 14,940. */
    if (is_text && (word >> 24 == '#' || size > 1000))
        return 's';
    return size <= LARGEST_UNTAGGED ? 'f' : 's';
}

static void read_arguments(decoder *self) {
    mote_reader *in = &self->in;
    const char *types = mote_remaining(in) && *in->at == ',' ? get_string(in) + 1 : NULL;
    while (!in->failed && !self->message->fault && (types ? *types != '\0' : mote_remaining(in) > 0))
        read_argument(self, (char)(types ? *types++ : guess_type(*in)));
    if (self->depth > 0 && !self->message->fault)
        self->message->fault = "its type tags leave an array open";
}

bool mote_osc_read_message(const char *bytes, size_t size, mote_osc_message *message, mote_error *error) {
    if (size == 0 || size % 4 || bytes[0] != '/')
        return mote_fail(error, MOTE_MALFORMED, NULL, "it is neither an OSC message nor a bundle");
    decoder self = {mote_read(bytes, size), message, .lists = {cJSON_CreateArray()}};
    *message = (mote_osc_message){.address = get_string(&self.in), .arguments = self.lists[0]};
    read_arguments(&self);
    bool is_damaged = self.in.failed || (!message->fault && mote_remaining(&self.in));
    if (!is_damaged && message->arguments && !self.out_of_memory)
        return true;
    cJSON_Delete(message->arguments);
    return is_damaged ? mote_fail(error, MOTE_MALFORMED, NULL, "a message is longer or shorter than its type tags say")
                      : mote_fail_memory(error);
}
