/* The scene's tree of nodes, and the pose that each gives its mesh. */
#include "convert/gltf/reader.h"

#include <stdlib.h>
#include <string.h>

#define DEEPEST 4096

typedef struct {
    float translation[3], rotation[4], scale[3];
} transform_parts;

static const transform_parts no_transform = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};

/* Column by column. */
static mote_frame from_matrix(const float m[16]) {
    return (mote_frame){{m[12], m[13], m[14]}, {{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}, 1};
}

static mote_frame from_parts(const transform_parts *parts) {
    mote_frame out = mote_frame_identity();
    mote_vec3 axis = {parts->rotation[0], parts->rotation[1], parts->rotation[2]};
    /* A quantised quaternion is not quite of unit length. */
    float w = parts->rotation[3], norm = mote_dot(axis, axis) + w * w;
    for (int i = 0; i < 3; i++) {
        mote_vec3 across = mote_scale(mote_cross(axis, out.axis[i]), norm > 0 ? 2 / norm : 0);
        mote_vec3 turned = mote_add(out.axis[i], mote_add(mote_scale(across, w), mote_cross(axis, across)));
        out.axis[i] = mote_scale(turned, parts->scale[i]);
    }
    out.origin = (mote_vec3){parts->translation[0], parts->translation[1], parts->translation[2]};
    return out;
}

static mote_frame local_transform(const gltf_item *node) {
    if (gltf_member(node->json, "matrix")) {
        float matrix[16] = {[0] = 1, [5] = 1, [10] = 1};
        gltf_numbers(node->json, "matrix", matrix, 16);
        return from_matrix(matrix);
    }
    transform_parts parts = no_transform;
    gltf_numbers(node->json, "translation", parts.translation, 3);
    gltf_numbers(node->json, "rotation", parts.rotation, 4);
    gltf_numbers(node->json, "scale", parts.scale, 3);
    return from_parts(&parts);
}

static void check_depth(gltf_reader *reader, const gltf_item *node, int depth) {
    if (depth == DEEPEST)
        gltf_refuse(reader, "/nodes/%zu is its own ancestor, or is nested over %d deep", node->index, DEEPEST);
}

static mote_frame *read_joints(gltf_reader *reader, const gltf_item *skin, size_t *count) {
    const cJSON *nodes = gltf_member(skin->json, "joints"), *index;
    gltf_values unbinds = gltf_read_accessor(reader, gltf_member(skin->json, "inverseBindMatrices"), 16);
    mote_frame *joints = gltf_allocate(reader, (size_t)cJSON_GetArraySize(nodes), sizeof *joints);
    cJSON_ArrayForEach(index, nodes) {
        mote_frame joint = *count < unbinds.count ? from_matrix(unbinds.numbers + 16 * *count) : mote_frame_identity();
        int depth = 0;
        for (const gltf_item *node = gltf_need(reader, GLTF_NODES, index); node; node = node->parent) {
            check_depth(reader, node, depth++);
            mote_frame local = local_transform(node);
            joint = mote_frame_compose(&local, &joint);
        }
        joints[(*count)++] = joint;
    }
    return joints;
}

static void copy_element(const gltf_values *values, size_t index, float *numbers, size_t size) {
    if (index < values->count)
        memcpy(numbers, values->numbers + index * values->width, size);
}

/* A node without instances is its own one. */
static mote_frame *read_instances(gltf_reader *reader, const gltf_item *node, const mote_frame *world, size_t *count) {
    const cJSON *attributes = gltf_member(gltf_extension(node->json, "EXT_mesh_gpu_instancing"), "attributes");
    gltf_values translations = gltf_read_accessor(reader, gltf_member(attributes, "TRANSLATION"), 3);
    gltf_values rotations = gltf_read_accessor(reader, gltf_member(attributes, "ROTATION"), 4);
    gltf_values scales = gltf_read_accessor(reader, gltf_member(attributes, "SCALE"), 3);
    *count = translations.count ? translations.count
             : rotations.count  ? rotations.count
             : scales.count     ? scales.count
                                : 1;
    mote_frame *instances = gltf_allocate(reader, *count, sizeof *instances);
    for (size_t i = 0; i < *count; i++) {
        transform_parts parts = no_transform;
        copy_element(&translations, i, parts.translation, sizeof parts.translation);
        copy_element(&rotations, i, parts.rotation, sizeof parts.rotation);
        copy_element(&scales, i, parts.scale, sizeof parts.scale);
        mote_frame local = from_parts(&parts);
        instances[i] = mote_frame_compose(world, &local);
    }
    return instances;
}

static void add_mesh(gltf_reader *reader, const gltf_item *node, const gltf_item *mesh, const mote_frame *world) {
    const gltf_item *skin = gltf_find(reader, GLTF_SKINS, gltf_member(node->json, "skin"));
    const cJSON *weights = gltf_member(node->json, "weights");
    gltf_pose pose = {.weights = weights ? weights : gltf_member(mesh->json, "weights")};
    mote_frame *joints = skin ? read_joints(reader, skin, &pose.joint_count) : NULL;
    mote_frame *instances = read_instances(reader, node, world, &pose.instance_count);
    pose.joints = joints;
    pose.instances = instances;
    const cJSON *primitives = gltf_member(mesh->json, "primitives"), *primitive;
    cJSON_ArrayForEach(primitive, primitives) {
        gltf_add_primitive(reader, primitive, &pose);
    }
    free(joints);
    free(instances);
}

static void add_node(gltf_reader *reader, const gltf_item *node, const mote_frame *outer, int depth) {
    check_depth(reader, node, depth);
    if (cJSON_IsFalse(gltf_member(gltf_extension(node->json, "KHR_node_visibility"), "visible")))
        return;
    mote_frame local = local_transform(node), world = mote_frame_compose(outer, &local);
    const gltf_item *mesh = gltf_find(reader, GLTF_MESHES, gltf_member(node->json, "mesh"));
    if (mesh)
        add_mesh(reader, node, mesh, &world);
    const cJSON *children = gltf_member(node->json, "children"), *child;
    cJSON_ArrayForEach(child, children) {
        add_node(reader, gltf_need(reader, GLTF_NODES, child), &world, depth + 1);
    }
}

void gltf_add_scene(gltf_reader *reader) {
    gltf_item *nodes = reader->lists[GLTF_NODES].items, *end = nodes + reader->lists[GLTF_NODES].count;
    const mote_frame identity = mote_frame_identity();
    const cJSON *index;
    for (const gltf_item *node = nodes; node < end; node++) {
        const cJSON *children = gltf_member(node->json, "children");
        cJSON_ArrayForEach(index, children) {
            gltf_need(reader, GLTF_NODES, index)->parent = node;
        }
    }
    /* With no default scene it is the first, and with no scene at all, every tree. */
    const gltf_item *scene = gltf_find(reader, GLTF_SCENES, gltf_member(reader->json, "scene"));
    if (!scene && reader->lists[GLTF_SCENES].count)
        scene = reader->lists[GLTF_SCENES].items;
    for (const gltf_item *node = nodes; !scene && node < end; node++)
        if (!node->parent)
            add_node(reader, node, &identity, 0);
    const cJSON *roots = scene ? gltf_member(scene->json, "nodes") : NULL;
    cJSON_ArrayForEach(index, roots) {
        add_node(reader, gltf_need(reader, GLTF_NODES, index), &identity, 0);
    }
}
