/* A material's base colour and its texture. */
#include "convert/base/notes.h"
#include "convert/gltf/reader.h"

#include <math.h>
#include <string.h>

static mote_wrap wrap_of(gltf_reader *reader, const gltf_item *sampler, const char *key) {
    enum { CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };
    size_t code = sampler ? gltf_size(reader, sampler->json, key) : 0;
    return code == CLAMP_TO_EDGE ? MOTE_CLAMP : code == MIRRORED_REPEAT ? MOTE_MIRROR : MOTE_REPEAT;
}

static const mote_image *read_source(gltf_reader *reader, const cJSON *holder) {
    gltf_item *image = gltf_find(reader, GLTF_IMAGES, gltf_member(holder, "source"));
    const mote_buffer *file = image ? gltf_image_bytes(reader, image) : NULL;
    return file && file->size ? mote_model_image(reader->triangles, image->index, file) : NULL;
}

/* A texture's image is its own `source`, or that of one of its extensions. */
static void note_lost_image(gltf_reader *reader, const cJSON *texture) {
    const cJSON *source = gltf_member(texture, "source"), *extensions = gltf_member(texture, "extensions"), *extension;
    cJSON_ArrayForEach(extension, extensions) source = source ? source : gltf_member(extension, "source");
    double index = cJSON_GetNumberValue(source);
    if (!(index >= 0 && index < (double)reader->lists[GLTF_IMAGES].count))
        return;
    const char *uri = gltf_text(reader->lists[GLTF_IMAGES].items[(size_t)index].json, "uri");
    if (*uri && strncasecmp(uri, "data:", strlen("data:")) != 0)
        mote_note_outside_file("texture", uri, strlen(uri));
    else
        mote_note_undecoded_texture((size_t)index);
}

static void read_texture(gltf_reader *reader, const gltf_item *texture, mote_sampler *out) {
    const gltf_item *sampler = gltf_find(reader, GLTF_SAMPLERS, gltf_member(texture->json, "sampler"));
    out->image = read_source(reader, gltf_extension(texture->json, "EXT_texture_webp"));
    if (!out->image)
        out->image = read_source(reader, texture->json);
    if (!out->image)
        note_lost_image(reader, texture->json);
    out->wrap[0] = wrap_of(reader, sampler, "wrapS");
    out->wrap[1] = wrap_of(reader, sampler, "wrapT");
}

/* It scales, then rotates, then moves. With v running down, a positive rotation takes +u toward -v. */
static void read_transform(gltf_reader *reader, const cJSON *use, gltf_material *material) {
    const cJSON *transform = gltf_extension(use, "KHR_texture_transform"), *angle = gltf_member(transform, "rotation");
    float offset[2] = {0, 0}, scale[2] = {1, 1}, radians = cJSON_IsNumber(angle) ? (float)angle->valuedouble : 0;
    gltf_numbers(transform, "offset", offset, 2);
    gltf_numbers(transform, "scale", scale, 2);
    const float rows[2][3] = {{cosf(radians) * scale[0], sinf(radians) * scale[1], offset[0]},
                              {-sinf(radians) * scale[0], cosf(radians) * scale[1], offset[1]}};
    memcpy(material->uv_rows, rows, sizeof rows);
    material->uv_set = gltf_size(reader, gltf_member(transform, "texCoord") ? transform : use, "texCoord");
}

gltf_material gltf_read_material(gltf_reader *reader, const cJSON *index) {
    const gltf_item *item = gltf_find(reader, GLTF_MATERIALS, index);
    const cJSON *json = item ? item->json : NULL, *glossy = gltf_extension(json, "KHR_materials_pbrSpecularGlossiness");
    const cJSON *colors = glossy ? glossy : gltf_member(json, "pbrMetallicRoughness");
    const cJSON *use = gltf_member(colors, glossy ? "diffuseTexture" : "baseColorTexture");
    float factor[3] = {1, 1, 1};
    gltf_numbers(colors, glossy ? "diffuseFactor" : "baseColorFactor", factor, 3);
    const char *alpha = gltf_text(json, "alphaMode");
    gltf_material material = {.color = {factor[0], factor[1], factor[2]},
                              .sampler.is_opaque = !*alpha || strcmp(alpha, "OPAQUE") == 0};
    const gltf_item *texture = gltf_find(reader, GLTF_TEXTURES, gltf_member(use, "index"));
    if (texture) {
        read_texture(reader, texture, &material.sampler);
        read_transform(reader, use, &material);
    }
    return material;
}
