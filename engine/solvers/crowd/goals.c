/* Where members want to go. No goal remembers anything, so a crowd's whole state is its particles. */
#include "engine/shapes/shape.h"
#include "engine/solvers/crowd/crowd.h"

/* The most colliders that members consider hiding behind: those nearest to the threat. */
#define MOST_COVERS 16

/* Every type of goal uses some of these. */
typedef struct {
    mote_placement placement;
    float weight, radius, sprint;
    mote_vec3 place;
    mote_keys points;
    bool stop, closed;
} goal;

/* What one goal asks of a chunk. */
typedef struct {
    vec3w steering[MOTE_VECTORS];
    floatw haste[MOTE_VECTORS], limit[MOTE_VECTORS];
} goal_request;

typedef struct {
    const goal *aim;
    const mote_members *members;
    mote_frame frame;
    float radius;
} pursuit;

#define GOAL_FIELDS                                                                                                    \
    MOTE_TITLE,                                                                                                        \
        MOTE_FIELD(NUMBER, goal, weight, "", "How strongly it steers, beside the crowd's other weights.",              \
                   .initial = {1}, .max = 100),                                                                        \
        MOTE_PLACEMENT_FIELDS("Only members inside this shape heed it.", MOTE_OPTIONAL)
#define PLACE(name, help) MOTE_FIELD_AS(name, VECTOR, goal, place, "m", help, MOTE_ANY_PLACE)
#define RADIUS(usual, least, help)                                                                                     \
    MOTE_FIELD(NUMBER, goal, radius, "m", help, .initial = {usual}, .min = (least), .max = MOTE_MAX_METERS)

static const mote_field seek_fields[] = {
    PLACE("target", "Where they go."),
    RADIUS(0, 0, "Within this distance they have arrived, and go as they like."),
    MOTE_FIELD(BOOL, goal, stop, "", "Brakes so as to come to rest on arriving."),
    GOAL_FIELDS,
};

static const mote_field flee_fields[] = {
    PLACE("from", "Where the threat is."),
    RADIUS(2, 1e-3, "Beyond this distance they feel safe."),
    MOTE_FIELD(NUMBER, goal, sprint, "", "Multiplies their speed near the threat.", .initial = {2}, .min = 1,
               .max = 100),
    GOAL_FIELDS,
};

static const mote_field follow_fields[] = {
    MOTE_FIELD(TRACK, goal, points, "m", "The places that the path goes through, in order.", MOTE_ANY_PLACE,
               .flags = MOTE_UNTIMED),
    RADIUS(0.5f, 1e-3, "Half the path's width."),
    MOTE_FIELD(BOOL, goal, closed, "", "Joins the last point to the first. Without it they stop at the last."),
    GOAL_FIELDS,
};

static const mote_field hide_fields[] = {PLACE("from", "Where the threat is."), GOAL_FIELDS};

static mote_vec3 place_in(const pursuit *task, mote_vec3 point) {
    point = mote_frame_point(&task->frame, point);
    const float far = MOTE_STATE_LIMIT;
    return (mote_vec3){mote_clamp(point.x, -far, far), mote_clamp(point.y, -far, far), mote_clamp(point.z, -far, far)};
}

MOTE_INLINE vec3w flattened(const pursuit *task, vec3w a) {
    return crowd_flatten(task->members->crowd, task->members->binding, a);
}

MOTE_INLINE vec3w way_to(const pursuit *task, uint32_t i, vec3w place) {
    return flattened(task, vec3w_sub(place, chunk_vector(&task->members->chunk, MOTE_X, i)));
}

/* It closes the last of the way at 1/s, which with the members' eagerness is critically damped. */
MOTE_INLINE floatw stopping_speed(const pursuit *task, floatw distance) {
    return floatw_min(distance, floatw_sqrt(task->members->agility * distance));
}

static void seek(const pursuit *task, goal_request *out) {
    vec3w target = vec3w_splat(place_in(task, task->aim->place));
    for (uint32_t i = 0; i < task->members->vectors; i++) {
        vec3w way = way_to(task, i, target);
        floatw left = floatw_at_least(vec3w_length(way) - task->radius, 0);
        out->steering[i] = vec3w_scale(vec3w_normalize(way, (vec3w){0}), floatw_clamp(4 * left / task->radius, 0, 1));
        if (task->aim->stop)
            out->limit[i] = stopping_speed(task, left);
    }
}

