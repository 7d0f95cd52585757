#include "server/cluster/shard_log.h"

#include "server/cluster/item_format.h"

#include <cjson/cJSON.h>
#include <inttypes.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <string.h>

#define FORMAT 1
#define SUBJECT_SIZE 128
#define COMPACTED_AT_ONCE 32

typedef enum { LEASE, WHOLE, IN_PARTS, GONE } form;

typedef struct {
    uint64_t position; /* 0 for none */
    char subject[SUBJECT_SIZE];
    mote_buffer data;
} message;

static bool fail(mote_shard_log *log, const char *cause) {
    log->cause = cause;
    return false;
}

static bool decode_message(const cJSON *json, message *found) {
    const char *subject = cJSON_GetStringValue(cJSON_GetObjectItem(json, "subject"));
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(json, "data"));
    const cJSON *position = cJSON_GetObjectItem(json, "seq");
    size_t length = text ? strlen(text) : 0;
    if (!subject || !cJSON_IsNumber(position) || length < 4 || length % 4)
        return false;
    found->position = (uint64_t)position->valuedouble;
    snprintf(found->subject, sizeof found->subject, "%s", subject);
    uint8_t *bytes = mote_put_space(&found->data, length / 4 * 3);
    if (!bytes || EVP_DecodeBlock(bytes, (const uint8_t *)text, (int)length) < 0)
        return false;
    found->data.size -= (text[length - 1] == '=') + (text[length - 2] == '=');
    return true;
}

/* libnats asks for "the next message" only of any replica, which may be behind. This asks the stream's leader. */
static bool get_next(mote_shard_log *log, uint64_t from, message *found) {
    char subject[SUBJECT_SIZE], request[SUBJECT_SIZE];
    snprintf(subject, sizeof subject, "$JS.API.STREAM.MSG.GET." MOTE_LOG_STREAM, log->shard);
    int size = snprintf(request, sizeof request, "{\"seq\":%" PRIu64 ",\"next_by_subj\":\">\"}", from);
    natsMsg *reply = NULL;
    natsStatus status = log->bus->connected ? natsConnection_Request(&reply, log->bus->connection, subject, request,
                                                                     size, MOTE_BUS_WAIT_MILLISECONDS)
                                            : NATS_CONNECTION_DISCONNECTED;
    if (status != NATS_OK)
        return fail(log, mote_bus_cause(log->bus, status));
    cJSON *json = cJSON_ParseWithLength(natsMsg_GetData(reply), (size_t)natsMsg_GetDataLength(reply));
    natsMsg_Destroy(reply);
    const cJSON *code = cJSON_GetObjectItem(cJSON_GetObjectItem(json, "error"), "err_code");
    bool read =
        code ? code->valueint == JSNoMessageFoundErr : decode_message(cJSON_GetObjectItem(json, "message"), found);
    cJSON_Delete(json);
    return read || fail(log, "the stream is not available");
}

static bool gather_parts(mote_shard_log *log, mote_reader *in, mote_buffer *bytes) {
    while (mote_remaining(in) && !in->failed) {
        natsMsg *part = NULL;
        if (js_GetMsg(&part, log->bus->streams, MOTE_PARTS_STREAM, mote_get_varint(in), NULL, NULL) != NATS_OK)
            return fail(log, "part of an item cannot be read");
        mote_put_bytes(bytes, natsMsg_GetData(part), (size_t)natsMsg_GetDataLength(part));
        natsMsg_Destroy(part);
    }
    return true;
}

static const char *name_of(const message *entry) {
    const char *dot = strrchr(entry->subject, '.');
    return dot ? dot + 1 : "";
}

static void read_barrier(mote_reader *in, mote_barrier *barrier) {
    if (!mote_remaining(in))
        return;
    barrier->position = mote_get_varint(in);
    const char *hash = mote_get_string(in);
    snprintf(barrier->hash, sizeof barrier->hash, "%s", hash ? hash : "");
}

