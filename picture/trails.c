/* A trail's points, called marks, lie at whole multiples of a step of scene time, so they stay put while the particle
 * moves on, and viewers agree on them whatever their frame rates. Each picture rebuilds the history from the one
 * before. */
#include "picture/trails.h"

#include "engine/looks/look.h"

#define NONE UINT32_MAX
/* Working back through drag is exponential, and beyond this it would only magnify what the model leaves out. */
#define MOST_UNDONE_DRAG 3.0f
/* A particle that is first seen this young is worked back to its birth, whatever acts on it. */
#define NEWBORN_SECONDS 0.1f
/* What a texture of 16,384 rows holds. */
#define MOST_UNLIMITED_SPRITES (1u << 23)

typedef struct {
    mote_vec3 position, velocity;
    uint32_t id;
    float age;    /* seconds since its trail began */
    float unseen; /* seconds of its life before that */
} trail_head;

/* One picture's particles, each with `marks` past positions, newest first. */
typedef struct {
    trail_head *seen;
    mote_vec3 *past;
    uint32_t *slots; /* open addressing, from id to an index into `seen` */
    uint32_t seen_capacity, past_capacity, slot_capacity, slot_mask;
    uint32_t count, marks, jumps;
    double tick, step, newest; /* the newest mark is at tick `newest` * `step` */
} generation;

struct mote_trail_history {
    uint32_t serial;
    bool drawn;
    generation before, now;
};

/* How far a particle has come in the last `seconds`: velocity * `per_velocity` - acceleration * `per_acceleration`. */
typedef struct {
    float seconds, per_velocity, per_acceleration;
} way_back;

static way_back way_back_by(float seconds, float drag) {
    float x = mote_min(drag * seconds, MOST_UNDONE_DRAG);
    if (x < 0.01f)
        return (way_back){seconds, seconds, seconds * seconds / 2};
    float grown = (float)(1 / mote_decay(x) - 1) / x;
    return (way_back){seconds, seconds * grown, seconds * seconds * (grown - 1) / x};
}

static mote_vec3 worked_back(const trail_head *from, way_back by, mote_vec3 acceleration) {
    mote_vec3 come =
        mote_sub(mote_scale(from->velocity, by.per_velocity), mote_scale(acceleration, by.per_acceleration));
    return mote_sub(from->position, come);
}

/* The cubic through two heads `span` seconds apart, at `share` of the way. */
static mote_vec3 between(const trail_head *a, const trail_head *b, float span, float share) {
    float rest = 1 - share;
    mote_vec3 line = mote_scale(mote_sub(b->position, a->position), share * share * (3 - 2 * share));
    mote_vec3 bend = mote_sub(mote_scale(a->velocity, rest), mote_scale(b->velocity, share));
    return mote_add(mote_add(a->position, line), mote_scale(bend, span * share * rest));
}

static uint32_t *slot_of(const generation *g, uint32_t id) {
    uint32_t at = mote_mix(0, id) & g->slot_mask;
    while (g->slots[at] != NONE && g->seen[g->slots[at]].id != id)
        at = (at + 1) & g->slot_mask;
    return &g->slots[at];
}

static bool begin_generation(generation *g, const mote_trail *trail, double tick, uint32_t room) {
    uint32_t slots = 4;
    while (slots < room * 2)
        slots *= 2;
    g->count = 0;
    g->marks = trail->points - 1;
    g->tick = tick;
    g->step = mote_max(trail->seconds, 1e-3f) * MOTE_TICK_RATE / (double)(g->marks - 1);
    g->newest = mote_floor(tick / g->step);
    if (!mote_reserve(&g->seen, &g->seen_capacity, room, sizeof *g->seen) ||
        !mote_reserve(&g->past, &g->past_capacity, (size_t)room * g->marks, sizeof *g->past) ||
        !mote_reserve(&g->slots, &g->slot_capacity, slots, sizeof *g->slots))
        return false;
    g->slot_mask = slots - 1;
    for (uint32_t i = 0; i < slots; i++)
        g->slots[i] = NONE;
    return true;
}

static void free_history(mote_trail_history *history) {
    generation *both[] = {&history->before, &history->now};
    for (int i = 0; i < 2; i++) {
        mote_release(both[i]->seen);
        mote_release(both[i]->past);
        mote_release(both[i]->slots);
    }
}

