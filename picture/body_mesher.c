#include "picture/body_mesher.h"

void mote_body_mesher_free(mote_body_mesher *mesher) {
    mote_release(mesher->vertices);
    mote_release(mesher->points);
    mote_release(mesher->bonded[0]);
    mote_release(mesher->bonded[1]);
    *mesher = (mote_body_mesher){0};
}

mote_sprite *mote_add_vertices(mote_body_mesher *mesher, uint32_t count) {
    if (mesher->count + count > MOTE_MAX_BODY_VERTICES >> !mesher->is_unlimited ||
        !mote_reserve(&mesher->vertices, &mesher->vertex_capacity, mesher->count + count, sizeof(mote_sprite)))
        return NULL;
    mesher->count += count;
    return mesher->vertices + mesher->count - count;
}

float mote_pack_normal(mote_vec3 normal) {
    mote_vec3 scaled = mote_scale(normal, 511 / mote_max(mote_length(normal), 1e-30f));
    mote_word packed = {.bits = 0};
    for (int axis = 0; axis < 3; axis++)
        packed.bits |= (uint32_t)mote_clamp((&scaled.x)[axis] + 512.5f, 1, 1023) << 10 * axis;
    return packed.number;
}

/* Between snapshots some slots are hidden, so the drawn sprites are spread out again to their slots. */
static void draw_points(mote_body_mesher *mesher, const mote_kernels *kernels, const mote_view *view) {
    for (uint32_t index = 0; index < view->chunk_count; index++) {
        mote_chunk chunk;
        view->read_chunk(view, index, &chunk);
        mote_sprite *points = mesher->points + (size_t)index * MOTE_CHUNK_SIZE;
        uint32_t drawn = mote_draw_chunk(kernels, view, &chunk, points);
        for (uint32_t i = chunk.count; i-- > 0 && i >= drawn;) {
            bool shown = drawn && chunk.channel[MOTE_AGE][i].number < chunk.channel[MOTE_LIFE][i].number;
            points[i] = shown ? points[--drawn] : (mote_sprite){.size = -1};
        }
    }
}

static void join_points(mote_body_mesher *mesher) {
    uint32_t(*previous)[3] = mesher->bonded[0], (*next)[3] = mesher->bonded[1];
    mote_follow_bonds(&mesher->topology, next);
    for (uint32_t i = 0; i < mesher->topology.count; i++)
        previous[i][0] = previous[i][1] = previous[i][2] = MOTE_UNBONDED;
    for (uint32_t i = 0; i < mesher->topology.count; i++)
        for (uint32_t axis = 0; axis < 3; axis++) {
            uint32_t far = next[i][axis];
            if (far != MOTE_UNBONDED && mesher->points[i].size >= 0 && mesher->points[far].size >= 0 &&
                previous[far][axis] == MOTE_UNBONDED)
                previous[far][axis] = i;
            else
                next[i][axis] = MOTE_UNBONDED;
        }
}

bool mote_mesh_bodies(mote_body_mesher *mesher, const mote_kernels *kernels, const mote_view *view) {
    const mote_body_look *look = mote_look_of_body(view->look);
    size_t slots = (size_t)view->chunk_count * MOTE_CHUNK_SIZE;
    mesher->count = 0;
    mesher->topology = view->topology;
    if (!view->topology.count)
        return true;
    if (!mote_reserve(&mesher->points, &mesher->point_capacity, slots + 1, sizeof(mote_sprite)))
        return false;
    for (int way = 0; way < 2; way++)
        if (!mote_reserve(&mesher->bonded[way], &mesher->bonded_capacity[way], slots, sizeof(uint32_t[3])))
            return false;
    draw_points(mesher, kernels, view);
    join_points(mesher);
    (look->fibers ? mote_mesh_strands : mote_mesh_surface)(mesher, look);
    return true;
}
