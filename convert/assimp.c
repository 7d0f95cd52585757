#include "convert/assimp.h"

#include "convert/base/notes.h"

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const struct aiScene *scene;
    bool is_linear; /* glTF's colours are; the older formats' are as they look */
    mote_triangles *triangles;
    const char *fault;
} reading;

typedef struct {
    struct aiColor4D color;
    mote_sampler sampler;
    const struct aiVector3D *uvs;
    struct aiUVTransform transform;
} paint;

static const mote_image *find_texture(reading *job, const char *path) {
    for (unsigned i = 0; i < job->scene->mNumTextures; i++) {
        const struct aiTexture *texture = job->scene->mTextures[i];
        if (path[0] == '*' ? strtoul(path + 1, NULL, 10) != i : strcmp(path, texture->mFilename.data) != 0)
            continue;
        mote_buffer file = {.data = (uint8_t *)texture->pcData, .size = texture->mWidth};
        const mote_image *image = texture->mHeight ? NULL : mote_model_image(job->triangles, i, &file);
        if (!image)
            mote_note_undecoded_texture(i);
        return image;
    }
    if (*path)
        mote_note_outside_file("texture", path, strlen(path));
    return NULL;
}

static paint paint_of(reading *job, const struct aiMesh *mesh) {
    const struct aiMaterial *material = job->scene->mMaterials[mesh->mMaterialIndex];
    paint found = {.color = {1, 1, 1, 1}, .transform.mScaling = {1, 1}};
    struct aiString text;
    /* Assimp makes up a grey material where a file has none. */
    if (aiGetMaterialString(material, AI_MATKEY_NAME, &text) != aiReturn_SUCCESS ||
        strcmp(text.data, AI_DEFAULT_MATERIAL_NAME) != 0)
        aiGetMaterialColor(material, AI_MATKEY_COLOR_DIFFUSE, &found.color);
    unsigned set = 0;
    if (aiGetMaterialTexture(material, aiTextureType_DIFFUSE, 0, &text, NULL, &set, NULL, NULL, NULL, NULL) !=
        aiReturn_SUCCESS)
        return found;
    found.uvs = mesh->mTextureCoords[set < AI_MAX_NUMBER_OF_TEXTURECOORDS && mesh->mTextureCoords[set] ? set : 0];
    found.sampler.image = found.uvs ? find_texture(job, text.data) : NULL;
    aiGetMaterialUVTransform(material, AI_MATKEY_UVTRANSFORM(aiTextureType_DIFFUSE, 0), &found.transform);
    return found;
}

static mote_vec3 vector_of(struct aiVector3D vector) {
    return (mote_vec3){vector.x, vector.y, vector.z};
}

static mote_loose_vertex corner_at(const reading *job, const struct aiMesh *mesh, const paint *coat, unsigned vertex) {
    struct aiColor4D own = mesh->mColors[0] ? mesh->mColors[0][vertex] : (struct aiColor4D){1, 1, 1, 1};
    mote_vec3 color = {own.r * coat->color.r, own.g * coat->color.g, own.b * coat->color.b};
    return (mote_loose_vertex){vector_of(mesh->mVertices[vertex]),
                               mesh->mNormals ? vector_of(mesh->mNormals[vertex]) : (mote_vec3){0},
                               .color = job->is_linear ? mote_encode_srgb(color) : color};
}

/* Assimp's v runs up from the bottom. */
static void map_corner(const paint *coat, unsigned vertex, float uv[2]) {
    const struct aiUVTransform *by = &coat->transform;
    uv[0] = coat->uvs[vertex].x * by->mScaling.x + by->mTranslation.x;
    uv[1] = 1 - (coat->uvs[vertex].y * by->mScaling.y + by->mTranslation.y);
}

