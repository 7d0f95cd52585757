// Ages the afterimage by one step: it moves, spreads and fades.
uniform sampler2D uSource;
uniform vec2 uShape;  // width over height, and 1
uniform vec4 uMotion; // shift in picture heights; growth; turn in radians
uniform float uSpread, uKept;

in vec2 vUv;
out vec4 result;

vec4 tap(vec2 p) {
    vec2 uv = p / uShape + 0.5;
    return clamp(uv, 0.0, 1.0) == uv ? textureLod(uSource, uv, 0.0) : vec4(0.0);
}

#ifdef BYTE_TARGETS
uniform int uTick;

// Rounded to the nearest byte, faint light would never fade. Rounded up or down by chance, it fades at the true rate.
vec4 roundedByChance(vec4 light) {
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    float chance = float(scramble(scramble(pixel.y << 16 | pixel.x) + uint(uTick)) >> 16) / 65536.0;
    vec4 bytes = floor(vec4(toSrgb(light.rgb), light.a) * 255.0 + chance) / 255.0;
    return vec4(toLinear(bytes.rgb), bytes.a);
}
#endif

void main() {
    vec2 p = turned((vUv - 0.5) * uShape - uMotion.xy, -uMotion.w) / uMotion.z;
    vec2 d = vec2(uSpread, -uSpread);
    result = min((tap(p + d.xx) + tap(p + d.xy) + tap(p + d.yx) + tap(p + d.yy)) * (0.25 * uKept), 1e3);
#ifdef BYTE_TARGETS
    result = roundedByChance(result);
#endif
}
