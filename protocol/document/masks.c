#include "protocol/document/masks.h"

#include "convert/mask_set.h"
#include "protocol/document/lettering.h"

/* Making or reading this much of a mask is charged like one JSON value. */
#define BYTES_PER_EFFORT 32

static bool is_shape(const mote_emitter *emitter, const mote_shape *shape) {
    return mote_shape_list[emitter->shape.kind] == shape;
}

static bool charge(mote_walk *walk, size_t bytes) {
    return mote_charge(walk, 64 + bytes / BYTES_PER_EFFORT) ||
           mote_fail(walk->error, MOTE_TOO_LARGE, walk->pointer,
                     "this asks for too many image and text masks at once; use fewer, or fewer cues that change them");
}

static void copy_part(const mote_buffer *set, uint32_t part, mote_buffer *into) {
    mote_reader in = mote_read(set->data + 1, set->size - 1), block = mote_get_block(&in);
    while (part--)
        block = mote_get_block(&in);
    mote_put_bytes(into, block.at, mote_remaining(&block));
}

static bool take_masks(mote_walk *walk, const mote_buffer *set, mote_image_figure *shape) {
    if (set->failed)
        return mote_fail_memory(walk->error);
    if (set->size == 0)
        return mote_refuse(walk, "the asset %s is not an image", shape->image);
    if (set->data[0] != MOTE_MASK_SET_BAKED)
        return mote_refuse(walk, "the asset %s cannot be a mask: %.*s", shape->image, (int)set->size - 1,
                           set->data + 1);
    copy_part(set, mote_mask_part(shape->by, shape->figure.outline), &shape->figure.mask);
    if (shape->colors)
        copy_part(set, MOTE_PICTURE_PART, &shape->picture);
    return !(shape->figure.mask.failed || shape->picture.failed) || mote_fail_memory(walk->error);
}

static bool bake_image(mote_walk *walk, mote_image_figure *shape) {
    const mote_context *context = walk->context;
    if (!context || !context->read_baked)
        return mote_refuse(walk, "the image %s is not at hand; name the folder that holds it with --assets",
                           shape->image);
    mote_buffer set = {0};
    bool ok =
        (context->read_baked(context->owner, shape->image, &set) ||
         mote_fail(walk->error, 500, walk->pointer, "the masks of the asset %s could not be read", shape->image)) &&
        take_masks(walk, &set, shape) && charge(walk, set.size);
    mote_buffer_free(&set);
    return ok;
}

static bool bake_shape(mote_walk *walk, const char *system, const mote_entry *entry) {
    const mote_emitter *emitter = entry->item.value;
    mote_image_figure *image = is_shape(emitter, &mote_image_shape) ? emitter->shape.value : NULL;
    mote_text_figure *text = is_shape(emitter, &mote_text_shape) ? emitter->shape.value : NULL;
    if (!(image && image->image) && !(text && text->text))
        return true;
    const char *const path[] = {system, "emitters", entry->name, "shape", image ? "image" : "text"};
    size_t mark = mote_enter(walk, "systems");
    for (size_t i = 0; i < MOTE_COUNT_OF(path); i++)
        mote_enter(walk, path[i]);
    bool ok = image ? bake_image(walk, image) : mote_bake_text(walk, text) && charge(walk, text->figure.mask.size);
    mote_leave(walk, mark);
    return ok;
}

static bool bake_effect(mote_walk *walk, const mote_effect *effect) {
    for (uint32_t s = 0; s < effect->systems.count; s++) {
        const mote_system *system = effect->systems.entries[s].item.value;
        for (uint32_t e = 0; e < system->emitters.count; e++)
            if (!bake_shape(walk, effect->systems.entries[s].name, &system->emitters.entries[e]))
                return false;
    }
    return true;
}

bool mote_bake_entry(mote_walk *walk, const mote_field *collection, const mote_entry *entry) {
    if (collection->type != &mote_effect_type || !entry || !entry->item.value)
        return true;
    mote_leave(walk, 0);
    mote_enter(walk, collection->name);
    mote_enter(walk, entry->name);
    bool ok = bake_effect(walk, entry->item.value);
    mote_leave(walk, 0);
    return ok;
}

bool mote_bake_masks(mote_walk *walk, const mote_type *type, void *record) {
    if (type != &mote_scene_type)
        return type != &mote_effect_type || bake_effect(walk, record);
    const mote_map *effects = &((const mote_scene *)record)->effects;
    for (uint32_t i = 0; i < effects->count; i++)
        if (!mote_bake_entry(walk, mote_type_field(type, "effects"), &effects->entries[i]))
            return false;
    return true;
}

size_t mote_mask_bytes(const mote_system *system) {
    size_t bytes = 0;
    for (uint32_t e = 0; e < system->emitters.count; e++) {
        const mote_emitter *emitter = system->emitters.entries[e].item.value;
        const mote_image_figure *image = is_shape(emitter, &mote_image_shape) ? emitter->shape.value : NULL;
        if (image)
            bytes += image->figure.mask.size + image->picture.size;
        else if (is_shape(emitter, &mote_text_shape))
            bytes += ((const mote_figure *)emitter->shape.value)->mask.size;
    }
    return bytes;
}
