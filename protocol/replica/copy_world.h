/* The world in which a viewer runs its local copies (local_copies.h). It has effects of its own, and takes all that
 * surrounds them from the scene on show, which it never changes. A call that returns false leaves it fit only to
 * destroy. */
#ifndef MOTE_REPLICA_COPY_WORLD_H
#define MOTE_REPLICA_COPY_WORLD_H

#include "engine/world/players.h"

/* The scene on show. `world` is NULL in snapshot mode, where `stage` is all that is known of it. */
typedef struct {
    const mote_world *world;
    const mote_scene *stage;
} mote_shown_scene;

/* A field or a param of a copy. With no `count`, its value is `text`. */
typedef struct {
    char name[MOTE_NAME_SIZE];
    bool is_param;
    uint32_t count;
    float numbers[4];
    char text[MOTE_NAME_SIZE];
} mote_copy_value;

/* False for what only the server can work out, such as a text, and for what it would refuse. With `clamps`, a number
 * out of its range is brought within it, as an input's is. */
bool mote_give_value(mote_effect *effect, const mote_copy_value *value, bool clamps);
/* Takes out of `effect` what acts on others, and the systems that cannot be predicted: those with an `interaction`, and
 * those that they feed. Appends the names of those systems to `left_out`, as texts. */
void mote_prune_for_copy(mote_effect *effect, mote_buffer *left_out);

/* `earlier` may be NULL. Its players go on in the new world, with no particles. NULL when out of memory. */
mote_world *mote_copy_world_create(const mote_world *earlier, uint64_t tick);
/* Gives it the operators of `scene`, which it feels while there is no world on show. */
bool mote_copy_world_set_operators(mote_world *world, const mote_scene *scene);

/* Edits and steps belong between these two, while nothing changes `shown`. */
bool mote_copy_world_enter(mote_world *world, const mote_shown_scene *shown);
void mote_copy_world_leave(mote_world *world);

/* The player goes `share` of the way to `aim` in the next step; or with `jumps`, all of it now. */
void mote_copy_world_steer(mote_world *world, const char *player, mote_player_pose aim, float share, bool jumps);

#endif
