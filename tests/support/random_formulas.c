/* One walk both spells a formula and works it out. The seed decides its path, so no tree is kept. */
#include "tests/support/random_formulas.h"

#include "engine/base/math.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define DEPTH 4

enum { CHOICE = 1, EITHER, BOTH, EQUALITY, ORDER, SUM, PRODUCT, SIGN, POWER, ATOM };

typedef struct {
    double part[3]; /* a number is three copies */
    int level;
    char text[1024];
} term;

typedef struct {
    const test_formula *formula;
    const test_formula_inputs *inputs;
    double error;
    uint32_t trial, rolls, nudges;
    double named; /* by the formula's `let` */
    bool has_named;
} walk;

static double fraction(double x) {
    return x - floor(x);
}
static double signum(double x) {
    return (x > 0) - (x < 0);
}
static double halves_up(double x) {
    return floor(x + 0.5);
}
static double inverse_root(double x) {
    return 1 / sqrt(x);
}
static double to_radians(double x) {
    return x * M_PI / 180;
}
static double to_degrees(double x) {
    return x * 180 / M_PI;
}
static double modulo(double x, double y) {
    return x - y * floor(x / y);
}
static double lesser(double x, double y) {
    return y < x ? y : x;
}
static double greater(double x, double y) {
    return x < y ? y : x;
}
static double stepped(double edge, double x) {
    return x >= edge;
}
static double clamped(double x, double low, double high) {
    return lesser(greater(x, low), high);
}
static double blend(double x, double y, double share) {
    return x * (1 - share) + y * share;
}
static double smooth(double from, double to, double x) {
    double t = clamped((x - from) / (to - from), 0, 1);
    return t * t * (3 - 2 * t);
}

static const struct {
    const char *name;
    double (*one)(double), (*two)(double, double), (*three)(double, double, double);
} functions[] = {
    {"sin", .one = sin},
    {"cos", .one = cos},
    {"tan", .one = tan},
    {"asin", .one = asin},
    {"acos", .one = acos},
    {"atan", .one = atan},
    {"sinh", .one = sinh},
    {"cosh", .one = cosh},
    {"tanh", .one = tanh},
    {"exp", .one = exp},
    {"exp2", .one = exp2},
    {"log", .one = log},
    {"log2", .one = log2},
    {"sqrt", .one = sqrt},
    {"abs", .one = fabs},
    {"floor", .one = floor},
    {"ceil", .one = ceil},
    {"trunc", .one = trunc},
    {"round", .one = halves_up},
    {"fract", .one = fraction},
    {"sign", .one = signum},
    {"inversesqrt", .one = inverse_root},
    {"radians", .one = to_radians},
    {"degrees", .one = to_degrees},
    {"atan", .two = atan2},
    {"pow", .two = pow},
    {"mod", .two = modulo},
    {"min", .two = lesser},
    {"max", .two = greater},
    {"step", .two = stepped},
    {"clamp", .three = clamped},
    {"mix", .three = blend},
    {"smoothstep", .three = smooth},
};

static uint32_t roll(walk *state, uint32_t limit) {
    return mote_mix(state->formula->seed, state->rolls++) % limit;
}

static term spelled(int level, const char *first, const char *second, const char *third) {
    term made = {.level = level};
    const char *pieces[] = {first, second, third};
    for (int i = 0; i < 3; i++)
        strncat(made.text, pieces[i], sizeof made.text - 1 - strlen(made.text));
    return made;
}

static term valued(term made, double x, double y, double z) {
    made.part[0] = x, made.part[1] = y, made.part[2] = z;
    return made;
}

static term with_number(term made, double value) {
    return valued(made, value, value, value);
}

static term at_least(int level, term inner) {
    return inner.level >= level
               ? inner
               : valued(spelled(ATOM, "(", inner.text, ")"), inner.part[0], inner.part[1], inner.part[2]);
}

static term called(const char *name, const term *arguments, int count) {
    term made = spelled(ATOM, name, "(", "");
    for (int i = 0; i < count; i++)
        made = spelled(ATOM, made.text, arguments[i].text, i + 1 < count ? ", " : ")");
    return made;
}

