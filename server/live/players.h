/* A running scene's players, as the API and the cluster see them. Loop thread only.
 *
 * 1. A request joins a player at the node that simulates the scene, which keeps a mover for it (movers.h).
 * 2. The node that has the socket checks each INPUT frame's form and rate (viewer.c), and queues it. If another node
 *    simulates the scene, the queue goes there (relay.c). A socket's closing takes the same way.
 * 3. Before every third tick, the movers' poses are read, and the runner codes them as one edit.
 *
 * Players belong to an epoch. When it ends, their sockets are closed, so that their clients join again. */
#ifndef MOTE_LIVE_PLAYERS_H
#define MOTE_LIVE_PLAYERS_H

#include "server/live/instance.h"
#include "server/live/movers.h"

/* With the inputs that have arrived so far. Not for a relayed instance. */
mote_movers *mote_instance_movers(mote_instance *instance);
/* Lets the viewer of that number, which is about to join, send inputs. False when this node has no such viewer. */
bool mote_instance_expect_player(mote_instance *instance, uint64_t viewer);
/* As mote_movers_add_player. False when out of memory. */
bool mote_instance_add_player(mote_instance *instance, const mote_mover *player);
/* With `closes`, its socket is closed too, at whichever node has it. */
void mote_instance_remove_player(mote_instance *instance, const mote_mover *player, bool closes);
/* As mote_movers_move_effect. */
bool mote_instance_move_effect(mote_instance *instance, const mote_player_move *move);

/* For a restart: puts the effects of `scene` back where it has them, if any has been moved. */
void mote_instance_put_effects_back(mote_instance *instance, const mote_scene *scene);

#endif
