#include "engine/world/path.h"

enum { TRACK_WIDTH = 4 };

/* A sudden change of heading is spread over this many ticks before it and after it. */
#define TURN_TICKS 15
/* In turns a tick. A smooth path's own heading is left as it is while it turns no faster. */
#define GENTLE_TURN (3.0 / 360)

static const float *key_at(const mote_path *path, uint32_t index) {
    return path->keys.rows + (size_t)index * TRACK_WIDTH;
}

static mote_vec3 place_of(const float *key) {
    return (mote_vec3){key[1], key[2], key[3]};
}

static float length_of(const mote_path *path) {
    return key_at(path, path->keys.count - 1)[0];
}

static bool loops(const mote_path *path) {
    return path->loop && length_of(path) > 0;
}

static bool is_closed(const mote_path *path) {
    return path->loop &&
           mote_length(mote_sub(place_of(key_at(path, 0)), place_of(key_at(path, path->keys.count - 1)))) == 0;
}

static mote_vec3 chord_of(const mote_path *path, uint32_t segment) {
    return mote_sub(place_of(key_at(path, segment + 1)), place_of(key_at(path, segment)));
}

static float span_of(const mote_path *path, uint32_t segment) {
    return key_at(path, segment + 1)[0] - key_at(path, segment)[0];
}

/* Catmull and Rom's choice: the velocity that would carry it from the key before to the key after. It is 0 beside a
 * pause, which would otherwise be overshot, and the far side of a jump does not count. */
static mote_vec3 velocity_at_key(const mote_path *path, uint32_t index) {
    uint32_t segments = path->keys.count - 1;
    bool wraps = is_closed(path);
    const uint32_t sides[] = {index   ? index - 1
                              : wraps ? segments - 1
                                      : segments,
                              index < segments ? index
                              : wraps          ? 0
                                               : segments};
    mote_vec3 way = {0};
    float seconds = 0;
    for (int side = 0; side < 2; side++) {
        if (sides[side] == segments || span_of(path, sides[side]) == 0)
            continue;
        if (mote_length(chord_of(path, sides[side])) == 0)
            return (mote_vec3){0};
        way = mote_add(way, chord_of(path, sides[side]));
        seconds += span_of(path, sides[side]);
    }
    return mote_scale(way, 1 / mote_max(seconds, 1e-6f));
}

typedef struct {
    uint32_t segment;
    mote_vec3 place, tangent;
} path_point;

static path_point point_at(const mote_path *path, double seconds) {
    uint32_t index = 0;
    for (uint32_t rest = path->keys.count - 1; rest > 1; rest -= rest / 2)
        index += key_at(path, index + rest / 2)[0] <= seconds ? rest / 2 : 0;
    const float *start = key_at(path, index);
    float span = span_of(path, index),
          t = span > 0 ? mote_clamp((float)((seconds - start[0]) / span), 0, 1) : seconds >= start[0];
    mote_vec3 chord = chord_of(path, index), offset = mote_scale(chord, t), tangent = chord;
    if (path->smooth) {
        /* A cubic Hermite segment, as its chord plus the bulges that the two end velocities add. */
        mote_vec3 leaving = mote_sub(mote_scale(velocity_at_key(path, index), span), chord);
        mote_vec3 arriving = mote_sub(mote_scale(velocity_at_key(path, index + 1), span), chord);
        offset = mote_add(offset,
                          mote_add(mote_scale(leaving, t * (1 - t) * (1 - t)), mote_scale(arriving, t * t * (t - 1))));
        tangent = mote_add(chord,
                           mote_add(mote_scale(leaving, (1 - t) * (1 - 3 * t)), mote_scale(arriving, t * (3 * t - 2))));
        if (mote_length(tangent) <= 1e-4f * mote_length(chord))
            tangent = chord;
    }
    return (path_point){index, mote_add(place_of(start), offset), span > 0 ? tangent : (mote_vec3){0}};
}

static bool has_direction(mote_vec3 way, bool level) {
    float across = way.x * way.x + way.z * way.z;
    return level ? across > 1e-10f * way.y * way.y && across > 0 : across + way.y * way.y > 0;
}

/* The way that it is going; in a pause, the way that it last went, or else will go first. With `level`, going straight
 * up or down counts as a pause. +Z when it never moves. */
static mote_vec3 direction_at(const mote_path *path, const path_point *point, bool level) {
    if (has_direction(point->tangent, level))
        return point->tangent;
    uint32_t segments = path->keys.count - 1, behind = is_closed(path) ? segments : point->segment + 1;
    for (uint32_t tried = 0; tried < segments; tried++) {
        uint32_t segment = tried < behind ? (point->segment + segments - tried) % segments : tried;
        if (span_of(path, segment) > 0 && has_direction(chord_of(path, segment), level))
            return chord_of(path, segment);
    }
    return (mote_vec3){0, 0, 1};
}

