
#include "engine/operators/operator.h"
#include "engine/solvers/solver.h"
#include "engine/triggers/trigger.h"
#include "engine/world/state.h"

/* The frames that parameters may be given in, each into the system's space. */
typedef struct {
    mote_frame world, effect;
    const mote_effect_state *influencer; /* as in a binding */
    bool *uses_effect;                   /* set once something has been bound to `effect` */
} frames;

typedef struct {
    const mote_map *operators;
    uint32_t key;
    const frames *in;
} operator_source;

static bool make_room(mote_step_plan *plan, void *array, uint32_t *capacity, uint32_t count, size_t item_size) {
    plan->failed |= !mote_reserve(array, capacity, (size_t)count + 1, item_size);
    return !plan->failed;
}

static mote_binding bind(const mote_variant *item, bool placed, uint32_t key, int64_t tick, const frames *in) {
    const mote_placement *placement = item->value;
    mote_binding binding = {item->value, item->kind, key, tick, .frame = in->world, .influencer = in->influencer};
    if (placed && placement->frame == MOTE_IN_EFFECT) {
        binding.frame = in->effect;
        *in->uses_effect = true;
    }
    if (placed && placement->region.value)
        binding.region = mote_place_shape(&placement->region, &binding.frame);
    return binding;
}

static void add_operator(mote_step_plan *plan, const mote_entry *entry, mote_phase phase, const operator_source *from,
                         int64_t tick) {
    const mote_operator *operator= mote_operator_list[entry->item.kind];
    mote_binding binding = bind(&entry->item, true, mote_mix_text(from->key, entry->name), tick, from->in);
    binding.name = entry->name;
    binding.phase = phase;
    binding.is_scenes = from->operators == &plan->scene->operators;
    if (operator->fold && operator->fold(&binding, plan))
        return;
    if (make_room(plan, &plan->operators, &plan->operator_capacity, plan->operator_count, sizeof binding))
        plan->operators[plan->operator_count++] = binding;
    plan->writes |= operator->writes;
    plan->has_forces |= phase == MOTE_PHASE_FORCE;
    plan->wanders |= phase <= MOTE_PHASE_LIMIT;
    plan->acts_after_move |= phase > MOTE_PHASE_FORCE;
}

/* Those with `phases` come last, in a pass that only a plan with formulas makes. */
static void add_operators(mote_step_plan *plan, const operator_source *sources, size_t count, mote_phase phase,
                          int64_t tick) {
    for (int pass = 0; pass <= plan->has_formulas; pass++)
        for (const operator_source *from = sources; from < sources + count; from++)
            for (uint32_t i = 0; i < from->operators->count; i++) {
                const mote_entry *entry = &from->operators->entries[i];
                const mote_operator *operator= mote_operator_list[entry->item.kind];
                plan->has_formulas |= operator->phases != NULL;
                if (operator->phases ? pass && operator->phases(entry->item.value) & 1U << phase
                                     : !pass && operator->phase == phase)
                    add_operator(plan, entry, phase, from, tick);
            }
}

static void add_rules(mote_step_plan *plan, const mote_map *rules, uint32_t key, int64_t tick, const frames *in) {
    uint32_t counts[MOTE_TRIGGER_KINDS] = {0}, next_latch = 1;
    for (uint32_t i = 0; i < rules->count; i++) {
        const mote_rule *rule = rules->entries[i].item.value;
        const mote_trigger *trigger = mote_trigger_list[rule->when.kind];
        mote_binding binding = bind(&rule->when, trigger->placed, mote_mix_text(key, rules->entries[i].name), tick, in);
        binding.ordinal = counts[rule->when.kind]++;
        if (trigger->own_channels)
            binding.ordinal %= trigger->own_channels;
        /* A rule that is sure to end the life cannot fire twice, so it need not remember. */
        uint32_t latch = trigger->test && !(mote_rule_ends_life(rule) && rule->chance >= 1) ? next_latch : 0;
        next_latch += latch;
        if (make_room(plan, &plan->rules, &plan->rule_capacity, plan->rule_count, sizeof(mote_rule_binding)))
            plan->rules[plan->rule_count++] = (mote_rule_binding){binding, rule, latch};
        plan->writes |=
            trigger->writes << (trigger->own_channels ? binding.ordinal : 0) | (latch ? 1U << MOTE_LATCHES : 0);
        plan->only_death_rules &= rule->when.kind == MOTE_TRIGGER_DEATH;
        plan->has_conditions |= rule->when.kind == MOTE_TRIGGER_SLOT_formula;
        plan->reads_wind |= rule->when.kind == MOTE_TRIGGER_SLOT_wind;
        plan->tells_hits |= rule->action == MOTE_DO_NOTIFY;
    }
    plan->has_formulas |= plan->has_conditions;
}

static void add_solver(mote_step_plan *plan, const mote_variant *solver, uint32_t key, int64_t tick,
                       const mote_frame *frame) {
    plan->solver = (mote_binding){solver->value, solver->kind, key, tick, .frame = *frame};
    if (!solver->value)
        return;
    plan->writes |= mote_solver_list[solver->kind]->writes;
    plan->has_forces = plan->wanders = true;
}