static mote_trail_history *history_of(mote_trails *trails, uint32_t serial) {
    for (uint32_t i = 0; i < trails->count; i++)
        if (trails->systems[i].serial == serial)
            return &trails->systems[i];
    if (!mote_reserve(&trails->systems, &trails->capacity, trails->count + 1, sizeof *trails->systems))
        return NULL;
    trails->systems[trails->count] = (mote_trail_history){.serial = serial};
    return &trails->systems[trails->count++];
}

/* What is the same for every trail of a system in one picture. */
typedef struct {
    const mote_view *view;
    const mote_trail *trail;
    const generation *before;
    uint32_t marks;
    uint32_t passed; /* marks since `before`, or NONE when it is of no use */
    float span;      /* seconds since `before` */
    bool has_jumped; /* since then */
    way_back to_mark[MOTE_MAX_TRAIL_POINTS];
    float tint[MOTE_MAX_TRAIL_POINTS][4]; /* for the head, then for each mark */
} plan;

static void make_plan(plan *p, const generation *now) {
    const generation *before = p->before;
    double passed = now->newest - before->newest;
    bool follows = before->count && before->marks == now->marks && before->step == now->step && passed >= 0;
    p->marks = now->marks;
    p->passed = follows && passed < now->marks ? (uint32_t)passed : NONE;
    p->span = (float)(now->tick - before->tick) * MOTE_TICK_SECONDS;
    for (uint32_t mark = 0; mark < p->marks; mark++) {
        double ticks = now->tick - (now->newest - mark) * now->step;
        p->to_mark[mark] = way_back_by(mote_max((float)ticks * MOTE_TICK_SECONDS, 0), p->view->drag);
    }
    for (uint32_t point = 0; point <= p->marks; point++) {
        float *tint = p->tint[point],
              along = point ? mote_min(p->to_mark[point - 1].seconds / p->trail->seconds, 1) : 0;
        tint[0] = tint[1] = tint[2] = tint[3] = 1;
        if (p->trail->color.count)
            mote_keys_at(&p->trail->color, 5, along, tint);
        tint[3] *= 1 - along;
    }
}

/* The part of a particle's move that its velocities do not explain. */
static mote_vec3 jump_between(const trail_head *last, const trail_head *head, float span) {
    mote_vec3 flown = mote_scale(mote_add(last->velocity, head->velocity), span / 2);
    return mote_sub(mote_sub(head->position, last->position), flown);
}

/* A trail goes along with a particle that jumps. */
static void fill_past(const plan *p, trail_head *head, mote_vec3 *past) {
    uint32_t known = p->passed == NONE ? NONE : *slot_of(p->before, head->id);
    if (known != NONE)
        head->unseen = p->before->seen[known].unseen;
    else if (p->view->wanders && head->age > mote_max(NEWBORN_SECONDS, p->passed == NONE ? 0 : p->span))
        head->unseen = head->age;
    head->age = mote_max(head->age - head->unseen, 0);
    trail_head last = known == NONE ? *head : p->before->seen[known];
    mote_vec3 jump = p->has_jumped ? jump_between(&last, head, p->span) : (mote_vec3){0};
    last.position = mote_add(last.position, jump);
    for (uint32_t mark = 0; mark < p->marks; mark++) {
        float back = p->to_mark[mark].seconds;
        if (known != NONE && mark >= p->passed)
            past[mark] = mote_add(p->before->past[(size_t)known * p->marks + mark - p->passed], jump);
        else if (known != NONE && p->span > 0)
            past[mark] = between(&last, head, p->span, 1 - back / p->span);
        else if (back < head->age)
            past[mark] = worked_back(head, p->to_mark[mark], p->view->acceleration);
        else if (mark && p->to_mark[mark - 1].seconds >= head->age)
            past[mark] = past[mark - 1];
        else
            past[mark] = worked_back(head, way_back_by(head->age, p->view->drag), p->view->acceleration);
    }
}

static uint32_t tinted(uint32_t color, const float tint[4]) {
    uint32_t result = 0;
    for (int channel = 0; channel < 4; channel++)
        result |= (uint32_t)((float)(color >> channel * 8 & 255) * tint[channel] + 0.5f) << channel * 8;
    return result;
}

