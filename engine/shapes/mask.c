#include "engine/shapes/mask.h"

/* Which of `count` records, each starting with its `weight_to`, a draw falls in. Any bytes give one of them. */
MOTE_INLINE const uint8_t *pick(const uint8_t *records, size_t size, size_t count, float draw) {
    uint32_t total, weight_to;
    __builtin_memcpy(&total, records + (count - 1) * size, sizeof total);
    uint32_t wanted = (uint32_t)((uint64_t)(uint32_t)(draw * 0x1p24f) * total >> 24);
    for (; count > 1; count -= count / 2) {
        __builtin_memcpy(&weight_to, records + (count / 2 - 1) * size, sizeof weight_to);
        records += weight_to <= wanted ? count / 2 * size : 0;
    }
    return records;
}

mote_mask_sample MOTE_WIDE(mote_sample_mask)(const mote_buffer *mask, const mote_mask_header *header, uintw id,
                                             uint32_t key) {
    mote_mask_sample at = {0};
    vec3w corner = {0};
    const uint8_t *stamps = mask->data + sizeof *header;
    const uint8_t *pieces = stamps + header->stamp_count * sizeof(mote_mask_stamp);
    floatw stamp_draw = floatw_random(id, key, 0), piece_draw = floatw_random(id, key, 1);
    for (int lane = 0; lane < MOTE_LANES; lane++) {
        mote_mask_stamp stamp;
        mote_mask_piece piece;
        const uint8_t *picked = pick(stamps, sizeof stamp, header->stamp_count, stamp_draw[lane]);
        __builtin_memcpy(&stamp, picked, sizeof stamp);
        if (stamp.count == 0 || stamp.first + stamp.count > header->piece_count)
            continue;
        __builtin_memcpy(&piece, pick(pieces + stamp.first * sizeof piece, sizeof piece, stamp.count, piece_draw[lane]),
                         sizeof piece);
        at.stamp[lane] = (int32_t)((size_t)(picked - stamps) / sizeof stamp);
        at.origin.x[lane] = (float)stamp.x;
        at.origin.y[lane] = (float)stamp.y;
        corner.x[lane] = (float)stamp.x + (float)piece.x0;
        corner.y[lane] = (float)stamp.y + (float)piece.y0;
        at.way.x[lane] = (float)(piece.x1 - piece.x0);
        at.way.y[lane] = (float)(piece.y1 - piece.y0);
    }
    floatw along = floatw_random(id, key, 2), up = header->is_outline ? along : floatw_random(id, key, 3);
    at.place = (vec3w){.x = corner.x + at.way.x * along, .y = corner.y + at.way.y * up};
    return at;
}

mote_shape_sample MOTE_WIDE(mote_sample_figure)(const void *parameters, uintw id, uint32_t key) {
    const mote_figure *figure = parameters;
    vec3w facing = vec3w_splat((mote_vec3){0, 0, 1});
    mote_mask_header header;
    if (!mote_open_mask(&figure->mask, &header))
        return (mote_shape_sample){.outward = facing};
    mote_mask_sample at = MOTE_WIDE(mote_sample_mask)(&figure->mask, &header, id, key);
    return (mote_shape_sample){
        vec3w_clamp(vec3w_scale(at.place, floatw_splat(figure->size / (float)header.unit)), MOTE_STATE_LIMIT),
        header.is_outline ? vec3w_normalize((vec3w){.x = -at.way.y, .y = at.way.x}, facing) : facing};
}