/* In turns. */
typedef struct {
    double yaw, pitch;
} heading;

static heading heading_at(const mote_path *path, const path_point *point) {
    mote_vec3 level = direction_at(path, point, true), way = direction_at(path, point, false);
    return (heading){mote_atan2_turns(level.x, level.z),
                     mote_atan2_turns(way.y, __builtin_sqrt((double)way.x * way.x + (double)way.z * way.z))};
}

static double within_lap(const mote_path *path, double seconds) {
    return loops(path) ? seconds - length_of(path) * mote_floor(seconds / length_of(path)) : seconds;
}

static double sudden_part(double turn, double gentle) {
    turn -= mote_floor(turn + 0.5);
    return turn > gentle ? turn - gentle : turn < -gentle ? turn + gentle : 0;
}

/* Looks at the heading tick by tick, on both sides of `seconds`, and puts an S-curve in place of each sudden change. */
static heading smooth_heading(const mote_path *path, double seconds) {
    /* Keys often fall on ticks, and rounding must not put one now before a sample and now after it. */
    seconds += 7e-8;
    const path_point now = point_at(path, is_closed(path) ? within_lap(path, seconds) : seconds);
    const heading present = heading_at(path, &now);
    heading smoothed = present;
    double gentle = path->smooth ? GENTLE_TURN : 0;
    for (int side = -1; side <= 1; side += 2) {
        path_point nearer_point = now;
        heading nearer = present;
        for (int ticks = 1; ticks <= TURN_TICKS; ticks++) {
            double then = seconds + (double)(side * ticks) / MOTE_TICK_RATE;
            path_point point = point_at(path, is_closed(path) ? within_lap(path, then) : then);
            if (!path->smooth && point.segment == nearer_point.segment)
                continue;
            heading further = heading_at(path, &point), earlier = side < 0 ? further : nearer,
                    later = side < 0 ? nearer : further;
            double left = 1 - (ticks - 0.5) / TURN_TICKS, share = side * left * left / 2;
            smoothed.yaw += share * sudden_part(later.yaw - earlier.yaw, gentle);
            smoothed.pitch += share * sudden_part((later.pitch - earlier.pitch) / 2, gentle / 2) * 2;
            nearer_point = point;
            nearer = further;
        }
    }
    return smoothed;
}

static mote_frame facing(heading way) {
    double right = mote_sin_turns(way.yaw), ahead = mote_cos_turns(way.yaw);
    double up = mote_sin_turns(way.pitch), level = mote_cos_turns(way.pitch);
    mote_frame frame = mote_frame_identity();
    frame.axis[0] = (mote_vec3){(float)ahead, 0, (float)-right};
    frame.axis[2] = (mote_vec3){(float)(right * level), (float)up, (float)(ahead * level)};
    frame.axis[1] = mote_cross(frame.axis[2], frame.axis[0]);
    return frame;
}

mote_frame mote_path_frame(const mote_path *path, double seconds) {
    mote_frame frame = mote_frame_identity();
    frame.origin = place_of(key_at(path, 0));
    if (path->keys.count < 2)
        return frame;
    seconds = within_lap(path, seconds);
    if (path->face_forward)
        frame = facing(smooth_heading(path, seconds));
    frame.origin = point_at(path, seconds).place;
    return frame;
}

bool mote_path_jumps(const mote_path *path, double from, double to) {
    if (path->keys.count < 2)
        return false;
    bool wraps = loops(path) && mote_floor(to / length_of(path)) != mote_floor(from / length_of(path));
    if (wraps && !is_closed(path))
        return true;
    from = within_lap(path, from);
    to = within_lap(path, to);
    for (uint32_t segment = 0; segment + 1 < path->keys.count; segment++) {
        if (span_of(path, segment) > 0 || mote_length(chord_of(path, segment)) == 0)
            continue;
        float at = key_at(path, segment)[0];
        if (wraps ? at > from || at <= to : at > from && at <= to)
            return true;
    }
    return false;
}

void mote_path_transform(mote_path *path, const mote_frame *frame) {
    for (uint32_t i = 0; i < path->keys.count; i++) {
        mote_vec3 *place = (mote_vec3 *)(path->keys.rows + (size_t)i * TRACK_WIDTH + 1);
        *place = mote_within_world(mote_frame_vector(frame, *place));
    }
}
