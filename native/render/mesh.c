#include "native/render/mesh.h"

static void describe_attribute(GLuint attribute, GLint floats, size_t offset) {
    glEnableVertexAttribArray(attribute);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes offsets as pointers. */
    glVertexAttribPointer(attribute, floats, GL_FLOAT, GL_FALSE, sizeof(mote_vertex), (const void *)offset);
}

mote_gpu_mesh mote_gpu_mesh_create(mote_gpu *gpu, mote_geometry *geometry, uint32_t copies) {
    mote_gpu_mesh mesh = {
        .indices = geometry->indices.size / sizeof(uint32_t) / copies, .copies = copies, .box = MOTE_NO_BOX};
    for (uint32_t i = 0; i < geometry->vertices.size / sizeof(mote_vertex); i++) {
        mote_vec3 at = ((mote_vertex *)geometry->vertices.data)[i].position;
        mesh.box = mote_box_join(mesh.box, (mote_box){at, at});
    }
    if (geometry->vertices.failed || geometry->indices.failed)
        mesh.indices = mote_gpu_fail(gpu, "out of memory");
    glGenVertexArrays(1, &mesh.array);
    glBindVertexArray(mesh.array);
    glGenBuffers(2, mesh.buffers);
    glBindBuffer(GL_ARRAY_BUFFER, mesh.buffers[0]);
    glBufferData(GL_ARRAY_BUFFER, geometry->vertices.size, geometry->vertices.data, GL_STATIC_DRAW);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, mesh.buffers[1]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, geometry->indices.size, geometry->indices.data, GL_STATIC_DRAW);
    describe_attribute(MOTE_ATTRIBUTE_POSITION, 3, offsetof(mote_vertex, position));
    describe_attribute(MOTE_ATTRIBUTE_NORMAL, 3, offsetof(mote_vertex, normal));
    describe_attribute(MOTE_ATTRIBUTE_SLOT, 1, offsetof(mote_vertex, slot));
    mote_geometry_free(geometry);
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
