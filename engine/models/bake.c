/* From loose triangles to a mesh. */
#include "engine/models/mesh.h"

#define FILL_PROBES 256

typedef struct {
    uint32_t corners[3];
    int32_t middle[3]; /* three times it */
} face;

typedef struct {
    mote_mesh_vertex vertex;
    int8_t fraction[4];
} packed_corner;

typedef struct {
    bool is_level;
    packed_corner *corners;
    face *faces;
    uint32_t *slots, slot_count; /* a hash table of 1 + a corner's index */
    mote_mesh_box *boxes;
    mote_mesh mesh;
} baker;

static uint32_t weld(baker *work, packed_corner corner) {
    uint32_t words[sizeof corner / sizeof(uint32_t)], slot = 0, *count = &work->mesh.header.vertex_count;
    mote_copy(words, &corner, sizeof words);
    for (size_t i = 0; i < MOTE_COUNT_OF(words); i++)
        slot = mote_mix(slot, words[i]);
    for (; work->slots[slot %= work->slot_count]; slot++)
        if (mote_same_bytes(&work->corners[work->slots[slot] - 1], &corner, sizeof corner))
            return work->slots[slot] - 1;
    work->corners[*count] = corner;
    work->slots[slot] = ++*count;
    return work->slots[slot] - 1;
}

static double between(const packed_corner *from, const packed_corner *to, int axis) {
    return to->vertex.position[axis] - from->vertex.position[axis] +
           (to->fraction[axis] - from->fraction[axis]) / 256.0;
}

static double area_of(const packed_corner *a, const packed_corner *b, const packed_corner *c) {
    double squares = 0;
    for (int axis = 0; axis < 3; axis++) {
        int u = (axis + 1) % 3, v = (axis + 2) % 3;
        double part = between(a, b, u) * between(a, c, v) - between(a, b, v) * between(a, c, u);
        squares += part * part;
    }
    return __builtin_sqrt(squares) / 2;
}

static packed_corner pack_corner(const baker *work, mote_loose_vertex corner, const double middle[3], double longest) {
    double at[3];
    for (int axis = 0; axis < 3; axis++)
        at[axis] = (mote_on_axis(corner.position, axis) - middle[axis]) / longest;
    corner.position = (mote_vec3){(float)at[0], (float)at[1], (float)at[2]};
    packed_corner packed = {mote_pack_vertex(&corner), {0}};
    for (int axis = 0; work->is_level && axis < 3; axis++) {
        double rest = mote_floor((at[axis] * MOTE_MESH_UNIT - packed.vertex.position[axis]) * 256 + 0.5);
        packed.fraction[axis] = (int8_t)mote_clamp((float)rest, INT8_MIN, INT8_MAX);
    }
    return packed;
}

static void add_faces(baker *work, const mote_loose_vertex (*triangles)[3], uint32_t count) {
    double middle[3], longest = 1e-300;
    for (int axis = 0; axis < 3; axis++) {
        double low = 1e300, high = -1e300;
        for (uint32_t i = 0; i < 3 * count; i++) {
            double at = mote_on_axis(triangles[i / 3][i % 3].position, axis);
            low = at < low ? at : low;
            high = at > high ? at : high;
        }
        middle[axis] = work->is_level ? 0 : (low + high) / 2;
        double side = !work->is_level ? high - low : 2 * (high > -low ? high : -low);
        longest = side > longest ? side : longest;
    }
    work->mesh.length = (float)(longest < 1e38 ? longest : 1e38);
    for (uint32_t i = 0; i < count; i++) {
        packed_corner packed[3];
        for (int c = 0; c < 3; c++)
            packed[c] = pack_corner(work, triangles[i][c], middle, longest);
        if (area_of(&packed[0], &packed[1], &packed[2]) == 0)
            continue;
        face *added = &work->faces[work->mesh.header.triangle_count++];
        for (int c = 0; c < 3; c++) {
            added->corners[c] = weld(work, packed[c]);
            added->middle[c] =
                packed[0].vertex.position[c] + packed[1].vertex.position[c] + packed[2].vertex.position[c];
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
                int16_t at = work->corners[work->faces[i].corners[c]].vertex.position[axis];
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
    const uint32_t *corners = work->faces[index].corners;
    return area_of(&work->corners[corners[0]], &work->corners[corners[1]], &work->corners[corners[2]]);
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
    for (uint32_t i = 0; i < 3 * count; i++)
        mote_put_bytes(out, &work->faces[i / 3].corners[i % 3], work->is_level ? sizeof(uint32_t) : sizeof(uint16_t));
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

static void put_mesh(baker *work, mote_buffer *out) {
    mote_mesh_header *header = &work->mesh.header;
    header->format = work->is_level ? MOTE_LEVEL_FORMAT : MOTE_MESH_FORMAT;
    work->mesh.leaves = mote_leaves_for(header->triangle_count);
    /* A line through a cube round the model meets a box with the chance of their areas' ratio. */
    header->tests = 1 + (uint32_t)(grow(work, 1, work->mesh.leaves) / (3.0 * MOTE_MESH_UNIT * MOTE_MESH_UNIT));
    mote_put_bytes(out, header, sizeof *header);
    if (work->is_level)
        mote_put_f32(out, work->mesh.length);
    for (uint32_t i = 0; i < header->vertex_count; i++)
        mote_put_bytes(out, &work->corners[i].vertex, sizeof work->corners[i].vertex);
    put_faces(work, out);
    mote_put_bytes(out, work->boxes, 2 * sizeof *work->boxes * work->mesh.leaves);
    for (uint32_t i = 0; work->is_level && i < header->vertex_count; i++)
        mote_put_bytes(out, work->corners[i].fraction, sizeof work->corners[i].fraction);
    if (!out->failed && mote_open_mesh(out, &work->mesh))
        ((mote_mesh_header *)out->data)->tries = count_tries(&work->mesh);
}

static void bake(const mote_loose_vertex (*triangles)[3], uint32_t count, bool is_level, mote_buffer *out) {
    baker work = {.is_level = is_level, .slot_count = 6 * count + 1};
    work.corners = mote_allocate((3 * (size_t)count + 1) * sizeof *work.corners);
    work.faces = mote_allocate(((size_t)count + 1) * sizeof *work.faces);
    work.slots = mote_allocate_zeroed(work.slot_count * sizeof *work.slots);
    work.boxes = mote_allocate_zeroed(2 * sizeof *work.boxes * mote_leaves_for(count));
    out->failed |= !work.corners || !work.faces || !work.slots || !work.boxes;
    if (!out->failed)
        add_faces(&work, triangles, count);
    if (work.mesh.header.triangle_count)
        put_mesh(&work, out);
    mote_release(work.corners);
    mote_release(work.faces);
    mote_release(work.slots);
    mote_release(work.boxes);
}

void mote_bake_mesh(const mote_loose_vertex (*triangles)[3], uint32_t count, mote_buffer *out) {
    bake(triangles, count, false, out);
}

void mote_bake_level(const mote_loose_vertex (*triangles)[3], uint32_t count, mote_buffer *out) {
    bake(triangles, count, true, out);
}
