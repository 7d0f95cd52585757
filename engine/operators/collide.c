/* Names a collider. wide/collide.c sweeps each particle against all of a system's colliders together. */
#include "engine/operators/collide.h"

#include "engine/collision/collider.h"
#include "engine/operators/operator.h"
#include "engine/shapes/model.h"
#include "engine/shapes/props.h"

/* In plain particles. Most props cost only a test of their bounds. */
#define PROP_COST 0.25f

typedef struct {
    mote_placement placement;
    mote_variant shape;
    float bounce, friction, stick, pass, energy_loss;
    bool one_sided, carries;
} collide;

static const mote_field fields[] = {
    MOTE_FIELD(VARIANT, collide, shape, "",
               "The surface. A particle stays on the side where it is, so a closed shape is also a container.",
               .family = &mote_shapes, .role = MOTE_SHAPE_COLLIDES),
    MOTE_FIELD(NUMBER, collide, bounce, "", "The share of the speed toward the surface that comes back.",
               .initial = {0.5f}, .max = 2),
    MOTE_FIELD(NUMBER, collide, friction, "", "Coulomb's coefficient: 0 slides freely, 1 holds on a 45° slope.",
               .max = 100),
    MOTE_FIELD(NUMBER, collide, stick, "", "The chance that a collision holds the particle there for life.", .max = 1),
    MOTE_FIELD(NUMBER, collide, pass, "", "The share of particles that go through as if it were not there.", .max = 1),
    MOTE_FIELD(NUMBER, collide, energy_loss, "",
               "The share of its energy, which is its alpha, that a particle loses in each collision.", .max = 1),
    MOTE_FIELD(BOOL, collide, one_sided, "", "Lets through what comes from behind a surface, or from inside a solid."),
    MOTE_FIELD(BOOL, collide, carries, "",
               "False makes a plane the ground: it can rise and tilt, but never draws particles along.",
               .initial = {1}),
    MOTE_OPERATOR_FIELDS,
};

/* Another type of shape, or another model, is another collider: nothing says how the old one turned into it. */
static void add_posed(mote_step_plan *plan, mote_collider *collider, uint32_t key) {
    const mote_model_use *model = collider->model;
    key = mote_mix(key, collider->shape.kind);
    collider->pose.id = (model ? mote_mix_text(key, mote_model_name(model)) : key) | 1;
    collider->pose.frame = collider->shape.frame;
    mote_collider_hold(collider);
    mote_step_plan_add_collider(plan, collider);
}

static mote_vec3 prop_extent(mote_prop_kind kind, const mote_prop_body *body) {
    if (kind == MOTE_PROP_PLANE)
        return (mote_vec3){MOTE_ENDLESS, 0, MOTE_ENDLESS};
    if (kind == MOTE_PROP_MODEL)
        return mote_model_extent(&body->model, body->length);
    mote_vec3 round = {body->radius, kind == MOTE_PROP_SPHERE ? body->radius : body->height / 2, body->radius};
    return mote_add(round, mote_scale(body->size, 0.5f));
}

static void add_props(mote_step_plan *plan, mote_collider *collider, const char *only) {
    const mote_map *props = &plan->scene->props;
    collider->is_prop = true;
    for (uint32_t i = 0; i < props->count; i++) {
        const mote_entry *entry = &props->entries[i];
        if (only && mote_text_compare(entry->name, only) != 0)
            continue;
        /* A prop starts with its position and rotation, as a shape does. */
        collider->shape = mote_place_shape(&entry->item, &plan->from_world);
        const mote_prop_body *body = entry->item.value;
        collider->pose = (mote_collider_pose){
            .extent = prop_extent(entry->item.kind, body),
            .normal.y = entry->item.kind == MOTE_PROP_PLANE,
            .thickness = body->thickness,
            .length = body->length,
        };
        collider->prop = entry->name;
        collider->solid = entry->item.kind;
        collider->model = mote_prop_model(&entry->item);
        add_posed(plan, collider, mote_mix_text(collider->key, entry->name));
    }
}

/* The world grows about a scaled effect, so its own planes would slide and stretch as it moves or grows, and drag what
 * lies on them. A plane takes only the part along its normal. */
