/* Applies a look to a chunk. None of this is simulation state, so the server never pays for it. */
#include "engine/looks/look.h"
#include "engine/wide/color.h"
#include "engine/wide/curve.h"
#include "engine/wide/step.h"

enum { STREAM_SIZE, STREAM_COLOR, STREAM_BLINK };
#define LOOK_KEY 0x6c6f6f6bU

typedef floatw column[MOTE_VECTORS];

/* `keys`, or each particle's own blend of it and `other`. Absent keys are all ones. */
MOTE_INLINE void blend_curves(const mote_keys *keys, const mote_keys *other, uint32_t columns, uint32_t stream,
                              const mote_chunk *chunk, const floatw *progress, column *values) {
    uint32_t vectors = vectors_for(chunk->count);
    float ones[] = {0, 1, 1, 1, 1};
    curve_fill(keys->count ? keys : &(mote_keys){ones, 1}, columns, progress, vectors, values);
    if (!other->count)
        return;
    column others[4];
    curve_fill(other, columns, progress, vectors, others);
    for (uint32_t i = 0; i < vectors; i++) {
        floatw share = floatw_random(chunk_id(chunk, i), LOOK_KEY, stream);
        for (uint32_t c = 0; c < columns; c++)
            values[c][i] = floatw_lerp(values[c][i], others[c][i], share);
    }
}

static void apply_heat(const mote_keys *gradient, const mote_chunk *chunk, column *color) {
    uint32_t vectors = vectors_for(chunk->count);
    column heat, glow[4];
    for (uint32_t i = 0; i < vectors; i++)
        heat[i] = chunk_read(chunk, MOTE_HEAT, i);
    curve_fill(gradient, 4, heat, vectors, glow);
    for (int c = 0; c < 4; c++)
        for (uint32_t i = 0; i < vectors; i++)
            color[c][i] *= glow[c][i];
}

static void apply_blink(const mote_blink *blink, const mote_chunk *chunk, const floatw *progress, floatw *alpha) {
    float edge = mote_max(blink->softness * mote_min(blink->duty, 1 - blink->duty), 1e-6f);
    for (uint32_t i = 0; i < vectors_for(chunk->count); i++) {
        floatw turns = chunk_array(chunk, MOTE_AGE)[i] * (blink->rate * MOTE_TICK_SECONDS);
        turns = floatw_clamp(turns, 0, 4e6f) + floatw_random(chunk_id(chunk, i), LOOK_KEY, STREAM_BLINK);
        floatw lit = floatw_clamp((blink->duty * 0.5f - floatw_abs(turns - floatw_round(turns))) / edge + 0.5f, 0, 1);
        floatw dimming = blink->depth * (1 - lit * lit * (3 - 2 * lit));
        alpha[i] *= floatw_select(progress[i] >= blink->start, 1 - dimming, floatw_splat(1));
    }
}

MOTE_INLINE colorw apply_tint(colorw color, const mote_color *tint) {
    float peak = mote_max(tint->r, mote_max(tint->g, tint->b)), hue[] = {tint->r, tint->g, tint->b};
    floatw brightness = colorw_brightness(color);
    for (int c = 0; c < 3; c++)
        color.channel[c] = peak > 0 ? brightness * (hue[c] / peak) : brightness;
    return color;
}

enum { SPRITE_WORDS = sizeof(mote_sprite) / sizeof(float) };

#if MOTE_LANES == 1
MOTE_INLINE mote_sprite *put_sprites(mote_sprite *out, const floatw words[SPRITE_WORDS], uint32_t alive) {
    mote_copy(out, words, alive * sizeof *out);
    return out + alive;
}
#else
#if MOTE_LANES == 8
#define SHUFFLE(a, b, p, q, r, s)                                                                                      \
    __builtin_shufflevector(a, b, LANE(p), LANE(q), LANE(r), LANE(s), LANE(p) + 4, LANE(q) + 4, LANE(r) + 4,           \
                            LANE(s) + 4)
#define LANE(n) ((n) / 4 * 8 + (n) % 4)
#define QUARTER(row, n)                                                                                                \
    ((n) ? __builtin_shufflevector(row, row, 4, 5, 6, 7) : __builtin_shufflevector(row, row, 0, 1, 2, 3))
#else
#define SHUFFLE __builtin_shufflevector
#define QUARTER(row, n) (row)
#endif

typedef float quarter __attribute__((vector_size(16), aligned(4)));

