/* What a line and a curve have in common: two ends, and an order from one to the other. */
#ifndef MOTE_COURSE_H
#define MOTE_COURSE_H

#include "engine/shapes/shape.h"
#include "engine/step/order.h"

/* The struct of every shape that has `sample_in_order` starts with one. */
typedef struct {
    mote_pose pose;
    mote_vec3 from, to;
    bool ordered;
    uint32_t steps;
    float zigzag, scatter;
} mote_course;

#define MOTE_COURSE_FIELDS                                                                                             \
    MOTE_FIELD(VECTOR, mote_course, from, "m", "Puts its start here. `=NAME` follows a `target` param.",               \
               MOTE_ANY_PLACE, .flags = MOTE_OPTIONAL),                                                                \
        MOTE_FIELD(VECTOR, mote_course, to, "m", "The same for its end.", MOTE_ANY_PLACE, .flags = MOTE_OPTIONAL),     \
        MOTE_FIELD(BOOL, mote_course, ordered, "",                                                                     \
                   "Each burst, and each parent's children, make one pass from start to end, evenly spaced."),         \
        MOTE_FIELD(COUNT, mote_course, steps, "", "With `ordered`, how many other births make one pass.",              \
                   .initial = {32}, .min = 2, .max = 1e6),                                                             \
        MOTE_FIELD(NUMBER, mote_course, zigzag, "m",                                                                   \
                   "Each pass strays by up to about this much between its ends, as lightning does.",                   \
                   .max = MOTE_MAX_METERS),                                                                            \
        MOTE_FIELD(NUMBER, mote_course, scatter, "m", "Each pass ends at a random place this far from the end.",       \
                   .max = MOTE_MAX_METERS),                                                                            \
        MOTE_SHAPE_FIELDS

MOTE_INLINE bool shape_is_ordered(const mote_variant *shape) {
    return MOTE_WIDE(mote_shape_list)[shape->kind]->sample_in_order && ((const mote_course *)shape->value)->ordered;
}

typedef struct {
    floatw share; /* of the way from the start */
    uintw pass;   /* the same for all the particles of one */
} mote_course_place;

/* A particle with no `order` is anywhere, by stream 0. */
mote_course_place MOTE_WIDE(mote_place_on_course)(const mote_course *course, uintw id, uint32_t key, uintw order);
/* Adds the zigzag and the scatter to `position`, where the course runs along the unit `heading`. Outward is
 * `turns` round that. */
mote_shape_sample MOTE_WIDE(mote_stray_from_course)(const mote_course *course, const mote_course_place *place,
                                                    uint32_t key, const vec3w *position, const vec3w *heading,
                                                    const floatw *turns);
float MOTE_WIDE(mote_course_cost)(const void *parameters, uint32_t role);

#endif
