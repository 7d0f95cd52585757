/* A piece is cut in two across its length by a crack that wanders, and so on down. */
#include "engine/models/fragments.h"

/* A mesh of long, crowded triangles would multiply without bound. After this many cuts, triangles are kept whole. */
#define MOST_CUTS 40000
#define DIRECTIONS 5
#define BINS 256

typedef struct {
    mote_fragment_visitor *visit;
    void *data;
    uint32_t cracks, cuts;
} breaking;

static float area_of(const mote_shard *shard) {
    return mote_length(mote_facing(shard->corners)) / 2;
}

static mote_vec3 middle_of(const mote_shard *shard) {
    const mote_loose_vertex *corners = shard->corners;
    return mote_scale(mote_add(mote_add(corners[0].position, corners[1].position), corners[2].position), 1.0f / 3);
}

static mote_fragment measure(const mote_buffer *shards, float *area) {
    mote_fragment piece = {.shards = (const mote_shard *)shards->data, .count = shards->size / sizeof(mote_shard)};
    *area = 1e-20f;
    for (uint32_t i = 0; i < piece.count; i++) {
        float own = area_of(&piece.shards[i]);
        *area += own;
        piece.middle = mote_add(piece.middle, mote_scale(middle_of(&piece.shards[i]), own));
        piece.normal = mote_add(piece.normal, mote_facing(piece.shards[i].corners));
    }
    piece.middle = mote_scale(piece.middle, 1 / *area);
    piece.normal = mote_scale(piece.normal, 0.5f / *area);
    piece.radius = __builtin_sqrtf(*area * (2 / MOTE_TAU));
    return piece;
}

/* The crack runs along one level of `height`. */
typedef struct {
    mote_vec3 across, ripples[2];
    float depth;
} crack;

static float zigzag(float at) {
    return __builtin_fabsf(at - (float)mote_floor(at) - 0.5f) - 0.25f;
}

static float height(const crack *line, mote_vec3 at) {
    float wander = zigzag(mote_dot(line->ripples[0], at)) + 0.45f * zigzag(mote_dot(line->ripples[1], at));
    return mote_dot(line->across, at) + line->depth * wander;
}

static mote_vec3 any_direction(uint32_t key, uint32_t draw) {
    return mote_normalize((mote_vec3){mote_unit_random(key, 3 * draw) - 0.5f,
                                      mote_unit_random(key, 3 * draw + 1) - 0.5f,
                                      mote_unit_random(key, 3 * draw + 2) - 0.5f});
}

static crack aim_crack(const mote_fragment *piece, uint32_t key) {
    crack line = {0};
    float widest = -1;
    for (uint32_t draw = 0; draw < DIRECTIONS; draw++) {
        mote_vec3 direction = any_direction(key, draw);
        float low = 2, high = -2;
        for (uint32_t i = 0; i < 3 * piece->count; i++) {
            float at = mote_dot(direction, piece->shards[i / 3].corners[i % 3].position);
            low = mote_min(low, at);
            high = mote_max(high, at);
        }
        if (high - low > widest) {
            widest = high - low;
            line.across = direction;
        }
    }
    widest = mote_max(widest, 1e-6f);
    line.ripples[0] = mote_scale(any_direction(key, DIRECTIONS), 2.2f / widest);
    line.ripples[1] = mote_scale(any_direction(key, DIRECTIONS + 1), 5 / widest);
    line.depth = 0.2f * widest;
    return line;
}

/* The level with `share` of the piece below it. Triangles count besides area, so that no piece has far too many. */
static float find_level(const mote_fragment *piece, float area, float (*heights)[3], float share) {
    float low = 1e9f, high = -1e9f, slopes[BINS + 1] = {0};
    for (uint32_t i = 0; i < 3 * piece->count; i++) {
        low = mote_min(low, heights[i / 3][i % 3]);
        high = mote_max(high, heights[i / 3][i % 3]);
    }
    float step = mote_max(high - low, 1e-12f) / BINS;
    for (uint32_t i = 0; i < piece->count; i++) {
        const float *at = heights[i];
        int first = (int)mote_min((mote_min(at[0], mote_min(at[1], at[2])) - low) / step, BINS - 1);
        int end = 1 + (int)mote_min((mote_max(at[0], mote_max(at[1], at[2])) - low) / step, BINS - 1);
        float density = (0.8f * area_of(&piece->shards[i]) / area + 0.2f / (float)piece->count) / (float)(end - first);
        slopes[first] += density;
        slopes[end] -= density;
    }
    int bins = 0;
    for (float density = 0, below = 0; bins < BINS - 1 && below < share; bins++)
        below += density += slopes[bins];
    return low + step * (float)bins;
}