static bool read_entry(mote_shard_log *log, const message *found, mote_entry_read *entry) {
    mote_reader in = mote_read(found->data.data, found->data.size);
    if (mote_get_u8(&in) != FORMAT)
        return fail(log, "the log was written by a newer release of Mote");
    uint8_t shape = mote_get_u8(&in);
    snprintf(entry->name, sizeof entry->name, "%s", name_of(found));
    entry->position = found->position;
    entry->kind = shape == LEASE ? MOTE_ENTRY_LEASE : shape == GONE ? MOTE_ENTRY_GONE : MOTE_ENTRY_ITEM;
    if (shape == LEASE) {
        entry->lease.holder = mote_get_u64(&in);
        entry->lease.retired = mote_get_varint(&in);
        entry->lease.horizon = mote_get_varint(&in);
        read_barrier(&in, &entry->lease.barrier);
    } else if (shape == WHOLE) {
        mote_put_bytes(&entry->bytes, in.at, mote_remaining(&in));
    } else if (shape == IN_PARTS && !gather_parts(log, &in, &entry->bytes)) {
        return false;
    }
    return (shape <= GONE && !in.failed && !entry->bytes.failed) || fail(log, "an entry of the log cannot be read");
}

bool mote_shard_log_read(mote_shard_log *log, mote_entry_read *entry) {
    message found = {0};
    *entry = (mote_entry_read){0};
    bool read = get_next(log, log->position + 1, &found) && (!found.position || read_entry(log, &found, entry));
    mote_buffer_free(&found.data);
    return read;
}

/* The position that it took, or 0. With `follows` 0 it is not fenced. */
static uint64_t publish(mote_shard_log *log, const char *subject, const void *bytes, size_t size, uint64_t follows) {
    jsPubOptions options;
    jsPubOptions_Init(&options);
    options.ExpectLastSeq = follows;
    jsPubAck *receipt = NULL;
    jsErrCode code = 0;
    natsStatus status = log->bus->connected
                            ? js_Publish(&receipt, log->bus->streams, subject, bytes, (int)size, &options, &code)
                            : NATS_CONNECTION_DISCONNECTED;
    uint64_t position = status == NATS_OK ? receipt->Sequence : 0;
    jsPubAck_Destroy(receipt);
    if (!position)
        fail(log,
             code == JSStreamWrongLastSequenceErr ? "another node has taken over" : mote_bus_cause(log->bus, status));
    return position;
}

/* Frees `data`. */
static bool append(mote_shard_log *log, const char *subject, mote_buffer *data) {
    uint64_t position =
        data->failed ? fail(log, "out of memory") : publish(log, subject, data->data, data->size, log->position);
    mote_buffer_free(data);
    /* An empty stream has no entry to follow, so there the first to arrive wins. */
    if (position && position != log->position + 1)
        return fail(log, "another node has taken over");
    log->position += position != 0;
    return position != 0;
}

static mote_buffer begin_entry(form shape) {
    mote_buffer data = {0};
    mote_put_u8(&data, FORMAT);
    mote_put_u8(&data, (uint8_t)shape);
    return data;
}

bool mote_shard_log_put_lease(mote_shard_log *log, const mote_lease *lease) {
    char subject[SUBJECT_SIZE];
    snprintf(subject, sizeof subject, MOTE_LOG_SUBJECT ".lease", log->shard);
    mote_buffer data = begin_entry(LEASE);
    mote_put_u64(&data, lease->holder);
    mote_put_varint(&data, lease->retired);
    mote_put_varint(&data, lease->horizon);
    if (lease->barrier.position) {
        mote_put_varint(&data, lease->barrier.position);
        mote_put_string(&data, lease->barrier.hash);
    }
    return append(log, subject, &data);
}

/* Gives the position of the first part, or 0. Parts mean nothing until an entry names them, so they need no fence. */
static uint64_t put_parts(mote_shard_log *log, const char *subject, const uint8_t *bytes, size_t size,
                          mote_buffer *list) {
    uint64_t first = 0;
    for (size_t at = 0; at < size; at += MOTE_BUS_PIECE) {
        uint64_t position =
            publish(log, subject, bytes + at, size - at < MOTE_BUS_PIECE ? size - at : MOTE_BUS_PIECE, 0);
        if (!position)
            return 0;
        first = first ? first : position;
        mote_put_varint(list, position);
    }
    return first;
}

