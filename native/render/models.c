#include "native/render/models.h"

#include <stdio.h>
#include <string.h>

struct mote_gpu_model {
    char name[MOTE_NAME_SIZE];
    uint32_t pieces, ends[MOTE_MESH_LEVELS]; /* of each level of detail, among the indices */
    GLuint texture, array, indices;
    bool wanted;
};

static mote_gpu_model *find(const mote_gpu *gpu, const char *name, uint32_t pieces) {
    for (uint32_t i = 0; i < gpu->model_count; i++)
        if (gpu->models[i].pieces == pieces && strcmp(gpu->models[i].name, name) == 0)
            return &gpu->models[i];
    return NULL;
}

static mote_gpu_model *upload(mote_gpu *gpu, const mote_drawn_mesh *mesh) {
    if (!mote_gpu_reserve(gpu, &gpu->models, &gpu->model_capacity, gpu->model_count + 1, sizeof *gpu->models))
        return NULL;
    mote_gpu_model *model = &gpu->models[gpu->model_count++];
    *model = (mote_gpu_model){.pieces = mesh->pieces, .ends = {mesh->index_count}};
    if (mesh->pieces == 1)
        memcpy(model->ends, mesh->texels + 4, sizeof model->ends);
    memcpy(model->name, mesh->model, sizeof model->name);
    model->texture = mote_texture_create(GL_RGBA32UI, MOTE_MESH_ROW, (GLsizei)mesh->rows, GL_NEAREST);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, MOTE_MESH_ROW, (GLsizei)mesh->rows, GL_RGBA_INTEGER, GL_UNSIGNED_INT,
                    mesh->texels);
    glGenVertexArrays(1, &model->array);
    glBindVertexArray(model->array);
    glGenBuffers(1, &model->indices);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, model->indices);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(mesh->index_count * sizeof(uint32_t)), mesh->indices,
                 GL_STATIC_DRAW);
    return model;
}

void mote_models_set(mote_gpu *gpu, const mote_picture *picture) {
    for (const mote_drawn_mesh *mesh = picture->meshes; mesh && mesh < picture->meshes + picture->mesh_count; mesh++) {
        mote_gpu_model *model = find(gpu, mesh->model, mesh->pieces);
        if (model || (model = upload(gpu, mesh)))
            model->wanted = true;
    }
    for (uint32_t i = gpu->model_count; i-- > 0;) {
        mote_gpu_model *model = &gpu->models[i];
        if (!model->wanted) {
            glDeleteTextures(1, &model->texture);
            glDeleteVertexArrays(1, &model->array);
            glDeleteBuffers(1, &model->indices);
            *model = gpu->models[--gpu->model_count];
        }
        model->wanted = false;
    }
}

static void say_left_out(mote_gpu *gpu, const char *what) {
    if (!gpu->has_left_out_models)
        fprintf(stderr, "mote: not drawing %s\n", what);
    gpu->has_left_out_models = true;
}

void mote_model_draw(mote_gpu *gpu, const char *name, uint32_t pieces, const char *vertex, const char *fragment,
                     const char *flags, uint32_t count) {
    const mote_gpu_model *model = find(gpu, name, pieces);
    if (!model)
        say_left_out(gpu, "a model, which is unknown or takes the scene's past 64 MiB");
    if (!model || !model->ends[0])
        return;
    mote_uniforms *uniforms = &gpu->uniforms;
    uniforms->uMesh = model->texture;
    uniforms->uPieces = (GLint)model->pieces;
    if (!mote_gpu_use(gpu, vertex, fragment, flags))
        return;
    size_t first = 0, size = model->ends[0];
    for (int level = 1; level < MOTE_MESH_LEVELS && !gpu->is_unlimited && size * count > MOTE_MOST_BATCH_VERTICES;
         level++)
        if (model->ends[level] > model->ends[level - 1]) {
            first = model->ends[level - 1];
            size = model->ends[level] - first;
        }
    size_t most = gpu->is_unlimited ? count : 1 + MOTE_MOST_BATCH_VERTICES / size;
    if (count > most)
        say_left_out(gpu, "a system's youngest models, since they pass 10 million triangles");
    bool was_culling = glIsEnabled(GL_CULL_FACE);
    glDisable(GL_CULL_FACE);
    glBindVertexArray(model->array);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes the offset as a pointer. */
    glDrawElementsInstanced(GL_TRIANGLES, (GLsizei)size, GL_UNSIGNED_INT, (const void *)(first * sizeof(uint32_t)),
                            (GLsizei)(count < most ? count : most));
    if (was_culling)
        glEnable(GL_CULL_FACE);
}
