#include "engine/shapes/course.h"

typedef struct {
    mote_course course;
    float length;
} line;

static const mote_field fields[] = {
    MOTE_FIELD(NUMBER, line, length, "m", "From end to end, unless `from` or `to` moves one.", .initial = {1},
               .max = MOTE_MAX_METERS),
    MOTE_COURSE_FIELDS,
};

static mote_shape_sample sample_in_order(const void *parameters, uintw id, uint32_t key, uintw order) {
    const mote_course *course = parameters;
    float half = ((const line *)parameters)->length / 2;
    mote_vec3 from = mote_is_set(course->from.x) ? course->from : (mote_vec3){-half, 0, 0};
    mote_vec3 way = mote_sub(mote_is_set(course->to.x) ? course->to : (mote_vec3){half, 0, 0}, from);
    mote_course_place place = MOTE_WIDE(mote_place_on_course)(course, id, key, order);
    vec3w position = vec3w_along(vec3w_splat(from), vec3w_splat(way), place.share);
    vec3w heading = vec3w_normalize(vec3w_splat(way), vec3w_splat((mote_vec3){1, 0, 0}));
    floatw turns = floatw_random(id, key, 1);
    return MOTE_WIDE(mote_stray_from_course)(course, &place, key, &position, &heading, &turns);
}

static mote_shape_sample sample(const void *parameters, uintw id, uint32_t key) {
    const mote_course *course = parameters;
    if (mote_is_set(course->from.x) || mote_is_set(course->to.x) || course->zigzag + course->scatter > 0)
        return sample_in_order(parameters, id, key, (uintw){0});
    vec3w circle = vec3w_around(floatw_random(id, key, 1));
    return (mote_shape_sample){.position.x = (floatw_random(id, key, 0) - 0.5f) * ((const line *)parameters)->length,
                               .outward = {.y = circle.x, .z = circle.z}};
}

MOTE_SHAPE(line) = {MOTE_TYPE("line", line, fields,
                              "A line along X round its middle, or between two ends. Outward is at right angles to it.",
                              .roles = MOTE_SHAPE_EMITS),
                    .sample = sample, .sample_in_order = sample_in_order, .cost = MOTE_WIDE(mote_course_cost)};
