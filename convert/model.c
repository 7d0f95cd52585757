/* Reads a model with Assimp, and bakes its parts, materials and embedded textures into one mesh with coloured corners.
 */
#include "convert/convert.h"
#include "convert/image.h"
#include "convert/model_formats.h"
#include "convert/surface.h"

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_TRIANGLES 500000

typedef struct {
    const struct aiScene *scene;
    bool is_linear; /* glTF's colours are; the older formats' are as they look */
    mote_image *textures;
    mote_buffer corners;
    const char *fault;
} reading;

typedef struct {
    struct aiColor4D color;
    const mote_image *texture;
} paint;

static const mote_image *find_texture(reading *job, const char *path) {
    for (unsigned i = 0; i < job->scene->mNumTextures; i++) {
        const struct aiTexture *texture = job->scene->mTextures[i];
        if (texture->mHeight ||
            (path[0] == '*' ? strtoul(path + 1, NULL, 10) != i : strcmp(path, texture->mFilename.data) != 0))
            continue;
        if (!job->textures[i].width) {
            mote_buffer file = {.data = (uint8_t *)texture->pcData, .size = texture->mWidth};
            if (mote_decode_image(&file, &job->textures[i]))
                job->textures[i] = (mote_image){.width = 1};
        }
        return job->textures[i].pixels ? &job->textures[i] : NULL;
    }
    return NULL;
}

static paint paint_of(reading *job, const struct aiMesh *mesh) {
    const struct aiMaterial *material = job->scene->mMaterials[mesh->mMaterialIndex];
    paint found = {{1, 1, 1, 1}, NULL};
    struct aiString text;
    /* Assimp makes up a grey material where a file has none. */
    if (aiGetMaterialString(material, AI_MATKEY_NAME, &text) != aiReturn_SUCCESS ||
        strcmp(text.data, AI_DEFAULT_MATERIAL_NAME) != 0)
        aiGetMaterialColor(material, AI_MATKEY_COLOR_DIFFUSE, &found.color);
    if (mesh->mTextureCoords[0] &&
        aiGetMaterialString(material, AI_MATKEY_TEXTURE(aiTextureType_DIFFUSE, 0), &text) == aiReturn_SUCCESS)
        found.texture = find_texture(job, text.data);
    return found;
}

/* Textures repeat, but exactly 1 is the far edge. */
static size_t texel_at(float share, int cells) {
    share = share == 1 ? 1 : share - floorf(share);
    return (size_t)mote_clamp(share * (float)cells, 0, (float)cells - 1);
}

static mote_vec3 color_at(const reading *job, const struct aiMesh *mesh, const paint *coat, unsigned vertex) {
    struct aiColor4D own = mesh->mColors[0] ? mesh->mColors[0][vertex] : (struct aiColor4D){1, 1, 1, 1};
    float color[3] = {own.r * coat->color.r, own.g * coat->color.g, own.b * coat->color.b};
    for (int c = 0; job->is_linear && c < 3; c++)
        color[c] = color[c] < 0.0031308f ? color[c] * 12.92f : 1.055f * powf(color[c], 1 / 2.4f) - 0.055f;
    if (coat->texture) {
        struct aiVector3D at = mesh->mTextureCoords[0][vertex];
        const mote_image *image = coat->texture;
        const uint8_t *pixel =
            image->pixels[texel_at(1 - at.y, image->height) * (size_t)image->width + texel_at(at.x, image->width)];
        for (int c = 0; pixel[3] && c < 3; c++)
            color[c] *= (float)pixel[c] / (float)pixel[3];
    }
    return (mote_vec3){color[0], color[1], color[2]};
}

static mote_vec3 combine(const mote_vec3 axes[3], struct aiVector3D by) {
    return mote_add(mote_add(mote_scale(axes[0], by.x), mote_scale(axes[1], by.y)), mote_scale(axes[2], by.z));
}

