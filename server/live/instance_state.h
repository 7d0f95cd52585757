/* The inside of a scene instance. Loop thread only. Calls go one way, down this list:
 *
 *   instance.c        what the rest of the server asks of an instance
 *   tasks.c           when its runner works, and what becomes of the output
 *   accounting.c      what its owner is told of its world and its failures
 *   early_answers.c   inspections during a long prewarming or waking
 *   epoch.c           its state, its runner, and sleep
 *   players.c         its players, and their frames of moves
 *   encoding.c        its snapshot encoders, with encoding_costs.c
 *   relay.c           its viewers at other nodes
 *   confirmations.c   how often viewers are written to
 *   audience.c, stream.c, cursor.c, baseline.c
 *
 * The last four do not know the instance. When they need a task they call mote_request_task, which sets its alarm. */
#ifndef MOTE_LIVE_INSTANCE_STATE_H
#define MOTE_LIVE_INSTANCE_STATE_H

#include "server/live/audience.h"
#include "server/live/movers.h"
#include "server/live/runner.h"

/* epoch.c has the table of changes that may happen, and relies on this order: the states with a runner come together.
 */
typedef enum {
    /* No runner. */
    MOTE_INSTANCE_ASLEEP,
    MOTE_INSTANCE_BETWEEN_EPOCHS, /* awake between two epochs; the next is tried at `next_task_at` */
    MOTE_INSTANCE_RELAYING,       /* awake, and another node simulates it */
    /* The loop thread owns the runner. */
    MOTE_INSTANCE_WAITING, /* for `next_task_at`, or for new input */
    /* A task is on the pool, and owns the runner. */
    MOTE_INSTANCE_RUNNING,
    MOTE_INSTANCE_FALLING_ASLEEP, /* the task compresses the world too */
    MOTE_INSTANCE_RESTARTING,     /* its output will be thrown away, and a new epoch begun */
    /* It is freed once no task refers to it. */
    MOTE_INSTANCE_DESTROYED,
} mote_instance_state;

/* What a sleeping instance keeps. With no `world`, it wakes from its document. */
typedef struct {
    mote_buffer world; /* see compressed_world.h */
    double tick_time;  /* when that world's tick was due */
    uint32_t take;     /* with `recorded`, its place in a recording: see mote_runner */
    mote_reader recorded;
} mote_sleep_state;

/* Another node that has viewers of a scene simulated here. */
typedef struct mote_downstream {
    uint64_t node, sequence; /* that of the last OUTPUT sent to it */
    double heard_at;
    mote_remote_audience audience;
    /* For each stream, the number of a request for a baseline: its latest (0 when it wants none of the stream), the one
     * that the current task answers, and the last that was answered. */
    uint64_t requested[MOTE_STREAMS], answering[MOTE_STREAMS], answered[MOTE_STREAMS];
    struct mote_downstream *next;
} mote_downstream;

/* The node that simulates a scene relayed here. */
typedef struct {
    uint64_t node;                                            /* 0 for a scene that is simulated here */
    uint64_t sequence;                                        /* of its last OUTPUT */
    uint64_t requested[MOTE_STREAMS], answered[MOTE_STREAMS]; /* as in mote_downstream */
} mote_upstream;

struct mote_instance {
    mote_scheduler *scheduler;
    mote_instance_hooks hooks;
    mote_instance_state state;
    uint32_t references; /* its owner's, and a task's */
    float speed;
    uint64_t edits_queued;

    /* When it has something to do. */
    mote_wakeup wakeup;
    double next_task_at, housekeeping_at, last_used_at;
    mote_deferral deferral;

    /* The current epoch, and what waits for its next task. */
    mote_runner *runner;
    double epoch_began;
    mote_task task;
    mote_commands commands;
    mote_inspection *inspections, *last_inspection; /* all that no task has finished with, oldest first */
    double early_answers_at;

    /* What its tasks have reported. */
    uint64_t tick;
    uint32_t particles;
    float pace, logged_pace;
    double pace_logged_at, busy_seconds;

    mote_sleep_state sleep;
    mote_audience audience;
    mote_movers movers;
    mote_buffer closings;   /* see players.c */
    bool has_moved_effects; /* since the last restart */
    uint64_t moved_tick;    /* the tick of the last frame of moves */
    bool is_still;          /* that frame was empty */
    mote_tier_encoders encoders;
    mote_downstream *downstream;
    mote_upstream upstream;
};

/* tasks.c */
/* Starts a task if one is due, and sets the alarm. Call it after anything that may bring either forward. */
void mote_instance_schedule(mote_instance *instance);
void mote_instance_on_alarm(void *data);

/* accounting.c. Call the first when a task has ended well, before its inspections are answered, and the second when one
 * has failed. */
void mote_instance_report_world(mote_instance *instance);
void mote_instance_recover_or_stop(mote_instance *instance);

/* early_answers.c */
/* Before each task. */
void mote_early_answers_begin(mote_instance *instance, double now);
/* When mote_early_answers_give next has something to do, or infinity. */
double mote_early_answers_time(const mote_instance *instance);
/* The callbacks may call anything in instance.h. */
void mote_early_answers_give(mote_instance *instance, double now);

