/* One primitive's triangles: morphed, then skinned or placed, and coloured. */
#include "convert/gltf/draco.h"
#include "convert/gltf/reader.h"

#include <stdio.h>
#include <stdlib.h>

enum { TRIANGLES = 4, STRIP, FAN };

/* Sets of four joints for each vertex. */
#define MOST_JOINT_SETS 8
/* Indices, positions, normals, colours and texture coordinates, and each set's joints and weights. */
#define MOST_ARRAYS (5 + 2 * MOST_JOINT_SETS)

typedef struct {
    gltf_values positions, normals;
    float weight;
} morph_target;

typedef struct {
    gltf_reader *reader;
    const gltf_pose *pose;
    const cJSON *json, *draco_json;
    mote_draco *draco;
    size_t mode, vertex_count;
    gltf_material material;
    gltf_values indices, positions, normals, colors, uvs, joints[MOST_JOINT_SETS], weights[MOST_JOINT_SETS];
    size_t joint_sets;
    morph_target *targets;
    size_t target_count;
    float *decompressed[MOST_ARRAYS];
    size_t decompressed_count;
} primitive;

static gltf_values allocate_values(primitive *self, size_t count, size_t width) {
    float *numbers = gltf_allocate(self->reader, count * width, sizeof *numbers);
    self->decompressed[self->decompressed_count++] = numbers;
    return (gltf_values){numbers, count, width, 1};
}

static void decompress(primitive *self) {
    gltf_reader *reader = self->reader;
    gltf_item *view = gltf_need(reader, GLTF_VIEWS, gltf_member(self->draco_json, "bufferView"));
    const mote_buffer *bytes = gltf_view_bytes(reader, view);
    size_t triangles = 0;
    self->draco = mote_draco_decode(bytes->data, bytes->size, &self->vertex_count, &triangles);
    if (!self->draco || self->vertex_count > GLTF_MOST_ELEMENTS)
        gltf_refuse(reader, "the Draco mesh in /bufferViews/%zu is damaged, or needs too much memory", view->index);
    self->mode = TRIANGLES;
    self->indices = allocate_values(self, 3 * triangles, 1);
    mote_draco_read_indices(self->draco, self->indices.numbers);
}

/* An attribute that some vertices lack is of no use. */
static gltf_values if_complete(const primitive *self, gltf_values values) {
    return values.count >= self->vertex_count ? values : (gltf_values){0};
}

static gltf_values read_attribute(primitive *self, const char *name, size_t width) {
    gltf_reader *reader = self->reader;
    const cJSON *index = gltf_member(gltf_member(self->json, "attributes"), name);
    const cJSON *draco_ids = gltf_member(self->draco_json, "attributes");
    if (!index || !gltf_member(draco_ids, name))
        return if_complete(self, gltf_read_accessor(reader, index, width));
    gltf_values values = allocate_values(self, self->vertex_count, width);
    bool is_whole = false;
    if (!mote_draco_read_attribute(self->draco, (uint32_t)gltf_size(reader, draco_ids, name), width, values.numbers,
                                   &is_whole))
        gltf_refuse(reader, "a Draco mesh lacks its %s", name);
    if (is_whole)
        gltf_normalize(reader, gltf_need(reader, GLTF_ACCESSORS, index), &values);
    return values;
}

static gltf_values read_set(primitive *self, const char *semantic, size_t set, size_t width) {
    char name[32];
    snprintf(name, sizeof name, "%s_%zu", semantic, set);
    return read_attribute(self, name, width);
}

static void read_targets(primitive *self) {
    const cJSON *targets = gltf_member(self->json, "targets"), *target;
    const cJSON *weight = self->pose->weights ? self->pose->weights->child : NULL;
    self->targets = gltf_allocate(self->reader, (size_t)cJSON_GetArraySize(targets), sizeof *self->targets);
    cJSON_ArrayForEach(target, targets) {
        if (weight && cJSON_IsNumber(weight) && weight->valuedouble != 0)
            self->targets[self->target_count++] =
                (morph_target){if_complete(self, gltf_read_accessor(self->reader, gltf_member(target, "POSITION"), 3)),
                               if_complete(self, gltf_read_accessor(self->reader, gltf_member(target, "NORMAL"), 3)),
                               (float)weight->valuedouble};
        weight = weight ? weight->next : NULL;
    }
}

static void read_vertices(primitive *self) {
    if (self->draco_json)
        decompress(self);
    else
        self->indices = gltf_read_accessor(self->reader, gltf_member(self->json, "indices"), 1);
    self->positions = read_attribute(self, "POSITION", 3);
    self->vertex_count = self->positions.count;
    self->normals = read_attribute(self, "NORMAL", 3);
    self->colors = read_set(self, "COLOR", 0, 3);
    if (self->material.sampler.image)
        self->uvs = read_set(self, "TEXCOORD", self->material.uv_set, 2);
    for (size_t set = 0; self->pose->joint_count && set == self->joint_sets && set < MOST_JOINT_SETS; set++) {
        self->joints[set] = read_set(self, "JOINTS", set, 4);
        self->weights[set] = read_set(self, "WEIGHTS", set, 4);
        self->joint_sets += self->joints[set].numbers && self->weights[set].numbers;
    }
    read_targets(self);
}

static const float *element(const gltf_values *values, size_t index) {
    return values->numbers + index * values->width;
}

