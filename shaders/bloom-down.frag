// Halves the picture: the first half of a dual filter. The first step keeps only light that the screen cannot show.
uniform sampler2D uSource;
uniform vec2 uTexel;
uniform float uExposure;

in vec2 vUv;
out vec4 result;

vec3 tap(vec2 offset) {
    vec3 light = textureLod(uSource, vUv + offset * uTexel, 0.0).rgb;
#ifdef FIRST
    light = min(light * uExposure, 6e4);
    float peak = max(brightest(light), 1e-4), excess = max(peak - 1.0, 0.0);
    // Eased in, and held down at the top so that one very hot pixel cannot flash the whole screen.
    light *= excess * excess / (excess + 0.5) / (1.0 + excess / 12.0) / peak;
#endif
    return light;
}

void main() {
    vec3 corners = tap(vec2(-1.0, -1.0)) + tap(vec2(1.0, -1.0)) + tap(vec2(-1.0, 1.0)) + tap(vec2(1.0, 1.0));
    result = vec4(tap(vec2(0.0)) * 0.5 + corners * 0.125, 0.0);
}
