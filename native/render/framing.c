#include "native/render/framing.h"

#include "native/render/sampling.h"
#include "picture/trails.h"

#include <math.h>
#include <stdlib.h>

#define FOV 40
#define SAMPLES 48
/* This share of a system may lie beyond each side, so that a few strays do not shrink the rest. */
#define STRAYS 0.03
/* A ball is the bright middle of a sprite, which is this many radii across. */
#define WHOLE_SPRITE 3

struct mote_ball {
    uint32_t serial, glance;
    float center[3], radius;
    float reach; /* along whichever direction is being measured */
};

static void forget_old(mote_framing *framing) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < framing->count; i++)
        if (framing->glances - framing->balls[i].glance <= MOTE_GLANCES)
            framing->balls[kept++] = framing->balls[i];
    framing->count = kept;
}

void mote_framing_watch(mote_framing *framing, const mote_picture *picture) {
    if (framing->glances && fabs(picture->tick - framing->tick) < MOTE_GLANCE_TICKS)
        return;
    uint32_t before = framing->count;
    for (uint32_t b = 0; b < picture->batch_count; b++) {
        const mote_batch *batch = &picture->batches[b];
        uint32_t count = batch->serial < MOTE_TRAIL_SERIAL ? mote_sample_count(batch, SAMPLES) : 0;
        if (!mote_reserve(&framing->balls, &framing->capacity, (size_t)framing->count + count, sizeof(mote_ball)))
            break;
        for (uint32_t i = 0; i < count; i++) {
            const mote_sprite *sprite = mote_sample(picture->sprites, batch, i, count);
            if ((sprite->color >> 24) > 0.03 * 255)
                framing->balls[framing->count++] = (mote_ball){
                    batch->serial, framing->glances, {sprite->x, sprite->y, sprite->z}, sprite->size * 0.35f, 0};
        }
    }
    if (framing->count == before)
        return;
    framing->glances++;
    framing->tick = picture->tick;
    forget_old(framing);
}

static int by_system_then_reach(const void *a, const void *b) {
    const mote_ball *first = a, *second = b;
    if (first->serial != second->serial)
        return first->serial < second->serial ? -1 : 1;
    return (first->reach < second->reach) - (first->reach > second->reach);
}

/* How far the systems go toward one `side` of an axis, strays apart. */
static float furthest(mote_framing *framing, int axis, float side) {
    mote_ball *balls = framing->balls;
    float most = -3e38f;
    for (uint32_t i = 0; i < framing->count; i++)
        balls[i].reach = side * balls[i].center[axis] + balls[i].radius;
    if (framing->count)
        qsort(balls, framing->count, sizeof *balls, by_system_then_reach);
    for (uint32_t first = 0, end = 0; first < framing->count; first = end) {
        while (end < framing->count && balls[end].serial == balls[first].serial)
            end++;
        most = mote_max(most, balls[first + (uint32_t)((end - first) * STRAYS)].reach);
    }
    return side * most;
}

static mote_vec3 corner(mote_framing *framing, float side) {
    return (mote_vec3){furthest(framing, 0, side), furthest(framing, 1, side), furthest(framing, 2, side)};
}

mote_camera mote_framing_camera(mote_framing *framing, mote_box props, float aspect) {
    mote_box box = mote_box_join(props, (mote_box){corner(framing, -1), corner(framing, 1)});
    if (box.high.x <= box.low.x)
        box = (mote_box){{-2, 0, -2}, {2, 4, 2}};
    mote_vec3 target = mote_box_center(box), size = mote_sub(box.high, box.low);
    float least = mote_length(size) / 1000;
    for (uint32_t i = 0; i < framing->count; i++)
        least = mote_max(least, framing->balls[i].radius * WHOLE_SPRITE);
    size = (mote_vec3){mote_max(size.x, least), mote_max(size.y, least), size.z};
    /* Face what is flat like a wall, and look down on what is flat like a floor. */
    float pitch = size.z < 0.1f * size.y ? 0 : MOTE_RADIANS(26 - 19 * mote_min(size.y / size.z, 1));
    float height = size.y * cosf(pitch) + size.z * sinf(pitch) * 0.6f;
    float fit = mote_max(height, size.x / aspect) / 2 / tanf(MOTE_RADIANS(FOV / 2.0f));
    mote_vec3 back = mote_scale((mote_vec3){0, sinf(pitch), cosf(pitch)}, fit * 1.22f + size.z * 0.3f);
    return (mote_camera){mote_add(target, back), target, FOV};
}

void mote_framing_free(mote_framing *framing) {
    mote_release(framing->balls);
}
