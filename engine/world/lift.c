#include "engine/world/lift.h"

#include "engine/solvers/liquid/limits.h"

/* In spacings. A column is wide enough to hold a particle of each layer, and ends at a gap of this height. */
#define COLUMN_WIDTH 1.5f
#define WIDEST_GAP 2.0f
/* The edge of a pool may cut off a column with nothing at its foot, so the columns are laid out several ways. */
#define LAYOUTS 3

typedef struct {
    float across, along, height;
    uint32_t point;
} entry;

float mote_liquid_spacing(const mote_step_plan *plan) {
    const mote_solver *solver = MOTE_WIDE(mote_solver_list)[plan->solver.kind];
    if (solver != &MOTE_WIDE(mote_liquid_solver))
        return 0;
    const float *spacing = mote_field_in(mote_type_field(&solver->type, "spacing"), plan->solver.parameters);
    return *spacing * plan->solver.frame.scale;
}

static bool comes_before(const entry *a, const entry *b) {
    return a->across != b->across   ? a->across < b->across
           : a->along != b->along   ? a->along < b->along
           : a->height != b->height ? a->height < b->height
                                    : a->point < b->point;
}

static void sink(entry *heap, uint32_t count, uint32_t at) {
    entry sinking = heap[at];
    for (uint32_t child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && comes_before(&heap[child], &heap[child + 1]);
        if (comes_before(&heap[child], &sinking))
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

/* Heapsort, since the engine has no C library. */
static void sort(entry *entries, uint32_t count) {
    for (uint32_t i = count / 2; i > 0; i--)
        sink(entries, count, i - 1);
    for (; count > 1; count--) {
        entry last = entries[0];
        entries[0] = entries[count - 1];
        entries[count - 1] = last;
        sink(entries, count - 1, 0);
    }
}

/* Lists the points column by column, from the bottom up. `offset` shifts the columns, in widths. */
static void stack(const mote_step_plan *plan, const mote_carried *points, uint32_t count, float offset,
                  entry *entries) {
    float width = COLUMN_WIDTH * mote_liquid_spacing(plan);
    mote_vec3 up = mote_scale(mote_normalize(plan->acceleration), -1);
    mote_vec3 across = mote_normalize(mote_cross(up, (mote_vec3){up.z * up.z > 0.5f, 0, up.z * up.z <= 0.5f}));
    mote_vec3 along = mote_cross(up, across);
    for (uint32_t i = 0; i < count; i++)
        entries[i] = (entry){(float)mote_floor(mote_dot(points[i].from, across) / width + offset),
                             (float)mote_floor(mote_dot(points[i].from, along) / width + offset),
                             mote_dot(points[i].from, up), i};
    sort(entries, count);
}

static bool is_pushed(const mote_carried *point) {
    return mote_dot(point->push, point->push) > 0;
}

static void pass_pushes_up(mote_carried *points, const entry *entries, uint32_t count, float widest_gap) {
    for (const entry *at = entries + 1; at < entries + count; at++)
        if (!is_pushed(&points[at->point]) && at->across == at[-1].across && at->along == at[-1].along &&
            at->height - at[-1].height <= widest_gap)
            points[at->point].push = points[at[-1].point].push;
}

bool mote_lift_liquid(const mote_step_plan *plan, mote_carried *points, uint32_t count) {
    entry *entries = mote_allocate(count * sizeof *entries);
    if (!entries)
        return false;
    for (mote_carried *point = points; point < points + count; point++)
        point->push = point->is_lying ? mote_sub(point->end, point->to) : (mote_vec3){0};
    for (int layout = 0; layout < LAYOUTS; layout++) {
        stack(plan, points, count, (float)layout / LAYOUTS, entries);
        pass_pushes_up(points, entries, count, WIDEST_GAP * mote_liquid_spacing(plan));
    }
    for (mote_carried *point = points; point < points + count; point++)
        if (!point->is_placed && is_pushed(point)) {
            point->to = mote_add(point->to, point->push);
            point->is_placed = true;
        }
    mote_release(entries);
    return true;
}