static void solve_tick(mote_step_plan *plan) {
    const double seconds = 1.0 / MOTE_TICK_RATE, x = plan->drag * seconds, keep = mote_decay(x);
    /* For weak drag the closed forms lose their digits, and the series' first terms are exact enough. */
    double first = x > 1e-3 ? (1 - keep) / x : 1 - x / 2 + x * x / 6;
    double second = x > 1e-3 ? (1 - first) / x : 0.5 - x / 6 + x * x / 24;
    float reach = (float)(first * seconds);
    plan->sweep = (float)(second * seconds * seconds);
    plan->coasting = (mote_coasting){(float)keep, reach, mote_scale(plan->acceleration, plan->sweep),
                                     mote_scale(plan->acceleration, reach)};
}

static void place_air(mote_step_plan *plan) {
    if (!mote_is_set(plan->scene->air.size.x))
        return;
    mote_frame grid = mote_air_frame(&plan->scene->air);
    plan->air.frame = mote_frame_compose(&plan->from_world, &grid);
    plan->air.inverse = mote_frame_inverse(&plan->air.frame);
}

bool mote_step_plan_build(mote_step_plan *plan, const mote_scene *scene, const mote_system *system, uint32_t key,
                          int64_t tick, const mote_frame *effect_frame, mote_vec3 origin) {
    bool local = system->space == MOTE_SPACE_LOCAL;
    bool is_scaled = effect_frame->scale != 1, uses_effect = system->interaction.value != NULL;
    frames own = {mote_frame_identity(), local ? mote_frame_identity() : *effect_frame, NULL, &uses_effect};
    /* A scaled effect keeps its shape, so its world-space forces and colliders grow about where it stands. */
    if (!local) {
        own.world.scale = effect_frame->scale;
        /* Unscaled, not even the sign of a zero may depend on where the effect stood when the plan was built. */
        mote_vec3 growth = is_scaled ? mote_scale(effect_frame->origin, 1 - effect_frame->scale) : (mote_vec3){0};
        own.world.origin = mote_sub(growth, origin);
        own.effect.origin = mote_sub(effect_frame->origin, origin);
    }
    plan->scene = scene;
    plan->from_world = local ? mote_frame_inverse(effect_frame) : mote_frame_identity();
    plan->from_world.origin = mote_sub(plan->from_world.origin, origin);
    plan->from_scaled_world = own.world;
    frames shared = {plan->from_world, own.effect, NULL, &uses_effect};
    place_air(plan);

    plan->acceleration = (mote_vec3){0};
    plan->drag = 0;
    plan->operator_count = plan->collider_count = plan->rule_count = plan->writes = 0;
    plan->has_forces = plan->wanders = plan->acts_after_move = plan->tells_hits = plan->reads_wind = false;
    plan->has_formulas = plan->has_conditions = false;
    plan->only_death_rules = true;
    const operator_source sources[] = {{&system->operators, key + 1, &own}, {&scene->operators, scene->seed, &shared}};
    for (mote_phase phase = 0; phase < MOTE_PHASES; phase++)
        add_operators(plan, sources, MOTE_COUNT_OF(sources), phase, tick);
    add_rules(plan, &system->rules, key + 2, tick, &own);
    add_solver(plan, &system->interaction, key + 3, tick, &own.effect);
    plan->base =
        (mote_plan_base){plan->acceleration, plan->drag,    plan->operator_count,  plan->collider_count, plan->writes,
                         plan->has_forces,   plan->wanders, plan->acts_after_move, plan->has_formulas};
    return local || is_scaled || uses_effect;
}

static void return_to_base(mote_step_plan *plan) {
    const mote_plan_base *base = &plan->base;
    plan->acceleration = base->acceleration;
    plan->drag = base->drag;
    plan->operator_count = base->operator_count;
    plan->collider_count = base->collider_count;
    plan->writes = base->writes;
    plan->has_forces = base->has_forces;
    plan->wanders = base->wanders;
    plan->acts_after_move = base->acts_after_move;
    plan->has_formulas = base->has_formulas;
}

static void add_influences(mote_step_plan *plan, const mote_effect_state *effect, int64_t tick) {
    mote_frame frame = mote_frame_compose(&plan->from_world, &effect->to);
    const frames in = {frame, frame, effect, &(bool){false}};
    const operator_source source = {&effect->definition->influences, mote_mix_text(plan->scene->seed, effect->name),
                                    &in};
    for (mote_phase phase = 0; phase < MOTE_PHASES; phase++)
        add_operators(plan, &source, 1, phase, tick);
}

void mote_step_plan_finish(mote_step_plan *plan, const mote_world *world, const mote_effect_state *own, int64_t tick) {
    return_to_base(plan);
    plan->air.grid = &mote_outer_world(world)->air.velocity;
    for (uint32_t i = 0; i < world->influencer_count; i++)
        if (world->influencers[i].effect != own && world->influencers[i].effect != own->twin)
            add_influences(plan, world->influencers[i].effect, tick);
    /* A solver's particles stick and lose energy as they begin to touch. */
    if (plan->solver.parameters && plan->writes & (1U << MOTE_STUCK | 1U << MOTE_ENERGY) && plan->collider_count)
        plan->writes |= 1U << MOTE_TOUCHING;
    solve_tick(plan);
}

void mote_step_plan_set_tick(mote_step_plan *plan, int64_t tick) {
    for (uint32_t i = 0; i < plan->operator_count; i++)
        plan->operators[i].tick = tick;
    for (uint32_t i = 0; i < plan->rule_count; i++)
        plan->rules[i].trigger.tick = tick;
    plan->solver.tick = tick;
}

void mote_step_plan_free(mote_step_plan *plan) {
    mote_release(plan->operators);
    mote_release(plan->colliders);
    mote_release(plan->rules);
    mote_release(plan->formulas);
    *plan = (mote_step_plan){0};
}