/* Transposes four words at a time, so that a sprite is three 16-byte stores instead of twelve small ones. */
MOTE_INLINE mote_sprite *put_sprites(mote_sprite *out, const floatw words[SPRITE_WORDS], uint32_t alive) {
    floatw rows[SPRITE_WORDS];
#pragma GCC unroll 3
    for (int w = 0; w < SPRITE_WORDS; w += 4) {
        floatw a = SHUFFLE(words[w], words[w + 1], 0, 4, 1, 5), b = SHUFFLE(words[w + 2], words[w + 3], 0, 4, 1, 5);
        floatw c = SHUFFLE(words[w], words[w + 1], 2, 6, 3, 7), d = SHUFFLE(words[w + 2], words[w + 3], 2, 6, 3, 7);
        rows[w] = SHUFFLE(a, b, 0, 1, 4, 5);
        rows[w + 1] = SHUFFLE(a, b, 2, 3, 6, 7);
        rows[w + 2] = SHUFFLE(c, d, 0, 1, 4, 5);
        rows[w + 3] = SHUFFLE(c, d, 2, 3, 6, 7);
    }
    /* A dead slot's sprite goes nowhere, which needs no branch that could be mispredicted. */
    mote_sprite nowhere;
#pragma GCC unroll 8
    for (size_t lane = 0; lane < MOTE_LANES; lane++) {
        uint32_t lives = alive >> lane & 1;
        quarter *to = (quarter *)(lives ? out : &nowhere);
#pragma GCC unroll 3
        for (size_t w = 0; w < SPRITE_WORDS; w += 4)
            to[w / 4] = QUARTER(rows[w + lane % 4], lane / 4);
        out += lives;
    }
    return out;
}
#endif

MOTE_INLINE void prefetch_sprites(const mote_sprite *out) {
#if MOTE_LANES == 8
#pragma GCC unroll 6
    for (size_t line = 0; line < MOTE_LANES * sizeof *out; line += 64)
        __builtin_prefetch((const char *)(out + 64) + line, 1);
#else
    (void)out;
#endif
}

uint32_t MOTE_WIDE(mote_draw)(const mote_view *view, const mote_chunk *chunk, mote_sprite *sprites) {
    const mote_look *look = view->look->value;
    const floatw *age = chunk_array(chunk, MOTE_AGE), *life = chunk_array(chunk, MOTE_LIFE);
    uint32_t vectors = vectors_for(chunk->count);
    column progress, size[1], shade[4];
    for (uint32_t i = 0; i < vectors; i++)
        progress[i] = floatw_clamp(age[i] / life[i], 0, 1);
    blend_curves(&look->size, &look->size_alt, 1, STREAM_SIZE, chunk, progress, size);
    blend_curves(&look->color, &look->color_alt, 4, STREAM_COLOR, chunk, progress, shade);
    if (look->heat_color.count)
        apply_heat(&look->heat_color, chunk, shade);
    if (look->blink.rate > 0)
        apply_blink(&look->blink, chunk, progress, shade[3]);

    mote_sprite *out = sprites;
    for (uint32_t i = 0; i < vectors; i++) {
        prefetch_following(chunk->following, MOTE_FIRST_LAZY, i);
        prefetch_sprites(out);
        colorw color = colorw_unpack(chunk_bits(chunk, MOTE_COLOR, i));
#pragma GCC unroll 4
        for (int c = 0; c < 4; c++)
            color.channel[c] *= shade[c][i];
        color.channel[3] *= chunk_read(chunk, MOTE_ENERGY, i);
        if (mote_is_set(view->tint.r))
            color = apply_tint(color, &view->tint);

        vec3w position = chunk_vector(chunk, MOTE_X, i), velocity = chunk_vector(chunk, MOTE_VX, i);
        floatw height = size[0][i] * chunk_read(chunk, MOTE_SIZE, i);
        if (view->local) {
            position = frame_point(&view->frame, position);
            velocity = frame_vector(&view->frame, velocity);
            height *= view->frame.scale;
        }
        floatw turns = chunk_read(chunk, MOTE_ANGLE, i) + chunk_read(chunk, MOTE_SPIN, i) * age[i];
        uintw aspect = (uintw)floatw_to_int(floatw_clamp(chunk_read(chunk, MOTE_ASPECT, i) * 256 + 0.5f, 1, 65535));
        const floatw words[SPRITE_WORDS] = {
            position.x,
            position.y,
            position.z,
            height,
            velocity.x,
            velocity.y,
            velocity.z,
            (floatw)colorw_pack(color),
            age[i] * MOTE_TICK_SECONDS,
            turns * MOTE_TAU,
            (floatw)chunk_id(chunk, i),
            (floatw)((uintw)floatw_to_int(progress[i] * 65535 + 0.5f) | aspect << 16),
        };
        uint32_t slots = chunk->count - i * MOTE_LANES;
        out = put_sprites(out, words, mask_bits(age[i] < life[i]) & (slots < MOTE_LANES ? (1U << slots) - 1 : ~0U));
    }
    return (uint32_t)(out - sprites);
}
