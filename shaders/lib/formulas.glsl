// A look's formulas, as picture/look_code.h writes them into LOOK_FORMULAS. Its functions take any value, as those of
// engine/formula/functions.h do.

// The numbers that all particles share.
#define u(vector) batchFloats(59 - vector)

float any_mod(float a, float b) { return clamp(a - b * floor(a / b), min(b, 0.0), max(b, 0.0)); }

float any_sin_turns(float turns) { return sin(TAU * (turns - roundEven(turns))); }

float any_atan2(float y, float x) { return x == 0.0 && y == 0.0 ? 0.0 : atan(y, x); }

float any_pow(float base, float exponent) {
    if (exponent == 0.0 || base == 1.0)
        return 1.0;
    if (base == 0.0 && exponent > 0.0)
        return 0.0;
    float size = exp2(exponent * log2(floor(exponent) == exponent ? abs(base) : base));
    return base < 0.0 && fract(exponent * 0.5) != 0.0 ? -size : size;
}

// A result that is not finite is 0. A compiler may drop isnan, but not a test of the bits.
float kept(float result, float most) {
    return (floatBitsToUint(result) & 0x7f800000u) == 0x7f800000u ? 0.0 : clamp(result, 0.0, most);
}

// `p` and `v` come in the system's space. `own` has the numbers of the attributes that are read.
void applyFormulas(inout float size, inout vec4 color, vec3 p, vec3 v, float age, float life, float heat, float energy,
                   vec4 own, uint id) {
    mat3 axes = mat3(u(0).xyz, u(1).xyz, u(2).xyz);
    p = (p - vec3(u(0).w, u(1).w, u(2).w)) * axes;
    v = v * axes;
    LOOK_FORMULAS
}

#undef u
