/* No result depends on the sign or the payload of a NaN, in which processors differ. */
#include "engine/formula/operations.h"

#include "engine/formula/noise.h"

#define TAU 6.28318530717958647692
#define LN_2 0.69314718055994530942

typedef union {
    double number;
    uint64_t bits;
} double_word;

static double least(double a, double b) {
    return b < a ? b : a;
}

static double greatest(double a, double b) {
    return a < b ? b : a;
}

static double exp2_of(double x) {
    if (!(x > -1022 && x < 1023))
        return x < 0 ? 0 : x * __builtin_inf();
    double whole = mote_floor(x + 0.5), part = (x - whole) * LN_2, series = 1;
    for (int n = 13; n > 0; n--)
        series = 1 + series * part / n;
    return series * (double_word){.bits = (uint64_t)(whole + 1023) << 52}.number;
}

static double log2_of(double x) {
    if (!(x > 0 && mote_is_finite(x)))
        return x == 0 ? -__builtin_inf() : __builtin_sqrt(x);
    /* A denormal has no exponent to read. */
    int shift = x < 0x1p-1022 ? 54 : 0;
    double_word word = {shift ? x * 0x1p54 : x};
    /* This leaves a mantissa between the square roots of 1/2 and 2. */
    int64_t exponent = (int64_t)(word.bits - 0x3fe6a09e667f3bcdU) >> 52;
    word.bits -= (uint64_t)exponent << 52;
    double ratio = (word.number - 1) / (word.number + 1), series = 0;
    for (int n = 21; n > 0; n -= 2)
        series = 1.0 / n + series * ratio * ratio;
    return (double)(exponent - shift) + ratio * series * (2 / LN_2);
}

static double power_of(double base, double exponent) {
    if (base == 1)
        return 1;
    bool is_whole = mote_floor(exponent) == exponent;
    /* Repeated squaring makes 10^3 exactly 1000. */
    if (is_whole && __builtin_fabs(exponent) <= 1024) {
        double result = 1;
        for (uint32_t rest = (uint32_t)__builtin_fabs(exponent); rest; rest >>= 1, base *= base)
            result *= rest & 1 ? base : 1;
        return exponent < 0 ? 1 / result : result;
    }
    double size = exp2_of(exponent * log2_of(is_whole ? __builtin_fabs(base) : base));
    return base < 0 && mote_floor(exponent / 2) != exponent / 2 ? -size : size;
}

static double operate(mote_operation operation, double a, double b, double c) {
    switch (operation) {
    case MOTE_OP_ADD:
        return a + b;
    case MOTE_OP_SUBTRACT:
        return a - b;
    case MOTE_OP_MULTIPLY:
        return a * b;
    case MOTE_OP_DIVIDE:
        return a / b;
    case MOTE_OP_ADD_PRODUCT:
        return a * b + c;
    case MOTE_OP_PRODUCT_LESS:
        return a * b - c;
    case MOTE_OP_SQUARES:
        return a * a + b * b + c * c;
    case MOTE_OP_MIN:
        return least(a, b);
    case MOTE_OP_MAX:
        return greatest(a, b);
    case MOTE_OP_LESS:
        return a < b;
    case MOTE_OP_AT_MOST:
        return a <= b;
    case MOTE_OP_EQUAL:
        return a == b;
    case MOTE_OP_SELECT:
        return __builtin_fabs(a) > 0 ? b : c;
    case MOTE_OP_ABS:
        return __builtin_fabs(a);
    case MOTE_OP_FLOOR:
        return mote_floor(a);
    case MOTE_OP_FRACT:
        return a - mote_floor(a);
    case MOTE_OP_MOD:
        return least(greatest(a - b * mote_floor(a / b), least(b, 0)), greatest(b, 0));
    case MOTE_OP_SQRT:
        return __builtin_sqrt(a);
    case MOTE_OP_SIN_TURNS:
        return least(greatest(mote_sin_turns(a), -1), 1);
    case MOTE_OP_ATAN2:
        return a != a || b != b ? a + b : mote_atan2_turns(a, b) * TAU;
    case MOTE_OP_EXP2:
        return exp2_of(a);
    case MOTE_OP_LOG2:
        return log2_of(a);
    default:
        MOTE_ASSERT(operation == MOTE_OP_POW);
        return power_of(a, b);
    }
}

void mote_operate(mote_operation operation, const double operands[3], double *results) {
    if (operation != MOTE_OP_NOISE && operation != MOTE_OP_CURL) {
        *results = operate(operation, operands[0], operands[1], operands[2]);
        return;
    }
    /* Floats are enough, since the compiler has brought a place that grows with time within one period. */
    vec3w place = vec3w_splat((mote_vec3){(float)operands[0], (float)operands[1], (float)operands[2]});
    if (operation == MOTE_OP_NOISE) {
        *results = MOTE_WIDE(mote_formula_noise)(&place)[0];
        return;
    }
    MOTE_WIDE(mote_formula_curl)(&place);
    results[0] = place.x[0], results[1] = place.y[0], results[2] = place.z[0];
}
