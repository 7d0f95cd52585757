#include "native/render/sampling.h"

#include <math.h>

#define REACH_SAMPLES 16
#define LAMP_SAMPLES 400

mote_box mote_batch_reach(const mote_sprite *sprites, const mote_batch *batch, const mote_drawn_look *look) {
    float reach = 0;
    for (uint32_t i = 0, count = mote_sample_count(batch, REACH_SAMPLES); i < count; i++) {
        const mote_sprite *sprite = mote_sample(sprites, batch, i, count);
        float speed = mote_length((mote_vec3){sprite->vx, sprite->vy, sprite->vz});
        float sizes =
            1 + fabsf(look->anchor.x) * sprite->aspect / 256 + 2 * fabsf(look->length.x + look->length.y * speed);
        reach = mote_max(reach, sprite->size * sizes + 2 * speed * (0.1f + look->stretch));
    }
    mote_vec3 margin = {reach, reach, reach};
    return (mote_box){mote_sub(batch->low, margin), mote_add(batch->high, margin)};
}

static float channel_of(uint32_t color, int index) {
    return (float)(color >> 8 * index & 255) / 255;
}

void mote_cast_lamp(mote_lamps *lamps, const mote_sprite *sprites, const mote_batch *batch,
                    const mote_drawn_look *look) {
    if (look->light_intensity <= 0)
        return;
    /* Measured from the middle of the batch, so that floats keep the spread of one far from the origin. */
    mote_vec3 middle = mote_box_center((mote_box){batch->low, batch->high}), color = {0}, offset = {0};
    float total = 0, squares = 0;
    uint32_t count = mote_sample_count(batch, LAMP_SAMPLES);
    for (uint32_t i = 0; i < count; i++) {
        const mote_sprite *sprite = mote_sample(sprites, batch, i, count);
        float area = sprite->size * sprite->size;
        mote_vec3 at = mote_sub((mote_vec3){sprite->x, sprite->y, sprite->z}, middle);
        mote_vec3 light = {mote_to_linear(channel_of(sprite->color, 0)), mote_to_linear(channel_of(sprite->color, 1)),
                           mote_to_linear(channel_of(sprite->color, 2))};
        light = mote_scale(light, area * channel_of(sprite->color, 3));
        float weight = light.x + light.y + light.z;
        color = mote_add(color, light);
        offset = mote_add(offset, mote_scale(at, weight));
        squares += weight * (mote_dot(at, at) + area / 4);
        total += weight;
    }
    if (!(total > 1e-30f))
        return;
    offset = mote_scale(offset, 1 / total);
    color = mote_scale(color, look->light_intensity * look->own.brightness * batch->live / count);
    float radius = sqrtf(mote_max(squares / total - mote_dot(offset, offset), 1e-20f));
    mote_lamps_add(lamps, (mote_lamp){mote_add(middle, offset), color, radius, look->light_range, look->light_flicker,
                                      look->seed});
}
