/* The boundary between the world, which is compiled once, and the kernels of one instruction set.
 * Chunks given to these, drawing aside, have dead slots from `count` up to the next multiple of 8. */
#ifndef MOTE_KERNELS_H
#define MOTE_KERNELS_H

#include "engine/step/plan.h"

#define MOTE_WIDEST_VECTOR 8
/* How many ticks ahead deaths are counted. */
#define MOTE_FORECAST_TICKS 15

/* A rule fired for a particle, whose channels are as they were at that moment. */
typedef struct {
    uint32_t system, rule;
    uint32_t occurrence; /* counts the same rule's firings for this particle within the tick */
    uint32_t left_out;   /* with the first: those past the trigger's limit, which are not listed */
    float ticks_left;    /* until the tick ends */
    uint32_t collider;   /* that it strikes at that moment: 1 + its index in the plan, or 0 */
    mote_vec3 normal;    /* of that collider's surface */
    mote_word particle[MOTE_CHANNELS];
} mote_event;

/* In place of a rule: the event holds only the attributes of the one before it, for a move or a split to pass on. Other
 * events so need no room for them. */
#define MOTE_ATTRIBUTES_EVENT UINT32_MAX
_Static_assert(MOTE_MAX_ATTRIBUTES <= MOTE_CHANNELS, "an event can hold them");

typedef struct {
    mote_event *items;
    uint32_t count, capacity;
    uint32_t system; /* stamped on new events */
    bool failed;     /* out of memory */
} mote_events;

/* Room for `more`. The count varies from tick to tick, so a list that must grow leaves room for the next record. */
static inline bool mote_events_reserve(mote_events *events, uint32_t more) {
    size_t needed = (size_t)events->count + more;
    return needed <= events->capacity ||
           mote_reserve(&events->items, &events->capacity, needed + needed / 2 + 64, sizeof(mote_event));
}

/* Particles on their way from an emitter to a pool. */
typedef struct {
    _Alignas(MOTE_ALIGNMENT) mote_word storage[MOTE_CHANNELS][MOTE_CHUNK_SIZE];
    _Alignas(MOTE_ALIGNMENT) float ticks_left[MOTE_CHUNK_SIZE];
    /* Only for formulas. An index is counted from the batch's first. */
    _Alignas(MOTE_ALIGNMENT) mote_word attributes[MOTE_MAX_ATTRIBUTES][MOTE_CHUNK_SIZE];
    _Alignas(MOTE_ALIGNMENT) float indexes[MOTE_CHUNK_SIZE];
    mote_word uniform[MOTE_CHANNELS];
    mote_chunk chunk;
} mote_spawn_batch;

/* What formulas have given each particle of a batch. A field has an array for each of its numbers, MOTE_CHUNK_SIZE
 * apart, or else NULL. */
typedef struct {
    const mote_word *at_word[sizeof(mote_emitter) / sizeof(mote_word)];
    const mote_word *position; /* of the shape */
} mote_birth_values;

#define MOTE_EMITTER_WORD(field) (offsetof(mote_emitter, field) / sizeof(mote_word))

typedef struct {
    const mote_emitter *emitter;
    uint32_t key;
    mote_frame from, to;             /* the emitter's frame in the system's space, at the start and end of the tick */
    const mote_birth_values *values; /* or NULL */
} mote_emit_source;

typedef struct {
    uint32_t live;
    uint32_t safe_ticks; /* whole ticks that all the living are sure to outlast */
    /* How many die of age in each of the next `forecast_ticks` ticks, the nearest last. */
    uint32_t forecast_ticks;
    uint16_t deaths[MOTE_FORECAST_TICKS];
} mote_life_counts;

/* What a look makes of each slot of a chunk: the first stage of drawing. */
typedef struct {
    _Alignas(MOTE_ALIGNMENT) float progress[MOTE_CHUNK_SIZE]; /* age / life */
    float size[MOTE_CHUNK_SIZE];                              /* in the system's space */
    uint32_t color[MOTE_CHUNK_SIZE];                          /* as a sprite's */
} mote_shades;

/* Steps a chunk by a tick, or newborns by their `ticks_left`. `may_die` is false when no life can run out in it.
 * Returns whether a rule ended a life early. */
typedef bool mote_advance_kernel(const mote_step_plan *plan, const mote_chunk *chunk, const float *ticks_left,
                                 bool may_die, mote_events *events);
