#include "picture/mesh_cache.h"

#include "engine/looks/look.h"
#include "engine/models/fragments.h"
#include "engine/stage/stage.h"
#include "picture/levels_of_detail.h"

#define KEPT_UNUSED 4
/* A few bytes of a scene can ask for megabytes of fragments. A viewer draws none beyond this. */
#define MOST_TEXEL_ROWS 4096
/* A fragment's broken side goes from its rim to a smaller ring, and on to a point under its middle. */
#define RING_WIDTH 0.72f
#define RING_DEPTH 0.6f
#define RIM_DEPTH (1.0f / 256)
#define POINT_DEPTH (255.0f / 256)

/* The first texels are one of these for each piece. */
typedef struct {
    uint32_t first, count; /* of its vertices */
    /* In the mesh's units: from a whole model's middle to its foot, or the way that a fragment's broken side goes. */
    int16_t down[4];
} piece_texel;

static piece_texel describe_piece(uint32_t first, uint32_t count, mote_vec3 down) {
    mote_mesh_vertex packed = mote_pack_vertex(&(mote_loose_vertex){.position = down});
    return (piece_texel){first, count, {packed.position[0], packed.position[1], packed.position[2]}};
}

static void put_whole(const mote_mesh *mesh, mote_buffer *texels, mote_buffer *indices) {
    piece_texel piece = describe_piece(2, mesh->header.vertex_count, (mote_vec3){0, -mote_mesh_extent(mesh).y, 0});
    uint32_t ends[MOTE_MESH_LEVELS] = {0};
    mote_put_levels_of_detail(mesh, indices, ends);
    mote_put_bytes(texels, &piece, sizeof piece);
    mote_put_bytes(texels, ends, sizeof ends);
    mote_put_bytes(texels, mesh->vertices, piece.count * sizeof *mesh->vertices);
}

typedef struct {
    mote_buffer *texels;
    uint32_t pieces, most_vertices;
} laying;

/* A fragment has no swing, so its `phase` says how deep in the broken side a vertex is. */
static void put_corner(mote_buffer *texels, const mote_fragment *fragment, mote_loose_vertex corner, float width,
                       float depth) {
    corner.position = mote_scale(mote_sub(corner.position, fragment->middle), width);
    corner.swing = (mote_vec3){0};
    corner.phase = depth;
    mote_mesh_vertex vertex = mote_pack_vertex(&corner);
    mote_put_bytes(texels, &vertex, sizeof vertex);
}

static void put_broken_side(mote_buffer *texels, const mote_fragment *fragment, const mote_loose_vertex ends[2]) {
    static const struct {
        int end;
        float width, depth;
    } corners[] = {{1, 1, RIM_DEPTH},           {0, 1, RIM_DEPTH},           {0, RING_WIDTH, RING_DEPTH},
                   {1, 1, RIM_DEPTH},           {0, RING_WIDTH, RING_DEPTH}, {1, RING_WIDTH, RING_DEPTH},
                   {1, RING_WIDTH, RING_DEPTH}, {0, RING_WIDTH, RING_DEPTH}, {0, 0, POINT_DEPTH}};
    for (size_t i = 0; i < MOTE_COUNT_OF(corners); i++)
        put_corner(texels, fragment, ends[corners[i].end], corners[i].width, corners[i].depth);
}

static void put_fragment(void *data, const mote_fragment *fragment) {
    laying *job = data;
    uint32_t first = job->texels->size / sizeof(mote_mesh_vertex);
    for (uint32_t i = 0; i < fragment->count; i++) {
        const mote_shard *shard = &fragment->shards[i];
        for (int c = 0; c < 3; c++)
            put_corner(job->texels, fragment, shard->corners[c], 1, 0);
        for (int c = 0; c < 3; c++)
            if (shard->cuts >> c & 1)
                put_broken_side(job->texels, fragment,
                                (mote_loose_vertex[]){shard->corners[c], shard->corners[(c + 1) % 3]});
    }
    uint32_t count = job->texels->size / sizeof(mote_mesh_vertex) - first;
    job->most_vertices = count > job->most_vertices ? count : job->most_vertices;
    /* A large piece is already deep, by its own curve. */
    mote_vec3 down = mote_scale(fragment->normal, -mote_min(fragment->radius, 0.15f));
    if (!job->texels->failed)
        ((piece_texel *)job->texels->data)[job->pieces++] = describe_piece(first, count, down);
}

