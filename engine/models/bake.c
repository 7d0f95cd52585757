/* From loose triangles to a mesh. */
#include "engine/models/mesh.h"

#define SLOTS (1U << 16)
#define FILL_PROBES 256

typedef struct {
    uint16_t corners[3];
    int32_t middle[3]; /* three times it */
} face;

typedef struct {
    mote_mesh_vertex vertices[3 * MOTE_MOST_TRIANGLES];
    face faces[MOTE_MOST_TRIANGLES];
    uint16_t slots[SLOTS]; /* a hash table of 1 + a vertex's index */
    mote_mesh_box boxes[MOTE_MOST_TRIANGLES];
    mote_mesh mesh;
} baker;

static uint16_t weld(baker *work, mote_mesh_vertex vertex) {
    uint32_t words[4], slot = 0, *count = &work->mesh.header.vertex_count;
    mote_copy(words, &vertex, sizeof words);
    for (int i = 0; i < 4; i++)
        slot = mote_mix(slot, words[i]);
    for (; work->slots[slot %= SLOTS]; slot++)
        if (mote_same_bytes(&work->vertices[work->slots[slot] - 1], &vertex, sizeof vertex))
            return work->slots[slot] - 1;
    work->vertices[*count] = vertex;
    work->slots[slot] = (uint16_t)++ * count;
    return work->slots[slot] - 1;
}

static double area_of(const mote_mesh_vertex *a, const mote_mesh_vertex *b, const mote_mesh_vertex *c) {
    double squares = 0;
    for (int axis = 0; axis < 3; axis++) {
        int u = (axis + 1) % 3, v = (axis + 2) % 3;
        double part = (double)(b->position[u] - a->position[u]) * (c->position[v] - a->position[v]) -
                      (double)(b->position[v] - a->position[v]) * (c->position[u] - a->position[u]);
        squares += part * part;
    }
    return __builtin_sqrt(squares) / 2;
}

static void add_faces(baker *work, const mote_loose_vertex (*triangles)[3], uint32_t count) {
    double low[3] = {1e300, 1e300, 1e300}, high[3] = {-1e300, -1e300, -1e300}, longest = 1e-300;
    for (int axis = 0; axis < 3; axis++) {
        for (uint32_t i = 0; i < 3 * count; i++) {
            double at = mote_on_axis(triangles[i / 3][i % 3].position, axis);
            low[axis] = at < low[axis] ? at : low[axis];
            high[axis] = at > high[axis] ? at : high[axis];
        }
        longest = high[axis] - low[axis] > longest ? high[axis] - low[axis] : longest;
    }
    for (uint32_t i = 0; i < count; i++) {
        mote_mesh_vertex packed[3];
        for (int c = 0; c < 3; c++) {
            mote_loose_vertex corner = triangles[i][c];
            float at[3];
            for (int axis = 0; axis < 3; axis++)
                at[axis] = (float)((mote_on_axis(corner.position, axis) - (low[axis] + high[axis]) / 2) / longest);
            corner.position = (mote_vec3){at[0], at[1], at[2]};
            packed[c] = mote_pack_vertex(&corner);
        }
        if (area_of(&packed[0], &packed[1], &packed[2]) == 0)
            continue;
        face *added = &work->faces[work->mesh.header.triangle_count++];
        for (int c = 0; c < 3; c++) {
            added->corners[c] = weld(work, packed[c]);
            added->middle[c] = packed[0].position[c] + packed[1].position[c] + packed[2].position[c];
        }
    }
}

/* Hoare's selection: afterwards, no face before `wanted` lies further along the axis than any from it on. */
static void divide(face *faces, int32_t first, int32_t last, int32_t wanted, int axis) {
    while (first < last) {
        int32_t pivot = faces[wanted].middle[axis], left = first, right = last;
        while (left <= right) {
            while (faces[left].middle[axis] < pivot)
                left++;
            while (faces[right].middle[axis] > pivot)
                right--;
            if (left > right)
                break;
            face held = faces[left];
            faces[left++] = faces[right];
            faces[right--] = held;
        }
        first = right < wanted ? left : first;
        last = wanted < left ? right : last;
    }
}

