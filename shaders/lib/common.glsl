// Every shader starts with this. Colours are linear from here until finish.frag.
precision highp float;
precision highp int;
precision highp sampler2D; // the default is lowp, in which a phone may read no more than 2 from a half float
precision highp usampler2D;

const float TAU = 6.28318530718;

float saturated(float x) { return clamp(x, 0.0, 1.0); }
float square(float x) { return x * x; }
float brightest(vec3 c) { return max(c.r, max(c.g, c.b)); }

vec3 toLinear(vec3 c) {
    return mix(c / 12.92, pow((c + 0.055) / 1.055, vec3(2.4)), step(0.04045, c));
}

vec3 toSrgb(vec3 c) {
    return mix(c * 12.92, 1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, c));
}

uint scramble(uint x) {
    x = (x ^ (x >> 16)) * 0x45d9f3bu;
    x = (x ^ (x >> 16)) * 0x45d9f3bu;
    return x ^ (x >> 16);
}

vec4 unpackBytes(uint bits) {
    return vec4(uvec4(bits, bits >> 8, bits >> 16, bits >> 24) & 255u) / 255.0;
}

// Four numbers from 0 to 1.
vec4 random4(uint key) { return unpackBytes(scramble(key + 0x9e3779b9u)); }

vec4 randomInCell(vec2 cell) {
    ivec2 whole = ivec2(cell);
    return random4(uint(whole.x) * 0x27d4eb2fu + uint(whole.y) * 0x165667b1u);
}

vec3 directionOr(vec3 v, vec3 fallback) {
    float length2 = dot(v, v);
    return length2 > 1e-30 ? v * inversesqrt(length2) : fallback;
}

// Where a point of this screen lies on a wall of them. `tile` is its corner, then the share of the wall that it lacks.
vec2 onWall(vec2 uv, vec4 tile) { return tile.xy + uv * (1.0 - tile.zw); }

vec2 turned(vec2 p, float angle) {
    float c = cos(angle), s = sin(angle);
    return vec2(c * p.x - s * p.y, s * p.x + c * p.y);
}
