/* A running scene. Its state is a pure function of the scene, the seed and the edits with their ticks.
 * One thread at a time; worlds share nothing. A call that returns false leaves a world fit only to destroy.
 *
 * Reading particles first applies the ticks that they have skipped (pool/pool.h), so whatever reads them takes a world
 * that is not const. That changes no result. A function that takes a const world writes nothing. */
#ifndef MOTE_WORLD_H
#define MOTE_WORLD_H

#include "engine/particles/view.h"

/* Rises whenever the same scene would give other bits, or edits and checkpoints change form. */
#define MOTE_ENGINE_VERSION 2
#define MOTE_DEFAULT_BUDGET 4000000
/* Waking replays lives up to this long, and a history reaches this far back, whatever that costs. */
#define MOTE_REPLAY_TICKS (15 * MOTE_TICK_RATE)

typedef struct mote_world mote_world;

/* Calls job(data, i) once for each i below `count`, on any threads, and returns when all are done. */
typedef void mote_job(void *data, uint32_t index);
typedef void mote_parallel_for(void *context, mote_job *job, void *data, uint32_t count);

/* None of these changes the result. Zeroed: the best kernels, on the calling thread, untimed. */
typedef struct {
    const mote_kernels *kernels;
    mote_parallel_for *run_jobs;
    void *jobs_context;
    uint64_t (*nanoseconds)(void);
    /* Called often during long work, in jobs too, so that the host can let other work run. */
    void (*yield)(void);
    /* Called before each tick of prewarming, waking or seeking. It may read the world's stats, hash and views.
     * False makes the call under way fail. */
    bool (*keep_preparing)(void *context, mote_world *world);
    void *preparing_context;
} mote_world_options;

/* How an epoch begins. Zeroed: at tick 0, every effect just started, with the default budget. */
typedef struct {
    uint64_t tick;
    uint32_t budget;  /* living particles in all; births beyond it are dropped */
    uint64_t elapsed; /* ticks since the show began: the world is made as it was then, and woken */
} mote_epoch_start;

/* Copies what it needs from `scene`. `epoch` and `options` may be NULL. Returns NULL when out of memory. */
mote_world *mote_world_create(const mote_scene *scene, const mote_epoch_start *epoch,
                              const mote_world_options *options);
void mote_world_destroy(mote_world *world);

/* Applies an edit (world/edit.h) now, before the next step. False when malformed or out of memory. */
bool mote_world_edit(mote_world *world, const uint8_t *edit, size_t size);
/* Advances one tick. False when out of memory. */
bool mote_world_step(mote_world *world);
/* Runs the prewarming that the next step would begin with, so that its particles show before any tick. */
bool mote_world_prewarm(mote_world *world);

/* Called at each of the last ticks of a waking, which viewers can replay. False stops the waking. */
typedef bool mote_wake_listener(void *context, const mote_world *world);
/* Advances by `ticks`, however many, in bounded time. The control state ends as steps would leave it, and so do the
 * particles that a bounded replay reaches. The others go on from where they are. `listener` may be NULL. */
bool mote_world_wake(mote_world *world, uint64_t ticks, mote_wake_listener *listener, void *context);

typedef struct {
    uint64_t tick;
    uint64_t emitted, dropped; /* since this copy of the world was made */
    uint32_t particles, one_shots, players;
    size_t particle_bytes; /* memory held for particles, dead and spare slots included */
    /* Ticks into the show's present round; and the same with the whole rounds before it. */
    uint64_t show_place, show_clock;
} mote_world_stats;

mote_world_stats mote_world_read_stats(const mote_world *world);
uint64_t mote_world_tick(const mote_world *world);
/* Whether it is part-way through prewarming, waking or seeking. */
bool mote_world_is_preparing(const mote_world *world);
/* What a write that changes the scene's `loop` makes of `show_clock`. The show keeps its place in the round, unless the
 * new round is over by then. */
uint64_t mote_carry_show_clock(uint64_t show_clock, float loop_before, float loop_after);
/* Of the living particles, whatever their order, and of the air. */
uint64_t mote_world_hash(mote_world *world);

/* The parameters as they are now, part-way through any eases. */
const mote_scene *mote_world_scene(const mote_world *world);
/* Changes whenever those parameters, or the list of systems, may have. */
uint32_t mote_world_revision(const mote_world *world);
bool mote_world_has_one_shot(const mote_world *world, const char *name);
/* Whether the effect or one-shot has any alive, or a burst that is about to make some. */
bool mote_world_has_particles_of(const mote_world *world, const char *name);

/* Systems in order of effect, then name. A view is valid until the next step or edit. */
uint32_t mote_world_system_count(const mote_world *world);
mote_view mote_world_view(mote_world *world, uint32_t index);
/* A running mean of the system's time a tick; 0 without `nanoseconds` in the options. */
float mote_world_system_nanoseconds(const mote_world *world, uint32_t index);
/* Its share of `particle_bytes`. */
size_t mote_world_system_bytes(const mote_world *world, uint32_t index);

/* What can cut a particle's flight short, for those who follow a world without simulating it. */
typedef struct {
    bool collides;   /* in its last step */
    bool ends_early; /* a rule may end a life before its time */
} mote_interruptions;

/* Of the system that mote_world_view gives for `index`. */
mote_interruptions mote_world_interruptions(const mote_world *world, uint32_t index);

#define MOTE_MAX_NOTIFICATIONS_A_TICK 1000

/* Something that happened in the last step. */
typedef struct {
    enum { MOTE_EFFECT_FINISHED, MOTE_RULE_NOTIFIED, MOTE_NOTIFICATIONS_DROPPED } kind;
    char effect[MOTE_NAME_SIZE];
    bool one_shot;
    /* For a rule: where, in world space, and when, in ticks. */
    char system[MOTE_NAME_SIZE], rule[MOTE_NAME_SIZE];
    mote_vec3 position;
    double tick;
    uint32_t particle; /* its id */
    /* When it strikes a collider at that moment: the normal on its side, the operator's name, and those of the prop and
     * of the effect whose influence that is. A name that does not apply is empty. */
    mote_vec3 normal;
    char collider[MOTE_NAME_SIZE], prop[MOTE_NAME_SIZE], influencer[MOTE_NAME_SIZE];
    uint32_t count; /* of those dropped: the notifications past MOTE_MAX_NOTIFICATIONS_A_TICK */
} mote_notification;

const mote_notification *mote_world_notifications(const mote_world *world, uint32_t *count);

/* Seeking. A checkpoint is the control state: everything but the particles, and it never depends on them. */
void mote_world_save_checkpoint(const mote_world *world, mote_buffer *out);
/* A world with no particles, or NULL when the checkpoint is malformed or memory runs out. */
mote_world *mote_world_restore(const uint8_t *checkpoint, size_t size, const mote_world_options *options);

/* Writes how to rebuild the present particles: for each effect, the tick to replay it from or a lossless key frame.
 * `oldest` is the tick of the oldest checkpoint at hand. Returns the latest tick whose checkpoint will do, if that was
 * saved before the tick's edits. */
uint64_t mote_world_plan_seek(mote_world *world, uint64_t oldest, bool oldest_is_first, mote_buffer *seek_plan);
/* Between these two calls, give a restored world every step and edit from its checkpoint up to the seek plan's tick. */
bool mote_world_begin_seek(mote_world *world, const uint8_t *seek_plan, size_t size);
bool mote_world_finish_seek(mote_world *world);

#endif
