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

static bool read_header(const mote_buffer *mask, mote_mask_header *header) {
    if (mask->size < sizeof *header)
        return false;
    __builtin_memcpy(header, mask->data, sizeof *header);
    return header->format == MOTE_MASK_FORMAT && header->unit && header->stamp_count &&
           mask->size == sizeof *header + header->stamp_count * sizeof(mote_mask_stamp) +
                             header->piece_count * sizeof(mote_mask_piece);
}

mote_shape_sample MOTE_WIDE(mote_sample_figure)(const void *parameters, uintw id, uint32_t key) {
    const mote_figure *figure = parameters;
    vec3w facing = vec3w_splat((mote_vec3){0, 0, 1}), corner = {0}, way = {0};
    mote_mask_header header;
    if (!read_header(&figure->mask, &header))
        return (mote_shape_sample){.outward = facing};
    const uint8_t *stamps = figure->mask.data + sizeof header;
    const uint8_t *pieces = stamps + header.stamp_count * sizeof(mote_mask_stamp);
    floatw stamp_draw = floatw_random(id, key, 0), piece_draw = floatw_random(id, key, 1);
    for (int lane = 0; lane < MOTE_LANES; lane++) {
        mote_mask_stamp stamp;
        mote_mask_piece piece;
        __builtin_memcpy(&stamp, pick(stamps, sizeof stamp, header.stamp_count, stamp_draw[lane]), sizeof stamp);
        if (stamp.count == 0 || stamp.first + stamp.count > header.piece_count)
            continue;
        __builtin_memcpy(&piece, pick(pieces + stamp.first * sizeof piece, sizeof piece, stamp.count, piece_draw[lane]),
                         sizeof piece);
        corner.x[lane] = (float)stamp.x + (float)piece.x0;
        corner.y[lane] = (float)stamp.y + (float)piece.y0;
        way.x[lane] = (float)(piece.x1 - piece.x0);
        way.y[lane] = (float)(piece.y1 - piece.y0);
    }
    floatw along = floatw_random(id, key, 2), up = header.is_outline ? along : floatw_random(id, key, 3);
    vec3w place = {.x = corner.x + way.x * along, .y = corner.y + way.y * up};
    return (mote_shape_sample){
        vec3w_clamp(vec3w_scale(place, floatw_splat(figure->size / (float)header.unit)), MOTE_STATE_LIMIT),
        header.is_outline ? vec3w_normalize((vec3w){.x = -way.y, .y = way.x}, facing) : facing};
}
