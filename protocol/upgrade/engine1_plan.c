/* Engine 1's plan lists each effect and then each one-shot, by name: whether it is a one-shot, its name, and a block.
 * That holds the tick to replay it from, plus one; or 0, and for each system a key frame and the state of any bodies.
 * Key frames are read into the world, which writes them in today's form. */
#include "engine/bodies/bodies.h"
#include "engine/world/state.h"
#include "protocol/upgrade/engine1.h"

/* By engine 1's bit. The first nine were always stored. */
static const uint8_t channels[] = {
    MOTE_X,         MOTE_Y,        MOTE_Z,         MOTE_VX,     MOTE_VY,           MOTE_VZ,
    MOTE_AGE,       MOTE_LIFE,     MOTE_ID,        MOTE_SIZE,   MOTE_COLOR,        MOTE_ANGLE,
    MOTE_SPIN,      MOTE_ASPECT,   MOTE_HEAT,      MOTE_ENERGY, MOTE_INVERSE_MASS, MOTE_WIND_RESPONSE,
    MOTE_STUCK,     MOTE_TOUCHING, MOTE_TRAVELLED, MOTE_STILL,  MOTE_STILL + 1,    MOTE_STILL + 2,
    MOTE_STILL + 3, MOTE_LATCHES,  MOTE_ANCESTRY,
};
#define ALWAYS_STORED 0x1ff
#define LONGEST_RUN 512
#define CONSTRAINTS_A_POINT 12
#define POSE_BYTES 56
_Static_assert(LONGEST_RUN <= MOTE_CHUNK_SIZE && CONSTRAINTS_A_POINT == MOTE_CONSTRAINTS_A_POINT, "Convert these here");

/* Four planes of bytes, of each value less the one before. */
static void read_channel(mote_reader *in, mote_word *values, size_t count) {
    const uint8_t *planes = mote_get_bytes(in, count * 4);
    uint32_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t plane = 0; planes && plane < 4; plane++)
            bits += (uint32_t)planes[plane * count + i] << 8 * plane;
        values[i].bits = bits;
    }
}

static bool has_sound_times(const mote_chunk *run) {
    for (uint32_t i = 0; i < run->count; i++) {
        float age = run->channel[MOTE_AGE][i].number, life = run->channel[MOTE_LIFE][i].number;
        if (!(age >= 0 && age < life && life < 0x1p24f))
            return false;
    }
    return true;
}

/* The count; if any, a bit for each stored channel and the value of each other; then runs, each a count and its stored
 * channels. A channel that engine 1 lacked has its default. */
static bool read_key_frame(mote_reader *in, mote_particle_pool *pool, const mote_kernels *kernels) {
    uint64_t left = mote_get_varint(in), stored = left ? mote_get_varint(in) | ALWAYS_STORED : 0;
    mote_spawn_batch batch;
    mote_chunk run = {.uniform = batch.uniform};
    mote_copy(batch.uniform, mote_channel_defaults, sizeof batch.uniform);
    for (size_t bit = 0; left && bit < MOTE_COUNT_OF(channels); bit++) {
        if (stored >> bit & 1)
            run.channel[channels[bit]] = batch.storage[channels[bit]];
        else
            batch.uniform[channels[bit]].bits = mote_get_u32(in);
    }
    for (; left; left -= run.count) {
        uint64_t count = mote_get_varint(in);
        if (count == 0 || count > left || count > LONGEST_RUN)
            return false;
        run.count = (uint32_t)count;
        for (size_t bit = 0; bit < MOTE_COUNT_OF(channels); bit++)
            if (stored >> bit & 1)
                read_channel(in, run.channel[channels[bit]], run.count);
        if (in->failed || !has_sound_times(&run))
            return false;
        mote_chunk_seal(&run);
        if (!mote_particles_append(pool, kernels, &run))
            return false;
    }
    return !in->failed;
}

/* The counts of points and of colliders' poses, and a tick. Then, word by word across the points: site, corner, home
 * and what each constraint has yielded. The poses come last. They served only engine 1's way of colliding. */
