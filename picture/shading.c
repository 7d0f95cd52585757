#include "picture/shading.h"

#include "picture/batch_uniforms.h"

/* A param that has just changed is likely to change again, and each change of a steady formula sends all again. */
#define PICTURES_TO_SETTLE 120
/* Fewer cost the CPU under half a millisecond, which is not worth the wait for a program to compile. */
#define FEWEST_TRANSLATED 32768
#define LIFELONG_CHANNELS (1U << MOTE_LIFE)

_Static_assert(MOTE_FIRST_UNSEEN + MOTE_LOOK_CODE_ATTRIBUTES <= MOTE_CHANNELS, "a chunk has room for their arrays");

static mote_channel channel_of(mote_look_part part) {
    return part == MOTE_LOOK_SIZE ? MOTE_SIZE : MOTE_COLOR;
}

static uint32_t mix_bytes(uint32_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = mote_mix(hash, ((const uint8_t *)bytes)[i]);
    return hash;
}

static uint32_t hash_of(const mote_view *view, const mote_look_formula *formula) {
    const mote_buffer *code = &mote_look_formula_of(view->look, formula->part)->code;
    uint32_t hash = mix_bytes(0, code->data, code->size);
    hash = mix_bytes(hash, formula->prepared.attribute_slots, sizeof formula->prepared.attribute_slots);
    for (uint32_t i = 0; i < MOTE_FORMULA_UNIFORMS; i++)
        hash = mote_mix(hash, (mote_word){formula->prepared.uniforms[i]}.bits);
    return hash | 1;
}

void mote_shading_free(mote_shading *shading) {
    mote_buffer_free(&shading->code.text);
}

void mote_shading_follow(mote_shading *shading, const mote_view *view) {
    mote_look_code_clear(&shading->code);
    shading->is_whole = !mote_is_shaded_on_gpu(view->look);
    shading->channels = shading->changing = shading->is_whole ? MOTE_SHADED_CHANNELS : 0;
    for (mote_look_part part = 0; part < MOTE_LOOK_PARTS; part++) {
        mote_look_formula *formula = &shading->formulas[part];
        uint32_t before = shading->hashes[part];
        bool was_translated = shading->is_translated[part];
        shading->hashes[part] = 0;
        shading->is_translated[part] = false;
        if (shading->is_whole || !view->scope.read_param)
            continue;
        mote_zero(formula, sizeof *formula);
        if (!mote_prepare_look_formula(view, part, formula))
            continue;
        shading->hashes[part] = hash_of(view, formula);
        uint32_t *wait = &shading->waits[part];
        *wait = before && before != shading->hashes[part] ? PICTURES_TO_SETTLE : *wait - (*wait > 0);
        bool is_steady = !*wait && !(mote_look_formula_channels(formula) & ~LIFELONG_CHANNELS) &&
                         !(view->scope.sets_attributes && mote_look_formula_slots(formula));
        /* It stays there, since each change of program sends all again. */
        bool suits_gpu = was_translated || (!is_steady && view->live >= FEWEST_TRANSLATED);
        shading->is_translated[part] =
            suits_gpu && view->look->kind == MOTE_LOOK_SPRITE && mote_look_code_add(&shading->code, view, formula);
        if (shading->is_translated[part])
            continue;
        shading->channels |= 1U << channel_of(part);
        shading->changing |= (uint32_t)!is_steady << channel_of(part);
    }
    shading->attribute_channels = ((1U << shading->code.attribute_count) - 1) << MOTE_FIRST_UNSEEN;
    shading->changing |= view->scope.sets_attributes ? shading->attribute_channels : 0;
}

static void gather(mote_word *to, const mote_word *from, const uint16_t *slots, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        to[i] = from[slots[i]];
    for (uint32_t i = count; i % MOTE_WIDEST_VECTOR; i++)
        to[i].bits = 0;
}

/* Those that thinning leaves out are not worked out. */
static void apply_to_slots(const mote_view *view, const mote_look_formula *formula, const mote_chunk *chunk,
                           const uint16_t *slots, uint32_t count, mote_word *products) {
    _Alignas(MOTE_ALIGNMENT) mote_word arrays[MOTE_FIRST_UNSEEN + MOTE_MAX_ATTRIBUTES][MOTE_CHUNK_SIZE];
    mote_chunk picked = *chunk;
    picked.count = count;
    picked.attributes = arrays[MOTE_FIRST_UNSEEN];
    for (uint32_t rest = mote_look_formula_channels(formula) | 1U << channel_of(formula->part); rest;
         rest &= rest - 1) {
        int channel = __builtin_ctz(rest);
        if (chunk->channel[channel])
            gather(picked.channel[channel] = arrays[channel], chunk->channel[channel], slots, count);
    }
    for (uint32_t rest = mote_look_formula_slots(formula); rest; rest &= rest - 1) {
        uint32_t slot = (uint32_t)__builtin_ctz(rest);
        gather(mote_attribute_array(&picked, slot), mote_attribute_array(chunk, slot), slots, count);
    }
    mote_kernels_best()->apply_look(view, formula, &picked, products);
}

uint32_t mote_shading_apply(const mote_shading *shading, const mote_view *view, uint32_t channels,
                            const uint16_t *slots, uint32_t count, mote_chunk *chunk, mote_shades *shades) {
    mote_word *products[MOTE_LOOK_PARTS] = {(mote_word *)shades->size, (mote_word *)shades->color};
    for (uint32_t i = 0; i < shading->code.attribute_count; i++)
        chunk->channel[MOTE_FIRST_UNSEEN + i] = mote_attribute_array(chunk, shading->code.slots[i]);
    channels &= shading->channels;
    if (channels && shading->is_whole)
        mote_kernels_best()->shade(view, chunk, shades);
    for (mote_look_part part = 0; part < MOTE_LOOK_PARTS; part++) {
        if (!(channels >> channel_of(part) & 1))
            continue;
        if (!shading->is_whole && slots)
            apply_to_slots(view, &shading->formulas[part], chunk, slots, count, products[part]);
        else if (!shading->is_whole)
            mote_kernels_best()->apply_look(view, &shading->formulas[part], chunk, products[part]);
        chunk->channel[channel_of(part)] = products[part];
    }
    return shading->is_whole ? 0 : channels;
}