static void add_mesh(reading *job, const struct aiMesh *mesh, const struct aiMatrix4x4 *m) {
    const mote_frame transform = {
        {m->a4, m->b4, m->c4}, {{m->a1, m->b1, m->c1}, {m->a2, m->b2, m->c2}, {m->a3, m->b3, m->c3}}, 1};
    paint coat = paint_of(job, mesh);
    for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces && !job->fault; face++) {
        if (face->mNumIndices != 3)
            continue;
        mote_mapped_triangle triangle = {.sampler = coat.sampler};
        for (int c = 0; c < 3; c++) {
            triangle.corners[c] = corner_at(job, mesh, &coat, face->mIndices[c]);
            mote_place_corner(&transform, &triangle.corners[c]);
            if (coat.uvs)
                map_corner(&coat, face->mIndices[c], triangle.uv[c]);
        }
        job->fault = mote_add_triangle(job->triangles, triangle, mote_is_mirrored(&transform));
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

static size_t byte_order_mark(const mote_buffer *file) {
    return file->size > 3 && memcmp(file->data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

/* Assimp passes over a library that it cannot open, and keeps no record of it. */
static void note_material_libraries(const mote_buffer *file) {
    static const char word[] = "mtllib";
    const char *end = (const char *)file->data + file->size;
    for (const char *line = (const char *)file->data + byte_order_mark(file), *stop; line < end; line = stop) {
        while (line < end && isspace((unsigned char)*line))
            line++;
        for (stop = line; stop < end && *stop != '\n' && *stop != '\r';)
            stop++;
        if ((size_t)(stop - line) <= sizeof word || memcmp(line, word, strlen(word)) != 0)
            continue;
        const char *name = line + strlen(word), *last = stop;
        while (name < last && isblank((unsigned char)*name))
            name++;
        while (name < last && isblank((unsigned char)last[-1]))
            last--;
        if (name < last)
            mote_note_outside_file("material library", name, (size_t)(last - name));
    }
}

/* Assimp skips an indented statement, and takes a comment after a face for an index. `plain` has room for the file. */
static size_t strip_indents_and_comments(const char *text, size_t size, char *plain) {
    size_t length = 0;
    bool starts_line = true, is_comment = false, is_continued = false;
    for (const char *at = text; at < text + size; at++) {
        bool ends_line = *at == '\n' || *at == '\r', is_blank = *at == ' ' || *at == '\t';
        is_comment = !ends_line && (is_comment || (*at == '#' && (starts_line || isblank((unsigned char)at[-1]))));
        if (is_comment || (starts_line && is_blank && !is_continued))
            continue;
        starts_line = ends_line;
        is_continued = ends_line ? is_continued : *at == '\\';
        plain[length++] = *at;
    }
    return length;
}

static const struct aiScene *import(const mote_buffer *input, const char *extension) {
    size_t mark = byte_order_mark(input), size = input->size - mark;
    const char *text = (const char *)input->data + mark;
    char *plain = strcmp(extension, "obj") == 0 ? malloc(size) : NULL;
    if (plain)
        size = strip_indents_and_comments(text, size, plain);
    const struct aiScene *scene = aiImportFileFromMemory(
        plain ? plain : text, (unsigned)size, aiProcess_ValidateDataStructure | aiProcess_Triangulate, extension);
    free(plain);
    return scene;
}

const char *mote_read_with_assimp(const mote_buffer *file, const mote_model_format *format, mote_triangles *triangles) {
    reading job = {.scene = import(file, format->extension), .is_linear = mote_is_gltf(format), .triangles = triangles};
    if (!job.scene)
        return explain(aiGetErrorString());
    if (!mote_reserve_images(triangles, job.scene->mNumTextures))
        return "it needs too much memory";
    if (strcmp(format->extension, "obj") == 0)
        note_material_libraries(file);
    add_node(&job, job.scene->mRootNode, (struct aiMatrix4x4){.a1 = 1, .b2 = 1, .c3 = 1, .d4 = 1});
    aiReleaseImport(job.scene);
    return job.fault;
}
