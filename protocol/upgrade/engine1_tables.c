/* Engine 1's field tables, in its order, as far as its stored forms depend on them. Never change these.
 * Types with the same fields share a table. */
#include "protocol/upgrade/engine1.h"

typedef mote_engine1_field field;

/* clang-format off */
#define FLOATS(name, count) {name, MOTE_ENGINE1_FLOATS, count, NULL}
#define OPTIONAL(name, count) {name, MOTE_ENGINE1_OPTIONAL_FLOATS, count, NULL}
#define KEYS(name, width) {name, MOTE_ENGINE1_KEYS, width, NULL}
#define RECORD(name, fields) {name, MOTE_ENGINE1_RECORD, 0, fields}
#define VARIANT(name, types, initial) {name, MOTE_ENGINE1_VARIANT, initial, types}
#define OPTIONAL_VARIANT(name, types) {name, MOTE_ENGINE1_OPTIONAL_VARIANT, 0, types}
#define MAP(name, fields) {name, MOTE_ENGINE1_MAP, 0, fields}
#define TYPED_MAP(name, types) {name, MOTE_ENGINE1_TYPED_MAP, 0, types}
#define END {NULL, 0, 0, NULL}
/* clang-format on */

#define POSE FLOATS("center", 3), FLOATS("rotation", 3)
#define REGION OPTIONAL_VARIANT("region", shapes)
#define OVER_LIFE                                                                                                      \
    KEYS("size", 2), KEYS("size_alt", 2), KEYS("color", 5), KEYS("color_alt", 5), KEYS("heat_color", 5),               \
        RECORD("blink", blink)
#define LIGHT FLOATS("brightness", 1), RECORD("light", cast_light)
#define MODEL OVER_LIFE, FLOATS("rotation", 3), FLOATS("gloss", 1), LIGHT, FLOATS("lit", 1), RECORD("trail", trail)
#define BONDS                                                                                                          \
    FLOATS("stiffness", 1), FLOATS("bending", 1), FLOATS("damping", 1), OPTIONAL("yield", 1),                          \
        OPTIONAL("bend_yield", 1), OPTIONAL("strength", 2), MAP("pins", pin)
#define SHEET FLOATS("width", 1), FLOATS("height", 1), FLOATS("rotation", 3), FLOATS("shear", 1)
#define PLACE FLOATS("position", 3), FLOATS("rotation", 3)
#define MATERIAL FLOATS("color", 4), FLOATS("emissive", 4), FLOATS("brightness", 1)

static const field no_fields[] = {END};

static const field point_shape[] = {POSE, END};
static const field plane_shape[] = {FLOATS("normal", 3), POSE, END};
static const field box_shape[] = {FLOATS("size", 3), POSE, END};
static const field sphere_shape[] = {FLOATS("radius", 1), POSE, END};
static const field ring_shape[] = {FLOATS("radius", 1), FLOATS("arc", 1), POSE, END};
static const field line_shape[] = {FLOATS("length", 1), POSE, END};
static const field cylinder_shape[] = {FLOATS("radius", 1), FLOATS("height", 1), POSE, END};
static const field torus_shape[] = {FLOATS("radius", 1), FLOATS("tube_radius", 1), POSE, END};
static const field curve_shape[] = {KEYS("points", 4), POSE, END};
static const field image_shape[] = {FLOATS("size", 1), POSE, END};
static const field shapes[] = {
    RECORD("point", point_shape),       RECORD("plane", plane_shape),       RECORD("box", box_shape),
    RECORD("sphere", sphere_shape),     RECORD("disc", sphere_shape),       RECORD("ring", ring_shape),
    RECORD("line", line_shape),         RECORD("cylinder", cylinder_shape), RECORD("cone", cylinder_shape),
    RECORD("hemisphere", sphere_shape), RECORD("torus", torus_shape),       RECORD("curve", curve_shape),
    RECORD("props", no_fields),         RECORD("image", image_shape),       RECORD("text", image_shape),
    RECORD("model", line_shape),        RECORD("fragments", point_shape),   END};

static const field emitter[] = {VARIANT("shape", shapes, 0),
                                FLOATS("direction", 3),
                                FLOATS("tilt", 1),
                                FLOATS("spread", 1),
                                OPTIONAL("ejection", 2),
                                OPTIONAL("flat", 3),
                                FLOATS("rate", 2),
                                KEYS("rate_curve", 2),
                                RECORD("cycle", no_fields),
                                FLOATS("per_meter", 1),
                                MAP("bursts", no_fields),
                                FLOATS("speed", 2),
                                FLOATS("inherit_velocity", 1),
                                FLOATS("life", 2),
                                FLOATS("size", 2),
                                FLOATS("aspect", 2),
                                FLOATS("color", 4),
                                FLOATS("color_var", 4),
                                FLOATS("hue", 2),
                                FLOATS("angle", 2),
                                FLOATS("spin", 2),
                                FLOATS("mass", 2),
                                FLOATS("wind_response", 2),
                                FLOATS("heat", 2),
                                END};
