/* Interval arithmetic: a formula's instructions, run on ranges instead of numbers.
 *
 * Rounding never reverses an order. So the ends of a range are worked out and rounded just as values are, and need no
 * margin, but for the functions that are series. */
#include "engine/base/math.h"
#include "engine/formula/formula.h"
#include "engine/formula/operations.h"

#define INFINITE __builtin_inf()
/* Beyond the errors of the series. */
#define MARGIN 1e-4

typedef struct {
    double low, high;
    bool may_be_nan;
} range;

static const range anything = {-INFINITE, INFINITE, true};

static double lesser(double a, double b) {
    return a < b ? a : b;
}

static double greater(double a, double b) {
    return a > b ? a : b;
}

static range either(range a, range b) {
    return (range){lesser(a.low, b.low), greater(a.high, b.high), a.may_be_nan || b.may_be_nan};
}

static bool may_not_be_finite(range a) {
    return a.may_be_nan || !mote_is_finite(a.low) || !mote_is_finite(a.high);
}

static bool holds_zero(range a) {
    return a.low <= 0 && a.high >= 0;
}

static range rounded(range a, bool to_floats) {
    return to_floats ? (range){(float)a.low, (float)a.high, a.may_be_nan} : a;
}

static range widened(range a) {
    a.low *= a.low < 0 ? 1 + MARGIN : 1 - MARGIN;
    a.high *= a.high < 0 ? 1 - MARGIN : 1 + MARGIN;
    return a;
}

/* For an operation that only rises or only falls with each operand. */
static range at_corners(mote_operation operation, range a, range b) {
    range result = {INFINITE, -INFINITE, may_not_be_finite(a) || may_not_be_finite(b)};
    for (int corner = 0; corner < 4; corner++) {
        double operands[3] = {corner & 1 ? a.high : a.low, corner & 2 ? b.high : b.low}, value;
        mote_operate(operation, operands, &value);
        /* Zero times infinity and the like lie between the other corners, or beside a zero. */
        value = value == value ? value : 0;
        result = either(result, (range){value, value, false});
    }
    return result;
}

static range of_one(mote_operation operation, range a) {
    return at_corners(operation, a, (range){0});
}

static range size_of(range a) {
    return (range){greater(greater(a.low, -a.high), 0), greater(a.high, -a.low), a.may_be_nan};
}

static range product(range a, range b, bool is_square, bool in_floats) {
    return rounded(at_corners(MOTE_OP_MULTIPLY, is_square ? size_of(a) : a, is_square ? size_of(b) : b), in_floats);
}

static range not_below_zero(range a) {
    return (range){greater(a.low, 0), greater(a.high, 0), a.may_be_nan || a.low < 0};
}

/* Floats below this come out of the series as 0, and those above its inverse as infinite. */
#define SMALLEST_POWER 0x1p-125

static range as_powers(range a) {
    a = widened(a);
    return (range){a.low < SMALLEST_POWER ? 0 : lesser(a.low, 1 / SMALLEST_POWER),
                   a.high > 1 / SMALLEST_POWER ? INFINITE : greater(a.high, SMALLEST_POWER), a.may_be_nan};
}

static range power(range base, range exponent) {
    range size = as_powers(at_corners(MOTE_OP_POW, size_of(base), exponent));
    if (base.low < 0)
        size = (range){-size.high, size.high, true};
    /* Anything to the power of 0 is 1. */
    return holds_zero(exponent) ? either(size, (range){1, 1, false}) : size;
}

static range operate(const mote_instruction *instruction, range a, range b, range c, bool in_floats) {
    mote_operation operation = instruction->operation;
    bool is_square = instruction->from[0] == instruction->from[1];
    switch (operation) {
    case MOTE_OP_MULTIPLY:
        return product(a, b, is_square, in_floats);
    case MOTE_OP_DIVIDE:
        return holds_zero(b) ? anything : at_corners(operation, a, b);
    case MOTE_OP_ADD_PRODUCT:
    case MOTE_OP_PRODUCT_LESS:
        return at_corners(operation == MOTE_OP_ADD_PRODUCT ? MOTE_OP_ADD : MOTE_OP_SUBTRACT,
                          product(a, b, is_square, in_floats), c);
    case MOTE_OP_SQUARES: {
        range two = at_corners(MOTE_OP_ADD, product(a, a, true, in_floats), product(b, b, true, in_floats));
        return at_corners(MOTE_OP_ADD, rounded(two, in_floats), product(c, c, true, in_floats));
    }
    case MOTE_OP_MIN:
    case MOTE_OP_MAX: {
        range both = at_corners(operation, a, b);
        both.may_be_nan = a.may_be_nan;
        return b.may_be_nan ? either(both, a) : both;
    }
    case MOTE_OP_LESS:
    case MOTE_OP_AT_MOST: {
        range known = at_corners(operation, a, b);
        return (range){a.may_be_nan || b.may_be_nan ? 0 : known.low, known.high, false};
    }
    case MOTE_OP_EQUAL:
        return (range){0, 1, false};
    case MOTE_OP_SELECT:
        return a.low == 0 && a.high == 0 ? c : holds_zero(a) || a.may_be_nan ? either(b, c) : b;
    case MOTE_OP_ABS:
        return size_of(a);
    case MOTE_OP_FRACT:
        return (range){0, 1, may_not_be_finite(a)};
    case MOTE_OP_MOD:
        return (range){lesser(b.low, 0), greater(b.high, 0),
                       may_not_be_finite(a) || may_not_be_finite(b) || holds_zero(b)};
    case MOTE_OP_SQRT:
        return of_one(operation, not_below_zero(a));
    case MOTE_OP_SIN_TURNS:
        return (range){-1, 1, may_not_be_finite(a)};
    case MOTE_OP_ATAN2:
        return (range){-3.1416, 3.1416, may_not_be_finite(a) || may_not_be_finite(b)};
    case MOTE_OP_EXP2:
        return as_powers(of_one(operation, a));
    case MOTE_OP_LOG2:
        return widened(of_one(operation, not_below_zero(a)));
    case MOTE_OP_POW:
        return power(a, b);
    case MOTE_OP_NOISE:
        return (range){-1, 1, false};
    case MOTE_OP_CURL:
        return (range){-MOTE_LARGEST_CURL, MOTE_LARGEST_CURL, false};
    case MOTE_OP_FLOOR:
        return of_one(operation, a);
    default:
        return at_corners(operation, a, b);
    }
}

