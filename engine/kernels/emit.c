/* Gives newborn particles their first values. Each is a function of the particle's id and the emitter alone. */
#include "engine/shapes/course.h"

enum {
    STREAM_CONE = MOTE_SHAPE_STREAMS,
    STREAM_AZIMUTH,
    STREAM_SPEED,
    STREAM_HUE,
    STREAM_COLOR,
    STREAM_CHANNELS = STREAM_COLOR + 4,
};

/* What an emitter's directions have in common. */
typedef struct {
    vec3w direction, flat;
    floatw tilt_cos, tilt_sin, spread, cap_height;
    floatw ejection, speed, inherit_velocity; /* the first two are means */
    bool is_tilted, is_spread;
} aim;

/* The arrays that a formula has made for one of the emitter's fields, or NULL. */
#define VALUES(source, field)                                                                                          \
    ((source)->values ? (const floatw *)(source)->values->at_word[MOTE_EMITTER_WORD(field)] : NULL)

MOTE_INLINE vec3w vector_in(const floatw *arrays, uint32_t i) {
    return (vec3w){arrays[i], arrays[MOTE_VECTORS + i], arrays[2 * MOTE_VECTORS + i]};
}

MOTE_INLINE floatw draw_about(floatw mean, float var, uintw id, uint32_t key, uint32_t stream) {
    return var == 0 ? mean : mean + var * (2 * floatw_random(id, key, stream) - 1);
}

/* Makes the aim that of vector `i`, in the fields that have formulas. */
static void vary_aim(const mote_emit_source *source, aim *own, uint32_t i) {
    const vec3w up = vec3w_splat((mote_vec3){0, 1, 0});
    if (VALUES(source, direction))
        own->direction = vec3w_normalize(vector_in(VALUES(source, direction), i), up);
    if (VALUES(source, flat))
        own->flat = vec3w_normalize(vector_in(VALUES(source, flat), i), up);
    if (VALUES(source, tilt)) {
        floatw turns = VALUES(source, tilt)[i] * (1.0f / 360);
        own->tilt_cos = floatw_cos_turns(turns), own->tilt_sin = floatw_sin_turns(turns), own->is_tilted = true;
    }
    if (VALUES(source, spread)) {
        own->spread = VALUES(source, spread)[i], own->is_spread = true;
        floatw half = floatw_sin_turns(own->spread * (0.5f / 360));
        own->cap_height = floatw_min(2 * half * half, floatw_splat(2));
    }
    own->ejection = VALUES(source, ejection) ? VALUES(source, ejection)[i] : own->ejection;
    own->speed = VALUES(source, speed) ? VALUES(source, speed)[i] : own->speed;
    own->inherit_velocity =
        VALUES(source, inherit_velocity) ? VALUES(source, inherit_velocity)[i] : own->inherit_velocity;
}

static mote_shape_sample given_sample(const mote_emit_source *source, uintw id, uint32_t i) {
    return shape_sample_at(vector_in((const floatw *)source->values->position, i), id, source->key);
}

MOTE_INLINE vec3w tilt_up(vec3w direction, const aim *shared) {
    floatw level = floatw_sqrt(direction.x * direction.x + direction.z * direction.z), up = direction.y;
    direction.y = floatw_splat(0);
    direction = vec3w_normalize(direction, vec3w_splat((mote_vec3){1, 0, 0}));
    direction = vec3w_scale(direction, level * shared->tilt_cos - up * shared->tilt_sin);
    direction.y = up * shared->tilt_cos + level * shared->tilt_sin;
    return direction;
}

static vec3w scatter_in_fan(const mote_emit_source *source, const aim *shared, vec3w axis, uintw id) {
    const mote_emitter *emitter = source->emitter;
    vec3w any, side;
    complete_basis(shared->flat, &any, &side);
    axis = vec3w_normalize(vec3w_along(axis, shared->flat, -vec3w_dot(axis, shared->flat)), any);
    floatw swing = 2 * floatw_random(id, source->key, STREAM_AZIMUTH) - 1, degrees = swing * shared->spread;
    if (mote_is_set(emitter->ejection.mean))
        degrees = floatw_flip(draw_about(shared->ejection, emitter->ejection.var, id, source->key, STREAM_CONE), swing);
    floatw turns = degrees * (1.0f / 360);
    return vec3w_along(vec3w_scale(axis, floatw_cos_turns(turns)), vec3w_cross(shared->flat, axis),
                       floatw_sin_turns(turns));
}

