/* What the parts of the glTF reader share. A fault jumps straight back to mote_read_gltf. The program reads one file
 * and ends, so memory is given back only where a file could otherwise use it up. */
#ifndef MOTE_CONVERT_GLTF_READER_H
#define MOTE_CONVERT_GLTF_READER_H

#include "convert/base/triangles.h"

#include <cjson/cJSON.h>
#include <setjmp.h>

/* Indices are held as floats, which are exact up to here. */
#define GLTF_MOST_ELEMENTS (1 << 24)

/* The file's lists, whose items refer to each other by index. */
typedef enum {
    GLTF_ACCESSORS,
    GLTF_BUFFERS,
    GLTF_VIEWS,
    GLTF_IMAGES,
    GLTF_MATERIALS,
    GLTF_MESHES,
    GLTF_NODES,
    GLTF_SAMPLERS,
    GLTF_SCENES,
    GLTF_SKINS,
    GLTF_TEXTURES,
    GLTF_LISTS
} gltf_list;

/* An accessor's elements. Zeroed, it is absent. */
typedef struct {
    float *numbers;
    size_t count, width;
    float full; /* the number that stands for 1 in a colour */
} gltf_values;

typedef struct gltf_item {
    const cJSON *json;
    size_t index;
    mote_buffer bytes;              /* of a buffer, a view or an image, once read; not owned */
    gltf_values values;             /* of an accessor, once read */
    const struct gltf_item *parent; /* of a node */
} gltf_item;

typedef struct {
    const cJSON *json;
    mote_buffer binary; /* a .glb's second chunk; not owned */
    struct {
        gltf_item *items;
        size_t count;
    } lists[GLTF_LISTS];
    mote_triangles *triangles;
    jmp_buf refusal;
} gltf_reader;

/* file.c */
__attribute__((format(printf, 2, 3))) _Noreturn void gltf_refuse(gltf_reader *reader, const char *format, ...);
/* Zeroed. */
void *gltf_allocate(gltf_reader *reader, size_t count, size_t size);
/* The item that `index` names. With no index it is NULL, or for gltf_need a refusal. */
gltf_item *gltf_find(gltf_reader *reader, gltf_list list, const cJSON *index);
gltf_item *gltf_need(gltf_reader *reader, gltf_list list, const cJSON *index);
/* A count, length or offset; 0 when absent. */
size_t gltf_size(gltf_reader *reader, const cJSON *object, const char *key);
/* Leaves `numbers` as they are when the member is absent. */
void gltf_numbers(const cJSON *object, const char *key, float *numbers, int count);

/* These take NULL for the object too. */
static inline const cJSON *gltf_member(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static inline const cJSON *gltf_extension(const cJSON *object, const char *name) {
    return gltf_member(gltf_member(object, "extensions"), name);
}

/* "" when absent. */
static inline const char *gltf_text(const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(gltf_member(object, key));
    return text ? text : "";
}

/* buffers.c. A view's bytes are decompressed. An image's are empty when they are damaged or in another file. */
const mote_buffer *gltf_view_bytes(gltf_reader *reader, gltf_item *view);
const mote_buffer *gltf_image_bytes(gltf_reader *reader, gltf_item *image);

/* accessors.c. Each element has at least `width` numbers. Absent with no index. */
gltf_values gltf_read_accessor(gltf_reader *reader, const cJSON *index, size_t width);
/* Turns whole numbers that `accessor` says are normalised into -1 to 1. */
void gltf_normalize(gltf_reader *reader, const gltf_item *accessor, gltf_values *values);

/* materials.c */
typedef struct {
    mote_vec3 color;      /* in linear light */
    mote_sampler sampler; /* with no image for no texture; it lasts until the next material is read */
    size_t uv_set;
    float uv_rows[2][3]; /* the texture transform, of (u, v, 1) */
} gltf_material;

gltf_material gltf_read_material(gltf_reader *reader, const cJSON *index);

/* primitives.c. One node's use of a mesh. */
typedef struct {
    const mote_frame *instances, *joints; /* each in the scene's frame; a joint's takes its bind pose there */
    size_t instance_count, joint_count;
    const cJSON *weights; /* of the morph targets */
} gltf_pose;

void gltf_add_primitive(gltf_reader *reader, const cJSON *primitive, const gltf_pose *pose);

/* nodes.c */
void gltf_add_scene(gltf_reader *reader);

#endif