static void keep_plane_from_sliding(const mote_step_plan *plan, mote_collider *collider) {
    mote_frame *frame = &collider->shape.frame;
    mote_vec3 normal = mote_frame_direction(frame, collider->pose.normal);
    mote_vec3 unscaled = mote_frame_point(&plan->from_world, ((const mote_pose *)collider->shape.parameters)->center);
    frame->origin = mote_add(unscaled, mote_scale(normal, mote_dot(mote_sub(frame->origin, unscaled), normal)));
    frame->scale = 1;
    collider->shape.inverse = mote_frame_inverse(frame);
}

static void add_shape(mote_step_plan *plan, mote_collider *collider) {
    const mote_shape *shape = shape_of(&collider->shape);
    const void *parameters = collider->shape.parameters;
    collider->pose.extent = shape->extent(parameters);
    if (shape->normal)
        collider->pose.normal = mote_normalize(shape->normal(parameters));
    if (shape->normal && !collider->is_in_effect && !collider->influencer && plan->from_scaled_world.scale != 1 &&
        collider->shape.frame.scale != 1)
        keep_plane_from_sliding(plan, collider);
    collider->solid = shape->solid;
    if (shape->solid == MOTE_PROP_MODEL) {
        collider->model = &((const mote_model_figure *)parameters)->model;
        collider->pose.length = ((const mote_model_figure *)parameters)->length;
    }
    add_posed(plan, collider, collider->key);
}

static float scene_cost(const void *parameters, const mote_scene *scene) {
    const mote_variant *shape = &((const collide *)parameters)->shape;
    const mote_shape *kind = MOTE_WIDE(mote_shape_list)[shape->kind];
    const mote_props_choice *choice = mote_props_choice_of(shape);
    float cost = kind->cost ? kind->cost(shape->value, MOTE_SHAPE_COLLIDES) : 0, dearest_model = 0;
    /* A particle is taken to be near one model at a time. */
    for (uint32_t i = 0; choice && i < scene->props.count; i++) {
        const mote_entry *entry = &scene->props.entries[i];
        const mote_model_use *model = mote_prop_model(&entry->item);
        if (model && (!choice->prop || mote_text_compare(entry->name, choice->prop) == 0))
            dearest_model = mote_max(dearest_model, mote_sweep_cost(&model->baked));
    }
    return cost + dearest_model + (choice && !choice->prop ? PROP_COST * (float)scene->props.count : 0);
}

static bool fold(const mote_binding *binding, mote_step_plan *plan) {
    const collide *surface = binding->parameters;
    mote_collider collider = {
        .shape = mote_place_shape(&surface->shape, &binding->frame),
        .region = binding->region,
        .name = binding->name,
        .influencer = binding->influencer,
        .key = binding->key,
        .bounce = surface->bounce,
        .friction = surface->friction,
        .stick = surface->stick,
        .pass = surface->pass,
        .energy_loss = surface->energy_loss,
        .one_sided = surface->one_sided,
        .carries = surface->carries,
    };
    const mote_props_choice *choice = mote_props_choice_of(&surface->shape);
    collider.is_in_effect = !choice && !binding->influencer && surface->placement.frame == MOTE_IN_EFFECT;
    if (choice)
        add_props(plan, &collider, choice->prop);
    else
        add_shape(plan, &collider);
    return true;
}

MOTE_OPERATOR(collide) = {MOTE_TYPE("collide", collide, fields, "A surface that no speed carries a particle through."),
                          MOTE_PHASE_COLLIDE, .cost = 2, .fold = fold, .scene_cost = scene_cost};

const mote_variant *MOTE_WIDE(mote_collider_shape)(const mote_variant *item) {
    return MOTE_WIDE(mote_operator_list)[item->kind]->fold == fold ? &((const collide *)item->value)->shape : NULL;
}

const char *MOTE_WIDE(mote_named_prop)(const mote_variant *item) {
    const mote_variant *shape = MOTE_WIDE(mote_collider_shape)(item);
    const mote_props_choice *choice = shape ? mote_props_choice_of(shape) : NULL;
    return choice ? choice->prop : NULL;
}
