/* Reads a vector field in the FGA format. That is a list of numbers: the counts of cells along X, Y and Z, the lowest
 * and the highest corner, and then a vector for each cell, with X running fastest. */
#include "convert/base/convert.h"
#include "convert/base/notes.h"
#include "engine/models/vector_box.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HEADER_NUMBERS 9
#define LARGEST_NUMBER 1e12
/* Files come with commas, tabs or spaces, and with quotes from a spreadsheet. */
#define SEPARATORS ",; \t\r\n\"\x1a"

__attribute__((format(printf, 1, 2))) static const char *fault(const char *format, ...) {
    static char text[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return text;
}

/* The format is ASCII, so dropping a byte order mark and zero bytes reads UTF-8 and UTF-16 alike. Where semicolons
 * separate the numbers, a comma is a decimal point. */
static void put_plain_text(const mote_buffer *input, mote_buffer *text) {
    bool has_semicolons = input->size && memchr(input->data, ';', input->size);
    for (uint32_t i = 0; i < input->size; i++) {
        uint8_t byte = input->data[i];
        if (byte && (byte < 0x80 || i >= 3))
            mote_put_u8(text, byte == ',' && has_semicolons ? '.' : byte);
    }
    mote_put_u8(text, 0);
}

static const char *read_numbers(const char *text, mote_buffer *numbers) {
    for (const char *at = text; *(at += strspn(at, SEPARATORS));) {
        size_t length = strcspn(at, SEPARATORS), line = 1;
        char *end;
        double number = strtod(at, &end);
        if (end != at + length || !(fabs(number) <= LARGEST_NUMBER)) {
            for (; text < at; text++)
                line += *text == '\n' || (*text == '\r' && text[1] != '\n');
            char shown[25] = "";
            for (size_t i = 0; i < length && i + 1 < sizeof shown; i++)
                shown[i] = (char)(at[i] > ' ' && at[i] < 0x7f ? at[i] : '?');
            return fault("line %zu has \"%s\", which is not an ASCII number within ±1e12", line, shown);
        }
        mote_put_f32(numbers, (float)number);
        at = end;
    }
    return NULL;
}

static const char *read_header(const float *numbers, size_t count, mote_vector_box *box) {
    if (count < HEADER_NUMBERS)
        return "it ends before its counts of cells and its bounds do";
    for (int axis = 0; axis < 3; axis++) {
        float cells = numbers[axis], low = numbers[3 + axis], high = numbers[6 + axis];
        if (cells < 1 || cells > 4096 || cells != floorf(cells))
            return fault("it has %g cells along %c, and that must be a whole number from 1 to 4096", cells, 'X' + axis);
        if (high < low || (high == low && cells > 1))
            return fault("its bounds along %c run from %g to %g", 'X' + axis, low, high);
        /* A flat field may have no thickness, and is then 1 thick. */
        float more = high == low ? 0.5f : 0;
        box->cells[axis] = (uint32_t)cells;
        box->low[axis] = low - more;
        box->high[axis] = high + more;
    }
    uint64_t needed = 3ULL * box->cells[0] * box->cells[1] * box->cells[2];
    if (count - HEADER_NUMBERS == needed)
        return NULL;
    return fault("%u x %u x %u cells need %llu numbers after the bounds, and it has %zu%s", box->cells[0],
                 box->cells[1], box->cells[2], (unsigned long long)needed, count - HEADER_NUMBERS,
                 count - HEADER_NUMBERS > needed ? "; a decimal point must not be a comma" : "");
}

/* The file's vectors, blended at the middle of a cell of `box`. */
static void put_cell(const float *vectors, const uint32_t cells[3], const mote_vector_box *box, const uint32_t at[3],
                     mote_buffer *output) {
    double sum[3] = {0};
    for (int corner = 0; corner < 8; corner++) {
        double weight = 1;
        size_t index = 0;
        for (int axis = 2; axis >= 0; axis--) {
            double place = fmax(fmin((at[axis] + 0.5) * cells[axis] / box->cells[axis] - 0.5, cells[axis] - 1), 0);
            bool is_above = corner >> axis & 1;
            weight *= is_above ? place - floor(place) : 1 - (place - floor(place));
            index = index * cells[axis] + (size_t)(is_above ? ceil(place) : floor(place));
        }
        for (size_t c = 0; c < 3; c++)
            sum[c] += weight * vectors[3 * index + c];
    }
    mote_put_bytes(output, (float[]){(float)sum[0], (float)sum[1], (float)sum[2], 0}, MOTE_VECTOR_CELL_BYTES);
}

static void put_box(const float *vectors, const mote_vector_box *file, mote_buffer *output) {
    mote_vector_box box = *file;
    uint32_t *cells = box.cells, at[3];
    for (int axis = 0; axis < 3; axis++)
        cells[axis] += cells[axis] == 1;
    while ((uint64_t)cells[0] * cells[1] * cells[2] > MOTE_MOST_VECTOR_CELLS) {
        uint32_t *most = &cells[cells[0] >= cells[1] && cells[0] >= cells[2] ? 0 : cells[1] >= cells[2] ? 1 : 2];
        *most = (*most + 1) / 2;
    }
    if (cells[0] < file->cells[0] || cells[1] < file->cells[1] || cells[2] < file->cells[2])
        mote_note_coarser_vectors(cells);
    mote_put_bytes(output, &box, sizeof box);
    for (at[2] = 0; at[2] < cells[2]; at[2]++)
        for (at[1] = 0; at[1] < cells[1]; at[1]++)
            for (at[0] = 0; at[0] < cells[0]; at[0]++)
                put_cell(vectors, file->cells, &box, at, output);
}

const char *mote_convert_fga(const mote_buffer *input, mote_buffer *output) {
    mote_buffer text = {0}, numbers = {0};
    mote_vector_box box = {.format = MOTE_VECTOR_BOX_FORMAT};
    put_plain_text(input, &text);
    const char *problem = text.failed ? NULL : read_numbers((const char *)text.data, &numbers);
    output->failed |= text.failed || numbers.failed;
    if (!problem && !output->failed)
        problem = read_header((const float *)numbers.data, numbers.size / sizeof(float), &box);
    if (!problem && !output->failed)
        put_box((const float *)numbers.data + HEADER_NUMBERS, &box, output);
    mote_buffer_free(&text);
    mote_buffer_free(&numbers);
    return problem;
}
