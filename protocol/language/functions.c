/* The built-in functions and the operators, each spelled out in the machine's few operations. */
#include "protocol/language/built_ins.h"

#include <string.h>

#define PI 3.14159265358979323846
#define LN_2 0.69314718055994530942

/* These read as arithmetic does, in any function that has a `graph`. C leaves open the order in which it works out
 * arguments, and that order numbers the nodes. The same text must give the same code from every compiler, so no call
 * has more than one argument that makes a node. */
#define NUMBER(value) mote_term_constant(graph, value)
#define OF(operation, a) mote_term_of(graph, MOTE_OP_##operation, a, 0, 0)
#define OF_TWO(operation, a, b) mote_term_of(graph, MOTE_OP_##operation, a, b, 0)
#define PLUS(a, b) OF_TWO(ADD, a, b)
#define MINUS(a, b) OF_TWO(SUBTRACT, a, b)
#define TIMES(a, b) OF_TWO(MULTIPLY, a, b)
#define OVER(a, b) OF_TWO(DIVIDE, a, b)
#define EACH(name) static mote_term name(mote_graph *graph, const mote_term *x)

static mote_term scaled(mote_graph *graph, mote_term term, double factor) {
    return TIMES(term, NUMBER(factor));
}

static mote_term shifted(mote_graph *graph, mote_term term, double offset) {
    return PLUS(term, NUMBER(offset));
}

static mote_term taken_from(mote_graph *graph, double whole, mote_term term) {
    return MINUS(NUMBER(whole), term);
}

static mote_term inverse(mote_graph *graph, mote_term term) {
    return OVER(NUMBER(1), term);
}

static mote_term at_most(mote_graph *graph, mote_term term, double most) {
    return OF_TWO(MIN, term, NUMBER(most));
}

static mote_term at_least(mote_graph *graph, mote_term term, double least) {
    return OF_TWO(MAX, term, NUMBER(least));
}

static mote_term saturated(mote_graph *graph, mote_term term) {
    return at_most(graph, at_least(graph, term, 0), 1);
}

static mote_term repeating(mote_graph *graph, mote_term term, double period, bool is_smooth) {
    return mote_term_within_period(graph, term, NUMBER(period), is_smooth);
}

static mote_term wave(mote_graph *graph, mote_term radians, double phase) {
    return OF(SIN_TURNS, repeating(graph, shifted(graph, scaled(graph, radians, 0.5 / PI), phase), 1, true));
}

static mote_term chosen(mote_graph *graph, mote_term condition, double yes, double no) {
    mote_term first = NUMBER(yes);
    return mote_term_of(graph, MOTE_OP_SELECT, condition, first, NUMBER(no));
}

/* The square root of 1 - x², without its cancellation near 1. */
static mote_term other_leg(mote_graph *graph, mote_term leg) {
    mote_term less = taken_from(graph, 1, leg);
    return OF(SQRT, TIMES(less, shifted(graph, leg, 1)));
}

EACH(sine) {
    return wave(graph, x[0], 0);
}

EACH(cosine) {
    return wave(graph, x[0], 0.25);
}

EACH(tangent) {
    mote_term rise = sine(graph, x);
    return OVER(rise, cosine(graph, x));
}

EACH(arc_sine) {
    return OF_TWO(ATAN2, x[0], other_leg(graph, x[0]));
}

EACH(arc_cosine) {
    return OF_TWO(ATAN2, other_leg(graph, x[0]), x[0]);
}

EACH(exponential) {
    return OF(EXP2, scaled(graph, x[0], 1 / LN_2));
}

EACH(logarithm) {
    return scaled(graph, OF(LOG2, x[0]), LN_2);
}

EACH(hyperbolic_sine) {
    mote_term rising = exponential(graph, x), falling = OF(EXP2, scaled(graph, x[0], -1 / LN_2));
    return scaled(graph, MINUS(rising, falling), 0.5);
}

