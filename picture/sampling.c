#include "picture/sampling.h"

float mote_batch_margin(const mote_sprite *sprites, const mote_batch *batch, float anchor_x, float stretch,
                        float length, float length_per_speed) {
    float margin = 0;
    for (uint32_t i = 0, count = mote_batch_sample_count(batch, MOTE_BOUNDS_SAMPLES); i < count; i++) {
        const mote_sprite *sprite = mote_batch_sample(sprites, batch, i, count);
        float speed = mote_length((mote_vec3){sprite->vx, sprite->vy, sprite->vz});
        float sizes = 1 + __builtin_fabsf(anchor_x) * sprite->aspect / 256 +
                      2 * __builtin_fabsf(length + length_per_speed * speed);
        margin = mote_max(margin, sprite->size * sizes + 2 * speed * (0.1f + stretch));
    }
    return margin;
}
