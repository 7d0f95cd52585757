#include "picture/thinning.h"

/* A system this small costs nothing, and each of its sprites would be missed. */
#define ALWAYS_DRAWN 64
#define UNLIMITED 1e12f

static float pixels_covered(const mote_batch *batch, const mote_detail_limit *detail) {
    mote_vec3 size = mote_sub(batch->high, batch->low);
    mote_vec3 away = mote_sub(mote_add(batch->low, mote_scale(size, 0.5f)), detail->eye);
    /* A convex body's shadow is, on average, a quarter of its surface. From inside, it fills the view. */
    float shadow = (size.x * size.y + size.y * size.z + size.z * size.x) / 2;
    float steradians = shadow / mote_max(mote_dot(away, away), shadow + 1e-12f);
    return mote_max(steradians * detail->pixels_per_radian * detail->pixels_per_radian, 1);
}

static float allowance(const mote_batch *batch, const mote_detail_limit *detail, float density) {
    return mote_min((float)batch->live, mote_max(density * pixels_covered(batch, detail), ALWAYS_DRAWN));
}

static bool fits(const mote_batch *batches, uint32_t count, const mote_detail_limit *detail, float density) {
    float total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += allowance(&batches[i], detail, density);
    return detail->max_sprites <= 0 || total <= detail->max_sprites;
}

float mote_thinning_density(const mote_batch *batches, uint32_t count, const mote_detail_limit *detail) {
    float low = 1 / UNLIMITED, high = detail->sprites_per_pixel > 0 ? detail->sprites_per_pixel : UNLIMITED;
    if (fits(batches, count, detail, high))
        return high;
    for (int halving = 0; halving < 16; halving++) {
        float middle = __builtin_sqrtf(low * high);
        *(fits(batches, count, detail, middle) ? &low : &high) = middle;
    }
    return low;
}

float mote_thinning_share(const mote_batch *batch, const mote_detail_limit *detail, float density) {
    float allowed = allowance(batch, detail, density);
    return allowed < (float)batch->live ? allowed / (float)batch->live : 1;
}

uint32_t mote_thin(mote_batch *batches, uint32_t batch_count, mote_sprite *sprites, const mote_detail_limit *detail) {
    float density = mote_thinning_density(batches, batch_count, detail);
    uint32_t kept = 0;
    for (uint32_t b = 0; b < batch_count; b++) {
        mote_batch *batch = &batches[b];
        const mote_sprite *from = sprites + batch->first;
        float share = mote_thinning_share(batch, detail, density);
        batch->first = kept;
        if (share < 1 && batch->count == batch->live) {
            uint32_t limit = mote_thinning_limit(share);
            for (uint32_t i = 0; i < batch->count; i++)
                if (from[i].id * MOTE_THINNING_FACTOR <= limit)
                    sprites[kept++] = from[i];
        } else {
            if (from != sprites + kept)
                mote_copy(sprites + kept, from, batch->count * sizeof *from);
            kept += batch->count;
        }
        batch->count = kept - batch->first;
    }
    return kept;
}