MOTE_INLINE vec3w scatter(const mote_emit_source *source, const aim *shared, vec3w axis, uintw id) {
    const mote_emitter *emitter = source->emitter;
    floatw along, across;
    if (mote_is_set(emitter->flat.x))
        return scatter_in_fan(source, shared, axis, id);
    if (mote_is_set(emitter->ejection.mean)) {
        floatw turns = draw_about(shared->ejection, emitter->ejection.var, id, source->key, STREAM_CONE) * (1.0f / 360);
        along = floatw_cos_turns(turns);
        across = floatw_sin_turns(turns);
    } else if (shared->is_spread) {
        /* Equal heights of a sphere have equal areas. */
        floatw drop = floatw_random(id, source->key, STREAM_CONE) * shared->cap_height;
        along = 1 - drop;
        across = floatw_sqrt(drop * (2 - drop));
    } else {
        return axis;
    }
    vec3w first, second, circle = vec3w_around(floatw_random(id, source->key, STREAM_AZIMUTH));
    complete_basis(axis, &first, &second);
    return vec3w_along(vec3w_along(vec3w_scale(axis, along), first, circle.x * across), second, circle.z * across);
}

static void throw_particles(const mote_emit_source *source, mote_spawn_batch *batch, uint32_t vectors) {
    const mote_emitter *emitter = source->emitter;
    const mote_chunk *chunk = &batch->chunk;
    const mote_shape *shape = MOTE_WIDE(mote_shape_list)[emitter->shape.kind];
    const mote_pose *pose = emitter->shape.value;
    const mote_frame frame =
        mote_frame_from(pose->center, pose->rotation, shape->is_assembled ? emitter->size.mean : 1);
    mote_shape_scratch scratch;
    const void *parameters = shape->prepare ? shape->prepare(pose, &scratch) : pose;
    uint32_t word = emitter->direction.word;
    aim shared = {
        .direction = vec3w_splat(mote_normalize(emitter->direction.vector)),
        .flat = vec3w_splat(mote_normalize(emitter->flat)),
        .tilt_cos = floatw_splat(word ? (float)mote_cos_turns(emitter->tilt / 360.0) : 1),
        .tilt_sin = floatw_splat(word ? (float)mote_sin_turns(emitter->tilt / 360.0) : 0),
        .spread = floatw_splat(emitter->spread),
        .cap_height = floatw_splat(mote_clamp((float)(1 - mote_cos_turns(emitter->spread / 360.0)), 0, 2)),
        .ejection = floatw_splat(emitter->ejection.mean),
        .speed = floatw_splat(emitter->speed.mean),
        .inherit_velocity = floatw_splat(emitter->inherit_velocity),
        .is_tilted = emitter->tilt != 0,
        .is_spread = emitter->spread > 0,
    };
    const uintw *orders = shape_is_ordered(&emitter->shape) ? (const uintw *)batch->storage[MOTE_ORDER] : NULL;
    bool is_given = source->values && source->values->position;
    bool moves = !mote_same_words(&source->from, &source->to, sizeof source->to);
    /* A point has no place to draw, and its outward direction is the costliest draw of all. */
    bool is_sampled = word || shape != MOTE_WIDE(mote_shape_list)[0];

    for (uint32_t i = 0; i < vectors; i++) {
        uintw id = chunk_id(chunk, i);
        if (source->values)
            vary_aim(source, &shared, i);
        vec3w place = vec3w_splat(frame.origin), axis = shared.direction;
        if (is_sampled) {
            mote_shape_sample sample = is_given ? given_sample(source, id, i)
                                       : orders ? shape->sample_in_order(parameters, id, source->key, orders[i])
                                                : shape->sample(parameters, id, source->key);
            place = frame_point(&frame, sample.position);
            if (word)
                axis = vec3w_scale(frame_direction(&frame, sample.outward),
                                   floatw_splat(word == MOTE_DIRECTION_OUTWARD ? 1 : -1));
            if (word && shared.is_tilted)
                axis = tilt_up(axis, &shared);
        }
        vec3w thrown = vec3w_scale(scatter(source, &shared, axis, id),
                                   draw_about(shared.speed, emitter->speed.var, id, source->key, STREAM_SPEED));
        vec3w position = frame_point(&source->to, place), velocity = frame_vector(&source->to, thrown);
        if (moves) {
            floatw earlier = ((const floatw *)batch->ticks_left)[i];
            vec3w back = vec3w_sub(frame_point(&source->from, place), position);
            position = vec3w_along(position, back, earlier);
            velocity = vec3w_lerp(velocity, frame_vector(&source->from, thrown), earlier);
            velocity = vec3w_along(velocity, back, -shared.inherit_velocity * MOTE_TICK_RATE);
        }
        chunk_set_vector(chunk, MOTE_X, i, position);
        chunk_set_vector(chunk, MOTE_VX, i, velocity);
    }
}