static term any_term(walk *state, bool is_vector, int depth);

static term leaf(walk *state) {
    static const char *const wild[] = {"0", "1e38", "1e-40", "3e9", "1e300", "8388607.5"};
    const test_formula_inputs *inputs = state->inputs;
    char digits[32];
    uint32_t kind = roll(state, state->formula->for_particles ? 10 : 6), which = roll(state, 3);
    double constant = roll(state, 2) ? roll(state, 5) : roll(state, 400) / 100.0;
    snprintf(digits, sizeof digits, "%g", constant);
    if (kind == 0 && state->formula->is_wild)
        return spelled(ATOM, wild[roll(state, MOTE_COUNT_OF(wild))], "", "");
    if (kind == 2 && state->has_named)
        return with_number(spelled(ATOM, "k", "", ""), state->named);
    if (kind <= 2)
        return with_number(spelled(ATOM, digits, "", ""), constant);
    if (kind <= 5)
        return with_number(spelled(ATOM, which ? "time" : "power", "", ""), which ? inputs->time : inputs->power);
    if (kind == 6)
        return with_number(spelled(ATOM, "age", "", ""), inputs->age);
    return with_number(spelled(ATOM, "position.", (char[]){(char)('x' + which), 0}, ""), inputs->position[which]);
}

static term vector_leaf(walk *state, int depth) {
    const double *position = state->inputs->position;
    if (state->formula->for_particles && roll(state, 2))
        return roll(state, 2) ? valued(spelled(ATOM, "position", "", ""), position[0], position[1], position[2])
                              : valued(spelled(ATOM, "position.zxx", "", ""), position[2], position[0], position[0]);
    term parts[3];
    for (int i = 0; i < 3; i++)
        parts[i] = any_term(state, false, depth - 1);
    return valued(called("vec3", parts, 3), parts[0].part[0], parts[1].part[0], parts[2].part[0]);
}

static bool is_true(double x) {
    return x > 0 || x < 0;
}

static term binary(walk *state, bool is_vector, int depth) {
    static const struct {
        const char *sign;
        int level;
    } signs[] = {{" + ", SUM},       {" - ", SUM},    {" * ", PRODUCT}, {" / ", PRODUCT}, {"^", POWER},
                 {" < ", ORDER},     {" >= ", ORDER}, {" > ", ORDER},   {" <= ", ORDER},  {" == ", EQUALITY},
                 {" != ", EQUALITY}, {" && ", BOTH},  {" || ", EITHER}};
    uint32_t which = roll(state, is_vector || roll(state, 4) ? 5 : MOTE_COUNT_OF(signs)), number_side = roll(state, 3);
    int level = signs[which].level;
    term a = at_least(level == POWER || level == ORDER ? level + 1 : level,
                      any_term(state, is_vector && number_side != 0, depth - 1));
    term b = at_least(level == POWER ? SIGN : level + 1,
                      any_term(state, is_vector && number_side != 1, level == POWER ? depth / 3 : depth - 1));
    term made = spelled(level, a.text, signs[which].sign, b.text);
    for (int i = 0; i < 3; i++) {
        double x = a.part[i], y = b.part[i];
        const double results[] = {x + y,
                                  x - y,
                                  x * y,
                                  x / y,
                                  pow(x, y),
                                  x<y, x >= y, x>
                                      y,
                                  x <= y,
                                  x == y,
                                  x != y,
                                  is_true(x) && is_true(y),
                                  is_true(x) || is_true(y)};
        made.part[i] = results[which];
    }
    return made;
}

static term call(walk *state, bool is_vector, int depth) {
    uint32_t which = roll(state, MOTE_COUNT_OF(functions));
    int count = functions[which].one ? 1 : functions[which].two ? 2 : 3;
    term given[3] = {0};
    for (int i = 0; i < count; i++)
        given[i] = any_term(state, is_vector && (i == 0 || roll(state, 2)), depth - 1 - (count == 3));
    term made = called(functions[which].name, given, count);
    for (int i = 0; i < 3; i++)
        made.part[i] = count == 1   ? functions[which].one(given[0].part[i])
                       : count == 2 ? functions[which].two(given[0].part[i], given[1].part[i])
                                    : functions[which].three(given[0].part[i], given[1].part[i], given[2].part[i]);
    return made;
}

