#include "server/cluster/bus.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define MOST_URLS 16
/* A frozen server is left after three silent pings. */
#define PING_MILLISECONDS 600
#define PREPARE_MILLISECONDS 30000
#define CONFIGURATION "Mote's nats.conf, which is in share/mote once installed and in packaging/ in the source"
#define PERMISSIONS "Mote needs to publish to mote.> and $JS.API.>, and to subscribe to mote.> and _INBOX.>"
/* Among the nodes' own subjects, but no node's. */
#define CHECK_SUBJECT MOTE_MAIL_SUBJECT ".check"

/* Every failure is seen by the call that it fails, and the default handler would print. */
static void stay_silent(natsConnection *connection, natsSubscription *subscription, natsStatus status, void *data) {
    (void)connection, (void)subscription, (void)status, (void)data;
}

/* Asking libnats for its state waits for a lock that a blocked write holds, so the loop thread reads a flag. */
static void note_lost(natsConnection *connection, void *bus) {
    (void)connection;
    ((mote_bus *)bus)->connected = false;
}

static void note_found(natsConnection *connection, void *bus) {
    (void)connection;
    ((mote_bus *)bus)->connected = true;
}

static void note_closed(natsConnection *connection, void *bus) {
    note_lost(connection, bus);
    ((mote_bus *)bus)->closed = true;
}

static natsStatus set_servers(natsOptions *settings, const char *list) {
    char *copy = strdup(list), *rest = copy;
    const char *urls[MOST_URLS];
    int count = 0;
    for (char *url; count < MOST_URLS && (url = strsep(&rest, ", "));)
        if (*url)
            urls[count++] = url;
    natsStatus status = count ? natsOptions_SetServers(settings, urls, count) : NATS_INVALID_ARG;
    free(copy);
    return status;
}

static natsStatus configure(natsOptions *settings, const mote_bus_options *options, mote_bus *bus) {
    natsOptions_SetDisconnectedCB(settings, note_lost, bus);
    natsOptions_SetReconnectedCB(settings, note_found, bus);
    natsOptions_SetClosedCB(settings, note_closed, bus);
    natsOptions_SetName(settings, "mote");
    natsOptions_SetNoRandomize(settings, true);
    natsOptions_SetTimeout(settings, MOTE_BUS_WAIT_MILLISECONDS);
    natsOptions_SetWriteDeadline(settings, MOTE_BUS_WAIT_MILLISECONDS);
    natsOptions_SetPingInterval(settings, PING_MILLISECONDS);
    natsOptions_SetMaxPingsOut(settings, 2);
    natsOptions_SetMaxReconnect(settings, -1);
    natsOptions_SetReconnectWait(settings, 250);
    natsOptions_SetFailRequestsOnDisconnect(settings, true);
    natsOptions_SetSendAsap(settings, true);
    natsOptions_SetNoEcho(settings, true);
    natsOptions_SetErrorHandler(settings, stay_silent, NULL);
    natsStatus status = set_servers(settings, options->urls);
    if (status == NATS_OK && options->credentials_file)
        status = natsOptions_SetUserCredentialsFromFiles(settings, options->credentials_file, NULL);
    if (status == NATS_OK && (options->authorities_file || strncasecmp(options->urls, "tls://", 6) == 0))
        status = natsOptions_SetSecure(settings, true);
    if (status == NATS_OK && options->authorities_file)
        status = natsOptions_LoadCATrustedCertificates(settings, options->authorities_file);
    return status;
}

/* The URL is never quoted back, since it may hold a password. */
bool mote_bus_connect(mote_bus *bus, const mote_bus_options *options, mote_store_error *error) {
    natsOptions *settings = NULL;
    jsOptions stream_settings;
    jsOptions_Init(&stream_settings);
    stream_settings.Wait = MOTE_BUS_WAIT_MILLISECONDS;
    natsStatus status = natsOptions_Create(&settings);
    status = status ? status : configure(settings, options, bus);
    bus->connected = true;
    status = status ? status : natsConnection_Connect(&bus->connection, settings);
    status = status ? status : natsConnection_JetStream(&bus->streams, bus->connection, &stream_settings);
    natsOptions_Destroy(settings);
    return status == NATS_OK || MOTE_BUS_FAIL(error, "cannot connect to NATS: %s", natsStatus_GetText(status));
}

