/* Reads a formula by recursive descent, and builds its graph as it goes. The first mistake ends the text, so that every
 * level returns by itself. */
#include "protocol/document/text.h"
#include "protocol/language/assemble.h"
#include "protocol/language/built_ins.h"
#include "protocol/language/tokens.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LETS 128

typedef struct {
    mote_token name;
    mote_value value;
} named_value;

typedef struct {
    const char *text, *pointer;
    const mote_formula_scope *scope;
    mote_error *error;
    mote_token token;
    bool failed;
    uint32_t depth, let_count;
    named_value lets[MAX_LETS];
    mote_graph graph;
} parser;

static const mote_value nothing = {.type = MOTE_FORMULA_NUMBER};

__attribute__((format(printf, 3, 4))) static mote_value fail(parser *state, const char *place, const char *format,
                                                             ...) {
    if (state->failed)
        return nothing;
    char detail[sizeof state->error->detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    mote_fail(state->error, MOTE_INVALID, state->pointer, "%s", detail);
    state->error->column = 1;
    for (const char *at = state->text; at < place; at++)
        state->error->column += (*at & 0xc0) != 0x80;
    state->failed = true;
    state->token = mote_next_token("");
    return nothing;
}

static mote_token take(parser *state) {
    mote_token taken = state->token;
    state->token = mote_next_token(taken.start + taken.length);
    return taken;
}

static bool is_at(const parser *state, const char *text) {
    return strcmp(state->token.text, text) == 0;
}

static bool accept(parser *state, const char *text) {
    bool found = is_at(state, text);
    if (found)
        take(state);
    return found;
}

static mote_value fail_to_find(parser *state, const char *wanted) {
    static const char *const habits[][2] = {
        {"%", "; a remainder is mod(x, y)"},
        {"**", "; a power is x ^ y"},
        {"=", "; equality is =="},
        {"&", "; \"and\" is &&"},
        {"|", "; \"or\" is ||"},
        {"and", "; \"and\" is &&"},
        {"or", "; \"or\" is ||"},
        {"[", "; a vector is vec3(x, y, z)"},
    };
    const mote_token *token = &state->token;
    if (token->kind == MOTE_TOKEN_END)
        return fail(state, token->start, "expected %s, but the formula ends", wanted);
    const char *hint = "";
    for (size_t i = 0; i < MOTE_COUNT_OF(habits); i++)
        hint = is_at(state, habits[i][0]) ? habits[i][1] : hint;
    return fail(state, token->start, "expected %s, not \"%s\"%s", wanted, token->text, hint);
}

static void expect(parser *state, const char *sign, const char *wanted) {
    if (!accept(state, sign))
        fail_to_find(state, wanted);
}

static mote_value apply(parser *state, const mote_function *function, const mote_token *place, mote_formula_call call) {
    if (state->failed)
        return nothing;
    call.graph = &state->graph;
    mote_value result = mote_apply_function(function, &call);
    return call.complaint ? fail(state, place->start, "\"%s\" %s", place->text, call.complaint) : result;
}

static mote_value apply_sign(parser *state, const mote_token *sign, mote_formula_call call) {
    bool negates = call.count == 1 && *sign->text == '-';
    return apply(state, mote_find_function(mote_operator_functions, negates ? "negate" : sign->text), sign, call);
}

static mote_value parse_expression(parser *state);

static mote_value parse_number(parser *state) {
    mote_token token = take(state);
    char *end;
    double value = strtod(token.start, &end);
    /* strtod would take hexadecimal too. */
    if (end != token.start + token.length || strspn(token.start, "0123456789.eE+-") < token.length)
        return fail(state, token.start, "\"%s\" is not a number; a product needs its *", token.text);
    if (!isfinite(value))
        return fail(state, token.start, "\"%s\" is too large a number", token.text);
    return (mote_value){MOTE_FORMULA_NUMBER, {mote_term_constant(&state->graph, value)}};
}

static mote_value parse_color(parser *state) {
    mote_token token = take(state);
    size_t digits = token.length - 1;
    if ((digits != 6 && digits != 8) || strspn(token.text + 1, "0123456789abcdefABCDEF") != digits)
        return fail(state, token.start, "\"%s\" is not a colour, which is #rrggbb or #rrggbbaa", token.text);
    mote_value color = {.type = (mote_formula_type)(digits / 2)};
    unsigned long bits = strtoul(token.text + 1, NULL, 16);
    for (uint32_t i = 0; i < color.type; i++)
        color.part[i] = mote_term_constant(&state->graph, (double)(bits >> 8 * (color.type - 1 - i) & 255) / 255);
    return color;
}

static mote_value fail_in_stage(parser *state, const mote_token *name, uint32_t stages) {
    static const char *const here[] = {"once a tick", "at birth", "at birth", "for each particle"};
    return fail(state, name->start, "\"%s\" is known only %s, and this formula is worked out %s", name->text,
                mote_stages_phrase(stages), here[state->scope->stage]);
}

static mote_value parse_call(parser *state, const mote_token *name) {
    const mote_function *function = mote_find_function(mote_functions, name->text);
    if (!function) {
        mote_nearest nearest = {.typed = strcmp(name->text, "lerp") == 0 ? "mix" : name->text};
        for (const mote_function *known = mote_functions; known->name; known++)
            mote_consider(&nearest, known->name);
        return fail(state, name->start, "unknown function \"%s\"%s", name->text, nearest.hint);
    }
    if (function->barred_stages & 1U << state->scope->stage)
        return fail_in_stage(state, name, MOTE_ALWAYS & ~function->barred_stages);
    mote_formula_call call = {0};
    if (!accept(state, ")")) {
        do {
            call.arguments[call.count % MOTE_MAX_ARGUMENTS] = parse_expression(state);
            call.count++;
        } while (accept(state, ","));
        expect(state, ")", "\",\" or \")\"");
    }
    if (call.count < function->fewest || call.count > function->most)
        return fail(state, name->start, "%s(%s) cannot take %u argument%s", function->name, function->arguments,
                    call.count, call.count == 1 ? "" : "s");
    return apply(state, function, name, call);
}

static mote_value fail_unknown(parser *state, const mote_token *name) {
    const mote_function *function = mote_find_function(mote_functions, name->text);
    if (function)
        return fail(state, name->start, "\"%s\" is a function; write %s(%s)", name->text, name->text,
                    function->arguments);
    mote_nearest nearest = {.typed = name->text};
    for (uint32_t i = 0; i < state->let_count; i++)
        mote_consider(&nearest, state->lets[i].name.text);
    for (uint32_t i = 0; i < state->scope->name_count; i++)
        mote_consider(&nearest, state->scope->names[i].name);
    for (const mote_variable *known = mote_variables; known->name; known++)
        if (known->stages & 1U << state->scope->stage)
            mote_consider(&nearest, known->name);
    return fail(state, name->start, "unknown name \"%s\"%s", name->text, nearest.hint);
}

static mote_value look_up(parser *state, const mote_token *name) {
    const mote_formula_scope *scope = state->scope;
    for (uint32_t i = state->let_count; i-- > 0;)
        if (strcmp(state->lets[i].name.text, name->text) == 0)
            return state->lets[i].value;
    const mote_variable *variable = mote_find_variable(name->text);
    if (variable)
        return variable->stages & 1U << scope->stage ? mote_read_variable(variable, &state->graph)
                                                     : fail_in_stage(state, name, variable->stages);
    for (uint32_t i = 0; i < scope->name_count; i++) {
        const mote_formula_name *known = &scope->names[i];
        if (strcmp(known->name, name->text) != 0)
            continue;
        if (known->type == MOTE_FORMULA_UNTYPED)
            return fail(state, name->start, "\"%s\" is not a number, a vector or a colour", name->text);
        if (known->is_attribute && scope->stage != MOTE_EACH_PARTICLE)
            return fail_in_stage(state, name, MOTE_IN_LIFE);
        return mote_value_named(&state->graph, known);
    }
    return fail_unknown(state, name);
}

static mote_value parse_primary(parser *state) {
    if (state->token.kind == MOTE_TOKEN_NUMBER)
        return parse_number(state);
    if (state->token.kind == MOTE_TOKEN_COLOR)
        return parse_color(state);
    if (state->token.kind == MOTE_TOKEN_NAME && !is_at(state, "let")) {
        mote_token name = take(state);
        return accept(state, "(") ? parse_call(state, &name) : look_up(state, &name);
    }
    if (!accept(state, "("))
        return fail_to_find(state, "a value");
    mote_value inner = parse_expression(state);
    expect(state, ")", "\")\"");
    return inner;
}

static mote_value parse_components(parser *state, mote_value whole) {
    static const char letters[] = "xyzwrgba";
    if (state->token.kind != MOTE_TOKEN_NAME)
        return fail_to_find(state, "a component, such as x");
    mote_token name = take(state);
    mote_value picked = {.type = (mote_formula_type)name.length};
    /* A vec3 serves as an opaque colour. */
    if (whole.type == MOTE_FORMULA_VECTOR)
        whole.part[3] = mote_term_constant(&state->graph, 1);
    for (size_t i = 0; i < name.length; i++) {
        const char *letter = strchr(letters, name.start[i]);
        size_t index = letter ? (size_t)(letter - letters) % 4 : SIZE_MAX;
        bool is_there = index < whole.type || (whole.type == MOTE_FORMULA_VECTOR && name.start[i] == 'a');
        if (!is_there || whole.type == MOTE_FORMULA_NUMBER || i == MOTE_COUNT_OF(picked.part))
            return fail(state, name.start, "%s has no \".%s\"", mote_formula_type_phrase(whole.type), name.text);
        picked.part[i] = whole.part[index];
    }
    return picked;
}

static mote_value parse_unary(parser *state);

/* "^" binds tighter than a sign before it, takes a sign after it, and groups to the right. */
static mote_value parse_power(parser *state) {
    mote_value base = parse_primary(state);
    while (accept(state, "."))
        base = parse_components(state, base);
    if (!is_at(state, "^"))
        return base;
    mote_token sign = take(state);
    return apply_sign(state, &sign, (mote_formula_call){.arguments = {base, parse_unary(state)}, .count = 2});
}

static mote_value nested(parser *state, mote_value (*parse)(parser *state)) {
    if (state->depth > MOTE_FORMULA_MAX_NESTING)
        return fail(state, state->token.start, "a formula may be nested %d deep at most", MOTE_FORMULA_MAX_NESTING);
    state->depth++;
    mote_value value = parse(state);
    state->depth--;
    return value;
}

static mote_value parse_signed(parser *state) {
    if (!is_at(state, "-") && !is_at(state, "+") && !is_at(state, "!"))
        return parse_power(state);
    mote_token sign = take(state);
    mote_value value = parse_unary(state);
    return *sign.text == '+' ? value : apply_sign(state, &sign, (mote_formula_call){.arguments = {value}, .count = 1});
}

static mote_value parse_unary(parser *state) {
    return nested(state, parse_signed);
}

enum { EITHER = 1, BOTH, EQUALITY, ORDER, SUM, PRODUCT };

/* Of the next token; 0 when that is not a binary operator. */
static int precedence(const parser *state) {
    static const struct {
        const char *sign;
        int level;
    } signs[] = {{"||", EITHER}, {"&&", BOTH},  {"==", EQUALITY}, {"!=", EQUALITY}, {"<", ORDER},   {"<=", ORDER},
                 {">", ORDER},   {">=", ORDER}, {"+", SUM},       {"-", SUM},       {"*", PRODUCT}, {"/", PRODUCT}};
    for (size_t i = 0; i < MOTE_COUNT_OF(signs); i++)
        if (is_at(state, signs[i].sign))
            return signs[i].level;
    return 0;
}

static mote_value parse_binary(parser *state, int weakest) {
    mote_value left = parse_unary(state);
    for (int level; (level = precedence(state)) >= weakest;) {
        mote_token sign = take(state);
        left = apply_sign(state, &sign,
                          (mote_formula_call){.arguments = {left, parse_binary(state, level + 1)}, .count = 2});
        if (level == ORDER && precedence(state) == ORDER)
            return fail(state, state->token.start, "comparisons do not chain; write a < b && b < c");
    }
    return left;
}

static mote_value parse_expression(parser *state) {
    mote_value condition = parse_binary(state, EITHER);
    if (!is_at(state, "?"))
        return condition;
    mote_token sign = take(state);
    mote_value yes = nested(state, parse_expression);
    expect(state, ":", "\":\"");
    return apply_sign(state, &sign,
                      (mote_formula_call){.arguments = {condition, yes, nested(state, parse_expression)}, .count = 3});
}

static void parse_let(parser *state) {
    if (state->token.kind != MOTE_TOKEN_NAME || is_at(state, "let"))
        fail_to_find(state, "a name");
    else if (state->token.length >= sizeof state->token.text - 1)
        fail(state, state->token.start, "a name may have %zu characters at most", sizeof state->token.text - 2);
    else if (state->let_count == MAX_LETS)
        fail(state, state->token.start, "a formula may name %d values at most", MAX_LETS);
    named_value made = {.name = take(state)};
    expect(state, "=", "\"=\"");
    made.value = parse_expression(state);
    expect(state, ";", "\";\"");
    if (!state->failed)
        state->lets[state->let_count++] = made;
}

static mote_value parse_formula(parser *state, mote_formula_type wanted) {
    if (*state->text != '=')
        return fail(state, state->text, "a formula starts with \"=\"");
    if (strnlen(state->text, MOTE_FORMULA_MAX_LENGTH + 1) > MOTE_FORMULA_MAX_LENGTH)
        return fail(state, state->text, "a formula may be %d bytes long at most", MOTE_FORMULA_MAX_LENGTH);
    state->token = mote_next_token(state->text + 1);
    while (accept(state, "let"))
        parse_let(state);
    const char *start = state->token.start;
    mote_value result = parse_expression(state);
    const char *follower = accept(state, ";") ? "the end" : "an operator or the end";
    if (state->token.kind != MOTE_TOKEN_END)
        return fail_to_find(state, follower);
    if (wanted == MOTE_FORMULA_COLOR && result.type == MOTE_FORMULA_VECTOR) {
        result.type = wanted;
        result.part[3] = mote_term_constant(&state->graph, 1);
    }
    if (wanted == MOTE_FORMULA_VECTOR && result.type == MOTE_FORMULA_COLOR)
        result.type = wanted;
    if (wanted != MOTE_FORMULA_UNTYPED && wanted != result.type)
        return fail(state, start, "this gives %s, where %s is needed", mote_formula_type_phrase(result.type),
                    mote_formula_type_phrase(wanted));
    return result;
}

bool mote_formula_compile(const char *text, const mote_formula_scope *scope, mote_formula_type result,
                          const char *pointer, mote_buffer *code, mote_error *error) {
    parser *state = calloc(1, sizeof *state);
    if (!state)
        return mote_fail_memory(error);
    state->text = text, state->pointer = pointer, state->scope = scope, state->error = error;
    state->graph.is_at_birth = MOTE_IN_BIRTHS & 1U << scope->stage;
    mote_buffer_clear(code);
    mote_value value = parse_formula(state, result);
    if (!state->failed && (state->graph.is_full || !mote_assemble(&state->graph, value, code)))
        fail(state, text,
             "this formula has too many terms; simplify it, or share it out among attributes or operators");
    bool failed = state->failed;
    free(state);
    if (!failed && code->failed)
        return mote_fail_memory(error);
    MOTE_ASSERT(failed || mote_formula_check(code, NULL));
    return !failed;
}

bool mote_formula_is_built_in(const char *name) {
    return mote_find_variable(name) || mote_find_function(mote_functions, name) || strcmp(name, "let") == 0;
}
