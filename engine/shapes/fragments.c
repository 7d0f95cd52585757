#include "engine/shapes/model.h"

static const mote_field fields[] = {
    MOTE_MODEL_FIELDS(mote_model_figure),
    MOTE_FRAGMENT_COUNT(mote_model_figure),
    MOTE_SHAPE_FIELDS,
};

/* A burst's ids are consecutive, so one of `pieces` particles has each piece once. Looks pick theirs the same way. */
static mote_shape_sample sample(const void *parameters, uintw id, uint32_t key) {
    (void)key;
    const mote_buffer *baked = &((const mote_model_figure *)parameters)->model.baked;
    uint32_t count = baked->size / sizeof(mote_mesh_vertex);
    mote_shape_sample places = {0};
    for (int lane = 0; count && lane < MOTE_LANES; lane++) {
        mote_loose_vertex piece = mote_unpack_vertex((const mote_mesh_vertex *)baked->data + id[lane] % count);
        vec3w_set_lane(&places.position, lane, piece.position);
    }
    places.outward = vec3w_normalize(places.position, vec3w_splat((mote_vec3){0, 1, 0}));
    return places;
}

MOTE_SHAPE(fragments) = {MOTE_TYPE("fragments", mote_model_figure, fields,
                                   "The pieces of a broken model in turn, for a `fragments` look. The emitter's `size` "
                                   "is the model's longest side, and outward is away from its middle.",
                                   .roles = MOTE_SHAPE_EMITS),
                         .sample = sample, .is_assembled = true};