static uint64_t end_of_parts(mote_shard_log *log, const char *subject) {
    natsMsg *last = NULL;
    js_GetLastMsg(&last, log->bus->streams, MOTE_PARTS_STREAM, subject, NULL, NULL);
    uint64_t end = last ? natsMsg_GetSequence(last) + 1 : 0;
    natsMsg_Destroy(last);
    return end;
}

/* Parts older than a committed entry are never needed again, so this is safe even for a node that has been deposed. */
static void drop_parts_before(mote_shard_log *log, const char *subject, uint64_t position) {
    jsOptions options;
    jsOptions_Init(&options);
    options.Wait = MOTE_BUS_WAIT_MILLISECONDS;
    options.Stream.Purge.Subject = subject;
    options.Stream.Purge.Sequence = position;
    js_PurgeStream(log->bus->streams, MOTE_PARTS_STREAM, &options, NULL);
}

bool mote_shard_log_put_item(mote_shard_log *log, const char *name, const uint8_t *bytes, size_t size) {
    char subject[SUBJECT_SIZE], parts[SUBJECT_SIZE];
    snprintf(subject, sizeof subject, MOTE_LOG_SUBJECT ".item.%s", log->shard, name);
    snprintf(parts, sizeof parts, MOTE_PARTS_SUBJECT ".%u.%s", log->shard, name);
    form shape = !size ? GONE : size <= MOTE_BUS_PIECE ? WHOLE : IN_PARTS;
    mote_buffer data = begin_entry(shape);
    uint64_t needed_from = shape == GONE ? end_of_parts(log, parts) : 0;
    if (shape == WHOLE)
        mote_put_bytes(&data, bytes, size);
    if (shape == IN_PARTS && !(needed_from = put_parts(log, parts, bytes, size, &data))) {
        mote_buffer_free(&data);
        return false;
    }
    if (!append(log, subject, &data))
        return false;
    /* NATS takes a limit of 1 for no limit. */
    if (needed_from > 1)
        drop_parts_before(log, parts, needed_from);
    return true;
}

static void drop_entry(mote_shard_log *log, uint64_t position) {
    char stream[SUBJECT_SIZE];
    snprintf(stream, sizeof stream, MOTE_LOG_STREAM, log->shard);
    js_DeleteMsg(log->bus->streams, stream, position, NULL, NULL);
}

static bool drop_deletion(mote_shard_log *log, uint64_t position, mote_lease *lease) {
    lease->horizon = position > lease->horizon ? position : lease->horizon;
    if (!mote_shard_log_put_lease(log, lease))
        return false;
    drop_entry(log, position);
    return true;
}

/* A leader that has been deposed, or a stream set to keep more, may offer an entry that a later one has replaced. */
static bool renew_entry(mote_shard_log *log, message *entry, uint64_t *newest) {
    if (!newest || *newest > entry->position) {
        drop_entry(log, entry->position);
        return true;
    }
    if (!append(log, entry->subject, &entry->data))
        return false;
    *newest = log->position;
    return true;
}

bool mote_shard_log_compact(mote_shard_log *log, uint64_t span, mote_lease *lease,
                            uint64_t *(*newest)(void *context, const char *name), void *context) {
    bool sound = true, is_old = log->position > span;
    for (int count = 0; sound && is_old && count < COMPACTED_AT_ONCE; count++) {
        message first = {0};
        is_old = get_next(log, 1, &first) && first.data.size >= 2 && first.position + span < log->position;
        if (is_old && first.data.data[1] == GONE)
            sound = drop_deletion(log, first.position, lease);
        else if (is_old)
            sound = renew_entry(log, &first, first.data.data[1] == LEASE ? NULL : newest(context, name_of(&first)));
        mote_buffer_free(&first.data);
    }
    return sound;
}