static double dot(const double *a, const double *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static term geometric(walk *state, bool is_vector, int depth) {
    term given[2];
    for (int i = 0; i < 2; i++)
        given[i] = any_term(state, true, depth - 1 - i);
    const double *a = given[0].part, *b = given[1].part, apart[] = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
    double length = sqrt(dot(a, a)), along = 2 * dot(a, b);
    switch (roll(state, state->formula->is_wild ? 4 : 3) + 4 * is_vector) {
    case 0:
        return with_number(called("length", given, 1), length);
    case 1:
        return with_number(called("dot", given, 2), dot(a, b));
    case 2:
        return with_number(called("distance", given, 2), sqrt(dot(apart, apart)));
    case 3:
        return called("noise", given, 1);
    case 4:
        return valued(called("normalize", given, 1), a[0] / length, a[1] / length, a[2] / length);
    case 5:
        return valued(called("cross", given, 2), a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                      a[0] * b[1] - a[1] * b[0]);
    case 6:
        return valued(called("reflect", given, 2), a[0] - along * b[0], a[1] - along * b[1], a[2] - along * b[2]);
    default:
        return called("curl", given, 1);
    }
}

static term choice(walk *state, bool is_vector, int depth) {
    term condition = at_least(EITHER, binary(state, false, depth / 2)), yes = any_term(state, is_vector, depth - 1);
    term no = any_term(state, is_vector, depth - 2);
    term made = spelled(CHOICE, spelled(CHOICE, condition.text, " ? ", yes.text).text, " : ", no.text);
    memcpy(made.part, is_true(condition.part[0]) ? yes.part : no.part, sizeof made.part);
    return made;
}

static term with_sign(walk *state, bool is_vector, int depth) {
    term inner = at_least(SIGN, any_term(state, is_vector, depth - 1));
    return !is_vector && !roll(state, 4)
               ? with_number(spelled(SIGN, "!", inner.text, ""), !is_true(inner.part[0]))
               : valued(spelled(SIGN, "- ", inner.text, ""), -inner.part[0], -inner.part[1], -inner.part[2]);
}

static term any_term(walk *state, bool is_vector, int depth) {
    static term (*const kinds[])(walk *, bool, int) = {binary, binary, binary,    binary, call,
                                                       call,   call,   geometric, choice, with_sign};
    term made = depth > 0 && roll(state, 8) ? kinds[roll(state, MOTE_COUNT_OF(kinds))](state, is_vector, depth)
                : is_vector                 ? vector_leaf(state, depth)
                                            : leaf(state);
    for (int i = 0; state->error > 0 && i < 3; i++) {
        double nudge = state->error * (2 * mote_unit_random(state->trial, state->nudges++) - 1);
        made.part[i] = is_vector || i == 0 ? made.part[i] + nudge * (1 + fabs(made.part[i])) : made.part[0];
    }
    return made;
}

static term whole(walk *state) {
    term named = any_term(state, false, 2);
    state->named = named.part[0];
    state->has_named = true;
    term body = any_term(state, state->formula->is_vector, DEPTH - state->formula->is_vector);
    return valued(spelled(0, spelled(0, "=let k = ", named.text, "; ").text, body.text, ""), body.part[0], body.part[1],
                  body.part[2]);
}

void test_formula_text(const test_formula *formula, char *text, size_t capacity) {
    snprintf(text, capacity, "%s", whole(&(walk){formula, .inputs = &(test_formula_inputs){0}}).text);
}

void test_formula_value(const test_formula *formula, const test_formula_inputs *inputs, double error, uint32_t trial,
                        double value[3]) {
    term made = whole(&(walk){formula, inputs, error, .trial = trial});
    memcpy(value, made.part, sizeof made.part);
}
