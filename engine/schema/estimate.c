/* Births flow from emitters through rules into other systems. Each system's flow is bounded as "at most `lump` +
 * `rate` * T births in any T seconds", and never more than `total`; that bounds how many are alive at once. */
#include "engine/schema/estimate.h"

#include "engine/bodies/bodies.h"
#include "engine/operators/operator.h"
#include "engine/solvers/solver.h"
#include "engine/triggers/trigger.h"

#define FOR_EVER 1e30
/* Of a birth or an event, in steps of a plain particle. */
#define BIRTH_COST 20
/* How often a particle is taken to set off a trigger that has no schedule, such as a collision. */
#define UNSCHEDULED_FIRINGS 2

typedef struct {
    double lump, rate, total;
    double born_by; /* seconds from a first ancestor's birth to the last birth here */
} flow;

typedef struct {
    flow own, all;
    double life, shortest_life;
    uint32_t waiting; /* rules into it whose own systems are not yet worked out */
    bool done, reached;
} node;

static double lesser(double a, double b) {
    return a < b ? a : b;
}

static double greater(double a, double b) {
    return a > b ? a : b;
}

static double peak_of(const mote_keys *curve) {
    double peak = curve->count ? 0 : 1;
    for (size_t i = 0; i < curve->count; i++)
        peak = greater(peak, curve->rows[2 * i + 1]);
    return peak;
}

static double intensity_of(const mote_scene *scene, const mote_effect *effect) {
    double intensity = effect->intensity;
    for (uint32_t depth = 0; scene && effect->parent && depth < MOTE_MAX_PARENTS; depth++) {
        const mote_entry *parent = mote_map_find(&scene->effects, effect->parent);
        if (!parent)
            break;
        effect = parent->item.value;
        intensity *= effect->intensity;
    }
    return lesser(intensity, MOTE_MAX_INTENSITY);
}

static node describe_system(const mote_system *system, double intensity, double duration, mote_estimate *estimate) {
    node result = {.life = system->emitters.count ? 0 : 1, .shortest_life = system->emitters.count ? FOR_EVER : 1};
    intensity *= mote_points_a_birth(&system->interaction);
    for (uint32_t e = 0; e < system->emitters.count; e++) {
        const mote_emitter *emitter = system->emitters.entries[e].item.value;
        double rate = (emitter->rate.mean + emitter->rate.var) * peak_of(&emitter->rate_curve) * intensity;
        /* The budget catches faster movement as it happens; here an effect is taken to move at walking pace. */
        rate += emitter->per_meter * intensity;
        estimate->endless |= emitter->rate.mean + emitter->rate.var + emitter->per_meter > 0;
        double lump = 0;
        for (uint32_t b = 0; b < emitter->bursts.count; b++) {
            const mote_burst *burst = emitter->bursts.entries[b].item.value;
            bool repeats = mote_is_set(burst->every);
            lump += burst->count * intensity;
            rate += repeats ? burst->count * intensity / burst->every : 0;
            estimate->endless |= repeats;
            estimate->last_burst = greater(estimate->last_burst, burst->at);
        }
        result.own.lump += lump;
        result.own.rate += rate;
        result.own.total += lump + rate * duration;
        result.life = greater(result.life, emitter->life.mean + emitter->life.var);
        result.shortest_life = lesser(result.shortest_life, greater(emitter->life.mean - emitter->life.var, 0.001));
    }
    result.all = result.own;
    return result;
}

int64_t mote_rule_target(const mote_effect *effect, uint32_t system, const mote_rule *rule) {
    if (rule->action == MOTE_DO_KILL || rule->action == MOTE_DO_NOTIFY)
        return -1;
    if (!rule->into)
        return rule->action == MOTE_DO_SPLIT ? (int64_t)system : -1;
    const mote_entry *entry = mote_map_find(&effect->systems, rule->into);
    return entry ? entry - effect->systems.entries : -1;
}

static const mote_system *system_at(const mote_effect *effect, int64_t index) {
    return effect->systems.entries[index].item.value;
}

static const mote_rule *rule_at(const mote_effect *effect, uint32_t system, uint32_t index) {
    return system_at(effect, system)->rules.entries[index].item.value;
}

static double alive_in(const mote_system *system, const node *state) {
    return lesser(lesser(state->all.lump + state->all.rate * state->life, state->all.total), system->capacity);
}