EACH(hyperbolic_cosine) {
    mote_term rising = exponential(graph, x), falling = OF(EXP2, scaled(graph, x[0], -1 / LN_2));
    return scaled(graph, PLUS(rising, falling), 0.5);
}

EACH(hyperbolic_tangent) {
    mote_term share = inverse(graph, shifted(graph, OF(EXP2, scaled(graph, x[0], 2 / LN_2)), 1));
    return shifted(graph, scaled(graph, share, -2), 1);
}

EACH(to_radians) {
    return scaled(graph, x[0], PI / 180);
}

EACH(to_degrees) {
    return scaled(graph, x[0], 180 / PI);
}

EACH(inverse_root) {
    return inverse(graph, OF(SQRT, x[0]));
}

EACH(negated) {
    return scaled(graph, x[0], -1);
}

EACH(sign) {
    mote_term zero = NUMBER(0), above = OF_TWO(LESS, zero, x[0]);
    return MINUS(above, OF_TWO(LESS, x[0], zero));
}

EACH(ceiling) {
    return taken_from(graph, 0, OF(FLOOR, negated(graph, x)));
}

EACH(nearest) {
    return OF(FLOOR, shifted(graph, x[0], 0.5));
}

EACH(truncated) {
    mote_term size = OF(FLOOR, OF(ABS, x[0]));
    return TIMES(size, sign(graph, x));
}

EACH(fraction) {
    return OF(FRACT, repeating(graph, x[0], 1, false));
}

EACH(modulo) {
    return OF_TWO(MOD, mote_term_within_period(graph, x[0], x[1], false), x[1]);
}

EACH(clamped) {
    return OF_TWO(MIN, OF_TWO(MAX, x[0], x[1]), x[2]);
}

EACH(mixed) {
    return PLUS(TIMES(MINUS(x[1], x[0]), x[2]), x[0]);
}

EACH(smooth_step) {
    mote_term past = MINUS(x[2], x[0]), t = saturated(graph, OVER(past, MINUS(x[1], x[0]))), square = TIMES(t, t);
    /* The limit changes no value, but without it the bounds would reach 3. */
    return at_most(graph, TIMES(square, shifted(graph, scaled(graph, t, -2), 3)), 1);
}

EACH(greater) {
    return OF_TWO(LESS, x[1], x[0]);
}

EACH(not_less) {
    return OF_TWO(AT_MOST, x[1], x[0]);
}

EACH(opposite) {
    return chosen(graph, x[0], 0, 1);
}

EACH(both) {
    mote_term second = chosen(graph, x[1], 1, 0);
    return mote_term_of(graph, MOTE_OP_SELECT, x[0], second, NUMBER(0));
}

EACH(either) {
    mote_term second = chosen(graph, x[1], 1, 0);
    return mote_term_of(graph, MOTE_OP_SELECT, x[0], NUMBER(1), second);
}

EACH(drawn) {
    mote_term share = mote_term_random(graph);
    return mixed(graph, (const mote_term[]){x[0], x[1], share});
}

static mote_value number(mote_term term) {
    return (mote_value){MOTE_FORMULA_NUMBER, {term}};
}

static mote_value complain(mote_formula_call *call, const char *complaint) {
    call->complaint = complaint;
    return number(0);
}

/* A colour's alpha takes no part in arithmetic. */
static uint32_t width_of(mote_value value) {
    return value.type == MOTE_FORMULA_COLOR ? MOTE_FORMULA_VECTOR : value.type;
}

static bool are_numbers(const mote_formula_call *call) {
    for (uint32_t i = 0; i < call->count; i++)
        if (call->arguments[i].type != MOTE_FORMULA_NUMBER)
            return false;
    return true;
}

