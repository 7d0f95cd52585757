/* Births flow from emitters through rules into other systems. Each system's flow is bounded as "at most `lump` +
 * `rate` * T births in any T seconds", and never more than `total`; that bounds how many are alive at once. */
#include "engine/estimate/estimate.h"

#include "engine/air/air.h"
#include "engine/bodies/bodies.h"
#include "engine/estimate/bounds.h"
#include "engine/estimate/memory.h"
#include "engine/operators/operator.h"
#include "engine/solvers/solver.h"
#include "engine/triggers/trigger.h"

#define FOR_EVER 1e30
/* Of a birth or an event, in steps of a plain particle. */
#define BIRTH_COST 20
/* An influence is placed in each system's plan, which costs as much as it does on this many particles. */
#define PLANNED_EXPOSURE 100
/* How often a particle is taken to set off a trigger that has no schedule, such as a collision. */
#define UNSCHEDULED_FIRINGS 2
/* And how soon, in seconds, such a trigger is taken to end a life. */
#define UNSCHEDULED_END 0.1
/* In m/s, of what the document does not say the speed of. The world's budget catches faster movement as it happens. */
#define WALKING_PACE 1.0

typedef struct {
    double lump, rate, total;
    double born_by; /* seconds from a first ancestor's birth to the last birth here */
} flow;

typedef struct {
    uint64_t words[MOTE_MAX_ENTRIES / 64];
} system_set;

typedef struct {
    flow all;
    system_set targets, reached; /* by one rule, and by any number while `knows_reach` */
    double life, shortest_life, speed;
    double most;      /* alive at once, whatever flows in */
    uint32_t waiting; /* rules into it whose own systems are not yet worked out */
    bool done, fed, knows_reach, on_no_cycle;
} node;

static double lesser(double a, double b) {
    return a < b ? a : b;
}

static double greater(double a, double b) {
    return a > b ? a : b;
}

static double peak_of(const mote_param_scope *scope, const mote_emitter *emitter) {
    const mote_keys *curve = &emitter->rate_curve;
    const mote_formula *formula = mote_formula_at(emitter, curve);
    if (formula) {
        mote_interval bounds[4];
        mote_bound_formula(scope, emitter, formula, bounds);
        return lesser(greater(bounds[0].high, 0), formula->field->max);
    }
    double peak = curve->count ? 0 : 1;
    for (size_t i = 0; i < curve->count; i++)
        peak = greater(peak, curve->rows[2 * i + 1]);
    return peak;
}

/* An effect moves at most `top_speed`, and at most `length` + `lap_speed` * T metres in any T seconds. */
typedef struct {
    double intensity, top_speed, length, lap_speed;
} lineage;

static void add_path(lineage *sum, const mote_path *path) {
    double length = 0, top_speed = 0, end = 0;
    for (size_t i = 1; i < path->keys.count; i++) {
        const float *from = path->keys.rows + 4 * (i - 1), *to = from + 4;
        double chord = mote_length((mote_vec3){to[1] - from[1], to[2] - from[2], to[3] - from[3]});
        /* Two keys at one time are a jump, which makes no births. */
        chord *= to[0] == from[0] ? 0 : path->smooth ? 2 : 1;
        length += chord;
        top_speed = greater(top_speed, chord / greater(to[0] - from[0], MOTE_TICK_SECONDS));
        end = to[0];
    }
    sum->top_speed += top_speed;
    sum->length += length;
    sum->lap_speed += path->loop ? length / greater(end, MOTE_TICK_SECONDS) : 0;
}

static lineage lineage_of(const mote_scene *scene, const mote_effect *effect) {
    lineage sum = {.intensity = mote_highest_effect(scene, effect).intensity};
    add_path(&sum, &effect->path);
    for (uint32_t depth = 0; scene && effect->parent && depth < MOTE_MAX_PARENTS; depth++) {
        const mote_entry *parent = mote_map_find(&scene->effects, effect->parent);
        if (!parent)
            break;
        effect = parent->item.value;
        mote_effect most = mote_highest_effect(scene, effect);
        sum = (lineage){sum.intensity * most.intensity, sum.top_speed * most.scale, sum.length * most.scale,
                        sum.lap_speed * most.scale};
        add_path(&sum, &effect->path);
    }
    sum.intensity = lesser(sum.intensity, MOTE_MAX_INTENSITY);
    return sum;
}