/* What one rule adds to its target. */
static flow flow_through(const mote_effect *effect, uint32_t source, const node *from, const mote_rule *rule,
                         int64_t target) {
    const mote_system *system = system_at(effect, source);
    double children = rule->action == MOTE_DO_MOVE ? 1 : rule->count;
    if (rule->action == MOTE_DO_SPAWN)
        children *= system_at(effect, target)->emitters.count;
    children *= rule->chance * (double)mote_points_a_birth(&system_at(effect, target)->interaction);

    const mote_trigger *trigger = mote_trigger_list[rule->when.kind];
    double first = from->life, period = 0, firings = 1, blur = from->life;
    if (trigger->schedule) {
        trigger->schedule(rule->when.value, &first, &period);
        blur = 0;
    } else if (rule->when.kind == MOTE_TRIGGER_DEATH) {
        blur = from->life - from->shortest_life;
    } else if (rule->action == MOTE_DO_SPAWN) {
        firings = UNSCHEDULED_FIRINGS;
    }
    double alive = alive_in(system, from), lump = lesser(from->all.lump + from->all.rate * blur, alive);
    double rate = lesser(from->all.rate, system->capacity / from->shortest_life);
    if (period > 0 && rule->action == MOTE_DO_SPAWN)
        return (flow){children * alive, children * alive / period, children * from->all.total * (from->life / period),
                      from->all.born_by + from->life};
    children *= firings;
    return (flow){children * lump, children * rate, children * from->all.total,
                  from->all.born_by + (period > 0 ? from->life : lesser(first, from->life))};
}

static void pass_on(const mote_effect *effect, node *nodes, uint32_t source) {
    nodes[source].done = true;
    for (uint32_t r = 0; r < system_at(effect, source)->rules.count; r++) {
        int64_t target = mote_rule_target(effect, source, rule_at(effect, source, r));
        if (target < 0 || nodes[target].done)
            continue;
        flow added = flow_through(effect, source, &nodes[source], rule_at(effect, source, r), target),
             *all = &nodes[target].all;
        all->lump = lesser(all->lump + added.lump, FOR_EVER);
        all->rate = lesser(all->rate + added.rate, FOR_EVER);
        all->total = lesser(all->total + added.total, FOR_EVER);
        all->born_by = greater(all->born_by, added.born_by);
        nodes[target].waiting--;
    }
}

static bool is_capped(const mote_effect *effect, int64_t system) {
    return system_at(effect, system)->capacity != MOTE_UNSET_COUNT;
}

/* Marks the unfinished systems that rules lead to from `system`. */
static void mark_reached(const mote_effect *effect, node *nodes, uint32_t system) {
    for (uint32_t r = 0; r < system_at(effect, system)->rules.count; r++) {
        int64_t target = mote_rule_target(effect, system, rule_at(effect, system, r));
        if (target < 0 || nodes[target].done || nodes[target].reached)
            continue;
        nodes[target].reached = true;
        mark_reached(effect, nodes, (uint32_t)target);
    }
}

static bool leads_to(const mote_effect *effect, node *nodes, uint32_t from, uint32_t to) {
    for (uint32_t s = 0; s < effect->systems.count; s++)
        nodes[s].reached = false;
    mark_reached(effect, nodes, from);
    return nodes[to].reached;
}

/* Whether a cycle through `system` makes particles multiply: by a rule that does more than move, or by two moves
 * out of one system, which one event can fire together. */
static bool breeds_round_cycle(const mote_effect *effect, node *nodes, uint32_t system) {
    for (uint32_t s = 0; s < effect->systems.count; s++)
        for (uint32_t r = 0, moves = 0; !nodes[s].done && r < system_at(effect, s)->rules.count; r++) {
            int64_t target = mote_rule_target(effect, s, rule_at(effect, s, r));
            if (target >= 0 && leads_to(effect, nodes, (uint32_t)target, system) &&
                leads_to(effect, nodes, system, s) && (rule_at(effect, s, r)->action != MOTE_DO_MOVE || ++moves > 1))
                return true;
        }
    return false;
}

/* A system whose inflow is known; or else one that bounds a cycle, by its capacity or because the cycle only passes
 * round a finite number of particles. */
static int64_t next_system(const mote_effect *effect, node *nodes, mote_estimate *estimate) {
    double waiting_particles = 0;
    for (uint32_t s = 0; s < effect->systems.count; s++) {
        if (!nodes[s].done && nodes[s].waiting == 0)
            return s;
        waiting_particles += nodes[s].done ? 0 : nodes[s].all.total;
    }
    int64_t uncapped = -1;
    for (uint32_t s = 0; s < effect->systems.count; s++) {
        if (nodes[s].done || !leads_to(effect, nodes, s, s))
            continue;
        if (is_capped(effect, s)) {
            nodes[s].all = (flow){FOR_EVER, FOR_EVER, FOR_EVER, FOR_EVER};
            return s;
        }
        uncapped = uncapped < 0 ? s : uncapped;
    }
    if (uncapped < 0)
        return -1;
    if (waiting_particles >= FOR_EVER || breeds_round_cycle(effect, nodes, (uint32_t)uncapped)) {
        estimate->runaway = effect->systems.entries[uncapped].name;
        return -1;
    }
    nodes[uncapped].all = (flow){waiting_particles, 0, waiting_particles, FOR_EVER};
    return uncapped;
}