/* Zero when they are absent. */
static mote_vec3 vector_at(const gltf_values *values, size_t index) {
    if (!values->numbers)
        return (mote_vec3){0};
    const float *numbers = element(values, index);
    return (mote_vec3){numbers[0], numbers[1], numbers[2]};
}

static mote_loose_vertex corner_at(const primitive *self, size_t vertex) {
    mote_loose_vertex corner = {vector_at(&self->positions, vertex), vector_at(&self->normals, vertex),
                                .color = self->material.color};
    for (const morph_target *target = self->targets; target < self->targets + self->target_count; target++) {
        corner.position = mote_add(corner.position, mote_scale(vector_at(&target->positions, vertex), target->weight));
        corner.normal = mote_add(corner.normal, mote_scale(vector_at(&target->normals, vertex), target->weight));
    }
    if (self->colors.numbers) {
        mote_vec3 own = mote_scale(vector_at(&self->colors, vertex), 1 / self->colors.full);
        corner.color = (mote_vec3){corner.color.x * own.x, corner.color.y * own.y, corner.color.z * own.z};
    }
    corner.color = mote_encode_srgb(corner.color);
    return corner;
}

static void add_share(mote_frame *sum, const mote_frame *part, float share) {
    for (int axis = 0; axis < 3; axis++)
        sum->axis[axis] = mote_add(sum->axis[axis], mote_scale(part->axis[axis], share));
    sum->origin = mote_add(sum->origin, mote_scale(part->origin, share));
}

/* The weighted mean of the vertex's joints. A vertex with no weight follows the skin's first joint. */
static mote_frame skin_at(const primitive *self, size_t vertex) {
    mote_frame sum = {0}, mean = {.scale = 1};
    float total = 0;
    for (size_t i = 0; i < 4 * self->joint_sets; i++) {
        float joint = element(&self->joints[i / 4], vertex)[i % 4];
        float weight = element(&self->weights[i / 4], vertex)[i % 4];
        if (!(weight > 0))
            continue;
        if (!(joint >= 0 && joint < (float)self->pose->joint_count))
            gltf_refuse(self->reader, "a vertex follows joint %g of a skin that has %zu", joint,
                        self->pose->joint_count);
        add_share(&sum, &self->pose->joints[(size_t)joint], weight);
        total += weight;
    }
    if (total == 0)
        return self->pose->joints[0];
    add_share(&mean, &sum, 1 / total);
    return mean;
}

static void map_corner(const primitive *self, size_t vertex, float uv[2]) {
    for (int axis = 0; axis < 2; axis++) {
        const float *row = self->material.uv_rows[axis], *at = element(&self->uvs, vertex);
        uv[axis] = row[0] * at[0] + row[1] * at[1] + row[2];
    }
}

/* A skin places its vertices by itself: glTF ignores the transform of a skinned mesh's node. */
static void add_triangle(const primitive *self, const size_t vertices[3]) {
    mote_mapped_triangle triangle = {.sampler = self->uvs.numbers ? self->material.sampler : (mote_sampler){0}};
    for (int c = 0; c < 3; c++) {
        triangle.corners[c] = corner_at(self, vertices[c]);
        if (self->uvs.numbers)
            map_corner(self, vertices[c], triangle.uv[c]);
    }
    for (size_t i = 0; i < (self->joint_sets ? 1 : self->pose->instance_count); i++) {
        mote_mapped_triangle placed = triangle;
        int mirrored = 0;
        for (int c = 0; c < 3; c++) {
            mote_frame transform = self->joint_sets ? skin_at(self, vertices[c]) : self->pose->instances[i];
            mote_place_corner(&transform, &placed.corners[c]);
            mirrored += mote_is_mirrored(&transform);
        }
        const char *fault = mote_add_triangle(self->reader->triangles, placed, mirrored >= 2);
        if (fault)
            gltf_refuse(self->reader, "%s", fault);
    }
}

static void add_triangles(const primitive *self) {
    size_t count = self->indices.numbers ? self->indices.count : self->vertex_count;
    for (size_t i = 0; i + 3 <= count; i += self->mode == TRIANGLES ? 3 : 1) {
        /* Every second triangle of a strip runs the other way round. */
        size_t turn = self->mode == STRIP ? i % 2 : 0;
        size_t vertices[3] = {self->mode == FAN ? 0 : i, i + 1 + turn, i + 2 - turn};
        bool exists = true;
        for (int c = 0; exists && self->indices.numbers && c < 3; c++) {
            float index = *element(&self->indices, vertices[c]);
            exists = index >= 0 && index < (float)self->vertex_count;
            vertices[c] = exists ? (size_t)index : 0;
        }
        if (exists)
            add_triangle(self, vertices);
    }
}

void gltf_add_primitive(gltf_reader *reader, const cJSON *json, const gltf_pose *pose) {
    primitive self = {reader, pose, json, gltf_extension(json, "KHR_draco_mesh_compression"),
                      .mode = gltf_member(json, "mode") ? gltf_size(reader, json, "mode") : TRIANGLES};
    if (self.mode < TRIANGLES || self.mode > FAN)
        return;
    self.material = gltf_read_material(reader, gltf_member(json, "material"));
    read_vertices(&self);
    add_triangles(&self);
    while (self.decompressed_count)
        free(self.decompressed[--self.decompressed_count]);
    free(self.targets);
    mote_draco_free(self.draco);
}
