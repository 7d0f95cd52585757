#include "server/handler.h"

#include "server/live/viewer.h"

_Static_assert(MOTE_MESSAGE_HEADROOM >= MOTE_WEBSOCKET_HEADROOM, "a WebSocket writes its header before the payload");

static void write_binary(void *ws, mote_message *message) {
    mote_websocket_write_binary(ws, message->payload, message->size);
}

static bool send_event(void *ws, mote_message *text, size_t limit) {
    text->holders++;
    return mote_websocket_send_event(ws, text->payload, text->size, text, limit);
}

static void *admit(void *api, mote_request *request, mote_websocket *ws, uint64_t *viewer_number) {
    static const mote_socket_ops socket_ops = {
        mote_websocket_can_write, mote_websocket_await_writable, write_binary, send_event,
        mote_websocket_close,     mote_websocket_ping_often};
    mote_admission given;
    if (!mote_api_admit(api, request, &given))
        return NULL;
    mote_viewer_settings terms = {&socket_ops, ws,         given.mode, given.events,
                                  given.grant, given.role, given.tier, given.may_have_many_players};
    mote_viewer *viewer = mote_viewer_join(given.instance, &terms);
    if (viewer)
        *viewer_number = mote_viewer_number(viewer);
    else
        mote_refuse_for_memory(request);
    return viewer;
}

static void resume(void *viewer) {
    mote_viewer_resume(viewer);
}

static const char *receive(void *viewer, const uint8_t *message, size_t size) {
    return mote_viewer_receive(viewer, message, size);
}

static void leave(void *viewer) {
    mote_viewer_leave(viewer);
}

static void release_event(void *event) {
    mote_message_release(event);
}

mote_net_handler mote_handler_for(mote_api *api) {
    return (mote_net_handler){mote_api_handle, admit, mote_api_body_limit, api, resume, receive, leave, release_event};
}