/* epoch.c */
void mote_instance_set_state(mote_instance *instance, mote_instance_state state);
bool mote_instance_has_task(const mote_instance *instance);
/* Keeps the scheduler's totals in step too. */
void mote_instance_set_figures(mote_instance *instance, uint32_t particles, float pace);
mote_scene_progress mote_instance_stored_progress(const mote_instance *instance);
/* Begins at `progress`, unless it kept a world through sleep. It is then WAITING, RELAYING or, out of memory, STARTING.
 */
void mote_instance_begin_epoch(mote_instance *instance, mote_scene_progress progress);
/* `next` is ASLEEP, STARTING or DESTROYED. */
void mote_instance_end_epoch(mote_instance *instance, mote_instance_state next);
/* Begins again from the document, now or when its task has finished. */
void mote_instance_replace_epoch(mote_instance *instance);
/* After a task has failed. */
void mote_instance_recover(mote_instance *instance);
/* Takes `sleep` in place of what it kept. */
void mote_instance_set_sleep_state(mote_instance *instance, mote_sleep_state sleep);
/* Its owner may destroy it before this returns. */
void mote_instance_fall_asleep(mote_instance *instance);
/* Answers the oldest `count`. Their callbacks may call anything in instance.h. */
void mote_instance_answer_inspections(mote_instance *instance, uint32_t count, bool was_read);
void mote_instance_release(mote_instance *instance);

/* players.c */
/* Takes the inputs that viewers here have queued, or sends them upstream. */
void mote_players_pass_on_inputs(mote_instance *instance);
/* Takes such a queue, whose inputs count as arriving now if it `is_remote`. */
void mote_players_take_inputs(mote_instance *instance, mote_reader inputs, bool is_remote);
/* Queues the commands for what has changed by `time`. Returns whether there was any. */
bool mote_players_queue_frame(mote_instance *instance, double time);
/* Does that if the task that is about to start is due a frame. */
void mote_players_add_input(mote_instance *instance, mote_task_input *input, double now);
/* Appends the numbers of the viewers here that may have players; and notes that those of such a list are still there.
 */
void mote_players_list_sockets(mote_instance *instance, mote_buffer *out);
void mote_players_note_sockets(mote_instance *instance, mote_reader sockets, double now);
void mote_players_close_socket(mote_instance *instance, uint64_t number, uint16_t code);
void mote_players_housekeep(mote_instance *instance, double now);
void mote_players_remove_all(mote_instance *instance);
/* Forgets them, and closes their sockets. */
void mote_players_end_epoch(mote_instance *instance);

/* encoding.c */
/* Starts and drops encoders as the input's streams need, and lends them to the task. */
void mote_encoders_add_input(mote_instance *instance, mote_task_input *input, double now);
/* Sends what the task captured to be encoded. */
void mote_encoders_take_output(mote_instance *instance, const mote_task_output *output);
/* Not while a task has the runner. */
void mote_encoders_drop(mote_instance *instance);

/* encoding_costs.c */
void mote_encoders_note_task(mote_instance *instance);
/* These two follow an encoding. The second sets every tier's stretch, and the audience's forecast. */
void mote_encoder_note_costs(mote_tier_encoder *encoder);
void mote_encoders_review(mote_instance *instance, mote_tier_encoder *measured, double now);

/* relay.c */
void mote_relay_add_input(mote_instance *instance, mote_task_input *input);
void mote_relay_send_output(mote_instance *instance, const mote_task_output *output);
void mote_relay_send_snapshots(mote_instance *instance, uint32_t tier, const mote_stream_output *output,
                               mote_snapshot_delivery kind);
void mote_relay_drop_downstream(mote_instance *instance, double heard_before);
void mote_relay_send_inputs(mote_instance *instance, const mote_buffer *inputs);
/* At whichever downstream node has that viewer. */
void mote_relay_close_socket(mote_instance *instance, uint64_t viewer, uint16_t code);
void mote_relay_subscribe(mote_instance *instance);
/* To its listeners at all nodes but `from`, the node that it came from or 0. */
void mote_relay_broadcast(mote_instance *instance, mote_message *event, uint64_t from);
void mote_relay_housekeep(mote_instance *instance, double now);
/* True for a subscription, which keeps the scene awake. */
bool mote_relay_receive(mote_instance *instance, uint64_t from, double clock_ahead, mote_reader packet);

/* confirmations.c */
bool mote_instance_has_large_audience(const mote_instance *instance);
bool mote_instance_confirms_every_tick(const mote_instance *instance);
/* Otherwise, how many times further apart than usual its confirmations are. */
uint32_t mote_instance_slowdown(const mote_instance *instance);
/* How many groups the viewers of the stream `index` are written to in; 1 when all get each message at once. */
uint32_t mote_instance_viewer_groups(const mote_instance *instance, uint32_t index, bool urgent);

#endif