/* A number stands for a vector of copies. The result has the alpha of the first argument that has one. */
static mote_value componentwise(mote_formula_call *call, const mote_function *function) {
    mote_value result = {.type = MOTE_FORMULA_NUMBER};
    for (uint32_t i = 0; i < call->count; i++) {
        mote_value argument = call->arguments[i];
        if (width_of(argument) > 1 && width_of(result) > 1 && width_of(argument) != width_of(result))
            return complain(call, "cannot mix a vec2 with a vec3");
        if (argument.type > result.type)
            result = argument;
    }
    for (uint32_t part = 0; part < width_of(result); part++) {
        mote_term x[MOTE_MAX_ARGUMENTS] = {0};
        for (uint32_t i = 0; i < call->count; i++)
            x[i] = call->arguments[i].part[call->arguments[i].type == MOTE_FORMULA_NUMBER ? 0 : part];
        result.part[part] = function->each ? function->each(call->graph, x)
                                           : mote_term_of(call->graph, function->operation, x[0], x[1], x[2]);
    }
    return result;
}

static mote_value combined(mote_formula_call *call, mote_operation operation, mote_value a, mote_value b) {
    mote_formula_call inner = {call->graph, {a, b}, .count = 2};
    mote_value result = componentwise(&inner, &(mote_function){.operation = operation});
    call->complaint = call->complaint ? call->complaint : inner.complaint;
    return result;
}

static mote_term alpha_of(mote_graph *graph, mote_value value) {
    return value.type == MOTE_FORMULA_COLOR ? value.part[3] : NUMBER(1);
}

static mote_value mix(mote_formula_call *call) {
    const mote_value *given = call->arguments;
    mote_value result = componentwise(call, &(mote_function){.each = mixed});
    if (result.type == MOTE_FORMULA_COLOR && given[2].type == MOTE_FORMULA_NUMBER) {
        mote_term from = alpha_of(call->graph, given[0]), to = alpha_of(call->graph, given[1]);
        result.part[3] = mixed(call->graph, (const mote_term[]){from, to, given[2].part[0]});
    }
    return result;
}

static mote_value choose(mote_formula_call *call) {
    const mote_value *given = call->arguments;
    if (given[0].type != MOTE_FORMULA_NUMBER)
        return complain(call, "needs a number or a comparison before it");
    mote_value result = componentwise(call, &(mote_function){.operation = MOTE_OP_SELECT});
    if (result.type == MOTE_FORMULA_COLOR) {
        mote_term yes = alpha_of(call->graph, given[1]), no = alpha_of(call->graph, given[2]);
        result.part[3] = mote_term_of(call->graph, MOTE_OP_SELECT, given[0].part[0], yes, no);
    }
    return result;
}

static mote_value arc_tangent(mote_formula_call *call) {
    mote_value across = call->count == 2 ? call->arguments[1] : number(mote_term_constant(call->graph, 1));
    return combined(call, MOTE_OP_ATAN2, call->arguments[0], across);
}

static mote_value random_number(mote_formula_call *call) {
    if (call->count == 1)
        return complain(call, "takes no arguments, or both a low and a high");
    return call->count ? componentwise(call, &(mote_function){.each = drawn}) : number(mote_term_random(call->graph));
}

static mote_value equal(mote_formula_call *call) {
    mote_graph *graph = call->graph;
    mote_value same = combined(call, MOTE_OP_EQUAL, call->arguments[0], call->arguments[1]);
    for (uint32_t i = 1; i < width_of(same); i++)
        same.part[0] = TIMES(same.part[0], same.part[i]);
    return number(same.part[0]);
}

static mote_value unequal(mote_formula_call *call) {
    return number(taken_from(call->graph, 1, equal(call).part[0]));
}

static mote_term dot_product(mote_formula_call *call, mote_value a, mote_value b) {
    mote_graph *graph = call->graph;
    if (width_of(a) != width_of(b))
        return complain(call, "needs two vectors of the same size").part[0];
    if (width_of(a) == 3 && memcmp(a.part, b.part, 3 * sizeof *a.part) == 0)
        return mote_term_of(graph, MOTE_OP_SQUARES, a.part[0], a.part[1], a.part[2]);
    mote_term sum = TIMES(a.part[0], b.part[0]);
    for (uint32_t i = 1; i < width_of(a); i++)
        sum = PLUS(sum, TIMES(a.part[i], b.part[i]));
    return sum;
}

