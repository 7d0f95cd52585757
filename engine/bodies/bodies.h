/* Ropes, cloth and soft solids. Each is a lattice of particles, of one, two or three dimensions, made by one birth. */
#ifndef MOTE_BODIES_H
#define MOTE_BODIES_H

#include "engine/bodies/topology.h"
#include "engine/collision/collider.h"
#include "engine/solvers/buffers.h"

typedef struct {
    mote_vec3 from, to, offset;
    uint32_t every;
    bool still;
    char *effect;
} mote_pin;

/* The parameters of all three. What a type's table leaves out is 0. */
typedef struct {
    uint32_t points[3];
    mote_random length;
    float size[3];
    mote_vec3 rotation;
    float rounding, taper;
    float stiffness, shear, bending, damping, sail;
    float yield, bend_yield;
    mote_random strength;
    uint32_t substeps;
    mote_map pins; /* mote_pin */
} mote_body;

/* NULL unless `interaction` makes bodies. */
const mote_body *mote_body_of(const mote_variant *interaction);
/* The particles that one birth makes in a system with this interaction. */
uint32_t mote_points_a_birth(const mote_variant *interaction);
/* The site of the last point. */
uint32_t mote_body_corner(const mote_body *body);
/* From the place of birth to `site`, in the effect's frame. A rope lies along `span`; other bodies turn by it. */
mote_vec3 mote_body_offset(const mote_body *body, uint32_t site, const mote_frame *span);

/* A stretch constraint lies along a bond, which joins two neighbours. A shear constraint crosses a face whose four
 * bonds hold, and a bending constraint keeps the curve of two bonds in line. A point owns those that start at it: a
 * stretch and a bending constraint for each axis, and two shear constraints for each face. */
typedef enum { MOTE_STRETCH, MOTE_SHEAR, MOTE_BENDING } mote_constraint_kind;
#define MOTE_CONSTRAINTS_A_POINT 12
#define MOTE_BATCH_SIZE 8
#define MOTE_BATCHES_AHEAD 16 /* batches that may be prefetched, past the last too */
#define MOTE_POINT_BYTES 16   /* from one point to the next while they are solved */

typedef struct {
    _Alignas(MOTE_ALIGNMENT) uint32_t offset[3][MOTE_BATCH_SIZE]; /* of its points; only a bend has a third */
    float rest[MOTE_BATCH_SIZE];    /* the length of `span` at rest, in the effect's units */
    float span[3][MOTE_BATCH_SIZE]; /* b - a, or a - 2b + c, as the tick began */
    float pull[MOTE_BATCH_SIZE];    /* summed over the tick's substeps, in kg m */
} mote_constraint_batch;

/* One colour of the constraint graph. Its constraints share no point, so they can be solved in parallel lanes, and the
 * lane width changes nothing. The last batch is padded with constraints on a spare point, number `count`. */
typedef struct {
    mote_constraint_kind kind;
    uint32_t which; /* of a point's constraints */
    uint32_t count;
    mote_constraint_batch *batches;
} mote_graph_color;

#define MOTE_GRAPH_COLORS 27

/* The points from `first`, a multiple of MOTE_BATCH_SIZE, up to `end`. No constraint leaves them, so they take all
 * their substeps together, while they are in the cache. */
typedef struct {
    uint32_t first, end;
    mote_graph_color colors[MOTE_GRAPH_COLORS];
} mote_island;

typedef struct {
    mote_vec3 home;                      /* where it was born, in the effect's frame */
    float set[MOTE_CONSTRAINTS_A_POINT]; /* what yielding has added to each constraint's rest */
} mote_point;

/* The solver's state. Particles from `count` on were born before the system made bodies, and are loose. */
typedef struct {
    uint32_t count;
    uint32_t *site, *corner;
    mote_point *points;

    /* Worked out from the above, when not `has_constraints`. */
    bool has_constraints;
    uint32_t (*next)[3];
    mote_island *islands;
    uint32_t island_count;
    mote_constraint_batch *batches;

    float *scratch;
    uint32_t site_capacity, corner_capacity, point_capacity, next_capacity, batch_capacity;
    uint32_t island_capacity, scratch_capacity;
} mote_bodies;

static inline mote_topology mote_bodies_topology(const mote_bodies *bodies) {
    return (mote_topology){bodies->site, bodies->corner, bodies->count};
}

static inline mote_vec3 mote_vector_in(const mote_chunk *chunk, mote_channel first, uint32_t i) {
    mote_word *const *channel = chunk->channel + first;
    return (mote_vec3){channel[0][i].number, channel[1][i].number, channel[2][i].number};
}

/* state.c. Growing adds loose particles up to `count`. The rest are a solver's functions of those names. */
bool mote_bodies_grow(mote_bodies *bodies, uint32_t count);
void mote_bodies_free(void *state);
bool mote_bodies_renumber(void *state, const uint32_t *now_at, uint32_t count);
void mote_bodies_save(const void *state, mote_buffer *out);
bool mote_bodies_load(void *state, mote_reader *in, uint32_t particles);
uint32_t mote_bodies_hash(const void *state);

/* constraints.c. Building is false when out of memory. */
bool mote_bodies_build_constraints(mote_bodies *bodies);
/* Lets constraints yield and bonds break after a tick that ended with `particles` as they are. */
void mote_bodies_deform(mote_bodies *bodies, const mote_island *island, const mote_binding *binding,
                        const mote_chunk *particles);

/* pins.c. Calls `hold` with each pinned particle and the place, in the system's space, where its pin has it. A `still`
 * pin has no place. */
typedef void mote_pin_visitor(void *context, const mote_pin *pin, uint32_t particle, mote_vec3 place);
void mote_visit_pinned(const mote_step_plan *plan, const mote_solver_buffers *buffers, mote_pin_visitor *hold,
                       void *context);

/* Where each point began the tick, and how far it had moved before and after a substep. The fourth number of `moved` is
 * its inverse mass. */
typedef struct {
    float (*place)[4], (*before)[4], (*moved)[4];
    float from_left, to_left; /* the share of the tick that is left before and after */
} mote_substep;

/* rails.c. Does nothing for a collider that is too thick to pass between points. */
void mote_hang_on_rail(const mote_bodies *bodies, const mote_island *island, const mote_collider *collider,
                       float longest_bond, const mote_substep *step);

/* One of a solver's particles in the middle of a jump. */
typedef struct {
    mote_vec3 from, to; /* in the old space; and in the new, if no collider were in its way */
    mote_vec3 end;
    bool is_placed; /* `to` is not just where it was */
    bool turns;     /* with the effect */
    bool is_lying;  /* it is liquid, on a collider that has jumped */
    /* The rest is carry.c's. The second row is kept at the first point of each piece. */
    bool is_pinned, follows_effect;
    uint32_t piece, next_pin;
    bool all_follow_effect;
    uint32_t first_pin;
    mote_vec3 push;
} mote_carried;

/* carry.c. `pool` must be packed. */
bool mote_pins_have_jumped(const mote_step_plan *plan, const mote_solver_buffers *buffers, mote_particle_pool *pool);
/* Sets `to` for the pieces that pins hold. `effect_jump` is NULL when the effect has made none. */
void mote_carry_by_pins(const mote_step_plan *plan, const mote_solver_buffers *buffers, const mote_frame *effect_jump,
                        mote_carried *points);
/* Then, once colliders have set `end`, gives each free piece the largest push that any of its points got. Returns
 * whether there was one. */
bool mote_carry_by_pushes(const mote_bodies *bodies, mote_carried *points);

#endif
