/* In a system of bodies, each birth becomes a lattice of particles that all start as copies of it. */
#include "engine/bodies/bodies.h"
#include "engine/world/births.h"

void mote_births_aim(mote_births *births) {
    mote_emitter aimed = *births->source.emitter;
    aimed.speed = (mote_random){1, 0};
    aimed.inherit_velocity = 0;
    mote_emit_source source = {&aimed, births->source.key, mote_frame_identity(), mote_frame_identity(), NULL};
    mote_births_emit(births, &source);
    for (uint32_t i = 0; i < births->batch.chunk.count; i++)
        births->headings[i] = mote_vector_in(&births->batch.chunk, MOTE_VX, i);
}

/* The effect's frame part of the way through the tick. */
typedef struct {
    mote_frame from, to, from_inverse, to_inverse;
} poses;

static poses poses_of(const mote_births *births) {
    mote_frame from = mote_frame_in_space(births->system, births->effect->from);
    mote_frame to = mote_frame_in_space(births->system, births->effect->to);
    return (poses){from, to, mote_frame_inverse(&from), mote_frame_inverse(&to)};
}

static uint32_t site_after(uint32_t site, uint32_t corner) {
    uint32_t axis = 0;
    for (; axis < 2 && mote_site_along(site, axis) == mote_site_along(corner, axis); axis++)
        site &= ~(255U << 8 * axis);
    return site + (1U << 8 * axis);
}

static uint32_t with_bonds(uint32_t site, uint32_t corner) {
    for (uint32_t axis = 0; axis < 3; axis++)
        site |= mote_site_along(site, axis) < mote_site_along(corner, axis) ? MOTE_BOND(axis) : 0;
    return site;
}

static void add_point(mote_spawn_batch *points, const mote_births *births, uint32_t birth, uint32_t id,
                      mote_vec3 offset) {
    const mote_spawn_batch *originals = &births->batch;
    uint32_t at = points->chunk.count++;
    for (mote_channel channel = 0; channel < MOTE_CHANNELS; channel++)
        if (originals->chunk.channel[channel])
            points->storage[channel][at] = originals->storage[channel][birth];
    points->storage[MOTE_X][at].number += offset.x;
    points->storage[MOTE_Y][at].number += offset.y;
    points->storage[MOTE_Z][at].number += offset.z;
    points->storage[MOTE_ID][at].bits = id;
    points->ticks_left[at] = originals->ticks_left[birth];
    points->indexes[at] = births->has_formulas ? originals->indexes[birth] : 0;
    for (uint32_t rest = births->inherited_attributes; rest; rest &= rest - 1)
        points->attributes[__builtin_ctz(rest)][at] = originals->attributes[__builtin_ctz(rest)][birth];
}

static void spawn_body(mote_births *births, const poses *effect, uint32_t birth, uint32_t first,
                       mote_spawn_batch *points) {
    const mote_variant *interaction = &births->system->definition->interaction;
    const mote_body *body = interaction->value;
    mote_bodies *bodies = births->system->buffers.state;
    uint32_t corner = mote_body_corner(body), id = births->batch.storage[MOTE_ID][birth].bits;
    mote_frame span = mote_frame_from((mote_vec3){0}, body->rotation, 1);
    if (corner < MOTE_MAX_LATTICE) {
        span.axis[0] = births->headings[birth];
        span.scale = mote_max(body->length.mean + body->length.var * (2 * mote_unit_random(0, id) - 1), 1e-4f);
    }
    float left = births->batch.ticks_left[birth];
    mote_vec3 place = mote_vector_in(&births->batch.chunk, MOTE_X, birth);
    place =
        mote_lerp(mote_frame_point(&effect->to_inverse, place), mote_frame_point(&effect->from_inverse, place), left);
    for (uint32_t i = 0, site = 0, count = mote_points_a_birth(interaction); i < count; i++) {
        mote_vec3 offset = mote_body_offset(body, site, &span);
        bodies->site[first + i] = with_bonds(site, corner);
        bodies->corner[first + i] = corner;
        bodies->points[first + i].home = mote_add(place, offset);
        add_point(points, births, birth, mote_mix(1, id) + i,
                  mote_lerp(mote_frame_vector(&effect->to, offset), mote_frame_vector(&effect->from, offset), left));
        if (points->chunk.count == MOTE_CHUNK_SIZE)
            mote_births_release(births, points);
        site = site_after(site, corner);
    }
}

void mote_births_spawn_bodies(mote_births *births) {
    const mote_particle_pool *pool = &births->system->pool;
    mote_chunk *originals = &births->batch.chunk;
    uint32_t slots = 0, each = mote_points_a_birth(&births->system->definition->interaction);
    for (uint32_t block = 0; block < pool->block_count; block++)
        slots += pool->blocks[block].count;
    births->world->failed |= !mote_bodies_grow(births->system->buffers.state, slots + originals->count * each);

    mote_spawn_batch points;
    mote_zero(&points, sizeof points);
    points.chunk.uniform = originals->uniform;
    for (mote_channel channel = 0; channel < MOTE_CHANNELS; channel++)
        points.chunk.channel[channel] = originals->channel[channel] ? points.storage[channel] : NULL;
    for (uint32_t i = 0; i < MOTE_CHUNK_SIZE; i++)
        points.ticks_left[i] = 1;
    poses effect = poses_of(births);
    for (uint32_t birth = 0; birth < originals->count && !births->world->failed; birth++)
        spawn_body(births, &effect, birth, slots + birth * each, &points);
    if (points.chunk.count)
        mote_births_release(births, &points);
    originals->count = 0;
}