static void flee(const pursuit *task, goal_request *out) {
    vec3w threat = vec3w_splat(place_in(task, task->aim->place));
    for (uint32_t i = 0; i < task->members->vectors; i++) {
        vec3w way = way_to(task, i, threat);
        floatw fear = floatw_clamp(3 * (1 - vec3w_length(way) / task->radius), 0, 1);
        out->steering[i] = vec3w_scale(vec3w_normalize(way, (vec3w){0}), -fear);
        out->haste[i] = 1 + (task->aim->sprint - 1) * fear;
    }
}

static mote_vec3 path_point(const pursuit *task, uint32_t index) {
    const float *row = task->aim->points.rows + 4 * (size_t)(index % task->aim->points.count);
    return place_in(task, (mote_vec3){row[1], row[2], row[3]});
}

/* Takes the stretch from `start` to `end` for the members that it suits better than any before it. */
static void try_stretch(const pursuit *task, mote_vec3 start, mote_vec3 end, bool is_last, floatw *best,
                        goal_request *out) {
    const mote_members *members = task->members;
    vec3w stretch = flattened(task, vec3w_splat(mote_sub(end, start))), tangent = vec3w_normalize(stretch, (vec3w){0});
    floatw length = vec3w_length(stretch), radius = floatw_splat(task->radius);
    for (uint32_t i = 0; i < members->vectors; i++) {
        /* Measuring from a point ahead starts each turn before the corner. */
        vec3w way = vec3w_along(way_to(task, i, vec3w_splat(start)), members->heading[i], -radius);
        floatw along = -vec3w_dot(way, tangent);
        way = vec3w_along(way, tangent, floatw_min(floatw_at_least(along, 0), length));
        floatw distance = vec3w_length(way);
        /* Where a path crosses or runs beside itself, a member keeps to the stretch that goes its way. */
        floatw unfitness = distance + 2 * radius * (1 - vec3w_dot(tangent, members->heading[i]));
        intw passed = along >= length, better = (unfitness < best[i]) & (is_last ? ~(intw){0} : ~passed);
        if (!mask_any(better))
            continue;
        vec3w steering = vec3w_along(tangent, way, floatw_min(distance / radius, floatw_splat(4)) / radius);
        floatw limit = floatw_splat(MOTE_STATE_LIMIT);
        if (is_last) {
            vec3w rest = way_to(task, i, vec3w_splat(end));
            steering = vec3w_select(passed, rest, steering);
            limit = stopping_speed(task, vec3w_length(rest));
        }
        best[i] = floatw_select(better, unfitness, best[i]);
        out->steering[i] = vec3w_select(better, steering, out->steering[i]);
        out->limit[i] = floatw_select(better, limit, out->limit[i]);
    }
}

static void follow(const pursuit *task, goal_request *out) {
    uint32_t count = task->aim->points.count;
    bool closed = task->aim->closed && count > 1;
    uint32_t stretches = closed || count < 2 ? count : count - 1;
    floatw best[MOTE_VECTORS];
    for (uint32_t i = 0; i < task->members->vectors; i++)
        best[i] = floatw_splat(MOTE_ENDLESS);
    for (uint32_t s = 0; s < stretches; s++)
        try_stretch(task, path_point(task, s), path_point(task, s + 1), !closed && s + 1 == stretches, best, out);
    for (uint32_t i = 0; i < task->members->vectors; i++)
        out->steering[i] = vec3w_normalize(out->steering[i], (vec3w){0});
}

typedef struct {
    mote_vec3 spot;
    float distance; /* of its collider from the threat */
} cover;

/* False for a collider with no far side: an endless one, or one round the threat. */
static bool cover_behind(const pursuit *task, const mote_collider *collider, mote_vec3 threat, cover *found) {
    mote_vec3 half = mote_scale(mote_sub(collider->high, collider->low), 0.5f);
    mote_vec3 middle = mote_add(collider->low, half), up = task->members->binding->frame.axis[1];
    mote_vec3 way = mote_sub(middle, threat);
    if (task->members->crowd->ground)
        way = mote_sub(way, mote_scale(up, mote_dot(way, up)));
    mote_vec3 away = mote_normalize(way);
    /* How far the box round the collider reaches from its middle, that way. */
    float depth = mote_min(
        half.x / mote_max(__builtin_fabsf(away.x), 1e-9f),
        mote_min(half.y / mote_max(__builtin_fabsf(away.y), 1e-9f), half.z / mote_max(__builtin_fabsf(away.z), 1e-9f)));
    *found = (cover){mote_add(middle, mote_scale(away, depth + 2 * task->members->spacing)), mote_length(way)};
    return half.x + half.y + half.z < MOTE_STATE_LIMIT && depth < found->distance && found->distance < MOTE_STATE_LIMIT;
}

