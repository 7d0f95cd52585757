/* Accessors of every component type, dense or sparse, as floats. */
#include "convert/gltf/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t code, size;
    bool is_signed;
    float largest; /* 0 for a float */
} component_type;

static const component_type *find_component_type(gltf_reader *reader, const gltf_item *accessor, const cJSON *holder) {
    static const component_type types[] = {{5120, 1, true, INT8_MAX},  {5121, 1, false, UINT8_MAX},
                                           {5122, 2, true, INT16_MAX}, {5123, 2, false, UINT16_MAX},
                                           {5125, 4, false, 0x1p32f},  {5126, 4, false, 0}};
    size_t code = gltf_size(reader, holder, "componentType");
    for (size_t i = 0; i < MOTE_COUNT_OF(types); i++)
        if (types[i].code == code)
            return &types[i];
    gltf_refuse(reader, "/accessors/%zu has the unknown componentType %zu", accessor->index, code);
}

/* 0 for a type that no triangle needs. */
static size_t width_of(const char *type) {
    static const struct {
        const char *name;
        size_t width;
    } types[] = {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
    for (size_t i = 0; i < MOTE_COUNT_OF(types); i++)
        if (strcmp(types[i].name, type) == 0)
            return types[i].width;
    return 0;
}

static float read_component(const component_type *type, const uint8_t *bytes) {
    uint32_t bits = 0;
    for (size_t i = 0; i < type->size; i++)
        bits |= (uint32_t)bytes[i] << 8 * i;
    float number = (float)bits;
    if (type->largest == 0)
        memcpy(&number, &bits, sizeof number);
    return type->is_signed && number > type->largest ? number - 2 * (type->largest + 1) : number;
}

/* `holder` has the view and the offset: it is the accessor, or its sparse indices or values. With no view, all is 0. */
static float *read_elements(gltf_reader *reader, const gltf_item *accessor, const cJSON *holder,
                            const component_type *type, size_t count, size_t width) {
    if (count > GLTF_MOST_ELEMENTS)
        gltf_refuse(reader, "it needs too much memory");
    float *numbers = gltf_allocate(reader, count * width, sizeof *numbers);
    gltf_item *view = gltf_find(reader, GLTF_VIEWS, gltf_member(holder, "bufferView"));
    if (!view || count == 0)
        return numbers;
    const mote_buffer *bytes = gltf_view_bytes(reader, view);
    size_t offset = gltf_size(reader, holder, "byteOffset"), size = width * type->size;
    size_t stride = holder == accessor->json ? gltf_size(reader, view->json, "byteStride") : 0;
    stride = stride ? stride : size;
    if (offset + (count - 1) * stride + size > bytes->size)
        gltf_refuse(reader, "/accessors/%zu runs past the end of /bufferViews/%zu", accessor->index, view->index);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < width; j++)
            numbers[i * width + j] = read_component(type, bytes->data + offset + i * stride + j * type->size);
    return numbers;
}

static void substitute(gltf_reader *reader, gltf_item *accessor, const cJSON *sparse, const component_type *type) {
    const gltf_values *all = &accessor->values;
    const cJSON *indices = gltf_member(sparse, "indices");
    size_t count = gltf_size(reader, sparse, "count");
    float *places = read_elements(reader, accessor, indices, find_component_type(reader, accessor, indices), count, 1);
    float *numbers = read_elements(reader, accessor, gltf_member(sparse, "values"), type, count, all->width);
    for (size_t i = 0; i < count; i++) {
        if (!(places[i] >= 0 && places[i] < (float)all->count))
            gltf_refuse(reader, "a sparse index of /accessors/%zu is past its end", accessor->index);
        memcpy(all->numbers + (size_t)places[i] * all->width, numbers + i * all->width, all->width * sizeof *numbers);
    }
    free(places);
    free(numbers);
}

void gltf_normalize(gltf_reader *reader, const gltf_item *accessor, gltf_values *values) {
    float largest = find_component_type(reader, accessor, accessor->json)->largest;
    bool normalizes = largest != 0 && cJSON_IsTrue(gltf_member(accessor->json, "normalized"));
    values->full = largest == 0 || normalizes ? 1 : largest;
    for (size_t i = 0; normalizes && i < values->count * values->width; i++)
        values->numbers[i] = fmaxf(values->numbers[i] / largest, -1);
}

gltf_values gltf_read_accessor(gltf_reader *reader, const cJSON *index, size_t width) {
    gltf_item *accessor = gltf_find(reader, GLTF_ACCESSORS, index);
    if (!accessor)
        return (gltf_values){0};
    const cJSON *json = accessor->json;
    gltf_values *values = &accessor->values;
    values->width = width_of(gltf_text(json, "type"));
    if (values->width < width)
        gltf_refuse(reader, "/accessors/%zu is of the type \"%.16s\", where %zu numbers are needed", accessor->index,
                    gltf_text(json, "type"), width);
    if (!values->numbers) {
        const component_type *type = find_component_type(reader, accessor, json);
        values->count = gltf_size(reader, json, "count");
        values->numbers = read_elements(reader, accessor, json, type, values->count, values->width);
        if (gltf_member(json, "sparse"))
            substitute(reader, accessor, gltf_member(json, "sparse"), type);
        gltf_normalize(reader, accessor, values);
    }
    return *values;
}