/* Turns hue as HSV does, keeping the brightest and dimmest channels' values. */
static colorw turn_hue(colorw color, floatw degrees) {
    floatw r = color.channel[0], g = color.channel[1], b = color.channel[2];
    floatw high = colorw_brightness(color), range = high - floatw_min(r, floatw_min(g, b));
    floatw per_range = 1 / floatw_at_least(range, 1e-6f);
    floatw sixths = floatw_select(high == r, (g - b) * per_range,
                                  floatw_select(high == g, 2 + (b - r) * per_range, 4 + (r - g) * per_range));
    for (int c = 0; c < 3; c++) {
        floatw turns = (sixths - (float)(2 * c)) * (1.0f / 6) + degrees * (1.0f / 360);
        color.channel[c] = high - range * floatw_clamp(6 * floatw_abs(turns - floatw_round(turns)) - 1, 0, 1);
    }
    return color;
}

static void draw_colors(const mote_emit_source *source, mote_spawn_batch *batch, uint32_t vectors) {
    const mote_emitter *emitter = source->emitter;
    const mote_color *mean = &emitter->color, *var = &emitter->color_var;
    mote_random channels[4] = {
        {mean->r, var->r}, {mean->g, var->g}, {mean->b, var->b}, {mean->a, var->a < 1 ? var->a : 0}};
    const floatw *means = VALUES(source, color), *vars = VALUES(source, color_var), *hues = VALUES(source, hue);
    bool varies = var->r + var->g + var->b + channels[3].var + emitter->hue.var > 0 || means || vars || hues;
    uintw *packed = (uintw *)batch->storage[MOTE_COLOR];
    for (uint32_t i = 0; i < (varies ? vectors : 1); i++) {
        uintw id = chunk_id(&batch->chunk, i);
        colorw color;
        for (uint32_t c = 0, at = i; c < 4; c++, at += MOTE_VECTORS) {
            floatw value = means ? means[at] : floatw_splat(channels[c].mean);
            if (vars || channels[c].var != 0) {
                floatw reach = !vars   ? floatw_splat(channels[c].var)
                               : c < 3 ? vars[at]
                                       : floatw_select(vars[at] < 1, vars[at], floatw_splat(0));
                value += reach * (2 * floatw_random(id, source->key, STREAM_COLOR + c) - 1);
            }
            color.channel[c] = floatw_clamp(value, 0, 1);
        }
        if (hues || emitter->hue.mean != 0 || emitter->hue.var != 0)
            color = turn_hue(color, draw_about(hues ? hues[i] : floatw_splat(emitter->hue.mean), emitter->hue.var, id,
                                               source->key, STREAM_HUE));
        packed[i] = colorw_pack(color);
    }
    batch->uniform[MOTE_COLOR] = batch->storage[MOTE_COLOR][0];
    batch->chunk.channel[MOTE_COLOR] = varies ? batch->storage[MOTE_COLOR] : NULL;
}

static void tint_by_shape(const mote_emit_source *source, mote_spawn_batch *batch, uint32_t vectors) {
    const mote_variant *shape = &source->emitter->shape;
    const mote_shape *kind = MOTE_WIDE(mote_shape_list)[shape->kind];
    mote_chunk drawn = batch->chunk;
    colorw tint;
    for (uint32_t i = 0;
         kind->color && i < vectors && kind->color(shape->value, chunk_id(&drawn, i), source->key, &tint); i++) {
        colorw color = colorw_unpack(chunk_bits(&drawn, MOTE_COLOR, i));
        for (int c = 0; c < 4; c++)
            color.channel[c] *= tint.channel[c];
        ((uintw *)batch->storage[MOTE_COLOR])[i] = colorw_pack(color);
        batch->chunk.channel[MOTE_COLOR] = batch->storage[MOTE_COLOR];
    }
}

