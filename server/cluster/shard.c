#include "server/cluster/shard.h"

#include "server/live/alarms.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define RENEW_SECONDS 0.5
#define READ_SECONDS 0.4
/* A holder trusts its lease for this long after it sent an entry. Others wait longer after they first saw that entry,
 * so the two never overlap, whatever the clocks say. */
#define LEASE_SECONDS 2.0
#define TAKEOVER_SECONDS 2.3
#define TIDY_SECONDS 2.0

struct mote_shard {
    mote_shard_options options;
    uv_thread_t thread;

    /* Held while NATS is used, by the shard's thread or the pipeline's. */
    uv_mutex_t work;
    mote_copy_of_shard copy;
    double progress_at, tidied_at;
    const char *fault;
    bool loaded;

    uv_mutex_t mail;
    uv_cond_t called;
    mote_log_item *first_change, *last_change;
    mote_shard_state state;
    bool is_called, stopping, handing_over;
    uint64_t successor;

    _Atomic uint64_t term, open_term, news;
    _Atomic double renewed_at, reluctance;
};

static void post_change(void *context, mote_log_item *item) {
    mote_shard *shard = context;
    uv_mutex_lock(&shard->mail);
    *(shard->first_change ? &shard->last_change->next : &shard->first_change) = item;
    shard->last_change = item;
    uv_mutex_unlock(&shard->mail);
}

static void post_state(mote_shard *shard) {
    const mote_copy_of_shard *copy = &shard->copy;
    uv_mutex_lock(&shard->mail);
    shard->state = (mote_shard_state){copy->lease.holder, copy->complete_at, copy->lease.retired,
                                      shard->term,        shard->fault,      shard->loaded};
    uv_mutex_unlock(&shard->mail);
    uv_async_send(shard->options.wake);
}

/* After any failure the log may hold more than this node knows, so it must read and take the lease again. */
static bool settle(mote_shard *shard, bool appended, double sent_at) {
    shard->fault = appended ? NULL : shard->copy.log.cause;
    if (appended)
        shard->renewed_at = sent_at;
    else
        shard->term = 0;
    shard->progress_at = mote_now();
    return appended;
}

static bool write_lease(mote_shard *shard, uint64_t holder) {
    mote_copy_of_shard *copy = &shard->copy;
    mote_lease lease = copy->lease;
    lease.holder = holder;
    double now = mote_now();
    if (!settle(shard, mote_shard_log_put_lease(&copy->log, &lease), now))
        return false;
    copy->lease = lease;
    copy->complete_at = copy->log.position;
    return true;
}

/* Each of these two returns the seconds until it should run again. */
static double follow(mote_shard *shard) {
    mote_copy_of_shard *copy = &shard->copy;
    uint64_t before = copy->log.position;
    bool read = mote_copy_catch_up(copy);
    double now = mote_now();
    shard->fault = read ? NULL : copy->log.cause;
    /* Silence counts only while the log can be reached, or an outage of NATS would move every scene. */
    if (!read || !shard->loaded || copy->log.position != before)
        shard->progress_at = now;
    shard->loaded |= read;
    double reluctance = shard->reluctance;
    bool is_mine = copy->lease.holder == shard->options.node && isfinite(reluctance);
    double due = is_mine ? now : shard->progress_at + (copy->lease.holder ? TAKEOVER_SECONDS : 0) + reluctance;
    if (!read || due > now)
        return read ? fmin(READ_SECONDS, due - now) : READ_SECONDS / 2;
    if (write_lease(shard, shard->options.node))
        shard->term = copy->log.position;
    return shard->term ? RENEW_SECONDS : READ_SECONDS / 2;
}

static double hold(mote_shard *shard) {
    mote_copy_of_shard *copy = &shard->copy;
    if (mote_now() >= shard->renewed_at + RENEW_SECONDS && !write_lease(shard, shard->options.node))
        return 0;
    if (mote_now() >= shard->tidied_at + TIDY_SECONDS) {
        shard->tidied_at = mote_now();
        if (!settle(shard, mote_copy_tidy(copy, shard->options.log_span), shard->renewed_at))
            return 0;
    }
    return shard->renewed_at + RENEW_SECONDS - mote_now();
}

