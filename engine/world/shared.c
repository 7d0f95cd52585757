#include "engine/world/shared.h"

#include "engine/bodies/bodies.h"
#include "engine/schema/binary.h"

uint32_t mote_player_tag(const char *name) {
    return mote_mix_text(0, name) & MOTE_PLAYER_TAG_BITS;
}

bool mote_can_share(const mote_system *system) {
    for (uint32_t r = 0; r < system->rules.count; r++) {
        const mote_rule *rule = system->rules.entries[r].item.value;
        if (rule->action != MOTE_DO_KILL && rule->action != MOTE_DO_NOTIFY)
            return false;
    }
    return system->space == MOTE_SPACE_WORLD && !system->interaction.value;
}

const mote_effect *mote_shared_effect(const mote_scene *scene) {
    const mote_entry *entry = scene->play.shared ? mote_map_find(&scene->effects, scene->play.shared) : NULL;
    return entry ? entry->item.value : NULL;
}

bool mote_add_shared_systems(const mote_scene *scene, mote_effect *player) {
    const mote_effect *shared = mote_shared_effect(scene);
    for (uint32_t s = 0; shared && shared->playing && s < shared->systems.count; s++) {
        const mote_entry *entry = &shared->systems.entries[s];
        if (!mote_can_share(entry->item.value) || mote_map_find(&player->systems, entry->name))
            continue;
        mote_variant copy = {mote_record_clone(&mote_system_type, entry->item.value), 0};
        if (!copy.value || !mote_map_insert(&player->systems, entry->name, copy)) {
            mote_record_destroy(&mote_system_type, copy.value);
            return false;
        }
    }
    return true;
}

/* A stranger chooses how fast a player goes, and must not use up what all share. */
void mote_measure_players(mote_world *world) {
    for (uint32_t i = 0; world->scene->play.shared && i < world->one_shots.count; i++) {
        mote_effect_state *effect = &world->one_shots.items[i];
        mote_player_counters *counters = &effect->shared;
        if (!effect->player)
            continue;
        float lead = mote_max(counters->lead - MOTE_BRISK_SPEED * MOTE_TICK_SECONDS, 0);
        counters->step =
            mote_min(mote_length(mote_sub(effect->to.origin, effect->from.origin)), MOTE_DASH_METERS - lead);
        counters->lead = mote_min(lead + counters->step, MOTE_DASH_METERS);
        counters->meters += counters->step;
    }
}

void mote_shared_births_begin(mote_shared_births *shared, mote_births *births) {
    shared->births = births;
    shared->room = 0;
    births->source.from = births->source.to = mote_frame_identity();
}

void mote_shared_births_add(mote_shared_births *shared, const mote_effect_state *player, uint64_t count, double first,
                            double gap, uint32_t index, double burst_size) {
    mote_births *births = shared->births;
    mote_spawn_batch *batch = &births->batch;
    for (uint64_t made = 0; made < count; made++, index++) {
        /* Indexes are reckoned from the start of a whole chunk, so that they are the same wherever a batch began. */
        uint32_t first_index = index - index % MOTE_CHUNK_SIZE;
        if (!shared->room || births->first_index != first_index || births->burst_size != burst_size) {
            mote_shared_births_deliver(shared);
            if (!(shared->room = mote_births_room(births))) {
                mote_births_drop(births, count - made);
                return;
            }
            births->first_index = first_index;
            births->burst_size = burst_size;
        }
        uint32_t slot = batch->chunk.count++, number = player->shared.births + (uint32_t)made;
        shared->room--;
        shared->players[slot] = player;
        batch->storage[MOTE_ID][slot].bits = player->shared.tag | (number & ~MOTE_PLAYER_TAG_BITS);
        batch->ticks_left[slot] = mote_clamp((float)(1 - first - (double)made * gap), 1e-6f, 1);
        batch->indexes[slot] = (float)(index - first_index);
    }
}

static void set_vector(const mote_chunk *chunk, mote_channel first, uint32_t slot, mote_vec3 value) {
    chunk->channel[first][slot].number = value.x;
    chunk->channel[first + 1][slot].number = value.y;
    chunk->channel[first + 2][slot].number = value.z;
}

/* From the player's own frame to where it was at that moment, as the kernel `emit` does for one effect. */
static void place(const mote_births *births, uint32_t slot, const mote_effect_state *player) {
    const mote_chunk *chunk = &births->batch.chunk;
    const mote_vec3 own = mote_vector_in(chunk, MOTE_X, slot), thrown = mote_vector_in(chunk, MOTE_VX, slot);
    const mote_vec3 position = mote_frame_point(&player->to, own);
    const mote_vec3 back = mote_sub(mote_frame_point(&player->from, own), position);
    float earlier = births->batch.ticks_left[slot], inherited = births->source.emitter->inherit_velocity;
    mote_vec3 velocity =
        mote_lerp(mote_frame_vector(&player->to, thrown), mote_frame_vector(&player->from, thrown), earlier);
    set_vector(chunk, MOTE_X, slot,
               mote_add(mote_sub(position, births->system->surroundings.origin), mote_scale(back, earlier)));
    set_vector(chunk, MOTE_VX, slot, mote_add(velocity, mote_scale(back, -inherited * MOTE_TICK_RATE)));
}

/* As an effect's tint does when it is drawn: the tint's hue, at the colour's own brightness. */
static uint32_t tinted(uint32_t color, const mote_color *tint) {
    float peak = mote_is_set(tint->r) ? mote_max(tint->r, mote_max(tint->g, tint->b)) : -1;
    if (peak < 0)
        return color;
    float brightness = mote_max((float)(color & 255), mote_max((float)(color >> 8 & 255), (float)(color >> 16 & 255)));
    color &= 0xff000000;
    for (int c = 0; c < 3; c++)
        color |= (uint32_t)(brightness * (peak > 0 ? (&tint->r)[c] / peak : 1) + 0.5f) << 8 * c;
    return color;
}

void mote_shared_births_deliver(mote_shared_births *shared) {
    mote_births *births = shared->births;
    if (!births->batch.chunk.count)
        return;
    mote_births_draw(births);
    mote_word *colors = mote_births_channel(births, MOTE_COLOR);
    for (uint32_t slot = 0; slot < births->batch.chunk.count; slot++) {
        const mote_effect_state *player = shared->players[slot];
        place(births, slot, player);
        colors[slot].bits = tinted(colors[slot].bits, &player->tint);
        if (player->to.scale != 1)
            mote_births_channel(births, MOTE_SIZE)[slot].number *= player->to.scale;
    }
    mote_births_deliver(births);
}