static void put_shard(mote_buffer *out, const mote_loose_vertex *a, const mote_loose_vertex *b,
                      const mote_loose_vertex *c, uint32_t cuts) {
    mote_put_bytes(out, &(mote_shard){{*a, *b, *c}, cuts}, sizeof(mote_shard));
}

/* Always from below, so that both triangles on an edge find the same point. */
static mote_loose_vertex crossing(const mote_shard *shard, const float at[3], int a, int b) {
    int from = at[a] < 0 ? a : b, to = a + b - from;
    return mote_blend_corners(&shard->corners[from], &shard->corners[to], at[from] / (at[from] - at[to]));
}

static void cut(breaking *job, const mote_shard *shard, const float at[3], mote_buffer halves[2]) {
    bool above[3] = {at[0] >= 0, at[1] >= 0, at[2] >= 0};
    if ((above[0] == above[1] && above[1] == above[2]) || job->cuts == MOST_CUTS) {
        mote_put_bytes(&halves[at[0] + at[1] + at[2] >= 0], shard, sizeof *shard);
        return;
    }
    job->cuts++;
    int lone = above[1] == above[2] ? 0 : above[0] == above[2] ? 1 : 2, next = (lone + 1) % 3, last = (lone + 2) % 3;
    mote_loose_vertex out = crossing(shard, at, lone, next), back = crossing(shard, at, last, lone);
    uint32_t leaving = shard->cuts >> lone & 1, opposite = shard->cuts >> next & 1, returning = shard->cuts >> last & 1;
    put_shard(&halves[above[lone]], &shard->corners[lone], &out, &back, leaving | 2 | returning << 2);
    put_shard(&halves[above[next]], &out, &shard->corners[next], &shard->corners[last], leaving | opposite << 1);
    put_shard(&halves[above[next]], &out, &shard->corners[last], &back, returning << 1 | 4);
}

static void halve(breaking *job, const mote_fragment *piece, float area, float share, mote_buffer halves[2]) {
    float(*heights)[3] = mote_allocate((piece->count + 1) * sizeof *heights);
    halves[0].failed = !heights;
    if (!heights)
        return;
    uint32_t key = mote_mix(0x6372616bU, job->cracks++);
    crack line = aim_crack(piece, key);
    for (uint32_t i = 0; i < 3 * piece->count; i++)
        heights[i / 3][i % 3] = height(&line, piece->shards[i / 3].corners[i % 3].position);
    float level = find_level(piece, area, heights, share * (0.8f + 0.4f * mote_unit_random(key, 100)));
    for (uint32_t i = 0; i < piece->count; i++)
        cut(job, &piece->shards[i], (float[]){heights[i][0] - level, heights[i][1] - level, heights[i][2] - level},
            halves);
    mote_release(heights);
}

/* Frees `shards`. */
static bool divide(breaking *job, mote_buffer *shards, uint32_t pieces) {
    mote_buffer halves[2] = {{0}};
    uint32_t lower = pieces / 2;
    bool ok = !shards->failed;
    if (ok) {
        float area;
        mote_fragment piece = measure(shards, &area);
        if (pieces == 1)
            job->visit(job->data, &piece);
        else if (piece.count)
            halve(job, &piece, area, (float)lower / (float)pieces, halves);
    }
    mote_buffer_free(shards);
    if (!ok || pieces == 1)
        return ok;
    ok = divide(job, &halves[0], lower);
    return divide(job, &halves[1], pieces - lower) && ok;
}

bool mote_shatter(const mote_mesh *mesh, uint32_t pieces, mote_fragment_visitor *visit, void *data) {
    mote_buffer shards = {0};
    for (uint32_t i = 0; i < mesh->header.triangle_count; i++) {
        mote_shard whole = {0};
        for (int c = 0; c < 3; c++)
            whole.corners[c] = mote_unpack_vertex(mote_mesh_corner(mesh, i, c));
        mote_put_bytes(&shards, &whole, sizeof whole);
    }
    return divide(&(breaking){.visit = visit, .data = data}, &shards, pieces);
}