static void add_mesh(reading *job, const struct aiMesh *mesh, const struct aiMatrix4x4 *m) {
    const mote_vec3 axes[] = {{m->a1, m->b1, m->c1}, {m->a2, m->b2, m->c2}, {m->a3, m->b3, m->c3}};
    const mote_vec3 normal_axes[] = {mote_cross(axes[1], axes[2]), mote_cross(axes[2], axes[0]),
                                     mote_cross(axes[0], axes[1])};
    float volume = mote_dot(axes[0], normal_axes[0]);
    float normal_scale = copysignf(1 / fmaxf(mote_length(normal_axes[0]), 1e-30f), volume);
    paint coat = paint_of(job, mesh);
    for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces && !job->fault; face++) {
        if (face->mNumIndices != 3)
            continue;
        if (job->corners.size == MOST_TRIANGLES * sizeof(mote_loose_vertex[3]))
            job->fault = "it has more than the most allowed, 500,000 triangles";
        for (int c = 0; c < 3 && !job->fault; c++) {
            /* A mirror turns a triangle inside out. */
            unsigned vertex = face->mIndices[volume < 0 ? 2 - c : c];
            mote_loose_vertex corner = {
                mote_add(combine(axes, mesh->mVertices[vertex]), (mote_vec3){m->a4, m->b4, m->c4}),
                .color = color_at(job, mesh, &coat, vertex)};
            if (mesh->mNormals)
                corner.normal = mote_scale(combine(normal_axes, mesh->mNormals[vertex]), normal_scale);
            if (!isfinite(mote_length(corner.position)))
                job->fault = "a vertex is not a number, or is impossibly far out";
            mote_put_bytes(&job->corners, &corner, sizeof corner);
        }
    }
}

static void add_node(reading *job, const struct aiNode *node, struct aiMatrix4x4 frame) {
    aiMultiplyMatrix4(&frame, &node->mTransformation);
    for (unsigned i = 0; i < node->mNumMeshes; i++)
        add_mesh(job, job->scene->mMeshes[node->mMeshes[i]], &frame);
    for (unsigned i = 0; i < node->mNumChildren; i++)
        add_node(job, node->mChildren[i], frame);
}

/* Assimp's own words, less the name that it gives a file in memory. */
static const char *explain(const char *said) {
    static char reason[400];
    if (strstr(said, "bad_alloc"))
        return "it needs too much memory";
    if (strstr(said, "could not open referenced file"))
        return "it refers to another file, which cannot be read; export it as one file, such as a .glb";
    if (strstr(said, "No suitable reader"))
        return "it is damaged or cut short";
    const char *name = strstr(said, "$$$___magic___$$$");
    int length = name ? (int)(name - said) : (int)strlen(said);
    snprintf(reason, sizeof reason, "%.*s%s%s", length, said, name ? "model" : "", name ? strrchr(name, '$') + 1 : "");
    return *reason ? reason : "it is damaged";
}

static const struct aiScene *import(const mote_buffer *input, const char *extension) {
    size_t mark = input->size > 3 && memcmp(input->data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return aiImportFileFromMemory((const char *)input->data + mark, (unsigned)(input->size - mark),
                                  aiProcess_ValidateDataStructure | aiProcess_Triangulate, extension);
}

const char *mote_convert_model(const mote_buffer *input, mote_buffer *output) {
    const mote_model_format *format = mote_find_model_format(input->data, input->size);
    if (!format)
        return "it is not a glTF, OBJ, FBX, 3DS, PLY or STL model";
    reading job = {.scene = import(input, format->extension), .is_linear = strstr(format->type, "gltf") != NULL};
    if (!job.scene)
        return explain(aiGetErrorString());
    unsigned textures = job.scene->mNumTextures;
    if (!(job.textures = calloc(textures + 1, sizeof *job.textures)))
        return "it needs too much memory";
    struct aiMatrix4x4 identity;
    aiIdentityMatrix4(&identity);
    add_node(&job, job.scene->mRootNode, identity);
    aiReleaseImport(job.scene);
    for (unsigned i = 0; i < textures; i++)
        free(job.textures[i].pixels);
    free(job.textures);
    output->failed |= job.corners.failed;
    if (!job.fault && !output->failed)
        mote_fit_mesh(&job.corners, output);
    mote_buffer_free(&job.corners);
    return job.fault || output->size || output->failed ? job.fault : "it has no triangles with any area";
}