static const field force_operator[] = {FLOATS("acceleration", 3), REGION, END};
static const field drag_operator[] = {FLOATS("rate", 1), REGION, END};
static const field turbulence_operator[] = {FLOATS("strength", 1), FLOATS("wavelength", 1), REGION, END};
static const field collide_operator[] = {VARIANT("shape", shapes, 1),
                                         FLOATS("bounce", 1),
                                         FLOATS("friction", 1),
                                         FLOATS("stick", 1),
                                         FLOATS("pass", 1),
                                         FLOATS("energy_loss", 1),
                                         REGION,
                                         END};
static const field wind_operator[] = {FLOATS("velocity", 3),
                                      FLOATS("rate", 1),
                                      FLOATS("gust", 1),
                                      FLOATS("veer", 1),
                                      FLOATS("gust_length", 1),
                                      REGION,
                                      END};
static const field buoyancy_operator[] = {FLOATS("acceleration", 3), FLOATS("ambient", 1), REGION, END};
static const field attract_operator[] = {FLOATS("center", 3), FLOATS("strength", 1), FLOATS("softness", 1), REGION,
                                         END};
static const field vortex_operator[] = {FLOATS("center", 3),
                                        FLOATS("axis", 3),
                                        FLOATS("speed", 1),
                                        FLOATS("radius", 1),
                                        FLOATS("pull", 1),
                                        FLOATS("lift", 1),
                                        FLOATS("rate", 1),
                                        REGION,
                                        END};
static const field orbit_operator[] = {
    FLOATS("center", 3), FLOATS("axis", 3), FLOATS("rate", 2), OPTIONAL("radius", 1), REGION, END};
static const field turn_operator[] = {FLOATS("axis", 3), FLOATS("rate", 2), REGION, END};
static const field curl_noise_operator[] = {FLOATS("strength", 1), FLOATS("wavelength", 1), FLOATS("roughness", 1),
                                            REGION, END};
static const field wobble_operator[] = {FLOATS("amplitude", 3), REGION, END};
static const field kick_operator[] = {FLOATS("rate", 1), FLOATS("speed", 2), FLOATS("axes", 3), REGION, END};
static const field speed_limit_operator[] = {FLOATS("max", 1), FLOATS("min", 1), REGION, END};
static const field terminal_velocity_operator[] = {FLOATS("speed", 1), FLOATS("gravity", 1), REGION, END};
static const field heat_operator[] = {
    KEYS("heating", 2), KEYS("cooling", 2), FLOATS("rate", 1), FLOATS("ambient", 1), REGION, END};
static const field fade_operator[] = {FLOATS("rate", 2), REGION, END};
static const field swirl_operator[] = {
    FLOATS("center", 3), FLOATS("axis", 3), FLOATS("radial", 2), FLOATS("tangential", 2), REGION, END};
static const field operators[] = {RECORD("force", force_operator),
                                  RECORD("drag", drag_operator),
                                  RECORD("turbulence", turbulence_operator),
                                  RECORD("collide", collide_operator),
                                  RECORD("wind", wind_operator),
                                  RECORD("buoyancy", buoyancy_operator),
                                  RECORD("attract", attract_operator),
                                  RECORD("vortex", vortex_operator),
                                  RECORD("orbit", orbit_operator),
                                  RECORD("turn", turn_operator),
                                  RECORD("curl_noise", curl_noise_operator),
                                  RECORD("wobble", wobble_operator),
                                  RECORD("kick", kick_operator),
                                  RECORD("speed_limit", speed_limit_operator),
                                  RECORD("terminal_velocity", terminal_velocity_operator),
                                  RECORD("heat", heat_operator),
                                  RECORD("fade", fade_operator),
                                  RECORD("swirl", swirl_operator),
                                  END};

static const field age_trigger[] = {FLOATS("seconds", 1), END};
static const field speed_trigger[] = {OPTIONAL("above", 1), OPTIONAL("below", 1), END};
static const field enter_trigger[] = {VARIANT("region", shapes, 1), END};
static const field distance_trigger[] = {FLOATS("meters", 1), END};
static const field rest_trigger[] = {FLOATS("speed", 1), FLOATS("seconds", 1), END};
static const field fade_trigger[] = {FLOATS("below", 1), END};
static const field wind_trigger[] = {FLOATS("above", 2), END};
static const field triggers[] = {RECORD("death", no_fields),
                                 RECORD("birth", no_fields),
                                 RECORD("age", age_trigger),
                                 RECORD("every", age_trigger),
                                 RECORD("collision", no_fields),
                                 RECORD("speed", speed_trigger),
                                 RECORD("enter", enter_trigger),
                                 RECORD("leave", enter_trigger),
                                 RECORD("distance", distance_trigger),
                                 RECORD("rest", rest_trigger),
                                 RECORD("fade", fade_trigger),
                                 RECORD("wind", wind_trigger),
                                 END};

