#include "engine/shapes/course.h"

enum { STREAM_SCATTER = 3, STREAM_ZIGZAG = STREAM_SCATTER + 2 };

/* A zigzag is the sum of these, each straight between random corners. No two counts share a factor, so neither do
 * their corners fall together. */
static const struct { float spans, reach; } octaves[] = {{3, 0.48f}, {7, 0.28f}, {17, 0.16f}, {37, 0.08f}};

mote_course_place MOTE_WIDE(mote_place_on_course)(const mote_course *course, uintw id, uint32_t key, uintw order) {
    mote_course_place place = {floatw_random(id, key, 0), {0}};
    intw in_burst = (order & MOTE_IN_BURST) != 0, is_known = order != 0;
    if (!mask_any(is_known))
        return place;
    uintw index = order >> MOTE_ORDER_BITS & (MOTE_LONGEST_PASS - 1), last = order & (MOTE_LONGEST_PASS - 1);
    uintw pass = id - index;
    if (mask_any(~in_burst)) {
        uintw flowed = order & (MOTE_IN_FLOW - 1), passes = flowed / course->steps, burst = (uintw)in_burst;
        index = (index & burst) | ((flowed - passes * course->steps) & ~burst);
        last = (last & burst) | ((course->steps - 1) & ~burst);
        pass = (pass & burst) | (passes & ~burst);
    }
    floatw share = floatw_from_int((intw)index) / floatw_at_least(floatw_from_int((intw)last), 1);
    return (mote_course_place){floatw_select(is_known, floatw_min(share, floatw_splat(1)), place.share),
                               pass & (uintw)is_known};
}

/* From -1 to 1, and 0 at both ends. */
static floatw corner_at(uintw seed, floatw corner, float spans, uint32_t key, uint32_t stream) {
    floatw draw = 2 * floatw_random(seed + (uintw)floatw_to_int(corner), key, stream) - 1;
    return floatw_select((corner > 0) & (corner < spans), draw, floatw_splat(0));
}

static floatw zigzag_at(const mote_course_place *place, uint32_t key, uint32_t stream) {
    uintw seed = uintw_scramble(place->pass);
    floatw sum = {0};
    for (uint32_t i = 0; i < MOTE_COUNT_OF(octaves); i++) {
        floatw along = place->share * octaves[i].spans, corner = floatw_floor(along);
        sum += octaves[i].reach * floatw_lerp(corner_at(seed, corner, octaves[i].spans, key, stream + i),
                                              corner_at(seed, corner + 1, octaves[i].spans, key, stream + i),
                                              along - corner);
    }
    return sum;
}

mote_shape_sample MOTE_WIDE(mote_stray_from_course)(const mote_course *course, const mote_course_place *place,
                                                    uint32_t key, const vec3w *position, const vec3w *heading,
                                                    const floatw *turns) {
    vec3w first, second, circle = vec3w_around(*turns);
    complete_basis(*heading, &first, &second);
    mote_shape_sample sample = {*position, vec3w_along(vec3w_scale(first, circle.x), second, circle.z)};
    if (course->zigzag > 0) {
        /* The basis flips as the heading crosses a plane, so the zigzag is a vector with its part along the course
         * taken out. It then stays steady while the ends move. */
        const uint32_t each = MOTE_COUNT_OF(octaves);
        vec3w away = {zigzag_at(place, key, STREAM_ZIGZAG), zigzag_at(place, key, STREAM_ZIGZAG + each),
                      zigzag_at(place, key, STREAM_ZIGZAG + 2 * each)};
        sample.position = vec3w_along(sample.position, vec3w_flatten(away, *heading), floatw_splat(course->zigzag));
    }
    if (course->scatter > 0)
        sample.position = vec3w_along(sample.position, vec3w_random_direction(place->pass, key, STREAM_SCATTER),
                                      place->share * course->scatter);
    return sample;
}

float MOTE_WIDE(mote_course_cost)(const void *parameters, uint32_t role) {
    (void)role;
    return ((const mote_course *)parameters)->zigzag > 0 ? 20 : 0;
}
