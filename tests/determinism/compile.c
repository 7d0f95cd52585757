/* Prints a scene or effect file in the binary form, for programs that have no JSON reader. */
#include <stdio.h>

#include "engine/schema/binary.h"
#include "protocol/document/document.h"
#include "server/convert/folder.h"
#include "tests/support/scenes.h"

int main(int argc, char **argv) {
    static char text[1 << 20];
    if (argc != 3) {
        fputs("usage: compile FILE ASSETS\n", stderr);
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
    mote_context context = {.limits = mote_no_limits};
    if (!mote_open_asset_folder(argv[2], &context))
        return 1;
    bool is_read = mote_document_read(text, size, &context, &document, &error);
    mote_close_asset_folder(&context);
    if (!is_read) {
        fprintf(stderr, "%s: %s: %s\n", argv[1], error.pointer, error.detail);
        return 1;
    }
    test_lighten(&document);
    mote_buffer out = {0};
    mote_encode_record(&out, &mote_scene_type, document.scene, MOTE_OMIT_DEFAULTS);
    bool written = !out.failed && fwrite(out.data, 1, out.size, stdout) == out.size && fflush(stdout) == 0;
    mote_buffer_free(&out);
    mote_document_free(&document);
    return !written;
}