static const field inherit[] = {FLOATS("velocity", 1), FLOATS("color", 1), FLOATS("size", 1), END};
static const field rule[] = {VARIANT("when", triggers, 0), FLOATS("chance", 1), RECORD("inherit", inherit), END};
static const field liquid_interaction[] = {FLOATS("spacing", 1), FLOATS("viscosity", 1),     FLOATS("tension", 1),
                                           FLOATS("wetting", 1), FLOATS("conduction", 1),    FLOATS("exposure", 1),
                                           FLOATS("ambient", 1), FLOATS("melting_point", 1), END};
static const field seek_goal[] = {FLOATS("target", 3), FLOATS("radius", 1), FLOATS("weight", 1), REGION, END};
static const field flee_goal[] = {
    FLOATS("from", 3), FLOATS("radius", 1), FLOATS("sprint", 1), FLOATS("weight", 1), REGION, END};
static const field follow_goal[] = {KEYS("points", 4), FLOATS("radius", 1), FLOATS("weight", 1), REGION, END};
static const field hide_goal[] = {FLOATS("from", 3), FLOATS("weight", 1), REGION, END};
static const field goals[] = {RECORD("seek", seek_goal), RECORD("flee", flee_goal), RECORD("follow", follow_goal),
                              RECORD("hide", hide_goal), END};

static const field crowd_interaction[] = {FLOATS("speed", 2),        FLOATS("agility", 1),
                                          FLOATS("sight", 1),        FLOATS("view", 1),
                                          FLOATS("spacing", 1),      FLOATS("separation", 1),
                                          FLOATS("alignment", 1),    FLOATS("cohesion", 1),
                                          FLOATS("wander", 1),       FLOATS("level", 1),
                                          FLOATS("avoidance", 1),    FLOATS("look_ahead", 1),
                                          TYPED_MAP("goals", goals), END};
static const field pin[] = {FLOATS("offset", 3), END};
static const field rope_interaction[] = {FLOATS("length", 2), BONDS, END};
static const field cloth_interaction[] = {SHEET, FLOATS("sail", 1), BONDS, END};
static const field soft_interaction[] = {SHEET, FLOATS("depth", 1), FLOATS("rounding", 1), FLOATS("taper", 1), BONDS,
                                         END};
static const field interactions[] = {RECORD("liquid", liquid_interaction), RECORD("crowd", crowd_interaction),
                                     RECORD("rope", rope_interaction),     RECORD("cloth", cloth_interaction),
                                     RECORD("soft", soft_interaction),     END};

static const field blink[] = {FLOATS("rate", 1),     FLOATS("duty", 1),  FLOATS("depth", 1),
                              FLOATS("softness", 1), FLOATS("start", 1), END};
static const field flipbook[] = {OPTIONAL("rate", 1), END};
static const field feedback[] = {FLOATS("seconds", 1), FLOATS("gain", 1),  FLOATS("blur", 1),  FLOATS("drift", 3),
                                 FLOATS("turn", 1),    KEYS("palette", 5), FLOATS("cycle", 1), END};
static const field cast_light[] = {FLOATS("intensity", 1), FLOATS("range", 1), FLOATS("flicker", 1), END};
static const field trail[] = {FLOATS("seconds", 1), FLOATS("width", 1), KEYS("color", 5), FLOATS("brightness", 1), END};
static const field sprite_look[] = {OVER_LIFE,
                                    RECORD("flipbook", flipbook),
                                    FLOATS("axis", 3),
                                    FLOATS("stretch", 1),
                                    FLOATS("softness", 1),
                                    RECORD("feedback", feedback),
                                    LIGHT,
                                    FLOATS("lit", 1),
                                    RECORD("trail", trail),
                                    END};
static const field solid_look[] = {OVER_LIFE, LIGHT, FLOATS("lit", 1), RECORD("trail", trail), END};
static const field ribbon_look[] = {
    OVER_LIFE, OPTIONAL("gap", 1), FLOATS("softness", 1), RECORD("feedback", feedback), LIGHT, END};
static const field liquid_look[] = {OVER_LIFE, FLOATS("clarity", 1), OPTIONAL("foam", 1), LIGHT, END};
static const field strands_look[] = {
    OVER_LIFE, FLOATS("spread", 1), FLOATS("taper", 1), FLOATS("gloss", 1), LIGHT, FLOATS("lit", 1), END};
