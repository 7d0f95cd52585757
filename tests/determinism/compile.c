/* Prints a scene or effect file in the binary form, for programs that have no JSON reader. */
#include <stdio.h>

#include "engine/schema/binary.h"
#include "protocol/document/document.h"

int main(int argc, char **argv) {
    static char text[1 << 20];
    if (argc != 2) {
        fputs("usage: compile FILE\n", stderr);
        return 2;
    }
    FILE *file = fopen(argv[1], "rb");
    if (!file) {
        perror(argv[1]);
        return 1;
    }
    size_t size = fread(text, 1, sizeof text, file);
    fclose(file);
    mote_document document;
    mote_error error;
    if (!mote_document_read(text, size, NULL, &document, &error)) {
        fprintf(stderr, "%s: %s: %s\n", argv[1], error.pointer, error.detail);
        return 1;
    }
    mote_buffer out = {0};
    mote_encode_record(&out, &mote_scene_type, document.scene, MOTE_OMIT_DEFAULTS);
    bool written = !out.failed && fwrite(out.data, 1, out.size, stdout) == out.size && fflush(stdout) == 0;
    mote_buffer_free(&out);
    mote_document_free(&document);
    return !written;
}