static void put_fragments(const mote_mesh *mesh, uint32_t pieces, mote_buffer *texels, mote_buffer *indices) {
    laying job = {.texels = texels};
    if (!mote_put_space(texels, pieces * sizeof(piece_texel)) || !mote_shatter(mesh, pieces, put_fragment, &job))
        texels->failed = true;
    for (uint32_t i = 0; i < job.most_vertices; i++)
        mote_put_u32(indices, i);
}

static bool lay_out(const mote_mesh *mesh, mote_drawn_mesh *drawn) {
    mote_buffer texels = {0}, indices = {0};
    if (drawn->pieces == 1)
        put_whole(mesh, &texels, &indices);
    else
        put_fragments(mesh, drawn->pieces, &texels, &indices);
    while (!texels.failed && texels.size % (MOTE_MESH_ROW * sizeof(mote_mesh_vertex)))
        mote_put_u64(&texels, 0);
    if (texels.failed || indices.failed) {
        mote_buffer_free(&texels);
        mote_buffer_free(&indices);
        return false;
    }
    drawn->rows = texels.size / (MOTE_MESH_ROW * sizeof(mote_mesh_vertex));
    drawn->index_count = indices.size / sizeof(uint32_t);
    drawn->texels = (const uint32_t *)texels.data;
    drawn->indices = (const uint32_t *)indices.data;
    return true;
}

static bool add(mote_mesh_cache *meshes, const mote_model_use *use, uint32_t pieces, const mote_map *uploads) {
    char name[MOTE_NAME_SIZE];
    mote_mesh_key(use, name);
    uint32_t rows_in_use = 0;
    for (uint32_t i = 0; i < meshes->count; i++) {
        mote_drawn_mesh *known = &meshes->items[i];
        if (known->pieces == pieces && mote_text_compare(known->model, name) == 0) {
            known->last_used = meshes->round;
            return true;
        }
        rows_in_use += known->last_used == meshes->round ? known->rows : 0;
    }
    if (rows_in_use > MOST_TEXEL_ROWS && !meshes->is_unlimited)
        return true;
    const mote_entry *upload = uploads ? mote_map_find(uploads, name) : NULL;
    const mote_buffer *baked = upload ? &((const mote_model_use *)upload->item.value)->baked : &use->baked;
    mote_buffer built = {0};
    if (!baked->size)
        mote_build_model(name, &built);
    mote_drawn_mesh drawn = {.pieces = pieces, .last_used = meshes->round};
    mote_mesh mesh;
    bool ok = !built.failed;
    if (ok && mote_open_mesh(baked->size ? baked : &built, &mesh)) {
        mote_copy(drawn.model, name, mote_text_length(name));
        ok = mote_reserve(&meshes->items, &meshes->capacity, meshes->count + 1, sizeof drawn) && lay_out(&mesh, &drawn);
        if (ok)
            meshes->items[meshes->count++] = drawn;
    }
    mote_buffer_free(&built);
    return ok;
}

static void drop(mote_mesh_cache *meshes, uint32_t index) {
    mote_release((void *)meshes->items[index].texels);
    mote_release((void *)meshes->items[index].indices);
    meshes->items[index] = meshes->items[--meshes->count];
}

void mote_mesh_cache_free(mote_mesh_cache *meshes) {
    while (meshes->count)
        drop(meshes, 0);
    mote_release(meshes->items);
    *meshes = (mote_mesh_cache){0};
}

bool mote_mesh_cache_add_look(mote_mesh_cache *meshes, const mote_variant *look, const mote_map *uploads) {
    uint32_t pieces;
    const mote_model_use *use = mote_look_model(look, &pieces);
    return !use || add(meshes, use, pieces, uploads);
}

bool mote_mesh_cache_add_stage(mote_mesh_cache *meshes, const mote_scene *stage, const mote_map *uploads) {
    for (uint32_t i = 0; i < stage->props.count; i++) {
        const mote_model_use *use = mote_prop_model(&stage->props.entries[i].item);
        if (use && !add(meshes, use, 1, uploads))
            return false;
    }
    return true;
}

void mote_mesh_cache_end(mote_mesh_cache *meshes) {
    for (;;) {
        uint32_t unused = 0, stalest = 0;
        for (uint32_t i = 0; i < meshes->count; i++) {
            unused += meshes->items[i].last_used != meshes->round;
            stalest = meshes->items[i].last_used < meshes->items[stalest].last_used ? i : stalest;
        }
        if (unused <= KEPT_UNUSED)
            break;
        drop(meshes, stalest);
    }
    meshes->round++;
}
