#include "convert/base/notes.h"

#include "convert/base/convert.h"

#include <stdio.h>
#include <string.h>

#define LONGEST_NAME 160

static char notes[MOTE_MOST_NOTES][MOTE_NOTE_SIZE];
static size_t count;

static void note(const char *text) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(notes[i], text) == 0)
            return;
    if (count < MOTE_MOST_NOTES)
        snprintf(notes[count++], MOTE_NOTE_SIZE, "%s", text);
    else
        strcpy(notes[count - 1], "more textures or materials are left out");
}

void mote_note_outside_file(const char *kind, const char *name, size_t length) {
    /* The end of a path says the most. It must not start within a character. */
    while (length > LONGEST_NAME || (length && (*name & 0xc0) == 0x80)) {
        name++;
        length--;
    }
    char text[MOTE_NOTE_SIZE];
    snprintf(text, sizeof text,
             "the %s \"%.*s\" is in another file, so its colours are left out; export the model as one file, such as a "
             ".glb",
             kind, (int)length, name);
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = ' ';
    note(text);
}

void mote_note_undecoded_texture(size_t index) {
    char text[MOTE_NOTE_SIZE];
    snprintf(text, sizeof text,
             "embedded image %zu is damaged, too large, or not a PNG, JPEG or WebP, so its colours are left out",
             index);
    note(text);
}

void mote_note_simplified_level(size_t triangles, size_t kept) {
    char text[MOTE_NOTE_SIZE];
    snprintf(text, sizeof text,
             "with \"original\" it keeps %zu of its %zu triangles; to keep all of a level, upload it in parts", kept,
             triangles);
    note(text);
}

void mote_note_coarser_vectors(const uint32_t cells[3]) {
    char text[MOTE_NOTE_SIZE];
    snprintf(text, sizeof text, "it has too many cells, so they are blended into %u x %u x %u", cells[0], cells[1],
             cells[2]);
    note(text);
}

void mote_print_notes(void) {
    for (size_t i = 0; i < count; i++)
        fprintf(stderr, "%s\n", notes[i]);
}