static bool read_bodies(mote_reader *in, mote_bodies *bodies, uint32_t particles) {
    uint64_t count = mote_get_varint(in), poses = mote_get_varint(in);
    mote_get_u64(in);
    if (count > particles || poses > mote_remaining(in) || !mote_bodies_grow(bodies, (uint32_t)count))
        return false;
    for (uint32_t i = 0; i < count; i++)
        bodies->site[i] = mote_get_u32(in);
    for (uint32_t i = 0; i < count; i++)
        bodies->corner[i] = mote_get_u32(in);
    for (int word = 0; word < 3 + CONSTRAINTS_A_POINT; word++) {
        for (uint32_t i = 0; i < count; i++) {
            mote_point *point = &bodies->points[i];
            float *home[] = {&point->home.x, &point->home.y, &point->home.z};
            *(word < 3 ? home[word] : &point->set[word - 3]) = (mote_word){.bits = mote_get_u32(in)}.number;
        }
    }
    mote_get_bytes(in, poses * POSE_BYTES);
    return !in->failed;
}

static bool read_particles(mote_reader *in, mote_effect_state *effect, const mote_kernels *kernels) {
    for (uint32_t s = 0; s < effect->system_count; s++) {
        mote_system_state *system = &effect->systems[s];
        if (system->pool.live || !read_key_frame(in, &system->pool, kernels))
            return false;
        if (mote_body_of(&system->definition->interaction) &&
            !read_bodies(in, system->buffers.state, system->pool.live))
            return false;
    }
    return true;
}

/* Today's plan has entries of the same outline. */
typedef struct {
    bool one_shot;
    char name[MOTE_NAME_SIZE];
    mote_reader block;
} entry;

static bool next_entry(mote_reader *plan, entry *next) {
    if (!mote_remaining(plan))
        return false;
    next->one_shot = mote_get_u8(plan);
    mote_get_text(plan, next->name, sizeof next->name);
    next->block = mote_get_block(plan);
    return !plan->failed;
}

static mote_effect_state *effect_of(const mote_world *world, const entry *listed) {
    const mote_map *definitions = listed->one_shot ? &world->one_shot_definitions : &world->scene->effects;
    const mote_entry *found = mote_map_find(definitions, listed->name);
    const mote_effect_list *list = listed->one_shot ? &world->one_shots : &world->effects;
    return found ? &list->items[found - definitions->entries] : NULL;
}

static bool read_key_frames(mote_reader plan, mote_world *world) {
    for (entry old; next_entry(&plan, &old);) {
        mote_effect_state *effect = effect_of(world, &old);
        if (effect && mote_get_varint(&old.block) == 0 && !read_particles(&old.block, effect, world->options.kernels))
            return false;
    }
    return !plan.failed;
}

/* `key_frames` is a plan of today's with one for every effect. They are taken only where the old plan had one. */
static bool merge(mote_reader plan, mote_reader key_frames, const mote_world *world, mote_buffer *out) {
    for (entry old, today; next_entry(&plan, &old);) {
        if (!effect_of(world, &old))
            continue;
        do {
            if (!next_entry(&key_frames, &today))
                return false;
        } while (effect_of(world, &today) != effect_of(world, &old));
        uint64_t start = mote_get_varint(&old.block);
        mote_put_u8(out, old.one_shot);
        mote_put_text(out, old.name);
        uint32_t block = out->size;
        if (start)
            mote_put_varint(out, start);
        else
            mote_put_bytes(out, today.block.at, mote_remaining(&today.block));
        mote_close_block(out, block);
    }
    return !out->failed;
}

bool mote_engine1_plan(mote_reader plan, mote_world *world, mote_buffer *out) {
    if (!read_key_frames(plan, world))
        return false;
    mote_buffer key_frames = {0};
    /* With no checkpoint before the present, nothing can be replayed. */
    mote_world_plan_seek(world, world->tick, false, &key_frames);
    bool ok = !key_frames.failed && merge(plan, mote_read(key_frames.data, key_frames.size), world, out);
    mote_buffer_free(&key_frames);
    return ok;
}
