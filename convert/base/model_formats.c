#include "convert/base/model_formats.h"

#include "engine/base/bytes.h"

#include <string.h>

static const mote_model_format glb = {"model/gltf-binary", "glb"}, gltf = {"model/gltf+json", "gltf"},
                               obj = {"model/obj", "obj"}, fbx = {"model/x-fbx", "fbx"},
                               studio = {"model/x-3ds", "3ds"}, ply = {"model/x-ply", "ply"},
                               stl = {"model/stl", "stl"};

static bool starts_with(const char *bytes, size_t size, const char *text) {
    return size >= strlen(text) && memcmp(bytes, text, strlen(text)) == 0;
}

static bool contains(const char *bytes, size_t size, const char *text) {
    return memmem(bytes, size, text, strlen(text)) != NULL;
}

/* Binary STL has no signature, but its length follows from the count of triangles after its header. */
static bool is_binary_stl(const char *bytes, size_t size) {
    mote_reader reader = mote_read(bytes, size);
    mote_get_bytes(&reader, 80);
    uint64_t triangles = mote_get_u32(&reader);
    return triangles && mote_remaining(&reader) == triangles * 50;
}

/* The main chunk, whose first child is the version or the editor's. TIFF starts with the same two letters. */
static bool is_3ds(const char *bytes, size_t size) {
    return size > 8 && starts_with(bytes, size, "MM") &&
           (memcmp(bytes + 6, "\2\0", 2) == 0 || memcmp(bytes + 6, "==", 2) == 0);
}

static bool has_statement(const char *text, size_t size, char letter) {
    bool starts_line = true;
    for (size_t i = 0; i + 1 < size; i++) {
        if (starts_line && text[i] == letter && (text[i + 1] == ' ' || text[i + 1] == '\t'))
            return true;
        starts_line = text[i] == '\n' || text[i] == '\r' || (starts_line && (text[i] == ' ' || text[i] == '\t'));
    }
    return false;
}

/* Text formats are known by words that every such file has. */
static const mote_model_format *text_format(const char *text, size_t size) {
    if (starts_with(text, size, "\xef\xbb\xbf")) {
        text += 3;
        size -= 3;
    }
    for (; size && *text && strchr(" \t\r\n", *text); size--)
        text++;
    if (starts_with(text, size, "ply\n") || starts_with(text, size, "ply\r"))
        return &ply;
    if (starts_with(text, size, "<") || memchr(text, '\0', size))
        return NULL;
    if (starts_with(text, size, "{"))
        return contains(text, size, "\"asset\"") && contains(text, size, "\"meshes\"") ? &gltf : NULL;
    if (contains(text, size, "FBXHeaderExtension"))
        return &fbx;
    if (starts_with(text, size, "solid") && contains(text, size, "facet"))
        return &stl;
    return has_statement(text, size, 'v') && has_statement(text, size, 'f') ? &obj : NULL;
}

const mote_model_format *mote_find_model_format(const void *bytes, size_t size) {
    if (size == 0)
        return NULL;
    if (starts_with(bytes, size, "glTF"))
        return &glb;
    if (starts_with(bytes, size, "Kaydara FBX Binary"))
        return &fbx;
    return is_binary_stl(bytes, size) ? &stl : is_3ds(bytes, size) ? &studio : text_format(bytes, size);
}

bool mote_is_gltf(const mote_model_format *format) {
    return format == &glb || format == &gltf;
}
