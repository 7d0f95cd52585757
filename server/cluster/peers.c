/* The other nodes, known by the greetings that each sends twice a second. */
#include "server/cluster/parts.h"

#include <math.h>

#define SILENT_SECONDS 2.0
#define NEWS_SECONDS 1.0
/* The quickest greeting gives the best reading of a clock, and readings age by this much each, since clocks drift. */
#define DRIFT 1e-4

const mote_peer *mote_find_peer(const mote_cluster *cluster, uint64_t node) {
    for (uint32_t i = 0; i < cluster->peer_count; i++)
        if (cluster->peers[i].node == node)
            return &cluster->peers[i];
    return NULL;
}

void mote_forget_silent_peers(mote_cluster *cluster) {
    for (uint32_t i = cluster->peer_count; i-- > 0;)
        if (mote_now() > cluster->peers[i].heard_at + SILENT_SECONDS)
            cluster->peers[i] = cluster->peers[--cluster->peer_count];
}

void mote_greet_peers(mote_cluster *cluster) {
    mote_buffer letter = {0};
    cluster->greeted_at = mote_now();
    mote_put_u8(&letter, MOTE_LETTER_HELLO);
    mote_put_f64(&letter, cluster->greeted_at);
    mote_put_f64(&letter, cluster->load);
    mote_put_u8(&letter, cluster->leaving_since != 0);
    for (uint32_t i = 0; i < MOTE_SHARDS; i++)
        mote_put_varint(&letter, cluster->seats[i].state.position);
    mote_mail_send(cluster->mail, MOTE_EVERY_NODE, &letter);
}

void mote_hear_greeting(mote_cluster *cluster, uint64_t from, mote_reader *letter) {
    mote_peer heard = {.node = from, .heard_at = mote_now()}, *known = (mote_peer *)mote_find_peer(cluster, from);
    heard.clock_ahead = mote_get_f64(letter) - heard.heard_at;
    heard.load = mote_get_f64(letter);
    heard.leaving = mote_get_u8(letter);
    for (uint32_t i = 0; i < MOTE_SHARDS; i++)
        heard.positions[i] = mote_get_varint(letter);
    if (letter->failed || (!known && cluster->peer_count == MOTE_MOST_NODES))
        return;
    if (known) {
        heard.clock_ahead = fmax(heard.clock_ahead, known->clock_ahead - DRIFT);
        *known = heard;
    } else {
        cluster->peers[cluster->peer_count++] = heard;
        /* At the next beat, so that a crowd of newcomers gets one answer. */
        cluster->greeted_at = 0;
    }
    for (uint32_t i = 0; i < MOTE_SHARDS; i++)
        mote_errands_pump(&cluster->seats[i]);
}

void mote_announce(mote_seat *seat, uint64_t position) {
    if (position <= seat->announced)
        return;
    seat->announced = position;
    seat->announced_at = mote_now();
    mote_tell_node(seat, MOTE_LETTER_NEWS, MOTE_EVERY_NODE, position);
}

bool mote_is_news_spread(const mote_seat *seat) {
    const mote_cluster *cluster = seat->cluster;
    for (uint32_t i = 0; i < cluster->peer_count && mote_now() < seat->announced_at + NEWS_SECONDS; i++)
        if (cluster->peers[i].positions[seat->index] < seat->announced)
            return false;
    return true;
}
