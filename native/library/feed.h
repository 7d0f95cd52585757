/* The inside of a source: what all share, and the two feeds that pictures come from. */
#ifndef MOTE_FEED_H
#define MOTE_FEED_H

#include "native/client/client.h"
#include "native/library/files.h"
#include "native/library/own_copies.h"
#include "native/library/own_player.h"
#include "native/library/source.h"

typedef struct {
    uint32_t serial;
    mote_layer_form form;
    cJSON *json;
    char *look;
} mote_named_system;

/* A picture in the terms of mote.h. Zeroed, it is ready. */
typedef struct {
    mote_moment moment;
    mote_named_system *systems;
    uint32_t system_count;
    char *stage;
    uint32_t described_revision;
    mote_layer *layers;
    const mote_layer **pointers;
    uint32_t layer_capacity, pointer_capacity;
    mote_source_player *players;
    const mote_source_player **player_pointers;
    uint32_t player_capacity, player_pointer_capacity;
} mote_layering;

/* False when out of memory. */
bool mote_lay_out(mote_layering *layering, const mote_picture *picture);
/* The same. The moment then points into `players`. */
bool mote_lay_out_players(mote_layering *layering, const mote_player_info *players, uint32_t count);
void mote_layering_free(mote_layering *layering);

typedef struct {
    /* Brings the status up to date, and returns a new picture or NULL. `*shown` is the tick to show, with its fraction.
     */
    const mote_picture *(*update)(mote_source *source, double until, double *shown);
    bool (*request)(mote_source *source, uint64_t id, const char *method, const char *path, const cJSON *body);
    const void *(*asset)(mote_source *source, const char *hash, size_t *size);
    bool (*seek)(mote_source *source, uint64_t tick);
    bool (*set_speed)(mote_source *source, double speed);
    void (*close)(mote_source *source);
    /* Of the source's own player, made at that time by mote_os_seconds. */
    void (*move)(mote_source *source, const mote_player_move *move, double time);
    /* Valid until the next update. */
    const mote_player_info *(*players)(mote_source *source, uint32_t *count);
} mote_feed;

typedef struct mote_held_event mote_held_event;

struct mote_source {
    const mote_feed *feed; /* NULL when it failed at once */
    void *state;           /* the feed's own */
    double work_seconds;
    mote_detail_limit detail;
    bool limits_detail;
    const mote_picture *picture;
    mote_layering layering;
    mote_source_status status;
    char error[MOTE_COMPLAINT_SIZE];
    uint64_t last_request;
    mote_own_player player;
    mote_own_copies copies;
    mote_held_event *coming, **coming_end, *shown, *unread;
};

/* Each sets `feed` and `state`, or fails the source. `bytes` is NULL to load `name`. */
void mote_open_remote(mote_source *source, const char *url, const mote_source_options *options);
void mote_open_local(mote_source *source, const char *name, const void *bytes, size_t size,
                     const mote_source_options *options);

void mote_source_fail(mote_source *source, const char *cause);
/* These are handed out by the update that is running, or else the next. */
void mote_source_tell(mote_source *source, const char *name, uint64_t request, int status, const cJSON *json);
void mote_source_refuse(mote_source *source, uint64_t request, const mote_error *error);

#endif
