/* Uploaded files. Their bytes stay in the store. */
#include "server/catalog/catalog.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

mote_asset *mote_asset_add(mote_catalog *catalog, const mote_asset_row *row) {
    mote_asset *asset = malloc(sizeof *asset);
    if (!asset)
        return NULL;
    *asset = (mote_asset){.size = row->size, .baked_size = row->baked_size, .created = row->created};
    snprintf(asset->hash, sizeof asset->hash, "%s", row->hash);
    snprintf(asset->type, sizeof asset->type, "%s", row->type);
    if (!mote_index_add(&catalog->assets, asset)) {
        free(asset);
        return NULL;
    }
    catalog->asset_bytes += asset->size;
    catalog->baked_bytes += asset->baked_size;
    return asset;
}

void mote_asset_remove(mote_catalog *catalog, mote_asset *asset) {
    catalog->asset_bytes -= asset->size;
    catalog->baked_bytes -= asset->baked_size;
    mote_index_remove(&catalog->assets, asset);
    free(asset);
}

mote_asset *mote_asset_find(const mote_catalog *catalog, const char *hash) {
    mote_asset *asset = mote_index_find(&catalog->assets, hash);
    return asset && asset->committed && !asset->deleting ? asset : NULL;
}

bool mote_read_baked_asset(void *catalog, const char *hash, mote_buffer *set) {
    const mote_asset *asset = mote_index_find(&((mote_catalog *)catalog)->assets, hash);
    if (!asset || !asset->baked_size)
        return asset != NULL;
    void *bytes = mote_store_read_baked(((mote_catalog *)catalog)->store, hash, asset->baked_size);
    if (!bytes)
        return false;
    mote_put_bytes(set, bytes, asset->baked_size);
    free(bytes);
    return true;
}

bool mote_is_image(const char *type) {
    return type && strncmp(type, "image/", strlen("image/")) == 0;
}

/* In a signature, '?' stands for any byte. */
static bool starts_with(const char *bytes, size_t size, const char *signature) {
    for (size_t i = 0; signature[i]; i++)
        if (i == size || (signature[i] != '?' && signature[i] != bytes[i]))
            return false;
    return true;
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

/* Text formats are known by words that every such file has. */
static const char *text_model_type(const char *text, size_t size) {
    if (starts_with(text, size, "\xef\xbb\xbf")) {
        text += 3;
        size -= 3;
    }
    for (; size && *text && strchr(" \t\r\n", *text); size--)
        text++;
    if (starts_with(text, size, "<") || memchr(text, '\0', size))
        return NULL;
    if (starts_with(text, size, "{"))
        return contains(text, size, "\"asset\"") && contains(text, size, "\"meshes\"") ? "model/gltf+json" : NULL;
    if (starts_with(text, size, "solid") && contains(text, size, "facet normal"))
        return "model/stl";
    if ((starts_with(text, size, "v ") || contains(text, size, "\nv ")) && contains(text, size, "\nf "))
        return "model/obj";
    return NULL;
}

const char *mote_asset_type(const void *bytes, size_t size) {
    static const struct {
        const char *signature, *type;
    } kinds[] = {
        {"\x89PNG\r\n\x1a\n", "image/png"},
        {"\xff\xd8\xff", "image/jpeg"},
        {"RIFF????WEBP", "image/webp"},
        {"GIF87a", "image/gif"},
        {"GIF89a", "image/gif"},
        {"glTF\x02", "model/gltf-binary"},
        {"ply\nformat ", "model/x-ply"},
        {"ply\r\nformat ", "model/x-ply"},
    };
    for (size_t i = 0; i < MOTE_COUNT_OF(kinds); i++)
        if (starts_with(bytes, size, kinds[i].signature))
            return kinds[i].type;
    return is_binary_stl(bytes, size) ? "model/stl" : text_model_type(bytes, size);
}