/* With its trigger's numbers at that end of their bounds. Leaves both alone for a trigger that has no schedule. */
static void schedule_of(const mote_param_scope *scope, const mote_variant *when, mote_extreme end, double *first,
                        double *period) {
    const mote_trigger *trigger = mote_trigger_list[when->kind];
    mote_record_copy copy;
    if (trigger->schedule)
        trigger->schedule(mote_record_at(scope, &trigger->type, when->value, end, &copy), first, period);
}

/* Rules that end a life early make room under a capacity for more. */
static double earliest_end(const mote_param_scope *scope, const mote_system *system) {
    double earliest = FOR_EVER;
    for (uint32_t r = 0; r < system->rules.count; r++) {
        const mote_rule *rule = system->rules.entries[r].item.value;
        if (!mote_rule_ends_life(rule) || rule->when.kind == MOTE_TRIGGER_DEATH)
            continue;
        double first = UNSCHEDULED_END, period = 0;
        schedule_of(scope, &rule->when, MOTE_LOWEST, &first, &period);
        earliest = lesser(earliest, greater(first, MOTE_TICK_SECONDS));
    }
    return earliest;
}

static bool has_unbounded_births(const mote_param_scope *scope, const mote_system *system) {
    bool found = false;
    for (uint32_t e = 0; e < system->emitters.count; e++) {
        const mote_emitter *emitter = system->emitters.entries[e].item.value;
        const void *const numbers[] = {&emitter->rate.mean, &emitter->rate.var,  &emitter->rate_curve,
                                       &emitter->per_meter, &emitter->life.mean, &emitter->life.var};
        for (size_t i = 0; mote_formulas_of(emitter) && i < MOTE_COUNT_OF(numbers); i++)
            found |= mote_is_unbounded(scope, emitter, numbers[i]);
        for (uint32_t b = 0; b < emitter->bursts.count; b++) {
            const mote_burst *burst = emitter->bursts.entries[b].item.value;
            found |= mote_is_unbounded(scope, burst, &burst->count);
        }
    }
    return found;
}

float mote_longest_life(const mote_scene *scene, const mote_effect *effect, const mote_emitter *emitter) {
    mote_record_copy copy;
    emitter = mote_record_at(&(mote_param_scope){scene, effect}, &mote_emitter_type, emitter, MOTE_HIGHEST, &copy);
    return emitter->life.mean + emitter->life.var;
}

