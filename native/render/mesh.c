#include "native/render/mesh.h"

#include <math.h>

#define MOST_BANDS 24

uint32_t mote_draft_vertex(mote_draft *draft, mote_vertex vertex) {
    uint32_t index = draft->vertices.size / sizeof vertex;
    mote_put_bytes(&draft->vertices, &vertex, sizeof vertex);
    return index;
}

void mote_draft_triangle(mote_draft *draft, uint32_t a, uint32_t b, uint32_t c) {
    mote_put_bytes(&draft->indices, (uint32_t[]){a, b, c}, 3 * sizeof a);
}

void mote_draft_face(mote_draft *draft, const mote_vec3 *corners, uint32_t count) {
    mote_vec3 normal = mote_normalize(
        mote_cross(mote_normalize(mote_sub(corners[1], corners[0])), mote_normalize(mote_sub(corners[2], corners[1]))));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = mote_draft_vertex(draft, (mote_vertex){.position = corners[i], .normal = normal});
        if (i >= 2)
            mote_draft_triangle(draft, index - i, index - 1, index);
    }
}

void mote_draft_lathe(mote_draft *draft, const mote_outline *outline, uint32_t count, uint32_t sides) {
    for (uint32_t side = 0; side <= sides; side++) {
        float x = mote_sin_turns((double)side / sides), z = mote_cos_turns((double)side / sides);
        for (uint32_t i = 0; i < count; i++) {
            mote_outline at = outline[i];
            uint32_t index = mote_draft_vertex(
                draft, (mote_vertex){.position = {x * at.radius, at.y, z * at.radius},
                                     .normal = mote_normalize((mote_vec3){x * at.out, at.up, z * at.out})});
            if (side && i && outline[i - 1].radius > 0)
                mote_draft_triangle(draft, index - count - 1, index - count, index - 1);
            if (side && i && at.radius > 0)
                mote_draft_triangle(draft, index - count, index, index - 1);
        }
    }
}

void mote_draft_box(mote_draft *draft, mote_vec3 size) {
    for (int face = 0; face < 6; face++) {
        int axis = face / 2;
        float sign = face % 2 ? -0.5f : 0.5f;
        mote_vec3 corners[4];
        for (int i = 0; i < 4; i++) {
            float at[3];
            at[axis] = sign;
            at[(axis + 1) % 3] = i == 1 || i == 2 ? sign : -sign;
            at[(axis + 2) % 3] = i >= 2 ? 0.5f : -0.5f;
            corners[i] = (mote_vec3){at[0] * size.x, at[1] * size.y, at[2] * size.z};
        }
        mote_draft_face(draft, corners, 4);
    }
}

void mote_draft_sphere(mote_draft *draft, float radius, uint32_t sides, uint32_t bands) {
    mote_outline outline[MOST_BANDS + 1];
    bands = bands < MOST_BANDS ? bands : MOST_BANDS;
    for (uint32_t i = 0; i <= bands; i++) {
        float out = i % bands ? mote_sin_turns(0.5 * i / bands) : 0, up = mote_cos_turns(0.5 * i / bands);
        outline[i] = (mote_outline){radius * out, radius * up, out, up};
    }
    mote_draft_lathe(draft, outline, bands + 1, sides);
}

static void repeat(mote_draft *draft, uint32_t copies) {
    uint32_t vertices = draft->vertices.size / sizeof(mote_vertex), indices = draft->indices.size / sizeof(uint32_t);
    for (uint32_t copy = 1; copy < copies; copy++) {
        for (uint32_t i = 0; i < vertices; i++) {
            mote_vertex vertex = ((mote_vertex *)draft->vertices.data)[i];
            vertex.slot = (float)copy;
            mote_draft_vertex(draft, vertex);
        }
        for (uint32_t i = 0; i < indices; i++)
            mote_put_bytes(&draft->indices, &(uint32_t){((uint32_t *)draft->indices.data)[i] + copy * vertices},
                           sizeof(uint32_t));
    }
}

static void describe_attribute(GLuint attribute, GLint floats, size_t offset) {
    glEnableVertexAttribArray(attribute);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes offsets as pointers. */
    glVertexAttribPointer(attribute, floats, GL_FLOAT, GL_FALSE, sizeof(mote_vertex), (const void *)offset);
}

mote_gpu_mesh mote_gpu_mesh_create(mote_gpu *gpu, mote_draft *draft, uint32_t copies) {
    mote_gpu_mesh mesh = {.indices = draft->indices.size / sizeof(uint32_t), .copies = copies, .box = MOTE_NO_BOX};
    for (uint32_t i = 0; i < draft->vertices.size / sizeof(mote_vertex); i++) {
        mote_vec3 at = ((mote_vertex *)draft->vertices.data)[i].position;
        mesh.box = mote_box_join(mesh.box, (mote_box){at, at});
    }
    repeat(draft, copies);
    if (draft->vertices.failed || draft->indices.failed)
        mesh.indices = mote_gpu_fail(gpu, "out of memory");
    glGenVertexArrays(1, &mesh.array);
    glBindVertexArray(mesh.array);
    glGenBuffers(2, mesh.buffers);
    glBindBuffer(GL_ARRAY_BUFFER, mesh.buffers[0]);
    glBufferData(GL_ARRAY_BUFFER, draft->vertices.size, draft->vertices.data, GL_STATIC_DRAW);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, mesh.buffers[1]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, draft->indices.size, draft->indices.data, GL_STATIC_DRAW);
    describe_attribute(MOTE_ATTRIBUTE_POSITION, 3, offsetof(mote_vertex, position));
    describe_attribute(MOTE_ATTRIBUTE_NORMAL, 3, offsetof(mote_vertex, normal));
    describe_attribute(MOTE_ATTRIBUTE_SLOT, 1, offsetof(mote_vertex, slot));
    mote_buffer_free(&draft->vertices);
    mote_buffer_free(&draft->indices);
    return mesh;
}

void mote_gpu_mesh_draw(const mote_gpu_mesh *mesh, uint32_t count) {
    if (!mesh->indices)
        return;
    glBindVertexArray(mesh->array);
    glDrawElementsInstanced(GL_TRIANGLES, (GLsizei)(mesh->indices * (count < mesh->copies ? count : mesh->copies)),
                            GL_UNSIGNED_INT, NULL, (GLsizei)((count + mesh->copies - 1) / mesh->copies));
}

void mote_gpu_mesh_free(mote_gpu_mesh *mesh) {
    glDeleteVertexArrays(1, &mesh->array);
    glDeleteBuffers(2, mesh->buffers);
    *mesh = (mote_gpu_mesh){0};
}