static mote_term length_of(mote_formula_call *call, mote_value a) {
    mote_graph *graph = call->graph;
    return a.type == MOTE_FORMULA_NUMBER ? OF(ABS, a.part[0]) : OF(SQRT, dot_product(call, a, a));
}

static mote_value dot(mote_formula_call *call) {
    return number(dot_product(call, call->arguments[0], call->arguments[1]));
}

static mote_value length(mote_formula_call *call) {
    return number(length_of(call, call->arguments[0]));
}

static mote_value distance(mote_formula_call *call) {
    return number(length_of(call, combined(call, MOTE_OP_SUBTRACT, call->arguments[0], call->arguments[1])));
}

static mote_value normalize(mote_formula_call *call) {
    /* Below this, a float's square is lost. */
    mote_term size = at_least(call->graph, length_of(call, call->arguments[0]), 1e-18);
    return combined(call, MOTE_OP_MULTIPLY, call->arguments[0], number(inverse(call->graph, size)));
}

static mote_value cross(mote_formula_call *call) {
    mote_graph *graph = call->graph;
    if (width_of(call->arguments[0]) != 3 || width_of(call->arguments[1]) != 3)
        return complain(call, "needs two vec3s");
    const mote_term *a = call->arguments[0].part, *b = call->arguments[1].part;
    mote_value result = {.type = MOTE_FORMULA_VECTOR};
    for (int i = 0; i < 3; i++) {
        mote_term forward = TIMES(a[(i + 1) % 3], b[(i + 2) % 3]);
        result.part[i] = MINUS(forward, TIMES(a[(i + 2) % 3], b[(i + 1) % 3]));
    }
    return result;
}

static mote_value reflect(mote_formula_call *call) {
    mote_term amount = scaled(call->graph, dot(call).part[0], -2);
    return combined(call, MOTE_OP_ADD, call->arguments[0],
                    combined(call, MOTE_OP_MULTIPLY, call->arguments[1], number(amount)));
}

static mote_value gathered(mote_formula_call *call, mote_formula_type type, const char *complaint) {
    mote_value result = {.type = type};
    uint32_t count = 0;
    for (uint32_t i = 0; i < call->count; i++)
        for (uint32_t part = 0; part < width_of(call->arguments[i]); part++, count++)
            result.part[count % 4] = call->arguments[i].part[part];
    for (uint32_t i = 1; count == 1 && i < type; i++)
        result.part[i] = result.part[0];
    return count == 1 || count == type ? result : complain(call, complaint);
}

static mote_value vec2(mote_formula_call *call) {
    return gathered(call, MOTE_FORMULA_PAIR, "needs one number or two in all");
}

static mote_value vec3(mote_formula_call *call) {
    return gathered(call, MOTE_FORMULA_VECTOR, "needs one number or three in all");
}

static mote_value rgb(mote_formula_call *call) {
    bool has_alpha = call->count == 4 || (call->count == 2 && width_of(call->arguments[0]) == 3);
    return gathered(call, has_alpha ? MOTE_FORMULA_COLOR : MOTE_FORMULA_VECTOR,
                    "needs three numbers in all, or four with an alpha");
}

static mote_value hsv(mote_formula_call *call) {
    mote_graph *graph = call->graph;
    mote_value color = rgb(call);
    mote_term hue = repeating(graph, color.part[0], 1, true), value = color.part[2];
    mote_term range = TIMES(saturated(graph, color.part[1]), value);
    /* A channel is full within a sixth of a turn of its own hue, and least beyond a third. */
    for (int i = 0; i < 3; i++) {
        mote_term away = OF(ABS, shifted(graph, OF(FRACT, shifted(graph, hue, 0.5 - i / 3.0)), -0.5));
        color.part[i] = MINUS(value, TIMES(range, saturated(graph, shifted(graph, scaled(graph, away, 6), -1))));
    }
    return color;
}