static natsStatus prepare_stream(mote_bus *bus, uint32_t index, jsErrCode *code) {
    char name[32] = MOTE_PARTS_STREAM, subjects[32] = MOTE_PARTS_SUBJECT ".>";
    if (index < MOTE_SHARDS) {
        snprintf(name, sizeof name, MOTE_LOG_STREAM, index);
        snprintf(subjects, sizeof subjects, MOTE_LOG_SUBJECT ".>", index);
    }
    jsStreamInfo *found = NULL;
    natsStatus status = js_GetStreamInfo(&found, bus->streams, name, NULL, code);
    jsStreamInfo_Destroy(found);
    if (status != NATS_NOT_FOUND)
        return status;
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = name;
    config.Subjects = (const char *[]){subjects};
    config.SubjectsLen = 1;
    config.Replicas = 3;
    /* Only the newest entry about an item matters, so NATS compacts the log as it grows. */
    config.MaxMsgsPerSubject = index < MOTE_SHARDS ? 1 : 0;
    status = js_AddStream(NULL, bus->streams, &config, NULL, code);
    config.Replicas = 1;
    return *code == JSStreamReplicasNotSupportedErr ? js_AddStream(NULL, bus->streams, &config, NULL, code) : status;
}

/* NATS answers a forbidden subject with an error on the connection, and the call that used it only times out. */
static const char *find_violation(mote_bus *bus) {
    const char *text = NULL;
    return natsConnection_GetLastError(bus->connection, &text) == NATS_NOT_PERMITTED ? text : NULL;
}

const char *mote_bus_cause(mote_bus *bus, natsStatus status) {
    return status == NATS_TIMEOUT && find_violation(bus) ? "NATS refused a subject; " PERMISSIONS
                                                         : natsStatus_GetText(status);
}

/* No call waits for an answer on the nodes' own subjects, so a refusal there would go unseen. */
static void try_own_subjects(mote_bus *bus) {
    natsSubscription *subscription = NULL;
    natsConnection_SubscribeSync(&subscription, bus->connection, CHECK_SUBJECT);
    natsConnection_Publish(bus->connection, CHECK_SUBJECT, NULL, 0);
    natsConnection_FlushTimeout(bus->connection, MOTE_BUS_WAIT_MILLISECONDS);
    natsSubscription_Destroy(subscription);
}

/* A NATS cluster that has just started answers nothing until it has elected its leaders. */
bool mote_bus_prepare_streams(mote_bus *bus, mote_store_error *error) {
    int64_t deadline = nats_Now() + PREPARE_MILLISECONDS;
    try_own_subjects(bus);
    for (uint32_t index = 0; index <= MOTE_SHARDS;) {
        jsErrCode code = 0;
        natsStatus status = prepare_stream(bus, index, &code);
        bool hopeless = status == NATS_NO_RESPONDERS && nats_Now() > deadline - PREPARE_MILLISECONDS + 3000;
        const char *violation = find_violation(bus);
        if (violation)
            return MOTE_BUS_FAIL(error, "NATS says: %.160s. " PERMISSIONS "; see " CONFIGURATION, violation);
        if (status == NATS_OK)
            index++;
        else if (hopeless || code == JSNotEnabledErr || code == JSNotEnabledForAccountErr)
            return MOTE_BUS_FAIL(error, "NATS has no JetStream for this account; start it with -c and " CONFIGURATION);
        else if (nats_Now() > deadline)
            return MOTE_BUS_FAIL(error, "cannot make Mote's streams in NATS: %s (JetStream error %d)",
                                 natsStatus_GetText(status), (int)code);
        else
            nats_Sleep(100);
    }
    return true;
}

void mote_bus_close(mote_bus *bus) {
    jsCtx_Destroy(bus->streams);
    natsConnection_Close(bus->connection);
    while (bus->connection && !bus->closed)
        nats_Sleep(1);
    natsConnection_Destroy(bus->connection);
    bus->connection = NULL;
    bus->streams = NULL;
}

uint32_t mote_shard_of(const char *scene) {
    return (uint32_t)crc32(0, (const Bytef *)scene, (uInt)strlen(scene)) % MOTE_SCENE_SHARDS;
}