/* Moves `count` slots by `ticks`, at least 1, of the shared motion. `x` is the first slot's, and the arrays up to
 * MOTE_AGE follow each other MOTE_CHUNK_SIZE apart. `following` is as in a chunk. */
typedef void mote_coast_kernel(const mote_coasting *motion, mote_word *x, uint32_t count, uint32_t ticks,
                               const mote_word *following);
/* One chunk's part in a jump. The plan's colliders have moved from their poses in the old space. */
typedef struct {
    _Alignas(
        MOTE_ALIGNMENT) mote_word to[3][MOTE_CHUNK_SIZE]; /* where each particle would be if nothing were in its way */
    int32_t placed[MOTE_CHUNK_SIZE]; /* all set where the jump takes the particle there, and clear where it stays */
    int32_t lying[MOTE_CHUNK_SIZE];  /* a result: all set where liquid lies on a collider that takes it along */
    float liquid_height;             /* liquid this near above a surface lies on it; 0 for other particles */
    mote_vec3 shift;                 /* what a place that stays gains from a change of the system's origin */
    float longest_sweep;             /* a particle that is taken further is stopped only by endless planes */
    bool takes_riders;               /* colliders carry what is in them and on them */
} mote_jump;

/* Corrects `jump->to` for what colliders push and carry. Returns how many of the living are carried or placed. */
typedef uint32_t mote_push_kernel(const mote_step_plan *plan, const mote_chunk *chunk, mote_jump *jump);
/* Writes ids and `ticks_left` for `count` more particles after the batch's own count. */
typedef void mote_assign_ids_kernel(mote_spawn_batch *batch, uint32_t id, uint32_t count, float ticks_left, float gap);
/* Fills in every channel of a spawn batch that has its count, ids and `ticks_left`. */
typedef void mote_emit_kernel(const mote_emit_source *source, mote_spawn_batch *batch);
typedef mote_life_counts mote_count_lives_kernel(const mote_chunk *chunk);
/* Adds the next ticks' deaths to counts that were just taken. */
typedef void mote_forecast_kernel(const mote_chunk *chunk, mote_life_counts *lives);
/* Closes up the living, in order, and returns how many there are. */
typedef uint32_t mote_compact_kernel(const mote_chunk *chunk);
/* Adds the living to two sums. */
typedef void mote_hash_kernel(const mote_chunk *chunk, uint32_t sums[2]);
/* Multiplies a chunk's own sizes or colours by the look's formula for them. */
struct mote_look_formula;
typedef void mote_apply_look_kernel(const mote_view *view, const struct mote_look_formula *formula,
                                    const mote_chunk *chunk, mote_word *products);
typedef void mote_shade_kernel(const mote_view *view, const mote_chunk *chunk, mote_shades *shades);
typedef uint32_t mote_draw_kernel(const mote_view *view, const mote_chunk *chunk, mote_sprite *sprites);

/* A solver's step. Gathering runs the operators before the move on block `index` and copies it out; scattering takes
 * the solver's result back and finishes the step. */
struct mote_solver_buffers;
typedef void mote_gather_kernel(const mote_step_plan *plan, const mote_chunk *chunk,
                                struct mote_solver_buffers *buffers, uint32_t index);
typedef bool mote_solve_kernel(const mote_step_plan *plan, struct mote_solver_buffers *buffers);
typedef void mote_scatter_kernel(const mote_step_plan *plan, const mote_chunk *chunk,
                                 const struct mote_solver_buffers *buffers, uint32_t index, mote_events *events);

/* See engine/air/air.h. */
struct mote_air_state;
struct mote_stroke;
typedef void mote_air_stir_kernel(struct mote_air_state *air, const mote_air *definition,
                                  const struct mote_stroke *stroke);

// clang-format off
#define MOTE_KERNELS(X) \
    X(advance) X(coast) X(push) X(gather) X(solve) X(scatter) X(assign_ids) X(emit) X(count_lives) X(forecast) \
    X(compact) X(hash) X(apply_look) X(shade) X(draw) X(air_stir)
// clang-format on
#define MOTE_KERNEL_MEMBER(name) mote_##name##_kernel *(name);

struct mote_kernels {
    uint32_t lanes;
    MOTE_KERNELS(MOTE_KERNEL_MEMBER)
};

#endif
