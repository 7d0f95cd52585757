/* The container, the JSON and its lists, and the extensions that a file may require. */
#include "convert/gltf/gltf.h"
#include "convert/gltf/reader.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GLB_MARK 0x46546c67u
#define BINARY_CHUNK 0x004e4942u

static const char *const list_names[GLTF_LISTS] = {"accessors", "buffers", "bufferViews", "images",
                                                   "materials", "meshes",  "nodes",       "samplers",
                                                   "scenes",    "skins",   "textures"};

// clang-format off
static const char *const known_extensions[] = {
    "EXT_mesh_gpu_instancing", "EXT_meshopt_compression", "EXT_texture_webp", "KHR_draco_mesh_compression",
    "KHR_materials_pbrSpecularGlossiness", "KHR_mesh_quantization", "KHR_node_visibility", "KHR_texture_transform",
    /* These change neither the shape nor the base colour. */
    "EXT_lights_image_based", "KHR_animation_pointer", "KHR_lights_punctual", "KHR_materials_anisotropy",
    "KHR_materials_clearcoat", "KHR_materials_diffuse_transmission", "KHR_materials_dispersion",
    "KHR_materials_emissive_strength", "KHR_materials_ior", "KHR_materials_iridescence", "KHR_materials_sheen",
    "KHR_materials_specular", "KHR_materials_transmission", "KHR_materials_unlit", "KHR_materials_variants",
    "KHR_materials_volume", "KHR_xmp_json_ld",
    /* Their textures are left out, like any other that cannot be decoded. */
    "EXT_texture_avif", "KHR_texture_basisu", "MSFT_texture_dds",
};
// clang-format on

static char reason[400];

void gltf_refuse(gltf_reader *reader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    longjmp(reader->refusal, 1);
}

void *gltf_allocate(gltf_reader *reader, size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        gltf_refuse(reader, "it needs too much memory");
    return memory;
}

static bool is_below(const cJSON *number, double limit) {
    double value = cJSON_GetNumberValue(number);
    return value >= 0 && value < limit && value == floor(value);
}

gltf_item *gltf_need(gltf_reader *reader, gltf_list list, const cJSON *index) {
    if (!cJSON_IsNumber(index))
        gltf_refuse(reader, "an index into its %s is missing or is not a number", list_names[list]);
    if (!is_below(index, (double)reader->lists[list].count))
        gltf_refuse(reader, "it refers to /%s/%g, which it does not have", list_names[list], index->valuedouble);
    return &reader->lists[list].items[(size_t)index->valuedouble];
}

gltf_item *gltf_find(gltf_reader *reader, gltf_list list, const cJSON *index) {
    /* Some exporters write null or -1 for none. */
    return cJSON_IsNumber(index) && index->valuedouble >= 0 ? gltf_need(reader, list, index) : NULL;
}

size_t gltf_size(gltf_reader *reader, const cJSON *object, const char *key) {
    const cJSON *number = gltf_member(object, key);
    if (!cJSON_IsNumber(number))
        return 0;
    if (!is_below(number, UINT32_MAX))
        gltf_refuse(reader, "a \"%s\" is %g, which is not a size", key, number->valuedouble);
    return (size_t)number->valuedouble;
}

void gltf_numbers(const cJSON *object, const char *key, float *numbers, int count) {
    const cJSON *list = gltf_member(object, key), *number = cJSON_IsArray(list) ? list->child : NULL;
    for (int i = 0; i < count && number && cJSON_IsNumber(number); i++, number = number->next)
        numbers[i] = (float)number->valuedouble;
}

static mote_buffer get_chunk(gltf_reader *reader, mote_reader *in, uint32_t *type) {
    uint32_t size = mote_get_u32(in);
    *type = mote_get_u32(in);
    const uint8_t *bytes = mote_get_bytes(in, size);
    if (in->failed)
        gltf_refuse(reader, "it is damaged or cut short");
    mote_get_bytes(in, -size % 4);
    return (mote_buffer){.data = (uint8_t *)bytes, .size = size};
}

static void parse(gltf_reader *reader, const mote_buffer *file) {
    mote_reader in = mote_read(file->data, file->size);
    mote_buffer text = *file;
    if (mote_get_u32(&in) == GLB_MARK) {
        uint32_t type;
        mote_get_bytes(&in, 8);
        text = get_chunk(reader, &in, &type);
        while (!in.failed && mote_remaining(&in) && type != BINARY_CHUNK) {
            mote_buffer chunk = get_chunk(reader, &in, &type);
            if (type == BINARY_CHUNK)
                reader->binary = chunk;
        }
    }
    const char *start = (const char *)text.data, *end = start;
    if (!(reader->json = cJSON_ParseWithLengthOpts(start, text.size, &end, false)))
        gltf_refuse(reader, "its JSON is damaged or cut short, at byte %td", end - start);
}

static void check_extensions(gltf_reader *reader) {
    const cJSON *required = gltf_member(reader->json, "extensionsRequired"), *name;
    cJSON_ArrayForEach(name, required) {
        bool is_known = !cJSON_IsString(name);
        for (size_t i = 0; !is_known && i < MOTE_COUNT_OF(known_extensions); i++)
            is_known = strcmp(name->valuestring, known_extensions[i]) == 0;
        if (!is_known)
            gltf_refuse(reader,
                        "it requires the glTF extension %.100s, which Mote does not read; export it without that",
                        name->valuestring);
    }
}

static void index_list(gltf_reader *reader, gltf_list list) {
    const cJSON *items = gltf_member(reader->json, list_names[list]), *json;
    reader->lists[list].items = gltf_allocate(reader, (size_t)cJSON_GetArraySize(items), sizeof(gltf_item));
    cJSON_ArrayForEach(json, items) {
        size_t index = reader->lists[list].count++;
        reader->lists[list].items[index] = (gltf_item){.json = json, .index = index};
    }
}

bool mote_is_gltf_2(const mote_buffer *file) {
    mote_reader in = mote_read(file->data, file->size);
    if (mote_get_u32(&in) == GLB_MARK)
        return mote_get_u32(&in) != 1;
    /* The first version named its parts instead of listing them. */
    cJSON *json = cJSON_ParseWithLength((const char *)file->data, file->size);
    bool is_first = cJSON_IsObject(gltf_member(json, "meshes"));
    cJSON_Delete(json);
    return !is_first;
}

const char *mote_read_gltf(const mote_buffer *file, mote_triangles *triangles) {
    static gltf_reader reader;
    reader = (gltf_reader){.triangles = triangles};
    if (setjmp(reader.refusal))
        return reason;
    parse(&reader, file);
    check_extensions(&reader);
    for (gltf_list list = 0; list < GLTF_LISTS; list++)
        index_list(&reader, list);
    if (!mote_reserve_images(triangles, reader.lists[GLTF_IMAGES].count))
        return "it needs too much memory";
    gltf_add_scene(&reader);
    /* Simplifying needs the room. */
    for (size_t i = 0; i < reader.lists[GLTF_ACCESSORS].count; i++)
        free(reader.lists[GLTF_ACCESSORS].items[i].values.numbers);
    return NULL;
}