typedef struct {
    mote_channel channel;
    mote_random quantity;
    float least, most, unit;
    const floatw *means; /* a formula's, or NULL */
} quantity_row;

MOTE_INLINE void draw_quantity(const quantity_row *what, uint32_t key, mote_spawn_batch *batch, uint32_t vectors) {
    if (what->quantity.var == 0 && what->channel >= MOTE_FIRST_LAZY && !what->means) {
        float value = mote_clamp(what->quantity.mean, what->least, what->most) * what->unit;
        batch->uniform[what->channel].number = what->channel == MOTE_INVERSE_MASS ? 1 / value : value;
        batch->chunk.channel[what->channel] = NULL;
        return;
    }
    floatw *array = (floatw *)batch->storage[what->channel];
    for (uint32_t i = 0; i < vectors; i++) {
        floatw mean = what->means ? what->means[i] : floatw_splat(what->quantity.mean);
        floatw value =
            draw_about(mean, what->quantity.var, chunk_id(&batch->chunk, i), key, STREAM_CHANNELS + what->channel);
        value = floatw_clamp(value, what->least, what->most) * what->unit;
        array[i] = what->channel == MOTE_INVERSE_MASS ? 1 / value : value;
    }
    batch->uniform[what->channel] = batch->storage[what->channel][0];
    batch->chunk.channel[what->channel] = batch->storage[what->channel];
}

void MOTE_WIDE(mote_assign_ids)(mote_spawn_batch *batch, uint32_t id, uint32_t count, float ticks_left, float gap) {
    mote_word *ids = batch->storage[MOTE_ID] + batch->chunk.count;
    float *times = batch->ticks_left + batch->chunk.count;
    uintw order = uintw_lanes();
    for (uint32_t done = 0; done < count; done += MOTE_LANES, order += MOTE_LANES) {
        uintw next = order + id;
        /* Never quite 0, since triggers divide by the length of a step. */
        floatw left = floatw_clamp(ticks_left - floatw_from_int((intw)order) * gap, 1e-6f, 1);
        if (count - done >= MOTE_LANES) {
            __builtin_memcpy(ids + done, &next, sizeof next);
            __builtin_memcpy(times + done, &left, sizeof left);
            continue;
        }
        for (uint32_t lane = 0; lane < count - done; lane++) {
            ids[done + lane].bits = next[lane];
            times[done + lane] = left[lane];
        }
    }
}

void MOTE_WIDE(mote_emit)(const mote_emit_source *source, mote_spawn_batch *batch) {
    const mote_emitter *emitter = source->emitter;
    uint32_t vectors = vectors_for(batch->chunk.count);
    const quantity_row quantities[] = {
        {MOTE_AGE, {0, 0}, 0, 0, 1, NULL},
        {MOTE_LIFE, emitter->life, 0.001f, 2 * MOTE_MAX_SECONDS, MOTE_TICK_RATE, VALUES(source, life)},
        {MOTE_SIZE, emitter->size, 0, 1e6f, source->to.scale, VALUES(source, size)},
        {MOTE_ANGLE, emitter->angle, -1e6f, 1e6f, 1.0f / 360, VALUES(source, angle)},
        {MOTE_SPIN, emitter->spin, -1e6f, 1e6f, MOTE_TICK_SECONDS / 360, VALUES(source, spin)},
        {MOTE_ASPECT, emitter->aspect, 0.01f, 200, 1, VALUES(source, aspect)},
        {MOTE_HEAT, emitter->heat, 0, 1, 1, VALUES(source, heat)},
        {MOTE_INVERSE_MASS, emitter->mass, 0.001f, 1e7f, 1, VALUES(source, mass)},
        {MOTE_WIND_RESPONSE, emitter->wind_response, 0, 200, 1, VALUES(source, wind_response)},
    };
    throw_particles(source, batch, vectors);
    draw_colors(source, batch, vectors);
    tint_by_shape(source, batch, vectors);
    /* Unrolled, so that the table is folded away. A small effect pays for this in every tick. */
#pragma GCC unroll 9
    for (size_t i = 0; i < MOTE_COUNT_OF(quantities); i++)
        draw_quantity(&quantities[i], source->key, batch, vectors);
}