/* Births and events in a tick, on average. */
static double churn_of(const mote_system *system, const node *state) {
    double alive = alive_in(system, state), births = lesser(state->all.rate, alive / state->shortest_life), events = 0;
    for (uint32_t r = 0; r < system->rules.count; r++) {
        const mote_variant *when = &((const mote_rule *)system->rules.entries[r].item.value)->when;
        double first = 0, period = 0;
        if (mote_trigger_list[when->kind]->schedule)
            mote_trigger_list[when->kind]->schedule(when->value, &first, &period);
        events += period > 0 ? alive / period : births;
    }
    return (births + events) / MOTE_TICK_RATE;
}

/* What dear shapes add to births in a tick. A burst counts as though it were spread over a quarter of a second. */
static double sampling_cost(const mote_system *system, const node *state) {
    double dearest = 0, alive = alive_in(system, state);
    for (uint32_t e = 0; e < system->emitters.count; e++) {
        const mote_variant *shape = &((const mote_emitter *)system->emitters.entries[e].item.value)->shape;
        if (mote_shape_list[shape->kind]->cost)
            dearest = greater(dearest, mote_shape_list[shape->kind]->cost(shape->value, MOTE_SHAPE_EMITS));
    }
    return dearest * (lesser(state->all.rate, alive / state->shortest_life) + 4 * lesser(state->all.lump, alive)) /
           MOTE_TICK_RATE;
}

static double cost_of(const mote_scene *scene, const mote_system *system, const mote_map *operators) {
    const mote_body *body = mote_body_of(&system->interaction);
    uint32_t feelers = system->interaction.value ? mote_solver_list[system->interaction.kind]->feelers : 0;
    double cost = 0, sweeps = body ? body->substeps : 1 + feelers;
    for (uint32_t i = 0; i < operators->count; i++) {
        const mote_variant *item = &operators->entries[i].item;
        const mote_operator *kind = mote_operator_list[item->kind];
        double times = kind->phase == MOTE_PHASE_COLLIDE ? sweeps : 1;
        cost += times * (kind->cost + (scene && kind->scene_cost ? kind->scene_cost(item->value, scene) : 0));
    }
    return cost;
}

mote_estimate mote_estimate_effect(const mote_scene *scene, const mote_effect *effect) {
    mote_estimate estimate = {0};
    uint32_t count = effect->systems.count;
    node *nodes = mote_allocate(sizeof(node) * count);
    if (!nodes)
        return (mote_estimate){FOR_EVER, FOR_EVER, FOR_EVER, .endless = true};
    double duration = mote_is_set(effect->duration) ? effect->duration : FOR_EVER;
    for (uint32_t s = 0; s < count; s++)
        nodes[s] = describe_system(system_at(effect, s), intensity_of(scene, effect), duration, &estimate);
    for (uint32_t s = 0; s < count; s++)
        for (uint32_t r = 0; r < system_at(effect, s)->rules.count; r++) {
            int64_t target = mote_rule_target(effect, s, rule_at(effect, s, r));
            if (target >= 0)
                nodes[target].waiting++;
        }
    for (int64_t s; (s = next_system(effect, nodes, &estimate)) >= 0;) {
        const mote_system *system = system_at(effect, s);
        double alive = alive_in(system, &nodes[s]);
        estimate.particles += alive;
        estimate.work += alive * (1 + system->rules.count + cost_of(scene, system, &system->operators) +
                                  (scene ? cost_of(scene, system, &scene->operators) : 0));
        if (system->interaction.value)
            estimate.work += alive * mote_solver_list[system->interaction.kind]->cost(system->interaction.value);
        estimate.work += BIRTH_COST * churn_of(system, &nodes[s]) + sampling_cost(system, &nodes[s]);
        estimate.lifetime = greater(estimate.lifetime, nodes[s].all.born_by + nodes[s].life);
        pass_on(effect, nodes, (uint32_t)s);
    }
    mote_release(nodes);
    return estimate;
}

bool mote_system_is_fed(const mote_effect *effect, const char *name) {
    for (uint32_t s = 0; s < effect->systems.count; s++)
        for (uint32_t r = 0; r < system_at(effect, s)->rules.count; r++) {
            int64_t target = mote_rule_target(effect, s, rule_at(effect, s, r));
            if (target >= 0 && target != s && mote_text_compare(effect->systems.entries[target].name, name) == 0)
                return true;
        }
    return false;
}