static node describe_system(const mote_param_scope *scope, const mote_system *system, const lineage *effect,
                            double duration, mote_estimate *estimate) {
    node result = {.life = system->emitters.count ? 0 : 1,
                   .shortest_life = lesser(system->emitters.count ? FOR_EVER : 1, earliest_end(scope, system)),
                   .speed = WALKING_PACE,
                   .most = system->capacity};
    double intensity = effect->intensity * mote_points_a_birth(&system->interaction);
    for (uint32_t e = 0; e < system->emitters.count; e++) {
        const mote_emitter *written = system->emitters.entries[e].item.value;
        mote_record_copy copies[4];
        const mote_emitter *emitter = mote_record_at(scope, &mote_emitter_type, written, MOTE_HIGHEST, &copies[0]);
        const mote_emitter *lowest = mote_record_at(scope, &mote_emitter_type, written, MOTE_LOWEST, &copies[1]);
        double rate = (emitter->rate.mean + emitter->rate.var) * peak_of(scope, written) * intensity;
        double life = greater(emitter->life.mean + emitter->life.var, 0.001);
        double pace = lesser(effect->top_speed, effect->length / life + effect->lap_speed);
        rate += emitter->per_meter * greater(pace, WALKING_PACE) * intensity;
        estimate->endless |= mote_emitter_flows(written);
        double lump = 0;
        for (uint32_t b = 0; b < emitter->bursts.count; b++) {
            const void *record = emitter->bursts.entries[b].item.value;
            const mote_burst *burst = mote_record_at(scope, &mote_burst_type, record, MOTE_HIGHEST, &copies[2]);
            const mote_burst *soonest = mote_record_at(scope, &mote_burst_type, record, MOTE_LOWEST, &copies[3]);
            bool repeats = mote_is_set(burst->every);
            lump += burst->count * intensity;
            rate += repeats ? burst->count * intensity / soonest->every : 0;
            estimate->endless |= repeats;
            estimate->last_burst = greater(estimate->last_burst, burst->at);
        }
        result.all.lump += lump;
        result.all.rate += rate;
        result.all.total += lump + rate * duration;
        result.life = greater(result.life, emitter->life.mean + emitter->life.var);
        result.speed = greater(result.speed, greater(emitter->speed.mean, -lowest->speed.mean) + emitter->speed.var);
        result.shortest_life = lesser(result.shortest_life, greater(lowest->life.mean - emitter->life.var, 0.001));
    }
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

static double alive_in(const node *state) {
    return lesser(lesser(state->all.lump + state->all.rate * state->life, state->all.total), state->most);
}

/* What one rule adds to its target. */
static flow flow_through(const mote_param_scope *scope, const node *from, const mote_rule *rule, int64_t target) {
    const mote_effect *effect = scope->effect;
    mote_record_copy copies[2];
    rule = mote_record_at(scope, &mote_rule_type, rule, MOTE_HIGHEST, &copies[0]);
    double children = rule->action == MOTE_DO_MOVE ? 1 : rule->count;
    if (rule->action == MOTE_DO_SPAWN)
        children *= system_at(effect, target)->emitters.count;
    children *= rule->chance * (double)mote_points_a_birth(&system_at(effect, target)->interaction);

    const mote_trigger *trigger = mote_trigger_list[rule->when.kind];
    double first = from->life, period = 0, firings = 1, blur = from->life;
    if (trigger->schedule) {
        double ignored;
        schedule_of(scope, &rule->when, MOTE_HIGHEST, &first, &ignored);
        schedule_of(scope, &rule->when, MOTE_LOWEST, &ignored, &period);
        blur = 0;
    } else if (rule->when.kind == MOTE_TRIGGER_DEATH) {
        blur = from->life - from->shortest_life;
    } else if (rule->action == MOTE_DO_SPAWN) {
        firings = UNSCHEDULED_FIRINGS;
        const void *when = mote_record_at(scope, &trigger->type, rule->when.value, MOTE_LOWEST, &copies[1]);
        period = trigger->period_at_speed ? trigger->period_at_speed(when, from->speed) : 0;
    }
    double alive = alive_in(from), lump = lesser(from->all.lump + from->all.rate * blur, alive);
    double rate = lesser(from->all.rate, from->most / from->shortest_life);
    if (period > 0 && rule->action == MOTE_DO_SPAWN)
        return (flow){children * alive, children * alive / period, children * from->all.total * (from->life / period),
                      from->all.born_by + from->life};
    children *= firings;
    return (flow){children * lump, children * rate, children * from->all.total,
                  from->all.born_by + (period > 0 ? from->life : lesser(first, from->life))};
}

static void pass_on(const mote_param_scope *scope, node *nodes, uint32_t source) {
    const mote_effect *effect = scope->effect;
    nodes[source].done = true;
    for (uint32_t r = 0; r < system_at(effect, source)->rules.count; r++) {
        int64_t target = mote_rule_target(effect, source, rule_at(effect, source, r));
        if (target < 0 || nodes[target].done)
            continue;
        flow added = flow_through(scope, &nodes[source], rule_at(effect, source, r), target), *all = &nodes[target].all;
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

static bool has(const system_set *set, uint32_t system) {
    return set->words[system / 64] >> system % 64 & 1;
}

static void add(system_set *set, uint32_t system) {
    set->words[system / 64] |= 1ULL << system % 64;
}

/* Adds the systems that rules lead to from `system`, by way of unfinished ones. */
static void reach(const node *nodes, uint32_t system, system_set *reached) {
    for (uint32_t word = 0; !nodes[system].done && word < MOTE_COUNT_OF(reached->words); word++) {
        if (nodes[system].knows_reach)
            reached->words[word] |= nodes[system].reached.words[word];
        for (uint64_t fresh; (fresh = nodes[system].targets.words[word] & ~reached->words[word]);) {
            uint32_t target = 64 * word + (uint32_t)__builtin_ctzll(fresh);
            add(reached, target);
            reach(nodes, target, reached);
        }
    }
}

static bool leads_to(node *nodes, uint32_t from, uint32_t to) {
    if (!nodes[from].knows_reach) {
        nodes[from].reached = (system_set){0};
        reach(nodes, from, &nodes[from].reached);
        nodes[from].knows_reach = true;
    }
    return has(&nodes[from].reached, to);
}

static void forget_ways_through(node *nodes, uint32_t count, uint32_t finished) {
    for (uint32_t s = 0; s < count; s++)
        nodes[s].knows_reach &= !has(&nodes[s].reached, finished);
}

/* Whether a cycle through `system` makes particles multiply: by a rule that does more than move, by a move that makes
 * a whole body, or by two moves out of one system, which one event can fire together. */
static bool breeds_round_cycle(const mote_effect *effect, node *nodes, uint32_t system) {
    system_set cycle = {0};
    for (uint32_t s = 0; s < effect->systems.count; s++)
        if (!nodes[s].done && leads_to(nodes, system, s) && leads_to(nodes, s, system))
            add(&cycle, s);
    for (uint32_t s = 0; s < effect->systems.count; s++)
        for (uint32_t r = 0, moves = 0; has(&cycle, s) && r < system_at(effect, s)->rules.count; r++) {
            int64_t target = mote_rule_target(effect, s, rule_at(effect, s, r));
            if (target >= 0 && has(&cycle, (uint32_t)target) &&
                (rule_at(effect, s, r)->action != MOTE_DO_MOVE || ++moves > 1 ||
                 mote_points_a_birth(&system_at(effect, target)->interaction) > 1))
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
        if (nodes[s].done || nodes[s].on_no_cycle)
            continue;
        nodes[s].on_no_cycle = !leads_to(nodes, s, s);
        if (nodes[s].on_no_cycle)
            continue;
        if (is_capped(effect, s)) {
            nodes[s].all = (flow){FOR_EVER, FOR_EVER, FOR_EVER, FOR_EVER};
            return s;
        }
        /* A cycle that feeds another comes before it. */
        uncapped = uncapped < 0 || leads_to(nodes, s, (uint32_t)uncapped) ? s : uncapped;
    }
    if (uncapped < 0)
        return -1;
    if (waiting_particles >= FOR_EVER || breeds_round_cycle(effect, nodes, (uint32_t)uncapped)) {
        estimate->runaway = effect->systems.entries[uncapped].name;
        return -1;
    }
    /* They are few, but they arrive again, and fire rules again, for ever. */
    for (uint32_t s = 0; s < effect->systems.count; s++)
        if (!nodes[s].done && leads_to(nodes, (uint32_t)uncapped, s) && leads_to(nodes, s, (uint32_t)uncapped))
            nodes[s].most = lesser(nodes[s].most, waiting_particles);
    nodes[uncapped].all = (flow){FOR_EVER, FOR_EVER, FOR_EVER, FOR_EVER};
    return uncapped;
}

/* Births and events in a tick, on average. */
static double churn_of(const mote_param_scope *scope, const mote_system *system, const node *state) {
    double alive = alive_in(state), births = lesser(state->all.rate, alive / state->shortest_life), events = 0;
    for (uint32_t r = 0; r < system->rules.count; r++) {
        const mote_variant *when = &((const mote_rule *)system->rules.entries[r].item.value)->when;
        double first = 0, period = 0;
        schedule_of(scope, when, MOTE_LOWEST, &first, &period);
        events += period > 0 ? alive / period : births;
    }
    return (births + events) / MOTE_TICK_RATE;
}

/* For each particle, of a record's formulas that differ between particles. */
static double formula_cost(const void *record) {
    double cost = 0;
    for (const mote_formula *formula = record ? mote_formulas_of(record) : NULL; formula; formula = formula->next)
        cost += formula->varies ? formula->particle_cost : 0;
    return cost;
}

static double cost_of_conditions(const mote_map *rules) {
    double cost = 0;
    for (uint32_t r = 0; r < rules->count; r++)
        cost += formula_cost(((const mote_rule *)rules->entries[r].item.value)->when.value);
    return cost;
}

/* Formulas at birth run on the narrowest vectors. A system that rules feed may have no `emitter`. */
static double birth_cost(const mote_system *system, const mote_emitter *emitter) {
    const mote_variant shape = emitter ? emitter->shape : (mote_variant){0};
    const mote_shape *kind = mote_shape_list[shape.kind];
    double formulas = formula_cost(emitter) + formula_cost(shape.value);
    for (uint32_t i = 0; i < system->attributes.count; i++)
        formulas += formula_cost(system->attributes.entries[i].item.value);
    return 2 * formulas + (kind->cost ? kind->cost(shape.value, MOTE_SHAPE_EMITS) : 0);
}

/* What dear shapes and formulas add to births in a tick. A burst counts as though it were spread over a quarter of a
 * second. */
static double sampling_cost(const mote_system *system, const node *state) {
    double dearest = 0, alive = alive_in(state);
    for (uint32_t e = 0; e < system->emitters.count || e == 0; e++)
        dearest = greater(dearest,
                          birth_cost(system, system->emitters.count ? system->emitters.entries[e].item.value : NULL));
    return dearest * (lesser(state->all.rate, alive / state->shortest_life) + 4 * lesser(state->all.lump, alive)) /
           MOTE_TICK_RATE;
}

/* How often a particle is tested against the colliders in a tick. */
static double sweeps_of(const mote_system *system) {
    const mote_body *body = mote_body_of(&system->interaction);
    uint32_t feelers = system->interaction.value ? mote_solver_list[system->interaction.kind]->feelers : 0;
    return body ? body->substeps : 1 + feelers;
}

static double cost_of(const mote_scene *scene, double sweeps, const mote_map *operators) {
    double cost = 0;
    for (uint32_t i = 0; i < operators->count; i++) {
        const mote_variant *item = &operators->entries[i].item;
        const mote_operator *kind = mote_operator_list[item->kind];
        double times = kind->phase == MOTE_PHASE_COLLIDE ? sweeps : 1;
        cost += times * (kind->cost + (scene && kind->scene_cost ? kind->scene_cost(item->value, scene) : 0));
    }
    return cost;
}

/* Each counts for 1 more than its cost, since even one that costs a particle nothing is placed in every plan. */
double mote_influence_cost(const mote_scene *scene, const mote_effect *effect) {
    return effect->influences.count + cost_of(scene, 1, &effect->influences);
}

static double stir_work(const mote_param_scope *scope) {
    const mote_effect *effect = scope->effect;
    if (!scope->scene || !mote_is_set(effect->stir.radius))
        return 0;
    mote_effect most = mote_highest_effect(scope->scene, effect);
    /* A parent may scale it, so then it is taken to reach everywhere. */
    return mote_stir_work(&scope->scene->air, effect->parent ? MOTE_MAX_METERS : most.stir.radius * most.scale);
}

static double solver_cost(const mote_param_scope *scope, const mote_variant *interaction) {
    const mote_solver *solver = mote_solver_list[interaction->kind];
    mote_record_copy copy;
    double lowest = solver->cost(mote_record_at(scope, &solver->type, interaction->value, MOTE_LOWEST, &copy));
    return greater(lowest, solver->cost(mote_record_at(scope, &solver->type, interaction->value, MOTE_HIGHEST, &copy)));
}

static void add_burst(const mote_system *system, node *state, uint32_t count) {
    double made = state->fed ? 0 : (double)count * system->emitters.count * mote_points_a_birth(&system->interaction);
    state->all.lump += made;
    state->all.total += made;
}

/* A heading is smoothed over 31 samples, and in a pause each looks through the keys for the last one that moved. */
double mote_path_work(const mote_path *path) {
    double samples = !path->keys.count ? 0 : path->face_forward ? 31 : 1;
    return samples * (100 + 4.0 * path->keys.count);
}

mote_estimate mote_estimate_effect(const mote_scene *scene, const mote_effect *effect) {
    return mote_estimate_with_burst(scene, effect, 0);
}

mote_estimate mote_estimate_with_burst(const mote_scene *scene, const mote_effect *effect, uint32_t burst) {
    mote_estimate estimate = {.work = mote_path_work(&effect->path) + effect->formula_work};
    const mote_param_scope scope = {scene, effect};
    estimate.work += stir_work(&scope);
    estimate.influence = mote_influence_cost(scene, effect);
    uint32_t count = effect->systems.count;
    /* Not allocated: a world's bits depend on the result, so it must not depend on memory. */
    node nodes[MOTE_MAX_ENTRIES];
    if (count > MOTE_MAX_ENTRIES)
        return (mote_estimate){FOR_EVER, FOR_EVER, FOR_EVER, FOR_EVER, .endless = true};
    double duration = mote_is_set(effect->duration) ? mote_highest_effect(scene, effect).duration : FOR_EVER;
    lineage inherited = lineage_of(scene, effect);
    for (uint32_t s = 0; s < count; s++) {
        nodes[s] = describe_system(&scope, system_at(effect, s), &inherited, duration, &estimate);
        if (!is_capped(effect, s) && has_unbounded_births(&scope, system_at(effect, s)))
            estimate.unbounded = effect->systems.entries[s].name;
    }
    for (uint32_t s = 0; s < count; s++)
        for (uint32_t r = 0; r < system_at(effect, s)->rules.count; r++) {
            int64_t target = mote_rule_target(effect, s, rule_at(effect, s, r));
            if (target < 0)
                continue;
            nodes[target].waiting++;
            nodes[target].fed |= target != s;
            add(&nodes[s].targets, (uint32_t)target);
        }
    for (uint32_t s = 0; s < count; s++)
        add_burst(system_at(effect, s), &nodes[s], burst);
    for (int64_t s; (s = next_system(effect, nodes, &estimate)) >= 0;) {
        const mote_system *system = system_at(effect, s);
        double alive = alive_in(&nodes[s]);
        estimate.particles += alive;
        estimate.exposure += alive * sweeps_of(system) + PLANNED_EXPOSURE;
        estimate.work += alive * (1 + system->rules.count + cost_of_conditions(&system->rules) +
                                  cost_of(scene, sweeps_of(system), &system->operators) +
                                  (scene ? cost_of(scene, sweeps_of(system), &scene->operators) : 0));
        if (system->interaction.value)
            estimate.work += alive * solver_cost(&scope, &system->interaction);
        estimate.work += BIRTH_COST * churn_of(&scope, system, &nodes[s]) + sampling_cost(system, &nodes[s]);
#ifndef __wasm__ /* Only a server asks. */
        estimate.bytes += mote_system_bytes(scene, system, alive,
                                            nodes[s].all.lump + nodes[s].all.rate * 2 / MOTE_TICK_RATE, nodes[s].fed);
#endif
        estimate.lifetime = greater(estimate.lifetime, nodes[s].all.born_by + nodes[s].life);
        /* With nothing left that leads to it, it is on no way. */
        if (nodes[s].waiting)
            forget_ways_through(nodes, count, (uint32_t)s);
        pass_on(&scope, nodes, (uint32_t)s);
    }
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