static range source(const mote_code_parts *parts, const mote_instruction *instruction,
                    const mote_formula_ranges *ranges) {
    uint32_t number = instruction->from[0];
    mote_interval param[4] = {0};
    switch (instruction->operation) {
    case MOTE_OP_CONSTANT:
        return (range){mote_code_constant(parts, number), mote_code_constant(parts, number), false};
    case MOTE_OP_PARAM:
        if (ranges->bound_param)
            ranges->bound_param(ranges->source, mote_code_name(parts, number).name, param);
        return (range){param[instruction->from[1]].low, param[instruction->from[1]].high, false};
    case MOTE_OP_INPUT:
        return number == MOTE_INPUT_TIME    ? (range){0, ranges->latest_time, false}
               : number == MOTE_INPUT_COUNT ? (range){1, greater(ranges->largest_count, 1), false}
                                            : (range){0, ranges->largest_index, false};
    default:
        return (range){0, 1, false};
    }
}

/* `index / count` is below 1 in a burst of any size, which their ranges alone do not show. So each register also says
 * whether it is one of those, or `index` times a factor. */
typedef struct {
    enum { OTHER, COUNT, FIRST_INDEX, INDEX_TIMES } is;
    range factor;
} identity;

static identity identify(const mote_instruction *instruction, const identity *known, const range *registers) {
    const uint8_t *from = instruction->from;
    if (instruction->operation == MOTE_OP_INPUT)
        return (identity){.is = from[0] == MOTE_INPUT_COUNT         ? COUNT
                                : from[0] == MOTE_INPUT_FIRST_INDEX ? FIRST_INDEX
                                                                    : OTHER};
    if (instruction->operation == MOTE_OP_ADD && from[0] == MOTE_FIRST_INPUT + MOTE_INPUT_INDEX &&
        known[from[1]].is == FIRST_INDEX)
        return (identity){INDEX_TIMES, {1, 1, false}};
    if (instruction->operation == MOTE_OP_MULTIPLY && known[from[0]].is == INDEX_TIMES)
        return (identity){INDEX_TIMES, product(known[from[0]].factor, registers[from[1]], false, true)};
    return (identity){.is = OTHER};
}

static bool is_share_of_burst(const mote_instruction *instruction, const identity *known) {
    if (instruction->operation != MOTE_OP_DIVIDE || known[instruction->from[1]].is != COUNT)
        return false;
    /* Times a larger factor, an index could overflow before it is divided. */
    const identity *top = &known[instruction->from[0]];
    return top->is == INDEX_TIMES && !top->factor.may_be_nan && size_of(top->factor).high < 1e20;
}

void mote_formula_bound(const mote_buffer *code, const mote_formula_ranges *ranges, mote_interval bounds[4]) {
    mote_code_parts parts = mote_code_parts_of(code->data);
    range registers[MOTE_OPERANDS];
    identity known[MOTE_OPERANDS] = {0};
    for (uint32_t i = 0; i < MOTE_OPERANDS; i++)
        registers[i] = anything;
    registers[MOTE_FIRST_INPUT + MOTE_INPUT_INDEX] = (range){0, ranges->largest_index, false};
    registers[MOTE_FIRST_INPUT + MOTE_INPUT_MOMENT] = (range){0, MOTE_TICK_SECONDS, false};
    for (const mote_instruction *next = parts.shared; next < parts.end; next++) {
        bool in_floats = next >= parts.particle;
        const uint8_t *from = next->from;
        range result =
            !mote_operand_counts[next->operation]
                ? source(&parts, next, ranges)
                : operate(next, rounded(registers[from[0]], in_floats), rounded(registers[from[1]], in_floats),
                          rounded(registers[from[2]], in_floats), in_floats);
        if (ranges->index_is_below_count && is_share_of_burst(next, known))
            result = widened(either(known[from[0]].factor, (range){0}));
        identity what = identify(next, known, registers);
        for (uint32_t i = 0; i < mote_result_count(next->operation); i++) {
            registers[next->to + i] = rounded(result, in_floats);
            known[next->to + i] = what;
        }
    }
    for (uint32_t i = 0; i < parts.header->type; i++) {
        range result = registers[parts.header->results[i]];
        /* The machine rounds a shared result too. */
        if (may_not_be_finite(rounded(result, true)))
            result = either(result, (range){0});
        bounds[i] = (mote_interval){result.low, result.high};
    }
}