static uint32_t find_covers(const pursuit *task, mote_vec3 threat, cover covers[MOST_COVERS + 1]) {
    const mote_step_plan *plan = task->members->plan;
    uint32_t count = 0;
    for (uint32_t c = 0; c < plan->collider_count; c++) {
        cover found;
        if (!cover_behind(task, &plan->colliders[c], threat, &found))
            continue;
        uint32_t at = count;
        for (; at > 0 && covers[at - 1].distance > found.distance; at--)
            covers[at] = covers[at - 1];
        covers[at] = found;
        count += count < MOST_COVERS;
    }
    return count;
}

static void hide(const pursuit *task, goal_request *out) {
    mote_vec3 threat = place_in(task, task->aim->place);
    cover covers[MOST_COVERS + 1];
    uint32_t count = find_covers(task, threat, covers);
    for (uint32_t i = 0; i < task->members->vectors; i++) {
        vec3w nearest = vec3w_scale(way_to(task, i, vec3w_splat(threat)), floatw_splat(-1));
        floatw least = floatw_splat(MOTE_ENDLESS);
        for (uint32_t c = 0; c < count; c++) {
            vec3w way = way_to(task, i, vec3w_splat(covers[c].spot));
            floatw distance = vec3w_length(way);
            nearest = vec3w_select(distance < least, way, nearest);
            least = floatw_min(distance, least);
        }
        out->steering[i] = vec3w_normalize(nearest, (vec3w){0});
        if (count)
            out->limit[i] = stopping_speed(task, least);
    }
}

#define GOAL(name, help) (&(const mote_type)MOTE_TYPE(#name, goal, name##_fields, help, .roles = 0))

static const mote_type *const types[] = {
    GOAL(seek, "Goes to a place, or stays near it."),
    GOAL(flee, "Runs from a place."),
    GOAL(follow, "Goes along a path."),
    GOAL(hide, "Goes to the nearest spot that a collider screens from a place. With no such spot, it runs away."),
};
static void (*const pursuits[])(const pursuit *, goal_request *) = {seek, flee, follow, hide};

const mote_family MOTE_WIDE(mote_crowd_goals) = {"goal", types, MOTE_COUNT_OF(types)};

static mote_frame frame_of(const goal *aim, const mote_step_plan *plan) {
    return aim->placement.frame == MOTE_IN_EFFECT ? plan->solver.frame : plan->from_scaled_world;
}

static void heed(mote_members *members, const pursuit *task, const goal_request *asked) {
    mote_placed_shape region = mote_place_shape(&task->aim->placement.region, &task->frame);
    for (uint32_t i = 0; i < members->vectors; i++) {
        intw inside =
            region.parameters ? shape_contains(&region, chunk_vector(&members->chunk, MOTE_X, i)) : ~(intw){0};
        vec3w steering = vec3w_along(members->steering[i], asked->steering[i], floatw_splat(task->aim->weight));
        members->steering[i] = vec3w_select(inside, steering, members->steering[i]);
        members->haste[i] = floatw_select(inside, floatw_max(asked->haste[i], members->haste[i]), members->haste[i]);
        members->limit[i] = floatw_select(inside, floatw_min(asked->limit[i], members->limit[i]), members->limit[i]);
    }
}

void MOTE_WIDE(mote_crowd_pursue)(mote_members *members) {
    const mote_map *goals = &members->crowd->goals;
    for (uint32_t g = 0; g < goals->count; g++) {
        const goal *aim = goals->entries[g].item.value;
        if (aim->weight == 0)
            continue;
        pursuit task = {aim, members, frame_of(aim, members->plan), crowd_length(members->binding, aim->radius)};
        goal_request asked;
        for (uint32_t i = 0; i < members->vectors; i++) {
            asked.steering[i] = (vec3w){0};
            asked.haste[i] = floatw_splat(1);
            asked.limit[i] = floatw_splat(MOTE_STATE_LIMIT);
        }
        pursuits[goals->entries[g].item.kind](&task, &asked);
        heed(members, &task, &asked);
    }
}

double MOTE_WIDE(mote_crowd_goals_cost)(const mote_map *goals) {
    double cost = 0;
    for (uint32_t g = 0; g < goals->count; g++) {
        const mote_variant *item = &goals->entries[g].item;
        cost += 4 + 2 * (pursuits[item->kind] == hide ? MOST_COVERS : ((const goal *)item->value)->points.count);
    }
    return cost;
}