/* Only the head moves on between pictures. The run ends `age` seconds back, or part way to the last mark. */
static uint32_t write_run(const plan *p, const mote_sprite *sprite, float age, const mote_vec3 *past,
                          mote_sprite *run) {
    float seconds = p->trail->seconds, width = sprite->size * p->trail->width, last_back = 0;
    mote_vec3 last = {sprite->x, sprite->y, sprite->z};
    uint32_t count = 1;
    run[0] = *sprite;
    run[0].size = width;
    run[0].progress = 0;
    run[0].color = tinted(sprite->color, p->tint[0]);
    for (uint32_t mark = 0; mark < p->marks && last_back < mote_min(age, seconds); mark++) {
        float back = mote_min(p->to_mark[mark].seconds, age), along = mote_min(back / seconds, 1);
        /* A point just behind the head would make the ribbon fold whenever the head is drawn a little earlier. */
        if (mark == 0 && back < age && back < mote_min(MOTE_TICK_SECONDS, p->to_mark[1].seconds / 3))
            continue;
        mote_vec3 at = past[mark];
        if (back > seconds)
            at = mote_lerp(last, at, (seconds - last_back) / (back - last_back));
        run[count++] = (mote_sprite){.x = at.x,
                                     .y = at.y,
                                     .z = at.z,
                                     .size = width * (1 - 0.7f * along),
                                     .color = tinted(sprite->color, p->tint[mark + 1]),
                                     .age = sprite->age,
                                     .id = sprite->id,
                                     .progress = (uint16_t)(along * 65535),
                                     .aspect = 256};
        last = at;
        last_back = back;
    }
    return count;
}

uint32_t mote_trails_room(const mote_trails *trails, const mote_view *view, uint32_t count) {
    const mote_trail *trail = mote_look_trail(view->look);
    if (!trail)
        return 0;
    uint32_t most = (trails->is_unlimited ? MOST_UNLIMITED_SPRITES : MOTE_MAX_TRAIL_SPRITES) / trail->points;
    return (count < most ? count : most) * trail->points;
}

uint32_t mote_trails_draw(mote_trails *trails, const mote_view *view, double tick, const mote_sprite *sprites,
                          uint32_t count, mote_sprite *points) {
    const mote_trail *trail = mote_look_trail(view->look);
    mote_trail_history *history = trail && count ? history_of(trails, view->serial) : NULL;
    if (!history)
        return 0;
    generation spare = history->before, *now = &history->now;
    history->before = *now;
    *now = spare;
    history->drawn = true;
    uint32_t room = mote_trails_room(trails, view, count) / trail->points, written = 0;
    if (!begin_generation(now, trail, tick, room))
        return 0;

    plan p = {.view = view, .trail = trail, .before = &history->before};
    now->jumps = view->jumps;
    p.has_jumped = now->jumps != history->before.jumps;
    make_plan(&p, now);
    float share = room < count ? 0.95f * (float)room / (float)count : 1;
    for (uint32_t i = 0; i < count && now->count < room; i++) {
        const mote_sprite *s = &sprites[i];
        if (share < 1 && mote_unit_random(MOTE_TRAIL_SERIAL, s->id) >= share)
            continue;
        trail_head *head = &now->seen[now->count];
        mote_vec3 *past = now->past + (size_t)now->count * now->marks;
        *head = (trail_head){{s->x, s->y, s->z}, {s->vx, s->vy, s->vz}, s->id, s->age, 0};
        *slot_of(now, s->id) = now->count++;
        fill_past(&p, head, past);
        written += write_run(&p, s, head->age, past, points + written);
    }
    return written;
}

void mote_trails_sweep(mote_trails *trails) {
    for (uint32_t i = trails->count; i-- > 0;) {
        if (trails->systems[i].drawn) {
            trails->systems[i].drawn = false;
            continue;
        }
        free_history(&trails->systems[i]);
        trails->systems[i] = trails->systems[--trails->count];
    }
}

void mote_trails_free(mote_trails *trails) {
    for (uint32_t i = 0; i < trails->count; i++)
        free_history(&trails->systems[i]);
    mote_release(trails->systems);
    *trails = (mote_trails){0};
}
