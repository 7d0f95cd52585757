#include "cli/options.h"
#include "cli/scene.h"
#include "engine/world/look_scope.h"
#include "protocol/playback/playback.h"

#include <inttypes.h>
#include <stdio.h>

static void print_summary(mote_world *world, const char *more) {
    mote_world_stats stats = mote_world_read_stats(world);
    printf("{\"tick\":%" PRIu64 ",\"particles\":%" PRIu32 ",\"emitted\":%" PRIu64 ",\"dropped\":%" PRIu64
           ",\"hash\":\"%016" PRIx64 "\"%s}\n",
           stats.tick, stats.particles, stats.emitted, stats.dropped, mote_world_hash(world), more);
}

static mote_word word_at(const mote_chunk *chunk, mote_channel channel, uint32_t slot) {
    return chunk->channel[channel] ? chunk->channel[channel][slot] : chunk->uniform[channel];
}

/* Names hold nothing that CSV has to quote. Nine digits give back the very same float. */
static void print_chunk(const mote_view *view, const mote_chunk *chunk) {
    mote_sprite sprites[MOTE_CHUNK_SIZE];
    uint32_t count = mote_draw_chunk(mote_kernels_best(), view, chunk, sprites), drawn = 0;
    for (uint32_t slot = 0; slot < chunk->count && drawn < count; slot++) {
        float life = word_at(chunk, MOTE_LIFE, slot).number;
        if (word_at(chunk, MOTE_AGE, slot).number >= life)
            continue;
        const mote_sprite *sprite = &sprites[drawn++];
        printf("%s,%s,%" PRIu32 ",%.9g,%.9g,%.9g,%.9g,%.9g,%.9g,%.9g,%.9g,%.9g", view->effect, view->system, sprite->id,
               sprite->x, sprite->y, sprite->z, sprite->vx, sprite->vy, sprite->vz, sprite->age, life / MOTE_TICK_RATE,
               sprite->size);
        for (int shift = 0; shift < 32; shift += 8)
            printf(",%.6g", (sprite->color >> shift & 0xff) / 255.0);
        printf("\n");
    }
}

static void print_particles(mote_world *world) {
    printf("effect,system,id,x,y,z,vx,vy,vz,age,life,size,r,g,b,a\n");
    for (uint32_t system = 0; system < mote_world_system_count(world); system++) {
        mote_view view = mote_world_view_to_draw(world, system);
        for (uint32_t index = 0; index < view.chunk_count; index++) {
            mote_chunk chunk;
            view.read_chunk(&view, index, &chunk);
            print_chunk(&view, &chunk);
        }
    }
}

static int simulate_scene(const mote_scene *scene, uint64_t ticks, uint32_t budget, bool dumps) {
    mote_world *world = mote_world_create(scene, &(mote_epoch_start){.budget = budget}, NULL);
    bool ok = world && mote_world_prewarm(world);
    for (uint64_t tick = 0; ok && tick < ticks; tick++)
        ok = mote_world_step(world);
    if (ok && dumps)
        print_particles(world);
    else if (ok)
        print_summary(world, "");
    else
        fprintf(stderr, "mote simulate: out of memory\n");
    mote_world_destroy(world);
    return ok ? MOTE_EXIT_OK : MOTE_EXIT_FAILED;
}

/* One tick at a time, so that playback skips nothing and every hash is checked. */
static int replay(const char *name, mote_playback *playback, uint64_t ticks, bool dumps) {
    const mote_compiled *compiled = playback ? mote_playback_compiled(playback) : NULL;
    if (compiled && compiled->is_recording && ticks > mote_compiled_length(compiled))
        ticks = mote_compiled_length(compiled);
    bool ok = compiled != NULL;
    while (ok && mote_playback_tick(playback) < ticks && !mote_playback_hash_checks(playback).mismatches)
        ok = mote_playback_advance(playback, mote_playback_tick(playback) + 1, 1);
    if (!ok) {
        fprintf(stderr, "%s: it is damaged, or there is no memory to play it\n", name);
        return MOTE_EXIT_FAILED;
    }
    mote_hash_checks hashes = mote_playback_hash_checks(playback);
    if (hashes.mismatches) {
        fprintf(stderr,
                "%s: the replay differs from the recorded hash %.1f s in: the recording was changed or damaged\n", name,
                (double)mote_playback_tick(playback) / MOTE_TICK_RATE);
        return MOTE_EXIT_FAILED;
    }
    char more[96] = "";
    if (compiled->is_recording)
        snprintf(more, sizeof more, ",\"length\":%" PRIu64 ",\"hash_checks\":%" PRIu64, mote_compiled_length(compiled),
                 hashes.checks);
    if (dumps)
        print_particles(mote_playback_world(playback));
    else
        print_summary(mote_playback_world(playback), more);
    return MOTE_EXIT_OK;
}

int mote_simulate_command(int argc, char **argv) {
    static const char *const formats[] = {"csv", NULL};
    const char *name = NULL, *assets = NULL, *dump = NULL;
    double ticks = -1, budget = mote_default_limits.particles;
    mote_param_options params = {0};
    const mote_option options[] = {
        mote_scene_option(&name),
        {"--ticks", "N", "How many ticks to run, at 60 a second. A recording's default is all.", .number = &ticks,
         .max = 1e12, .whole = true},
        {"--dump", "csv", "Print the living particles instead of the summary.", .text = &dump, .words = formats},
        mote_budget_option(&budget),
        mote_assets_option(&assets),
        mote_param_option(&params),
    };
    int status;
    if (!mote_parse_options(
            argc, argv, "Runs a scene or recording with no server, and prints its counts and hash as a line of JSON.",
            options, MOTE_COUNT_OF(options), &status))
        return status;
    mote_playable playable;
    if (!mote_load_playable(name, budget, assets, &params, &playable))
        return MOTE_EXIT_FAILED;
    const mote_scene *scene = playable.document.scene;
    mote_playback *playback = scene ? NULL : mote_playback_create(playable.compiled.data, playable.compiled.size);
    if (ticks < 0 && (scene || (playback && !mote_playback_compiled(playback)->is_recording)))
        status = mote_usage_error(argv[0], "--ticks is missing");
    else if (scene)
        status = simulate_scene(scene, (uint64_t)ticks, (uint32_t)budget, dump != NULL);
    else
        status = replay(name, playback, ticks < 0 ? UINT64_MAX : (uint64_t)ticks, dump != NULL);
    mote_playback_destroy(playback);
    mote_playable_free(&playable);
    return status;
}