/* What a place leaves out is 0. */
static mote_value noise_place(mote_formula_call *call) {
    mote_graph *graph = call->graph;
    mote_value place = call->arguments[0];
    for (uint32_t i = 0; i < 3; i++)
        place.part[i] = i < width_of(place) ? repeating(graph, place.part[i], MOTE_NOISE_PERIOD, true) : NUMBER(0);
    return place;
}

static mote_value noise(mote_formula_call *call) {
    mote_value place = noise_place(call);
    return number(mote_term_of(call->graph, MOTE_OP_NOISE, place.part[0], place.part[1], place.part[2]));
}

static mote_value curl(mote_formula_call *call) {
    return mote_value_curl(call->graph, noise_place(call).part);
}

#define TAKES(count) .fewest = (count), .most = (count)

const mote_function mote_functions[] = {
    {"vec3", "x[, y, z]", "A vector. One number fills it, and a vec2 stands for two.", 1, 3, .whole = vec3},
    {"vec2", "x[, y]", "A vector of two numbers, as `position.xz` is.", 1, 2, .whole = vec2},
    {"rgb", "r, g, b[, alpha]", "A colour from sRGB values, 0 to 1. A vec3 stands for three.", 1, 4, .whole = rgb},
    {"hsv", "hue, saturation, value[, alpha]", "A colour from a hue in turns: 0 is red, 1/3 green and 2/3 blue.", 1, 4,
     .whole = hsv},
    {"random", "[low, high]",
     "Uniform from 0 to 1, or from `low` to `high`. Each call is its own draw, and so is each component.", 0, 2,
     .whole = random_number, .barred_stages = MOTE_ALWAYS & ~MOTE_IN_BIRTHS},
    {"noise", "place", "Smooth noise from -1 to 1, with features about 1 apart. The place is a number or a vector.",
     TAKES(1), .whole = noise},
    {"curl", "place", "A swirling vec3 with no divergence, about 1 long, with swirls about 2 wide.", TAKES(1),
     .whole = curl},
    {"sin", "x", "The sine of an angle in radians.", TAKES(1), .each = sine},
    {"cos", "x", "The cosine of an angle in radians.", TAKES(1), .each = cosine},
    {"tan", "x", "The tangent of an angle in radians.", TAKES(1), .each = tangent},
    {"asin", "x", "The angle whose sine is `x`.", TAKES(1), .each = arc_sine},
    {"acos", "x", "The angle whose cosine is `x`.", TAKES(1), .each = arc_cosine},
    {"atan", "y[, x]", "The angle whose tangent is `y`; or that of the point (`x`, `y`), from -pi to pi.", 1, 2,
     .whole = arc_tangent},
    {"sinh", "x", "The hyperbolic sine.", TAKES(1), .each = hyperbolic_sine},
    {"cosh", "x", "The hyperbolic cosine.", TAKES(1), .each = hyperbolic_cosine},
    {"tanh", "x", "The hyperbolic tangent: `x`, bent smoothly to stay within -1 and 1.", TAKES(1),
     .each = hyperbolic_tangent},
    {"radians", "degrees", "An angle in radians.", TAKES(1), .each = to_radians},
    {"degrees", "radians", "An angle in degrees.", TAKES(1), .each = to_degrees},
    {"pow", "x, y", "`x ^ y`. A negative `x` needs a whole `y`.", TAKES(2), MOTE_OP_POW},
    {"exp", "x", "e to the power of `x`.", TAKES(1), .each = exponential},
    {"log", "x", "The natural logarithm.", TAKES(1), .each = logarithm},
    {"exp2", "x", "2 to the power of `x`.", TAKES(1), MOTE_OP_EXP2},
    {"log2", "x", "The logarithm to base 2.", TAKES(1), MOTE_OP_LOG2},
    {"sqrt", "x", "The square root.", TAKES(1), MOTE_OP_SQRT},
    {"inversesqrt", "x", "1 over the square root.", TAKES(1), .each = inverse_root},
    {"abs", "x", "`x` without its sign.", TAKES(1), MOTE_OP_ABS},
    {"sign", "x", "-1, 0 or 1.", TAKES(1), .each = sign},
    {"floor", "x", "Rounds down.", TAKES(1), MOTE_OP_FLOOR},
    {"ceil", "x", "Rounds up.", TAKES(1), .each = ceiling},
    {"round", "x", "Rounds to the nearest whole number, and halves up.", TAKES(1), .each = nearest},
    {"trunc", "x", "Rounds toward 0.", TAKES(1), .each = truncated},
    {"fract", "x", "`x - floor(x)`.", TAKES(1), .each = fraction},
    {"mod", "x, y", "`x - y * floor(x / y)`: the remainder, with the sign of `y`.", TAKES(2), .each = modulo},
    {"min", "x, y", "The lesser.", TAKES(2), MOTE_OP_MIN},
    {"max", "x, y", "The greater.", TAKES(2), MOTE_OP_MAX},
    {"clamp", "x, low, high", "`x`, kept from `low` to `high`.", TAKES(3), .each = clamped},
    {"mix", "from, to, share", "Goes along a line as `share` goes from 0 to 1. It blends alpha too.", TAKES(3),
     .whole = mix},
    {"step", "edge, x", "0 below `edge`, and 1 from there on.", TAKES(2), MOTE_OP_AT_MOST},
    {"smoothstep", "from, to, x", "Rises smoothly from 0 to 1 as `x` goes between the two edges.", TAKES(3),
     .each = smooth_step},
    {"length", "v", "A vector's length.", TAKES(1), .whole = length},
    {"distance", "a, b", "`length(a - b)`.", TAKES(2), .whole = distance},
    {"normalize", "v", "The vector of length 1 along `v`; 0 for 0.", TAKES(1), .whole = normalize},
    {"dot", "a, b", "The dot product.", TAKES(2), .whole = dot},
    {"cross", "a, b", "The cross product.", TAKES(2), .whole = cross},
    {"reflect", "v, normal", "`v` as it bounces off a surface. The normal's length is 1.", TAKES(2), .whole = reflect},
    {0},
};