static const field surface_look[] = {
    OVER_LIFE, FLOATS("accent", 4), FLOATS("gloss", 1), FLOATS("translucency", 1), LIGHT, FLOATS("lit", 1), END};
static const field model_look[] = {MODEL, FLOATS("stride", 1), END};
static const field fragments_look[] = {MODEL, FLOATS("depth", 1), FLOATS("inside", 4), FLOATS("glow", 1), END};
static const field looks[] = {
    RECORD("sprite", sprite_look), RECORD("solid", solid_look),         RECORD("ribbon", ribbon_look),
    RECORD("liquid", liquid_look), RECORD("strands", strands_look),     RECORD("surface", surface_look),
    RECORD("model", model_look),   RECORD("fragments", fragments_look), END};

static const field system_fields[] = {MAP("emitters", emitter),  TYPED_MAP("operators", operators),
                                      MAP("rules", rule),        OPTIONAL_VARIANT("interaction", interactions),
                                      VARIANT("look", looks, 0), END};
static const field path[] = {KEYS("keys", 4), END};
static const field effect[] = {
    MAP("systems", system_fields), PLACE, FLOATS("scale", 1), FLOATS("intensity", 1), OPTIONAL("tint", 4),
    RECORD("path", path),          END};
static const field box_prop[] = {PLACE, FLOATS("size", 3), MATERIAL, END};
static const field plane_prop[] = {PLACE, MATERIAL, END};
static const field sphere_prop[] = {PLACE, FLOATS("radius", 1), MATERIAL, END};
static const field cylinder_prop[] = {PLACE, FLOATS("radius", 1), FLOATS("height", 1), MATERIAL, END};
static const field tube_prop[] = {PLACE, FLOATS("radius", 1), FLOATS("height", 1), FLOATS("thickness", 1), MATERIAL,
                                  END};
static const field water_prop[] = {PLACE, FLOATS("radius", 1), FLOATS("color", 4), FLOATS("emissive", 4), END};
static const field model_prop[] = {PLACE, FLOATS("length", 1), MATERIAL, END};
static const field props[] = {RECORD("box", box_prop),       RECORD("plane", plane_prop),
                              RECORD("sphere", sphere_prop), RECORD("cylinder", cylinder_prop),
                              RECORD("cone", cylinder_prop), RECORD("roof", box_prop),
                              RECORD("tube", tube_prop),     RECORD("water", water_prop),
                              RECORD("model", model_prop),   END};

static const field point_light[] = {FLOATS("color", 4), FLOATS("intensity", 1), FLOATS("position", 3),
                                    FLOATS("range", 1), FLOATS("flicker", 1),   END};
static const field directional_light[] = {FLOATS("color", 4), FLOATS("intensity", 1), FLOATS("direction", 3), END};
static const field ambient_light[] = {FLOATS("color", 4), FLOATS("intensity", 1), OPTIONAL("ground", 4), END};
static const field lights[] = {RECORD("point", point_light), RECORD("directional", directional_light),
                               RECORD("ambient", ambient_light), END};

static const field camera[] = {FLOATS("position", 3), FLOATS("target", 3), FLOATS("fov", 1), END};
static const field sky_background[] = {FLOATS("zenith", 4), FLOATS("horizon", 4), FLOATS("glow", 4), FLOATS("sun", 3),
                                       FLOATS("stars", 1),  FLOATS("clouds", 1),  FLOATS("fog", 1),  END};
static const field color_background[] = {FLOATS("color", 4), END};
static const field backgrounds[] = {RECORD("sky", sky_background), RECORD("color", color_background), END};

static const field post[] = {FLOATS("exposure", 1), FLOATS("bloom", 1), FLOATS("vignette", 1),
                             RECORD("feedback", feedback), END};
static const field scene[] = {MAP("effects", effect),
                              TYPED_MAP("operators", operators),
                              MAP("cues", no_fields),
                              TYPED_MAP("props", props),
                              TYPED_MAP("lights", lights),
                              MAP("cameras", camera),
                              VARIANT("background", backgrounds, 0),
                              RECORD("post", post),
                              END};

const field mote_engine1_root = RECORD("", scene);

field mote_engine1_entry(const field *map) {
    return (field){map->name, map->kind == MOTE_ENGINE1_MAP ? MOTE_ENGINE1_RECORD : MOTE_ENGINE1_OPTIONAL_VARIANT, 0,
                   map->inside};
}

const field *mote_engine1_named(const field *list, const char *name) {
    while (list->name && mote_text_compare(list->name, name) != 0)
        list++;
    return list->name ? list : NULL;
}