static void keep_shard(void *data) {
    mote_shard *shard = data;
    uv_mutex_lock(&shard->mail);
    while (!shard->stopping) {
        bool handing_over = shard->handing_over;
        uint64_t successor = shard->successor;
        shard->is_called = shard->handing_over = false;
        uv_mutex_unlock(&shard->mail);

        uv_mutex_lock(&shard->work);
        double rest = READ_SECONDS;
        if (handing_over && shard->term) {
            shard->term = 0;
            write_lease(shard, successor);
        } else {
            rest = shard->term ? hold(shard) : follow(shard);
        }
        post_state(shard);
        uv_mutex_unlock(&shard->work);

        uv_mutex_lock(&shard->mail);
        if (!shard->is_called && rest > 0)
            uv_cond_timedwait(&shard->called, &shard->mail, (uint64_t)(rest * 1e9));
    }
    uv_mutex_unlock(&shard->mail);
}

mote_shard *mote_shard_start(const mote_shard_options *options) {
    mote_shard *shard = calloc(1, sizeof *shard);
    if (!shard)
        return NULL;
    shard->options = *options;
    shard->reluctance = INFINITY;
    shard->copy = (mote_copy_of_shard){.log = {.bus = options->bus, .shard = options->index},
                                       .assets = options->assets,
                                       .changed = post_change,
                                       .context = shard};
    if (!uv_mutex_init(&shard->work) && !uv_mutex_init(&shard->mail) && !uv_cond_init(&shard->called) &&
        !uv_thread_create(&shard->thread, keep_shard, shard))
        return shard;
    free(shard);
    return NULL;
}

static void call_and_unlock(mote_shard *shard) {
    shard->is_called = true;
    uv_cond_signal(&shard->called);
    uv_mutex_unlock(&shard->mail);
}

void mote_shard_read_now(mote_shard *shard) {
    uv_mutex_lock(&shard->mail);
    call_and_unlock(shard);
}

void mote_shard_stop(mote_shard *shard) {
    uv_mutex_lock(&shard->mail);
    shard->stopping = true;
    call_and_unlock(shard);
}

void mote_shard_hand_over(mote_shard *shard, uint64_t node) {
    shard->open_term = 0;
    uv_mutex_lock(&shard->mail);
    shard->handing_over = true;
    shard->successor = node;
    call_and_unlock(shard);
}

void mote_shard_destroy(mote_shard *shard) {
    uv_thread_join(&shard->thread);
    for (mote_log_item *item; (item = shard->first_change); mote_log_item_free(item))
        shard->first_change = item->next;
    mote_copy_free(&shard->copy);
    uv_cond_destroy(&shard->called);
    uv_mutex_destroy(&shard->mail);
    uv_mutex_destroy(&shard->work);
    free(shard);
}

mote_log_item *mote_shard_collect(mote_shard *shard, mote_shard_state *state) {
    uv_mutex_lock(&shard->mail);
    mote_log_item *changes = shard->first_change;
    shard->first_change = NULL;
    *state = shard->state;
    uv_mutex_unlock(&shard->mail);
    return changes;
}

void mote_shard_open(mote_shard *shard, uint64_t term) {
    shard->open_term = term;
}

static bool is_open(const mote_shard *shard) {
    uint64_t term = shard->term;
    return term && term == shard->open_term;
}

bool mote_shard_is_serving(const mote_shard *shard) {
    return is_open(shard) && mote_now() < shard->renewed_at + LEASE_SECONDS;
}

uint64_t mote_shard_news(const mote_shard *shard) {
    return shard->news;
}

void mote_shard_set_reluctance(mote_shard *shard, double seconds) {
    shard->reluctance = seconds;
}

static void begin(void *target) {
    uv_mutex_lock(&((mote_shard *)target)->work);
}

static void write_change(void *target, const mote_row_change *change) {
    mote_copy_stage(&((mote_shard *)target)->copy, change);
}

static bool commit(void *target, mote_store_error *error) {
    mote_shard *shard = target;
    mote_copy_of_shard *copy = &shard->copy;
    double now = copy->staged.count ? mote_now() : shard->renewed_at;
    bool tried = is_open(shard), committed = tried && settle(shard, mote_copy_commit(copy), now);
    if (committed && copy->is_news)
        shard->news = copy->log.position;
    *error = (mote_store_error){.unsure = true};
    if (!committed) {
        snprintf(error->text, sizeof error->text, "%s", tried ? copy->log.cause : "this node has lost its lease");
        mote_shard_read_now(shard);
    }
    mote_copy_unstage(copy);
    uv_mutex_unlock(&shard->work);
    return committed;
}

mote_journal mote_shard_journal(mote_shard *shard) {
    return (mote_journal){begin, write_change, commit, shard};
}