#define ON_NUMBERS .takes_only_numbers = true

const mote_function mote_operator_functions[] = {
    {"+", .operation = MOTE_OP_ADD},
    {"-", .operation = MOTE_OP_SUBTRACT},
    {"*", .operation = MOTE_OP_MULTIPLY},
    {"/", .operation = MOTE_OP_DIVIDE},
    {"^", .operation = MOTE_OP_POW},
    {"negate", .each = negated},
    {"<", .operation = MOTE_OP_LESS, ON_NUMBERS},
    {"<=", .operation = MOTE_OP_AT_MOST, ON_NUMBERS},
    {">", .each = greater, ON_NUMBERS},
    {">=", .each = not_less, ON_NUMBERS},
    {"==", .whole = equal},
    {"!=", .whole = unequal},
    {"!", .each = opposite, ON_NUMBERS},
    {"&&", .each = both, ON_NUMBERS},
    {"||", .each = either, ON_NUMBERS},
    {"?", .whole = choose},
    {0},
};

const mote_function *mote_find_function(const mote_function *table, const char *name) {
    for (; table->name; table++)
        if (strcmp(table->name, name) == 0)
            return table;
    return NULL;
}

mote_value mote_apply_function(const mote_function *function, mote_formula_call *call) {
    if (function->takes_only_numbers && !are_numbers(call))
        return complain(call, "takes numbers, not vectors; use a component, such as .y, or length()");
    return function->whole ? function->whole(call) : componentwise(call, function);
}