/* Fills box `index`, which holds `span` leaves. Returns its tests, each times the area of its box. */
static double grow(baker *work, uint32_t index, uint32_t span) {
    uint32_t leaf = index * span - work->mesh.leaves;
    uint32_t first = mote_leaf_start(&work->mesh, leaf), end = mote_leaf_start(&work->mesh, leaf + span);
    mote_mesh_box box = {{INT16_MAX, INT16_MAX, INT16_MAX}, {INT16_MIN, INT16_MIN, INT16_MIN}};
    for (uint32_t i = first; i < end; i++)
        for (int c = 0; c < 3; c++)
            for (int axis = 0; axis < 3; axis++) {
                int16_t at = work->vertices[work->faces[i].corners[c]].position[axis];
                if (at < box.low[axis])
                    box.low[axis] = at;
                if (at > box.high[axis])
                    box.high[axis] = at;
            }
    work->boxes[index] = box;
    double x = box.high[0] - box.low[0], y = box.high[1] - box.low[1], z = box.high[2] - box.low[2];
    double area = x * y + y * z + z * x;
    if (span == 1)
        return area * (end - first);
    divide(work->faces, (int32_t)first, (int32_t)end - 1, (int32_t)mote_leaf_start(&work->mesh, leaf + span / 2),
           x >= y && x >= z ? 0
           : y >= z         ? 1
                            : 2);
    double lower = grow(work, 2 * index, span / 2);
    return 2 * area + lower + grow(work, 2 * index + 1, span / 2);
}

static double face_area(const baker *work, uint32_t index) {
    const uint16_t *corners = work->faces[index].corners;
    return area_of(&work->vertices[corners[0]], &work->vertices[corners[1]], &work->vertices[corners[2]]);
}

static void put_faces(const baker *work, mote_buffer *out) {
    uint32_t count = work->mesh.header.triangle_count;
    double whole = 0, so_far = 0;
    for (uint32_t i = 0; i < count; i++)
        whole += face_area(work, i);
    for (uint32_t i = 0; i < count; i++) {
        so_far += face_area(work, i);
        mote_put_u32(out, (uint32_t)(so_far / whole * 0x1p31));
    }
    for (uint32_t i = 0; i < count; i++)
        mote_put_bytes(out, work->faces[i].corners, sizeof work->faces[i].corners);
}

static uint32_t count_tries(const mote_mesh *mesh) {
    mote_vec3 half = mote_mesh_extent(mesh);
    uint32_t inside = 1;
    for (uint32_t i = 0; i < FILL_PROBES; i++)
        inside += mote_mesh_holds(mesh, (mote_vec3){half.x * (2 * mote_unit_random(1, i) - 1),
                                                    half.y * (2 * mote_unit_random(2, i) - 1),
                                                    half.z * (2 * mote_unit_random(3, i) - 1)});
    return 1 + FILL_PROBES / inside;
}

void mote_bake_mesh(const mote_loose_vertex (*triangles)[3], uint32_t count, mote_buffer *out) {
    baker *work = mote_allocate_zeroed(sizeof *work);
    out->failed |= !work;
    if (work)
        add_faces(work, triangles, count);
    if (work && work->mesh.header.triangle_count) {
        mote_mesh_header *header = &work->mesh.header;
        header->format = MOTE_MESH_FORMAT;
        work->mesh.leaves = mote_leaves_for(header->triangle_count);
        /* A line through a cube round the model meets a box with the chance of their areas' ratio. */
        header->tests = 1 + (uint32_t)(grow(work, 1, work->mesh.leaves) / (3.0 * MOTE_MESH_UNIT * MOTE_MESH_UNIT));
        mote_put_bytes(out, header, sizeof *header);
        mote_put_bytes(out, work->vertices, header->vertex_count * sizeof *work->vertices);
        put_faces(work, out);
        mote_put_bytes(out, work->boxes, 2 * sizeof *work->boxes * work->mesh.leaves);
        if (!out->failed && mote_open_mesh(out, &work->mesh))
            ((mote_mesh_header *)out->data)->tries = count_tries(&work->mesh);
    }
    mote_release(work);
}
