#include "native/render/prop_shapes.h"

#include <string.h>

static uint32_t sides_of(const mote_prop_form *form) {
    return form->radius < 0.3f ? 16 : 48;
}

/* A straight piece of outline, spun. */
static void band(mote_draft *draft, float radius, float y, float to_radius, float to_y, uint32_t sides) {
    float out = y - to_y, up = to_radius - radius;
    mote_draft_lathe(draft, (mote_outline[]){{radius, y, out, up}, {to_radius, to_y, out, up}}, 2, sides);
}

static void box(mote_draft *draft, const mote_prop_form *form) {
    mote_draft_box(draft, form->size);
}

/* Rings that widen outward, since one huge triangle would interpolate coarsely near the camera. */
static void plane(mote_draft *draft, const mote_prop_form *form) {
    (void)form;
    static const float radii[] = {0, 10, 40, 160, 640, 2500};
    for (size_t i = 1; i < MOTE_COUNT_OF(radii); i++)
        band(draft, radii[i - 1], 0, radii[i], 0, 12);
}

static void sphere(mote_draft *draft, const mote_prop_form *form) {
    mote_draft_sphere(draft, form->radius, sides_of(form), sides_of(form) / 2);
}

static void hollow_cylinder(mote_draft *draft, const mote_prop_form *form, float inner) {
    float outer = form->radius, top = form->height / 2;
    band(draft, inner, top, outer, top, sides_of(form));
    band(draft, outer, top, outer, -top, sides_of(form));
    band(draft, outer, -top, inner, -top, sides_of(form));
    band(draft, inner, -top, inner, top, sides_of(form));
}

static void cylinder(mote_draft *draft, const mote_prop_form *form) {
    hollow_cylinder(draft, form, 0);
}

static void tube(mote_draft *draft, const mote_prop_form *form) {
    hollow_cylinder(draft, form, mote_max(form->radius - form->thickness, 0));
}

static void cone(mote_draft *draft, const mote_prop_form *form) {
    float top = form->height / 2;
    band(draft, 0, top, form->radius, -top, sides_of(form) / 2);
    band(draft, form->radius, -top, 0, -top, sides_of(form) / 2);
}

static void roof(mote_draft *draft, const mote_prop_form *form) {
    float x = form->size.x / 2, y = form->size.y / 2, z = form->size.z / 2;
    mote_vec3 left[] = {{-x, -y, -z}, {-x, -y, z}, {-x, y, 0}}, right[] = {{x, -y, -z}, {x, -y, z}, {x, y, 0}};
    mote_draft_face(draft, left, 3);
    mote_draft_face(draft, (mote_vec3[]){right[0], right[2], right[1]}, 3);
    for (int i = 0; i < 3; i++)
        mote_draft_face(draft, (mote_vec3[]){left[i], right[i], right[(i + 1) % 3], left[(i + 1) % 3]}, 4);
}

static void water(mote_draft *draft, const mote_prop_form *form) {
    band(draft, 0, 0, form->radius, 0, sides_of(form));
}

static const struct {
    const char *type;
    void (*draft)(mote_draft *draft, const mote_prop_form *form);
} shapes[] = {{"box", box},   {"plane", plane}, {"sphere", sphere}, {"cylinder", cylinder},
              {"tube", tube}, {"cone", cone},   {"roof", roof},     {"water", water}};

void mote_draft_prop(mote_draft *draft, const mote_prop_form *form) {
    for (size_t i = 0; i < MOTE_COUNT_OF(shapes); i++)
        if (strcmp(shapes[i].type, form->type) == 0)
            shapes[i].draft(draft, form);
}
