/* Players, and the moves that steer them. A player is an effect outside the document that stays until it leaves. Who is
 * playing, and where, is control state. motion.c explains how moves are coded and smoothed. */
#ifndef MOTE_WORLD_PLAYERS_H
#define MOTE_WORLD_PLAYERS_H

#include "engine/world/world.h"

#define MOTE_MAX_TITLE_CHARACTERS 32
#define MOTE_TITLE_SIZE (4 * MOTE_MAX_TITLE_CHARACTERS + 1)
/* Seconds for which the particles of a player who has left may live on. */
#define MOTE_PLAYER_LINGER 30
/* Moves are smoothed best when they come this many ticks apart. */
#define MOTE_MOVE_TICKS 3
/* The speed, in metres a second, at which a player's trail is counted. In the shared effect it is the most that counts
 * for `per_meter`, but for a dash of up to so many metres more. */
#define MOTE_BRISK_SPEED 10
#define MOTE_DASH_METERS 8
/* The part of a shared particle's id that is its player's tag. */
#define MOTE_PLAYER_TAG_BITS 0xffffc000U

typedef struct {
    mote_vec3 position, rotation;
} mote_player_pose;

typedef struct {
    char name[MOTE_NAME_SIZE], title[MOTE_TITLE_SIZE];
    mote_player_pose pose;
    mote_color tint;
} mote_player_info;

/* Writes the first `capacity` players, in order of name, and returns how many there are. */
uint32_t mote_world_players(const mote_world *world, mote_player_info *players, uint32_t capacity);

/* The nearest point at which the scene lets a player be. */
mote_vec3 mote_keep_in_region(const mote_scene *scene, mote_vec3 point);

/* For the effect that `play.shared` names; see shared.h. The first gives NULL when there is none. */
const mote_effect *mote_shared_effect(const mote_scene *scene);
bool mote_can_share(const mote_system *system);
uint32_t mote_player_tag(const char *name);
/* Gives a player copies of its systems, as a local copy has them. False when out of memory. */
bool mote_add_shared_systems(const mote_scene *scene, mote_effect *player);

/* These append one operation each, as those of edit.h do. A player who joins again takes the new definition, and keeps
 * its place and its particles. mote_edit_stop_one_shot makes it leave. */
void mote_edit_join(mote_buffer *edit, const char *name, const char *title, const mote_effect *effect);
/* Gives the player's param `name` the value that `param` has. */
void mote_edit_player_param(mote_buffer *edit, const char *player, const char *name, const mote_variant *param);

/* Where a player, or an effect of the document, is to go. */
typedef struct {
    char name[MOTE_NAME_SIZE];
    mote_player_pose pose;
    bool has_position, has_rotation, jumps;
} mote_player_move;

/* Stands an effect that is about to join where `start` says, or else where it is, inside the region. */
void mote_place_player(const mote_scene *scene, mote_effect *effect, const mote_player_move *start);

/* Appends the operation that makes those moves, to within the scene's `precision`, or nothing when none changes
 * anything. It holds only what `world` could not predict, so it must be the next edit to that world. */
void mote_edit_moves(mote_buffer *edit, const mote_world *world, const mote_player_move *moves, uint32_t count);

#endif
