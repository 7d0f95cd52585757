/* Converts another program's effect, off the loop thread. Nothing is stored: the caller uploads what it keeps. */
#include "server/api/call.h"
#include "server/convert/import.h"

#include <stdlib.h>
#include <strings.h>

typedef struct {
    uv_work_t work;
    mote_call *call;
    mote_buffer bundle;
    cJSON *result;
} import_job;

static void convert(uv_work_t *work) {
    import_job *job = work->data;
    job->result = mote_run_import(&job->bundle, NULL, &job->call->error);
}

static void answer(uv_work_t *work, int status) {
    (void)status;
    import_job *job = work->data;
    if (job->result)
        mote_answer_json(job->call, 200, job->result);
    else
        mote_answer_error(job->call);
    mote_buffer_free(&job->bundle);
    free(job);
}

bool mote_post_import(mote_call *call) {
    const char *name = mote_argument(call, "name"), *scale = mote_argument(call, "scale");
    const char *up = mote_argument(call, "up"), *const *axis = mote_up_axes;
    double meters = 0;
    if (!mote_require_http(call))
        return false;
    if (scale &&
        !(mote_text_number(scale, &meters) && meters >= MOTE_LEAST_IMPORT_SCALE && meters <= MOTE_MOST_IMPORT_SCALE))
        return MOTE_REFUSE(call, 400, "scale must be a number from %g to %g", MOTE_LEAST_IMPORT_SCALE,
                           MOTE_MOST_IMPORT_SCALE);
    while (*axis && !(up && strcasecmp(*axis, up) == 0))
        axis++;
    if (up && !*axis)
        return MOTE_REFUSE(call, 400, "up must be y, -y or z");
    import_job *job = calloc(1, sizeof *job);
    if (!job)
        return mote_fail_memory(&call->error);
    job->work.data = job;
    job->call = call;
    mote_begin_import(&job->bundle, meters, *axis);
    mote_add_import_file(&job->bundle, name ? name : "imported", call->request->body, call->request->body_size);
    uv_queue_work(call->api->catalog.loop, &job->work, convert, answer);
    return true;
}
