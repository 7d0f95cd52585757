#include "cli/options.h"
#include "cli/scene.h"
#include "engine/world.h"

#include <inttypes.h>
#include <stdio.h>

static void print_summary(const mote_world *world) {
    mote_world_stats stats = mote_world_read_stats(world);
    printf("{\"tick\":%" PRIu64 ",\"particles\":%" PRIu32 ",\"emitted\":%" PRIu64 ",\"dropped\":%" PRIu64
           ",\"hash\":\"%016" PRIx64 "\"}\n",
           stats.tick, stats.particles, stats.emitted, stats.dropped, mote_world_hash(world));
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

static void print_particles(const mote_world *world) {
    printf("effect,system,id,x,y,z,vx,vy,vz,age,life,size,r,g,b,a\n");
    for (uint32_t system = 0; system < mote_world_system_count(world); system++) {
        mote_view view = mote_world_view(world, system);
        for (uint32_t index = 0; index < view.chunk_count; index++) {
            mote_chunk chunk;
            view.read_chunk(&view, index, &chunk);
            print_chunk(&view, &chunk);
        }
    }
}

int mote_simulate_command(int argc, char **argv) {
    static const char *const formats[] = {"csv", NULL};
    const char *name = NULL, *dump = NULL;
    double ticks = 0, budget = mote_default_limits.particles;
    const mote_option options[] = {
        mote_scene_option(&name),
        {"--ticks", "N", "How many ticks to run, at 60 a second.", .number = &ticks, .max = 1e12, .whole = true,
         .required = true},
        {"--dump", "csv", "Print the living particles instead of the summary.", .text = &dump, .words = formats},
        mote_budget_option(&budget),
    };
    int status;
    if (!mote_parse_options(argc, argv,
                            "Runs a scene with no server, and prints its counts and hash as a line of JSON.", options,
                            MOTE_COUNT_OF(options), &status))
        return status;
    mote_document document;
    if (!mote_load_scene(name, budget, &document))
        return MOTE_EXIT_FAILED;
    mote_world *world = mote_world_create(document.scene, &(mote_epoch){.budget = (uint32_t)budget}, NULL);
    mote_document_free(&document);
    bool ok = world && mote_world_prewarm(world);
    for (uint64_t tick = 0; ok && tick < (uint64_t)ticks; tick++)
        ok = mote_world_step(world);
    if (ok)
        (dump ? print_particles : print_summary)(world);
    else
        fprintf(stderr, "mote simulate: out of memory\n");
    if (world)
        mote_world_destroy(world);
    return ok ? MOTE_EXIT_OK : MOTE_EXIT_FAILED;
}
